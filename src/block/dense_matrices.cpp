#include <algorithm>
#include <cmath>

#include "dense_form.hpp"

namespace hexflux {
namespace {

void place_block(Matrix& whole, int row, int column, const Matrix& block) {
    for (int i = 0; i < block.rows(); ++i) {
        for (int m = 0; m < block.columns(); ++m) whole(row + i, column + m) = block(i, m);
    }
}

int height_of(const Matrix& matrix, const KernelPlan& plan) {
    return padded_to(padded_to(matrix.rows(), plan.chunk), plan.items_across * plan.tile_rows);
}

/// The columns in which any of several matrices has a weight, in each row of each part.
class Sparsity {
public:
    /// A part is a run of columns, which ends where the next starts.
    Sparsity(const std::vector<Matrix>& matrices, std::vector<int> starts)
        : matrices_(matrices), starts_(starts) {
        double greatest = 0;
        for (const double value : matrices[0].values())
            greatest = std::max(greatest, std::abs(value));
        starts.push_back(matrices[0].columns());
        for (size_t part = 0; part + 1 < starts.size(); ++part) {
            for (auto& rows = columns_.emplace_back(); std::ssize(rows) < matrices[0].rows();) {
                const auto row = static_cast<int>(rows.size());
                std::vector<int>& used = rows.emplace_back();
                for (int column = starts[part]; column < starts[part + 1]; ++column) {
                    if (std::ranges::any_of(matrices, [&](const Matrix& matrix) {
                            return std::abs(matrix(row, column)) > kRoundOff * greatest;
                        }))
                        used.push_back(column);
                }
                width_ = std::max(width_, static_cast<int>(used.size()));
            }
        }
    }

    int width() const { return width_; }
    /// An entry costs a sparse product about twice what it costs a dense one.
    bool pays() const { return 2 * width_ * std::ssize(columns_) <= matrices_[0].columns(); }

    void append(int height, std::vector<double>& values) const {
        const size_t size = matrices_.size() == 1 ? 2 : 4;
        for (size_t part = 0; part < columns_.size(); ++part) {
            const auto& rows = columns_[part];
            for (int i = 0; i < width_ * height; ++i) {
                const int row = i % height;
                const int k = i / height;
                values.resize(values.size() + size);
                // Padding has no weight, but must read a column that has been set.
                values.back() = starts_[part];
                if (row >= std::ssize(rows) || k >= std::ssize(rows[row])) continue;
                for (size_t m = 0; m < matrices_.size(); ++m)
                    values[values.size() - size + m] = matrices_[m](row, rows[row][k]);
                values.back() = rows[row][k];
            }
        }
    }

private:
    static constexpr double kRoundOff = 1e-13;

