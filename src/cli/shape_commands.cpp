#include "commands.hpp"
#include "hexflux/cli/result_verbs.hpp"
#include "hexflux/mesh/mesh_file.hpp"
#include "hexflux/meshing/aerofoil.hpp"
#include "hexflux/meshing/body.hpp"

namespace hexflux {
namespace {

void add_size_flags(CLI::App& verb, MeshSizes& sizes) {
    CLI::Option_group* flow = verb.add_option_group("The flow");
    CLI::Option* reynolds =
        flow->add_option("--reynolds", sizes.reynolds, "On --length; it sets the wall's layers")
            ->check(above_zero());
    flow->add_flag("--inviscid")->description("For Euler's equations, which need no thin layers");
    flow->require_option(1);
    verb.add_option("--yplus", sizes.yplus,
                    "Of the first solution points at order 3; by default 1 at fineness 3")
        ->check(above_zero())
        ->needs(reynolds);
    verb.add_option("--fineness", sizes.fineness, "Each step makes the elements 1.3 times smaller")
        ->check(CLI::Range(1, 5))
        ->capture_default_str();
}

// The name is checked first, since meshing may take minutes.
void write_and_report(const Names& inputs, const Path& out,
                      const std::function<NodalMesh()>& make) {
    on_first_rank([&] {
        if (out.extension() != ".pyfrm" && out.extension() != ".msh")
            throw InputError("the last name is the mesh to write, so {} must end in .pyfrm or .msh",
                             out.string());
        for (const std::string& input : inputs) require_distinct(input, out);
        require_writable_folder(folder_of(out));
        write_mesh(make(), out);
    });
    info_verb(out, false, false);
}

void add_aerofoil_verb(CLI::App& mesh) {
    const auto [verb, options] = add_verb<AerofoilOptions>(
        mesh, "aerofoil", "Mesh round sections in the x-y plane", [](AerofoilOptions given) {
            const Path out = given.shapes.back();
            given.shapes.pop_back();
            write_and_report(given.shapes, out, [&] { return mesh_aerofoil(given); });
        });
    verb.alias("airfoil");
    verb.add_option(
            "shapes-and-out", options.shapes,
            "Files of coordinates, STEP files of curves or names such as naca4412; and then "
            "the mesh to write")
        ->required()
        ->expected(2, CLI::detail::expected_max_vector_size);
    add_size_flags(verb, options.sizes);
    const auto positive = [&verb = verb](const char* name, std::optional<double>& value,
                                         const char* help) {
        verb.add_option(name, value, help)->check(above_zero());
    };
    positive("--length", options.length,
             "The reference chord; by default 1 if the sections are about that long, or else their "
             "length");
    positive("--far", options.far,
             "The far field's distance in chords; by default 500, or 1.5 to a cascade's ends");
    positive("--pitch", options.pitch, "Make a cascade, whose blades are this far apart along y");
    positive("--span", options.span, "Extrude this far along z, with periodic ends");
    verb.add_flag("--sharp", options.sharp,
                  "Continue a named NACA section to a sharp trailing edge");
}

struct BodyCommand {
    BodyOptions options;
    Path out;

    CLI::Option* add_plane(CLI::App& verb, const std::string& flag,
                           std::optional<BodyOptions::Plane>& plane, const std::string& help) {
        const auto read = [flag, &plane](const std::string& text) {
            const Names sides = split(lower(text), '=');
            const auto place = parse_number(sides.back());
            if ((sides[0] != "y" && sides[0] != "z") || sides.size() != (place ? 2 : 1))
                throw InputError("{} takes y or z, or a plane such as z=0.05; not '{}'", flag,
                                 excerpt(text));
            plane = {sides[0][0] - 'x', place};
        };
        return verb.add_option_function<std::string>(flag, read, help)->type_name("AXIS[=PLACE]");
    }

    void add_to(CLI::App& verb) {
        static const std::map<std::string, double> units{
            {"m", 1}, {"cm", 0.01}, {"mm", 0.001}, {"in", 0.0254}, {"ft", 0.3048}};
        verb.add_option("shape", options.shape, "A STEP or STL file")->required();
        verb.add_option("out", out, "The .pyfrm file to write, or a .msh file")->required();
        add_size_flags(verb, options.sizes);
        verb.add_option_function<std::string>(
                "--units", [this](const std::string& name) { options.unit = units.at(name); },
                "Of the file's numbers; by default a STEP file's own, or m. The mesh and the other "
                "flags are in metres")
            ->check(CLI::IsMember(units));
        verb.add_option("--length", options.length,
                        "The reference length; by default the body's along x, or the inlet's "
                        "hydraulic diameter")
            ->check(above_zero());
        CLI::Option* far =
            verb.add_option("--far", options.far,
                            "The far field's distance in sizes of the body; by default 30")
                ->check(CLI::Range(0.5, 1000.0));
        CLI::Option* tunnel =
            verb.add_option("--tunnel", options.tunnel,
                            "Put the body in a wind tunnel with these two corners")
                ->type_name("X0,Y0,Z0,X1,Y1,Z1")
                ->delimiter(',')
                ->expected(6)
                ->allow_extra_args(false)
                ->excludes(far);
        CLI::Option* ground =
            add_plane(verb, "--ground", options.ground,
                      "Add a ground below this axis; by default at the body's lowest point");
        add_plane(verb, "--symmetry", options.symmetry,
                  "Mesh one side of this plane; by default it is at 0");
        verb.add_flag("--inside", options.inside, "Mesh the solid itself, as a duct with flat ends")
            ->excludes(far, tunnel, ground);
    }
};

void add_body_verb(CLI::App& mesh) {
    const auto [verb, command] = add_verb<BodyCommand>(
        mesh, "body", "Mesh round a solid or within it", [](const BodyCommand& given) {
            write_and_report({given.options.shape.string()}, given.out,
                             [&] { return mesh_body(given.options); });
        });
    command.add_to(verb);
}

}  // namespace

void add_shape_commands(CLI::App& app) {
    CLI::App& mesh =
        *app.add_subcommand("mesh", "Write a curved mesh with wall layers, from a shape");
    mesh.require_subcommand(1);
    add_aerofoil_verb(mesh);
    add_body_verb(mesh);
}

}  // namespace hexflux
