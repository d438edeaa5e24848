#include "hexflux/drawing/copies.hpp"

#include <algorithm>

#include "hexflux/core/error.hpp"
#include "hexflux/geometry/periodic_images.hpp"

namespace hexflux {

std::vector<Motion> copies_to_draw(const Mesh& mesh, const PictureOptions& options) {
    if (!options.repeat) return {Motion{}};
    if (mesh.motions.empty()) throw InputError("--repeat: {} records no periodic sides", mesh.file);
    // A sector's rotation comes first, and then a cascade's pitch before its span.
    const Motion motion = std::ranges::max_element(mesh.motions, {}, [](const auto& pair) {
                              const Vec& offset = pair.second.offset;
                              return pair.second.rotates() ? 2 : std::abs(offset[1]) / norm(offset);
                          })->second;
    int count = *options.repeat;
    if (motion.rotates() && std::abs(motion.axial_shift()) <= 1e-6 * norm(motion.offset)) {
        const auto in_circle = static_cast<int>(std::ceil(360 / std::abs(motion.degrees) - 1e-3));
        count = count == 0 ? in_circle : std::min(count, in_circle);
    } else if (count == 0) {
        throw InputError(
            "--repeat: {} is not a sector, so give the number of copies, as --repeat 3", mesh.file);
    }
    std::vector<Motion> copies{Motion{}};
    for (int k = 1; k < count; ++k) copies.push_back(repeated(motion, k));
    for (int zone = 0; zone < std::ssize(mesh.zones) && motion.rotates(); ++zone) {
        const double sectors = mesh.zones[zone].sectors;
        const double times = 360 / sectors / std::abs(motion.degrees);
        for (int k = 1;
             std::abs(times - 1) > 1e-6 && k < std::min(count * 1.0 / times, sectors) - 1e-3; ++k) {
            const Motion copy = repeated(motion, k * times);
            if (std::ranges::none_of(copies, [&](const Motion& known) {
                    return std::abs(std::remainder(known.degrees - copy.degrees, 360)) < 1e-6;
                }))
                copies.push_back(copy);
        }
    }
    return copies;
}

bool is_in_copy(const Mesh& mesh, int element, const Motion& copy) {
    return mesh.zones.size() <= 1 ||
           std::abs(std::remainder(copy.degrees * mesh.zones[mesh.zone_of(element)].sectors / 360,
                                   1)) < 1e-3 ||
           std::ranges::all_of(
               mesh.zones, [&](const Zone& zone) { return zone.sectors == mesh.zones[0].sectors; });
}

std::vector<int> in_copy(const Mesh& mesh, std::vector<int> elements, const Motion& copy) {
    std::erase_if(elements, [&](int element) { return !is_in_copy(mesh, element, copy); });
    return elements;
}

Bounds bounds_of_copies(const Mesh& mesh, const std::vector<int>& elements,
                        std::span<const Motion> copies) {
    Bounds bounds;
    for (const Motion& copy : copies) {
        const Rotation rotation = copy.rotation();
        for (const int element : in_copy(mesh, elements, copy)) {
            for (const Vec& node : mesh.nodes_of(element)) bounds.add(rotation(node) + copy.offset);
        }
    }
    return bounds;
}

}  // namespace hexflux
