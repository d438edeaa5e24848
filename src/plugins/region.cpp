#include "hexflux/plugins/region.hpp"

#include <algorithm>

#include "hexflux/mesh/across_faces.hpp"
#include "hexflux/mesh/element_map.hpp"

namespace hexflux {
namespace {

// A large face counts once for each of its pieces.
int faces_and_pieces(const Mesh& mesh, int element) {
    int count = 0;
    for (int face = 0; face < mesh.shape_of(element).face_count(); ++face)
        count += mesh.pieces_of(element, face);
    return count;
}

// For each element, how many of its faces and pieces lead to a marked one.
std::vector<int> marked_neighbours(const Communicator& comm, const Mesh& mesh,
                                   const std::vector<char>& marked) {
    std::vector<int> counts(mesh.size());
    look_across_faces(
        comm, mesh, [&](ElementFace side) { return marked[side.element]; },
        [&](ElementFace side, char is_marked) { counts[side.element] += is_marked; });
    return counts;
}

}  // namespace

MeshRegion::MeshRegion(Section& section, const Problem& problem) : place_(section.place("region")) {
    const std::string text = section.text("region");
    if (text == "*" || text.empty()) return;
    surface_only_ = section.choice("region-type") == "surface";
    layers_ = section.integer("region-expand");
    const Names boundaries = problem.boundary_names();
    section.blaming("region", [&] {
        if (contains(boundaries, lower(text))) {
            boundary_ = static_cast<int>(index_in(boundaries, lower(text)));
        } else if (text.find('(') != std::string::npos) {
            volume_ = parse_volume(text, problem.dims, section.scope());
        } else {
            throw InputError("it must be *, a shape or one of the mesh's boundaries{}",
                             suggestion(text, boundaries));
        }
    });
}

std::vector<int> MeshRegion::elements(const Communicator& comm, const Mesh& mesh) const {
    std::vector<char> marked(mesh.size());
    for (int element = 0; element < mesh.size(); ++element) {
        const auto nodes = mesh.nodes_of(element);
        const bool inside =
            boundary_ < 0
                ? holds(centre(nodes)) || std::ranges::any_of(nodes, volume_)
                : std::ranges::count(mesh.links_of(element), boundary_, &FaceLink::boundary) > 0;
        marked[element] = static_cast<char>(inside);
    }
    for (int pass = surface_only_ ? -1 : 0; pass < layers_; ++pass) {
        const std::vector<int> counts = marked_neighbours(comm, mesh, marked);
        for (int element = 0; element < mesh.size(); ++element) {
            if (pass < 0 && counts[element] == faces_and_pieces(mesh, element)) marked[element] = 0;
            if (pass >= 0 && counts[element] > 0) marked[element] = 1;
        }
    }
    std::vector<int> chosen;
    for (int element = 0; element < mesh.size(); ++element) {
        if (marked[element] != 0) chosen.push_back(element);
    }
    return chosen;
}

void MeshRegion::require_some(const Communicator& comm, const std::vector<int>& elements) const {
    if (!comm.any(!elements.empty()))
        throw InputError("{}: the region holds no part of the mesh", place_);
}

std::vector<Key> with_region_keys(std::vector<Key> keys) {
    keys.insert(keys.end(), {Key::text("region",
                                       "The whole mesh, the elements on a named boundary, or "
                                       "[shapes](../guides/results.md#regions).")
                                 .defaults_to("*"),
                             Key::choice("region-type", {"volume", "surface"},
                                         "All of the region's elements, or its outer layer.")
                                 .defaults_to("volume"),
                             Key::integer("region-expand", "Layers of neighbours to add.")
                                 .at_least(0)
                                 .at_most(1000)
                                 .defaults_to("0")});
    return keys;
}

}  // namespace hexflux
