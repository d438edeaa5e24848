#include "hexflux/mesh/periodic_copies.hpp"

#include <algorithm>
#include <set>

#include "hexflux/core/error.hpp"
#include "hexflux/mesh/element_map.hpp"
#include "hexflux/mesh/periodic.hpp"
#include "hexflux/mesh/point_tree.hpp"

namespace hexflux {

namespace {

class CopyJoiner {
public:
    CopyJoiner(FileCells& mesh, const std::optional<Names>& conditioned)
        : mesh_(mesh), outer_(mesh) {
        const int dims = mesh.dims() - 1;
        for (const FileCells::Cell& cell : mesh.cells) {
            if (cell.type->dims() != dims || cell.group == 0) continue;
            const std::optional<size_t> face = outer_.find(mesh.corners_of(cell));
            if (!face) continue;
            const std::string name = mesh.group_of(cell);
            groups_of_[*face].insert(name);
            if (!conditioned || contains(*conditioned, name) || periodic_name(name))
                assigned_.insert(*face);
        }
    }

    void join(const FileCells::PeriodicCopy& copy, const std::string& stem) {
        const Names sides{stem + "l", stem + "r"};
        record_turn(copy, {sides[0]}, {sides[1]});
        record_turn(copy, copy.groups[0], copy.groups[1]);
        for (const auto& [original, face] :
             copy.originals.empty() ? moved_pairs(copy) : listed_pairs(copy)) {
            // The entities of a partitioned mesh are not those that $Periodic names.
            record_turn(copy, groups_of_[original], groups_of_[face]);
            if (assigned_.contains(original) || assigned_.contains(face)) continue;
            if (copy.is_distorted) {
                throw InputError(
                    "{}: $Periodic makes the side at {} a mirrored or stretched copy, and only a "
                    "translation or a rotation can join two sides. Give each a physical group and "
                    "a condition",
                    mesh_.file, format_position(mesh_.points[outer_[face][0]], mesh_.dims()));
            }
            mesh_.name_face(outer_[original], sides[0]);
            mesh_.name_face(outer_[face], sides[1]);
            assigned_.insert({original, face});
        }
    }

private:
    using Pairs = std::vector<std::array<size_t, 2>>;  // Outer faces: an original and its copy.

    void record_turn(const FileCells::PeriodicCopy& copy, const std::set<std::string>& originals,
                     const std::set<std::string>& copies) {
        if (!copy.motion) return;
        for (const std::string& from : originals) {
            for (const std::string& onto : copies)
                mesh_.stated.turns.try_emplace({from, onto},
                                               Motion{copy.motion->axis, copy.motion->degrees});
        }
    }

    Pairs listed_pairs(const FileCells::PeriodicCopy& copy) const {
        std::vector<std::int64_t> nodes;
        nodes.reserve(copy.originals.size());
        for (const auto& entry : copy.originals) nodes.push_back(entry.first);
        Pairs pairs;
        for (const size_t face : outer_.among(nodes)) {
            Corners corners = outer_[face];
            for (std::int64_t& corner : corners) corner = copy.originals.at(corner);
            if (const auto original = outer_.find(corners)) pairs.push_back({*original, face});
        }
        return pairs;
    }

    /// The open faces that the stated motion takes onto each other, of those in the stated groups.
    Pairs moved_pairs(const FileCells::PeriodicCopy& copy) {
        constexpr double kFractionOfFace = 1e-2;
        if (!copy.motion) return {};
        std::array<std::vector<size_t>, 2> faces;
        std::array<std::vector<Vec>, 2> centres;
        for (size_t face = 0; face < outer_.size(); ++face) {
            for (const int side : {0, 1}) {
                if (assigned_.contains(face) || groups_of_[face] != copy.groups[side]) continue;
                faces[side].push_back(face);
                centres[side].push_back(mesh_.centre_of(outer_[face]));
            }
        }
        const PointTree tree(centres[1]);
        const Rotation rotation = copy.motion->rotation();
        Pairs pairs;
        for (size_t i = 0; i < faces[0].size(); ++i) {
            const Vec moved = rotation(centres[0][i]) + copy.motion->offset;
            // The size is bounded by the distance moved, lest a face pair with one beside it.
            const double size = std::min(norm(mesh_.points[outer_[faces[0][i]][0]] - centres[0][i]),
                                         norm(moved - centres[0][i]));
            for (const size_t k : tree.nearest(moved)) {
                if (norm(centres[1][k] - moved) < kFractionOfFace * size)
                    pairs.push_back({faces[0][i], faces[1][k]});
            }
        }
        return pairs;
    }

    FileCells& mesh_;
    OuterFaces outer_;
    std::map<size_t, std::set<std::string>> groups_of_;
    std::set<size_t> assigned_;
};

}  // namespace

void join_periodic_copies(FileCells& mesh, const std::optional<Names>& conditioned) {
    if (mesh.periodic_copies.empty()) return;
    CopyJoiner joiner(mesh, conditioned);
    int number = 0;
    for (const FileCells::PeriodicCopy& copy : mesh.periodic_copies)
        joiner.join(copy, fmt::format("periodic_copy-{}_", ++number));
}

}  // namespace hexflux
