#include "hexflux/faces/wave_kernel.hpp"

#include <algorithm>
#include <iterator>

#include "hexflux/basis/nodal_basis.hpp"
#include "hexflux/geometry/metrics.hpp"

namespace hexflux {

namespace {

// The numbers in a point's History, in the kernel.
constexpr size_t kWaveHistory = 7;

bool is_on_an_end(const Block& block, ElementFace side) {
    const int boundary = block.mesh.link(side.element, side.face).boundary;
    return block.problem.boundaries[boundary].type->has(BoundaryType::kIncomingWave);
}

Program compile_waves(const BoundaryKernels& boundaries) {
    ProgramSource source = boundaries.prelude();
    source.define("SETTINGS", WaveKernel::kSettings)
        .define("INTEGRALS", WaveKernel::kIntegrals)
        .define("HISTORY", static_cast<int>(kWaveHistory));
    return boundaries.block().device.build(source.include("fr/boundary_waves.cl"));
}

/// The gradients, within a face, of its reference coordinates. A line is given any second tangent
/// out of the plane.
std::array<Vec, 2> dual_tangents(const Vec& first, const Vec& second) {
    const Vec normal = cross(first, second);
    const double scale = 1 / dot(normal, normal);
    return {scale * cross(second, normal), scale * cross(normal, first)};
}

/// The operators on the flux points of one shape of face.
struct EndFaceOperators {
    std::vector<Operator> derivatives;
    int first_matrix;
};

EndFaceOperators append_end_operators(const Problem& problem, const Shape& face,
                                      std::vector<double>& values) {
    const NodalBasis basis(problem.flux_points(face));
    EndFaceOperators operators{{}, static_cast<int>(values.size())};
    const auto append = [&](const Operator& map) {
        const Matrix columns = transposed(map.dense(basis.size()));
        std::ranges::copy(columns.values(), std::back_inserter(values));
    };
    for (int axis = 0; axis < face.dims; ++axis)
        append(operators.derivatives.emplace_back(basis.derivative(axis, basis.nodes())));
    append(basis.interpolation(problem.face_rule(face)));
    return operators;
}

}  // namespace

bool WaveKernel::is_needed(const Block& block) {
    return std::ranges::any_of(block.layout.boundary_faces,
                               [&](ElementFace side) { return is_on_an_end(block, side); });
}

WaveKernel::WaveKernel(BoundaryKernels& boundaries, const Buffer& settings)
    : boundaries_(boundaries),
      block_(boundaries.block()),
      settings_(settings),
      faces_up_to_level_(block_.mesh.level_count),
      kernel_(block_.device, compile_waves(boundaries), "boundary_waves") {
    upload_geometry();
    for (const Face& face : faces_) {
        for (int level = block_.mesh.level_of(face.side.element); level < block_.mesh.level_count;
             ++level)
            ++faces_up_to_level_[level];
    }
    const size_t points = faces_.size() * row_length();
    gaps_ = block_.device.upload("wave gaps", std::vector<double>(2 * points));
    stash_ = block_.device.reals("stashed wave gaps", gaps_.size());
    history_ = block_.device.reals("wave history", points * kWaveHistory);
    integrals_ = block_.device.reals("integrals over ends", faces_.size() * kIntegrals);
}

void WaveKernel::upload_geometry() {
    const Problem& problem = block_.problem;
    const FaceEvaluator evaluate(block_.part(), problem.order, problem.at_flux_points());
    std::vector<double> values;
    const PerShape<EndFaceOperators> operators(block_.shape.face_shapes(), [&](const Shape& face) {
        return append_end_operators(problem, face, values);
    });
    std::vector<std::int32_t> table;
    const std::vector<ElementFace>& sides = block_.layout.boundary_faces;
    for (int i = 0; i < std::ssize(sides); ++i) {
        if (!is_on_an_end(block_, sides[i])) continue;
        const auto [element, face] = sides[i];
        const auto points = evaluate(block_.mesh.nodes_of(element), face);
        const auto& [derivatives, first_matrix] = operators[block_.mesh.face_shape(sides[i])];
        const int boundary = block_.mesh.link(element, face).boundary;
        faces_.push_back({sides[i], i, boundary, static_cast<int>(points.size())});
        table.insert(table.end(), {i, boundary, first_matrix, static_cast<int>(values.size()),
                                   block_.mesh.level_of(element)});

        std::vector<Vec> positions;
        std::ranges::transform(points, std::back_inserter(positions),
                               &FaceEvaluator::Point::position);
        const std::vector<Vec> first = derivatives[0](positions);
        const std::vector<Vec> second = problem.dims == 3
                                            ? derivatives[1](positions)
                                            : std::vector(points.size(), Vec(0, 0, 1));
        const auto append = [&](const Vec& vector) {
            values.insert(values.end(), vector.begin(), vector.begin() + problem.dims);
        };
        for (size_t q = 0; q < points.size(); ++q) {
            const double area = norm(points[q].area);
            append(positions[q]);
            append(1 / area * points[q].area);
            const std::array<Vec, 2> duals = dual_tangents(first[q], second[q]);
            for (int axis = 0; axis < problem.dims - 1; ++axis) append(duals[axis]);
            values.push_back(area * evaluate.targets(face).weights[q]);
        }
    }
    table_ = block_.device.upload("faces of ends", table);
    geometry_ = block_.device.upload("geometry of ends", values);
}

void WaveKernel::launch(const Launch& launch) {
    const int active = Layout::count_up_to(faces_up_to_level_, launch.coarsest);
    if (active == 0) return;
    const Device& device = block_.device;
    boundaries_.bind_to_write_data(kernel_)
        .input("faces", block_.fields.faces)
        .input("end_table", table_)
        .input("geometry", geometry_)
        .input("settings", settings_)
        .output("gaps", gaps_)
        .output("history", history_)
        .output("integrals", integrals_)
        .bind("end_faces", static_cast<int>(faces_.size()))
        .bind("first_trace", block_.layout.first_trace)
        .bind("action", static_cast<int>(launch.action))
        .bind("time", device.real(launch.time))
        .bind("elapsed", device.real(launch.elapsed))
        .bind("greatest_rate", device.real(launch.greatest_rate))
        .launch(active, block_.plan.small_group);
}

std::vector<double> WaveKernel::integrals(double time) {
    launch({Action::measure, time});
    return block_.device.read(integrals_);
}

}  // namespace hexflux
