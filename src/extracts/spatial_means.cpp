#include "hexflux/extracts/spatial_means.hpp"

#include <algorithm>

namespace hexflux {

SpatialMeans::SpatialMeans(const Quantities& wanted) : fields_(wanted.flow().averages().list()) {
    const auto follows_means = [&](const Expression::Term& term) {
        const AverageFields::Field* field =
            term.kind == Expression::Term::Kind::variable ? field_of(term.variable) : nullptr;
        return field != nullptr && field->kind != AverageFields::Kind::mean;
    };
    for (const Expression& component : wanted.components()) {
        results_.push_back(std::ranges::any_of(component.terms(), follows_means)
                               ? from_means(component, 0)
                               : mean_of(component));
    }
}

const AverageFields::Field* SpatialMeans::field_of(int variable) const {
    const int field = variable - FlowVariables::of_field(0);
    return field >= 0 && field < std::ssize(fields_) ? &fields_[field] : nullptr;
}

Expression SpatialMeans::mean_of(const Expression& integrand) {
    integrands_.push_back(integrand);
    return Expression::variable(static_cast<int>(integrands_.size()) - 1);
}

Expression SpatialMeans::mean_of_variable(int variable) {
    if (const auto known = variable_means_.find(variable); known != variable_means_.end())
        return known->second;
    const AverageFields::Field* field = field_of(variable);
    const Expression local = Expression::variable(variable);
    Expression result;
    if (field != nullptr && field->formula) {
        result = from_means(*field->formula, FlowVariables::of_field(0));
    } else if (field != nullptr && field->kind == AverageFields::Kind::deviation) {
        const size_t first = integrands_.size();
        result = compose("sqrt(a)", {{"a", mean_of(compose("a^2", {{"a", local}}))}});
        if (field->mean >= 0) {
            const Expression time_mean = Expression::variable(FlowVariables::of_field(field->mean));
            integrands_.push_back(time_mean);
            integrands_.push_back(compose("a^2", {{"a", time_mean}}));
            moments_.push_back({first, first + 1, first + 2});
        }
    } else {
        result = mean_of(local);
    }
    return variable_means_[variable] = result;
}

Expression SpatialMeans::from_means(const Expression& formula, int offset) {
    std::vector<Expression::Term> terms;
    for (const Expression::Term& term : formula.terms()) {
        if (term.kind == Expression::Term::Kind::variable) {
            const Expression mean = mean_of_variable(term.variable + offset);
            terms.insert(terms.end(), mean.terms().begin(), mean.terms().end());
        } else {
            terms.push_back(term);
        }
    }
    return Expression(std::move(terms));
}

void SpatialMeans::add_scatter(Samples& means) const {
    auto& columns = means.columns;
    for (const auto& [variance, mean, squared_mean] : moments_) {
        for (size_t i = 0; i < means.positions.size(); ++i)
            columns[variance][i] +=
                std::max(columns[squared_mean][i] - columns[mean][i] * columns[mean][i], 0.0);
    }
}

void SpatialMeans::finish(Samples& means) const {
    std::vector<double> variables;
    for (const std::vector<double>& column : std::exchange(means.columns, {}))
        variables.insert(variables.end(), column.begin(), column.end());
    for (const Expression& result : results_)
        means.columns.push_back(result.evaluate(variables, means.positions.size()));
}

}  // namespace hexflux
