#include "hexflux/mesh/formats/gmsh.hpp"

#include <algorithm>
#include <unordered_map>

#include "hexflux/mesh/formats/gmsh_cursor.hpp"

namespace hexflux {

namespace {

constexpr size_t kMostGroupsOfAnEntity = 64;

constexpr std::string_view kHowToConvert =
    "convert it with gmsh FILE -save -format msh41 -o NEW.msh, or with msh22";

/// An entry of $Periodic.
struct GmshLink {
    int dims;
    std::array<int, 2> entities = {};       ///< The original and the copy.
    std::vector<double> affine = {};        ///< A 4 by 4 matrix by rows, if it is given.
    std::vector<std::int64_t> labels = {};  ///< Each copied node and its original in turn.
};

/// What a link's matrix says, in a mesh of this dimension.
FileCells::PeriodicCopy copy_by(const std::vector<double>& affine, int dims) {
    constexpr double kRoundedEntry = 1e-4;
    if (affine.size() < 12) return {};
    Rotation matrix;
    Vec offset;
    for (int i = 0; i < dims; ++i) {
        std::copy_n(&affine[4 * i], dims, matrix.rows[i].begin());
        offset[i] = affine[4 * i + 3];
    }
    for (int i = 0; i < 3; ++i) {
        const Vec normal = cross(matrix.rows[(i + 1) % 3], matrix.rows[(i + 2) % 3]);
        if (!(norm(normal - matrix.rows[i]) + std::abs(norm(normal) - 1) <= kRoundedEntry))
            return {.is_distorted = true};
    }
    Motion motion = turn_of(matrix);
    motion.offset = offset;
    // The identity only fills the place of a matrix.
    if (!motion.rotates() && norm(offset) == 0) return {};
    return {.motion = motion};
}

class GmshParser {
public:
    GmshParser(std::string_view content, const std::string& file) : in_(content, file) {
        mesh_.file = file;
        mesh_.is_from_gmsh = true;
    }

