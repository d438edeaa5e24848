#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "hexflux/core/text.hpp"
#include "hexflux/expr/operation.hpp"
#include "hexflux/expr/table.hpp"

namespace hexflux {

/// A formula in postfix form, with its constant parts folded.
class Expression {
public:
    struct Term {
        enum class Kind { number, variable, operation, table, noise };
        Kind kind = Kind::number;
        double number = 0;  ///< The value, or the seed of noise.
        int variable = 0;
        const Operation* operation = nullptr;
        std::shared_ptr<const Table> table = nullptr;  ///< Applied to one operand.
    };

    explicit Expression(double value = 0) : terms_{Term{.number = value}} {}
    explicit Expression(std::vector<Term> terms) : terms_(std::move(terms)) {}

    static Expression variable(int index) {
        return Expression({Term{.kind = Term::Kind::variable, .variable = index}});
    }

    const std::vector<Term>& terms() const { return terms_; }

    /// Whether any of `count` variables from `first` appears.
    bool uses(int first, int count = 1) const;

    /// Puts an expression in the place of each variable.
    Expression substituted(const std::function<Expression(int variable)>& replacement) const;

    double evaluate(std::span<const double> variables = {}) const;

    /// Evaluates at many points: `variables` holds all the values of each variable in turn.
    std::vector<double> evaluate(std::span<const double> variables, size_t points) const;
    /// Gives one variable's values at every point.
    using Columns = std::function<std::span<const double>(int variable)>;
    std::vector<double> evaluate_columns(const Columns& column, size_t points) const;

private:
    std::vector<Term> terms_;
};

inline bool any_uses(const std::vector<Expression>& expressions, int first, int count = 1) {
    return std::ranges::any_of(expressions,
                               [&](const Expression& one) { return one.uses(first, count); });
}

using Constants = std::map<std::string, double>;

/// What a name stands for: a formula in the scope's variables, unless the name is refused.
struct Definition {
    std::string formula;
    std::string refusal = {};  ///< Why the name has no meaning in this case.
};
using Definitions = std::map<std::string, Definition>;

/// What the names in an expression mean. A constant hides a variable, which hides a definition.
struct Scope {
    /// The constants are not copied, since a case may have thousands of them and of expressions.
    const Constants* constants = nullptr;
    /// Variables are numbered in this order. An empty name skips a number.
    Names variables = {};
    const Definitions* definitions = nullptr;
    /// Loads table(file, x, column). Without it, tables are refused.
    std::function<std::shared_ptr<const Table>(const std::string& file,
                                               const std::optional<std::string>& column)>
        load_table = {};
    /// Allows noise(seed), which only the host can evaluate. It is uniform on [-1, 1), and is a
    /// function of the seed and the position (the first three variables).
    bool noise = false;
    /// Whether the error for an unknown name suggests the nearest one, which is slow to find.
    bool suggests = true;

    bool has_constant(const std::string& name) const {
        return constants != nullptr && constants->contains(name);
    }
    /// Whether the name is a variable, or a definition that is not refused.
    bool offers(const std::string& name) const;
    /// The variables and definitions that a text names, but which constants hide.
    Names hidden_in(std::string_view text) const;
};

/// Cuts a text into words, which are names or digits, and the single characters between them.
Names words_and_symbols(std::string_view text);

inline constexpr int kDeepestNesting = 200;
inline constexpr size_t kLongestExpression = 1'000'000;

/// Throws an InputError that says what is wrong, but not in which file.
Expression parse_expression(std::string_view text, const Scope& scope);

/// Parses a built-in formula, and substitutes `parts` for the names in it.
Expression compose(std::string_view formula, const std::map<std::string, Expression>& parts);

}  // namespace hexflux
