#include "hexflux/mesh/formats/abaqus.hpp"

#include <algorithm>
#include <utility>

#include "model.hpp"

namespace hexflux {
namespace abaqus {
namespace {

void refuse_keyword(Deck& deck, Model& /*model*/) {
    throw deck.fault(
        "this keyword changes the mesh, and is not read. Export a file that lists its nodes and "
        "elements");
}

void refuse_joining_constraints(Deck& deck, Model& /*model*/) {
    deck.read_parameters({"input", "user", "mode"});
    deck.each_row([&](const Names& row) {
        if (contains({"tie", "pin", "linear", "quadratic", "bilinear", "c biquad", "cyclsym"},
                     row[0]))
            throw deck.fault("nodes that '{}' joins are not read. Merge them, or use *TIE", row[0]);
    });
}

/// Every keyword that bears on the mesh. The rest describe an analysis.
const std::map<std::string, void (*)(Deck&, Model&)>& mesh_keywords() {
    static const std::map<std::string, void (*)(Deck&, Model&)> readers{
        {"system", read_system},
        {"node", read_nodes},
        {"ngen", generate_nodes},
        {"nfill", fill_nodes},
        {"ncopy", copy_nodes},
        {"nmap", map_nodes},
        {"element", read_elements},
        {"elgen", generate_elements},
        {"elcopy", copy_elements},
        {"nset", read_node_set},
        {"elset", read_element_set},
        {"surface", read_surface},
        {"tie", read_tie},
        {"mpc", refuse_joining_constraints},
        {"adjust", refuse_keyword},
        {"imperfection", refuse_keyword},
        {"import", refuse_keyword},
        {"manifest", refuse_keyword},
        {"parameter shape variation", refuse_keyword},
        {"symmetric model generation", refuse_keyword},
    };
    return readers;
}

/// Follows the file through its parts and its assembly of their instances.
class AssemblyReader {
public:
    AssemblyReader(Deck& deck, const std::string& file) : deck_(deck), whole_{{file}} {}

    Model read() && {
        // *PARAMETER is here so that it is not taken for an abbreviation.
        Names wanted{"part",     "end part",     "instance", "end instance",
                     "assembly", "end assembly", "parameter"};
        for (const auto& entry : mesh_keywords()) wanted.push_back(entry.first);
        while (const auto keyword = deck_.next_keyword(wanted)) read_keyword(*keyword);
        if (open_ || is_in_assembly_)
            throw InputError("{}: the file ends within a part or the assembly. It may be truncated",
                             whole_.mesh.file);
        place_loose_parts();
        return std::move(whole_);
    }

private:
    void read_keyword(const std::string& keyword) {
        if (const auto reader = mesh_keywords().find(keyword); reader != mesh_keywords().end()) {
            if (!open_ && !is_in_assembly_) place_loose_parts();
            return reader->second(deck_, open_ ? *open_ : whole_);
        }
        if (keyword == "parameter") return;
        if (keyword == "end part" || keyword == "end instance") return close();
        if (open_) throw deck_.fault("'{}' has not ended", excerpt(open_->name));
        if (keyword == "instance") return open_instance();
        deck_.read_parameters({"name"});
        is_in_assembly_ = keyword == "assembly";
        if (is_in_assembly_) whole_.name = deck_.value("name");
        if (keyword == "part") open_ = Model{{}, deck_.value("name")};
    }

    void open_instance() {
        deck_.read_parameters({"name", "part"});
        const std::string name = deck_.required("name");
        const auto part = std::ranges::find(parts_, deck_.required("part"), &Model::name);
        if (part == parts_.end())
            throw deck_.fault("there is no part '{}'", excerpt(deck_.value("part")));
        if (contains(whole_.instances, name))
            throw deck_.fault("there is an instance '{}' already", excerpt(name));
        deck_.count_generated(std::ssize(part->mesh.cells));
        open_ = *part;
        open_->name = name;
        placement_ = read_placement(deck_);
    }

    void close() {
        if (!open_) throw deck_.fault("nothing has begun");
        open_->system = {};
        if (placement_)
            whole_.add_instance(*open_, std::exchange(placement_, {}));
        else
            parts_.push_back(std::move(*open_));
        open_.reset();
    }

    // In a file without instances, the parts stand where they are.
    void place_loose_parts() {
        if (!whole_.instances.empty()) return;
        for (const Model& part : parts_) whole_.add_instance(part, [](const Vec& x) { return x; });
    }

    Deck& deck_;
    Model whole_;
    std::vector<Model> parts_;
    std::optional<Model> open_;  // The part or the instance that is being read.
    Placement placement_;        // The placement of an open instance.
    bool is_in_assembly_ = false;
};

/// Replaces the numbers of each cell's nodes with their indices.
void index_nodes(Model& model) {
    FileCells& mesh = model.mesh;
    const int dims = mesh.dims();
    for (const FileCells::Cell& cell : mesh.cells) {
        const std::span nodes(&mesh.cell_nodes[cell.first_node], cell.type->nodes);
        const auto missing =
            std::ranges::find_if(nodes, [&](Label node) { return !model.nodes.contains(node); });
        if (missing == nodes.end()) {
            for (Label& node : nodes) node = model.nodes.at(node);
        } else if (cell.type->dims() == dims) {
            throw InputError("{}: element {} uses node {}, which is missing", mesh.file, cell.label,
                             *missing % kLabelSpan);
        } else {
            // Files that were coarsened by hand keep lines or shells whose nodes are gone.
            std::ranges::fill(nodes, 0);
        }
    }
}

}  // namespace
}  // namespace abaqus

FileCells parse_abaqus(std::string_view content, const std::string& file) {
    abaqus::Deck deck(content, file);
    abaqus::Model model = abaqus::AssemblyReader(deck, file).read();
    if (model.mesh.dims() < 2)
        throw InputError(
            "{}: the file ends without any surface or volume elements. It may be truncated", file);
    abaqus::index_nodes(model);
    abaqus::tie_surfaces(model);
    abaqus::name_faces(model);
    abaqus::apply_hohqmesh_comments(deck, model);
    return std::move(model.mesh);
}

}  // namespace hexflux
