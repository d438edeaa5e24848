#include "hexflux/mesh/formats/su2.hpp"

#include <numeric>

#include "hexflux/core/error.hpp"
#include "words.hpp"

namespace hexflux {
namespace {

std::string_view without_su2_comment(std::string_view line) {
    return trim(line.substr(0, line.find('%')));
}

/// A kind of element, which SU2 numbers and orders as VTK does.
struct Su2Type {
    const CellType* type;
    std::vector<int> numbers;  ///< As FileCells::add_cell() takes them.
};

constexpr int kPyramid = 14;
constexpr int kNodesOnPyramidsEdges = 13;

// Gmsh writes the quadratic kinds, though SU2 itself does not. Its quadratic pyramids have the
// linear type and Gmsh's own order, and are listed here by minus their count of nodes.
std::map<std::int64_t, Su2Type> su2_types() {
    std::map<std::int64_t, Su2Type> types;
    const auto add = [&](const Shape& shape, const std::map<int, int>& nodes_by_number,
                         const CornerLists& edges, const CornerLists& faces) {
        for (const auto& [number, nodes] : nodes_by_number) {
            const CellType* type = find_cell_type(shape, nodes);
            types[number] = {type, numbers_in(*type, edges, faces)};
        }
    };
    types[3] = {&complete_cell_type(Shape::line(), 1), {0, 1}};
    types[21] = {&complete_cell_type(Shape::line(), 2), {0, 1, 2}};
    add(Shape::tri(), {{5, 3}, {22, 6}}, {{0, 1}, {1, 2}, {2, 0}}, {});
    add(Shape::quad(), {{9, 4}, {23, 8}, {28, 9}}, {{0, 1}, {1, 2}, {2, 3}, {3, 0}},
        {{0, 1, 2, 3}});
    add(Shape::tet(), {{10, 4}, {24, 10}}, {{0, 1}, {1, 2}, {2, 0}, {0, 3}, {1, 3}, {2, 3}}, {});
    add(Shape::pyr(), {{kPyramid, 5}}, {}, {});
    for (const int nodes : {kNodesOnPyramidsEdges, kNodesOnPyramidsEdges + 1}) {
        Su2Type& own =
            types[-nodes] = {find_cell_type(Shape::pyr(), nodes), std::vector<int>(nodes)};
        std::iota(own.numbers.begin(), own.numbers.end(), 0);
    }
    add(Shape::pri(), {{13, 6}, {26, 15}, {32, 18}},
        {{0, 1}, {1, 2}, {2, 0}, {3, 4}, {4, 5}, {5, 3}, {0, 3}, {1, 4}, {2, 5}},
        {{0, 1, 4, 3}, {1, 2, 5, 4}, {2, 0, 3, 5}});
    // clang-format off
    add(Shape::hex(), {{12, 8}, {25, 20}, {29, 27}},
        {{0, 1}, {1, 2}, {2, 3}, {3, 0}, {4, 5}, {5, 6}, {6, 7}, {7, 4}, {0, 4}, {1, 5}, {2, 6}, {3, 7}},
        {{0, 3, 7, 4}, {1, 2, 6, 5}, {0, 1, 5, 4}, {3, 2, 6, 7}, {0, 1, 2, 3}, {4, 5, 6, 7}});
    // clang-format on
    return types;
}

class Su2Parser {
public:
    Su2Parser(std::string_view content, const std::string& file)
        : lines_(split_lines(content)), mesh_{file} {}

    FileCells parse() {
        // Other keywords, such as those of FFD boxes, have rows of their own.
        bool may_have_rows = false;
        while (advance()) {
            const size_t equals = line_.find('=');
            if (equals != std::string_view::npos) {
                may_have_rows = !read_section(lower(trim(line_.substr(0, equals))),
                                              trim(line_.substr(equals + 1)));
            } else if (!may_have_rows) {
                throw fault("this row is beyond those that the count above it declares");
            }
        }
        if (mesh_.points.empty() || mesh_.dims() != dims_ || markers_left_ != 0) {
            throw InputError("{}: the file is truncated, or lacks {}", mesh_.file,
                             mesh_.points.empty()    ? "its points, NPOIN"
                             : mesh_.dims() != dims_ ? "its elements, NELEM"
                                                     : "the markers that NMARK declares");
        }
        if (last_point_.first >= std::ssize(mesh_.points)) {
            next_ = last_point_.second;
            throw fault(fmt::format("point {} is missing: there are {}, numbered from 0",
                                    last_point_.first, mesh_.points.size()));
        }
        return std::move(mesh_);
    }

private:
    InputError fault(std::string_view message) const {
        return InputError("{}:{}: {}", mesh_.file, next_, message);
    }

    bool advance() {
        while (next_ < lines_.size()) {
            line_ = without_su2_comment(lines_[next_++]);
            if (!line_.empty()) return true;
        }
        return false;
    }

