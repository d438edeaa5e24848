#include "commands.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/mesh/box.hpp"
#include "hexflux/mesh/cell_type.hpp"
#include "hexflux/mesh/edit/curve.hpp"
#include "hexflux/mesh/edit/groups.hpp"
#include "hexflux/mesh/edit/join.hpp"
#include "hexflux/mesh/edit/resample.hpp"
#include "hexflux/mesh/edit/revolve.hpp"
#include "hexflux/mesh/mesh_file.hpp"
#include "hexflux/mesh/periodic_axes.hpp"
#include "hexflux/meshing/wall_layers.hpp"
#include "hexflux/survey/mesh_report.hpp"

namespace hexflux {
namespace {

struct BoxCommand {
    Names words;
    std::string periodic = "xyz";
    std::string shape;
    std::vector<double> lower;
    std::vector<double> upper;
    std::vector<double> stretch;
    BoxOptions box;
    const CLI::Option* order_option = nullptr;

    void add_to(CLI::App& verb) {
        verb.add_option("cells-and-out", words, "NX NY [NZ] OUT, where OUT ends in .msh or .pyfrm")
            ->required()
            ->expected(3, 4);
        const auto list = [&](const std::string& name, std::vector<double>& values,
                              const std::string& help) {
            verb.add_option(name, values, help)
                ->delimiter(',')
                ->allow_extra_args(false)
                ->type_name("X,Y[,Z]");
        };
        verb.add_option("--shape", shape,
                        "What fills each cell; by default one quad or one hex. With mixed, the box "
                        "has every shape")
            ->check(CLI::IsMember({"tri", "quad", "tet", "pri", "pyr", "hex", "mixed"}));
        list("--lower", lower, "The lowest corner; by default -pi on each axis");
        list("--upper", upper, "The highest corner; by default pi on each axis");
        list("--stretch", stretch,
             "Draw cells toward both ends of each axis by tanh(s u)/tanh(s); 0 is uniform");
        verb.add_option(
                "--periodic", periodic,
                "The periodic axes, or none. Other sides are named xlo, xhi, ylo, yhi, zlo, zhi")
            ->capture_default_str();
        verb.add_option("--perturb", box.perturb,
                        "Move corners at random by up to this part of a cell")
            ->check(CLI::Range(0.0, 0.5));
        verb.add_option("--curve", box.curve, "Warp the box smoothly, with this greatest slope")
            ->check(CLI::Range(0.0, 1.0));
        order_option =
            verb.add_option("--order", box.order,
                            "The elements' geometric order; by default 1, or 4 with --curve")
                ->check(CLI::Range(1, kHighestMeshOrder));
        verb.add_flag("--shuffle", box.shuffle, "Number and turn the elements at random");
        verb.add_flag("--turn", box.turn, "Turn the elements at random, and keep their numbers");
        verb.add_option("--seed", box.seed, "Of --perturb, --shuffle and --turn");
    }

    NodalMesh build() {
        box.dims = static_cast<int>(words.size()) - 1;
        if (!shape.empty())
            box.shapes =
                shape == "mixed" ? Shape::with_dims(box.dims) : Shapes{Shape::named(shape)};
        if (box.curve > 0 && order_option->count() == 0) box.order = 4;
        if (periodic != "none" && periodic.find_first_not_of("xyz,") != std::string::npos)
            throw InputError("--periodic takes letters of xyz, or none; not '{}'", periodic);
        for (int axis = 0; axis < box.dims; ++axis) {
            const double cells = parse_number(words[axis]).value_or(0);
            if (!(cells >= 1 && cells <= 1e8) || cells != std::floor(cells))
                throw InputError("'{}' is not a number of cells", words[axis]);
            box.cells[axis] = static_cast<int>(cells);
            box.periodic[axis] = periodic.find("xyz"[axis]) != std::string::npos;
        }
        for (const auto& [values, target] :
             {std::pair(&lower, &box.lower), {&upper, &box.upper}, {&stretch, &box.stretch}}) {
            if (values->size() > 1 && std::ssize(*values) != box.dims)
                throw InputError("--lower, --upper and --stretch take one value, or {} here",
                                 box.dims);
            for (int axis = 0; axis < box.dims && !values->empty(); ++axis)
                (*target)[axis] = (*values)[axis % values->size()];
        }
        return make_box(box);
    }
};

struct ImportCommand {
    static constexpr int kUsualCurvedOrder = 3;
    static constexpr double kMostElements = 1e9;

