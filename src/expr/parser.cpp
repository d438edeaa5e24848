#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <numbers>

#include "hexflux/core/error.hpp"
#include "hexflux/expr/expression.hpp"

namespace hexflux {

namespace {

using Term = Expression::Term;

bool is_digit(char c) {
    return std::isdigit(static_cast<unsigned char>(c)) != 0;
}
bool starts_name(char c) {
    return std::isalpha(static_cast<unsigned char>(c)) != 0 || c == '_';
}

// Recursive descent, with Python's precedence: -a^b is -(a^b), and a^b^c is a^(b^c).
class Parser {
public:
    Parser(std::string_view text, const Scope& scope) : text_(text), scope_(scope) {}

    Expression parse() {
        if (text_.size() > kLongestExpression) {
            throw InputError("the expression is longer than {} characters", kLongestExpression);
        }
        sum();
        if (peek() != '\0' || at_ < text_.size()) throw unexpected("an operator");
        return Expression(std::move(terms_));
    }

private:
    char peek() {
        while (at_ < text_.size() && std::isspace(static_cast<unsigned char>(text_[at_])) != 0)
            ++at_;
        return at_ < text_.size() ? text_[at_] : '\0';
    }

    bool take(std::string_view symbol) {
        peek();
        if (!text_.substr(at_).starts_with(symbol)) return false;
        at_ += symbol.size();
        return true;
    }

    void expect(std::string_view symbol) {
        if (!take(symbol)) throw unexpected(fmt::format("'{}'", symbol));
    }

    InputError unexpected(std::string_view wanted) const {
        if (at_ == text_.size()) return InputError("expected {} at the end", wanted);
        const std::string_view rest = text_.substr(at_);
        std::string_view hint;
        if (rest.size() > 1 && rest[0] == ',' && is_digit(rest[1]) && at_ > 0 &&
            is_digit(text_[at_ - 1])) {
            hint = "; write decimals with a point, not a comma";
        } else if (static_cast<unsigned char>(rest[0]) > 127) {
            hint = "; that character is not plain ASCII, so type it again";
        }
        return InputError("expected {} at '{}'{}", wanted, excerpt(rest), hint);
    }

    void push_number(double value) {
        if (!std::isfinite(value))
            throw InputError("it is not finite, up to '{}'", excerpt(text_.substr(0, at_)));
        terms_.push_back({.number = value});
    }

    bool is_number(size_t from_end) const {
        return terms_[terms_.size() - from_end].kind == Term::Kind::number;
    }

    void apply(std::string_view name) {
        if (name == "pow" && is_number(1) && terms_.back().number == 2) {
            terms_.pop_back();
            name = "square";
        }
        const Operation* operation = find_operation(name);
        if (!is_number(1) || !is_number(operation->arity)) {
            terms_.push_back({.kind = Term::Kind::operation, .operation = operation});
            return;
        }
        const size_t first = terms_.size() - operation->arity;
        const double value = operation->apply(terms_[first].number, terms_.back().number);
        terms_.resize(first);
        push_number(value);
    }

    void chain(std::string_view symbols, void (Parser::*operand)()) {
        (this->*operand)();
        while (symbols.find(peek()) != std::string_view::npos) {
            const std::string_view symbol = text_.substr(at_++, 1);
            (this->*operand)();
            apply(symbol);
        }
    }

    void sum() { chain("+-", &Parser::product); }
    void product() { chain("*/%", &Parser::factor); }

    void factor() {
        if (++depth_ > kDeepestNesting)
            throw InputError("it is nested more than {} deep", kDeepestNesting);
        if (take("-")) {
            factor();
            apply("negate");
        } else if (take("+")) {
            factor();
        } else {
            primary();
            if (take("**") || take("^")) {
                factor();
                apply("pow");
            }
        }
        --depth_;
    }

    void primary() {
        const char next = peek();
        if (take("(")) {
            sum();
            expect(")");
        } else if (is_digit(next) || next == '.') {
            number();
        } else if (starts_name(next)) {
            const size_t start = at_;
            while (at_ < text_.size() && (starts_name(text_[at_]) || is_digit(text_[at_]))) ++at_;
            const std::string name(text_.substr(start, at_ - start));
            take("(") ? call(name) : value(name);
        } else {
            throw unexpected("a number or a name");
        }
    }

