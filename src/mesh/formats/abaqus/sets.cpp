#include <algorithm>

#include "model.hpp"

namespace hexflux::abaqus {
namespace {

/// What comes before each name and number of a set that has INSTANCE=.
std::string prefix_in(const Deck& deck, const Model& model) {
    if (!deck.has("instance")) return "";
    if (!contains(model.instances, deck.value("instance")))
        throw deck.fault("there is no instance '{}'", excerpt(deck.value("instance")));
    return deck.value("instance") + ".";
}

template <class Index>
void add_range(const Deck& deck, const Names& row, Label first, const Index& index, Labels& set) {
    constexpr std::int64_t kMostUnused = 100'000;
    if (row.size() < 2) throw deck.fault("GENERATE needs a first and a last number");
    const Label last = first + deck.label(row[1]) - deck.label(row[0]);
    const std::int64_t step = deck.integer(row, 2, 1);
    if (step < 0 || last < first) throw deck.fault("GENERATE needs numbers that rise");
    if ((last - first) / step < std::ssize(index) + kMostUnused) {
        for (Label label = first; label <= last; label += step) set.push_back(label);
        return;
    }
    Labels found;
    for (const auto& [label, place] : index) {
        if (label >= first && label <= last && (label - first) % step == 0) found.push_back(label);
    }
    std::ranges::sort(found);
    set.insert(set.end(), found.begin(), found.end());
}

template <class Index>
void read_members(Deck& deck, const Model& model, const Index& index,
                  Labels (Model::*members_in)(const Deck&, const std::string&) const, Labels& set) {
    const std::string prefix = prefix_in(deck, model);
    deck.each_row([&](const Names& row) {
        if (deck.has("generate")) {
            deck.label(row[0]);
            return add_range(deck, row, (model.*members_in)(deck, prefix + row[0])[0], index, set);
        }
        for (const std::string& cell : row) {
            if (cell.empty()) continue;
            const Labels more = (model.*members_in)(deck, prefix + cell);
            set.insert(set.end(), more.begin(), more.end());
            if (more.size() > 1) drop_repeats(set);
        }
    });
}

void read_sides(const Deck& deck, const Model& model, const Names& row, std::vector<Side>& sides) {
    const std::string face = row.size() > 1 ? row[1] : "";
    const bool is_numbered =
        face.size() == 2 && (face[0] == 's' || face[0] == 'e') && face[1] >= '1' && face[1] <= '6';
    if (!is_numbered && !contains({"", "edge", "spos", "sneg"}, face))
        throw deck.fault("the face '{}' is not read", excerpt(face));
    const Labels elements = model.elements_in(deck, row[0]);
    const size_t before = sides.size();
    for (const Label element : elements) {
        if (!model.elements.contains(element)) continue;
        const size_t index = model.elements.at(element);
        const CellType& type = *model.mesh.cells[index].type;
        const bool is_sheet = face.empty() ? model.is_shell[index] : !is_numbered && face != "edge";
        sides.push_back({element, is_sheet      ? Side::kSheet
                                  : is_numbered ? face[1] - '0'
                                                : Side::kExposed});
        if (!is_numbered || type.dims() < 2) continue;
        if (sides.back().number > std::ssize(numbered_sides(*type.shape)))
            throw deck.fault("element {} has no face {}", element % kLabelSpan, face);
        if (model.reflected.contains(element))
            throw deck.fault(
                "the numbered faces of element {}, which is from *ELCOPY with REFLECT, are not "
                "read. Name them by a node set",
                element % kLabelSpan);
    }
    if (sides.size() == before && !elements.empty())
        throw deck.fault("there is no element {} above this line", elements[0] % kLabelSpan);
}

}  // namespace

void read_node_set(Deck& deck, Model& model) {
    deck.read_parameters(
        {"nset", "elset", "generate", "instance", "internal", "unsorted", "input"});
    Labels& set = model.node_sets[deck.required("nset")];
    if (deck.has("unsorted")) model.unsorted.insert(deck.value("nset"));
    if (!deck.has("elset")) return read_members(deck, model, model.nodes, &Model::nodes_in, set);
    Labels elements;
    if (const std::string name = deck.value("elset"); !name.empty())
        elements = model.elements_in(deck, prefix_in(deck, model) + name);
    read_members(deck, model, model.elements, &Model::elements_in, elements);
    for (const Label element : elements) {
        if (!model.elements.contains(element)) continue;
        const auto nodes = model.mesh.nodes_of(model.mesh.cells[model.elements.at(element)]);
        set.insert(set.end(), nodes.begin(), nodes.end());
    }
    drop_repeats(set);
}

void read_element_set(Deck& deck, Model& model) {
    deck.read_parameters({"elset", "generate", "instance", "internal", "unsorted", "input"});
    read_members(deck, model, model.elements, &Model::elements_in,
                 model.element_sets[deck.required("elset")]);
}

void read_surface(Deck& deck, Model& model) {
    // The parameters after the fourth bear only on contact, or on how the surface is displayed.
    deck.read_parameters({"name", "type", "combine", "input", "internal", "trim", "property",
                          "fillet radius", "max ratio", "no offset", "no thick", "scale thick",
                          "region type"});
    const std::string name = deck.required("name");
    if (deck.has("combine")) {
        Combination made{name, deck.choice("combine", {"union", "intersection", "difference"}), {}};
        deck.each_row([&](const Names& row) {
            made.surfaces.insert(made.surfaces.end(), row.begin(), row.end());
        });
        return model.combinations.push_back(made);
    }
    // The other types are analytic shapes for contact, which have no faces of the mesh.
    const std::string type = deck.choice(
        "type", {"element", "node", "segments", "cylinder", "revolution", "cutting surface"});
    if (type == "element") {
        std::vector<Side>& sides = model.surfaces[name];
        deck.each_row([&](const Names& row) { read_sides(deck, model, row, sides); });
    } else if (type == "node") {
        deck.each_row([&](const Names& row) {
            const Labels more = model.nodes_in(deck, row[0]);
            Labels& set = model.node_sets[name];
            set.insert(set.end(), more.begin(), more.end());
        });
    }
}

void read_tie(Deck& deck, Model& model) {
    deck.read_parameters({"name", "adjust", "position tolerance", "type", "no rotation",
                          "no thickness", "constraint ratio"});
    deck.each_row([&](const Names& row) {
        if (row.size() != 2) throw deck.fault("it needs two surfaces");
        model.ties.push_back({row[0], row[1]});
    });
}

}  // namespace hexflux::abaqus
