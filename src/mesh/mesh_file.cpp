#include "hexflux/mesh/mesh_file.hpp"

#include "hexflux/core/hash.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/hdf5/pyfr_file.hpp"
#include "hexflux/mesh/assemble.hpp"
#include "hexflux/mesh/collapsed_cells.hpp"
#include "hexflux/mesh/edit/even_spacing.hpp"
#include "hexflux/mesh/formats/gmsh_writer.hpp"
#include "hexflux/mesh/formats/pyfrm.hpp"
#include "hexflux/mesh/orientation.hpp"
#include "hexflux/mesh/partition.hpp"
#include "hexflux/mesh/periodic_copies.hpp"
#include "hexflux/mesh/pieces.hpp"
#include "hexflux/mesh/rounded_periodic.hpp"
#include "hexflux/mesh/zones.hpp"
#include "watertight.hpp"

namespace hexflux {

namespace {

// The hash covers the elements' nodes, order and neighbours, so boundaries may be renamed.
std::string mesh_uuid(const NodalMesh& mesh, const Connectivity& connectivity) {
    std::uint64_t shapes = mesh.dims();
    std::uint64_t neighbours = mesh.order() + 1;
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

// Converts to the form that ranks hold. The links lack their orientations.
Mesh to_mesh(const NodalMesh& nodal, Connectivity connectivity) {
    Mesh mesh{.file = nodal.file,
              .uuid = mesh_uuid(nodal, connectivity),
              .total = nodal.size(),
              .boundaries = std::move(connectivity.boundaries),
              .rotations = face_rotations(connectivity.motions),
              .motions = std::move(connectivity.motions),
              .labels = nodal.labels,
              .links = std::move(connectivity.links)};
    for (std::int64_t element = 0; element < nodal.size(); ++element)
        mesh.indices.push_back(element);
    for (const NodalMesh::Part& part : nodal.parts)
        mesh.parts.push_back({{part.shape, part.order}, part.first, part.count});
    mesh.chord = nodal.stated.chord;
    mesh.zone_labels = nodal.stated.zones;
    for (const auto& [name, role] : nodal.stated.roles) {
        if (contains(mesh.boundaries, name)) mesh.roles[name] = role;
    }
    mesh.find_parts();
    mesh.nodes.reserve(nodal.element_nodes.size());
    for (const std::int64_t node : nodal.element_nodes) mesh.nodes.push_back(nodal.points[node]);
    if (!connectivity.hanging.empty()) link_large_faces(Communicator::self(), mesh);
    return mesh;
}

// A Shape's address differs between ranks, so its number is sent.
void broadcast_parts(const Communicator& comm, Mesh& mesh) {
    size_t count = mesh.parts.size();
    comm.broadcast(count);
    mesh.parts.resize(count);
    for (MeshPart& part : mesh.parts) {
        int number = comm.is_root() ? part.shape->number : 0;
        comm.broadcast(number);
        comm.broadcast(part.order);
        comm.broadcast(part.first_index);
        comm.broadcast(part.total);
        part.shape = Shape::all()[number];
    }
    mesh.find_parts();
}

template <class T>
void broadcast_named(const Communicator& comm, std::map<std::string, T>& values) {
    Names names;
    for (const auto& [name, value] : values) names.push_back(name);
    comm.broadcast(names);
    for (const std::string& name : names) comm.broadcast(values[name]);
}

void broadcast_zones(const Communicator& comm, ZoneLabels& zones) {
    comm.broadcast(zones.names);
    std::vector<std::array<std::int64_t, 2>> runs;
    runs.reserve(zones.runs.size());
    for (const auto& [label, zone] : zones.runs) runs.push_back({label, zone});
    for (const auto [label, zone] : comm.concatenate(runs))
        zones.runs[label] = static_cast<int>(zone);
}

// The matrices come from the root, since sines may differ in their last bit between machines.
void broadcast_rotations(const Communicator& comm, Mesh& mesh) {
    mesh.rotations = face_rotations(mesh.motions);
    for (Rotation& rotation : mesh.rotations) comm.broadcast(rotation);
}

void require_stored_axes(const Mesh& mesh, const PeriodicAxes& axes) {
    for (const auto& [name, axis] : axes) {
        const auto stored = mesh.motions.find(name);
        const bool known = stored != mesh.motions.end();
        if (known && stored->second.rotates_about(axis)) continue;
        throw InputError(
            "{0}: the axis {1} is given for '{2}', but this file has {3} for that pair. Use the "
            "Gmsh file, or import it again with --axis",
            mesh.file, format_position(axis, 3), excerpt(name),
            known ? stored->second.describe(mesh.dims()) : "no rotation");
    }
}

// Gives each rank its slice of the root's whole mesh. Other ranks pass an empty mesh.
Mesh distribute_slices(const Communicator& comm, Mesh whole) {
    comm.broadcast(whole.file);
    comm.broadcast(whole.uuid);
    comm.broadcast(whole.links_per_face);
    broadcast_parts(comm, whole);
    comm.broadcast(whole.total);
    comm.broadcast(whole.boundaries);
    whole.early_partitions = comm.concatenate(whole.early_partitions);
    comm.broadcast(whole.chord);
    broadcast_named(comm, whole.roles);
    broadcast_named(comm, whole.motions);
    broadcast_rotations(comm, whole);
    broadcast_zones(comm, whole.zone_labels);
    migrate(comm, whole, Slices(whole.total, comm.size()).owners(whole.indices));
    orient_faces(comm, whole);
    survey_zones(comm, whole);
    return whole;
}

struct Connected {
    Connectivity connectivity;
    Mesh mesh;
};

// Only a mesh that fails or has hanging faces is mended, since moving a node changes the uuid.
Connected connected(NodalMesh& nodal, const std::optional<Names>& conditioned) {
    const auto attempt = [&] {
        Connected result{connect(nodal, conditioned), {}};
        if (!result.connectivity.hanging.empty()) snap_hanging_nodes(nodal, result.connectivity);
        result.mesh = to_mesh(nodal, result.connectivity);
        if (!result.connectivity.periodic.empty()) orient_faces(Communicator::self(), result.mesh);
        return result;
    };
    try {
        return attempt();
    } catch (const InputError&) {
        if (!mend_rounded_periodic(nodal)) throw;
    }
    return attempt();
}

// The file that is written has no inner faces, so a run could no longer refuse a wall among them.
void report_inner_groups(const NodalMesh& mesh, const Connectivity& connectivity) {
    Names names;
    for (const auto& [name, message] : connectivity.inner_groups) {
        if (contains(connectivity.boundaries, name)) throw InputError("{}", message);
        names.push_back(name);
    }
    if (names.empty()) return;
    warn("{}: the faces of {} have elements on both sides, and stay open", mesh.file,
         abridged(names));
}

}  // namespace

NodalMesh read_nodal_mesh(const Path& path, const ReadOptions& options) {
    FileCells cells = read_cells(path, options);
    if (options.coarsen > 1) unfold_merged_cells(cells);
    reshape_collapsed_cells(cells);
    join_periodic_copies(cells, options.conditioned);
    NodalMesh mesh = assemble(cells, options.split);
    make_right_handed(mesh);
    return mesh;
}

void mend_periodic_sides(NodalMesh& mesh) {
    const Connectivity connectivity = connected(mesh, std::nullopt).connectivity;
    // Once refined, hanging faces no longer share their corners, and could pass for a thin wall.
    if (connectivity.hanging.empty()) return;
    for (const auto& [name, message] : connectivity.inner_groups) {
        if (contains(connectivity.boundaries, name)) throw InputError("{}", message);
        mesh.stated.labels.insert(name);
    }
}

Mesh whole_mesh(NodalMesh nodal, const std::optional<Names>& conditioned) {
    return distribute_slices(Communicator::self(), connected(nodal, conditioned).mesh);
}

Mesh read_mesh(const Communicator& comm, const Path& path, const MeshOptions& options) {
    bool is_sliced = false;
    Mesh mesh;
    comm.on_root([&] {
        if (!is_pyfr_mesh(path)) {
            NodalMesh nodal =
                read_nodal_mesh(path, {.split = options.split, .conditioned = options.conditioned});
            nodal.set_periodic_axes(options.periodic_axes);
            mesh = connected(nodal, options.conditioned).mesh;
            return;
        }
        if (options.split)
            throw InputError("{}: --split needs the mesher's file, not a .pyfrm", path.string());
        const h5::File file = h5::read_pyfr(path);
        is_sliced = !is_early_pyfrm(file);
        if (is_sliced) return;
        mesh = read_early_pyfrm(file, path.string());
        require_stored_axes(mesh, options.periodic_axes);
    });
    comm.broadcast(is_sliced);
    if (!is_sliced) return distribute_slices(comm, std::move(mesh));
    mesh = read_pyfrm(comm, path);
    broadcast_rotations(comm, mesh);
    comm.together([&] { require_stored_axes(mesh, options.periodic_axes); });
    orient_faces(comm, mesh);
    survey_zones(comm, mesh);
    return mesh;
}

PeriodicMotions write_mesh(NodalMesh mesh, const Path& path) {
    if (path.extension() != ".pyfrm" && path.extension() != ".msh") {
        throw InputError("{}: the name of a mesh must end in .pyfrm or .msh", path.string());
    }
    auto [connectivity, checked] = connected(mesh, std::nullopt);
    if (!connectivity.unnamed_faces.empty())
        warn("{}. They form the boundary '{}'", connectivity.unnamed_faces, kUnnamedBoundary);
    report_inner_groups(mesh, connectivity);
    orient_faces(Communicator::self(), checked);
    require_writable_folder(folder_of(path));
    if (path.extension() == ".pyfrm") {
        write_pyfrm(mesh, connectivity, checked.uuid, path);
    } else {
        write_file(path, gmsh_text(mesh, connectivity));
    }
    return connectivity.motions;
}

}  // namespace hexflux
