#pragma once

#include <set>
#include <unordered_map>

#include "deck.hpp"
#include "hexflux/mesh/formats/file_cells.hpp"

namespace hexflux::abaqus {

using Sets = std::map<std::string, Labels>;
using Placement = std::function<Vec(const Vec&)>;

/// The side or sides of one element that belong to a surface.
struct Side {
    static constexpr int kExposed = 0;  ///< Each face that has no neighbour.
    static constexpr int kSheet = -1;   ///< The top or the bottom of a shell.

    Label element;
    int number;  ///< 1 for S1 and so on, or one of the above.
};

/// A surface that is made of others.
struct Combination {
    std::string name;
    std::string operation;
    Names surfaces;
};

/// A part, an instance of one, or the whole assembly. In the assembly, an instance's sets and
/// surfaces are called INSTANCE.NAME, and its numbers are raised to keep them apart.
struct Model {
    FileCells mesh;  ///< Until the file ends, its cells hold their nodes' numbers.
    std::string name = {};
    std::unordered_map<Label, std::int64_t> nodes = {};  ///< Each one's index in the mesh.
    std::unordered_map<Label, size_t> elements = {};
    std::vector<bool> is_shell = {};  ///< For each cell.
    std::set<Label> reflected = {};   ///< The elements whose sides Abaqus numbers anew.
    Sets node_sets = {};
    std::set<std::string> unsorted = {};  ///< The node sets that keep the file's order.
    Sets element_sets = {};
    Sets blocks = {};  ///< The sets that are named where their elements are made.
    std::map<std::string, std::vector<Side>> surfaces = {};
    std::vector<Combination> combinations = {};
    std::vector<std::array<std::string, 2>> ties = {};
    Names instances = {};
    Placement system = {};  ///< The transform of *SYSTEM, while one is in force.

    /// A node that is given twice is where it was given last.
    void place_node(const Deck& deck, Label node, const Vec& at);
    Vec position_of(const Deck& deck, Label node) const;
    /// The nodes are in Gmsh's order.
    void add_element(const CellType& type, Label label, const Labels& its_nodes, bool as_shell);
    void add_instance(const Model& part, const Placement& placement);

    /// What a reference to a set or a surface may stand for, the likeliest first.
    Names spellings(const std::string& reference) const;
    /// A cell's number, or the members of the set that it names.
    Labels nodes_in(const Deck& deck, const std::string& cell) const;
    Labels elements_in(const Deck& deck, const std::string& cell) const;
};

/// Drops the repeats from a set, and keeps its order.
void drop_repeats(Labels& set);

// The keywords that place nodes, in nodes.cpp.
void read_system(Deck& deck, Model& model);
void read_nodes(Deck& deck, Model& model);
void generate_nodes(Deck& deck, Model& model);
void fill_nodes(Deck& deck, Model& model);
void copy_nodes(Deck& deck, Model& model);
void map_nodes(Deck& deck, Model& model);
/// The data of *INSTANCE.
Placement read_placement(Deck& deck);

// The keywords that make elements, in elements.cpp.
void read_elements(Deck& deck, Model& model);
void generate_elements(Deck& deck, Model& model);
void copy_elements(Deck& deck, Model& model);
/// The corners round S1, S2 and so on.
const CornerLists& numbered_sides(const Shape& shape);

// The keywords that group nodes and elements, in sets.cpp.
void read_node_set(Deck& deck, Model& model);
void read_element_set(Deck& deck, Model& model);
void read_surface(Deck& deck, Model& model);
void read_tie(Deck& deck, Model& model);

// These are in faces.cpp, and need the cells to hold their nodes' indices.
void tie_surfaces(Model& model);
void name_faces(Model& model);

/// If the file's comments have HOHQMesh's curves and names, this gives them to its mesh.
void apply_hohqmesh_comments(const Deck& deck, Model& model);

}  // namespace hexflux::abaqus
