#include "hexflux/report/answer_errors.hpp"

#include "hexflux/core/log.hpp"
#include "hexflux/signals/error_estimate.hpp"

namespace hexflux {

std::vector<EstimatedFigure> with_errors(const Case& setup, const Answer& answer,
                                         Integrator& integrator) {
    std::vector<EstimatedFigure> figures;
    if (answer.figures.empty()) return figures;
    const Integrator::Approach approach = integrator.approach();
    const auto figures_of = [&](const std::optional<Budget>& budget) {
        return (budget ? answer_of(setup, *budget) : answer).figures;
    };
    const std::vector<Answer::Figure> earlier = figures_of(approach.before_last_step);
    const std::vector<Answer::Figure> lower = figures_of(approach.at_lower_order);
    for (size_t i = 0; i < answer.figures.size(); ++i) {
        const auto& [name, value, is_of_row] = answer.figures[i];
        EstimatedFigure& figure =
            figures.emplace_back(EstimatedFigure{name, value, std::abs(value - earlier[i].value)});
        if (!approach.at_lower_order) continue;
        const std::array values{Approximation{lower[i].value, approach.lower_order},
                                Approximation{value, setup.problem.order, 1, figure.noise}};
        figure.error = estimate_errors(values).value().errors.back();
    }
    return figures;
}

std::string describe(const std::vector<EstimatedFigure>& figures) {
    Names parts;
    for (const EstimatedFigure& figure : figures)
        parts.push_back(
            fmt::format("{} {:.6g}{}", figure.name, figure.value + 0.0,
                        std::isnan(figure.error) ? "" : fmt::format(" +- {:.2g}", figure.error)));
    return join(parts);
}

void print_errors(const std::vector<EstimatedFigure>& figures) {
    if (figures.empty()) return;
    Names parts;
    for (const EstimatedFigure& figure : figures) {
        if (!std::isnan(figure.error))
            parts.push_back(fmt::format("{} +- {:.2g}", figure.name, figure.error));
    }
    if (parts.empty())
        return note(
            "estimate  of the discretisation's error is not known, since this run has converged at "
            "no "
            "lower order; hexflux study estimates it");
    note("estimate  {}", join(parts));
    note(
        "{:<10}of the discretisation's error, from two orders, and often far too wide; see hexflux "
        "study",
        "");
}

}  // namespace hexflux
