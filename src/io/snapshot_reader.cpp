#include <algorithm>
#include <cmath>

#include "hexflux/config/ini.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/hdf5/provenance.hpp"
#include "hexflux/hdf5/pyfr_file.hpp"
#include "hexflux/mesh/element_access.hpp"
#include "hexflux/mesh/formats/pyfrm.hpp"
#include "snapshot_layout.hpp"

namespace hexflux {

using namespace pyfrs;

namespace {

void read_statistics(const std::string& text, const Path& path, SnapshotHeader& header) {
    Faults ignored;
    Ini ini(text, path.string(), ignored);
    const auto count = [&](std::string_view key) {
        return static_cast<std::int64_t>(
            std::clamp(parse_number(ini.value(kStatistics, key)).value_or(0), 0.0, 1e18));
    };
    const auto time = parse_number(ini.value(kStatistics, "tcurr"));
    if (!time || !std::isfinite(*time))
        throw InputError("{} is damaged: its /stats give no time", path.string());
    header.kind = ini.value("data", "prefix");
    header.time_range = ini.value("tavg", "range");
    header.average_section = ini.value("tavg", "cfg-section");
    if (const std::string fields = ini.value("data", "fields"); !fields.empty())
        header.fields = split(fields, ',');
    header.state = {*time, count("nacptsteps"), count("nrjctsteps"),
                    std::max(count("nfevals"), count("nrhsevals"))};
    header.wall_seconds = parse_number(ini.value(kStatistics, "wall-time")).value_or(0);
    ini.remove("data");
    ini.remove(kStatistics);
    header.more_statistics = ini.text();
}

std::string stored_uuid(const h5::File& file) {
    return file.read_text(is_early_snapshot(file) ? "mesh_uuid" : "mesh-uuid");
}

/// A dataset that has a row for each element of one shape.
struct ExtraDataset {
    std::string name;
    std::string path;
    size_t width;
};

std::vector<ExtraDataset> extra_datasets(const h5::File& file, const SnapshotHeader& header,
                                         const Shape& shape, const Path& path) {
    std::vector<ExtraDataset> datasets;
    for (const std::string& name : file.has(kExtras) ? file.children(kExtras) : Names{}) {
        const h5::Shape sizes = file.shape(extra_path(header, name, shape));
        if (sizes.size() != 2 || sizes[1] == 0) throw damaged(path, name);
        datasets.push_back({name, extra_path(header, name, shape), sizes[1]});
    }
    return datasets;
}

/// Some rows of one dataset of the solution, and the place of each among the elements being read.
struct WantedRows {
    std::vector<hsize_t> rows = {};
    std::vector<size_t> places = {};

