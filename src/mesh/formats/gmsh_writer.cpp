#include "hexflux/mesh/formats/gmsh_writer.hpp"

#include <iterator>

#include <fmt/format.h>

#include "hexflux/mesh/cell_type.hpp"

namespace hexflux {

std::string gmsh_text(const NodalMesh& mesh, const Connectivity& connectivity) {
    const Lattice lattice = mesh.lattice;
    Names names = connectivity.boundaries;
    std::vector<std::pair<std::int64_t, size_t>> faces;
    for (std::int64_t face = 0; face < std::ssize(connectivity.links); ++face) {
        if (connectivity.links[face].is_boundary())
            faces.emplace_back(face, connectivity.links[face].boundary);
    }
    for (const auto& [name, pairs] : connectivity.periodic) {
        for (int side = 0; side < 2; ++side) {
            for (const auto& pair : pairs) faces.emplace_back(pair[side], names.size());
            names.push_back(fmt::format("periodic_{}_{}", name, "lr"[side]));
        }
    }

    std::string text;
    const auto out = std::back_inserter(text);
    fmt::format_to(out,
                   "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$PhysicalNames\n{}\n{} 1 \"fluid\"\n",
                   names.size() + 1, lattice.dims);
    for (size_t i = 0; i < names.size(); ++i)
        fmt::format_to(out, "{} {} \"{}\"\n", lattice.dims - 1, i + 2, names[i]);
    fmt::format_to(out, "$EndPhysicalNames\n$Nodes\n{}\n", mesh.points.size());
    for (size_t i = 0; i < mesh.points.size(); ++i) {
        fmt::format_to(out, "{} {} {} {}\n", i + 1, mesh.points[i][0], mesh.points[i][1],
                       mesh.points[i][2]);
    }
    fmt::format_to(out, "$EndNodes\n$Elements\n{}\n", mesh.size() + faces.size());

    std::int64_t label = 0;
    const auto writer_of = [&](Shape shape) {
        const CellType& type = complete_cell_type(shape, lattice.n - 1);
        return [&, number = type.gmsh_number, order = node_lattice(type)](
                   std::int64_t element, size_t group, auto node_at) {
            fmt::format_to(out, "{0} {1} 2 {2} {2}", ++label, number, group);
            for (const LatticePoint& at : order) {
                fmt::format_to(
                    out, " {}",
                    mesh.nodes_of(
                        element)[node_at(at[0] + lattice.n * (at[1] + lattice.n * at[2]))] +
                        1);
            }
            text += '\n';
        };
    };
    const auto write_element = writer_of(tensor_shape(lattice.dims));
    for (std::int64_t element = 0; element < mesh.size(); ++element)
        write_element(element, 1, [](int node) { return node; });
    const auto write_face = writer_of(tensor_shape(lattice.dims - 1));
    for (const auto& [face, group] : faces) {
        const int side = static_cast<int>(face % lattice.faces());
        write_face(face / lattice.faces(), group + 2,
                   [&](int q) { return lattice.on_face(side, q); });
    }
    text += "$EndElements\n";
    if (mesh.periodic_axes.empty()) return text;

    // Gmsh skips a section that it does not know.
    fmt::format_to(out, "$PeriodicAxes\n{}\n", mesh.periodic_axes.size());
    for (const auto& [name, axis] : mesh.periodic_axes)
        fmt::format_to(out, "{} {} {} \"{}\"\n", axis[0], axis[1], axis[2], name);
    return text + "$EndPeriodicAxes\n";
}

}  // namespace hexflux
