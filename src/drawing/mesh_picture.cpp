#include "hexflux/drawing/copies.hpp"
#include "hexflux/drawing/flat_view.hpp"
#include "hexflux/drawing/picture.hpp"
#include "hexflux/drawing/scene.hpp"
#include "hexflux/mesh/across_faces.hpp"

namespace hexflux {
namespace {

/// The boundaries and periodic sides to show.
struct FaceGroups {
    FaceGroups(const Mesh& mesh, const Names& wanted, bool is_repeated)
        : of_links(mesh.links.size(), -1) {
        auto all = periodic_faces(Communicator::self(), mesh);
        // Periodic sides are inside a mesh that is repeated.
        if (is_repeated && wanted.empty()) all.clear();
        for (int b = 0; b < std::ssize(mesh.boundaries); ++b) all[mesh.boundaries[b]];
        for (const auto [element, face] :
             faces_where(mesh, mesh.all_elements(), [](int) { return true; }))
            all[mesh.boundaries[mesh.link(element, face).boundary]].push_back({element, face});
        Names known;
        for (const auto& group : all) known.push_back(group.first);
        for (const std::string& name : wanted.empty() ? known : wanted) {
            if (!all.contains(lower(name)))
                throw InputError("{} has no boundary '{}', but {}{}", mesh.file, excerpt(name),
                                 abridged(known), suggestion(name, known));
            for (const auto [element, face] : all[lower(name)]) {
                of_links[mesh.link_index(element, face)] = static_cast<int>(names.size());
                faces.push_back({element, face});
            }
            names.push_back(name);
        }
    }

    Names names;
    std::vector<int> of_links;  ///< -1 for a face in no group.
    std::vector<Patch> faces;
};

Image surface_image(const Mesh& mesh, const FaceGroups& groups, bool from_fluid,
                    const PictureOptions& options) {
    const std::vector<Motion> copies = copies_to_draw(mesh, options);
    Scene scene(mesh, options, static_cast<int>(copies.size()));
    const auto colours = [&](const std::vector<ReferencePoint>& places) {
        std::vector<double> numbers;
        numbers.reserve(places.size());
        for (const ReferencePoint& place : places)
            numbers.push_back(groups.of_links[mesh.link_index(place.element, place.face)]);
        return numbers;
    };
    for (const Motion& copy : copies) {
        scene.move_to(copy);
        scene.add_faces(groups.faces, colours, from_fluid);
    }
    return scene.paint(Communicator::self(), scene.fitted_grid(Communicator::self()), 2,
                       Scene::Light::full);
}

Image section_image(const Mesh& mesh, const FaceGroups& groups, const PictureOptions& options) {
    const Communicator self = Communicator::self();
    const auto group_of = [&](ElementFace side) {
        return groups.of_links[mesh.link_index(side.element, side.face)];
    };
    const std::optional<Plane> plane = blaming_flag(
        "--plane", options.plane, [&] { return plane_to_draw(options, mesh.dims(), {}); });
    PlaneSection section(self, mesh, mesh.all_elements(), plane, copies_to_draw(mesh, options));
    if (section.is_empty())
        throw InputError("no part of the mesh is in the picture; check --plane");
    // The frame would hide the outer boundaries.
    section.bounds.widen(0.015 * section.bounds.size());
    return outline_image(section, options, group_of);
}

}  // namespace

void draw_mesh(const Mesh& mesh, const Names& boundaries, PictureOptions options,
               const Path& picture) {
    options.shows_mesh = true;
    const FaceGroups groups(mesh, boundaries, options.repeat.has_value());
    const Image image = mesh.dims() == 3 && options.plane.empty()
                            ? surface_image(mesh, groups, boundaries.empty(), options)
                            : section_image(mesh, groups, options);
    if (image.triad.empty() && image.lines.empty())
        throw InputError("no part of the mesh is in the picture; check --plane and --window");
    ImageWriter writer(picture, options, "", groups.names);
    writer.add(image, fmt::format("{}, {}", Path(mesh.file).filename().string(),
                                  counted(mesh.total, "element")));
    writer.draw();
}

}  // namespace hexflux
