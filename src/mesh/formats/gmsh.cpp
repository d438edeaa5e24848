#include "hexflux/mesh/formats/gmsh.hpp"

#include <memory>
#include <unordered_map>

#include <archive.h>
#include <archive_entry.h>

#include "hexflux/mesh/formats/gmsh_cursor.hpp"

namespace hexflux {

namespace {

constexpr size_t kMostGroupsOfAnEntity = 64;

class GmshParser {
public:
    GmshParser(std::string_view content, const std::string& file) : in_(content, file) {
        mesh_.file = file;
    }

    GmshMesh parse() {
        std::string section = in_.open_section();
        for (; section == "Comments"; section = in_.open_section()) in_.skip_section();
        if (section != "MeshFormat") {
            throw InputError(
                "{} is not a mesh: expected a Gmsh .msh file, which starts with $MeshFormat, or a "
                ".pyfrm file",
                mesh_.file);
        }
        for (; !section.empty(); section = in_.open_section()) read_section(section);
        if (mesh_.cells.empty()) {
            throw InputError(
                "{}: the file ends without any elements. Either it is truncated, or it was saved "
                "before meshing",
                mesh_.file);
        }
        number_nodes();
        return std::move(mesh_);
    }

private:
    void read_section(const std::string& section) {
        if (section == "MeshFormat") {
            format();
        } else if (section == "PhysicalNames") {
            names();
        } else if (section == "PeriodicAxes") {
            periodic_axes();
        } else if (section == "Entities" && version_4_) {
            entities();
        } else if (section == "Nodes") {
            version_4_ ? node_blocks() : node_list();
        } else if (section == "Elements") {
            version_4_ ? element_blocks() : element_list();
        } else if (section == "PartitionedEntities" || section == "ParametricNodes") {
            throw in_.fault(
                "this form is not read; save the mesh unpartitioned, without parametric "
                "coordinates");
        } else {
            in_.skip_section();
            return;
        }
        in_.close_section();
    }

    void format() {
        const auto version = in_.number<double>();
        version_4_ = version == 4.1;
        if (!version_4_ && !(version >= 2 && version < 3)) {
            throw in_.fault(fmt::format(
                "version {} is not read; save the mesh with -format msh41 or msh22", version));
        }
        binary_ = in_.number<int>() != 0;
        const int word_bytes = in_.number<int>();
        in_.set_binary(binary_);
        if (binary_ && (word_bytes != 8 || in_.number<int>() != 1)) {
            throw in_.fault(
                "the binary form is that of another kind of machine; save the mesh as text");
        }
    }

    void names() {
        for (size_t left = in_.count<size_t>("names"); left > 0; --left) {
            const int dims = in_.number<int>();
            const int tag = in_.number<int>();
            mesh_.group_names[{dims, tag}] = quoted_name();
        }
    }

    std::string quoted_name() {
        std::string_view name = in_.rest_of_line();
        if (name.size() > 1 && name.front() == '"' && name.back() == '"')
            name = name.substr(1, name.size() - 2);
        return std::string(trim(name));
    }

    void periodic_axes() {
        for (size_t left = in_.count<size_t>("axes"); left > 0; --left) {
            Vec axis;
            for (double& component : axis) component = in_.number<double>();
            if (!(std::abs(norm(axis) - 1) < 1e-14))
                throw in_.fault("an axis is not a unit vector");
            mesh_.periodic_axes[lower(quoted_name())] = axis;
        }
    }

    // A group's tag is negative where the entity is reversed.
    int group_tag() {
        return std::abs(std::max(in_.number<int>(), -std::numeric_limits<int>::max()));
    }

    void entities() {
        in_.set_binary(binary_);
        std::array<size_t, 4> counts{};
        for (size_t& count : counts) count = in_.count<size_t>("entities");
        for (int dims = 0; dims < 4; ++dims) {
            for (size_t left = counts[dims]; left > 0; --left) {
                std::vector<int>& groups = entity_groups_[{dims, in_.number<int>()}];
                for (int i = 0; i < (dims == 0 ? 3 : 6); ++i) in_.number<double>();
                for (size_t i = in_.count<size_t>("groups"); i > 0; --i)
                    groups.push_back(group_tag());
                if (groups.size() > kMostGroupsOfAnEntity) {
                    throw in_.fault(
                        fmt::format("an entity is in more than {} groups", kMostGroupsOfAnEntity));
                }
                for (size_t i = dims == 0 ? 0 : in_.count<size_t>("bounding entities"); i > 0; --i)
                    in_.number<int>();
            }
        }
    }

    std::int64_t label() {
        return version_4_ || !binary_ ? in_.number<std::int64_t>() : in_.number<int>();
    }

    void position() {
        Vec& point = mesh_.points.emplace_back();
        for (double& coordinate : point) coordinate = in_.number<double>();
        if (!std::isfinite(dot(point, point))) {
            throw in_.fault(fmt::format("node {} has no finite position",
                                        node_labels_[mesh_.points.size() - 1]));
        }
    }

    void node_list() {
        const size_t count = in_.count<size_t>("nodes");
        in_.set_binary(binary_);
        for (size_t i = 0; i < count; ++i) {
            node_labels_.push_back(label());
            position();
        }
    }

    // Skips the rest of the header of $Nodes or $Elements.
    size_t block_count(std::string_view items) {
        in_.set_binary(binary_);
        const size_t blocks = in_.count<size_t>("blocks");
        in_.count<size_t>(items);
        label();
        label();
        return blocks;
    }

