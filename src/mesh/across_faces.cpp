#include "hexflux/mesh/across_faces.hpp"

#include "hexflux/mesh/element_map.hpp"

namespace hexflux {

std::map<std::string, std::vector<ElementFace>> periodic_faces(const Communicator& comm,
                                                               const Mesh& mesh) {
    constexpr double kSamePlace = 0.01;  // As a fraction of the face's size.
    const auto middle_of = [&](ElementFace side) {
        const auto corners = mesh.face_corners(side.element, side.face);
        return centre(std::span(corners).first(mesh.face_shape(side).corners.size()));
    };
    std::map<std::string, std::vector<ElementFace>> faces;
    for (const auto& [name, motion] : mesh.motions) {
        for (const char end : {'l', 'r'}) faces[fmt::format("periodic_{}_{}", name, end)];
    }
    look_across_faces(comm, mesh, middle_of, [&](ElementFace side, const Vec& other) {
        const Vec own = middle_of(side);
        const double tolerance =
            kSamePlace * norm(mesh.face_corners(side.element, side.face)[0] - own);
        if (norm(other - own) <= tolerance) return;
        for (const auto& [name, motion] : mesh.motions) {
            for (const auto& [from, to, end] : {std::tuple(own, other, 'l'), {other, own, 'r'}}) {
                if (norm(motion.rotation()(from) + motion.offset - to) <= tolerance)
                    return faces[fmt::format("periodic_{}_{}", name, end)].push_back(side);
            }
        }
        faces["periodic"].push_back(side);
    });
    return faces;
}

}  // namespace hexflux
