#include <algorithm>

#include "hexflux/basis/point_set.hpp"
#include "hexflux/hdf5/provenance.hpp"
#include "hexflux/hdf5/pyfr_file.hpp"
#include "hexflux/mesh/formats/pyfrm.hpp"
#include "hexflux/mesh/pieces.hpp"
#include "hexflux/parallel/route.hpp"
#include "pyfrm_layout.hpp"

namespace hexflux {

namespace {

// Reads one array field of a dataset's records.
template <class T>
std::vector<T> read_field(const h5::File& file, const std::string& name, const std::string& field,
                          const h5::Type& item, size_t length, std::int64_t first,
                          std::int64_t count) {
    std::vector<T> values(count * length);
    file.read_rows(name, h5::Type::record(length * sizeof(T)).with(field, 0, item.array(length)),
                   first, count, values.data());
    return values;
}

int order_in(const h5::File& file, const std::string& shown, const Shape& shape) {
    const size_t nodes = file.field_length(elements_path(shape), "nodes");
    for (int order = 1; order <= kHighestFileOrder; ++order) {
        if (static_cast<size_t>(shape.size(order)) != nodes) continue;
        const std::vector<double> places = file.read_attribute(elements_path(shape), "pts");
        if (places.size() != nodes * shape.dims ||
            !PointSet::from_coordinates(shape, places).matches(PointSet::lattice(shape, order))) {
            throw InputError("{}: the nodes of its {} are not equispaced, with x fastest", shown,
                             shape.plural);
        }
        return order;
    }
    throw InputError("{}: its elements have {} nodes, which fits no order up to {}", shown, nodes,
                     kHighestFileOrder);
}

void read_parts(const h5::File& file, Mesh& mesh) {
    if (!file.has("eles")) {
        throw InputError(
            "{} is not a mesh in any of PyFR's formats{}", mesh.file,
            file.has("stats") ? ", but a snapshot; the mesh comes first" : ", or of CGNS or HOPR");
    }
    h5::require_known_format(file, mesh.file, kMeshFormat);
    Names names = file.children("eles");
    std::ranges::sort(names);
    const int dims = static_cast<int>(file.field_length("nodes", "location"));
    for (const std::string& name : names) {
        const Shape* shape = Shape::named(name);
        if (shape == nullptr || shape->dims != dims || dims < 2) {
            throw InputError("{} has elements of the kind '{}', which is no shape of a {}D mesh",
                             mesh.file, excerpt(name), dims);
        }
        const auto count = static_cast<std::int64_t>(file.shape(elements_path(*shape)).at(0));
        if (count == 0) continue;
        mesh.parts.push_back({{shape, order_in(file, mesh.file, *shape)}, mesh.total, count});
        mesh.total += count;
    }
    if (mesh.total == 0) throw InputError("{} has no elements", mesh.file);
}

// Reads one array field of this rank's elements of one shape.
template <class T>
std::vector<T> read_part_field(const h5::File& file, const Mesh& mesh, const MeshPart& part,
                               const std::string& field, const h5::Type& item, size_t length) {
    if (part.count == 0) return {};
    return read_field<T>(file, elements_path(*part.shape), field, item, length,
                         mesh.indices[part.first] - part.first_index, part.count);
}

/// What an entry of /codec says of a face: a boundary, or a face of the elements of one part.
struct CodeMeaning {
    FaceLink link = {};
    const MeshPart* part = nullptr;
};

std::vector<CodeMeaning> read_codec(const h5::File& file, Mesh& mesh) {
    std::vector<CodeMeaning> meanings;
    for (const std::string& code : file.read_texts("codec")) {
        CodeMeaning& meaning = meanings.emplace_back();
        if (code.starts_with("bc/")) {
            meaning.link.boundary = static_cast<std::int16_t>(mesh.boundaries.size());
            mesh.boundaries.push_back(lower(code.substr(3)));
        }
        for (const MeshPart& part : mesh.parts) {
            for (int face = 0; face < part.shape->face_count(); ++face) {
                if (code == face_code(*part.shape, face) ||
                    code == later_face_code(*part.shape, face))
                    meaning = {{.face = static_cast<std::int8_t>(face)}, &part};
            }
        }
    }
    return meanings;
}

std::optional<FaceLink> link_from(const FaceRecord record, const std::vector<CodeMeaning>& codec) {
    if (record.code < 0 || record.code >= std::ssize(codec)) return std::nullopt;
    auto [link, part] = codec[record.code];
    if (link.boundary >= 0) return link;
    if (part == nullptr || record.element < 0 || record.element >= part->total) return std::nullopt;
    link.element = part->first_index + record.element;
    return link;
}

void read_links(const h5::File& file, Mesh& mesh) {
    const std::vector<CodeMeaning> codec = read_codec(file, mesh);
    for (const MeshPart& part : mesh.parts) {
        const size_t faces = part.shape->faces.size();
        const auto records =
            read_part_field<FaceRecord>(file, mesh, part, "faces", face_type(), faces);
        for (int i = 0; i < part.count; ++i) {
            for (const Shape::Face& face : part.shape->faces) {
                const auto link = link_from(records[i * faces + face.file_number], codec);
                if (!link) {
                    throw InputError("{} is damaged: a face of element {} leads nowhere", mesh.file,
                                     mesh.labels[part.first + i]);
                }
                mesh.links.push_back(*link);
            }
        }
    }
}

// The numbers of the nodes of this rank's elements, which must be below `points`.
std::vector<std::int64_t> read_element_nodes(const h5::File& file, const Mesh& mesh,
                                             std::int64_t points) {
    std::vector<std::int64_t> all;
    for (const MeshPart& part : mesh.parts) {
        const auto nodes = read_part_field<std::int64_t>(
            file, mesh, part, "nodes", h5::Type::of<std::int64_t>(), part.nodes());
        for (size_t i = 0; i < nodes.size(); ++i) {
            if (nodes[i] >= 0 && nodes[i] < points) continue;
            throw InputError("{}: element {} uses node {}, which is missing", mesh.file,
                             mesh.labels[part.first + i / part.nodes()], nodes[i]);
        }
        all.insert(all.end(), nodes.begin(), nodes.end());
    }
    return all;
}

void read_motions(const h5::File& file, Mesh& mesh) {
    if (!file.has("hexflux") || !file.has("hexflux/periodic")) return;
    const Names names = file.read_texts(kPeriodicNames);
    if (file.shape(kPeriodicMotions) != h5::Shape{names.size(), kNumbersInMotion})
        throw InputError("{} is damaged: /{} has the wrong shape", mesh.file, kPeriodicMotions);
    for (size_t i = 0; i < names.size(); ++i) {
        std::array<double, kNumbersInMotion> row{};
        file.read_rows(kPeriodicMotions, h5::Type::of<double>(), i, 1, row.data());
        mesh.motions[names[i]] = {{row[0], row[1], row[2]}, row[3], {row[4], row[5], row[6]}};
    }
    mesh.rotations = face_rotations(mesh.motions);
}

void read_chord(const h5::File& file, Mesh& mesh) {
    if (!file.has("hexflux") || !file.has(kReferenceChord)) return;
    const std::vector<double> numbers = file.read_numbers(kReferenceChord);
    if (numbers.size() != 4)
        throw InputError("{} is damaged: /{} has the wrong shape", mesh.file, kReferenceChord);
    mesh.chord = {numbers[0], {numbers[1], numbers[2], numbers[3]}};
}

void read_zones(const h5::File& file, Mesh& mesh) {
    if (!file.has("hexflux") || !file.has("hexflux/zones")) return;
    const Names names = file.read_texts(kZoneNames);
    const std::vector<double> starts = file.read_numbers(kZoneStarts);
    if (starts.size() != names.size() || !std::ranges::is_sorted(starts))
        throw InputError("{} is damaged: /{} is not in order", mesh.file, kZoneStarts);
    for (size_t i = 0; i < names.size(); ++i)
        mesh.zone_labels.add(std::llround(starts[i]), names[i]);
}

void read_roles(const h5::File& file, Mesh& mesh) {
    if (!file.has("hexflux") || !file.has("hexflux/roles")) return;
    const Names names = file.read_texts(kRoleBoundaries);
    const Names words = file.read_texts(kRoleNames);
    if (words.size() != names.size())
        throw InputError("{} is damaged: /{} has the wrong shape", mesh.file, kRoleNames);
    for (size_t i = 0; i < names.size(); ++i) {
        if (const auto role = role_named(words[i])) mesh.roles[names[i]] = *role;
    }
}

/// Calls `take(link, numbers)` for each of this rank's faces. It returns whether the numbers
/// are valid, and `fault` says what is wrong otherwise.
template <class Take>
void read_face_table(const h5::File& file, Mesh& mesh, const std::string& name, size_t width,
                     std::string_view fault, Take take) {
    const hsize_t row = most_faces(mesh.parts);
    if (file.shape(name) != face_table_shape(mesh.total, row, width))
        throw InputError("{} is damaged: /{} has the wrong shape", mesh.file, name);
    if (mesh.size() == 0) return;
    std::vector<std::int16_t> stored(mesh.size() * row * width);
    file.read_rows(name, h5::Type::of<std::int16_t>(), mesh.indices[0], mesh.size(), stored.data());
    auto next = mesh.links.begin();
    for (int element = 0; element < mesh.size(); ++element) {
        for (const Shape::Face& face : mesh.shape_of(element).faces) {
            if (take(*next++, &stored[(element * row + face.file_number) * width])) continue;
            throw InputError("{} is damaged: a face of element {} {}", mesh.file,
                             mesh.labels[element], fault);
        }
    }
}

void read_face_rotations(const h5::File& file, Mesh& mesh) {
    if (mesh.rotations.empty()) return;
    read_face_table(file, mesh, kFaceRotations, 1, "has an unknown rotation",
                    [&](FaceLink& link, const std::int16_t* number) {
                        link.rotation = *number;
                        return link.rotation >= -1 &&
                               link.rotation <
                                   (link.is_boundary() ? 0 : std::ssize(mesh.rotations));
                    });
}

void read_face_halves(const h5::File& file, Mesh& mesh) {
    const auto take = [&](FaceLink& link, const std::int16_t* halves) {
        if (halves[0] == 0 && halves[1] == 0) return true;
        if (link.is_boundary()) return false;
        link.size = FaceLink::Size::larger;
        link.halves = {static_cast<std::int8_t>(halves[0]), static_cast<std::int8_t>(halves[1])};
        const Shape& large = *mesh.part_with_index(link.element).shape->faces[link.face].shape;
        return large.is_tensor && std::abs(halves[0]) <= 1 && std::abs(halves[1]) < large.dims;
    };
    read_face_table(file, mesh, kFaceHalves, 2, "hangs on no piece of another", take);
}

void require_every_piece(const Mesh& mesh) {
    for (int element = 0; element < mesh.size(); ++element) {
        for (int face = 0; face < mesh.shape_of(element).face_count(); ++face) {
            const FaceLink& first = mesh.link(element, face);
            for (int piece = 1; piece < mesh.links_per_face; ++piece) {
                const FaceLink& link = mesh.link(element, face, piece);
                if (piece < mesh.pieces_of(element, face)
                        ? link.pieces() == first.pieces() &&
                              (link.halves[0] == 0) == (first.halves[0] == 0)
                        : link.is_boundary())
                    continue;
                throw InputError("{} is damaged: the faces that hang on element {} do not cover it",
                                 mesh.file, mesh.labels[element]);
            }
        }
    }
}

}  // namespace

Mesh read_pyfrm(const Communicator& comm, const Path& path) {
    Mesh mesh{.file = path.string()};
    std::vector<std::int64_t> element_nodes;
    std::vector<double> locations;
    std::int64_t points = 0;
    bool hangs = false;
    comm.together([&] {
        const h5::File file = h5::read_pyfr(path);
        read_parts(file, mesh);
        mesh.uuid = file.read_text("mesh-uuid");
        points = static_cast<std::int64_t>(file.shape("nodes").at(0));

        const Slices slices(mesh.total, comm.size());
        const std::int64_t first = slices.begin(comm.rank());
        for (std::int64_t i = 0; i < slices.count(comm.rank()); ++i)
            mesh.indices.push_back(first + i);
        mesh.find_parts();
        mesh.labels = mesh.indices;
        if (file.has("hexflux/labels"))
            file.read_rows("hexflux/labels", h5::Type::of<std::int64_t>(), first, mesh.size(),
                           mesh.labels.data());
        read_links(file, mesh);
        read_motions(file, mesh);
        read_roles(file, mesh);
        read_chord(file, mesh);
        read_zones(file, mesh);
        read_face_rotations(file, mesh);
        hangs = file.has("hexflux") && file.has(kFaceHalves);
        if (hangs) read_face_halves(file, mesh);

        element_nodes = read_element_nodes(file, mesh, points);
        const Slices point_slices(points, comm.size());
        locations =
            read_field<double>(file, "nodes", "location", h5::Type::of<double>(), mesh.dims(),
                               point_slices.begin(comm.rank()), point_slices.count(comm.rank()));
    });
    locations = SliceAccess(comm, points, element_nodes).fetch(locations, mesh.dims());
    mesh.nodes.resize(element_nodes.size());
    for (size_t i = 0; i < mesh.nodes.size(); ++i)
        std::copy_n(&locations[i * mesh.dims()], mesh.dims(), mesh.nodes[i].begin());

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
    if (hangs) {
        link_large_faces(comm, mesh);
        comm.together([&] { require_every_piece(mesh); });
    }
    return mesh;
}

}  // namespace hexflux
