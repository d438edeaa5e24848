#include "hexflux/post/stored_case.hpp"

#include <algorithm>

#include "hexflux/core/log.hpp"
#include "hexflux/mesh/mesh_file.hpp"
#include "hexflux/mesh/orders.hpp"
#include "hexflux/mesh/periodic_axes.hpp"
#include "hexflux/mesh/zones.hpp"
#include "hexflux/reference/model_mesh.hpp"
#include "hexflux/reference/placements.hpp"

namespace hexflux {
namespace {

// The file's points decide, whatever its INI file says.
void use_stored_points(const SnapshotHeader& header, const std::string& file, Problem& problem) {
    problem.order = header.order;
    for (const SnapshotPart& part : header.parts) {
        const std::optional<std::string> family = part.family(header.order);
        if (!family)
            throw InputError("{}: hexflux has no family of points like those in its {} of order {}",
                             file, part.shape().plural, header.order);
        problem.set_solution_family(part.shape(), *family);
    }
}

}  // namespace

Config stored_config(const SnapshotHeader& header, const Path& path, Faults& faults) {
    // The resolved text is used, since an environment variable in the original may now be unset.
    return {Ini(header.resolved_config, path.string() + "/config", faults),
            folder_of(header.ours ? Path(header.config_file) : path), faults};
}

Problem stored_problem(Config& config, const SnapshotHeader& header, const Mesh& mesh) {
    if (header.order < 1) throw InputError("{}: hexflux does not read order 0", config.file());
    Problem problem =
        read_problem(config, mesh.shapes(), mesh.boundaries, header.order, mesh.zones);
    use_stored_points(header, config.file(), problem);
    problem.riemann = riemann_solvers()[0];
    if (!config.faults().errors().empty())
        warn(
            "this case has a fault or a feature that hexflux lacks, which may affect gradients: {}",
            config.faults().errors()[0]);
    if (problem.boundary_names() != mesh.boundaries ||
        std::ranges::any_of(problem.boundaries,
                            [](const BoundaryCondition& b) { return b.type == nullptr; }))
        problem.boundaries.clear();
    return problem;
}

Mesh read_roots_of(const SnapshotHeader& header, Config& config, const Path& mesh,
                   const Communicator& comm) {
    const MeshOptions options{.conditioned = conditioned_boundaries(config),
                              .periodic_axes = read_periodic_axes(config)};
    if (is_pyfr_mesh(mesh) || !header.ours) return read_mesh(comm, mesh, options);
    const auto built = [&](bool split) {
        return read_mesh(comm, mesh, {split, options.conditioned, options.periodic_axes});
    };
    Mesh whole = built(false);
    // A run that split its mesh has only quads or hexes, one for each corner of the file's
    // elements.
    if (!header.is_tensor() || whole.uuid == header.mesh_uuid) return whole;
    std::int64_t corners = 0;
    for (const MeshPart& part : whole.parts) {
        if (!part.shape->can_be_split) return whole;
        corners += part.total * part.shape->corner_count();
    }
    if (!header.is_refined)
        return header.partial || corners == header.elements() ? built(true) : whole;
    Mesh split = built(true);
    return split.uuid == header.mesh_uuid ? split : whole;
}

Mesh read_mesh_of(const Path& snapshot, const Path& mesh, const Communicator& comm) {
    SnapshotHeader header;
    comm.together([&] { header = read_snapshot_header(snapshot); });
    Faults ignored;
    Config config = stored_config(header, snapshot, ignored);
    Mesh slice = read_roots_of(header, config, mesh, comm);
    if (header.is_adapted) {
        slice = mesh_as_in_snapshot(comm, slice, header, snapshot);
    } else if (slice.has_hanging_faces()) {
        // This gives the mesh the metric terms that its run had.
        set_orders(comm, slice, std::vector(slice.size(), static_cast<std::int8_t>(header.order)),
                   header.order);
    }
    const Problem problem =
        read_problem(config, slice.shapes(), slice.boundaries, header.order, slice.zones);
    if (problem.model) prepare_for_model(comm, slice, problem);
    return slice;
}

std::shared_ptr<const Mesh> SeriesMeshes::of(const Path& snapshot) {
    SnapshotHeader header;
    bool suits = false;
    comm_.together([&] {
        header = read_snapshot_header(snapshot);
        suits = last_ && is_adapted_as(*last_, header, snapshot);
    });
    if (comm_.any(!suits)) {
        last_.reset();
        last_ = std::make_shared<const Mesh>(read_mesh_of(snapshot, file_, comm_));
    }
    // An average is over many positions, and is shown where its zones were meshed.
    if (last_->zones.size() == 1 || !header.average_section.empty()) return last_;
    Faults ignored;
    Config config = stored_config(header, snapshot, ignored);
    const Problem problem =
        read_problem(config, last_->shapes(), last_->boundaries, header.order, last_->zones);
    if (!problem.has_sliding_zones()) return last_;
    return std::make_shared<const Mesh>(
        with_zones_placed(*last_, placements_at(problem.frames, header.state.time)));
}

}  // namespace hexflux
