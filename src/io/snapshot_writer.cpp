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

/// This rank's rows of one dataset of real numbers.
struct RealRows {
    std::string name;
    hsize_t first;
    hsize_t total;  ///< On all ranks.
    size_t width;
    std::vector<double> values;
    std::uint64_t checksum = 0;  ///< Of all ranks' rows.
};

struct KindRows {
    ElementKind kind;
    RealRows solution;
    std::vector<std::int64_t> numbers;  ///< Within the shape.
    std::vector<std::int32_t> ranks;
};

/// The rows of one shape that this rank writes.
struct PartRows {
    const SnapshotPart* part;
    std::vector<KindRows> kinds = {};
    std::vector<RealRows> extras = {};
};

/// Some of a rank's elements of one shape, on their way to the ranks that write them.
class RoutedElements {
public:
    RoutedElements(const Communicator& comm, const std::vector<std::int64_t>& numbers,
                   const SnapshotPart& part, std::int64_t first_index)
        : comm_(comm),
          order_(comm, numbers, part.elements),
          numbers_(order_(numbers)),
          ranks_(order_(std::vector<std::int32_t>(numbers.size(), comm.rank()))),
          first_index_(first_index) {}

    bool empty() const { return order_.rows == 0; }

    RealRows rows(std::string name, std::vector<double> values, size_t width,
                  Precision precision) const {
        values = order_(std::move(values), width);
        if (precision == Precision::float32) {
            in_parallel(values.size() / width, [&](size_t begin, size_t end) {
                for (double& value :
                     std::span(values).subspan(begin * width, (end - begin) * width))
                    value = static_cast<float>(value);
            });
        }
        std::vector<std::int64_t> indices = numbers_;
        for (std::int64_t& index : indices) index += first_index_;
        const std::uint64_t sum = comm_.sum(checksum(values, indices));
        return {std::move(name), order_.first, order_.rows, width, std::move(values), sum};
    }

    KindRows solution(const SnapshotHeader& header, ElementKind kind,
                      std::vector<double> values) const {
        return {kind,
                rows(header.dataset(kind), std::move(values), header.width(kind), header.precision),
                numbers_, ranks_};
    }

private:
    Communicator comm_;
    RowOrder order_;
    std::vector<std::int64_t> numbers_;
    std::vector<std::int32_t> ranks_;
    std::int64_t first_index_;
};

// Removes and returns the last values. If they are all of them, as with one shape, none is copied.
std::vector<double> take_last(std::vector<double>& values, size_t count) {
    if (count == values.size()) return std::exchange(values, {});
    std::vector<double> last(values.end() - static_cast<std::ptrdiff_t>(count), values.end());
    values.resize(values.size() - count);
    return last;
}

// Sorts the padded values of a shape's elements by their orders, and drops the padding.
std::vector<KindRows> rows_by_order(const Communicator& comm, const Snapshot& snapshot,
                                    const SnapshotPart& part, std::int64_t first_index,
                                    const std::vector<std::int64_t>& numbers,
                                    std::span<const double> padded) {
    const SnapshotHeader& header = snapshot.header;
    const Adaptation& all = snapshot.adaptation;
    std::vector<std::vector<std::int64_t>> numbers_of(header.order + 1);
    std::vector<std::vector<double>> values_of(header.order + 1);
    for (size_t i = 0; i < numbers.size(); ++i) {
        const auto found = std::ranges::lower_bound(all.indices, first_index + numbers[i]);
        const ElementKind kind{&part.shape(), all.orders[found - all.indices.begin()]};
        const auto own = padded.subspan(i * header.width(part.shape()), header.width(kind));
        numbers_of[kind.order].push_back(numbers[i]);
        values_of[kind.order].insert(values_of[kind.order].end(), own.begin(), own.end());
    }
    std::vector<KindRows> kinds;
    for (int order = 0; order <= header.order; ++order) {
        const RoutedElements routed(comm, numbers_of[order], part, first_index);
        if (routed.empty()) continue;
        kinds.push_back(
            routed.solution(header, {&part.shape(), order}, std::move(values_of[order])));
    }
    return kinds;
}

