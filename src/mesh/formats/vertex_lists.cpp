#include "hexflux/mesh/formats/vertex_lists.hpp"

#include <algorithm>
#include <unordered_map>

namespace hexflux {

namespace {

/// Weighs the claims on one smooth patch at a time, whose faces are all in the same lists.
class VertexListJudge {
public:
    VertexListJudge(const FileCells& mesh, const OuterFaces& outer,
                    const std::vector<std::vector<std::int64_t>>& lists)
        : outer_(outer), lists_(lists), lists_of_(outer.size()), patch_of_(outer.size(), kNoPatch) {
        for (size_t list = 0; list < lists.size(); ++list) {
            for (const size_t face : outer.among(lists[list])) lists_of_[face].push_back(list);
        }
        for (size_t face = 0; face < outer.size(); ++face) {
            const auto at = [&](size_t i) {
                return mesh.points[outer[face][i % outer[face].size()]];
            };
            // An edge's tangent serves as well as its normal.
            const Vec normal =
                outer[face].size() == 2 ? at(1) - at(0) : cross(at(2) - at(0), at(3) - at(1));
            normals_.push_back(1 / norm(normal) * normal);
            for (const std::int64_t corner : outer[face]) faces_at_[corner].push_back(face);
        }
    }

    std::map<size_t, std::vector<VertexClaim>> judge() {
        std::map<size_t, std::vector<VertexClaim>> result;
        for (size_t first = 0; first < outer_.size(); ++first) {
            if (lists_of_[first].empty() || patch_of_[first] != kNoPatch) continue;
            const Patch patch = grow_patch(first);
            std::vector<VertexClaim> claims;
            for (const size_t list : lists_of_[first])
                claims.push_back({list, evidence(patch, list)});
            std::ranges::stable_sort(claims, [&](const VertexClaim& a, const VertexClaim& b) {
                return std::pair(b.evidence, lists_[a.list].size()) <
                       std::pair(a.evidence, lists_[b.list].size());
            });
            const auto is_unlisted = [&](size_t face) { return lists_of_[face].empty(); };
            if (claims[0].evidence == VertexClaim::Evidence::none &&
                std::ranges::any_of(patch.smooth_neighbours, is_unlisted))
                continue;
            for (const size_t face : patch.faces) result[face] = claims;
        }
        return result;
    }

private:
    static constexpr size_t kNoPatch = SIZE_MAX;

    struct Patch {
        std::vector<size_t> faces;
        std::vector<size_t> smooth_neighbours = {};
    };

    bool meet_smoothly(size_t face, size_t other) const {
        constexpr double kLeastCosine = 0.85;
        const auto shared = std::ranges::count_if(outer_[face], [&](std::int64_t corner) {
            return std::ranges::count(outer_[other], corner) > 0;
        });
        return shared >= (outer_[face].size() == 2 ? 1 : 2) &&
               std::abs(dot(normals_[face], normals_[other])) >= kLeastCosine;
    }

    Patch grow_patch(size_t first) {
        Patch patch{{first}};
        patch_of_[first] = first;
        for (size_t done = 0; done < patch.faces.size(); ++done) {
            const size_t face = patch.faces[done];
            for (const std::int64_t corner : outer_[face]) {
                for (const size_t other : faces_at_.at(corner)) {
                    if (patch_of_[other] == first || !meet_smoothly(face, other)) continue;
                    const bool is_alike = lists_of_[other] == lists_of_[first];
                    if (is_alike) patch_of_[other] = first;
                    (is_alike ? patch.faces : patch.smooth_neighbours).push_back(other);
                }
            }
        }
        return patch;
    }

    VertexClaim::Evidence evidence(const Patch& patch, size_t list) const {
        const auto is_listed_elsewhere = [&](size_t face) {
            return patch_of_[face] != patch.faces[0] &&
                   std::ranges::binary_search(lists_of_[face], list);
        };
        for (const size_t face : patch.faces) {
            for (const std::int64_t corner : outer_[face]) {
                if (std::ranges::none_of(faces_at_.at(corner), is_listed_elsewhere))
                    return VertexClaim::Evidence::needed;
            }
        }
        return std::ranges::any_of(patch.smooth_neighbours, is_listed_elsewhere)
                   ? VertexClaim::Evidence::smooth
                   : VertexClaim::Evidence::none;
    }

    const OuterFaces& outer_;
    const std::vector<std::vector<std::int64_t>>& lists_;
    // These three are by face. A patch is identified by its first face.
    std::vector<std::vector<size_t>> lists_of_;
    std::vector<size_t> patch_of_;
    std::vector<Vec> normals_;
    std::unordered_map<std::int64_t, std::vector<size_t>> faces_at_;
};

}  // namespace

std::map<size_t, std::vector<VertexClaim>> claims_of_vertex_lists(
    const FileCells& mesh, const OuterFaces& outer,
    const std::vector<std::vector<std::int64_t>>& lists) {
    if (lists.empty()) return {};
    return VertexListJudge(mesh, outer, lists).judge();
}

}  // namespace hexflux
