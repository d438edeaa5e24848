#pragma once

#include <map>

#include "hexflux/mesh/pieces.hpp"
#include "hexflux/parallel/route.hpp"

namespace hexflux {

/// Calls `use(side, link, value)` for each inner link of this rank's elements, with what
/// `value_of(other side, link)` gives, on whichever rank. Both get this side's link. Collective.
template <class ValueOf, class Use>
void look_across_links(const Communicator& comm, const Mesh& mesh, ValueOf value_of, Use use) {
    std::vector<ElementFace> remote;
    std::vector<FaceLink> requests;
    std::vector<int> ranks;
    const auto value_at = [&](const FaceLink& link) {
        return value_of(ElementFace{mesh.local(link.element), link.face}, link);
    };
    for (int element = 0; element < mesh.size(); ++element) {
        each_inner_link(mesh, element, [&](ElementFace side, const FaceLink& link) {
            if (link.rank == comm.rank()) {
                use(side, link, value_at(link));
                return;
            }
            remote.push_back(side);
            requests.push_back(link);
            ranks.push_back(link.rank);
        });
    }
    const Route route(comm, ranks);
    std::vector<decltype(value_at({}))> values;
    for (const FaceLink& request : route.forward(requests)) values.push_back(value_at(request));
    values = route.backward(std::move(values));
    for (size_t i = 0; i < remote.size(); ++i) use(remote[i], requests[i], values[i]);
}

/// The same with `value_of(side)` and `use(side, value)`. A large face is used once for each of its
/// pieces, in an order that depends on the ranks.
template <class ValueOf, class Use>
void look_across_faces(const Communicator& comm, const Mesh& mesh, ValueOf value_of, Use use) {
    look_across_links(
        comm, mesh, [&](ElementFace side, const FaceLink& /*link*/) { return value_of(side); },
        [&](ElementFace side, const FaceLink& /*link*/, const auto& value) { use(side, value); });
}

/// Calls `use(side, own, other)` once for each inner face, with a point near its middle as each
/// side has it. They differ only if the face is periodic. Collective.
void compare_middles(const Communicator& comm, const Mesh& mesh,
                     const std::function<void(ElementFace, const Vec&, const Vec&)>& use);

/// This rank's faces on each of periodic_NAME_l and periodic_NAME_r. If the mesh does not record
/// its motions, they are all under "periodic". Collective.
std::map<std::string, std::vector<ElementFace>> periodic_faces(const Communicator& comm,
                                                               const Mesh& mesh);

}  // namespace hexflux
