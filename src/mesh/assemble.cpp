#include "hexflux/mesh/assemble.hpp"

#include <algorithm>
#include <set>

#include "hexflux/core/error.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/mesh/element_map.hpp"

namespace hexflux {

namespace {

// The limits on a 2D mesh's distance from its plane, over its size: for an error, and a warning.
constexpr double kMostDepth = 1e-3;
constexpr double kRoundedDepth = 1e-7;

using Cell = FileCells::Cell;
using CornerSet = std::array<std::int64_t, 8>;

CornerSet corner_set(std::span<const std::int64_t> corners) {
    CornerSet set{-1, -1, -1, -1, -1, -1, -1, -1};
    std::partial_sort_copy(corners.begin(), corners.end(), set.begin(), set.end());
    return set;
}

/// How one node of an element comes from a cell's nodes.
struct NodeRecipe {
    int copy_of = -1;             // The cell's node that it coincides with, if any.
    std::vector<double> weights;  // Otherwise it is this weighted sum of the cell's nodes.
    std::vector<int> shared_by;   // For a new corner: the cell's corners that it lies between.
};

Vec as_position(const LatticePoint& steps) {
    return {1.0 * steps[0], 1.0 * steps[1], 1.0 * steps[2]};
}

NodeRecipe recipe_at(const CellType& type, const Vec& at, std::vector<int> shared_by) {
    NodeRecipe recipe{.shared_by = std::move(shared_by)};
    const std::vector<LatticePoint> nodes = node_lattice(type);
    for (int i = 0; i < type.nodes && recipe.shared_by.empty(); ++i) {
        if (norm(type.order * at - as_position(nodes[i])) < 1e-9) return {.copy_of = i};
    }
    recipe.weights = shape_functions(type, at);
    return recipe;
}

// The nodes of a cell as one complete element of this order.
std::vector<NodeRecipe> whole_recipes(const CellType& type, int order) {
    std::vector<Vec> corners;
    for (const LatticePoint& corner : type.shape->lattice_steps(1))
        corners.push_back(as_position(corner));
    const ElementMap map({type.shape, 1}, PointSet::lattice(*type.shape, order));
    std::vector<NodeRecipe> recipes;
    for (const Vec& at : map.positions(corners)) recipes.push_back(recipe_at(type, at, {}));
    return recipes;
}

// The nodes of all the quads or hexes of this order that a cell is split into.
std::vector<NodeRecipe> split_recipes(const CellType& type, int order) {
    const Shape& child_shape = Shape::tensor(type.dims());
    const std::vector<LatticePoint> cell_corners = node_lattice(complete_cell_type(*type.shape, 1));
    const ElementMap map({&child_shape, 1}, PointSet::lattice(child_shape, order));
    const std::vector<int> corner_nodes = child_shape.corner_nodes(order);
    std::vector<NodeRecipe> recipes;
    for (int child = 0; child < type.shape->corner_count(); ++child) {
        const auto between = child_corners(*type.shape, child);
        std::vector<Vec> corners;
        std::map<int, std::vector<int>> shared_by;
        for (size_t i = 0; i < between.size(); ++i) {
            Vec total;
            for (const int k : between[i]) total += as_position(cell_corners[k]);
            corners.push_back(1.0 / static_cast<double>(between[i].size()) * total);
            if (i > 0) shared_by[corner_nodes[i]] = between[i];
        }
        int node = 0;
        for (const Vec& at : map.positions(corners))
            recipes.push_back(recipe_at(type, at, shared_by[node++]));
    }
    return recipes;
}

class Assembler {
public:
    Assembler(const FileCells& source, bool split)
        : source_(source),
          split_(split),
          mesh_{.file = source.file,
                .points = source.points,
                .periodic_axes = source.periodic_axes,
                .stated = source.stated} {
        for (const FileCells::PeriodicCopy& copy : source.periodic_copies)
            mesh_.periodic_copies.push_back(copy.originals);
    }

