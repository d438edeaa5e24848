#include "hexflux/mesh/point_tree.hpp"

#include <nanoflann.hpp>

namespace hexflux {

struct PointTree::Index {
    struct Cloud {
        std::vector<Vec> points;

        size_t kdtree_get_point_count() const { return points.size(); }
        double kdtree_get_pt(size_t point, size_t axis) const { return points[point][axis]; }
        template <class Box>
        bool kdtree_get_bbox(Box& /*unused*/) const {
            return false;
        }
    };
    explicit Index(std::vector<Vec> points) : cloud{std::move(points)}, tree(3, cloud) {}

    Cloud cloud;
    nanoflann::KDTreeSingleIndexAdaptor<nanoflann::L2_Simple_Adaptor<double, Cloud, double, size_t>,
                                        Cloud, 3, size_t>
        tree;
};

PointTree::PointTree(std::vector<Vec> points)
    : index_(std::make_unique<Index>(std::move(points))) {}
PointTree::~PointTree() = default;

std::vector<size_t> PointTree::nearest(const Vec& to, size_t count) const {
    if (index_->cloud.points.empty()) return {};
    std::vector<size_t> found(count);
    std::vector<double> distances(count);
    found.resize(index_->tree.knnSearch(to.data(), count, found.data(), distances.data()));
    return found;
}

}  // namespace hexflux