    /// Puts each row of `width` values at the start of its element's `room` in `padded`.
    void read(const h5::File& file, const StoredSolution& solution, size_t width, size_t room,
              std::span<double> padded) const {
        if (rows.size() * width == padded.size()) return solution.read(file, rows, padded.data());
        std::vector<double> values(rows.size() * width);
        solution.read(file, rows, values.data());
        for (size_t i = 0; i < rows.size(); ++i)
            std::copy_n(&values[i * width], width, &padded[places[i] * room]);
    }
};

/// The elements of one shape in a rank's slice of the mesh.
struct SlicePart {
    const MeshPart* part;
    std::vector<std::int64_t> indices;
    std::vector<std::int8_t> orders;
    std::map<int, WantedRows> by_order = {};
};

// A dataset's rows are in order of index, so a rank's follow those of the ranks before it.
SlicePart slice_part(const Communicator& comm, const Mesh& mesh, const MeshPart& part,
                     const SnapshotHeader& header, const Path& path) {
    const Slices slices(mesh.total, comm.size());
    const auto start_of = [&](int rank) {
        return std::clamp(slices.begin(rank), part.first_index, part.first_index + part.total);
    };
    const std::int64_t first = start_of(comm.rank());
    const std::int64_t count = start_of(comm.rank() + 1) - first;
    SlicePart slice{&part, counted_from(first, count),
                    std::vector(count, static_cast<std::int8_t>(header.order))};
    if (header.is_adapted)
        comm.together(
            [&] { slice.orders = read_adaptation(h5::read_pyfr(path), slice.indices).orders; });
    std::vector<std::int64_t> counts(header.order + 1);
    for (int order = 0; order <= header.order; ++order)
        counts[order] = std::ranges::count(slice.orders, order);
    std::vector<std::int64_t> next_rows = comm.sums_before(counts);
    counts = comm.sums(counts);
    for (const auto& [order, rows] : header.part(*part.shape)->of_order) {
        if (counts[order] != rows)
            throw InputError("{} is damaged: its orders do not match its solution", path.string());
    }
    for (size_t i = 0; i < slice.orders.size(); ++i) {
        WantedRows& wanted = slice.by_order[slice.orders[i]];
        wanted.rows.push_back(next_rows[slice.orders[i]]++);
        wanted.places.push_back(i);
    }
    return slice;
}

// Appends room for a slice's elements to a field, and returns it.
std::span<double> extend(ElementField& field, const SlicePart& slice, size_t width) {
    field.widths.emplace(*slice.part->shape, width);
    field.values.resize(field.values.size() + slice.indices.size() * width);
    return std::span(field.values).last(slice.indices.size() * width);
}

// These append a slice's values, and return their checksum.
std::uint64_t read_solution_of(const SlicePart& slice, const h5::File& file, const Mesh& mesh,
                               const SnapshotHeader& header, ElementField& field) {
    const Shape& shape = *slice.part->shape;
    const size_t room = header.width(shape);
    const std::span<double> padded = extend(field, slice, room);
    for (const auto& [order, wanted] : slice.by_order) {
        const ElementKind kind{&shape, order};
        wanted.read(file, *StoredSolution::open(file, header, kind, mesh), header.width(kind), room,
                    padded);
    }
    return checksum(padded, slice.indices,
                    [&](size_t i) { return header.width({&shape, slice.orders[i]}); });
}

std::uint64_t read_extra_of(const SlicePart& slice, const h5::File& file,
                            const ExtraDataset& dataset, ElementField& field) {
    const std::span<double> rows = extend(field, slice, dataset.width);
    if (rows.empty()) return 0;
    file.read_rows(dataset.path, h5::Type::of<double>(), slice.indices[0] - slice.part->first_index,
                   slice.indices.size(), rows.data());
    return checksum(rows, slice.indices);
}

std::uint64_t checksum_in_pieces(const h5::File& file, const std::string& dataset, size_t width,
                                 std::span<const std::int64_t> indices) {
    constexpr size_t kValuesInPiece = size_t{1} << 20;
    const size_t most = 1 + kValuesInPiece / width;
    std::uint64_t sum = 0;
    for (size_t first = 0; first < indices.size(); first += most) {
        const size_t count = std::min(most, indices.size() - first);
        std::vector<double> values(count * width);
        file.read_rows(dataset, h5::Type::of<double>(), first, count, values.data());
        sum += checksum(values, indices.subspan(first, count));
    }
    return sum;
}

}  // namespace

SnapshotLabel read_snapshot_label(const Path& path) {
    const h5::File file = h5::read_pyfr(path);
    SnapshotHeader header;
    read_statistics(file.read_text("stats"), path, header);
    return {stored_uuid(file), file.read_text("config"), header.state.time};
}

SnapshotHeader read_snapshot_header(const Path& path) {
    const h5::File file = h5::read_pyfr(path);
    if (file.has("eles") || is_early_pyfrm(file))
        throw InputError("{} is a mesh, and not a snapshot", path.string());
    if (!is_early_snapshot(file)) h5::require_known_format(file, path.string(), kFormat);
    SnapshotHeader header{.mesh_uuid = stored_uuid(file),
                          .resolved_config = file.read_text("config"),
                          .ours = file.has("hexflux")};
    const std::string statistics = file.read_text("stats");
    read_statistics(statistics, path, header);
    describe_stored_solution(file, path, header);
    if (header.ours) {
        header.source_config = file.read_text("hexflux/config");
        header.config_file = file.read_text("hexflux/config-file");
    }
    for (const std::string group : {"intg", "bcs", "hexflux/state"}) {
        for (const std::string& child : file.has(group) ? file.children(group) : Names{}) {
            const std::string name = fmt::format("{}/{}", group, child);
            try {
                header.state.records[name] = file.read_numbers(name);
            } catch (const InputError&) {
                // PyFR's controllers may keep more than numbers.
                if (header.ours) throw;
                warn("{}: /{} is not read, so that controller starts afresh", path.string(), name);
            }
        }
    }
    if (const auto stored = stored_checksum(file, Checksum::header);
        stored && *stored != checksum(header, statistics))
        throw damaged(path, "its header");
    return header;
}

std::vector<double> read_snapshot_values(const Communicator& comm, const Mesh& mesh,
                                         const SnapshotHeader& header, const Path& path,
                                         ElementFields& extras) {
    comm.together([&] { require_same_mesh(header, mesh, path); });
    if (header.elements() != mesh.total)
        throw InputError("{} holds only a region of the mesh, so a run cannot restart from it",
                         path.string());
    std::vector<SlicePart> slices;
    slices.reserve(mesh.parts.size());
    for (const MeshPart& part : mesh.parts)
        slices.push_back(slice_part(comm, mesh, part, header, path));
    ElementFields fields;  // The solution is the one without a name.
    std::optional<std::uint64_t> stored;
    std::uint64_t found = 0;
    comm.together([&] {
        const h5::File file = h5::read_pyfr(path);
        stored = stored_checksum(file, Checksum::values);
        for (const SlicePart& slice : slices) {
            found += read_solution_of(slice, file, mesh, header, fields[""]);
            for (const ExtraDataset& extra : extra_datasets(file, header, *slice.part->shape, path))
                found += read_extra_of(slice, file, extra, fields[extra.name]);
        }
    });
    found = comm.sum(found);
    if (stored && *stored != found) throw damaged(path, "its solution");
    for (auto& entry : fields) {
        ElementField& field = entry.second;
        if (comm.size() > 1)
            field.values = ElementAccess(comm, mesh).fetch(field.values, [&](const Shape& shape) {
                return field.widths[shape];
            });
        if (!entry.first.empty()) extras[entry.first] = std::move(field);
    }
    return std::move(fields[""].values);
}

SnapshotReader::SnapshotReader(const Path& path, const Mesh& mesh)
    : header_(read_snapshot_header(path)), file_(h5::read_pyfr(path)) {
    require_same_mesh(header_, mesh, path);
    for (const SnapshotPart& part : header_.parts) {
        for (const auto& [order, count] : part.of_order)
            rows_.push_back(find_rows({&part.shape(), order}, count, mesh, path));
    }
    if (const auto stored = stored_checksum(file_, Checksum::values)) verify(*stored, path);
    for (int element = 0; header_.is_adapted && element < mesh.size(); ++element) {
        const std::optional<int> order = order_of(mesh.shape_of(element), mesh.indices[element]);
        if (order ? *order != mesh.order_of(element, header_.order) : !header_.partial)
            throw InputError("{} is damaged: its orders do not match its solution", path.string());
    }
}

std::vector<std::int64_t> SnapshotReader::Rows::indices() const {
    return listed.empty() ? counted_from(first_index, count) : listed;
}

std::optional<hsize_t> SnapshotReader::Rows::row_of(std::int64_t index) const {
    if (listed.empty()) return index - first_index;
    const auto found = std::ranges::lower_bound(listed, index);
    if (found == listed.end() || *found != index) return std::nullopt;
    return found - listed.begin();
}

SnapshotReader::Rows SnapshotReader::find_rows(ElementKind kind, std::int64_t count,
                                               const Mesh& mesh, const Path& path) const {
    const MeshPart& of_mesh = mesh.part(*kind.shape);
    Rows rows{kind, StoredSolution::open(file_, header_, kind, mesh), of_mesh.first_index, count};
    if (count == of_mesh.total) return rows;
    rows.listed = rows.solution->listed_elements(file_);
    if (std::ssize(rows.listed) != count)
        throw InputError("{} is damaged: its list of {} has the wrong size", path.string(),
                         kind.shape->plural);
    if (!std::ranges::is_sorted(rows.listed))
        throw InputError("{} is damaged: its elements are out of order", path.string());
    if (rows.listed.front() < 0 || rows.listed.back() >= of_mesh.total)
        throw InputError("{} is damaged: it lists {} that its mesh lacks", path.string(),
                         kind.shape->plural);
    for (std::int64_t& number : rows.listed) number += rows.first_index;
    return rows;
}

void SnapshotReader::verify(std::uint64_t stored, const Path& path) const {
    std::uint64_t found = 0;
    for (const SnapshotPart& part : header_.parts) {
        std::vector<std::int64_t> of_shape;
        for (const Rows& rows : rows_) {
            if (*rows.kind.shape != part.shape()) continue;
            const std::vector<std::int64_t> indices = rows.indices();
            found += checksum_in_pieces(file_, header_.dataset(rows.kind), header_.width(rows.kind),
                                        indices);
            std::ranges::inplace_merge(
                of_shape, of_shape.insert(of_shape.end(), indices.begin(), indices.end()));
        }
        for (const ExtraDataset& extra : extra_datasets(file_, header_, part.shape(), path))
            found += checksum_in_pieces(file_, extra.path, extra.width, of_shape);
    }
    if (stored != found) throw damaged(path, "its solution");
}

std::optional<int> SnapshotReader::order_of(const Shape& shape, std::int64_t index) const {
    for (const Rows& rows : rows_) {
        if (*rows.kind.shape == shape && rows.row_of(index)) return rows.kind.order;
    }
    return std::nullopt;
}

std::vector<double> SnapshotReader::read(const Shape& shape,
                                         const std::vector<std::int64_t>& indices) const {
    const size_t room = header_.width(shape);
    std::vector<double> padded(indices.size() * room);
    for (const Rows& held : rows_) {
        if (*held.kind.shape != shape) continue;
        WantedRows wanted;
        for (size_t i = 0; i < indices.size(); ++i) {
            const std::optional<hsize_t> row = held.row_of(indices[i]);
            if (!row) continue;
            wanted.rows.push_back(*row);
            wanted.places.push_back(i);
        }
        if (!wanted.rows.empty())
            wanted.read(file_, *held.solution, header_.width(held.kind), room, padded);
    }
    return padded;
}

}  // namespace hexflux
