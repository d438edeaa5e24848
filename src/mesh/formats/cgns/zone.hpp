#pragma once

#include <functional>
#include <memory>

#include "hexflux/core/text.hpp"
#include "hexflux/mesh/formats/file_cells.hpp"
#include "tree.hpp"

namespace hexflux::cgns {

/// The part of a zone that a boundary condition or a connection is on, as the file gives it.
struct Patch {
    std::string name;
    std::string location;  ///< Such as Vertex or FaceCenter.
    bool is_range = false;
    std::vector<std::int64_t> indices = {};
    std::vector<std::int64_t> inward_normal = {};  ///< A step along one index, if it is given.
};

/// Reads a node's patch. `suffix` is Donor for the other side of a connection.
std::optional<Patch> patch_of(const Node& node, const std::string& suffix = "");

/// A Patch in the mesh's points: as faces if the file tells them, and otherwise as vertices.
struct Selection {
    std::vector<Corners> faces = {};
    std::vector<std::int64_t> vertices = {};

    // find_selected_faces() sorts the selected faces into these.
    std::vector<size_t> outer = {};
    std::vector<Corners> inner = {};
};

/// One zone, whose points and cells its constructor adds to a mesh. Zones are joined later.
class Zone {
public:
    /// A face that is an element of a section. Polygons are there to make polyhedra.
    using SectionFace =
        std::function<void(const Corners&, const std::string& section, bool is_polygon)>;

    virtual ~Zone() = default;

    virtual bool is_structured() const = 0;
    virtual Selection select(const Patch& patch) const = 0;
    virtual void each_section_face(const SectionFace& /*use*/) const {}
    /// Whether a patch's indices are all within the zone. Those that are not select nothing.
    virtual bool contains(const Patch& /*patch*/) const { return true; }

    const std::string& name() const { return name_; }
    /// Only a zone of a CGNS file has one.
    const Node& node() const { return node_.value(); }
    /// The mesh's index of the first point after the zone's own.
    std::int64_t end_point() const { return first_point_ + point_count_; }

protected:
    /// Adds the zone's points, of which there are `sizes` along each index, and none of its rind.
    Zone(const Node& zone, const std::vector<std::int64_t>& sizes, FileCells& mesh);
    Zone(std::string name, std::span<const Vec> points, FileCells& mesh);

    /// The mesh's index of a point, given its number from 1 in the zone.
    std::int64_t point(std::int64_t number) const;

private:
    std::string name_;
    std::optional<Node> node_;
    std::int64_t first_point_;
    std::int64_t point_count_ = 0;
};

using Zones = std::vector<std::unique_ptr<Zone>>;

std::unique_ptr<Zone> read_structured_zone(const Node& zone, int coarsen, FileCells& mesh);
/// A block from another format, with `sizes` points along each index, and the first fastest.
std::unique_ptr<Zone> structured_zone(const std::string& name,
                                      const std::vector<std::int64_t>& sizes,
                                      std::span<const Vec> points, int coarsen, FileCells& mesh);
/// `dims` is that of the base's cells.
std::unique_ptr<Zone> read_unstructured_zone(const Node& zone, int dims, FileCells& mesh);

}  // namespace hexflux::cgns
