#pragma once

#include <optional>
#include <span>

#include "hexflux/basis/lattice.hpp"
#include "hexflux/basis/polynomials.hpp"
#include "hexflux/core/vec.hpp"

namespace hexflux {

/// The derivatives of position along the reference axes. In 2D the third is the unit z vector.
using Tangents = std::array<Vec, 3>;

inline double jacobian(const Tangents& t) {
    return dot(t[0], cross(t[1], t[2]));
}

Vec centre(std::span<const Vec> points);

/// The constant tangents of an element that is a parallelepiped, to within `tolerance` times its
/// least thickness or the round-off in its nodes.
std::optional<Tangents> affine_tangents(const Lattice& lattice, std::span<const Vec> nodes,
                                        double tolerance);

/// Evaluates elements' true maps on a lattice of reference points.
class ElementMap {
public:
    ElementMap(const Lattice& nodes, const Points& targets);

    std::vector<Vec> positions(std::span<const Vec> nodes) const;
    std::vector<double> jacobians(std::span<const Vec> nodes) const;

private:
    int dims_;
    Matrix values_;
    Matrix slopes_;
};

}  // namespace hexflux
