#include <utility>

#include "hexflux/cli/result_verbs.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/mesh/mesh_file.hpp"
#include "hexflux/survey/mesh_report.hpp"

namespace hexflux {
namespace {

std::string points_name(const SnapshotPart& part, int order) {
    const std::string family = part.family(order).value_or("unknown");
    return !part.points.is_product() ? family : family.ends_with("lobatto") ? "Lobatto" : "Gauss";
}

void describe_snapshot(const Path& path) {
    const SnapshotHeader header = read_snapshot_header(path);
    const RunState& state = header.state;
    const h5::File file = h5::File::read(path);
    note("{:<10}{}, written by {}", header.kind == "soln" ? "snapshot" : "average", path.string(),
         file.has("creator") ? excerpt(file.read_text("creator")) : "PyFR 1 or 2.0");
    note("time      {}{}, after {} accepted and {} rejected steps", state.time,
         header.time_range.empty() ? "" : ", over " + header.time_range, state.accepted,
         state.rejected);
    std::string_view label = "elements";
    for (const SnapshotPart& part : header.parts) {
        note("{:<10}{} {}{}, at order {} on {} points, in {} precision", std::exchange(label, ""),
             part.elements, part.elements == 1 ? part.shape().noun : part.shape().plural,
             header.partial ? " of a region" : "", header.order, points_name(part, header.order),
             name_of(header.precision));
    }
    note("fields    {}", join(header.fields));
    note("mesh uuid {}", header.mesh_uuid);
    if (header.ours) note("case      {}", header.config_file);
}

}  // namespace

void info_verb(const Path& file, bool split, bool config) {
    const Communicator comm = Communicator::world();
    bool is_snapshot = false;
    comm.together([&] {
        is_snapshot = file.extension() == ".pyfrs" ||
                      (h5::File::is_hdf5(file) && h5::File::read(file).has("stats"));
    });
    if (config && !is_snapshot)
        throw InputError("--config is for snapshots, and {} is not one", file.string());
    if (is_snapshot)
        return comm.on_root([&] {
            config ? print_note(trim(read_snapshot_header(file).config()))
                   : describe_snapshot(file);
        });
    const Mesh mesh = read_mesh(comm, file, {split});
    print_mesh(mesh);
    note("mesh uuid {}", mesh.uuid);
    report_extent(comm, mesh);
    report_quality(comm, mesh, Precision::float64);
    report_boundaries(comm, mesh, {});
}

}  // namespace hexflux
