#include <algorithm>
#include <cstring>

#include "hexflux/basis/point_set.hpp"
#include "hexflux/hdf5/provenance.hpp"
#include "hexflux/mesh/formats/pyfrm.hpp"
#include "pyfrm_layout.hpp"

namespace hexflux {

namespace {

void write_motions(h5::File& file, const PeriodicMotions& motions) {
    if (motions.empty()) return;
    Names names;
    std::vector<double> rows;
    for (const auto& [name, motion] : motions) {
        const auto& [axis, degrees, offset] = motion;
        names.push_back(name);
        rows.insert(rows.end(),
                    {axis[0], axis[1], axis[2], degrees, offset[0], offset[1], offset[2]});
    }
    file.write_texts(kPeriodicNames, names);
    file.write(kPeriodicMotions, h5::Type::of<double>(), {names.size(), kNumbersInMotion},
               rows.data());
}

// A name and a first label for each run of labels.
void write_zones(h5::File& file, const ZoneLabels& zones) {
    if (zones.names.empty() || zones.names == Names{kWholeZone}) return;
    Names names;
    std::vector<std::int64_t> starts;
    for (const auto& [label, zone] : zones.runs) {
        starts.push_back(label);
        names.push_back(zones.names[zone]);
    }
    file.write_texts(kZoneNames, names);
    file.write(kZoneStarts, starts);
}

void write_roles(h5::File& file, const BoundaryRoles& roles, const Names& boundaries) {
    Names names;
    Names words;
    for (const auto& [name, role] : roles) {
        if (!contains(boundaries, name)) continue;
        names.push_back(name);
        words.push_back(name_of(role));
    }
    if (names.empty()) return;
    file.write_texts(kRoleBoundaries, names);
    file.write_texts(kRoleNames, words);
}

/// `value_of` gives an array of 16-bit numbers for a link, and for a blank one.
template <class ValueOf>
void write_face_table(h5::File& file, const std::string& name, const NodalMesh& mesh,
                      const std::vector<FaceLink>& links, ValueOf value_of) {
    const hsize_t row = most_faces(mesh.parts);
    std::vector stored(mesh.size() * row, value_of(FaceLink{}));
    auto link = links.begin();
    for (std::int64_t element = 0; element < mesh.size(); ++element) {
        for (const Shape::Face& face : mesh.part_of(element).shape->faces)
            stored[element * row + face.file_number] = value_of(*link++);
    }
    file.write(name, h5::Type::of<std::int16_t>(),
               face_table_shape(mesh.size(), row, stored[0].size()), stored.data());
}

template <class T>
void append(std::vector<std::byte>& bytes, const T& value) {
    const auto view = std::as_bytes(std::span(&value, 1));
    bytes.insert(bytes.end(), view.begin(), view.end());
}

void write_nodes(h5::File& file, const NodalMesh& mesh) {
    std::vector<std::uint16_t> valency(mesh.points.size());
    for (const std::int64_t node : mesh.element_nodes) ++valency[node];
    std::vector<std::byte> records;
    for (size_t node = 0; node < mesh.points.size(); ++node) {
        for (int axis = 0; axis < mesh.dims(); ++axis) append(records, mesh.points[node][axis]);
        append(records, valency[node]);
    }
    const size_t location_bytes = mesh.dims() * sizeof(double);
    file.write("nodes",
               h5::Type::record(location_bytes + sizeof(std::uint16_t))
                   .with("location", 0, h5::Type::of<double>().array(mesh.dims()))
                   .with("valency", location_bytes, h5::Type::of<std::uint16_t>()),
               {mesh.points.size()}, records.data());
}

/// The entries of /codec: each shape and then its faces, and last the boundaries.
class Codec {
public:
    Codec(const NodalMesh& mesh, const Names& boundaries) : mesh_(mesh) {
        for (const NodalMesh::Part& part : mesh.parts) {
            const Shape& shape = *part.shape;
            entries_.push_back(elements_path(shape));
            const size_t first = first_face_.emplace(shape, entries_.size());
            entries_.resize(first + shape.faces.size());
            for (int face = 0; face < shape.face_count(); ++face)
                entries_[first + shape.faces[face].file_number] = face_code(shape, face);
        }
        first_boundary_ = entries_.size();
        for (const std::string& boundary : boundaries) entries_.push_back("bc/" + boundary);
    }

    const Names& entries() const { return entries_; }

    FaceRecord record_of(const NodalMesh::Side& side) const {
        const NodalMesh::Part& part = mesh_.part_of(side.element);
        const size_t code = first_face_[*part.shape] + part.shape->faces[side.face].file_number;
        return {static_cast<std::int16_t>(code), side.element - part.first};
    }

