#include <algorithm>
#include <cmath>
#include <numeric>
#include <regex>

#include "hexflux/config/ini.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/hdf5/provenance.hpp"
#include "hexflux/parallel/route.hpp"
#include "snapshot_layout.hpp"

namespace hexflux {

using namespace pyfrs;

namespace {

InputError damaged(const Path& path, std::string_view part) {
    return InputError(
        "{} is damaged: {} does not match its checksum. If you changed it on purpose, delete /{} "
        "from it",
        path.string(), part, kChecksums);
}

std::optional<std::uint64_t> stored_checksum(const h5::File& file, int which) {
    if (!file.has(kChecksums)) return std::nullopt;
    std::uint64_t value = 0;
    file.read_rows(kChecksums, h5::Type::of<std::uint64_t>(), which, 1, &value);
    return value;
}

void read_statistics(const std::string& text, const Path& path, SnapshotHeader& header) {
    Faults ignored;
    Ini ini(text, path.string(), ignored);
    const auto value = [&](std::string_view section, std::string_view key) {
        const IniEntry* entry =
            ini.find(section) != nullptr ? ini.find(section)->find(key) : nullptr;
        return entry != nullptr ? entry->value : "";
    };
    const auto count = [&](std::string_view key) {
        return static_cast<std::int64_t>(
            std::clamp(parse_number(value(kStatistics, key)).value_or(0), 0.0, 1e18));
    };
    const auto time = parse_number(value(kStatistics, "tcurr"));
    if (!time || !std::isfinite(*time))
        throw InputError("{} is damaged: its /stats give no time", path.string());
    header.kind = value("data", "prefix");
    header.time_range = value("tavg", "range");
    header.average_section = value("tavg", "cfg-section");
    header.fields = split(value("data", "fields"), ',');
    header.state = {*time, count("nacptsteps"), count("nrjctsteps"), count("nfevals")};
}

void read_shape(const h5::File& file, const Path& path, SnapshotHeader& header) {
    static const std::regex whole(R"(p(\d\d?)-(quad|hex)(-parts|-idxs)?)");
    int order = 0;
    for (const std::string& name : file.children(header.kind)) {
        std::smatch match;
        if (!std::regex_match(name, match, whole))
            throw InputError("{} holds '{}': it is of elements other than quads and hexes",
                             path.string(), excerpt(name));
        order = std::stoi(match[1]);
        header.dims = match[2] == "quad" ? 2 : 3;
        header.partial = header.partial || match[3] == "-idxs";
    }
    header.points.resize(order + 1);
    const std::string name = header.dataset();
    const h5::Shape shape = file.shape(name);
    const std::vector<double> points = file.read_attribute(name, "pts");
    if (shape.size() != 3 || shape[1] != header.fields.size() ||
        shape[1] * shape[2] != header.width() || points.size() != shape[2] * header.dims) {
        throw InputError("{} is damaged: {} has the wrong shape", path.string(), name);
    }
    for (size_t i = 0; i < header.points.size(); ++i) header.points[i] = points[i * header.dims];
    header.elements = static_cast<std::int64_t>(shape[0]);
    header.precision =
        file.value_bytes(name) == sizeof(float) ? Precision::float32 : Precision::float64;
}

void require_same_mesh(const SnapshotHeader& header, const Mesh& mesh, const Path& path) {
    if (header.mesh_uuid == mesh.uuid && header.dims == mesh.dims() &&
        (header.partial || header.elements == mesh.total))
        return;
    throw InputError(
        "{} belongs to another mesh: it has {} with the uuid {}, and {} has {} with {}{}",
        path.string(), counted(header.elements, "element"), excerpt(header.mesh_uuid), mesh.file,
        mesh.total, mesh.uuid,
        header.ours || mesh.file.ends_with(".pyfrm")
            ? ""
            : ". PyFR reorders elements when it imports a mesh, so its snapshots need its "
              ".pyfrm file");
}

// The width of each dataset that has a row for each element.
std::map<std::string, size_t> element_datasets(const h5::File& file, const SnapshotHeader& header,
                                               const Path& path) {
    std::map<std::string, size_t> widths{{header.dataset(), header.width()}};
    for (const std::string& name : file.has(kExtras) ? file.children(kExtras) : Names{}) {
        const h5::Shape shape = file.shape(extra_path(name));
        if (shape.size() != 2 || shape[1] == 0) throw damaged(path, name);
        widths[extra_path(name)] = shape[1];
    }
    return widths;
}

std::vector<std::int64_t> counted_from(std::int64_t first, std::int64_t count) {
    std::vector<std::int64_t> numbers(count);
    std::iota(numbers.begin(), numbers.end(), first);
    return numbers;
}

}  // namespace

SnapshotLabel read_snapshot_label(const Path& path) {
    const h5::File file = h5::File::read(path);
    SnapshotHeader header;
    read_statistics(file.read_text("stats"), path, header);
    return {file.read_text("mesh-uuid"), file.read_text("config"), header.state.time};
}

SnapshotHeader read_snapshot_header(const Path& path) {
    const h5::File file = h5::File::read(path);
    if (file.has("eles")) throw InputError("{} is a mesh, and not a snapshot", path.string());
    h5::require_known_format(file, path.string(), kFormat);
    SnapshotHeader header{.mesh_uuid = file.read_text("mesh-uuid"),
                          .resolved_config = file.read_text("config"),
                          .ours = file.has("hexflux")};
    const std::string statistics = file.read_text("stats");
    read_statistics(statistics, path, header);
    read_shape(file, path, header);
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
                // PyFR's compound types may need HDF5 2, so failing to read them is not an error.
                if (header.ours) throw;
                warn("{}: this build's HDF5 cannot read /{}, so that controller starts afresh",
                     path.string(), name);
            }
        }
    }
    if (const auto stored = stored_checksum(file, 0);
        stored && *stored != checksum(header, statistics))
        throw damaged(path, "its header");
    return header;
}

