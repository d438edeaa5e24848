#include "hexflux/setup/interface_checks.hpp"

#include "hexflux/reference/interface_surface.hpp"

namespace hexflux {

void refuse_misplaced_interfaces(Config& config, const Case& setup) {
    const Problem& problem = setup.problem;
    const bool is_steady = setup.time.steady.has_value();
    for (const Interface& interface : problem.interfaces) {
        const auto refuse = [&](std::string_view reason) {
            config.refuse(interface.section(), reason);
        };
        if (problem.stabilisation.entropy_filter)
            refuse(
                "cannot be used with the entropy filter; use shock-capturing = auto or "
                "artificial-viscosity");
        if (interface.type == Interface::Type::mixing_plane && !is_steady)
            refuse(
                "is a mixing plane, which needs formulation = steady; in time, use type = sliding");
        if (interface.type == Interface::Type::sliding && is_steady)
            refuse("slides, which a steady run cannot follow; use type = mixing-plane or frozen");
    }
    for (const BoundaryCondition& outlet : problem.boundaries) {
        if (outlet.held_mass_flow && !is_steady)
            config.refuse(
                std::string(kBoundaryPrefix) + outlet.name,
                "holds its mass-flow only with formulation = steady; in time, give p or use "
                "type = char-riem-inv-mass-flow");
    }
}

void check_interfaces(const Communicator& comm, const Case& setup, Faults& faults) {
    for (const Interface& interface : setup.problem.interfaces) {
        std::vector<ElementFace> faces = setup.mesh.faces_on(interface.sides[0]);
        std::ranges::copy(setup.mesh.faces_on(interface.sides[1]), std::back_inserter(faces));
        try {
            const InterfaceSurface surface(comm, setup.mesh, setup.problem, interface, faces);
        } catch (const InputError& error) {
            faults.error("", error.what());
        }
    }
}

}  // namespace hexflux
