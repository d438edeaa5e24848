#include "hexflux/block/shape_tables.hpp"

#include "face_rows.hpp"
#include "hexflux/block/layout.hpp"
#include "hexflux/reference/stable_step.hpp"

namespace hexflux {
namespace {

constexpr int kMostOrientations = 8;

// The metrics follow the tables, and are read as whole vectors.
constexpr int kTableAlignment = 64;

// In each row, the weights of the sums of mirrored values and then, backwards, of their
// differences.
std::vector<double> folded(Matrix matrix) {
    const int n = matrix.rows();
    for (int i = 0; i < n; ++i) {
        for (int m = 0; m < n / 2; ++m) {
            const double low = matrix(i, m);
            const double high = matrix(i, n - 1 - m);
            matrix(i, m) = (low + high) / 2;
            matrix(i, n - 1 - m) = (low - high) / 2;
        }
    }
    return matrix.values();
}

std::vector<double> components_of(const std::vector<Vec>& vectors, int dims) {
    std::vector<double> all;
    for (const Vec& vector : vectors) all.insert(all.end(), vector.begin(), vector.begin() + dims);
    return all;
}

}  // namespace

ShapeTables::ShapeTables(const Problem& problem, const Shape& shape)
    : problem_(problem), shape_(shape) {
    if (shape.is_tensor) return;
    const ElementOperators operators(problem, shape);
    const int points = operators.basis.size();
    const int face_points = largest_face(problem);

    start_table("DERIVATIVES_AT");
    for (const Operator& along : operators.derivatives) append(along.dense(points), points, points);
    start_table("TRACES_AT");
    for (const auto& face : operators.faces) append(face.trace.dense(points), face_points, points);
    start_table("LIFTS_AT");
    for (int face = 0; face < shape.face_count(); ++face)
        append(operators.faces[face].lift.dense(shape.faces[face].shape->size(problem.order)),
               points, face_points);
    start_table("LIFTED_TRACES_AT");
    for (const auto& face : operators.faces)
        append(face.trace.then(face.lift).dense(points), points, points);
    start_table("TO_MODES_AT");
    append(operators.basis.to_modes().dense(points), points, points);
    start_table("TO_VALUES_AT");
    append(operators.basis.to_values().dense(points), points, points);

    start_table("ORIENTATIONS_AT");
    for_each_kind(shape, [&](int /*kind*/, const Shape& face) {
        Matrix numbers(face_points, kMostOrientations);
        for (int orientation = 0; orientation < std::ssize(face.orientations); ++orientation) {
            const std::vector<int> to =
                face.oriented(problem.flux_points(face).points, orientation);
            for (int q = 0; q < std::ssize(to); ++q) numbers(q, orientation) = to[q];
        }
        append(numbers, face_points, kMostOrientations);
    });
    values_.resize(padded_to(static_cast<int>(values_.size()), kTableAlignment));

    const RateDirections directions(problem, shape);
    rate_directions_.resize(shape.faces.size() * shape.dims);
    std::ranges::copy(components_of(directions.vectors, shape.dims), rate_directions_.begin());
    diffusion_weight_ = directions.diffusion_weight;
}

void ShapeTables::start_table(const std::string& name) {
    starts_.emplace_back(name, static_cast<int>(values_.size()));
}

void ShapeTables::append(const Matrix& matrix, int rows, int columns) {
    for (int m = 0; m < columns; ++m) {
        for (int i = 0; i < rows; ++i)
            values_.push_back(i < matrix.rows() && m < matrix.columns() ? matrix(i, m) : 0);
    }
}

void ShapeTables::add_layout(ProgramSource& source) const {
    source.define("ORDER", problem_.order).define("RATIONAL", shape_.is_rational);
    if (shape_.is_tensor) {
        source.define("N", problem_.order + 1).include("tensor/layout.cl");
        return;
    }
    int second_kind = 0;
    for (int face = 0; face < shape_.face_count(); ++face)
        second_kind |= (shape_.faces[face].shape != shape_.face_shapes().front() ? 1 : 0) << face;
    source.define("POINTS", shape_.size(problem_.order))
        .define("FACES", shape_.face_count())
        .define("FACE_POINTS", largest_face(problem_))
        .define("SECOND_KIND", second_kind)
        .define("SHAPE_TABLES", static_cast<int>(values_.size()));
    for_each_kind(shape_, [&](int kind, const Shape& face) {
        source.define(fmt::format("FLUX_POINTS_{}", kind), face.size(problem_.order));
    });
    for (const auto& [name, start] : starts_) source.define(name, start);
    source.include("dense/layout.cl");
}

void ShapeTables::add_operators(ProgramSource& source) const {
    if (shape_.is_tensor) {
        const LineOperators line = problem_.line_operators();
        source.table("DERIVATIVE", line.derivative.values())
            .table("DIVERGENCE", line.divergence.values())
            .table("DERIVATIVE_HALVES", folded(line.derivative))
            .table("DIVERGENCE_HALVES", folded(line.divergence))
            .table("TRACE", line.trace)
            .table("LIFT", line.lift)
            .table("LINE_WEIGHTS", problem_.line_rule().weights)
            .include("tensor/operators.cl");
        return;
    }
    std::vector<Vec> normals(shape_.faces.size());
    std::ranges::transform(shape_.faces, normals.begin(), &Shape::Face::normal);
    source.table("NORMALS", components_of(normals, shape_.dims))
        .table("POINT_WEIGHTS", problem_.solution_points(shape_).weights)
        .table("RATE_DIRECTIONS", rate_directions_)
        .define("DIFFUSION_WEIGHT", diffusion_weight_)
        .include("dense/operators.cl");
}

Names ShapeTables::add_modes(ProgramSource& source) const {
    if (shape_.is_tensor) {
        const ModalBasis basis(problem_.line_rule().points);
        source.table("TO_MODES", basis.to_modes.values())
            .table("TO_VALUES", basis.to_values.values());
        return {"tensor/transforms.cl", "tensor/modes.cl"};
    }
    std::vector<int> orders;
    for (const Shape::Degrees& mode : shape_.modes(problem_.order))
        orders.push_back(shape_.order_of(mode));
    source.table("MODE_ORDERS", orders);
    return {"dense/modes.cl"};
}

}  // namespace hexflux