// Takes the snapshot's last elements, which are those of this part, and routes them to their rows.
PartRows take_part(const Communicator& comm, Snapshot& snapshot, const SnapshotPart& part,
                   std::int64_t first_index) {
    const SnapshotHeader& header = snapshot.header;
    const auto start = std::ranges::lower_bound(snapshot.indices, first_index);
    std::vector<std::int64_t> numbers(start, snapshot.indices.end());
    snapshot.indices.erase(start, snapshot.indices.end());
    for (std::int64_t& number : numbers) number -= first_index;

    PartRows rows{&part};
    const RoutedElements routed(comm, numbers, part, first_index);
    if (routed.empty()) return rows;
    const Shape& shape = part.shape();
    std::vector<double> values = take_last(snapshot.values, numbers.size() * header.width(shape));
    if (header.is_adapted) {
        rows.kinds = rows_by_order(comm, snapshot, part, first_index, numbers, values);
    } else {
        rows.kinds.push_back(routed.solution(header, {&shape, header.order}, std::move(values)));
    }
    for (auto& [name, field] : snapshot.extras) {
        const size_t width = field.widths[shape];
        rows.extras.push_back(routed.rows(extra_path(header, name, shape),
                                          take_last(field.values, numbers.size() * width), width,
                                          header.precision));
    }
    return rows;
}

/// This rank's slice of the whole mesh's orders and leaves.
struct AdaptationRows {
    Adaptation slice;
    hsize_t first;
    hsize_t total;
    std::uint64_t checksum;
};

AdaptationRows adaptation_rows(const Communicator& comm, const Snapshot& snapshot) {
    const Adaptation& own = snapshot.adaptation;
    const RowOrder order(comm, own.indices, snapshot.header.elements());
    AdaptationRows rows{
        {order(own.indices), order(own.orders)}, order.first, order.rows, comm.sum(checksum(own))};
    if (snapshot.header.is_refined) rows.slice.leaves = order(own.leaves);
    return rows;
}

h5::Type real_type(Precision precision) {
    return precision == Precision::float32 ? h5::Type::of<float>() : h5::Type::of<double>();
}

h5::Shape sizes_of(const PointSet& points) {
    return {static_cast<hsize_t>(points.size()), static_cast<hsize_t>(points.shape->dims)};
}

bool lists_elements(const SnapshotHeader& header) {
    return header.partial || header.is_adapted;
}

void allocate_part(h5::File& file, const SnapshotHeader& header, const PartRows& rows) {
    const h5::Type real = real_type(header.precision);
    for (const KindRows& of_kind : rows.kinds) {
        const PointSet& points = header.points(of_kind.kind);
        const std::string& name = of_kind.solution.name;
        const hsize_t total = of_kind.solution.total;
        if (lists_elements(header))
            file.allocate(name + "-idxs", h5::Type::of<std::int64_t>(), {total});
        file.allocate(name + "-parts", h5::Type::of<std::int32_t>(), {total});
        file.allocate(name, real, {total, header.fields.size(), points.points.size()});
        file.write_attribute(name, "pts", h5::Type::of<double>(), sizes_of(points),
                             points.coordinates().data());
    }
    for (const RealRows& extra : rows.extras)
        file.allocate(extra.name, real, {extra.total, extra.width});
    if (const PointSet& points = rows.part->points; header.is_adapted)
        file.write(highest_points_path(*points.shape), h5::Type::of<double>(), sizes_of(points),
                   points.coordinates().data());
}