    const std::vector<Matrix>& matrices_;
    std::vector<int> starts_;
    std::vector<std::vector<std::vector<int>>> columns_;
    int width_ = 0;
};

/// Matrices of one size are applied together, so their chunks are interleaved.
void append_by_chunks(const std::vector<Matrix>& matrices, const KernelPlan& plan,
                      std::vector<double>& values) {
    const int chunk = plan.chunk;
    const int height = height_of(matrices[0], plan);
    for (int first = 0; first < matrices[0].columns(); first += chunk) {
        for (const Matrix& matrix : matrices) {
            for (int i = 0; i < height * chunk; ++i) {
                const int row = i / chunk;
                const int column = first + i % chunk;
                values.push_back(
                    row < matrix.rows() && column < matrix.columns() ? matrix(row, column) : 0);
            }
        }
    }
}

/// Joins an operator for each face. Null rows or columns are those of the solution points.
template <class OfFace>
Matrix over_faces(const DenseArrays& arrays, const FaceRows* rows, const FaceRows* columns,
                  OfFace of_face) {
    Matrix whole(rows != nullptr ? rows->total : arrays.points,
                 columns != nullptr ? columns->total : arrays.points);
    for (size_t face = 0; face < arrays.operators.faces.size(); ++face) {
        place_block(whole, rows != nullptr ? rows->starts[face] : 0,
                    columns != nullptr ? columns->starts[face] : 0,
                    of_face(arrays.operators.faces[face])
                        .dense(columns != nullptr ? columns->sizes[face] : arrays.points));
    }
    return whole;
}

// A rational shape's derivatives leave its space. An affine element projects them, and a curved one
// takes them at the rule's points.
std::vector<Matrix> gradient_matrices(const ElementOperators& operators, bool curved) {
    std::vector<Matrix> matrices;
    for (int axis = 0; axis < operators.shape.dims; ++axis) {
        const Operator along = !operators.shape.is_rational ? operators.derivatives[axis]
                               : curved
                                   ? operators.derivatives_at_rule[axis]
                                   : operators.derivatives_at_rule[axis].then(operators.from_rule);
        matrices.push_back(along.dense(operators.basis.size()));
    }
    return matrices;
}

// It acts on the flux along each axis in turn.
Matrix whole_divergence(const DenseArrays& arrays, int chunk) {
    const int dims = arrays.operators.shape.dims;
    const int room = padded_to(arrays.rule_points > 0 ? arrays.rule_points : arrays.points, chunk);
    Matrix divergence(arrays.points, dims * room);
    for (int axis = 0; axis < dims; ++axis)
        place_block(divergence, 0, axis * room, arrays.operators.divergence_matrix(axis));
    return divergence;
}

}  // namespace

void append_dense_matrices(const DenseArrays& arrays, const KernelPlan& plan, bool curved,
                           ProgramSource& source, std::vector<double>& values) {
    // A matrix that the kernels will not use is only named. One is applied a face at a time if it
    // has `faces` for its columns.
    const auto add = [&](std::string_view name, const std::vector<Matrix>& matrices,
                         const FaceRows* faces = nullptr, bool used = true) {
        const Sparsity sparsity(matrices, faces != nullptr ? faces->starts : std::vector{0});
        const bool is_sparse = sparsity.pays() && plan.tensor_cores == 0;
        values.resize(padded_to(static_cast<int>(values.size()), 4));
        source.define(fmt::format("{}_MATRIX", name), static_cast<int>(values.size()))
            .define(fmt::format("{}_WIDTH", name), is_sparse ? sparsity.width() : 0);
        if (!used) return;
        is_sparse ? sparsity.append(height_of(matrices[0], plan), values)
                  : append_by_chunks(matrices, plan, values);
    };
    using Face = ElementOperators::Face;
    const FaceRows* flux = &arrays.flux_rows;
    const FaceRows* rule = &arrays.rule_rows;
    add("GRADIENT", gradient_matrices(arrays.operators, curved));
    add("TRACE", {over_faces(arrays, flux, nullptr, [](const Face& f) { return f.trace; })});
    add("LIFT", {over_faces(arrays, nullptr, flux, [](const Face& f) { return f.lift; })}, flux);
    add("DIVERGENCE", {whole_divergence(arrays, plan.chunk)});

    const bool on_faces = arrays.has_face_rule;
    add("RULE_TRACE",
        {over_faces(arrays, rule, nullptr, [](const Face& f) { return f.trace.then(f.to_rule); })},
        nullptr, on_faces);
    add("TO_FACE_RULE", {over_faces(arrays, rule, flux, [](const Face& f) { return f.to_rule; })},
        flux, on_faces);
    add("FROM_FACE_RULE",
        {over_faces(arrays, flux, rule, [](const Face& f) { return f.from_rule; })}, rule,
        on_faces);

    const bool inside = arrays.rule_points > 0;
    add("TO_RULE", {arrays.operators.to_rule.dense(arrays.points)}, nullptr, inside);
    if (inside) add("FROM_RULE", {arrays.operators.from_rule.dense(arrays.rule_points)});
}

}  // namespace hexflux