    FaceRecord record_beyond(const FaceLink& link) const {
        if (!link.is_boundary()) return record_of({link.element, link.face});
        return {static_cast<std::int16_t>(first_boundary_ + link.boundary), -1};
    }

private:
    const NodalMesh& mesh_;
    Names entries_;
    PerShape<size_t> first_face_;
    size_t first_boundary_ = 0;
};

void write_elements(h5::File& file, const NodalMesh& mesh, const NodalMesh::Part& part,
                    const std::vector<FaceLink>& links, const Codec& codec) {
    const Shape& shape = *part.shape;
    const bool curved = part.order > 1;
    std::vector<std::byte> records;
    std::vector<FaceRecord> faces(shape.faces.size());
    auto link = links.begin() + part.first_face;
    for (std::int64_t element = part.first; element < part.end(); ++element) {
        for (const std::int64_t node : mesh.nodes_of(element)) append(records, node);
        append(records, curved);
        for (const Shape::Face& face : shape.faces)
            faces[face.file_number] = codec.record_beyond(*link++);
        for (const FaceRecord& face : faces) append(records, face);
    }
    const std::string name = elements_path(shape);
    const size_t node_bytes = part.nodes() * sizeof(std::int64_t);
    file.write(name,
               h5::Type::record(records.size() / part.count)
                   .with("nodes", 0, h5::Type::of<std::int64_t>().array(part.nodes()))
                   .with("curved", node_bytes, h5::Type::boolean())
                   .with("faces", node_bytes + 1, face_type().array(faces.size())),
               {static_cast<hsize_t>(part.count)}, records.data());
    file.write_attribute(name, "pts", h5::Type::of<double>(),
                         {static_cast<hsize_t>(part.nodes()), static_cast<hsize_t>(shape.dims)},
                         PointSet::lattice(shape, part.order).coordinates().data());
}

// PyFR needs a partitioning, so this one gives it every element.
void write_one_partition(h5::File& file, const NodalMesh& mesh) {
    std::vector<std::int64_t> in_order;
    std::vector<std::int64_t> regions{0};
    for (const NodalMesh::Part& part : mesh.parts) {
        for (std::int64_t i = 0; i < part.count; ++i) in_order.push_back(i);
        regions.push_back(part.end());
    }
    file.write("partitionings/1/eles", in_order);
    file.write_attribute("partitionings/1/eles", "regions", h5::Type::of<std::int64_t>(),
                         {1, regions.size()}, regions.data());
}

std::int64_t format_of(const NodalMesh& mesh, bool has_rotations, bool hangs) {
    if (hangs) return kMeshFormat;
    if (mesh.parts.size() > 1 || !mesh.parts[0].shape->is_tensor) return kFormatWithShapes;
    return has_rotations ? kFormatWithRotations : kFirstMeshFormat;
}

}  // namespace

void write_pyfrm(const NodalMesh& mesh, const Connectivity& connectivity, const std::string& uuid,
                 const Path& path) {
    PendingFile pending(path);
    h5::File file = h5::File::create(pending.path(), path);
    const bool has_rotations = !face_rotations(connectivity.motions).empty();
    const bool hangs = !connectivity.hanging.empty();
    h5::write_provenance(file, uuid, format_of(mesh, has_rotations, hangs));
    write_nodes(file, mesh);
    const Codec codec(mesh, connectivity.boundaries);
    for (const NodalMesh::Part& part : mesh.parts)
        write_elements(file, mesh, part, connectivity.links, codec);
    file.write_texts("codec", codec.entries());
    file.write("hexflux/labels", mesh.labels);
    write_motions(file, connectivity.motions);
    if (const auto& chord = mesh.stated.chord)
        file.write(kReferenceChord, std::vector{chord->length, chord->centre[0], chord->centre[1],
                                                chord->centre[2]});
    write_zones(file, mesh.stated.zones);
    write_roles(file, mesh.stated.roles, connectivity.boundaries);
    if (has_rotations) {
        write_face_table(file, kFaceRotations, mesh, connectivity.links,
                         [](const FaceLink& link) { return std::array{link.rotation}; });
    }
    if (hangs) {
        write_face_table(file, kFaceHalves, mesh, connectivity.links, [](const FaceLink& link) {
            using Halves = std::array<std::int16_t, 2>;
            return link.size == FaceLink::Size::larger ? Halves{link.halves[0], link.halves[1]}
                                                       : Halves{};
        });
    }
    for (const auto& [name, pairs] : connectivity.periodic) {
        std::vector<FaceRecord> records;
        for (const auto& pair : pairs) {
            for (const std::int64_t face : pair)
                records.push_back(codec.record_of(mesh.side_of(face)));
        }
        file.write("periodic/" + name, face_type(), {pairs.size(), 2}, records.data());
    }
    // PyFR would take hanging faces for whole ones, so it is not invited to run them.
    if (!hangs) write_one_partition(file, mesh);
    file.close();
    pending.commit();
}

}  // namespace hexflux