    std::string_view next_row(std::string_view items) {
        if (!advance())
            throw InputError(
                "{}: the file ends among its {}. It is truncated: copy or save it again",
                mesh_.file, items);
        if (line_.find('=') != std::string_view::npos)
            throw fault(fmt::format("there are fewer {} than their count declares", items));
        return line_;
    }

    InputError unexpected(std::string_view word, std::string_view wanted) const {
        return fault(word.empty()
                         ? fmt::format("{} is missing; is the file truncated?", wanted)
                         : fmt::format("expected {}, but found '{}'", wanted, excerpt(word)));
    }

    std::int64_t take_whole(std::string_view& text, std::string_view wanted) const {
        const std::string_view word = take_word(text);
        if (const auto number = whole_number(word)) return *number;
        throw unexpected(word, wanted);
    }

    /// Returns whether the keyword is known.
    bool read_section(const std::string& key, std::string_view value) {
        const auto count = [&] { return take_whole(value, "a count"); };
        if (key == "nzone") {
            if (count() > 1)
                throw fault("a mesh of several zones is not read; save each as a file of its own");
        } else if (key == "ndime") {
            dims_ = count();
            if (dims_ != 2 && dims_ != 3) throw fault("NDIME must be 2 or 3");
        } else if (key == "nelem") {
            for (std::int64_t label = 0, end = count(); label < end; ++label) read_element(label);
        } else if (key == "npoin") {
            if (!mesh_.points.empty()) throw fault("NPOIN is given twice");
            for (std::int64_t left = count(); left > 0; --left) read_point();
        } else if (key == "nmark") {
            markers_left_ = count();
        } else if (key == "marker_tag") {
            marker_ = lower(value);
            if (marker_ == "send_receive")
                throw fault(
                    "this mesh has a halo, from SU2_MSH or from partitioning; use the mesh "
                    "that it was made from");
        } else if (key == "marker_elems") {
            if (marker_.empty()) throw fault("MARKER_ELEMS needs a MARKER_TAG before it");
            for (std::int64_t left = count(); left > 0; --left) {
                const CellType& type = *read_nodes("faces", dims_ - 1).type;
                mesh_.name_face(std::span(nodes_).first(type.shape->corner_count()), marker_);
            }
            marker_.clear();
            --markers_left_;
        } else {
            return false;
        }
        return true;
    }

    const Su2Type& read_nodes(std::string_view items, std::int64_t dims) {
        std::string_view row = next_row(items);
        const std::int64_t number = take_whole(row, "an element's type");
        auto found = types_.find(number);
        if (number == kPyramid && split_words(row).size() > kNodesOnPyramidsEdges)
            found = types_.find(1 - std::ssize(split_words(row)));
        if (found == types_.end() || found->second.type->dims() != dims)
            throw fault(fmt::format("{} of the type {} are not read where NDIME is {}", items,
                                    number, dims_));
        nodes_.resize(found->second.type->nodes);
        for (std::int64_t& node : nodes_) {
            node = take_whole(row, "a point's number");
            last_point_ = std::max(last_point_, std::pair(node, next_));
        }
        // The element's own number may follow.
        if (split_words(row).size() > 1)
            throw fault(fmt::format("the type {} has {} points, and this row has more", number,
                                    nodes_.size()));
        return found->second;
    }

    void read_element(std::int64_t label) {
        const auto& [type, numbers] = read_nodes("elements", dims_);
        mesh_.add_cell(*type, label, nodes_, numbers);
    }

    void read_point() {
        std::string_view row = next_row("points");
        Vec& point = mesh_.points.emplace_back();
        for (std::int64_t axis = 0; axis < dims_; ++axis) {
            const std::string_view word = take_word(row);
            point[axis] = parse_number(word).value_or(NAN);
            if (!std::isfinite(point[axis] * point[axis])) throw unexpected(word, "a coordinate");
        }
        if (split_words(row).size() > 2) throw fault("this row has too many numbers for a point");
    }

    std::map<std::int64_t, Su2Type> types_ = su2_types();
    std::vector<std::string_view> lines_;
    FileCells mesh_;
    size_t next_ = 0;  // Also the number of `line_`, from 1.
    std::string_view line_;
    std::int64_t dims_ = 0;
    std::int64_t markers_left_ = 0;
    std::string marker_;
    std::vector<std::int64_t> nodes_;
    std::pair<std::int64_t, size_t> last_point_;  // The highest that is used, and its line.
};

}  // namespace

bool is_su2_mesh(std::string_view content) {
    constexpr size_t kLongestPreamble = 1 << 16;
    for (const std::string_view line : split_lines(content.substr(0, kLongestPreamble))) {
        const std::string_view text = without_su2_comment(line);
        if (!text.empty())
            return contains({"ndime", "nzone", "izone"},
                            lower(trim(text.substr(0, text.find('=')))));
    }
    return false;
}

FileCells parse_su2(std::string_view content, const std::string& file) {
    return Su2Parser(content, file).parse();
}

}  // namespace hexflux