    Names files;
    ReadOptions reading;
    double scale = 1;
    std::pair<int, double> extrude{0, 0};
    std::optional<double> wedge_degrees;
    Names axes;
    Names renamed;
    Names periodic;
    Names walls;
    int order = 0;
    double feature_degrees = kUsualFeatureDegrees;
    int refinements = 0;
    Names layered;
    LayerSizes layers;

    void add_to(CLI::App& verb) {
        const auto repeated = [&](const std::string& name, Names& values, const std::string& form,
                                  const std::string& help) {
            return verb.add_option(name, values, help)->allow_extra_args(false)->type_name(form);
        };
        verb.add_option(
                "in-and-out", files,
                "IN... OUT. An IN is a mesh of Gmsh, CGNS, SU2, Plot3D, Abaqus or HOPR, which "
                "may be .gz or .xz. Several become zones, named as their files or by "
                "ZONE=IN. OUT is the .pyfrm file to write, or a .msh file")
            ->required()
            ->expected(2, -1);
        CLI::Option* split = verb.add_flag("--split", reading.split, kSplitHelp);
        verb.add_option("--coarsen", reading.coarsen,
                        "Merge N cells each way of a structured grid into one curved element")
            ->check(CLI::Range(1, kHighestMeshOrder));
        verb.add_option("--scale", scale,
                        "Multiply the coordinates, as by 0.001 from millimetres to metres")
            ->check(above_zero());
        repeated("--rename", renamed, "OLD=NEW", "Rename a boundary; those of one name are merged");
        repeated("--periodic", periodic, "A,B",
                 "Join two boundaries as the periodic pair called A");
        repeated("--axis", axes, "NAME=AXIS",
                 "Join periodic_NAME_l and _r by a rotation about x, y, z or X,Y,Z");
        CLI::Option* curve =
            repeated("--curve", walls, "NAME,...", "Make these faceted walls smooth")
                ->delimiter(',')
                ->excludes(split);
        verb.add_option(
                "--order", order,
                "The elements' geometric order; by default the file's, and at least 3 with --curve")
            ->check(CLI::Range(1, kHighestMeshOrder));
        verb.add_option("--feature-angle", feature_degrees,
                        "With --curve, edges that turn by more degrees than this stay sharp")
            ->check(CLI::Range(0.0, 120.0))
            ->capture_default_str()
            ->needs(curve);
        verb.add_option("--refine", refinements,
                        "Halve every element this many times, along its curved shape")
            ->check(CLI::Range(0, 15));
        CLI::Option* layers_option = repeated("--layers", layered, "NAME,...",
                                              "Insert thin layers of elements on these walls, and "
                                              "on boundaries that continue them")
                                         ->delimiter(',');
        layers_option->needs(verb.add_option("--first-height", layers.first_height,
                                             "The thickness of the first layer, in the new units")
                                 ->check(above_zero())
                                 ->needs(layers_option));
        verb.add_option("--growth", layers.growth,
                        "The usual ratio of a layer's thickness to the last's")
            ->check(CLI::Range(1.05, 4.0))
            ->capture_default_str()
            ->needs(layers_option);
        verb.add_option("--extrude", extrude,
                        "Make a 2D mesh 3D and periodic in z; LENGTH is in the new units")
            ->type_name("LAYERS LENGTH")
            ->delimiter(',')
            ->check(above_zero());
        verb.add_option(
                "--revolve", wedge_degrees,
                "Turn a 2D mesh about the x axis into a periodic wedge, by default of 5 degrees")
            ->expected(0, 1)
            ->default_str("5")
            ->type_name("[DEGREES]")
            ->check(CLI::Range(0.1, 45.0))
            ->excludes("--extrude");
    }

