// HOHQMesh follows its elements with comments. They give each element's corners, which of its sides
// are curved, and those sides' points. The names of every element's sides come last.
#include <algorithm>
#include <iterator>
#include <numbers>
#include <sstream>

#include "hexflux/basis/polynomials.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/mesh/shared_place.hpp"
#include "model.hpp"

namespace hexflux::abaqus {
namespace {

/// A side of a quadrilateral or a hexahedron: the axis across it, and its end of that axis.
struct TensorSide {
    int axis;
    int end;
};

constexpr std::array<TensorSide, 4> kCurvedEdges{{{1, 0}, {0, 1}, {1, 1}, {0, 0}}};
constexpr std::array<TensorSide, 6> kCurvedFaces{{{1, 0}, {1, 1}, {2, 0}, {0, 1}, {2, 1}, {0, 0}}};

/// The place in the file's list of a corner whose bits are its ends of the axes.
int listed_corner(int bits) {
    return (bits & 2) != 0 ? bits ^ 1 : bits;
}

class HohqReader {
public:
    HohqReader(const Deck::Source& source, size_t title, Model& model)
        : file_(source.file),
          lines_(source.lines),
          line_(title),
          model_(model),
          mesh_(model.mesh),
          dims_(mesh_.dims()) {
        for (size_t index = 0; index < mesh_.cells.size(); ++index) {
            const CellType& type = *mesh_.cells[index].type;
            if (type.dims() != dims_) continue;
            if (dims_ < 2 || !type.shape->is_tensor || type.order != 1 || !model.instances.empty())
                throw fault("they need one part of linear quadrilaterals or hexahedra");
            cells_.push_back(index);
        }
    }

    void read() {
        read_degree();
        for (const size_t cell : cells_) read_curves(cell);
        for (const size_t cell : cells_) read_names(cell);
        if (nodes_.empty()) return;
        const CellType& type = complete_cell_type(Shape::tensor(dims_), order_);
        const std::vector<int> numbers = lattice_numbers(type);
        for (const size_t cell : cells_) {
            const std::vector<std::int64_t> lattice = lattice_of(cell);
            mesh_.cells[cell].type = &type;
            mesh_.cells[cell].first_node = mesh_.cell_nodes.size();
            for (const int number : numbers) mesh_.cell_nodes.push_back(lattice[number]);
        }
        constexpr double kNegligibleLoss = 1e-4;
        if (loss_ > kNegligibleLoss)
            warn(
                "{}: HOHQMesh's curves have degree {}, and ours at most {}. That moves them by up "
                "to "
                "{:.2g}% of a side's size, at {}",
                mesh_.file, degree_, order_, 100 * loss_, format_position(place_of_loss_, dims_));
    }

private:
    InputError fault(std::string_view message) const {
        return InputError("{}:{}: HOHQMesh's curves and names cannot be read: {}", file_,
                          std::min(line_ + 1, lines_.size()), message);
    }

    std::string_view next_line() {
        ++line_;
        while (line_ < lines_.size() && trim(lines_[line_]).empty()) ++line_;
        if (line_ >= lines_.size() || !trim(lines_[line_]).starts_with("**"))
            throw fault("they end early. The file may be truncated");
        return trim(lines_[line_]).substr(2);
    }

    Names words_of(std::string_view line, int count) const {
        std::istringstream stream{std::string(line)};
        Names words{std::istream_iterator<std::string>(stream), {}};
        if (std::ssize(words) != count)
            throw fault(fmt::format("this line should have {} values", count));
        return words;
    }

    Vec next_point() {
        // HOHQMesh's columns have a fixed width, so large numbers run together.
        constexpr size_t kWidth = 18;
        std::string line(next_line());
        if (line.size() == 1 + 3 * kWidth && line[5] == '.' && line[5 + kWidth] == '.' &&
            line[5 + 2 * kWidth] == '.')
            line.insert(1 + 2 * kWidth, " ").insert(1 + kWidth, " ");
        Vec point;
        std::ranges::transform(words_of(line, 3), point.begin(), [](const std::string& word) {
            return parse_number(word).value_or(HUGE_VAL);
        });
        if (!std::isfinite(dot(point, point))) throw fault("this point has no finite position");
        return point;
    }

