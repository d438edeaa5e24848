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
constexpr const char* kExtras = "hexflux/fields";

std::string extra_path(const std::string& name) {
    return fmt::format("{}/{}", kExtras, name);
}

std::string dataset_of(const SnapshotHeader& header, int dims) {
    return fmt::format("{}/p{}-{}", header.kind, header.points.size() - 1, element_name(dims));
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
               "[data]\nfields = {}\nprefix = {}\n\n[{}]\ntcurr = {}\nwall-time = {}\nnsteps = "
               "{}\nnacptsteps = {}\nnrjctsteps = {}\nnfevals = {}\n\n",
               join(header.fields, ","), header.kind, kStatistics, state.time, header.wall_seconds,
               state.accepted + state.rejected, state.accepted, state.rejected,
               state.right_hand_sides) +
           header.more_statistics;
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
    if (value("data", "prefix") != header.kind)
        throw InputError("{} holds '{}' data, and not '{}'", path.string(),
                         excerpt(value("data", "prefix")), header.kind);
    header.fields = split(value("data", "fields"), ',');
    header.state = {*time, count("nacptsteps"), count("nrjctsteps"), count("nfevals")};
}

void read_shape(const h5::File& file, const Path& path, SnapshotHeader& header) {
    static const std::regex whole(R"(p(\d\d?)-(quad|hex)(-parts)?)");
    int order = 0;
    for (const std::string& name : file.children(header.kind)) {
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
                    std::vector<double> values, const Path& path, ElementFields extras) {
    if (header.kind == "soln" &&
        comm.any(!std::ranges::all_of(values, [](double value) { return std::isfinite(value); }))) {
        throw BlowUpError("the solution is not finite at t = {}, so {} was not written",
                          header.state.time, path.string());
    }
    const std::int64_t first = Slices(mesh.total, comm.size()).begin(comm.rank());
    const SliceAccess slices(comm, mesh.total, mesh.indices);
    const std::vector<std::int32_t> parts =
        slices.store(std::vector<std::int32_t>(mesh.size(), comm.rank()));
    const bool single = header.precision == Precision::single;
    const h5::Type real = single ? h5::Type::of<float>() : h5::Type::of<double>();
    const std::string name = dataset_of(header, mesh.dims());
    ElementFields datasets;
    datasets[name] = {width_of(header, mesh.dims()), std::move(values)};
    for (auto& extra : extras) datasets[extra_path(extra.first)] = std::move(extra.second);
    std::uint64_t data_checksum = 0;
    for (auto& dataset : datasets) {
        ElementField& field = dataset.second;
        if (comm.size() > 1) field.values = slices.store(field.values, field.width);
        if (single)
            std::ranges::transform(field.values, field.values.begin(),
                                   [](double value) { return static_cast<float>(value); });
        data_checksum += checksum(comm, field.values, field.width, first);
    }

    // One rank lays out the file and claims its space, so a full disk is met there, where the
    // error can be reported, and not inside a collective call.
    std::optional<PendingFile> pending;
    std::string temporary;
    comm.on_root([&] {
        temporary = pending.emplace(path).path().string();
        h5::File file = h5::File::create(temporary, path);
        write_skeleton(file, mesh, header, real, data_checksum);
        for (const auto& dataset : datasets) {
            if (dataset.first != name)
                file.allocate(dataset.first, real,
                              {static_cast<hsize_t>(mesh.total), dataset.second.width});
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
            file.write_rows(dataset.first, real, first, parts.size(),
                            single ? static_cast<const void*>(narrow.data()) : wide.data());
        }
        file.write_rows(name + "-parts", h5::Type::of<std::int32_t>(), first, parts.size(),
                        parts.data());
    });
    file.flush();
    comm.together([&] { file.close(); });
    comm.on_root([&] { pending.value().commit(); });
}

SnapshotHeader read_snapshot_header(const Path& path, const std::string& kind) {
    const h5::File file = h5::File::read(path);
    if (file.has("eles")) throw InputError("{} is a mesh, and not a snapshot", path.string());
    h5::require_known_format(file, path.string(), kFormat);
    SnapshotHeader header{.mesh_uuid = file.read_text("mesh-uuid"),
                          .resolved_config = file.read_text("config"),
                          .kind = kind,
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
                                         const SnapshotHeader& header, const Path& path,
                                         ElementFields& extras) {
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
    const Slices slices(mesh.total, comm.size());
    const std::int64_t first = slices.begin(comm.rank());
    ElementField solution;
    std::vector<ElementField*> fields;
    std::optional<std::uint64_t> stored;
    comm.together([&] {
        const h5::File file = h5::File::read(path);
        const auto read = [&](const std::string& name, size_t width, ElementField& field) {
            field = {width, std::vector<double>(slices.count(comm.rank()) * width)};
            file.read_rows(name, h5::Type::of<double>(), first, slices.count(comm.rank()),
                           field.values.data());
            fields.push_back(&field);
        };
        stored = stored_checksum(file, 1);
        read(dataset_of(header, mesh.dims()), width_of(header, mesh.dims()), solution);
        for (const std::string& name : file.has(kExtras) ? file.children(kExtras) : Names{}) {
            const h5::Shape shape = file.shape(extra_path(name));
            if (shape.size() != 2 || shape[1] == 0) throw damaged(path, name);
            read(extra_path(name), shape[1], extras[name]);
        }
    });
    std::uint64_t found = 0;
    for (ElementField* field : fields) {
        found += checksum(comm, field->values, field->width, first);
        if (comm.size() > 1)
            field->values =
                SliceAccess(comm, mesh.total, mesh.indices).fetch(field->values, field->width);
    }
    if (stored && *stored != found) throw damaged(path, "its solution");
    return std::move(solution.values);
}

}  // namespace hexflux
