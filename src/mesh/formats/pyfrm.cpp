#include "hexflux/mesh/formats/pyfrm.hpp"

#include <algorithm>
#include <cstring>

#include "hexflux/hdf5/file.hpp"
#include "hexflux/hdf5/provenance.hpp"
#include "hexflux/mesh/element_map.hpp"
#include "hexflux/parallel/route.hpp"

namespace hexflux {

namespace {

using h5::Type;

// A reader of format 1 could take a rotation for a translation. So a mesh with a rotation has
// format 2, and any other keeps format 1, which earlier releases open.
constexpr std::int64_t kMeshFormat = 2;
constexpr std::int64_t kFormatWithoutRotations = 1;
constexpr const char* kPeriodicNames = "hexflux/periodic/names";
constexpr const char* kPeriodicMotions = "hexflux/periodic/motions";
constexpr const char* kFaceRotations = "hexflux/periodic/face-rotations";
constexpr size_t kNumbersInMotion = 7;
constexpr int kHighestOrder = 10;

#pragma pack(push, 1)
/// A face as PyFR names it: an entry of /codec, and an element.
struct FaceRecord {
    std::int16_t code;
    std::int64_t element;
};
#pragma pack(pop)

Type face_type() {
    return Type::record(sizeof(FaceRecord))
        .with("cidx", 0, Type::of<std::int16_t>())
        .with("off", sizeof(std::int16_t), Type::of<std::int64_t>());
}

// Reads one array field of a dataset's records.
template <class T>
std::vector<T> read_field(const h5::File& file, const std::string& name, const std::string& field,
                          const Type& item, size_t length, std::int64_t first, std::int64_t count) {
    std::vector<T> values(count * length);
    file.read_rows(name, Type::record(length * sizeof(T)).with(field, 0, item.array(length)), first,
                   count, values.data());
    return values;
}

std::string elements_path(int dims) {
    return fmt::format("eles/{}", element_name(dims));
}

std::string face_code(int dims, int face) {
    return fmt::format("{}/{}", elements_path(dims), file_face_number(dims, face));
}

Lattice lattice_in(const h5::File& file, const std::string& shown) {
    if (!file.has("eles")) {
        throw InputError("{} is not a mesh in PyFR 3's format{}", shown,
                         file.has("stats") ? ", but a snapshot; the mesh comes first"
                                           : "; use the Gmsh file that it came from");
    }
    h5::require_known_format(file, shown, kMeshFormat);
    const Names shapes = file.children("eles");
    const int dims = static_cast<int>(file.field_length("nodes", "location"));
    if (shapes != Names{element_name(dims)} || (dims != 2 && dims != 3)) {
        throw InputError(
            "{} has elements of the kinds {}, and hexflux runs on quad and hex alone. Use the Gmsh "
            "file that it came from, with --split",
            shown, join(shapes));
    }
    const size_t nodes = file.field_length("eles/" + shapes[0], "nodes");
    for (Lattice lattice{dims, 2}; lattice.n <= kHighestOrder + 1; ++lattice.n) {
        if (static_cast<size_t>(lattice.points()) == nodes) return lattice;
    }
    throw InputError("{}: its elements have {} nodes, which fits no order up to {}", shown, nodes,
                     kHighestOrder);
}

void read_links(const h5::File& file, Mesh& mesh, std::int64_t first) {
    const int faces = mesh.lattice.faces();
    std::vector<std::optional<FaceLink>> meanings;
    for (const std::string& code : file.read_texts("codec")) {
        std::optional<FaceLink>& meaning = meanings.emplace_back();
        if (code.starts_with("bc/")) {
            meaning = FaceLink{.boundary = static_cast<std::int16_t>(mesh.boundaries.size())};
            mesh.boundaries.push_back(lower(code.substr(3)));
        }
        for (int face = 0; face < faces; ++face) {
            if (code == face_code(mesh.dims(), face))
                meaning = FaceLink{.face = static_cast<std::int8_t>(face)};
        }
    }
    const auto records = read_field<FaceRecord>(file, elements_path(mesh.dims()), "faces",
                                                face_type(), faces, first, mesh.size());
    for (size_t i = 0; i < records.size(); ++i) {
        const int face = static_cast<int>(i % faces);
        const FaceRecord record = records[i - face + file_face_number(mesh.dims(), face)];
        auto link = record.code >= 0 && record.code < std::ssize(meanings) ? meanings[record.code]
                                                                           : std::nullopt;
        if (!link || (link->boundary < 0 && (record.element < 0 || record.element >= mesh.total))) {
            throw InputError("{} is damaged: a face of element {} leads nowhere", mesh.file,
                             mesh.labels[i / faces]);
        }
        if (link->boundary < 0) link->element = record.element;
        mesh.links.push_back(*link);
    }
}

void read_motions(const h5::File& file, Mesh& mesh) {
    if (!file.has("hexflux") || !file.has("hexflux/periodic")) return;
    const Names names = file.read_texts(kPeriodicNames);
    if (file.shape(kPeriodicMotions) != h5::Shape{names.size(), kNumbersInMotion})
        throw InputError("{} is damaged: /{} has the wrong shape", mesh.file, kPeriodicMotions);
    for (size_t i = 0; i < names.size(); ++i) {
        std::array<double, kNumbersInMotion> row{};
        file.read_rows(kPeriodicMotions, Type::of<double>(), i, 1, row.data());
        mesh.motions[names[i]] = {{row[0], row[1], row[2]}, row[3], {row[4], row[5], row[6]}};
    }
    mesh.rotations = face_rotations(mesh.motions);
}

// The place of a link in the file's lists, which number an element's faces in PyFR's order.
size_t place_in_file(const Lattice& lattice, size_t link) {
    const int face = static_cast<int>(link % lattice.faces());
    return link - face + file_face_number(lattice.dims, face);
}

void read_face_rotations(const h5::File& file, Mesh& mesh, std::int64_t first) {
    if (mesh.rotations.empty()) return;
    const hsize_t faces = mesh.lattice.faces();
    if (file.shape(kFaceRotations) != h5::Shape{static_cast<hsize_t>(mesh.total), faces})
        throw InputError("{} is damaged: /{} has the wrong shape", mesh.file, kFaceRotations);
    std::vector<std::int16_t> stored(mesh.links.size());
    file.read_rows(kFaceRotations, Type::of<std::int16_t>(), first, mesh.size(), stored.data());
    for (size_t i = 0; i < stored.size(); ++i) {
        FaceLink& link = mesh.links[i];
        link.rotation = stored[place_in_file(mesh.lattice, i)];
        if (link.rotation < -1 ||
            link.rotation >= (link.is_boundary() ? 0 : std::ssize(mesh.rotations))) {
            throw InputError("{} is damaged: a face of element {} has an unknown rotation",
                             mesh.file, mesh.labels[i / faces]);
        }
    }
}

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
    file.write(kPeriodicMotions, Type::of<double>(), {names.size(), kNumbersInMotion}, rows.data());
}

void write_face_rotations(h5::File& file, const NodalMesh& mesh,
                          const std::vector<FaceLink>& links) {
    std::vector<std::int16_t> stored(links.size());
    for (size_t i = 0; i < links.size(); ++i)
        stored[place_in_file(mesh.lattice, i)] = links[i].rotation;
    file.write(kFaceRotations, Type::of<std::int16_t>(),
               {mesh.labels.size(), static_cast<hsize_t>(mesh.lattice.faces())}, stored.data());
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
        for (int axis = 0; axis < mesh.lattice.dims; ++axis)
            append(records, mesh.points[node][axis]);
        append(records, valency[node]);
    }
    const size_t location_bytes = mesh.lattice.dims * sizeof(double);
    file.write("nodes",
               Type::record(location_bytes + sizeof(std::uint16_t))
                   .with("location", 0, Type::of<double>().array(mesh.lattice.dims))
                   .with("valency", location_bytes, Type::of<std::uint16_t>()),
               {mesh.points.size()}, records.data());
}

