#pragma once

#include <deque>
#include <string>

#include "hexflux/mesh/point_tree.hpp"

namespace hexflux {

/// The wanted length of an element's edge, which grows with the distance from each source.
class SizeField {
public:
    struct Source {
        Vec position;
        double size;
    };

    /// `growth` is the size's slope, away from the sources.
    SizeField(std::vector<Source> sources, double growth, double greatest);

    double at(const Vec& position) const;

    /// Where to cut a line into elements of about that size, as fractional indices into `points`,
    /// which must be close enough to resolve it. The count is a multiple of `multiple`.
    std::vector<double> divide(const std::vector<Vec>& points, int multiple = 1) const;

    /// The commands that make it Gmsh's only rule for sizes. They number points from `first_point`.
    std::string gmsh_script(size_t first_point) const;

private:
    /// The sources that have about the same size.
    struct Class {
        Class(double size, std::vector<Vec> points)
            : size(size), points(points), tree(std::move(points)) {}

        double size;
        std::vector<Vec> points;
        PointTree tree;
    };

    double growth_;
    double greatest_;
    std::deque<Class> classes_;  // From the finest.
};

}  // namespace hexflux
