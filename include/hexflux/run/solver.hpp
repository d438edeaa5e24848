#pragma once

#include "hexflux/adapt/order_control.hpp"
#include "hexflux/setup/case.hpp"

namespace hexflux {

/// All that a case has on this rank's device. `check` builds one on a dry device, to count its
/// memory. The plugins' kernels are compiled with it.
class Solver {
public:
    /// Collective. The device and the case must outlive the solver.
    Solver(const Communicator& comm, Device& device, const Case& setup, const Tuning& tuning);

    System& system() { return *system_; }
    BudgetMeter& budget() { return *budget_; }
    Integrator& integrator() { return *integrator_; }
    /// Only an adaptive run in time has one.
    std::optional<OrderControl>& order_control() { return order_control_; }

private:
    std::optional<System> system_;
    std::optional<BudgetMeter> budget_;
    std::unique_ptr<Integrator> integrator_;
    std::optional<OrderControl> order_control_;
};

}  // namespace hexflux
