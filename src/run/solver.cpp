#include "hexflux/run/solver.hpp"

namespace hexflux {

Solver::Solver(const Communicator& comm, Device& device, const Case& setup, const Tuning& tuning) {
    comm.together([&] {
        system_.emplace(comm, device, setup.mesh, setup.problem, tuning,
                        register_needs(setup.time, setup.problem));
    });
    system_->agree_between_ranks();
    comm.together([&] {
        for (const auto& plugin : setup.plugins) plugin->compile(*system_);
        integrator_ = make_integrator(*system_, budget_.emplace(*system_), setup.time);
        if (setup.adapt && !setup.time.steady) order_control_.emplace(*system_, *setup.adapt);
    });
    integrator_->agree_between_ranks();
}

}  // namespace hexflux