    NodalMesh assemble() {
        const int dims = source_.dims();
        if (dims < 2) {
            throw InputError("{} has no surface or volume elements{}", source_.file,
                             source_.is_from_gmsh
                                 ? ". Gmsh saves only what is in a physical group: add a Physical "
                                   "Surface in 2D, or a Physical Volume in 3D"
                                 : "");
        }
        const std::vector<const Cell*> cells = distinct_cells(dims);
        if (dims == 2) flatten(cells);
        if (split_) refuse_pyramids(cells);
        int order = 1;
        for (const Cell* cell : cells) order = std::max(order, cell->type->order);
        for (const Shape* shape : Shape::with_dims(dims)) add_elements(cells, {shape, order});
        name_faces();
        if (source_.is_from_gmsh) name_zones(cells);
        return std::move(mesh_);
    }

private:
    std::vector<const Cell*> distinct_cells(int dims) const {
        std::vector<const Cell*> cells;
        for (const Cell& cell : source_.cells) {
            if (cell.type->dims() == dims) cells.push_back(&cell);
        }
        const auto in_first_group = [&](const Cell* cell) {
            return cell->group == cells[0]->group;
        };
        if (std::all_of(cells.begin(), cells.end(), in_first_group)) return cells;
        std::set<CornerSet> seen;
        std::erase_if(cells, [&](const Cell* cell) {
            return !seen.insert(corner_set(source_.nodes_of(*cell).first(
                                    cell->type->shape->corner_count())))
                        .second;
        });
        return cells;
    }

    // A cell in several groups is in the smallest, as in `rotor` within `fluid`.
    void name_zones(std::vector<const Cell*> cells) {
        std::map<int, size_t> sizes;
        for (const Cell& cell : source_.cells) {
            if (cell.type->dims() == mesh_.dims()) ++sizes[cell.group];
        }
        std::map<CornerSet, const Cell*> smallest;
        for (const Cell& cell : source_.cells) {
            if (sizes.size() == 1 || cell.type->dims() != mesh_.dims()) continue;
            const Cell*& known = smallest[corner_set(source_.corners_of(cell))];
            if (known == nullptr || sizes[cell.group] < sizes[known->group]) known = &cell;
        }
        if (sizes.size() == 1) cells.resize(1);
        std::ranges::sort(cells, {}, &Cell::label);
        for (const Cell* cell : cells) {
            const Cell& named =
                smallest.empty() ? *cell : *smallest[corner_set(source_.corners_of(*cell))];
            mesh_.stated.zones.add(cell->label,
                                   named.group == 0 ? kWholeZone : source_.group_of(named));
        }
    }

    void flatten(const std::vector<const Cell*>& cells) {
        const Vec origin = source_.points[source_.nodes_of(*cells[0])[0]];
        double extent = 0;
        Vec farthest = origin;  // The node that is farthest from the plane.
        for (const Cell* cell : cells) {
            for (const std::int64_t node : source_.nodes_of(*cell)) {
                const Vec& point = source_.points[node];
                extent = std::max(extent, norm(point - origin));
                if (std::abs(point[2] - origin[2]) > std::abs(farthest[2] - origin[2]))
                    farthest = point;
            }
        }
        const double depth = std::abs(farthest[2] - origin[2]);
        const std::string off = fmt::format("the node at {} is off the plane z = {:.6g}",
                                            format_position(farthest, 3), origin[2]);
        if (depth > kMostDepth * extent) {
            throw InputError(
                "{} has surfaces but no volume elements. {}A 2D mesh must lie in the x-y plane, "
                "but {}",
                source_.file,
                source_.is_from_gmsh ? "For a 3D mesh, add a Physical Volume, since Gmsh saves "
                                       "only what is in a physical group, and mesh with -3. "
                                     : "",
                off);
        }
        if (depth > kRoundedDepth * extent)
            warn("{}: {}; the mesh is flattened", source_.file, off);
        for (Vec& point : mesh_.points) point[2] = 0;
    }

