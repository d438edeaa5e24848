#include "hexflux/mesh/mesh_file.hpp"

#include "hexflux/core/hash.hpp"
#include "hexflux/hdf5/file.hpp"
#include "hexflux/mesh/assemble.hpp"
#include "hexflux/mesh/formats/gmsh_writer.hpp"
#include "hexflux/mesh/formats/pyfrm.hpp"
#include "hexflux/mesh/orientation.hpp"
#include "hexflux/mesh/partition.hpp"

namespace hexflux {

namespace {

// Of its elements' shapes, order and neighbours, so boundaries may be renamed.
std::string mesh_uuid(const NodalMesh& mesh, const Connectivity& connectivity) {
    std::uint64_t shapes = mesh.lattice.dims;
    std::uint64_t neighbours = mesh.lattice.n;
    for (std::int64_t element = 0; element < mesh.size(); ++element) {
        const std::vector<Vec> nodes = mesh.positions_of(element);
        shapes = hash_bytes(std::as_bytes(std::span(nodes)), shapes);
    }
    for (const FaceLink& link : connectivity.links) {
        const std::array<std::int64_t, 2> beyond{link.element, link.face};
        neighbours = hash_bytes(std::as_bytes(std::span(beyond)), neighbours);
    }
    std::string uuid = digest(fmt::format("{} {}", shapes, neighbours));
    for (const size_t dash : {20, 16, 12, 8}) uuid.insert(dash, "-");
    return uuid;
}

// In the form that ranks hold, without orientations.
Mesh to_mesh(const NodalMesh& nodal, Connectivity connectivity) {
    Mesh mesh{.file = nodal.file,
              .uuid = mesh_uuid(nodal, connectivity),
              .lattice = nodal.lattice,
              .total = nodal.size(),
              .boundaries = std::move(connectivity.boundaries),
              .labels = nodal.labels,
              .links = std::move(connectivity.links)};
    for (std::int64_t element = 0; element < nodal.size(); ++element)
        mesh.indices.push_back(element);
    mesh.nodes.reserve(nodal.element_nodes.size());
    for (const std::int64_t node : nodal.element_nodes) mesh.nodes.push_back(nodal.points[node]);
    return mesh;
}

// Deals out the root's whole mesh. Other ranks pass an empty one.
Mesh deal_slices(const Communicator& comm, Mesh whole) {
    comm.broadcast(whole.file);
    comm.broadcast(whole.uuid);
    comm.broadcast(whole.lattice);
    comm.broadcast(whole.total);
    comm.broadcast(whole.boundaries);
    migrate(comm, whole, Slices(whole.total, comm.size()).owners(whole.indices));
    orient_faces(comm, whole);
    return whole;
}

}  // namespace

NodalMesh read_nodal_mesh(const Path& path, bool split) {
    NodalMesh mesh = assemble(read_gmsh(path), split);
    make_right_handed(mesh);
    return mesh;
}

Mesh whole_mesh(const NodalMesh& nodal, const Names& preferred_boundaries) {
    return deal_slices(Communicator::self(), to_mesh(nodal, connect(nodal, preferred_boundaries)));
}

Mesh read_mesh(const Communicator& comm, const Path& path, const MeshOptions& options) {
    bool native = false;
    Mesh mesh;
    comm.on_root([&] {
        native = h5::File::is_hdf5(path) || path.extension() == ".pyfrm";
        if (native && options.split)
            throw InputError("{}: --split needs the Gmsh file, not a .pyfrm", path.string());
        if (native) return;
        const NodalMesh nodal = read_nodal_mesh(path, options.split);
        mesh = to_mesh(nodal, connect(nodal, options.preferred_boundaries));
    });
    comm.broadcast(native);
    if (!native) return deal_slices(comm, std::move(mesh));
    mesh = read_pyfrm(comm, path);
    orient_faces(comm, mesh);
    return mesh;
}

void write_mesh(const NodalMesh& mesh, const Path& path) {
    if (path.extension() != ".pyfrm" && path.extension() != ".msh") {
        throw InputError("{}: the name of a mesh must end in .pyfrm or .msh", path.string());
    }
    const Connectivity connectivity = connect(mesh);
    Mesh checked = to_mesh(mesh, connectivity);
    orient_faces(Communicator::self(), checked);
    require_writable_folder(folder_of(path));
    if (path.extension() == ".pyfrm") {
        write_pyfrm(mesh, connectivity, checked.uuid, path);
    } else {
        write_file(path, gmsh_text(mesh, connectivity));
    }
}

}  // namespace hexflux
