#include "hexflux/expr/expression.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cctype>

#include "hexflux/core/hash.hpp"

namespace hexflux {

namespace {

std::vector<double> noise(double seed, const Expression::Columns& column, size_t points) {
    std::vector<double> values(points);
    for (size_t i = 0; i < points; ++i) {
        const std::array position{column(0)[i], column(1)[i], column(2)[i]};
        values[i] = signed_fraction(
            hash_bytes(std::as_bytes(std::span(position)), std::bit_cast<std::uint64_t>(seed)));
    }
    return values;
}

}  // namespace

bool Expression::uses(int first, int count) const {
    return std::any_of(terms_.begin(), terms_.end(), [&](const Term& term) {
        return term.kind == Term::Kind::variable && term.variable >= first &&
               term.variable < first + count;
    });
}

Expression Expression::substituted(const std::function<Expression(int)>& replacement) const {
    std::vector<Term> terms;
    for (const Term& term : terms_) {
        const Expression part =
            term.kind == Term::Kind::variable ? replacement(term.variable) : Expression({term});
        terms.insert(terms.end(), part.terms_.begin(), part.terms_.end());
    }
    return Expression(std::move(terms));
}

double Expression::evaluate(std::span<const double> variables) const {
    return evaluate(variables, 1)[0];
}

std::vector<double> Expression::evaluate(std::span<const double> variables, size_t points) const {
    return evaluate_columns([&](int v) { return variables.subspan(v * points, points); }, points);
}

std::vector<double> Expression::evaluate_columns(const Columns& column, size_t points) const {
    std::vector<std::vector<double>> stack;
    for (const Term& term : terms_) {
        switch (term.kind) {
            case Term::Kind::number:
                stack.emplace_back(points, term.number);
                break;
            case Term::Kind::variable: {
                const auto values = column(term.variable);
                stack.emplace_back(values.begin(), values.end());
                break;
            }
            case Term::Kind::noise:
                stack.push_back(noise(term.number, column, points));
                break;
            case Term::Kind::table:
                for (double& value : stack.back()) value = (*term.table)(value);
                break;
            case Term::Kind::operation: {
                std::vector<double>& left = stack[stack.size() - term.operation->arity];
                const std::vector<double>& right = stack.back();
                for (size_t i = 0; i < points; ++i)
                    left[i] = term.operation->apply(left[i], right[i]);
                if (term.operation->arity == 2) stack.pop_back();
                break;
            }
        }
    }
    return std::move(stack.back());
}

bool Scope::offers(const std::string& name) const {
    return contains(variables, name) || (definitions != nullptr && definitions->contains(name) &&
                                         definitions->at(name).refusal.empty());
}

Names Scope::hidden_in(std::string_view text) const {
    Names words = words_and_symbols(text);
    std::erase_if(words, [&](const auto& word) { return !has_constant(word) || !offers(word); });
    return words;
}

Names words_and_symbols(std::string_view text) {
    const auto in_word = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
    Names pieces;
    for (size_t i = 0; i < text.size(); ++i) {
        if (i == 0 || !in_word(text[i]) || !in_word(text[i - 1])) pieces.emplace_back();
        pieces.back() += text[i];
    }
    return pieces;
}

Expression compose(std::string_view formula, const std::map<std::string, Expression>& parts) {
    Scope scope;
    for (const auto& part : parts) scope.variables.push_back(part.first);
    return parse_expression(formula, scope).substituted([&](int v) {
        return parts.at(scope.variables[v]);
    });
}

}  // namespace hexflux