// Writes everything but the rows, and allocates the space for those.
void write_skeleton(h5::File& file, const SnapshotHeader& header, const std::vector<PartRows>& all,
                    const std::optional<AdaptationRows>& adaptation) {
    const std::int64_t uniform_format = header.is_tensor() ? kTensorFormat : kUniformFormat;
    h5::write_provenance(file, header.mesh_uuid, adaptation ? kFormat : uniform_format);
    const std::string statistics = statistics_of(header);
    file.write_text("stats", statistics);
    file.write_text("config", header.resolved_config);
    file.write_text("config-0", header.resolved_config);
    file.write_text("hexflux/config", header.source_config);
    file.write_text("hexflux/config-file", header.config_file);
    for (const auto& [name, values] : header.state.records) file.write(name, values);
    std::uint64_t of_values = 0;
    for (const PartRows& rows : all) {
        for (const KindRows& of_kind : rows.kinds) of_values += of_kind.solution.checksum;
        for (const RealRows& extra : rows.extras) of_values += extra.checksum;
    }
    std::vector checksums{checksum(header, statistics), of_values};
    if (adaptation) checksums.push_back(adaptation->checksum);
    file.write(kChecksums, checksums);

    for (const PartRows& rows : all) allocate_part(file, header, rows);
    if (!adaptation) return;
    file.write_scalar(kHighestOrderName, static_cast<std::uint8_t>(header.order));
    file.allocate(kOrders, h5::Type::of<std::int8_t>(), {adaptation->total});
    if (header.is_refined) file.allocate(kLeaves, leaf_type(), {adaptation->total});
}

void write_reals(h5::File& file, const RealRows& rows, Precision precision) {
    const h5::Type real = real_type(precision);
    const size_t count = rows.values.size() / rows.width;
    if (precision == Precision::float64)
        return file.write_rows(rows.name, real, rows.first, count, rows.values.data());
    const size_t most = 1 + kValuesNarrowedAtOnce / rows.width;
    for (size_t done = 0; done < count; done += most) {
        const size_t piece = std::min(most, count - done);
        const double* wide = &rows.values[done * rows.width];
        const std::vector<float> narrow(wide, wide + piece * rows.width);
        file.write_rows(rows.name, real, rows.first + done, piece, narrow.data());
    }
}

void write_part(h5::File& file, const SnapshotHeader& header, const PartRows& rows) {
    for (const RealRows& extra : rows.extras) write_reals(file, extra, header.precision);
    for (const auto& [kind, solution, numbers, ranks] : rows.kinds) {
        write_reals(file, solution, header.precision);
        file.write_rows(solution.name + "-parts", h5::Type::of<std::int32_t>(), solution.first,
                        ranks.size(), ranks.data());
        if (lists_elements(header))
            file.write_rows(solution.name + "-idxs", h5::Type::of<std::int64_t>(), solution.first,
                            numbers.size(), numbers.data());
    }
}

void write_adaptation(h5::File& file, const SnapshotHeader& header, const AdaptationRows& rows) {
    const auto& [indices, orders, leaves] = rows.slice;
    file.write_rows(kOrders, h5::Type::of<std::int8_t>(), rows.first, orders.size(), orders.data());
    if (header.is_refined)
        file.write_rows(kLeaves, leaf_type(), rows.first, leaves.size(), leaves.data());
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
    std::optional<AdaptationRows> adaptation;
    if (header.is_adapted) adaptation = adaptation_rows(comm, snapshot);
    std::vector<PartRows> all;
    std::int64_t first_index = header.elements();
    for (size_t i = header.parts.size(); i-- > 0;) {
        SnapshotPart& part = header.parts[i];
        first_index -= part.elements;
        PartRows rows = take_part(comm, snapshot, part, first_index);
        std::int64_t held = 0;
        for (const KindRows& of_kind : rows.kinds)
            held += static_cast<std::int64_t>(of_kind.solution.total);
        header.partial = header.partial || held < part.elements;
        part.elements = held;
        if (held > 0) all.push_back(std::move(rows));
    }

    // One rank creates the file and reserves its space, so that a full disk fails there, where the
    // error can be reported, and not inside a collective call.
    std::optional<PendingFile> pending;
    std::string temporary;
    comm.on_root([&] {
        temporary = pending.emplace(path, mark).path().string();
        h5::File file = h5::File::create(temporary, path);
        write_skeleton(file, header, all, adaptation);
        file.close();
        pending->reserve();
    });
    comm.broadcast(temporary);

    h5::File file = h5::File::open_parallel(temporary, path, comm);
    comm.together([&] {
        for (const PartRows& rows : all) write_part(file, header, rows);
        if (adaptation) write_adaptation(file, header, *adaptation);
    });
    file.flush();
    comm.together([&] { file.close(); });
    comm.on_root([&] { pending.value().commit(); });
}

}  // namespace hexflux
