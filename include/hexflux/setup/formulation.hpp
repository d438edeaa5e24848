#pragma once

#include "hexflux/setup/case.hpp"

namespace hexflux {

/// A forecast of whether explicit or implicit steps are sooner. It comes from the mesh and the flow
/// alone, so that a case has one default on any device.
struct Race {
    /// `stiffness` is the spectral radius in each of this rank's elements. Collective.
    Race(const Communicator& comm, const Mesh& mesh, const Problem& problem,
         const std::vector<double>& stiffness);

    /// How many times sooner implicit steps are than multirate's, if their length is known.
    std::optional<double> implicit_gain() const;
    std::string describe() const;

    double even_step;    ///< An implicit step of this length is as soon as multirate.
    double likely_step;  ///< Infinite if nothing says how fast the flow changes.
};

/// With a turbulence model, supplies the sooner formulation if the case leaves that open, and
/// returns whether it is the implicit one. Collective.
bool supply_formulation(const Communicator& comm, Config& config, const Case& setup);

/// Gives Roe's flux the damping for a slow stream, where Newton's method can take it.
void fit_flux_to_mach(Config& config, Case& setup);

/// Whether a slow flow starts with a uniform density and pressure, beside walls, and nothing forces
/// it in time.
bool starts_impulsively(const Case& setup);

}  // namespace hexflux
