#include "hexflux/io/snapshot.hpp"

#include <algorithm>
#include <regex>

#include "hexflux/config/ini.hpp"
#include "hexflux/core/hash.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/hdf5/file.hpp"
#include "hexflux/hdf5/provenance.hpp"
#include "hexflux/parallel/route.hpp"

namespace hexflux {

namespace {

constexpr std::int64_t kFormat = 1;
constexpr std::string_view kStatistics = "solver-time-integrator";
constexpr const char* kChecksums = "hexflux/checksums";

std::string dataset_of(const SnapshotHeader& header, int dims) {
    return fmt::format("soln/p{}-{}", header.points.size() - 1, element_name(dims));
}
size_t width_of(const SnapshotHeader& header, int dims) {
    return header.fields.size() * power(static_cast<int>(header.points.size()), dims);
}

// A sum over elements, so that any ranks may compute it.
std::uint64_t checksum(const Communicator& comm, const std::vector<double>& slice, size_t width,
                       std::int64_t first) {
    std::uint64_t sum = 0;
    for (size_t i = 0; i * width < slice.size(); ++i)
        sum += hash_bytes(std::as_bytes(std::span(slice).subspan(i * width, width)), first + i);
    return comm.sum(sum);
}

std::uint64_t checksum(const SnapshotHeader& header, const std::string& statistics) {
    std::uint64_t sum = hash_text(join({header.mesh_uuid, statistics, header.resolved_config,
                                        header.source_config, header.config_file}));
    for (const auto& [name, values] : header.state.records)
        sum = hash_bytes(std::as_bytes(std::span(values)), hash_text(name, sum));
    return hash_bytes(std::as_bytes(std::span(header.points)), sum);
}

std::string statistics_of(const SnapshotHeader& header) {
    const RunState& state = header.state;
    return fmt::format(
        "[data]\nfields = {}\nprefix = soln\n\n[{}]\ntcurr = {}\nwall-time = {}\nnsteps = "
        "{}\nnacptsteps = {}\nnrjctsteps = {}\nnfevals = {}\n\n",
        join(header.fields, ","), kStatistics, state.time, header.wall_seconds,
        state.accepted + state.rejected, state.accepted, state.rejected, state.right_hand_sides);
}

// Everything but the solution, whose space is set aside.
void write_skeleton(h5::File& file, const Mesh& mesh, const SnapshotHeader& header,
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

    const std::string name = dataset_of(header, mesh.dims());
    const auto elements = static_cast<hsize_t>(mesh.total);
    const hsize_t points = width_of(header, mesh.dims()) / header.fields.size();
    file.allocate(name + "-parts", h5::Type::of<std::int32_t>(), {elements});
    file.allocate(name, real, {elements, header.fields.size(), points});
    file.write_attribute(name, "pts", h5::Type::of<double>(),
                         {points, static_cast<hsize_t>(mesh.dims())},
                         tensor_points(header.points, mesh.dims()).data());
}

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
    if (value("data", "prefix") != "soln")
        throw InputError("{} holds '{}' data, and not a solution", path.string(),
                         excerpt(value("data", "prefix")));
    header.fields = split(value("data", "fields"), ',');
    header.state = {*time, count("nacptsteps"), count("nrjctsteps"), count("nfevals")};
}

void read_shape(const h5::File& file, const Path& path, SnapshotHeader& header) {
    static const std::regex whole(R"(p(\d\d?)-(quad|hex)(-parts)?)");
    int order = 0;
    for (const std::string& name : file.children("soln")) {
        std::smatch match;
        if (!std::regex_match(name, match, whole))
            throw InputError(
                "{} holds '{}': it is of part of a mesh, or of elements other than quads and hexes",
                path.string(), excerpt(name));
        order = std::stoi(match[1]);
        header.dims = match[2] == "quad" ? 2 : 3;
    }
    header.points.resize(order + 1);
    const std::string name = dataset_of(header, header.dims);
    const h5::Shape shape = file.shape(name);
    const std::vector<double> points = file.read_attribute(name, "pts");
    if (shape.size() != 3 || shape[1] != header.fields.size() ||
        shape[1] * shape[2] != width_of(header, header.dims) ||
        points.size() != shape[2] * header.dims) {
        throw InputError("{} is damaged: {} has the wrong shape", path.string(), name);
    }
    for (size_t i = 0; i < header.points.size(); ++i) header.points[i] = points[i * header.dims];
    header.elements = static_cast<std::int64_t>(shape[0]);
    header.precision =
        file.value_bytes(name) == sizeof(float) ? Precision::single : Precision::dual;
}

}  // namespace

