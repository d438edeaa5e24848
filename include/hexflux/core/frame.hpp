#pragma once

#include <optional>

#include "hexflux/core/vec.hpp"

namespace hexflux {

/// A frame that turns steadily, and in which the mesh is at rest.
struct Frame {
    Vec rotation;  ///< The angular velocity, which is not zero.
    Vec origin;

    bool operator==(const Frame&) const = default;

    Vec axis() const { return 1 / norm(rotation) * rotation; }
    Vec velocity(const Vec& position) const { return cross(rotation, position - origin); }
    /// Whether the other turns about the same line, in either sense.
    bool is_coaxial_with(const Frame& other) const {
        const Vec apart = other.origin - origin;
        return norm(cross(axis(), other.axis())) <= 1e-6 &&
               norm(cross(axis(), apart)) <= 1e-6 * norm(apart);
    }
    /// The vector potential of velocity(), which is constant on a cylinder about the axis.
    Vec potential(const Vec& position) const {
        const Vec radial = cross(axis(), position - origin);
        return -0.5 * dot(radial, radial) * rotation;
    }
};

/// An area vector and its sweep, which is the volume that it sweeps in unit time as a Frame turns.
struct Area {
    Area(const Vec& vector = {}, double sweep = 0) : vector(vector), sweep(sweep) {}
    /// Takes the sweep from the frame's exact velocity at `position`.
    Area(const Vec& vector, const std::optional<Frame>& frame, const Vec& position)
        : Area(vector, frame ? dot(frame->velocity(position), vector) : 0) {}

    Vec vector;
    double sweep;

    /// An entry in the kernels' layout: `dims` components of the vector, and then the sweep.
    double entry(int index, int dims) const { return index < dims ? vector[index] : sweep; }
};

inline Area operator+(const Area& a, const Area& b) {
    return {a.vector + b.vector, a.sweep + b.sweep};
}
inline Area operator*(double s, const Area& a) {
    return {s * a.vector, s * a.sweep};
}

}  // namespace hexflux
