#include "commands.hpp"
#include "hexflux/cli/result_verbs.hpp"
#include "hexflux/mesh/mesh_file.hpp"
#include "hexflux/meshing/aerofoil.hpp"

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
void write_and_report(const Names& inputs, const Path& out, const std::function<NodalMesh()>& make) {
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
    verb.add_option("shapes-and-out", options.shapes,
                    "Files of coordinates, STEP files of curves or names such as naca4412; and then "
                    "the mesh to write")
        ->required()
        ->expected(2, CLI::detail::expected_max_vector_size);
    add_size_flags(verb, options.sizes);
    const auto positive = [&verb = verb](const char* name, std::optional<double>& value, const char* help) {
        verb.add_option(name, value, help)->check(above_zero());
    };
    positive("--length", options.length,
             "The reference chord; by default 1 if the sections are about that long, or else their length");
    positive("--far", options.far, "The far field's distance in chords; by default 500, or 1.5 to a cascade's ends");
    positive("--pitch", options.pitch, "Make a cascade, whose blades are this far apart along y");
    positive("--span", options.span, "Extrude this far along z, with periodic ends");
    verb.add_flag("--sharp", options.sharp, "Continue a named NACA section to a sharp trailing edge");
}

}  // namespace

void add_shape_commands(CLI::App& app) {
    CLI::App& mesh = *app.add_subcommand("mesh", "Write a curved mesh with wall layers, from a shape");
    mesh.require_subcommand(1);
    add_aerofoil_verb(mesh);
}

}  // namespace hexflux