void write_snapshot(const Communicator& comm, const Mesh& mesh, const SnapshotHeader& header,
                    std::vector<double> values, const Path& path) {
    if (comm.any(!std::ranges::all_of(values, [](double value) { return std::isfinite(value); }))) {
        throw BlowUpError("the solution is not finite at t = {}, so {} was not written",
                          header.state.time, path.string());
    }
    const size_t width = width_of(header, mesh.dims());
    const std::int64_t first = Slices(mesh.total, comm.size()).begin(comm.rank());
    const SliceAccess slices(comm, mesh.total, mesh.indices);
    const std::vector<std::int32_t> parts =
        slices.store(std::vector<std::int32_t>(mesh.size(), comm.rank()));
    if (comm.size() > 1) values = slices.store(values, width);
    const std::uint64_t data_checksum = checksum(comm, values, width, first);
    const bool single = header.precision == Precision::single;
    const h5::Type real = single ? h5::Type::of<float>() : h5::Type::of<double>();
    const std::vector<float> narrow =
        single ? std::vector<float>(values.begin(), values.end()) : std::vector<float>();

    // One rank lays out the file and claims its space, so a full disk is met there, where the
    // error can be reported, and not inside a collective call.
    std::optional<PendingFile> pending;
    std::string temporary;
    comm.on_root([&] {
        temporary = pending.emplace(path).path().string();
        h5::File file = h5::File::create(temporary, path);
        write_skeleton(file, mesh, header, real, data_checksum);
        file.close();
        pending->reserve();
    });
    comm.broadcast(temporary);
    h5::File file = h5::File::share(temporary, path, comm);
    comm.together([&] {
        const std::string name = dataset_of(header, mesh.dims());
        file.write_rows(name, real, first, parts.size(),
                        single ? static_cast<const void*>(narrow.data()) : values.data());
        file.write_rows(name + "-parts", h5::Type::of<std::int32_t>(), first, parts.size(),
                        parts.data());
    });
    file.flush();
    comm.together([&] { file.close(); });
    comm.on_root([&] { pending.value().commit(); });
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
                // PyFR's records may be in a form that only HDF5 2 reads.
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
                                         const SnapshotHeader& header, const Path& path) {
    if (header.mesh_uuid != mesh.uuid || header.elements != mesh.total ||
        header.dims != mesh.dims()) {
        throw InputError(
            "{} belongs to another mesh: it has {} with the uuid {}, and {} has {} with {}{}",
            path.string(), counted(header.elements, "element"), excerpt(header.mesh_uuid),
            mesh.file, mesh.total, mesh.uuid,
            header.ours || mesh.file.ends_with(".pyfrm")
                ? ""
                : ". PyFR reorders elements when it imports a mesh, so its snapshots need its "
                  ".pyfrm file");
    }
    const size_t width = width_of(header, mesh.dims());
    const Slices slices(mesh.total, comm.size());
    std::vector<double> slice(slices.count(comm.rank()) * width);
    std::optional<std::uint64_t> stored;
    comm.together([&] {
        const h5::File file = h5::File::read(path);
        stored = stored_checksum(file, 1);
        file.read_rows(dataset_of(header, mesh.dims()), h5::Type::of<double>(),
                       slices.begin(comm.rank()), slices.count(comm.rank()), slice.data());
    });
    if (stored && *stored != checksum(comm, slice, width, slices.begin(comm.rank())))
        throw damaged(path, "its solution");
    return comm.size() == 1 ? slice
                            : SliceAccess(comm, mesh.total, mesh.indices).fetch(slice, width);
}

}  // namespace hexflux
