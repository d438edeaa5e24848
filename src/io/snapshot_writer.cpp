#include <algorithm>
#include <cmath>
#include <numeric>

#include "hexflux/hdf5/provenance.hpp"
#include "hexflux/parallel/route.hpp"
#include "snapshot_layout.hpp"

namespace hexflux {

using namespace pyfrs;

namespace {

std::string statistics_of(const SnapshotHeader& header) {
    const RunState& state = header.state;
    return fmt::format(
               "[data]\nfields = {}\nprefix = {}\n\n[{}]\ntcurr = {}\nwall-time = {}\nnsteps = "
               "{}\nnacptsteps = {}\nnrjctsteps = {}\nnfevals = {}\n\n",
               join(header.fields, ","), header.kind, kStatistics, state.time, header.wall_seconds,
               state.accepted + state.rejected, state.accepted, state.rejected,
               state.right_hand_sides) +
           header.more_statistics;
}

// Redistributes elements so that each rank holds a contiguous range of the file's rows.
class RowOrder {
public:
    RowOrder(const Communicator& comm, const std::vector<std::int64_t>& indices, std::int64_t total)
        : alone_(comm.size() == 1), route_(comm, Slices(total, comm.size()).owners(indices)) {
        const std::vector<std::int64_t> arrived = route_.forward(indices);
        order_.resize(arrived.size());
        std::iota(order_.begin(), order_.end(), 0);
        std::ranges::sort(order_, {}, [&](size_t i) { return arrived[i]; });
        const std::vector<hsize_t> counts = comm.gather(hsize_t{arrived.size()});
        first = std::accumulate(counts.begin(), counts.begin() + comm.rank(), hsize_t{0});
        rows = std::accumulate(counts.begin(), counts.end(), hsize_t{0});
    }

    template <class T>
    std::vector<T> operator()(std::vector<T> records, size_t width = 1) const {
        if (alone_) return records;
        records = route_.forward(records, width);
        std::vector<T> sorted(records.size());
        for (size_t i = 0; i < order_.size(); ++i)
            std::copy_n(&records[order_[i] * width], width, &sorted[i * width]);
        return sorted;
    }

    hsize_t first = 0;
    hsize_t rows = 0;

private:
    bool alone_;
    Route route_;
    std::vector<size_t> order_;
};

// Writes everything but the solution, and allocates the space for that.
void write_skeleton(h5::File& file, const SnapshotHeader& header, hsize_t rows,
                    const h5::Type& real, std::uint64_t data_checksum) {
    h5::write_provenance(file, header.mesh_uuid, kFormat);
    const std::string statistics = statistics_of(header);
    file.write_text("stats", statistics);
    file.write_text("config", header.resolved_config);
    file.write_text("config-0", header.resolved_config);
    file.write_text("hexflux/config", header.source_config);
    file.write_text("hexflux/config-file", header.config_file);
    for (const auto& [name, values] : header.state.records) file.write(name, values);
    file.write(kChecksums, std::vector{checksum(header, statistics), data_checksum});

    const std::string name = header.dataset();
    const hsize_t points = header.width() / header.fields.size();
    if (rows < static_cast<hsize_t>(header.elements))
        file.allocate(name + "-idxs", h5::Type::of<std::int64_t>(), {rows});
    file.allocate(name + "-parts", h5::Type::of<std::int32_t>(), {rows});
    file.allocate(name, real, {rows, header.fields.size(), points});
    file.write_attribute(name, "pts", h5::Type::of<double>(),
                         {points, static_cast<hsize_t>(header.dims)},
                         tensor_points(header.points, header.dims).data());
}

}  // namespace

std::string SnapshotHeader::dataset() const {
    return fmt::format("{}/p{}-{}", kind, points.size() - 1, element_name(dims));
}

void write_snapshot(const Communicator& comm, Snapshot snapshot, const Path& path,
                    std::string_view mark) {
    const SnapshotHeader& header = snapshot.header;
    if (header.kind == "soln" && comm.any(!std::ranges::all_of(snapshot.values, [](double value) {
            return std::isfinite(value);
        }))) {
        throw BlowUpError("the solution is not finite at t = {}, so {} was not written",
                          header.state.time, path.string());
    }
    const RowOrder order(comm, snapshot.indices, header.elements);
    const std::vector<std::int64_t> indices = order(snapshot.indices);
    const std::vector<std::int32_t> parts =
        order(std::vector<std::int32_t>(snapshot.indices.size(), comm.rank()));
    const bool single = header.precision == Precision::float32;
    const h5::Type real = single ? h5::Type::of<float>() : h5::Type::of<double>();
    const std::string name = header.dataset();

    ElementFields datasets;
    datasets[name] = {header.width(), std::move(snapshot.values)};
    for (auto& extra : snapshot.extras) datasets[extra_path(extra.first)] = std::move(extra.second);
    std::uint64_t data_checksum = 0;
    for (auto& dataset : datasets) {
        ElementField& field = dataset.second;
        field.values = order(std::move(field.values), field.width);
        if (single)
            std::ranges::transform(field.values, field.values.begin(),
                                   [](double value) { return static_cast<float>(value); });
        data_checksum += comm.sum(checksum(field.values, indices));
    }

    // One rank creates the file and reserves its space, so that a full disk fails there, where the
    // error can be reported, and not inside a collective call.
    std::optional<PendingFile> pending;
    std::string temporary;
    comm.on_root([&] {
        temporary = pending.emplace(path, mark).path().string();
        h5::File file = h5::File::create(temporary, path);
        write_skeleton(file, header, order.rows, real, data_checksum);
        for (const auto& dataset : datasets) {
            if (dataset.first != name)
                file.allocate(dataset.first, real, {order.rows, dataset.second.width});
        }
        file.close();
        pending->reserve();
    });
    comm.broadcast(temporary);

    h5::File file = h5::File::share(temporary, path, comm);
    comm.together([&] {
        for (const auto& dataset : datasets) {
            const std::vector<double>& wide = dataset.second.values;
            const std::vector<float> narrow(wide.begin(), single ? wide.end() : wide.begin());
            file.write_rows(dataset.first, real, order.first, parts.size(),
                            single ? static_cast<const void*>(narrow.data()) : wide.data());
        }
        file.write_rows(name + "-parts", h5::Type::of<std::int32_t>(), order.first, parts.size(),
                        parts.data());
        if (order.rows < static_cast<hsize_t>(header.elements))
            file.write_rows(name + "-idxs", h5::Type::of<std::int64_t>(), order.first, parts.size(),
                            indices.data());
    });
    file.flush();
    comm.together([&] { file.close(); });
    comm.on_root([&] { pending.value().commit(); });
}

}  // namespace hexflux