    void read_degree() {
        constexpr Label kHighestDegree = 64;
        const Label degree = as_label(split(next_line(), '=').back()).value_or(0);
        if (degree < 1 || degree > kHighestDegree) throw fault("this line should give the degree");
        degree_ = static_cast<int>(degree);
        order_ = std::min(degree_, kHighestMeshOrder);
        std::vector<double> chebyshev;
        std::vector<double> even;
        for (int i = 0; i <= degree_; ++i)
            chebyshev.push_back(-std::cos(std::numbers::pi * i / degree_));
        for (int i = 0; i <= order_; ++i) even.push_back(2.0 * i / order_ - 1);
        to_lattice_ = interpolation(chebyshev, even);
        from_lattice_ = interpolation(even, chebyshev);
    }

    std::int64_t corner_of(size_t cell, int bits) const {
        return mesh_.nodes_of(mesh_.cells[cell])[listed_corner(bits)];
    }

    /// The steps to a side's node in a lattice of this order. The lower of its axes runs fastest.
    LatticePoint on_side(const TensorSide& side, int node, int order) const {
        LatticePoint steps{};
        for (int axis = 0; axis < dims_; ++axis) {
            steps[axis] = axis == side.axis ? side.end * order : node % (order + 1);
            if (axis != side.axis) node /= order + 1;
        }
        return steps;
    }

    /// A side's corners, with the lower of its axes running fastest.
    Labels corners_of(size_t cell, const TensorSide& side) const {
        Labels corners;
        for (int corner = 0; corner < power(2, dims_ - 1); ++corner) {
            const auto [i, j, k] = on_side(side, corner, 1);
            corners.push_back(corner_of(cell, i + 2 * j + 4 * k));
        }
        return corners;
    }

    /// The axes along which a node of the lattice is at neither end.
    int inner_axes(const LatticePoint& steps) const {
        return static_cast<int>(
            std::ranges::count_if(steps, [&](int step) { return step % order_ != 0; }));
    }

    SharedPlace place_of(size_t cell, const LatticePoint& steps) const {
        SharedPlace place{};
        size_t count = 0;
        for (int bits = 0; bits < power(2, dims_); ++bits) {
            int weight = 1;
            for (int axis = 0; axis < dims_; ++axis)
                weight *= (bits >> axis & 1) != 0 ? steps[axis] : order_ - steps[axis];
            if (weight != 0) place.at(count++) = {corner_of(cell, bits), weight};
        }
        std::ranges::sort(place);
        return place;
    }

    std::vector<Vec> over_side(const Matrix& matrix, std::vector<Vec> points) const {
        points = apply_to_lines<Vec>(matrix, 1, points);
        return dims_ == 2 ? points : apply_to_lines<Vec>(matrix, matrix.rows(), points);
    }

    void read_curves(size_t cell) {
        const Label label = mesh_.cells[cell].label;
        const auto is_node = [&](const std::string& word, std::int64_t index) {
            const auto node = model_.nodes.find(as_label(word).value_or(-1));
            return node != model_.nodes.end() && node->second == index;
        };
        if (!std::ranges::equal(words_of(next_line(), power(2, dims_)),
                                mesh_.nodes_of(mesh_.cells[cell]), is_node))
            throw fault(fmt::format("these are not the corners of element {}", label));
        const Names flags = words_of(next_line(), 2 * dims_);
        for (size_t side = 0; side < flags.size(); ++side) {
            if (flags[side] == "1")
                read_curve(cell, dims_ == 2 ? kCurvedEdges[side] : kCurvedFaces[side]);
            else if (flags[side] != "0")
                throw fault("a side should be marked 0 or 1");
        }
    }

