#pragma once

#include "hexflux/post/quantities.hpp"

namespace hexflux {

/// A line's points in the flow's direction, and where each is in the mesh or in its periodic copy.
struct Streamline {
    std::vector<PeriodicImage> images;
    std::vector<ReferencePoint> places;
};

/// Follows the streamlines of a 3D flow, across periodic sides too.
class StreamTracer {
public:
    /// The flow and the velocity's three components must outlive this. Lines end at the box.
    StreamTracer(const StoredFlow& flow, Quantities& velocity, const Bounds& box);

    bool is_in_mesh(const Vec& point) const { return locator_.find(point).outside == 0; }
    /// Goes both ways from the seed. The line is empty if the seed is outside the flow.
    Streamline through(const Vec& seed);

private:
    struct Probe {
        PeriodicImage image;
        ReferencePoint place;
        Vec direction;  ///< Of unit length.
    };

    std::optional<Probe> probe(const Vec& point, int hint);
    double step_from(const Probe& here) const;
    std::vector<Probe> follow(Probe here, double sign);

    const StoredFlow& flow_;
    Quantities& velocity_;
    Bounds box_;
    Locator locator_;
    PeriodicImages periodic_;
    PerShape<NodalBasis> bases_;
    std::map<int, std::vector<std::vector<double>>> known_;  // Each visited element's velocities.
};

}  // namespace hexflux