    void node_blocks() {
        for (size_t left = block_count("nodes"); left > 0; --left) {
            const int dims = in_.number<int>();
            in_.number<int>();
            const int parameters = in_.number<int>() != 0 ? dims : 0;
            const size_t count = in_.count<size_t>("nodes");
            for (size_t i = 0; i < count; ++i) node_labels_.push_back(label());
            for (size_t i = 0; i < count; ++i) {
                position();
                for (int k = 0; k < parameters; ++k) in_.number<double>();
            }
        }
    }

    const CellType& cell_type() {
        const int number = in_.number<int>();
        const CellType* type = find_cell_type(number);
        if (type == nullptr) {
            throw in_.fault(
                fmt::format("element type {} is not read; the mesh's order must be at most {}",
                            number, kHighestMeshOrder));
        }
        return *type;
    }

    void cell(const CellType& type, std::int64_t number, std::span<const int> groups) {
        for (const int group : groups)
            mesh_.cells.push_back({&type, number, group, mesh_.cell_nodes.size()});
        for (int i = 0; i < type.nodes; ++i) mesh_.cell_nodes.push_back(label());
    }

    void tagged_cell(const CellType& type, std::int64_t number, size_t tags) {
        const int group = tags > 0 ? group_tag() : 0;
        for (size_t i = 1; i < tags; ++i) in_.number<int>();
        cell(type, number, {&group, 1});
    }

    void element_list() {
        const size_t count = in_.count<size_t>("elements");
        in_.set_binary(binary_);
        for (size_t done = 0; done < count;) {
            if (binary_) {
                const CellType& type = cell_type();
                const size_t run = in_.count<int>("elements");
                const size_t tags = in_.count<int>("tags");
                for (size_t i = 0; i < run; ++i) tagged_cell(type, label(), tags);
                done += run;
            } else {
                const std::int64_t number = label();
                const CellType& type = cell_type();
                tagged_cell(type, number, in_.count<int>("tags"));
                ++done;
            }
        }
    }

    void element_blocks() {
        for (size_t left = block_count("elements"); left > 0; --left) {
            const int dims = in_.number<int>();
            std::vector<int> groups = entity_groups_[{dims, in_.number<int>()}];
            if (groups.empty()) groups.push_back(0);
            const CellType& type = cell_type();
            for (size_t i = in_.count<size_t>("elements"); i > 0; --i) cell(type, label(), groups);
        }
    }

    // Replaces the file's node numbers with indices.
    void number_nodes() {
        const auto count = std::ssize(node_labels_);
        bool consecutive = true;
        for (std::int64_t i = 0; i < count; ++i)
            consecutive = consecutive && node_labels_[i] == i + 1;
        std::unordered_map<std::int64_t, std::int64_t> index;
        for (std::int64_t i = 0; i < count && !consecutive; ++i) {
            const auto [entry, fresh] = index.emplace(node_labels_[i], i);
            if (!fresh && mesh_.points[entry->second] != mesh_.points[i]) {
                throw InputError("{}: node {} is given twice, at {} and at {}", mesh_.file,
                                 node_labels_[i], format_position(mesh_.points[entry->second], 3),
                                 format_position(mesh_.points[i], 3));
            }
        }
        const auto index_of = [&](std::int64_t label) -> std::int64_t {
            if (consecutive) return label >= 1 && label <= count ? label - 1 : -1;
            const auto found = index.find(label);
            return found == index.end() ? -1 : found->second;
        };
        size_t done = 0;
        for (const GmshMesh::Cell& cell : mesh_.cells) {
            for (; done < cell.first_node + cell.type->nodes; ++done) {
                const std::int64_t node = index_of(mesh_.cell_nodes[done]);
                if (node < 0) {
                    const std::string near =
                        done == cell.first_node
                            ? ""
                            : ", near " +
                                  format_position(mesh_.points[mesh_.cell_nodes[done - 1]], 3) +
                                  ",";
                    throw InputError("{}: element {}{} uses node {}, which is missing from $Nodes",
                                     mesh_.file, cell.label, near, mesh_.cell_nodes[done]);
                }
                mesh_.cell_nodes[done] = node;
            }
        }
    }

    GmshCursor in_;
    GmshMesh mesh_;
    bool version_4_ = false;
    bool binary_ = false;
    std::vector<std::int64_t> node_labels_;
    std::map<std::pair<int, int>, std::vector<int>> entity_groups_;
};

std::string decompressed(const Path& path) {
    constexpr size_t kBlock = size_t{1} << 20;
    require_readable(path);
    const std::unique_ptr<archive, decltype(&archive_read_free)> reader(archive_read_new(),
                                                                        archive_read_free);
    archive_read_support_filter_gzip(reader.get());
    archive_read_support_filter_xz(reader.get());
    archive_read_support_format_raw(reader.get());
    archive_read_support_format_empty(reader.get());
    const auto check = [&](auto status) {
        if (status >= 0) return status;
        const char* cause = archive_error_string(reader.get());
        throw InputError("{}: the compressed file is truncated or damaged ({})", path.string(),
                         cause != nullptr ? cause : "it ends early");
    };
    archive_entry* entry = nullptr;
    check(archive_read_open_filename(reader.get(), path.c_str(), kBlock));
    std::string content;
    if (check(archive_read_next_header(reader.get(), &entry)) == ARCHIVE_EOF) return content;
    std::string block(kBlock, '\0');
    while (const auto bytes = check(archive_read_data(reader.get(), block.data(), kBlock)))
        content.append(block, 0, bytes);
    return content;
}

}  // namespace

GmshMesh parse_gmsh(std::string_view content, const std::string& file) {
    return GmshParser(content, file).parse();
}

GmshMesh read_gmsh(const Path& path) {
    return parse_gmsh(decompressed(path), path.string());
}

}  // namespace hexflux
