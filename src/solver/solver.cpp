#include "hexflux/solver/solver.hpp"

#include <cmath>

#include "hexflux/core/stopwatch.hpp"

namespace hexflux {

Solver::Solver(Domain& domain)
    : domain_(domain),
      elements_(domain),
      boundaries_(domain),
      traces_(domain, HaloExchange::Cargo::traces),
      fluxes_(domain, HaloExchange::Cargo::fluxes) {
    const Stabilisation& stabilisation = domain.problem.stabilisation;
    if (stabilisation.entropy_filter)
        entropy_filter_.emplace(domain, *stabilisation.entropy_filter);
    if (stabilisation.modal_filter) modal_filter_.emplace(domain, *stabilisation.modal_filter);
    if (stabilisation.artificial_viscosity)
        sensor_.emplace(domain, *stabilisation.artificial_viscosity);
    if (domain.needs.error) reduction();
}

Reduction& Solver::reduction() {
    return reduction_ ? *reduction_ : reduction_.emplace(domain_);
}

void Solver::load(const ElementValues& state) {
    domain_.fields.fill(domain_.fields.old, domain_.state_width(),
                        [&](int element, std::span<double> values) {
                            state(element, values);
                            // Adding zeros in some lanes and not in others could change the sign of
                            // a negative zero.
                            for (double& value : values) value += 0.0;
                        });
    domain_.device.write(domain_.fields.failed, 0, std::array<std::int32_t, 1>{0});
    write_traces();
}

void Solver::write_traces() {
    for (const Region region : {Region::interior, Region::halo}) {
        elements_.update(region, StageWork::traces());
        if (entropy_filter_) entropy_filter_->apply(region, false, false);
    }
    // Initial conditions and the modal filter can leave a state that the filter has to mend.
    if (entropy_filter_) std::swap(domain_.fields.old, domain_.fields.work);
}

void Solver::residual(Region region, const ResidualWork& work, double time) {
    if (entropy_filter_) entropy_filter_->share_bounds(region);
    elements_.residual(region, work, time);
}

void Solver::update(Region region, const UpdateWork& work, bool filtered) {
    elements_.update(region, work);
    if (entropy_filter_ && filtered) entropy_filter_->apply(region, true, work.watches());
}

void Solver::evaluate(const StageWork& work, double time, bool filtered) {
    const Buffer& state = work.residual.first ? domain_.fields.old : domain_.fields.work;
    traces_.start();
    if (sensor_) sensor_->sense(state);
    for (LocalSource* source : sources_) source->evaluate(state, time);
    boundaries_.write_state(time);
    residual(Region::interior, work.residual, time);
    traces_.finish();
    residual(Region::halo, work.residual, time);
    fluxes_.start();
    for (LocalSource* source : sources_) source->add(work.residual.work.weight);
    boundaries_.write_flux(time);
    update(Region::interior, work.update, filtered);
    fluxes_.finish();
    update(Region::halo, work.update, filtered);
}

void Solver::stage(const Stage& s, bool watch) {
    boundaries_.steer(s.time);
    evaluate(StageWork::advance(s, domain_.needs, watch || s.last), s.time, true);
}

const Buffer& Solver::rate(double time) {
    evaluate(StageWork::rate(), time, false);
    // That spoilt the traces. Writing them again also writes `work`, so the rate steps aside.
    Fields& fields = domain_.fields;
    Buffer& spare = fields.spare();
    std::swap(fields.work, spare);
    write_traces();
    return spare;
}

const Buffer& Solver::rate_of_replaced_state(double time) {
    write_traces();
    evaluate(StageWork::rate(), time, false);
    return domain_.fields.work;
}

bool Solver::stayed_physical() {
    const bool failed = domain_.device.read_integers(domain_.fields.failed)[0] != 0;
    if (failed) domain_.device.write(domain_.fields.failed, 0, std::array<std::int32_t, 1>{0});
    const Timed timed(waited_);
    return !domain_.comm.any(failed);
}

StepOutcome Solver::outcome() {
    if (!domain_.needs.error) return {stayed_physical()};
    const Layout& layout = domain_.layout;
    const FieldRow squares{domain_.fields.error, layout.variables(), 0, layout.lattice.points()};
    const double square = domain_.needs.error->uniform
                              ? reduction().max_on_all_ranks(squares)
                              : domain_.comm.sum(reduction().sum(squares)) /
                                    static_cast<double>(domain_.mesh.total * domain_.state_width());
    return {stayed_physical(), std::isfinite(square) ? std::sqrt(square) : std::nan("")};
}

void Solver::accept(std::int64_t accepted) {
    std::swap(domain_.fields.old, domain_.fields.work);
    if (!modal_filter_ || accepted % domain_.problem.stabilisation.modal_filter->interval != 0)
        return;
    modal_filter_->apply(domain_.fields.old);
    write_traces();
}

void Solver::reject() {
    write_traces();
}

void Solver::prepare_gradients(double time) {
    traces_.start();
    boundaries_.write_state(time);
    traces_.finish();
}

}  // namespace hexflux
