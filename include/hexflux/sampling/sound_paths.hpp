#pragma once

#include "hexflux/geometry/locate.hpp"

namespace hexflux {

/// The uniform subsonic stream that carries sound to the observers.
struct Medium {
    double density;
    double pressure;
    double sound_speed;
    Vec velocity;

    Vec mach() const { return 1 / sound_speed * velocity; }
    double beta_squared() const { return 1 - dot(mach(), mach()); }
    /// The distance by which sound has weakened, at this offset from its source.
    double radius(const Vec& r) const {
        return std::sqrt(std::pow(dot(mach(), r), 2) + beta_squared() * dot(r, r));
    }
    /// The time that sound takes to cover this offset.
    double delay(const Vec& r) const {
        return (radius(r) - dot(mach(), r)) / (sound_speed * beta_squared());
    }
};

/// A point of the surface on which sound is sampled.
struct SoundSource {
    ReferencePoint place;
    Vec position;
    Vec area;  ///< The weighted area vector, towards the observers.
    bool is_solid;
    bool is_viscous;
};

/// How a surface's sound reaches each observer. It is the same on any ranks.
struct SoundPaths {
    struct Observer {
        Vec position;
        /// The least and the greatest delay, in intervals, with a margin for round-off.
        std::int64_t soonest;
        std::int64_t latest;
        /// The geometric mean of the least and greatest radius, and the logarithm of its ratio to
        /// each.
        double middle_radius;
        double half_span;
        double scale;  ///< The scale of the observer's fixed-point sums.
    };

    /// Collective.
    SoundPaths(const Communicator& comm, int dims, const Medium& medium, double interval,
               const std::vector<SoundSource>& sources, const std::vector<Vec>& positions);

    /// The sums for each of an observer's times: the pressure or, in 2D, two for each of `radii`.
    int channels() const { return radii.empty() ? 1 : 2 * static_cast<int>(radii.size()); }
    /// The count of all observers' sums that one interval may add to.
    size_t bins() const { return static_cast<size_t>(window) * channels() * observers.size(); }

    Medium medium;
    double interval;
    bool is_viscous;  ///< Whether any source is viscous.
    Vec centre;
    double area = 0;
    Vec area_vector;  ///< Zero for a closed surface.
    std::vector<Observer> observers;
    std::int64_t window = 0;  ///< The most times of an observer that one interval reaches.
    /// In 2D, the radii whose Green's functions stand for all, from -1 for the least to 1.
    std::vector<double> radii;
};

}  // namespace hexflux