    int chosen_order(const NodalMesh& mesh) const {
        // At these orders, a wedge's arcs are circles to about 1e-7 of their radius.
        const int for_wedge = !wedge_degrees ? 1 : *wedge_degrees <= 5 ? 2 : 4;
        if (order == 0)
            return std::max({mesh.order(), walls.empty() ? 1 : kUsualCurvedOrder, for_wedge});
        if (order < mesh.order())
            throw InputError("--order {} would lose the shape of {}, whose order is {}", order,
                             mesh.file, mesh.order());
        if (order == 1 && (!walls.empty() || wedge_degrees))
            throw InputError("{} needs --order 2 or more", walls.empty() ? "--revolve" : "--curve");
        return order;
    }

    NodalMesh read() const {
        std::vector<NamedMesh> meshes;
        for (const std::string& word : std::span(files).first(files.size() - 1)) {
            const size_t equals = exists(Path(word)) ? std::string::npos : word.find('=');
            const Path in = word.substr(equals + 1);
            if (equals != std::string::npos && files.size() == 2)
                throw InputError("'{}' names a zone, but there is no other mesh to join it to",
                                 word);
            require_distinct(in, files.back());
            const std::string name = in.filename().string();
            meshes.push_back({lower(equals == std::string::npos ? name.substr(0, name.find('.'))
                                                                : word.substr(0, equals)),
                              read_nodal_mesh(in, reading)});
        }
        return meshes.size() == 1 ? std::move(meshes[0].mesh) : joined(std::move(meshes));
    }

    NodalMesh build() const {
        NodalMesh mesh = read();
        if (std::ldexp(mesh.size(), mesh.dims() * refinements) * std::max(1, extrude.first) >
            kMostElements)
            throw InputError("{} would make over a billion elements",
                             refinements > 0 ? "--refine" : "--extrude");
        for (Vec& point : mesh.points) point = scale * point;
        if (auto& chord = mesh.stated.chord) chord = {scale * chord->length, scale * chord->centre};
        rename_groups(mesh, renamed);
        for (const std::string& pair : periodic) make_periodic(mesh, pair);
        mesh.set_periodic_axes(parse_periodic_axes(axes));
        const int new_order = chosen_order(mesh);
        const bool changes_nodes = new_order > mesh.order() || !walls.empty() || !layered.empty();
        if (changes_nodes || refinements > 0) mend_periodic_sides(mesh);
        if (changes_nodes) mesh = with_order(mesh, new_order);
        if (!walls.empty()) curve_walls(mesh, walls, feature_degrees);
        for (int i = 0; i < refinements; ++i) mesh = refined(mesh);
        if (!layered.empty()) mesh = with_wall_layers(std::move(mesh), layered, layers);
        if (wedge_degrees) return revolved(mesh, *wedge_degrees);
        return extrude.first == 0 ? mesh : extruded(mesh, extrude.first, extrude.second);
    }
};

PeriodicMotions save(const NodalMesh& mesh, const Path& path) {
    PeriodicMotions motions = write_mesh(mesh, path);
    note("wrote {}: {} of geometric order {}", path.string(), counted(mesh.size(), "element"),
         mesh.order());
    if (const Names& zones = mesh.stated.zones.names; zones.size() > 1)
        note("zones     {}", abridged(zones));
    return motions;
}

}  // namespace

void add_mesh_commands(CLI::App& app) {
    const auto [box_verb, box] = add_verb<BoxCommand>(
        app, "box", "Write a structured mesh",
        [](BoxCommand& given) { on_first_rank([&] { save(given.build(), given.words.back()); }); });
    box.add_to(box_verb);
    const auto [import_verb, conversion] = add_verb<ImportCommand>(
        app, "import", "Convert a mesh to PyFR's format, and join, curve, refine or rename it",
        [](const ImportCommand& given) {
            on_first_rank([&] {
                const NodalMesh mesh = given.build();
                print_periodic_motions(save(mesh, given.files.back()), mesh.dims());
            });
        });
    conversion.add_to(import_verb);
}

}  // namespace hexflux
