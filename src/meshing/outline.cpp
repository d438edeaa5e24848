#include "outline.hpp"

#include <regex>

#include "hexflux/core/error.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/core/number_table.hpp"
#include "hexflux/geometry/box_tree.hpp"
#include "hexflux/mesh/formats/readers.hpp"
#include "step_file.hpp"

namespace hexflux {
namespace {

double extent_of(const std::vector<Vec>& points) {
    Bounds bounds;
    for (const Vec& point : points) bounds.add(point);
    return bounds.size();
}

/// A file's rows of numbers, with its other lines left blank so that messages count them.
struct NumberLines {
    std::string text = {};
    std::vector<size_t> headings = {};  ///< The lines that start with a word, from 1.
};

// A section's title often holds numbers, which a table would take for a faulty row. In MSES's form
// the four bounds of a domain follow it.
NumberLines number_lines(std::string_view text) {
    static const std::regex numbers(R"([-+.,;"\s\d]*(\d\.?[eEdD][-+]?\d[-+.,;"\s\d]*)*)");
    static const std::regex bounds(R"(-\S+\s+[^-\s]\S*\s+-\S+\s+[^-\s]\S*)");
    static const std::regex word(R"("?[A-Za-z](?![.,]\d).*)");
    NumberLines kept;
    size_t number = 0;
    int filled = 0;
    for (const std::string_view line : split_lines(text)) {
        const std::string start(trim(line).substr(0, 200));
        ++number;
        filled += start.empty() ? 0 : 1;
        if (std::regex_match(start, word)) {
            kept.headings.push_back(number);
        } else if (!(filled == 1 && !std::regex_match(start, numbers)) &&
                   !(filled == 2 && std::regex_match(start, bounds))) {
            kept.text += line;
        }
        kept.text += '\n';
    }
    return kept;
}

bool is_loop(const std::vector<Vec>& points) {
    return points.size() >= 3 && norm(points.back() - points[0]) < 0.5 * extent_of(points);
}

// Lednicer's form starts with each side's count of points. Files get those wrong, so they are not
// used.
bool starts_with_counts(const std::vector<Vec>& rows) {
    const auto is_count = [](double x) { return x >= 2 && x == std::floor(x); };
    return is_count(rows[0][0]) && is_count(rows[0][1]) &&
           std::abs(rows[0][0] + rows[0][1] - static_cast<double>(rows.size() - 1)) <=
               0.1 * static_cast<double>(rows.size());
}

// Two sides that start from the same end show by a jump back to the first point.
void join_sides(std::vector<Vec>& points) {
    const double extent = extent_of(points);
    for (size_t i = 2; i + 2 < points.size(); ++i) {
        if (norm(points[i] - points[i - 1]) > 0.7 * extent &&
            norm(points[i] - points[0]) < 0.05 * extent) {
            std::reverse(points.begin(), points.begin() + i);
            return;
        }
    }
}

std::vector<Outline> listed_outlines(std::string_view text, const std::string& file) {
    constexpr double kBetweenElements = 999;  // As in MSES's files.
    const NumberLines lines = number_lines(text);
    const NumberTable table = parse_number_table(lines.text, file);
    const auto varies = [](const std::vector<double>& column) {
        return std::ranges::min(column) < std::ranges::max(column);
    };
    auto columns = table.columns;
    std::erase_if(columns, std::not_fn(varies));
    if (columns.size() != 2) {
        throw InputError(
            "{}: a section needs two columns of numbers that vary, x and y, and this has {}", file,
            columns.size());
    }
    std::vector<Vec> rows;
    for (size_t i = 0; i < columns[0].size(); ++i) {
        rows.emplace_back(columns[0][i], columns[1][i], 0);
        if (!std::isfinite(norm(rows.back())))
            throw InputError("{}:{}: a coordinate is not finite", file, table.lines[i]);
    }
    std::vector<Outline> outlines{{file, {}}};
    for (size_t i = starts_with_counts(rows) ? 1 : 0; i < rows.size(); ++i) {
        const bool is_mark = rows[i] == Vec(kBetweenElements, kBetweenElements, 0);
        const auto heading =
            std::ranges::upper_bound(lines.headings, i == 0 ? 0 : table.lines[i - 1]);
        const bool follows_heading = heading != lines.headings.end() && *heading < table.lines[i];
        if (follows_heading && is_loop(outlines.back().points)) {
            // A line that does not close, below a heading of its own, is a camber line or a chord.
            const auto next = std::ranges::upper_bound(lines.headings, table.lines[i]);
            const size_t last =
                next == lines.headings.end()
                    ? rows.size()
                    : std::ranges::lower_bound(table.lines, *next) - table.lines.begin();
            std::vector block(rows.begin() + i, rows.begin() + last);
            join_sides(block);
            if (!is_loop(block)) {
                note("section   {}:{}: the rows from here do not close, so they are no wall", file,
                     table.lines[i]);
                break;
            }
            outlines.push_back({file, {}});
        }
        if (is_mark) {
            outlines.push_back({file, {}});
        } else {
            outlines.back().points.push_back(rows[i]);
        }
    }
    for (Outline& outline : outlines) join_sides(outline.points);
    return outlines;
}

// Joins each line to the one whose end is nearest, and closes a loop when its own start is nearer.
std::vector<Outline> chained(std::vector<std::vector<Vec>> lines, const std::string& file) {
    std::vector<Outline> outlines;
    std::vector<Vec> loop;
    while (!lines.empty() || !loop.empty()) {
        const Vec end = loop.empty() ? lines[0][0] : loop.back();
        const auto gap = [&](const std::vector<Vec>& line) {
            return std::min(norm(line.front() - end), norm(line.back() - end));
        };
        const auto next = std::ranges::min_element(lines, {}, gap);
        if (!loop.empty() && (next == lines.end() || norm(loop[0] - end) <= gap(*next))) {
            outlines.push_back({file, std::exchange(loop, {})});
            continue;
        }
        if (norm(next->back() - end) < norm(next->front() - end)) std::ranges::reverse(*next);
        loop.insert(loop.end(), next->begin(), next->end());
        lines.erase(next);
    }
    return outlines;
}

std::vector<Outline> drawn_outlines(const StepFile& model, const std::string& file) {
    const FileCells cells = model.mesh(model.metres_per_unit(), R"(
        Mesh.MeshSizeFromCurvature = 200; Mesh.MinimumCurvePoints = 100; curves() = Curve{:};
        For i In {0 : #curves() - 1}
            Physical Curve(i + 1) = {curves(i)};
        EndFor
        Mesh 1;
    )",
                                       "read its curves");
    std::map<int, std::vector<Vec>> curves;
    for (const FileCells::Cell& cell : cells.cells) {
        std::vector<Vec>& curve = curves[cell.group];
        if (curve.empty()) curve.push_back(cells.points[cells.nodes_of(cell)[0]]);
        curve.push_back(cells.points[cells.nodes_of(cell)[1]]);
    }
    if (curves.empty()) throw InputError("{} holds no curves", file);
    Bounds bounds;
    for (const Vec& point : cells.points) bounds.add(point);
    const auto is_flat = [&](int axis) {
        return bounds.high[axis] - bounds.low[axis] < 1e-5 * bounds.size();
    };
    if (!is_flat(1) && !is_flat(2)) {
        throw InputError(
            "{}: a section's curves must lie in a plane of constant z or y. For a solid, use "
            "hexflux mesh body",
            file);
    }
    std::vector<std::vector<Vec>> lines;
    for (auto& [tag, curve] : curves) {
        for (Vec& point : curve) point = Vec(point[0], point[is_flat(2) ? 1 : 2], 0);
        lines.push_back(curve);
    }
    return chained(lines, file);
}

}  // namespace

std::vector<Outline> read_outlines(const std::string& shape, bool sharp) {
    if (std::error_code ignored; !exists(Path(shape), ignored)) {
        if (const auto named = naca_outline(shape, sharp)) return {*named};
    }
    const std::string content = read_unpacked(shape);
    if (sharp) throw InputError("--sharp is for NACA sections by name, and {} is a file", shape);
    return StepFile::is_step(content) ? drawn_outlines({content, shape}, shape)
                                      : listed_outlines(content, shape);
}

}  // namespace hexflux
