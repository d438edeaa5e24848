#include "hexflux/faces/mortars.hpp"

#include "hexflux/core/cores.hpp"
#include "hexflux/parallel/route.hpp"
#include "hexflux/reference/per_kind.hpp"

namespace hexflux {

namespace {

// A smaller mismatch of areas, in units of round-off, has no effect.
constexpr double kLeastMismatch = 4;

/// The operators between the flux points of a mortar's two sides.
struct Mortar {
    Mortar(const Problem& own, const Problem& lender, const Shape& face, const FaceLink& link) {
        const NodalBasis from(lender.flux_points(face));
        const NodalBasis to(own.flux_points(face));
        PointSet places{&face, to.nodes().points};
        for (Vec& place : places.points) place = link.beyond(face, place);
        interpolation = from.interpolation(places).dense(from.size());
        // It must keep the scheme's own norm, or a wave in the lender's highest modes could not
        // leave as fast as it arrives. The projection is its adjoint, and so conserves.
        const bool is_lumped = own.is_split() && face.is_tensor;
        if (is_lumped)
            interpolation = inverse(to_true_norm(to)) * (interpolation * to_true_norm(from));
        const auto mass_of = [&](const NodalBasis& basis) {
            return is_lumped ? diagonal(basis.nodes().weights) : basis.mass();
        };
        projection = inverse(mass_of(from)) * (transposed(interpolation) * mass_of(to));
        mean = 1 / face.volume * Matrix(1, from.size(), from.integrals());
    }

    Matrix interpolation;
    Matrix mean;  ///< Of the lender's face.
    Matrix projection;
    int start = 0;
};

/// The outward areas at the flux points of the lenders' faces, with `room` for each. Collective.
std::vector<Area> lenders_areas(const Blocks& blocks, const PerKind<FaceEvaluator>& faces,
                                const std::vector<ElementFace>& owners, size_t room) {
    const Mesh& mesh = blocks.mesh;
    std::vector<FaceLink> links;
    std::vector<int> ranks;
    ranks.reserve(owners.size());
    for (const auto [element, face] : owners)
        ranks.push_back(links.emplace_back(mesh.link(element, face)).rank);
    const Route route(blocks.comm, ranks);
    links = route.forward(links);
    std::vector<Area> areas(links.size() * room);
    in_parallel(links.size(), [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) {
            const int element = mesh.local(links[i].element);
            std::ranges::copy(faces[element].areas(mesh.nodes_of(element), links[i].face,
                                                   faces.problem_of(element).frame),
                              &areas[i * room]);
        }
    });
    return route.backward(std::move(areas), room);
}

/// At the owner's points and in the lender's frame: the area through which the owner's flux leaves,
/// less the one through which the lender expects it. Empty if they agree.
std::vector<Area> mismatch_of(const Blocks& blocks, const FaceLink& link, const Mortar& mortar,
                              std::vector<Area> own, std::span<const Area> lent) {
    double greatest = 0;
    for (int q = 0; q < std::ssize(own); ++q) {
        const double size = norm(own[q].vector);
        const double sweep = std::abs(own[q].sweep);
        if (link.rotation >= 0)
            own[q].vector = blocks.mesh.rotations[link.rotation].undo(own[q].vector);
        for (int j = 0; j < mortar.interpolation.columns(); ++j)
            own[q] = own[q] + mortar.interpolation(q, j) / link.pieces() * lent[j];
        greatest = std::max(
            {greatest, norm(own[q].vector) / size, sweep > 0 ? std::abs(own[q].sweep) / sweep : 0});
    }
    if (greatest < kLeastMismatch * epsilon_of(blocks.problem.precision)) own.clear();
    return own;
}

}  // namespace

Matrix to_true_norm(const NodalBasis& basis) {
    const Matrix to_modes = basis.to_modes().dense(basis.size());
    const Matrix to_values = inverse(to_modes);
    const Matrix lumped = transposed(to_values) * (diagonal(basis.nodes().weights) * to_values);
    std::vector<double> scales(basis.size());
    for (int mode = 0; mode < basis.size(); ++mode) scales[mode] = std::sqrt(lumped(mode, mode));
    return to_values * (diagonal(scales) * to_modes);
}

void append_columns(std::vector<double>& values, const Matrix& matrix, int rows, int columns) {
    for (int column = 0; column < columns; ++column) {
        for (int row = 0; row < rows; ++row)
            values.push_back(row < matrix.rows() && column < matrix.columns() ? matrix(row, column)
                                                                              : 0);
    }
}

MortarTables::MortarTables(Blocks& blocks) {
    const Mesh& mesh = blocks.mesh;
    const Problem& problem = blocks.problem;
    std::map<int, const Block*> of_order;
    for (const Block& block : blocks) of_order[block.problem.order] = &block;

    std::map<std::array<int, 6>, Mortar> kinds;
    std::vector<ElementFace> owners;
    std::vector<std::pair<const Mortar*, size_t>> uses;  // With each one's entry.
    for (const Slots::Joint& joint : blocks.slots().joints) {
        const FaceLink& link = mesh.link(joint.side.element, joint.side.face);
        const Block& own = *of_order.at(mesh.order_of(joint.side.element, problem.order));
        const Block& lender = *of_order.at(mesh.order_beyond(link, problem.order));
        Entry& entry =
            entries.emplace_back(Entry{own.layout.face_points, lender.layout.face_points});
        if (!joint.is_mortar) continue;
        const Shape& face = mesh.face_shape(joint.side);
        const auto [found, is_new] =
            kinds.try_emplace({face.number, own.problem.order, lender.problem.order,
                               link.orientation, link.halves[0], link.halves[1]},
                              own.problem, lender.problem, face, link);
        Mortar& mortar = found->second;
        if (is_new) {
            mortar.start = static_cast<int>(values.size());
            append_columns(values, mortar.interpolation, entry.own_points, entry.lent_points);
            append_columns(values, mortar.projection, entry.lent_points, entry.own_points);
            append_columns(values, mortar.mean, 1, entry.lent_points);
        }
        entry.matrices = mortar.start;
        owners.push_back(joint.side);
        uses.emplace_back(&mortar, entries.size() - 1);
    }

    const PerKind faces = flux_point_evaluators(mesh, problem);
    const size_t room = largest_face(problem);
    const std::vector<Area> lent = lenders_areas(blocks, faces, owners, room);
    std::vector<std::vector<Area>> mismatches(owners.size());
    in_parallel(owners.size(), [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i) {
            const auto [element, face] = owners[i];
            mismatches[i] = mismatch_of(
                blocks, mesh.link(element, face), *uses[i].first,
                faces[element].areas(mesh.nodes_of(element), face, faces.problem_of(element).frame),
                std::span(lent).subspan(i * room, room));
        }
    });
    for (size_t i = 0; i < owners.size(); ++i) {
        if (mismatches[i].empty()) continue;
        Entry& entry = entries[uses[i].second];
        entry.mismatch = static_cast<int>(values.size());
        mismatches[i].resize(entry.own_points);
        for (int c = 0; c < problem.area_size(); ++c) {
            for (const Area& area : mismatches[i]) values.push_back(area.entry(c, problem.dims));
        }
    }
}

}  // namespace hexflux