    void number() {
        double value = 0;
        const auto [end, error] =
            std::from_chars(text_.data() + at_, text_.data() + text_.size(), value);
        if (error != std::errc{}) throw unexpected("a number within double precision's range");
        at_ = end - text_.data();
        push_number(value);
    }

    Names known_names() const {
        Names known = scope_.variables;
        std::erase(known, "");
        for (const auto& entry :
             scope_.definitions != nullptr ? *scope_.definitions : Definitions{}) {
            if (entry.second.refusal.empty()) known.push_back(entry.first);
        }
        if (scope_.constants == nullptr) return known;
        for (const auto& entry : *scope_.constants) known.push_back(entry.first);
        return known;
    }

    void value(const std::string& name) {
        const auto variable = std::find(scope_.variables.begin(), scope_.variables.end(), name);
        if (scope_.has_constant(name)) {
            push_number(scope_.constants->at(name));
        } else if (variable != scope_.variables.end()) {
            terms_.push_back({.kind = Term::Kind::variable,
                              .variable = static_cast<int>(variable - scope_.variables.begin())});
        } else if (scope_.definitions != nullptr && scope_.definitions->contains(name)) {
            const auto& [formula, refusal] = scope_.definitions->at(name);
            if (!refusal.empty()) throw InputError("'{}' is not defined here: {}", name, refusal);
            const Expression meaning = parse_expression(formula, {.variables = scope_.variables});
            terms_.insert(terms_.end(), meaning.terms().begin(), meaning.terms().end());
        } else if (lower(name) == "pi") {
            push_number(std::numbers::pi);
        } else {
            const std::string hint = scope_.suggests ? suggestion(name, known_names()) : "";
            throw InputError(
                "'{}' is not defined{}", excerpt(name),
                hint.empty() ? "; set it in [constants], above its first use there" : hint);
        }
    }

    void call(const std::string& typed) {
        const std::string name = lower(typed);
        if (name == "table") return table();
        if (name == "noise") return noise();
        static const Names functions = function_names();
        if (!contains(functions, name)) {
            throw InputError("there is no function '{}'{}", excerpt(typed),
                             suggestion(name, functions));
        }
        int arguments = 0;
        do {
            sum();
            ++arguments;
        } while (take(","));
        expect(")");
        const int arity = find_operation(name)->arity;
        if (arguments != arity)
            throw InputError("{} takes {}, not {}", name, counted(arity, "argument"), arguments);
        apply(name);
    }

    // Reads a file or column name, which is either quoted or ends at the next comma or bracket.
    std::string word() {
        const char quote = peek();
        const bool quoted = quote == '"' || quote == '\'';
        const size_t start = at_ + (quoted ? 1 : 0);
        const size_t end = quoted ? text_.find(quote, start) : text_.find_first_of(",)", start);
        if (end == std::string_view::npos || end == start) throw unexpected("a name");
        at_ = end + (quoted ? 1 : 0);
        return std::string(trim(text_.substr(start, end - start)));
    }

    void table() {
        if (!scope_.load_table) throw InputError("table() cannot be used here");
        const std::string file = word();
        expect(",");
        const size_t start = at_;
        sum();
        const std::string argument(trim(text_.substr(start, at_ - start)));
        const auto column = take(",") ? std::optional(word()) : std::nullopt;
        expect(")");
        auto samples = scope_.load_table(file, column);
        // The header "x,y" is used for any function, so it does not suggest that the columns are
        // swapped.
        if (!column && samples->value_name == argument && samples->argument_name != "x") {
            throw InputError(
                "{0} has the columns {1}, {2}, but a table's argument is its first column; put {2} "
                "first",
                file, samples->argument_name, argument);
        }
        if (is_number(1)) {
            const double value = (*samples)(terms_.back().number);
            terms_.pop_back();
            push_number(value);
        } else {
            terms_.push_back({.kind = Term::Kind::table, .table = std::move(samples)});
        }
    }

    void noise() {
        if (!scope_.noise) throw InputError("noise() is for initial conditions only");
        sum();
        expect(")");
        if (!is_number(1)) throw InputError("the seed of noise() must be a constant");
        terms_.back().kind = Term::Kind::noise;
    }

    std::string_view text_;
    const Scope& scope_;
    size_t at_ = 0;
    int depth_ = 0;
    std::vector<Term> terms_;
};

}  // namespace

Expression parse_expression(std::string_view text, const Scope& scope) {
    return Parser(text, scope).parse();
}

}  // namespace hexflux
