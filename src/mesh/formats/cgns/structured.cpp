#include <algorithm>
#include <functional>

#include <fmt/ranges.h>

#include "zone.hpp"

namespace hexflux::cgns {

namespace {

using Index = std::array<std::int64_t, 3>;

struct Box {
    Index low{1, 1, 1};
    Index high{1, 1, 1};
};

/// The number of points along each index.
std::vector<std::int64_t> block_sizes(const Node& zone) {
    std::vector<std::int64_t> sizes = zone.integers();
    if (sizes.size() != 6 && sizes.size() != 9) throw zone.damaged("has the wrong number of sizes");
    sizes.resize(sizes.size() / 3);
    if (std::ranges::min(sizes) < 1) throw zone.damaged("has a size that is not positive");
    return sizes;
}

template <class Use>
void each_index(const Index& low, const Index& high, std::int64_t step, Use use) {
    for (std::int64_t k = low[2]; k <= high[2]; k += step) {
        for (std::int64_t j = low[1]; j <= high[1]; j += step) {
            for (std::int64_t i = low[0]; i <= high[0]; i += step) use(Index{i, j, k});
        }
    }
}

class StructuredZone final : public Zone {
public:
    StructuredZone(const Node& zone, int order, FileCells& mesh)
        : Zone(zone, block_sizes(zone), mesh), file_(mesh.file), order_(order) {
        add_cells(block_sizes(zone), mesh);
    }

    StructuredZone(const std::string& name, const std::vector<std::int64_t>& sizes,
                   std::span<const Vec> points, int order, FileCells& mesh)
        : Zone(name, points, mesh), file_(mesh.file), order_(order) {
        add_cells(sizes, mesh);
    }

    bool is_structured() const override { return true; }

    Selection select(const Patch& patch) const override {
        if (!contains(patch) || patch.indices.size() < indices_) return {};
        Selection selection;
        const bool is_of_vertices = patch.location == "Vertex";
        const std::vector<size_t> shared = normals_of(patch, box_of(patch.indices));
        const size_t entry = (patch.is_range ? 2 : 1) * indices_;
        for (size_t first = 0; first + entry <= patch.indices.size(); first += entry) {
            Box box = box_of(std::span(patch.indices).subspan(first, entry));
            if (!is_of_vertices) {
                const std::vector<size_t> normals =
                    shared.size() == 1 ? shared : normals_of(patch, box);
                if (normals.size() > 1) {
                    throw InputError(
                        "{}: '{}' of the zone '{}' does not say which side of the block its faces "
                        "are on. Give it by vertices, or as IFaceCenter or the like",
                        file_, excerpt(patch.name), excerpt(name()));
                }
                if (normals.empty()) continue;
                box = corners_of_faces(box, normals[0], patch.location == "CellCenter");
            }
            if ((patch.is_range || !is_of_vertices) && flat_axes(box).size() == 1) {
                add_faces(box, flat_axes(box)[0], selection.faces);
            } else {
                each_index(box.low, box.high, 1,
                           [&](const Index& at) { selection.vertices.push_back(point_at(at)); });
            }
        }
        return selection;
    }

    bool contains(const Patch& patch) const override {
        for (size_t i = 0; i < patch.indices.size(); ++i) {
            if (patch.indices[i] < 1 || patch.indices[i] > sizes_[i % indices_]) return false;
        }
        return true;
    }

private:
    void add_cells(const std::vector<std::int64_t>& sizes, FileCells& mesh) {
        indices_ = sizes.size();
        std::ranges::copy(sizes, sizes_.begin());
        // A plane mesh is often stored as a block that is one point thick.
        std::vector<int> axes;
        Index last = {1, 1, 1};
        for (int axis = 0; axis < 3; ++axis) {
            if (sizes_[axis] == 1) continue;
            axes.push_back(axis);
            last[axis] = sizes_[axis] - order_;
            if ((sizes_[axis] - 1) % order_ == 0) continue;
            throw InputError(
                "{}: the zone '{}' has {} points, so --coarsen {} does not divide its cells",
                mesh.file, excerpt(name()), fmt::join(sizes, " x "), order_);
        }
        if (axes.size() < 2)
            throw InputError("{}: the zone '{}' has no cells", file_, excerpt(name()));
        const CellType& type =
            complete_cell_type(Shape::tensor(static_cast<int>(axes.size())), order_);
        const std::vector<LatticePoint> steps = type.shape->lattice_steps(order_);
        const std::vector<int> numbers = lattice_numbers(type);
        std::vector<std::int64_t> nodes(steps.size());
        each_index({1, 1, 1}, last, order_, [&](const Index& corner) {
            for (size_t i = 0; i < steps.size(); ++i) {
                Index at = corner;
                for (size_t k = 0; k < axes.size(); ++k) at[axes[k]] += steps[i][k];
                nodes[i] = point_at(at);
            }
            mesh.add_cell(type, std::ssize(mesh.cells) + 1, nodes, numbers);
        });
    }

