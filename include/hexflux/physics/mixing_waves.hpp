#pragma once

#include <complex>

#include "hexflux/core/vec.hpp"
#include "hexflux/physics/equations.hpp"
#include "hexflux/physics/gas.hpp"

namespace hexflux {

// The waves at a mixing plane. Vectors have the pitchwise component first.

/// Giles's steady conditions (AIAA J. 28, 1990) for what differs from the mean round the pitch. A
/// wake leaves without a pressure, a blade's potential field decays as if the mesh went on, and
/// what enters has a uniform entropy and rothalpy.
class SteadyWaves {
public:
    /// `mean` is primitive. `normal` is outward, and the side moves at `blade_speed`.
    SteadyWaves(const Gas& gas, Equations equations, const State& mean, const Vec& normal,
                double blade_speed);

    /// What is to be shifted by a quarter of each harmonic's wavelength, from a point's primitives.
    double to_be_shifted(const State& own) const;
    /// The primitives beyond a point, given that shifted field there.
    State ghost(const State& own, double shifted) const;

private:
    /// The amplitudes of the sound that leaves and enters, and of the pitchwise shear.
    struct Amplitudes {
        double leaving;
        double entering;
        double shear;
    };
    Amplitudes amplitudes_of(const State& own) const;
    double inflow_weight(double normal_speed) const;

    Equations equations_;
    State mean_;
    Vec normal_;
    double sound_;
    double slow_speed_;
    double inflow_;
    // Each harmonic of an incoming wave is these times those of the outgoing ones.
    std::complex<double> entering_by_leaving_;
    std::complex<double> entering_by_shear_;
    std::complex<double> shear_by_leaving_;
};

/// Multiplies each wave in a change of the conservative variables by the sign of its speed along
/// `normal`, smoothed where that is small.
State signed_by_waves(const Gas& gas, Equations equations, const State& primitive,
                      const Vec& normal, const State& change);

}  // namespace hexflux