    void refuse_pyramids(const std::vector<const Cell*>& cells) const {
        const auto is_pyramid = [&](const Cell* cell) { return !cell->type->shape->can_be_split; };
        const auto first = std::ranges::find_if(cells, is_pyramid);
        if (first == cells.end()) return;
        throw InputError(
            "{} has {}, such as element {} at {}. Pyramids cannot be split into hexahedra: leave "
            "out --split, and they run as they are",
            source_.file, counted(std::count_if(first, cells.end(), is_pyramid), "pyramid"),
            (*first)->label, format_position(source_.points[source_.nodes_of(**first)[0]], 3));
    }

    // The shape of the elements, or of the faces, that a cell becomes.
    const Shape& shape_from(const Cell& cell) const {
        return split_ ? Shape::tensor(cell.type->dims()) : *cell.type->shape;
    }

    void add_elements(const std::vector<const Cell*>& cells, const NodeSet& set) {
        for (const Cell* cell : cells) {
            if (shape_from(*cell) != *set.shape) continue;
            add_nodes(*cell, set.order, mesh_.element_nodes);
            mesh_.labels.insert(mesh_.labels.end(), split_ ? cell->type->shape->corner_count() : 1,
                                cell->label);
        }
        mesh_.close_part(set);
    }

    void add_nodes(const Cell& cell, int order, std::vector<std::int64_t>& out) {
        std::vector<NodeRecipe>& recipes = recipes_[cell.type];
        if (recipes.empty())
            recipes = split_ ? split_recipes(*cell.type, order) : whole_recipes(*cell.type, order);
        for (const NodeRecipe& recipe : recipes)
            out.push_back(node_from(recipe, source_.nodes_of(cell)));
    }

    // Only corners decide what is connected, so other new nodes need not be shared.
    std::int64_t node_from(const NodeRecipe& recipe, std::span<const std::int64_t> nodes) {
        if (recipe.copy_of >= 0) return nodes[recipe.copy_of];
        const std::int64_t index = std::ssize(mesh_.points);
        if (!recipe.shared_by.empty()) {
            std::vector<std::int64_t> corners;
            corners.reserve(recipe.shared_by.size());
            for (const int corner : recipe.shared_by) corners.push_back(nodes[corner]);
            const auto [entry, fresh] = new_corners_.emplace(corner_set(corners), index);
            if (!fresh) return entry->second;
        }
        const Vec origin = mesh_.points[nodes[0]];
        Vec offset;
        for (size_t i = 0; i < nodes.size(); ++i)
            offset += recipe.weights[i] * (mesh_.points[nodes[i]] - origin);
        mesh_.points.push_back(origin + offset);
        return index;
    }

    void name_faces() {
        const int dims = mesh_.dims() - 1;
        std::map<int, int> group_of_tag;
        std::map<std::string, int> group_of_name;
        for (const Cell& cell : source_.cells) {
            if (cell.type->dims() != dims || cell.group == 0) continue;
            if (!group_of_tag.contains(cell.group)) {
                const auto [group, fresh] = group_of_name.emplace(
                    source_.group_of(cell), static_cast<int>(mesh_.groups.size()));
                if (fresh) mesh_.groups.push_back(group->first);
                group_of_tag[cell.group] = group->second;
            }
            std::vector<std::int64_t> nodes;
            add_nodes(cell, 1, nodes);
            const size_t corners = shape_from(cell).corners.size();
            for (size_t i = 0; i < nodes.size(); i += corners) {
                mesh_.named_faces.push_back(
                    {face_key(std::span(nodes).subspan(i, corners)), group_of_tag[cell.group]});
            }
        }
    }

    const FileCells& source_;
    bool split_;
    NodalMesh mesh_;
    std::map<const CellType*, std::vector<NodeRecipe>> recipes_;
    std::map<CornerSet, std::int64_t> new_corners_;
};

}  // namespace

NodalMesh assemble(const FileCells& cells, bool split) {
    return Assembler(cells, split).assemble();
}

}  // namespace hexflux