std::vector<double> read_snapshot_values(const Communicator& comm, const Mesh& mesh,
                                         const SnapshotHeader& header, const Path& path,
                                         ElementFields& extras) {
    require_same_mesh(header, mesh, path);
    const Slices slices(mesh.total, comm.size());
    const std::int64_t first = slices.begin(comm.rank());
    const std::int64_t count = slices.count(comm.rank());
    ElementFields fields;
    std::optional<std::uint64_t> stored;
    comm.together([&] {
        const h5::File file = h5::File::read(path);
        stored = stored_checksum(file, 1);
        for (const auto& [name, width] : element_datasets(file, header, path)) {
            fields[name] = {width, std::vector<double>(count * width)};
            file.read_rows(name, h5::Type::of<double>(), first, count, fields[name].values.data());
        }
    });
    std::uint64_t found = 0;
    for (auto& [name, field] : fields) {
        found += comm.sum(checksum(field.values, counted_from(first, count)));
        if (comm.size() > 1)
            field.values =
                SliceAccess(comm, mesh.total, mesh.indices).fetch(field.values, field.width);
        if (name != header.dataset()) extras[name.substr(extra_path("").size())] = std::move(field);
    }
    if (stored && *stored != found) throw damaged(path, "its solution");
    return std::move(fields[header.dataset()].values);
}

SnapshotReader::SnapshotReader(const Path& path, const Mesh& mesh)
    : header_(read_snapshot_header(path)), file_(h5::File::read(path)) {
    require_same_mesh(header_, mesh, path);
    if (header_.partial) {
        indices_.resize(header_.elements);
        file_.read_rows(header_.dataset() + "-idxs", h5::Type::of<std::int64_t>(), 0,
                        indices_.size(), indices_.data());
        if (!std::ranges::is_sorted(indices_))
            throw InputError("{} is damaged: its elements are out of order", path.string());
    }
    const auto stored = stored_checksum(file_, 1);
    if (!stored) return;
    constexpr size_t kValuesInPiece = size_t{1} << 20;
    std::uint64_t found = 0;
    for (const auto& [name, width] : element_datasets(file_, header_, path)) {
        const auto piece = static_cast<std::int64_t>(1 + kValuesInPiece / width);
        for (std::int64_t first = 0; first < header_.elements; first += piece) {
            std::vector<std::int64_t> indices =
                counted_from(first, std::min(piece, header_.elements - first));
            std::vector<double> values(indices.size() * width);
            file_.read_rows(name, h5::Type::of<double>(), first, indices.size(), values.data());
            if (header_.partial) std::copy_n(&indices_[first], indices.size(), indices.begin());
            found += checksum(values, indices);
        }
    }
    if (*stored != found) throw damaged(path, "its solution");
}

bool SnapshotReader::holds(std::int64_t index) const {
    return !header_.partial || std::ranges::binary_search(indices_, index);
}

std::vector<double> SnapshotReader::read(const std::vector<std::int64_t>& indices) const {
    std::vector<hsize_t> rows;
    rows.reserve(indices.size());
    for (const std::int64_t index : indices)
        rows.push_back(
            header_.partial ? std::ranges::lower_bound(indices_, index) - indices_.begin() : index);
    std::vector<double> values(rows.size() * header_.width());
    file_.read_rows(header_.dataset(), rows, values.data());
    return values;
}

}  // namespace hexflux
