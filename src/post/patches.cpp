#include "hexflux/post/patches.hpp"

#include <algorithm>
#include <set>

namespace hexflux {

std::vector<Patch> volume_patches(const StoredFlow& flow) {
    std::vector<Patch> patches;
    for (int element = 0; element < flow.mesh().size(); ++element) {
        if (flow.holds(element)) patches.push_back({element});
    }
    return patches;
}

std::vector<Patch> boundary_patches(const StoredFlow& flow, const Names& names) {
    const Mesh& mesh = flow.mesh();
    if (mesh.boundaries.empty())
        throw InputError("{} has no boundary: all its sides are periodic", mesh.file);
    const std::set<std::string> known(mesh.boundaries.begin(), mesh.boundaries.end());
    Names chosen;
    for (const std::string& name : names) {
        if (!known.contains(chosen.emplace_back(lower(name))))
            throw InputError("{} has no boundary '{}', but {}{}", mesh.file, excerpt(name),
                             abridged(mesh.boundaries), suggestion(name, mesh.boundaries));
    }
    for (const BoundaryCondition& condition : flow.problem().boundaries) {
        if (names.empty() && (condition.type->traits & BoundaryType::kOpen) == 0)
            chosen.push_back(condition.name);
    }
    if (chosen.empty()) chosen = mesh.boundaries;
    const std::set<std::string> wanted(chosen.begin(), chosen.end());
    std::vector<Patch> patches;
    for (const Patch& cell : volume_patches(flow)) {
        for (int face = 0; face < mesh.lattice.faces(); ++face) {
            const FaceLink& link = mesh.link(cell.element, face);
            if (link.is_boundary() && wanted.contains(mesh.boundaries[link.boundary]))
                patches.push_back({cell.element, face});
        }
    }
    if (patches.empty()) throw InputError("the file's region does not reach {}", abridged(chosen));
    return patches;
}

std::vector<ReferencePoint> places_on(int dims, std::span<const Patch> patches,
                                      const Points& points) {
    std::vector<ReferencePoint> places;
    for (const auto [element, face] : patches) {
        const bool is_inward = face == 0 || face == 3 || face == 4;
        for (ReferencePoint place : lattice_places(dims, points, element, face)) {
            if (is_inward) place.at[face == 0 ? 1 : 0] *= -1;
            places.push_back(place);
        }
    }
    return places;
}

}  // namespace hexflux
