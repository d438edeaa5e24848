#include "audit_checks.hpp"
#include "hexflux/reference/initial_state.hpp"

namespace hexflux {

void Audit::check_modal_kernels() {
    if (auto& sensor = block_.sensor()) {
        sensor->sense(fields_.old);
        const double greatest = block_.problem.stabilisation.artificial_viscosity.value().greatest;
        for (const int element : elements_) {
            compare("shock_sensor", "the viscosity", element,
                    {fields_.read(fields_.closures, reference_.closure_rows().count, element)[0],
                     greatest},
                    {reference_.artificial_viscosity(read(fields_.old, element)), greatest}, 2);
        }
    }
    if (auto& filter = block_.modal_filter()) {
        std::map<int, Values> expected;
        for (const int element : elements_)
            expected[element] = reference_.modal_filter(read(fields_.old, element));
        filter->apply(fields_.old);
        for (const auto& [element, values] : expected)
            compare("modal_filter", "the state", element, read(fields_.old, element), values,
                    layout_.points);
    }
}

Audit::Values Audit::integrals(int element, const Values& state) const {
    const Values volumes = reference_.volumes(element);
    Values totals(layout_.variables());
    for (size_t i = 0; i < state.size(); ++i)
        totals[i / volumes.size()] += volumes[i % volumes.size()] * state[i];
    return totals;
}

// The filter's strength is sensitive to round-off, so check its guarantees and not its values.
// Every second element is given a point with a negative pressure.
void Audit::check_entropy_filter() {
    const size_t points = layout_.points;
    fields_.fill(fields_.work, block_.state_width(), [&](int element, std::span<double> values) {
        for (size_t i = 0; i < values.size(); ++i)
            values[i] = noise_[(element + i) % noise_.size()][i / points];
        if (element % 2 == 0) values[values.size() - 1 - element % points] *= -0.5;
    });
    std::map<int, Values> before;
    for (const int element : elements_)
        before[element] = integrals(element, read(fields_.work, element));
    for (const Region region : {Region::interior, Region::halo})
        block_.entropy_filter().value().apply(region, false, false);
    for (const auto& [element, totals] : before) {
        const Values state = read(fields_.work, element);
        compare("entropy_filter", "an integral", element, integrals(element, state), totals, 1);
        check_traces("entropy_filter", element, state);
        for (int point = 0; point < layout_.points; ++point) {
            if (const auto fault = why_unphysical(block_.problem.equations().state_at(state, point),
                                                  block_.problem))
                throw failure("entropy_filter", *fault);
        }
    }
}

}  // namespace hexflux
