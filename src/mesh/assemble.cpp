#include "hexflux/mesh/assemble.hpp"

#include <algorithm>
#include <set>

#include "hexflux/basis/polynomials.hpp"
#include "hexflux/core/error.hpp"

namespace hexflux {

namespace {

using Cell = GmshMesh::Cell;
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

NodeRecipe recipe_at(const CellType& type, const Vec& at) {
    NodeRecipe recipe{.weights = shape_functions(type, at)};
    const std::vector<LatticePoint> nodes = node_lattice(type);
    for (int i = 0; i < type.nodes; ++i) {
        if (norm(type.order * at - Vec(nodes[i][0], nodes[i][1], nodes[i][2])) < 1e-9)
            recipe.copy_of = i;
    }
    return recipe;
}

// The nodes of all the elements that a cell becomes, on `lattice`.
std::vector<NodeRecipe> recipes_for(const CellType& type, const Lattice& lattice, bool split) {
    const std::vector<LatticePoint> cell_corners = node_lattice(complete_cell_type(type.shape, 1));
    const Matrix blend = interpolation(equispaced(2), equispaced(lattice.n));
    std::vector<NodeRecipe> recipes;
    for (int child = 0; child < (split ? corners_of(type.shape) : 1); ++child) {
        const auto between = child_corners(type.shape, child);
        std::vector<Vec> corners;
        for (int i = 0; i < std::ssize(between); ++i) {
            Vec total;
            for (const int k : between[i])
                total += Vec(cell_corners[k][0], cell_corners[k][1], cell_corners[k][2]);
            corners.push_back(split ? 1.0 / static_cast<double>(between[i].size()) * total
                                    : Vec(i & 1, i >> 1 & 1, i >> 2));
        }
        const size_t first = recipes.size();
        for (const Vec& at : apply_tensor(lattice.dims, blend, corners.data()))
            recipes.push_back(recipe_at(type, at));
        for (int i = 1; split && i < std::ssize(between); ++i)
            recipes[first + lattice.corner(i)].shared_by = between[i];
    }
    return recipes;
}

class Assembler {
public:
    Assembler(const GmshMesh& gmsh, bool split)
        : gmsh_(gmsh),
          split_(split),
          mesh_{.file = gmsh.file, .points = gmsh.points, .periodic_axes = gmsh.periodic_axes} {}

    NodalMesh assemble() {
        int dims = 0;
        for (const Cell& cell : gmsh_.cells) dims = std::max(dims, dims_of(cell.type->shape));
        if (dims < 2) {
            throw InputError(
                "{} has no surface or volume elements. Gmsh saves only what is in a physical "
                "group: add a Physical Surface in 2D, or a Physical Volume in 3D",
                gmsh_.file);
        }
        const std::vector<const Cell*> cells = distinct_cells(dims);
        if (dims == 2) flatten(cells);
        require_usable_shapes(cells);
        mesh_.lattice = {dims, 2};
        for (const Cell* cell : cells)
            mesh_.lattice.n = std::max(mesh_.lattice.n, cell->type->order + 1);
        for (const Cell* cell : cells) {
            add_nodes(*cell, mesh_.lattice, mesh_.element_nodes);
            mesh_.labels.resize(mesh_.element_nodes.size() / mesh_.lattice.points(), cell->label);
        }
        name_faces();
        return std::move(mesh_);
    }

private:
    std::vector<const Cell*> distinct_cells(int dims) const {
        std::vector<const Cell*> cells;
        for (const Cell& cell : gmsh_.cells) {
            if (dims_of(cell.type->shape) == dims) cells.push_back(&cell);
        }
        const auto in_first_group = [&](const Cell* cell) {
            return cell->group == cells[0]->group;
        };
        if (std::all_of(cells.begin(), cells.end(), in_first_group)) return cells;
        std::set<CornerSet> seen;
        std::erase_if(cells, [&](const Cell* cell) {
            return !seen.insert(
                            corner_set(gmsh_.nodes_of(*cell).first(corners_of(cell->type->shape))))
                        .second;
        });
        return cells;
    }

