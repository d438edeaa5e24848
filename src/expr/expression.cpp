#include "hexflux/expr/expression.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "hexflux/core/hash.hpp"

namespace hexflux {

namespace {

std::vector<double> noise(double seed, std::span<const double> variables, size_t points) {
    std::vector<double> values(points);
    for (size_t i = 0; i < points; ++i) {
        const std::array position{variables[i], variables[points + i], variables[2 * points + i]};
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

double Expression::evaluate(std::span<const double> variables) const {
    return evaluate(variables, 1)[0];
}

std::vector<double> Expression::evaluate(std::span<const double> variables, size_t points) const {
    std::vector<std::vector<double>> stack;
    for (const Term& term : terms_) {
        switch (term.kind) {
            case Term::Kind::number:
                stack.emplace_back(points, term.number);
                break;
            case Term::Kind::variable: {
                const auto values = variables.subspan(term.variable * points, points);
                stack.emplace_back(values.begin(), values.end());
                break;
            }
            case Term::Kind::noise:
                stack.push_back(noise(term.number, variables, points));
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

Expression compose(std::string_view formula, const std::map<std::string, Expression>& parts) {
    Scope scope;
    for (const auto& part : parts) scope.variables.push_back(part.first);
    const Expression outline = parse_expression(formula, scope);
    std::vector<Expression::Term> terms;
    for (const Expression::Term& term : outline.terms()) {
        if (term.kind == Expression::Term::Kind::variable) {
            const auto& inner = parts.at(scope.variables[term.variable]).terms();
            terms.insert(terms.end(), inner.begin(), inner.end());
        } else {
            terms.push_back(term);
        }
    }
    return Expression(std::move(terms));
}

}  // namespace hexflux
