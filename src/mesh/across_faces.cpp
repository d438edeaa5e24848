#include "hexflux/mesh/across_faces.hpp"

#include "hexflux/mesh/element_map.hpp"

namespace hexflux {

void compare_middles(const Communicator& comm, const Mesh& mesh,
                     const std::function<void(ElementFace, const Vec&, const Vec&)>& use) {
    const auto middle_of = [&](ElementFace side, const FaceLink& link) {
        const auto corners = corners_of_piece(mesh, side, link.halves);
        return centre(std::span(corners).first(mesh.face_shape(side).corners.size()));
    };
    look_across_links(comm, mesh, middle_of,
                      [&](ElementFace side, const FaceLink& link, const Vec& other) {
                          if (link.size != FaceLink::Size::smaller || piece_number(link) == 0)
                              use(side, middle_of(side, link), other);
                      });
}

std::map<std::string, std::vector<ElementFace>> periodic_faces(const Communicator& comm,
                                                               const Mesh& mesh) {
    constexpr double kSamePlace = 0.01;  // As a fraction of the face's size.
    std::map<std::string, std::vector<ElementFace>> faces;
    for (const auto& [name, motion] : mesh.motions) {
        for (const char end : {'l', 'r'}) faces[fmt::format("periodic_{}_{}", name, end)];
    }
    compare_middles(comm, mesh, [&](ElementFace side, const Vec& own, const Vec& other) {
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