// The codec lists the shape, then its faces, then the boundaries.
FaceRecord face_record(int dims, std::int64_t element, int face) {
    return {static_cast<std::int16_t>(1 + file_face_number(dims, face)), element};
}

void write_elements(h5::File& file, const NodalMesh& mesh, const Connectivity& connectivity) {
    const Lattice lattice = mesh.lattice;
    const bool curved = lattice.n > 2;
    std::vector<std::byte> records;
    for (std::int64_t element = 0; element < mesh.size(); ++element) {
        for (const std::int64_t node : mesh.nodes_of(element)) append(records, node);
        append(records, curved);
        std::vector<FaceRecord> faces(lattice.faces());
        for (int face = 0; face < lattice.faces(); ++face) {
            const FaceLink& link = connectivity.links[element * lattice.faces() + face];
            faces[file_face_number(lattice.dims, face)] =
                link.is_boundary()
                    ? FaceRecord{static_cast<std::int16_t>(1 + lattice.faces() + link.boundary), -1}
                    : face_record(lattice.dims, link.element, link.face);
        }
        for (const FaceRecord& face : faces) append(records, face);
    }
    const std::string name = elements_path(lattice.dims);
    const size_t node_bytes = lattice.points() * sizeof(std::int64_t);
    file.write(name,
               Type::record(records.size() / mesh.size())
                   .with("nodes", 0, Type::of<std::int64_t>().array(lattice.points()))
                   .with("curved", node_bytes, Type::boolean())
                   .with("faces", node_bytes + 1, face_type().array(lattice.faces())),
               {mesh.labels.size()}, records.data());
    file.write_attribute(
        name, "pts", Type::of<double>(),
        {static_cast<hsize_t>(lattice.points()), static_cast<hsize_t>(lattice.dims)},
        tensor_points(equispaced(lattice.n), lattice.dims).data());

    Names codec(1 + lattice.faces(), name);
    for (int face = 0; face < lattice.faces(); ++face)
        codec[face_record(lattice.dims, 0, face).code] = face_code(lattice.dims, face);
    for (const std::string& boundary : connectivity.boundaries) codec.push_back("bc/" + boundary);
    file.write_texts("codec", codec);
}

}  // namespace

