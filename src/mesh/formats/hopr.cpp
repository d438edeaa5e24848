#include "hexflux/mesh/formats/hopr.hpp"

#include <algorithm>
#include <unordered_map>

#include "hexflux/mesh/periodic.hpp"

namespace hexflux {

namespace {

// The columns of ElemInfo, SideInfo and BCType.
enum { element_type, element_zone, sides_before, last_side, nodes_before, last_node };
enum { side_type, side_number, side_neighbour, side_flip, side_boundary };
enum { boundary_kind, boundary_curve, boundary_state, boundary_pair };
constexpr std::int64_t kPeriodicKind = 1;
constexpr std::int64_t kMortarOfQuarters = -1;
constexpr std::array kInnerKinds{0, 100};  // These only mark sides, as for analysis.

/// A whole dataset of one dimension or two.
template <class T>
class HoprTable {
public:
    HoprTable(const h5::File& file, const std::string& shown, const std::string& name,
              size_t columns)
        : damaged_("{} is damaged: its {} does not fit its other arrays", shown, name) {
        const h5::Shape sizes = file.shape(name);
        columns_ = sizes.size() == 2 ? sizes[1] : 1;
        if (columns_ < columns) throw damaged_;
        values_ = file.read_values<T>(name);
    }

    std::int64_t rows() const { return static_cast<std::int64_t>(values_.size() / columns_); }
    T operator()(std::int64_t row, size_t column = 0) const {
        if (row < 0 || row >= rows()) throw damaged_;
        return values_[row * columns_ + column];
    }

private:
    InputError damaged_;
    size_t columns_;
    std::vector<T> values_;
};

/// The sides of a shape that are triangles, or else those that are quads, in CGNS's order.
CornerLists hopr_sides(const Shape& shape, size_t corners) {
    static const std::map<std::string_view, CornerLists> all{
        {"tet", {{0, 2, 1}, {0, 1, 3}, {1, 2, 3}, {2, 0, 3}}},
        {"pyr", {{0, 3, 2, 1}, {0, 1, 4}, {1, 2, 4}, {2, 3, 4}, {3, 0, 4}}},
        {"pri", {{0, 1, 4, 3}, {1, 2, 5, 4}, {2, 0, 3, 5}, {0, 2, 1}, {3, 4, 5}}},
        {"hex",
         {{0, 3, 2, 1}, {0, 1, 5, 4}, {1, 2, 6, 5}, {2, 3, 7, 6}, {0, 4, 7, 3}, {4, 5, 6, 7}}}};
    CornerLists sides = all.at(shape.name);
    std::erase_if(sides, [&](const std::vector<int>& side) { return side.size() != corners; });
    return sides;
}

const CellType& hopr_type(std::int64_t corners, std::int64_t nodes, const std::string& shown) {
    for (const Shape* shape : Shape::with_dims(3)) {
        for (int order = 1; order <= kHighestMeshOrder && shape->corner_count() == corners;
             ++order) {
            if (shape->size(order) == nodes) return complete_cell_type(*shape, order);
        }
    }
    throw InputError("{} has an element of {} corners and {} nodes; its Ngeo may be at most {}",
                     shown, corners, nodes, kHighestMeshOrder);
}

Names hopr_boundaries(const h5::File& file, FileCells& mesh) {
    const HoprTable<std::int32_t> kinds(file, mesh.file, "BCType", 4);
    std::vector<std::pair<std::string, std::string>> boundaries;
    for (const std::string& name : file.read_texts("BCNames")) {
        const std::int64_t kind = kinds(std::ssize(boundaries), boundary_kind);
        const std::int64_t pair = kinds(std::ssize(boundaries), boundary_pair);
        boundaries.emplace_back(
            kind == kPeriodicKind
                ? fmt::format("periodic_{}_{}", std::abs(pair), pair > 0 ? 'l' : 'r')
                : std::string(trim(name)),
            std::to_string(kind));
    }
    const Names names = names_apart(boundaries);
    // HOPR gives coincident nodes one number, even on the two sides of a thin wall.
    for (std::int64_t row = 0; row < std::ssize(names); ++row) {
        const std::int64_t kind = kinds(row, boundary_kind);
        if (kind != kPeriodicKind && std::ranges::count(kInnerKinds, kind) == 0)
            mesh.stated.walls.insert(lower(names[row]));
    }
    return names;
}

}  // namespace

bool is_hopr_mesh(const h5::File& file) {
    return file.has("ElemInfo");
}

FileCells read_hopr(const h5::File& file, const std::string& shown) {
    const HoprTable<std::int32_t> elements(file, shown, "ElemInfo", 6);
    const HoprTable<std::int32_t> sides(file, shown, "SideInfo", 5);
    const HoprTable<std::int32_t> node_numbers(file, shown, "GlobalNodeIDs", 1);
    const HoprTable<double> positions(file, shown, "NodeCoords", 3);

    FileCells mesh{shown};
    Names boundaries = hopr_boundaries(file, mesh);
    boundaries.emplace_back("a mortar");
    mesh.stated.joints = {boundaries.back()};
    const auto is_inner = [&](std::int64_t boundary) {
        return boundary < 0 || !(periodic_name(boundaries[boundary]) ||
                                 mesh.stated.walls.contains(lower(boundaries[boundary])));
    };
    std::unordered_map<std::int64_t, std::int64_t> indices;
    std::map<const CellType*, std::vector<int>> orders;
    std::vector<std::vector<Corners>> faces(boundaries.size());
    for (std::int64_t element = 0; element < elements.rows(); ++element) {
        const std::int64_t first = elements(element, nodes_before);
        const CellType& type = hopr_type(elements(element, element_type) % 10,
                                         elements(element, last_node) - first, shown);
        std::vector<std::int64_t> nodes;
        for (std::int64_t row = first; row < first + type.nodes; ++row) {
            const auto [entry, fresh] = indices.emplace(node_numbers(row), mesh.points.size());
            if (fresh)
                mesh.points.emplace_back(positions(row, 0), positions(row, 1), positions(row, 2));
            if (!std::isfinite(norm(mesh.points.back())))
                throw InputError("{}: a node of element {} has no finite position", shown,
                                 element + 1);
            nodes.push_back(entry->second);
        }
        if (!orders.contains(&type)) orders[&type] = lattice_numbers(type);
        mesh.add_cell(type, element + 1, nodes, orders[&type]);

        std::array<size_t, 2> seen{};  // Triangles and quads.
        for (std::int64_t side = elements(element, sides_before);
             side < elements(element, last_side); ++side) {
            const std::int64_t type_code = sides(side, side_type);
            const std::int64_t neighbour = sides(side, side_neighbour);
            const size_t corners = std::abs(type_code) % 10 == 3 ? 3 : 4;
            const size_t which = seen[corners - 3]++;
            const std::int64_t boundary = std::int64_t{sides(side, side_boundary)} - 1;
            // A mortar's small sides have a negative type. Its large side has its kind as a
            // negative neighbour, and is followed by a row for each piece.
            const bool hangs = type_code < 0 || neighbour < 0;
            if (neighbour < 0) side += neighbour == kMortarOfQuarters ? 4 : 2;
            if (boundary < 0 && !hangs) continue;
            const CornerLists lists = hopr_sides(*type.shape, corners);
            if (which >= lists.size() || boundary + 1 >= std::ssize(boundaries))
                throw InputError("{} is damaged: the sides of element {} are wrong", shown,
                                 element + 1);
            Corners& face =
                (hangs && is_inner(boundary) ? faces.back() : faces[boundary]).emplace_back();
            for (const int corner : lists[which])
                face.push_back(mesh.nodes_of(mesh.cells.back())[corner]);
        }
    }
    for (size_t boundary = 0; boundary < faces.size(); ++boundary) {
        for (const Corners& face : faces[boundary]) mesh.name_face(face, boundaries[boundary]);
    }
    return mesh;
}

}  // namespace hexflux
