#include "tiling.hpp"

#include "hexflux/mesh/element_map.hpp"
#include "hexflux/mesh/pieces.hpp"

namespace hexflux {

namespace {

std::vector<Vec> centres_among(const OpenSide& side, const std::vector<size_t>& faces) {
    std::vector<Vec> centres(faces.size());
    for (size_t i = 0; i < faces.size(); ++i) centres[i] = side.faces[faces[i]].centre;
    return centres;
}

}  // namespace

OpenSide::OpenSide(const NodalMesh& mesh, std::vector<std::int64_t> of_faces)
    : order(mesh.order()), numbers(std::move(of_faces)), faces(periodic_side(mesh, numbers)) {
    for (size_t face = 0; face < size(); ++face) {
        normals.push_back(faces[face].in_element->outward_normal(corners_of(face)));
        thicknesses.push_back(
            height_of(face, mesh.positions_of(mesh.side_of(numbers[face]).element)));
    }
}

double OpenSide::height_of(size_t face, std::span<const Vec> points) const {
    double height = 0;
    for (const Vec& point : points)
        height = std::max(height, std::abs(dot(normals[face], point - faces[face].centre)));
    return height;
}

std::span<const std::vector<std::array<std::int8_t, 2>>> divisions_of(const Shape& face) {
    static const std::vector<std::vector<std::array<std::int8_t, 2>>> all{
        {{0, 0}}, {{-1, 0}, {1, 0}}, {{0, -1}, {0, 1}}, {{-1, -1}, {1, -1}, {-1, 1}, {1, 1}}};
    return std::span(all).first(face.is_tensor ? face.corner_count() : 1);
}

struct Tiler::Piece {
    const PeriodicFace& whole;
    double thickness;
    std::array<std::int8_t, 2> halves;
    std::vector<Vec> nodes;  ///< After the motion.
};

Tiler::Tiler(const OpenSide& side, std::vector<size_t> candidates)
    : side_(side), candidates_(std::move(candidates)), centres_(centres_among(side, candidates_)) {
    for (const Shape* shape : {&Shape::line(), &Shape::quad(), &Shape::tri()}) {
        corner_nodes_.emplace(*shape, shape->corner_nodes(side.order));
        oriented_nodes_.emplace(*shape, oriented_nodes({shape, side.order}));
    }
}

bool Tiler::fits(const Piece& piece, size_t face, int orientation) const {
    constexpr double kFractionOfElement = 0.1;
    const PeriodicFace& tile = side_.faces[face];
    if (!normals_oppose(*tile.in_element, *piece.whole.in_element, orientation)) return false;
    const double depth = std::min({piece.thickness, side_.thicknesses[face], tile.diameter});
    const std::vector<int>& images = oriented_nodes_[tile.shape()][orientation];
    for (size_t q = 0; q < images.size(); ++q) {
        const Vec miss = tile.nodes[q] - piece.nodes[images[q]];
        if (!(std::abs(dot(miss, side_.normals[face])) <= kFractionOfElement * depth)) return false;
        for (int axis = 0; axis < tile.shape().dims; ++axis) {
            const Vec edge = tile.corners[axis + 1] - tile.corners[0];
            // Across the other edge, so that a slide along a skewed face's length does not count.
            const Vec across =
                tile.shape().dims == 1
                    ? edge
                    : cross(tile.corners[2 - axis] - tile.corners[0], side_.normals[face]);
            if (std::abs(dot(miss, across)) > kFractionOfElement * std::abs(dot(edge, across)))
                return false;
        }
    }
    return true;
}

bool Tiler::add_tile(const Piece& piece, Tiling& tiling) const {
    constexpr size_t kNearest = 4;
    constexpr double kFractionOfDiameter = 1e-3;
    constexpr double kSixDigits = 2e-5;
    const Shape& shape = piece.whole.shape();
    const std::vector<int>& corner_nodes = corner_nodes_[shape];
    Vec middle;
    for (const int node : corner_nodes) middle += 1.0 / shape.corner_count() * piece.nodes[node];
    const double rounding =
        std::max(kFractionOfDiameter * piece.whole.diameter, kSixDigits * norm(middle));
    for (const size_t near : centres_.nearest(middle, kNearest)) {
        const size_t face = candidates_[near];
        const PeriodicFace& tile = side_.faces[face];
        if (tile.shape() != shape || &tile == &piece.whole) continue;
        for (int orientation = 0; orientation < std::ssize(shape.orientations); ++orientation) {
            if (!fits(piece, face, orientation)) continue;
            tiling.tiles.push_back({face, piece.halves, orientation});
            for (int q = 0; q < shape.corner_count(); ++q) {
                const int image = shape.orientations[orientation][q];
                const Vec miss = tile.corners[q] - piece.nodes[corner_nodes[image]];
                if (std::abs(dot(miss, side_.normals[face])) > rounding) tiling.is_flush = false;
                const Vec& place = shape.corners[image];
                if (place[0] * piece.halves[0] < 0 || place[1] * piece.halves[1] < 0) continue;
                tiling.corners.push_back({piece.whole.corners[image], tile.corners[q]});
                if (norm(miss) > rounding) tiling.corners_meet = false;
            }
            return true;
        }
    }
    return false;
}

Tiling Tiler::tiling_of(const OpenSide& other, size_t face, const Motion& motion) const {
    const PeriodicFace& whole = other.faces[face];
    const Rotation rotation = motion.rotation();
    std::vector<Vec> nodes = whole.nodes;
    for (Vec& node : nodes) node = rotation(node) + motion.offset;
    for (const auto& division : divisions_of(whole.shape())) {
        Tiling tiling;
        const auto is_covered = [&](const std::array<std::int8_t, 2>& halves) {
            return add_tile({whole, other.thicknesses[face], halves,
                             nodes_of_piece({&whole.shape(), side_.order}, nodes, halves)},
                            tiling);
        };
        if (std::ranges::all_of(division, is_covered)) return tiling;
    }
    return {};
}

}  // namespace hexflux
