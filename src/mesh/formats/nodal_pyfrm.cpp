#include "hexflux/mesh/formats/nodal_pyfrm.hpp"

#include "hexflux/hdf5/pyfr_file.hpp"
#include "hexflux/mesh/formats/pyfrm.hpp"
#include "pyfrm_layout.hpp"

namespace hexflux {

namespace {

// A Mesh has each element's own copy of its nodes, so their numbers come from the file.
void read_shared_nodes(const h5::File& file, const Mesh& mesh, NodalMesh& nodal) {
    for (const MeshPart& part : mesh.parts) {
        const size_t first = nodal.element_nodes.size();
        nodal.element_nodes.resize(first + part.total * part.nodes());
        file.read_rows(elements_path(*part.shape),
                       h5::Type::record(part.nodes() * sizeof(std::int64_t))
                           .with("nodes", 0, h5::Type::of<std::int64_t>().array(part.nodes())),
                       0, part.total, &nodal.element_nodes[first]);
        nodal.labels.insert(nodal.labels.end(), mesh.labels.begin() + part.first,
                            mesh.labels.begin() + part.end());
        nodal.close_part(part);
    }
    nodal.points.resize(file.shape("nodes").at(0));
    for (size_t i = 0; i < mesh.nodes.size(); ++i)
        nodal.points[nodal.element_nodes[i]] = mesh.nodes[i];
}

void name_periodic_faces(const h5::File& file, const std::string& name, NodalMesh& nodal) {
    const Names codec = file.read_texts("codec");
    const hsize_t pairs = file.shape("periodic/" + name).at(0);
    std::vector<FaceRecord> records(2 * pairs);
    file.read_rows("periodic/" + name, face_type(), 0, pairs, records.data());
    for (size_t i = 0; i < records.size(); ++i) {
        const FaceRecord record = records[i];
        const int group = nodal.group_named(fmt::format("periodic_{}_{}", name, "lr"[i % 2]));
        const size_t named = nodal.named_faces.size();
        for (const NodalMesh::Part& part : nodal.parts) {
            for (int face = 0; face < part.shape->face_count(); ++face) {
                const auto is_code = [&](const std::string& code) {
                    return std::ssize(codec) > record.code && record.code >= 0 &&
                           codec[record.code] == code;
                };
                if (record.element >= 0 && record.element < part.count &&
                    (is_code(face_code(*part.shape, face)) ||
                     is_code(later_face_code(*part.shape, face))))
                    nodal.named_faces.push_back(
                        {nodal.key_of(part.first + record.element, face), group});
            }
        }
        if (nodal.named_faces.size() == named)
            throw InputError("{} is damaged: a periodic face leads nowhere", nodal.file);
    }
}

}  // namespace

NodalMesh read_nodal_pyfrm(const Path& path) {
    if (is_early_pyfrm(h5::read_pyfr(path)))
        throw InputError("{} is of PyFR 1 or 2.0, and cannot be edited; use the mesher's file",
                         path.string());
    const Mesh mesh = read_pyfrm(Communicator::self(), path);
    const h5::File file = h5::read_pyfr(path);
    NodalMesh nodal{.file = mesh.file, .groups = mesh.boundaries};
    nodal.stated.roles = mesh.roles;
    nodal.stated.chord = mesh.chord;
    nodal.stated.zones = mesh.zone_labels;
    read_shared_nodes(file, mesh, nodal);
    for (int boundary = 0; boundary < std::ssize(mesh.boundaries); ++boundary) {
        nodal.stated.walls.insert(mesh.boundaries[boundary]);
        for (const auto [element, face] : mesh.faces_on(boundary))
            nodal.named_faces.push_back({nodal.key_of(element, face), boundary});
    }
    for (const std::string& name : file.has("periodic") ? file.children("periodic") : Names{})
        name_periodic_faces(file, name, nodal);
    return nodal;
}

}  // namespace hexflux
