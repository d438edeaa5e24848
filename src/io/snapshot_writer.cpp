#include <algorithm>
#include <cmath>
#include <numeric>

#include "hexflux/hdf5/provenance.hpp"
#include "hexflux/parallel/route.hpp"
#include "snapshot_layout.hpp"

namespace hexflux {

using namespace pyfrs;

namespace {

// Single precision is written in pieces, so that it needs no second copy of the values.
constexpr size_t kValuesNarrowedAtOnce = size_t{1} << 22;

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

/// The rows of one shape that this rank writes.
struct PartRows {
    struct Dataset {
        size_t width;
        std::vector<double> values;
    };

    const SnapshotPart* part;
    hsize_t first;
    hsize_t total;                      ///< On all ranks.
    std::vector<std::int64_t> numbers;  ///< Within the shape.
    std::vector<std::int32_t> ranks;
    std::map<std::string, Dataset> datasets = {};
    std::uint64_t checksum = 0;
};

// Removes and returns the last values. If they are all of them, as with one shape, none is copied.
std::vector<double> take_last(std::vector<double>& values, size_t count) {
    if (count == values.size()) return std::exchange(values, {});
    std::vector<double> last(values.end() - static_cast<std::ptrdiff_t>(count), values.end());
    values.resize(values.size() - count);
    return last;
}

// Takes the snapshot's last elements, which are those of this part, and routes them to their rows.
PartRows take_part(const Communicator& comm, Snapshot& snapshot, const SnapshotPart& part,
                   std::int64_t first_index) {
    const SnapshotHeader& header = snapshot.header;
    const auto start = std::ranges::lower_bound(snapshot.indices, first_index);
    std::vector<std::int64_t> numbers(start, snapshot.indices.end());
    snapshot.indices.erase(start, snapshot.indices.end());
    for (std::int64_t& number : numbers) number -= first_index;

    const RowOrder order(comm, numbers, part.elements);
    PartRows rows{&part, order.first, order.rows, order(numbers),
                  order(std::vector<std::int32_t>(numbers.size(), comm.rank()))};
    std::vector<std::int64_t> indices = rows.numbers;
    for (std::int64_t& index : indices) index += first_index;
    const auto take = [&](const std::string& name, std::vector<double>& all, size_t width) {
        std::vector<double> values = order(take_last(all, numbers.size() * width), width);
        if (header.precision == Precision::float32) {
            in_parallel(values.size() / width, [&](size_t begin, size_t end) {
                for (double& value :
                     std::span(values).subspan(begin * width, (end - begin) * width))
                    value = static_cast<float>(value);
            });
        }
        rows.checksum += comm.sum(checksum(values, indices));
        rows.datasets[name] = {width, std::move(values)};
    };
    const Shape& shape = part.shape();
    take(header.dataset(shape), snapshot.values, header.width(shape));
    for (auto& [name, field] : snapshot.extras)
        take(extra_path(header, name, shape), field.values, field.widths[shape]);
    return rows;
}

// Writes everything but the rows, and allocates the space for those.
void write_skeleton(h5::File& file, const SnapshotHeader& header, const std::vector<PartRows>& all,
                    const h5::Type& real) {
    h5::write_provenance(file, header.mesh_uuid, header.is_tensor() ? kTensorFormat : kFormat);
    const std::string statistics = statistics_of(header);
    file.write_text("stats", statistics);
    file.write_text("config", header.resolved_config);
    file.write_text("config-0", header.resolved_config);
    file.write_text("hexflux/config", header.source_config);
    file.write_text("hexflux/config-file", header.config_file);
    for (const auto& [name, values] : header.state.records) file.write(name, values);
    std::uint64_t data_checksum = 0;
    for (const PartRows& rows : all) data_checksum += rows.checksum;
    file.write(kChecksums, std::vector{checksum(header, statistics), data_checksum});

    for (const PartRows& rows : all) {
        const PointSet& points = rows.part->points;
        const auto count = static_cast<hsize_t>(points.size());
        const std::string name = header.dataset(*points.shape);
        if (header.partial)
            file.allocate(name + "-idxs", h5::Type::of<std::int64_t>(), {rows.total});
        file.allocate(name + "-parts", h5::Type::of<std::int32_t>(), {rows.total});
        file.allocate(name, real, {rows.total, header.fields.size(), count});
        file.write_attribute(name, "pts", h5::Type::of<double>(),
                             {count, static_cast<hsize_t>(header.dims())},
                             points.coordinates().data());
        for (const auto& [other, dataset] : rows.datasets) {
            if (other != name) file.allocate(other, real, {rows.total, dataset.width});
        }
    }
}

void write_part(h5::File& file, const SnapshotHeader& header, const PartRows& rows,
                const h5::Type& real) {
    const bool single = header.precision == Precision::float32;
    const size_t count = rows.numbers.size();
    for (const auto& [name, dataset] : rows.datasets) {
        if (!single) {
            file.write_rows(name, real, rows.first, count, dataset.values.data());
            continue;
        }
        const size_t most = 1 + kValuesNarrowedAtOnce / dataset.width;
        for (size_t done = 0; done < count; done += most) {
            const size_t piece = std::min(most, count - done);
            const double* wide = &dataset.values[done * dataset.width];
            const std::vector<float> narrow(wide, wide + piece * dataset.width);
            file.write_rows(name, real, rows.first + done, piece, narrow.data());
        }
    }
    const std::string name = header.dataset(rows.part->shape());
    file.write_rows(name + "-parts", h5::Type::of<std::int32_t>(), rows.first, count,
                    rows.ranks.data());
    if (header.partial)
        file.write_rows(name + "-idxs", h5::Type::of<std::int64_t>(), rows.first, count,
                        rows.numbers.data());
}

}  // namespace

void write_snapshot(const Communicator& comm, Snapshot snapshot, const Path& path,
                    std::string_view mark) {
    SnapshotHeader& header = snapshot.header;
    if (header.kind == "soln" && comm.any(!std::ranges::all_of(snapshot.values, [](double value) {
            return std::isfinite(value);
        }))) {
        throw BlowUpError("the solution is not finite at t = {}, so {} was not written",
                          header.state.time, path.string());
    }
    std::vector<PartRows> all;
    std::int64_t first_index = header.elements();
    for (size_t i = header.parts.size(); i-- > 0;) {
        SnapshotPart& part = header.parts[i];
        first_index -= part.elements;
        PartRows rows = take_part(comm, snapshot, part, first_index);
        const auto held = static_cast<std::int64_t>(rows.total);
        header.partial = header.partial || held < part.elements;
        part.elements = held;
        if (held > 0) all.push_back(std::move(rows));
    }
    const h5::Type real =
        header.precision == Precision::float32 ? h5::Type::of<float>() : h5::Type::of<double>();

    // One rank creates the file and reserves its space, so that a full disk fails there, where the
    // error can be reported, and not inside a collective call.
    std::optional<PendingFile> pending;
    std::string temporary;
    comm.on_root([&] {
        temporary = pending.emplace(path, mark).path().string();
        h5::File file = h5::File::create(temporary, path);
        write_skeleton(file, header, all, real);
        file.close();
        pending->reserve();
    });
    comm.broadcast(temporary);

    h5::File file = h5::File::open_parallel(temporary, path, comm);
    comm.together([&] {
        for (const PartRows& rows : all) write_part(file, header, rows, real);
    });
    file.flush();
    comm.together([&] { file.close(); });
    comm.on_root([&] { pending.value().commit(); });
}

}  // namespace hexflux