    std::int64_t point_at(const Index& at) const {
        return point(at[0] + sizes_[0] * (at[1] - 1 + sizes_[1] * (at[2] - 1)));
    }

    Box box_of(std::span<const std::int64_t> indices) const {
        Box box;
        for (size_t i = 0; i < indices.size(); ++i) {
            const size_t axis = i % indices_;
            box.low[axis] = i < indices_ ? indices[i] : std::min(box.low[axis], indices[i]);
            box.high[axis] = std::max(box.high[axis], indices[i]);
        }
        return box;
    }

    std::vector<size_t> flat_axes(const Box& box) const {
        std::vector<size_t> axes;
        for (size_t axis = 0; axis < indices_; ++axis) {
            if (sizes_[axis] > 1 && box.low[axis] == box.high[axis]) axes.push_back(axis);
        }
        return axes;
    }

    /// The axes that a range of faces may be normal to. A face has the indices of its least vertex.
    std::vector<size_t> normals_of(const Patch& patch, const Box& box) const {
        std::vector<size_t> axes = flat_axes(box);
        const auto prefer = [&](auto is_likely) {
            if (std::ranges::any_of(axes, is_likely)) std::erase_if(axes, std::not_fn(is_likely));
        };
        if (const size_t named = std::string_view("IJK").find(patch.location.substr(0, 1));
            named < indices_ && patch.location.ends_with("FaceCenter"))
            return {named};
        prefer([&](size_t axis) {
            return axis < patch.inward_normal.size() && patch.inward_normal[axis] != 0;
        });
        prefer([&](size_t axis) { return box.low[axis] == sizes_[axis]; });
        prefer([&](size_t axis) {
            return box.low[axis] == 1 ||
                   (patch.location == "CellCenter" && box.low[axis] == sizes_[axis] - 1);
        });
        // Every range is flat across a block that is one cell thick.
        prefer([&](size_t axis) { return sizes_[axis] > 2; });
        return axes;
    }

    /// A range of cells stands for their faces at an end of the block.
    Box corners_of_faces(Box box, size_t normal, bool is_of_cells) const {
        for (size_t axis = 0; axis < 3; ++axis) {
            if (axis == normal) continue;
            // A face of the file stands for the coarsened face that holds it.
            box.low[axis] -= (box.low[axis] - 1) % order_;
            box.high[axis] =
                std::min(box.high[axis] - (box.high[axis] - 1) % order_ + order_, sizes_[axis]);
        }
        if (is_of_cells && box.low[normal] > 1 && box.low[normal] == sizes_[normal] - 1)
            box.low[normal] = box.high[normal] = sizes_[normal];
        return box;
    }

    /// Adds the elements' faces that lie in a flat box of vertices.
    void add_faces(Box box, size_t normal, std::vector<Corners>& faces) const {
        if ((box.low[normal] - 1) % order_ != 0) {
            throw InputError("{}: --coarsen {} would lose a surface inside the zone '{}'", file_,
                             order_, excerpt(name()));
        }
        std::vector<size_t> along;
        for (size_t axis = 0; axis < 3; ++axis) {
            if (axis == normal || sizes_[axis] == 1) continue;
            along.push_back(axis);
            box.low[axis] += (order_ - (box.low[axis] - 1) % order_) % order_;
            box.high[axis] -= order_;
        }
        each_index(box.low, box.high, order_, [&](Index at) {
            Corners& face = faces.emplace_back();
            for (const int step : {order_, -order_}) {
                for (const size_t axis : along) {
                    face.push_back(point_at(at));
                    at[axis] += step;
                }
            }
        });
    }

    std::string file_;
    int order_;
    size_t indices_ = 0;
    Index sizes_{1, 1, 1};
};

}  // namespace

std::unique_ptr<Zone> read_structured_zone(const Node& zone, int coarsen, FileCells& mesh) {
    return std::make_unique<StructuredZone>(zone, coarsen, mesh);
}

std::unique_ptr<Zone> structured_zone(const std::string& name,
                                      const std::vector<std::int64_t>& sizes,
                                      std::span<const Vec> points, int coarsen, FileCells& mesh) {
    return std::make_unique<StructuredZone>(name, sizes, points, coarsen, mesh);
}

}  // namespace hexflux::cgns
