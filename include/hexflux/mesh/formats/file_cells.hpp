#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "hexflux/core/text.hpp"
#include "hexflux/mesh/cell_type.hpp"
#include "hexflux/mesh/stated_groups.hpp"

namespace hexflux {

/// The points round a face, or at the corners of a cell.
using Corners = std::vector<std::int64_t>;

/// What every reader gives: points, cells in Gmsh's node order, and groups of faces. Only the
/// file's syntax has been checked.
struct FileCells {
    struct Cell {
        const CellType* type;
        std::int64_t label;  ///< Its number in the file.
        int group;           ///< Its group's tag, or 0. A cell is listed once for each group.
        size_t first_node;
    };

    /// A curve or a surface that was meshed like another.
    struct PeriodicCopy {
        /// Maps each copied node to its original. Gmsh lists none for a transfinite surface.
        std::map<std::int64_t, std::int64_t> originals = {};
        std::array<std::set<std::string>, 2> groups = {};  ///< The original's, then the copy's.
        std::optional<Motion> motion = {};  ///< From the original, if the file states one.
        bool is_distorted = false;          ///< Whether the file mirrors or stretches the copy.
    };

    std::string file;
    std::vector<Vec> points = {};
    std::vector<Cell> cells = {};
    std::vector<std::int64_t> cell_nodes = {};                    ///< Indices into `points`.
    std::map<std::pair<int, int>, std::string> group_names = {};  ///< By dimension and tag.
    PeriodicAxes periodic_axes = {};
    StatedGroups stated = {};
    std::vector<PeriodicCopy> periodic_copies = {};
    bool is_from_gmsh = false;  ///< Errors then give advice on Gmsh.

    std::span<const std::int64_t> nodes_of(const Cell& cell) const {
        return {cell_nodes.data() + cell.first_node, static_cast<size_t>(cell.type->nodes)};
    }
    std::span<const std::int64_t> corners_of(const Cell& cell) const {
        return nodes_of(cell).first(cell.type->dims() == 0 ? 1 : cell.type->shape->corner_count());
    }

    /// The highest dimension of a cell.
    int dims() const;
    /// The name of a cell's group in lower case, or else its tag.
    std::string group_of(const Cell& cell) const;
    Vec centre_of(std::span<const std::int64_t> corners) const;

    /// Node i of the cell, in Gmsh's order, is nodes[order[i]].
    void add_cell(const CellType& type, std::int64_t label, std::span<const std::int64_t> nodes,
                  std::span<const int> order);
    /// Puts a face in the group of this name. The corners must be in order round the face.
    void name_face(std::span<const std::int64_t> corners, const std::string& name);
};

/// Picks from a cell's corners the ones that go round one side.
Corners corners_round(std::span<const std::int64_t> corners, std::span<const int> side);

/// A face's corners, with each run of one repeated point reduced to a single corner.
Corners without_repeats(std::span<const std::int64_t> corners);

/// The corners of the cell that has these edges in 2D, or these faces in 3D. They are in Gmsh's
/// order, of either handedness, and there are none if the sides make no known shape.
Corners corners_within(const std::vector<Corners>& sides);

/// Makes distinct names for boundaries that are each given as a name and a type. A name that has
/// several types becomes NAME-TYPE. An empty type counts as none.
Names names_apart(const std::vector<std::pair<std::string, std::string>>& boundaries);

/// Records which of a file's points are really one.
class SamePoints {
public:
    explicit SamePoints(size_t count);

    /// The point that stands for all that are joined to this one.
    std::int64_t root(std::int64_t point);
    void join(std::int64_t point, std::int64_t to) { same_as_[root(point)] = root(to); }
    /// Replaces each point with its root.
    void apply(std::vector<std::int64_t>& points);

private:
    std::vector<std::int64_t> same_as_;
};

/// Faces that can be found by their corners, for the formats that name boundaries by their nodes.
class FileFaces {
public:
    void add(Corners corners);

    size_t size() const { return faces_.size(); }
    /// A face's corners, in order round it.
    const Corners& operator[](size_t face) const { return faces_[face]; }

    /// The faces whose corners are all among these nodes.
    std::vector<size_t> among(std::vector<std::int64_t> nodes) const;
    /// The face that has just these corners, if there is one.
    std::optional<size_t> find(std::span<const std::int64_t> corners) const;

private:
    std::vector<Corners> faces_;
    std::multimap<std::int64_t, size_t> by_first_corner_;
};

/// The faces that only one of a file's cells has, less those that have collapsed.
class OuterFaces : public FileFaces {
public:
    explicit OuterFaces(const FileCells& mesh);

    /// The index in FileCells::cells of the cell that has this face.
    size_t cell_of(size_t face) const { return cells_[face]; }

private:
    std::vector<size_t> cells_;
};

}  // namespace hexflux