    FileCells parse() {
        if (!in_.find_section("MeshFormat")) {
            if (in_.find_section("NOD") || in_.find_section("NOE"))
                throw InputError("{} is in version 1 of Gmsh's format, which is not read; {}",
                                 mesh_.file, kHowToConvert);
            throw InputError(
                "{} is not a mesh: expected a Gmsh .msh file, which has a $MeshFormat, or a file "
                "of PyFR, CGNS, SU2, Plot3D, Abaqus or HOPR",
                mesh_.file);
        }
        // $MeshFormat says how to read the other sections, which may come in any order.
        format();
        in_.rewind();
        for (std::string section; !(section = in_.open_section()).empty();) read_section(section);
        if (mesh_.cells.empty()) {
            throw InputError(
                "{}: the file ends without any elements. Either it is truncated, or it was saved "
                "before meshing",
                mesh_.file);
        }
        number_nodes();
        assign_groups();
        find_groups_of_copies();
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
        } else if (section == "ThinWalls") {
            for (size_t left = in_.count<size_t>("names"); left > 0; --left) {
                in_.skip<int>(1);
                mesh_.stated.walls.insert(lower(quoted_name()));
            }
        } else if (section == "ReferenceChord") {
            in_.skip<size_t>(1);
            mesh_.stated.chord = {
                in_.number<double>(),
                {in_.number<double>(), in_.number<double>(), in_.number<double>()}};
        } else if (section == "BoundaryRoles") {
            for (size_t left = in_.count<size_t>("roles"); left > 0; --left) {
                const std::optional<BoundaryRole> role = role_named(in_.word());
                const std::string name = lower(quoted_name());
                if (role) mesh_.stated.roles[name] = *role;
            }
        } else if (section == "Entities" && version_4_) {
            entities();
        } else if (section == "PartitionedEntities") {
            partitioned_entities();
        } else if (section == "Periodic") {
            periodic();
        } else if (section == "Nodes") {
            version_4_ ? node_blocks() : node_list();
        } else if (section == "Elements") {
            version_4_ ? element_blocks() : element_list();
        } else if (section == "ParametricNodes") {
            throw in_.fault("this form is not read; save the mesh without parametric coordinates");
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
            throw in_.fault(fmt::format("version {:.1f} is not read; {}", version, kHowToConvert));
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

    void entities(bool are_partitioned = false) {
        if (!are_partitioned) in_.set_binary(binary_);
        std::array<size_t, 4> counts{};
        for (size_t& count : counts) count = in_.count<size_t>("entities");
        for (int dims = 0; dims < 4; ++dims) {
            for (size_t left = counts[dims]; left > 0; --left) {
                std::vector<int>& groups = entity_groups_[{dims, in_.number<int>()}];
                // The faces between partitions inherit the tags of the volume that they cut.
                const bool is_cut = are_partitioned && in_.number<int>() != dims;
                if (are_partitioned) {
                    in_.skip<int>(1);
                    in_.skip<int>(in_.count<size_t>("partitions"));
                }
                in_.skip<double>(dims == 0 ? 3 : 6);
                for (size_t i = in_.count<size_t>("groups"); i > 0; --i)
                    groups.push_back(group_tag());
                if (groups.size() > kMostGroupsOfAnEntity) {
                    throw in_.fault(
                        fmt::format("an entity is in more than {} groups", kMostGroupsOfAnEntity));
                }
                if (is_cut) groups.clear();
                in_.skip<int>(dims == 0 ? 0 : in_.count<size_t>("bounding entities"));
            }
        }
    }

    void partitioned_entities() {
        in_.set_binary(binary_);
        in_.skip<size_t>(1);
        in_.skip<int>(2 * in_.count<size_t>("ghost entities"));
        entities(true);
    }

    // In version 2 this section is always text.
    void periodic() {
        in_.set_binary(binary_ && version_4_);
        for (size_t left = in_.count<size_t>("links"); left > 0; --left) {
            GmshLink& link = links_.emplace_back(GmshLink{in_.number<int>()});
            for (const int side : {1, 0}) link.entities[side] = in_.number<int>();
            link.affine.resize(version_4_           ? in_.count<size_t>("values")
                               : in_.take("Affine") ? 16
                                                    : 0);
            for (double& value : link.affine) value = in_.number<double>();
            for (size_t i = 2 * in_.count<size_t>("nodes"); i > 0; --i)
                link.labels.push_back(in_.number<std::int64_t>());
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

    void cell(const CellType& type, std::int64_t number, int group, int entity) {
        mesh_.cells.push_back({&type, number, group, mesh_.cell_nodes.size()});
        entities_.push_back(entity);
        for (int i = 0; i < type.nodes; ++i) mesh_.cell_nodes.push_back(label());
    }

    void tagged_cell(const CellType& type, std::int64_t number, size_t tags) {
        const int group = tags > 0 ? group_tag() : 0;
        const int entity = tags > 1 ? in_.number<int>() : 0;
        in_.skip<int>(tags > 2 ? tags - 2 : 0);
        cell(type, number, group, entity);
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
            in_.skip<int>(1);
            const int entity = in_.number<int>();
            const CellType& type = cell_type();
            for (size_t i = in_.count<size_t>("elements"); i > 0; --i)
                cell(type, label(), 0, entity);
        }
    }

    void assign_groups() {
        if (version_4_) return groups_from_entities();
        // Some generators leave every physical tag 0, and put the group's number in the second.
        const int dims = mesh_.dims() - 1;
        const auto is_grouped = [&](const FileCells::Cell& cell) {
            return cell.type->dims() == dims && cell.group != 0;
        };
        if (std::ranges::any_of(mesh_.cells, is_grouped)) return;
        for (size_t i = 0; i < entities_.size(); ++i) {
            if (mesh_.cells[i].type->dims() == dims &&
                mesh_.group_names.contains({dims, entities_[i]}))
                mesh_.cells[i].group = entities_[i];
        }
    }

    void find_groups_of_copies() {
        const int dims = mesh_.dims() - 1;
        std::map<int, std::set<std::string>> groups;
        for (size_t i = 0; i < entities_.size() && !links_.empty(); ++i) {
            const FileCells::Cell& cell = mesh_.cells[i];
            if (cell.type->dims() == dims && cell.group != 0)
                groups[entities_[i]].insert(mesh_.group_of(cell));
        }
        auto copy = mesh_.periodic_copies.begin();
        for (const GmshLink& link : links_) {
            if (link.dims == dims)
                copy++->groups = {groups[link.entities[0]], groups[link.entities[1]]};
        }
    }

    void groups_from_entities() {
        const std::vector<FileCells::Cell> once = std::exchange(mesh_.cells, {});
        const std::vector<int> entities = std::exchange(entities_, {});
        for (size_t i = 0; i < once.size(); ++i) {
            const std::vector<int>& groups = entity_groups_[{once[i].type->dims(), entities[i]}];
            if (groups.empty()) mesh_.cells.push_back(once[i]);
            for (const int group : groups) mesh_.cells.emplace_back(once[i]).group = group;
            entities_.resize(mesh_.cells.size(), entities[i]);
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
        const int face_dims = mesh_.dims() - 1;
        for (const auto& [dims, entities, affine, labels] : links_) {
            if (dims != face_dims) continue;
            auto& copies = mesh_.periodic_copies.emplace_back(copy_by(affine, dims + 1)).originals;
            for (size_t i = 0; i < labels.size(); i += 2) {
                if (index_of(labels[i]) >= 0 && index_of(labels[i + 1]) >= 0)
                    copies[index_of(labels[i])] = index_of(labels[i + 1]);
            }
        }
        size_t done = 0;
        for (const FileCells::Cell& cell : mesh_.cells) {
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
    FileCells mesh_;
    bool version_4_ = false;
    bool binary_ = false;
    std::vector<std::int64_t> node_labels_;
    std::vector<int> entities_;  // Each cell's entity.
    std::vector<GmshLink> links_;
    std::map<std::pair<int, int>, std::vector<int>> entity_groups_;
};

}  // namespace

FileCells parse_gmsh(std::string_view content, const std::string& file) {
    return GmshParser(content, file).parse();
}

}  // namespace hexflux
