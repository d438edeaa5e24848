#pragma once

#include <optional>

#include "hexflux/mesh/mesh.hpp"
#include "hexflux/parallel/communicator.hpp"

namespace hexflux {

/// The motion applied `times` times over. A negative count applies its inverse.
Motion repeated(const Motion& motion, double times);

/// A point where a periodic flow is the same as at another, but for a rotation.
struct PeriodicImage {
    Vec original;
    Vec point;
    std::optional<Rotation> back = {};  ///< Turns a vector at the image into that at the original.
    /// Where zones have unlike pitches, it is an image only in those with this many sectors.
    double sectors = 0;

    bool suits(const Mesh& mesh, int element) const;
};

/// Finds the images of a point that may be in a periodic mesh, so that the mesh can stand for all
/// its copies: a sector for the whole wheel, and one span for a longer one.
class PeriodicImages {
public:
    /// Collective.
    PeriodicImages(const Communicator& comm, const Mesh& mesh);

    /// Returns the images, nearest first. There is at least one, which may be the point itself.
    std::vector<PeriodicImage> of(const Vec& point) const;

private:
    /// A periodic motion and its phase, which is a coordinate that the motion increases by one.
    struct Period {
        Motion motion;
        Vec origin = {};
        /// The phase's gradient or, if it is an angle, the direction from which that is measured.
        Vec direction = {};
        bool is_angle = false;
        /// The range of the mesh's phases.
        double least = 0;
        double most = 0;

        double phase(const Vec& point) const;
    };

    static std::vector<Period> periods_of(const Communicator& comm, const Mesh& mesh,
                                          double sectors);
    static std::vector<PeriodicImage> images_by(const std::vector<Period>& periods,
                                                const Vec& point);

    std::map<double, std::vector<Period>> periods_;  // By PeriodicImage::sectors.
};

}  // namespace hexflux