    void flatten(const std::vector<const Cell*>& cells) {
        const Vec origin = gmsh_.points[gmsh_.nodes_of(*cells[0])[0]];
        double reach = 0;
        double depth = 0;
        for (const Cell* cell : cells) {
            for (const std::int64_t node : gmsh_.nodes_of(*cell)) {
                reach = std::max(reach, norm(gmsh_.points[node] - origin));
                depth = std::max(depth, std::abs(gmsh_.points[node][2] - origin[2]));
            }
        }
        if (depth > 1e-7 * reach) {
            throw InputError(
                "{} has surfaces but no volume elements. For a 3D mesh, add a Physical Volume, "
                "since Gmsh saves only what is in a physical group, and mesh with -3. A 2D mesh "
                "must lie in the x-y plane",
                gmsh_.file);
        }
        for (Vec& point : mesh_.points) point[2] = 0;
    }

    void require_usable_shapes(const std::vector<const Cell*>& cells) const {
        for (const Shape shape : {Shape::pyramid, Shape::tet, Shape::prism, Shape::triangle}) {
            if (split_ && shape != Shape::pyramid) return;
            const auto has_shape = [&](const Cell* cell) { return cell->type->shape == shape; };
            const auto first = std::find_if(cells.begin(), cells.end(), has_shape);
            if (first == cells.end()) continue;
            throw InputError(
                "{} has {} {}, such as element {} at {}, and hexflux runs on quadrilaterals and "
                "hexahedra. {}",
                gmsh_.file, std::count_if(first, cells.end(), has_shape), plural_of(shape),
                (*first)->label,
                format_position(gmsh_.points[gmsh_.nodes_of(**first)[0]], dims_of(shape)),
                shape == Shape::pyramid
                    ? "Pyramids cannot be split into those: mesh again without them"
                    : "Pass --split to divide every element into those");
        }
    }

    void add_nodes(const Cell& cell, const Lattice& lattice, std::vector<std::int64_t>& out) {
        std::vector<NodeRecipe>& recipes = recipes_[cell.type];
        if (recipes.empty()) recipes = recipes_for(*cell.type, lattice, split_);
        for (const NodeRecipe& recipe : recipes)
            out.push_back(node_from(recipe, gmsh_.nodes_of(cell)));
    }

    // Only corners decide what is connected, so other new nodes need not be shared.
    std::int64_t node_from(const NodeRecipe& recipe, std::span<const std::int64_t> nodes) {
        if (recipe.copy_of >= 0 && recipe.shared_by.empty()) return nodes[recipe.copy_of];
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
        const Lattice corners{mesh_.lattice.dims - 1, 2};
        std::map<int, int> group_of_tag;
        std::map<std::string, int> group_of_name;
        for (const Cell& cell : gmsh_.cells) {
            if (dims_of(cell.type->shape) != corners.dims || cell.group == 0) continue;
            if (!split_ && cell.type->shape == Shape::triangle) continue;
            if (!group_of_tag.contains(cell.group)) {
                const auto name = gmsh_.group_names.find({corners.dims, cell.group});
                const bool named = name != gmsh_.group_names.end() && !name->second.empty();
                const auto [group, fresh] =
                    group_of_name.emplace(named ? lower(name->second) : std::to_string(cell.group),
                                          static_cast<int>(mesh_.groups.size()));
                if (fresh) mesh_.groups.push_back(group->first);
                group_of_tag[cell.group] = group->second;
            }
            std::vector<std::int64_t> nodes;
            add_nodes(cell, corners, nodes);
            for (size_t i = 0; i < nodes.size(); i += corners.points()) {
                mesh_.named_faces.push_back(
                    {face_key(std::span(nodes).subspan(i, corners.points())),
                     group_of_tag[cell.group]});
            }
        }
    }

    const GmshMesh& gmsh_;
    bool split_;
    NodalMesh mesh_;
    std::map<const CellType*, std::vector<NodeRecipe>> recipes_;
    std::map<CornerSet, std::int64_t> new_corners_;
};

}  // namespace

NodalMesh assemble(const GmshMesh& gmsh, bool split) {
    return Assembler(gmsh, split).assemble();
}

}  // namespace hexflux