Mesh read_pyfrm(const Communicator& comm, const Path& path) {
    Mesh mesh{.file = path.string()};
    std::vector<std::int64_t> element_nodes;
    std::vector<double> locations;
    std::int64_t points = 0;
    comm.together([&] {
        const h5::File file = h5::File::read(path);
        mesh.lattice = lattice_in(file, mesh.file);
        mesh.uuid = file.read_text("mesh-uuid");
        const std::string elements = elements_path(mesh.dims());
        mesh.total = static_cast<std::int64_t>(file.shape(elements).at(0));
        points = static_cast<std::int64_t>(file.shape("nodes").at(0));
        if (mesh.total == 0) throw InputError("{} has no elements", mesh.file);

        const Slices slices(mesh.total, comm.size());
        const std::int64_t first = slices.begin(comm.rank());
        for (std::int64_t i = 0; i < slices.count(comm.rank()); ++i)
            mesh.indices.push_back(first + i);
        mesh.labels = mesh.indices;
        if (file.has("hexflux/labels"))
            file.read_rows("hexflux/labels", Type::of<std::int64_t>(), first, mesh.size(),
                           mesh.labels.data());
        read_links(file, mesh, first);
        read_motions(file, mesh);
        read_face_rotations(file, mesh, first);

        element_nodes = read_field<std::int64_t>(file, elements, "nodes", Type::of<std::int64_t>(),
                                                 mesh.lattice.points(), first, mesh.size());
        for (size_t i = 0; i < element_nodes.size(); ++i) {
            if (element_nodes[i] >= 0 && element_nodes[i] < points) continue;
            throw InputError("{}: element {} uses node {}, which is missing", mesh.file,
                             mesh.labels[i / mesh.lattice.points()], element_nodes[i]);
        }
        const Slices point_slices(points, comm.size());
        locations =
            read_field<double>(file, "nodes", "location", Type::of<double>(), mesh.dims(),
                               point_slices.begin(comm.rank()), point_slices.count(comm.rank()));
    });
    locations = SliceAccess(comm, points, element_nodes).fetch(locations, mesh.dims());
    mesh.nodes.resize(element_nodes.size());
    for (size_t i = 0; i < locations.size(); ++i)
        mesh.nodes[i / mesh.dims()][i % mesh.dims()] = locations[i];

    // PyFR lists groups that hold no face, and those need no boundary condition.
    std::vector<std::int16_t> renumbered;
    Names kept;
    std::vector<bool> holds_faces(mesh.boundaries.size());
    for (const FaceLink& link : mesh.links) {
        if (link.is_boundary()) holds_faces[link.boundary] = true;
    }
    for (const std::string& name : mesh.boundaries) {
        const bool used = comm.any(holds_faces[renumbered.size()]);
        renumbered.push_back(static_cast<std::int16_t>(kept.size()));
        if (used) kept.push_back(name);
    }
    mesh.boundaries = kept;
    for (FaceLink& link : mesh.links) {
        if (link.is_boundary()) link.boundary = renumbered[link.boundary];
    }
    return mesh;
}

void write_pyfrm(const NodalMesh& mesh, const Connectivity& connectivity, const std::string& uuid,
                 const Path& path) {
    PendingFile pending(path);
    h5::File file = h5::File::create(pending.path(), path);
    const bool has_rotations = !face_rotations(connectivity.motions).empty();
    h5::write_provenance(file, uuid, has_rotations ? kMeshFormat : kFormatWithoutRotations);
    write_nodes(file, mesh);
    write_elements(file, mesh, connectivity);
    file.write("hexflux/labels", mesh.labels);
    write_motions(file, connectivity.motions);
    if (has_rotations) write_face_rotations(file, mesh, connectivity.links);
    const int faces = mesh.lattice.faces();
    for (const auto& [name, pairs] : connectivity.periodic) {
        std::vector<FaceRecord> records;
        for (const auto& pair : pairs) {
            for (const std::int64_t face : pair)
                records.push_back(
                    face_record(mesh.lattice.dims, face / faces, static_cast<int>(face % faces)));
        }
        file.write("periodic/" + name, face_type(), {pairs.size(), 2}, records.data());
    }
    std::vector<std::int64_t> in_order(mesh.size());
    for (std::int64_t element = 0; element < mesh.size(); ++element) in_order[element] = element;
    file.write("partitionings/1/eles", in_order);
    const std::array<std::int64_t, 2> region{0, mesh.size()};
    file.write_attribute("partitionings/1/eles", "regions", Type::of<std::int64_t>(), {1, 2},
                         region.data());
    file.close();
    pending.commit();
}

}  // namespace hexflux
