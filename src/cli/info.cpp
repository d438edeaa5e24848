#include <utility>

#include "hexflux/cli/result_verbs.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/mesh/mesh_file.hpp"
#include "hexflux/mesh/refinement.hpp"
#include "hexflux/survey/mesh_report.hpp"

namespace hexflux {
namespace {

std::string points_name(const SnapshotPart& part, int order) {
    const std::string family = part.family(order).value_or("unknown");
    return !part.points.is_product() ? family : family.ends_with("lobatto") ? "Lobatto" : "Gauss";
}

std::string range_of_orders(const SnapshotPart& part) {
    const int least = part.of_order.begin()->first;
    const int most = part.of_order.rbegin()->first;
    return least == most ? fmt::format("order {}", most)
                         : fmt::format("orders {} to {}", least, most);
}

// Such as "1 in 20 elements, 3 in 1 element".
std::string tally(const std::map<int, std::int64_t>& counts) {
    Names terms;
    for (const auto& [value, count] : counts)
        terms.push_back(fmt::format("{} in {}", value, counted(count, "element")));
    return join(terms);
}

void describe_adaptation(const SnapshotHeader& header, const Path& path) {
    if (const auto orders = header.elements_by_order(); orders.size() > 1)
        note("orders    {}", tally(orders));
    if (!header.is_refined) return;
    const std::vector<Leaf> leaves = read_snapshot_adaptation(header, path).leaves;
    std::map<int, std::int64_t> halvings;
    for (const Leaf& leaf : leaves) ++halvings[refinement_of(leaf)];
    note("refined   the mesh's {} into {}", counted(leaves.back().root + 1, "element"),
         leaves.size());
    note("halvings  {}", tally(halvings));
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
        note("{:<10}{} {}{}, at {} on {} points, in {} precision", std::exchange(label, ""),
             part.elements, part.elements == 1 ? part.shape().noun : part.shape().plural,
             header.partial ? " of a region" : "", range_of_orders(part),
             points_name(part, header.order), name_of(header.precision));
    }
    describe_adaptation(header, path);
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
