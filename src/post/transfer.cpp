#include "hexflux/post/transfer.hpp"

#include "hexflux/post/quantities.hpp"

namespace hexflux {

Transferred transfer_solution(StoredFlow& from, const Mesh& mesh, const Problem& problem) {
    const Mesh& old = from.mesh();
    if (old.dims() > mesh.dims())
        throw InputError("{} is 3D, so its solution cannot start a run on the 2D {}", old.file,
                         mesh.file);
    if (!from.is_solution())
        throw InputError("the snapshot holds {}, and not a solution", excerpt(join(from.fields())));
    Quantities primitives(from, std::nullopt);
    primitives.add_defaults();
    const Locator locator(old.lattice, old.nodes);
    const ElementMap map(mesh.lattice, problem.rule().points);
    const size_t points = problem.lattice().points();
    const int piece = 1 + (1 << 16) / problem.lattice().points();

    Transferred result{std::vector<double>(mesh.size() * points * problem.variables())};
    int hint = -1;
    for (int first = 0; first < mesh.size(); first += piece) {
        std::vector<ReferencePoint> places;
        for (int element = first; element < std::min(first + piece, mesh.size()); ++element) {
            for (const Vec& point : map.positions(mesh.nodes_of(element))) {
                const Location found =
                    locator.nearest({point[0], point[1], old.dims() == 3 ? point[2] : 0}, hint);
                hint = places.emplace_back(found.place.value()).element;
                result.outside += found.outside > kSnappingDistance ? 1 : 0;
            }
        }
        // The columns are rho, u, v, w and p, in 2D too.
        const auto columns = primitives.at(places).columns;
        for (size_t i = 0; i < places.size(); ++i) {
            State w{columns[0][i], columns[1][i], columns[2][i], columns[3][i]};
            w[mesh.dims() + 1] = columns[4][i];
            const State u = from.problem().gas.conservative(w, mesh.dims());
            for (int v = 0; v < problem.variables(); ++v)
                result.values[((first + i / points) * problem.variables() + v) * points +
                              i % points] = u[v];
        }
    }
    return result;
}

}  // namespace hexflux