    void read_curve(size_t cell, const TensorSide& side) {
        constexpr double kMostGap = 1e-2;
        std::vector<Vec> given(power(degree_ + 1, dims_ - 1));
        for (Vec& point : given) point = next_point();
        const std::vector<Vec> lattice = over_side(to_lattice_, given);
        const Labels corners = corners_of(cell, side);
        const double size = norm(mesh_.points[corners.back()] - mesh_.points[corners[0]]);
        size_t corner = 0;
        for (int node = 0; node < std::ssize(lattice); ++node) {
            const LatticePoint steps = on_side(side, node, order_);
            if (inner_axes(steps) > 0) {
                if (nodes_.emplace(place_of(cell, steps), mesh_.points.size()).second)
                    mesh_.points.push_back(lattice[node]);
            } else if (norm(lattice[node] - mesh_.points[corners[corner++]]) > kMostGap * size) {
                throw fault(fmt::format("the side above does not meet the corners of element {}",
                                        mesh_.cells[cell].label));
            }
        }
        const std::vector<Vec> kept = over_side(from_lattice_, lattice);
        for (size_t i = 0; i < given.size(); ++i) {
            if (const double loss = norm(kept[i] - given[i]) / size; loss > loss_)
                std::tie(loss_, place_of_loss_) = std::pair(loss, given[i]);
        }
    }

    // Unlike the curves, the names are in the order -x, +x, -y, +y, -z, +z.
    void read_names(size_t cell) {
        const Names names = words_of(next_line(), 2 * dims_);
        for (int side = 0; side < 2 * dims_; ++side) {
            if (names[side] == "---") continue;
            Labels corners = corners_of(cell, {side / 2, side % 2});
            if (dims_ == 3) std::swap(corners[2], corners[3]);
            mesh_.name_face(corners, names[side]);
        }
    }

    int number_of(const LatticePoint& steps) const {
        return steps[0] + (order_ + 1) * (steps[1] + (order_ + 1) * steps[2]);
    }

    /// Gordon and Hall's blend of the border of the edge, face or volume that a node is inside.
    Vec blended(const std::vector<std::int64_t>& lattice, const LatticePoint& steps) const {
        const Vec origin = mesh_.points[lattice[0]];
        Vec total;
        // Along each axis, a term stays at the node or goes to one of the two ends.
        for (int term = 1; term < power(3, dims_); ++term) {
            LatticePoint from = steps;
            double weight = -1;
            for (int axis = 0; axis < dims_; ++axis) {
                const int way = term / power(3, axis) % 3;
                if (way == 0) continue;
                from[axis] = (way - 1) * order_;
                const double nearness = 1 - 1.0 * std::abs(from[axis] - steps[axis]) / order_;
                weight *= steps[axis] % order_ == 0 ? 0 : -nearness;
            }
            if (weight != 0) total += weight * (mesh_.points[lattice[number_of(from)]] - origin);
        }
        return origin + total;
    }

    // A node on a curved side serves every element that has its place, so that no gap opens where a
    // neighbour is marked as straight.
    std::vector<std::int64_t> lattice_of(size_t cell) {
        const std::vector<LatticePoint> places = Shape::tensor(dims_).lattice_steps(order_);
        std::vector<std::int64_t> lattice(places.size());
        for (int inner = 0; inner <= dims_; ++inner) {
            for (const LatticePoint& steps : places) {
                if (inner_axes(steps) != inner) continue;
                std::int64_t node = std::ssize(mesh_.points);
                if (inner == 0)
                    node = corner_of(cell, (steps[0] + 2 * steps[1] + 4 * steps[2]) / order_);
                else if (inner < dims_)
                    node = nodes_.emplace(place_of(cell, steps), node).first->second;
                if (node == std::ssize(mesh_.points))
                    mesh_.points.push_back(blended(lattice, steps));
                lattice[number_of(steps)] = node;
            }
        }
        return lattice;
    }

    std::string file_;
    const std::vector<std::string_view>& lines_;
    size_t line_;
    const Model& model_;
    FileCells& mesh_;
    int dims_;
    std::vector<size_t> cells_;
    int degree_ = 1;
    int order_ = 1;
    Matrix to_lattice_;
    Matrix from_lattice_;
    std::unordered_map<SharedPlace, std::int64_t, SharedPlaceHash> nodes_;
    double loss_ = 0;  // The most that the lower order moves a side, over its size.
    Vec place_of_loss_;
};

}  // namespace

void apply_hohqmesh_comments(const Deck& deck, Model& model) {
    for (const Deck::Source& source : deck.sources()) {
        const auto title = std::ranges::find_if(source.lines, [](std::string_view line) {
            return trim(line).starts_with("**") &&
                   lower(line).find("hohqmesh boundary information") != std::string::npos;
        });
        if (title != source.lines.end())
            HohqReader(source, title - source.lines.begin(), model).read();
    }
}

}  // namespace hexflux::abaqus
