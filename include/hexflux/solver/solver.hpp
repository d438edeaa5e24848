#pragma once

#include "hexflux/solver/boundary_kernels.hpp"
#include "hexflux/solver/element_kernels.hpp"
#include "hexflux/solver/filters.hpp"
#include "hexflux/solver/halo.hpp"
#include "hexflux/solver/reduction.hpp"

namespace hexflux {

/// A source term in so few elements that it has kernels of its own, around `residual`.
class LocalSource {
public:
    virtual ~LocalSource() = default;

    virtual void evaluate(const Buffer& state, double time) = 0;
    /// To `work`: `weight` times the source or, if that holds a divergence, its share of that.
    virtual void add(double weight) = 0;
};

/// Advances a Domain by Runge-Kutta stages. Its construction, load() and state() do not
/// communicate; the rest is collective.
class Solver {
public:
    explicit Solver(Domain& domain);

    Domain& domain() { return domain_; }
    ElementKernels& elements() { return elements_; }
    BoundaryKernels& boundaries() { return boundaries_; }
    Reduction& reduction();
    std::optional<EntropyFilterKernels>& entropy_filter() { return entropy_filter_; }
    std::optional<ModalFilterKernel>& modal_filter() { return modal_filter_; }
    std::optional<ShockSensor>& sensor() { return sensor_; }

    /// It must outlive the stages.
    void add_source(LocalSource& source) { sources_.push_back(&source); }

    void load(const ElementValues& state);

    /// The accepted state, in the mesh's order.
    std::vector<double> state() {
        return domain_.fields.read_all(domain_.fields.old, domain_.state_width());
    }

    /// The last stage of a step is always watched for a state that is not a flow.
    void stage(const Stage& s, bool watch = false);

    /// Waits for the stages so far, and says whether every watched state was a flow.
    bool stayed_physical();

    /// After a step's last stage. Then accept() or reject() it.
    StepOutcome outcome();
    /// `accepted` counts the steps, with this one, for the modal filter.
    void accept(std::int64_t accepted);
    void reject();

    /// The accepted state's rate of change, which lasts until the next stage.
    const Buffer& rate(double time);
    /// Of what has been put in `old`. Put the accepted state back, and reject(), before a step.
    const Buffer& rate_of_replaced_state(double time);
    /// Fills the slots that the accepted state's corrected gradient needs.
    void prepare_gradients(double time);

    /// Spent waiting for other ranks.
    double waited_seconds() const {
        return traces_.waited_seconds() + fluxes_.waited_seconds() + waited_;
    }

private:
    void evaluate(const StageWork& work, double time, bool filtered);
    void residual(Region region, const ResidualWork& work, double time);
    void update(Region region, const UpdateWork& work, bool filtered);
    void write_traces();

    Domain& domain_;
    ElementKernels elements_;
    BoundaryKernels boundaries_;
    std::optional<EntropyFilterKernels> entropy_filter_;
    std::optional<ModalFilterKernel> modal_filter_;
    std::optional<ShockSensor> sensor_;
    std::vector<LocalSource*> sources_;
    HaloExchange traces_;
    HaloExchange fluxes_;
    std::optional<Reduction> reduction_;
    double waited_ = 0;
};

}  // namespace hexflux
