#include "hexflux/mesh/periodic.hpp"

#include <algorithm>
#include <regex>

#include "hanging_periodic.hpp"
#include "hexflux/core/error.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/mesh/rotation_search.hpp"

namespace hexflux {

namespace {

// Unlike the mean, the median is not moved by a few faulty faces, so the error can name one.
Vec median_centre(const PeriodicSide& side) {
    Vec result;
    std::vector<double> values(side.size());
    const auto middle = values.begin() + std::ssize(values) / 2;
    for (int axis = 0; axis < 3; ++axis) {
        for (size_t i = 0; i < side.size(); ++i) values[i] = side[i].centre[axis];
        std::ranges::nth_element(values, middle);
        result[axis] = *middle;
    }
    return result;
}

SideMatch match_centres_by_translation(const PeriodicSide& from, const PeriodicSide& onto) {
    SideMatch match{{.offset = median_centre(onto) - median_centre(from)}};
    std::vector<Vec> centres(onto.size());
    std::ranges::transform(onto, centres.begin(), &PeriodicFace::centre);
    const PointTree tree(centres);
    std::vector<bool> taken(onto.size());
    for (size_t face = 0; face < from.size(); ++face) {
        const Vec& offset = match.motion.offset;
        const size_t partner =
            match.partners.emplace_back(tree.nearest(from[face].centre + offset).at(0));
        if (taken[partner] || !from[face].is_centred_at(centres[partner] - offset)) {
            match.unmatched.push_back(face);
        } else {
            taken[partner] = true;
        }
    }
    return match;
}

class PeriodicMatcher {
public:
    PeriodicMatcher(const NodalMesh& mesh, const PeriodicGroups& groups)
        : mesh_(mesh),
          groups_(groups),
          stated_(mesh.stated.turn(groups.names[0], groups.names[1])),
          larger_(groups.faces[1].size() > groups.faces[0].size() ? 1 : 0),
          from_(periodic_side(mesh, groups.faces[larger_])),
          onto_(periodic_side(mesh, groups.faces[1 - larger_])) {
        if (onto_.empty()) {
            const std::string& name = groups.names[larger_];
            throw InputError("{}: the periodic group '{}', which holds {}, has no partner '{}{}'",
                             mesh.file, name, describe_face(mesh, groups.faces[larger_][0]),
                             name.substr(0, name.size() - 1), "rl"[larger_]);
        }
    }

    SideMatch by_any_motion() const {
        SideMatch translated = match_centres_by_translation(from_, onto_);
        const RotationSearch search(mesh_, from_, onto_, std::nullopt);
        if (translated.unmatched.empty() && corners_coincide(translated))
            return search.instead_of(translated).value_or(translated);
        if (const auto rotated = search.smallest()) {
            if (!stated_) warn_if_twisted(rotated->motion);
            return *rotated;
        }
        // Where the centres match but the corners do not, orient_faces() names both elements.
        if (translated.unmatched.empty()) return translated;
        const auto missed = search.nearest_miss();
        const bool rotation_is_nearer = missed && !missed->unmatched.empty() &&
                                        missed->unmatched.size() < translated.unmatched.size();
        throw no_match(rotation_is_nearer ? *missed : translated);
    }

    SideMatch by_stated_or_any_motion() const {
        if (const auto rotated = by_stated_rotation()) return *rotated;
        SideMatch found = by_any_motion();
        if (!stated_ || found.motion.turns_like(*stated_)) return found;
        throw InputError(
            "{}: the file states that {} takes '{}', which holds {}, onto '{}', but their nodes "
            "fit "
            "{}. Correct the file or, to take a rotation that fits, give its axis",
            mesh_.file,
            stated_->rotates()
                ? fmt::format("a rotation of {:.6g} degrees about the direction {}",
                              stated_->degrees, format_position(stated_->axis + Vec(), 3))
                : "a translation",
            groups_.names[0], describe_face(mesh_, groups_.faces[0][0]), groups_.names[1],
            found.motion.describe(mesh_.dims()));
    }

    SideMatch by_rotation_about(const Vec& axis) const {
        if (const auto rotated = by_stated_rotation();
            rotated && rotated->motion.rotates_about(axis))
            return *rotated;
        if (const auto rotated = RotationSearch(mesh_, from_, onto_, axis).smallest())
            return *rotated;
        const Motion other = by_any_motion().motion;
        throw InputError(
            "{}: no rotation about the given axis {} takes '{}', which holds {}, onto '{}'. "
            "Without that axis, they are joined by {}",
            mesh_.file, format_position(axis, 3), groups_.names[0],
            describe_face(mesh_, groups_.faces[0][0]), groups_.names[1],
            other.describe(mesh_.dims()));
    }

private:
    std::optional<SideMatch> by_stated_rotation() const {
        if (!stated_ || !stated_->rotates()) return std::nullopt;
        return RotationSearch(mesh_, from_, onto_, std::nullopt).as_stated(*stated_);
    }

    bool corners_coincide(const SideMatch& translated) const {
        for (size_t face = 0; face < from_.size(); ++face) {
            if (!match_faces(from_[face], onto_[translated.partners[face]], {}).coincide)
                return false;
        }
        return true;
    }

    // Parallel sides that fit only after a twist are usually a box with one grading reversed.
    void warn_if_twisted(const Motion& motion) const {
        const auto is_normal_to_axis = [&](const PeriodicFace& face) {
            const FaceCorners& corners = face.corners;
            const Vec normal = cross(corners[face.shape().corner_count() - 1] - corners[0],
                                     corners[2] - corners[1]);
            return motion.rotates_about(1 / norm(normal) * normal);
        };
        if (mesh_.dims() == 2 || !std::ranges::all_of(from_, is_normal_to_axis)) return;
        warn(
            "{}: '{}' and '{}' are parallel, but their meshes match only after a twist of {:.6g} "
            "degrees. If you meant a translation, mesh them alike; if not, give the axis",
            mesh_.file, groups_.names[0], groups_.names[1], motion.degrees);
    }

    InputError no_match(const SideMatch& nearest) const {
        const size_t face = nearest.unmatched[0];
        const Motion& motion = nearest.motion;
        const int dims = mesh_.dims();
        return InputError(
            "{}: {}, in '{}' ({}), has no periodic match in '{}' ({}) at {}, where {} would take "
            "it. One translation or rotation must take one side's mesh onto the other's, to 1% of "
            "a face's shortest edge or to six digits; Gmsh's "
            "Periodic command makes it so",
            mesh_.file, describe_face(mesh_, groups_.faces[larger_][face]), groups_.names[larger_],
            counted(std::ssize(from_), "face"), groups_.names[1 - larger_],
            counted(std::ssize(onto_), "face"),
            format_position(motion.rotation()(from_[face].centre) + motion.offset, dims),
            motion.describe(dims));
    }

    const NodalMesh& mesh_;
    const PeriodicGroups& groups_;
    std::optional<Motion> stated_;
    int larger_;  // The side that `from_` holds. It is the left one unless the match must fail.
    PeriodicSide from_;
    PeriodicSide onto_;
};

}  // namespace

std::optional<PeriodicName> periodic_name(const std::string& group) {
    static const std::regex pattern("periodic[ _-](.+)[ _-]([lr])");
    std::smatch match;
    if (group.size() > 200 || !std::regex_match(group, match, pattern)) return std::nullopt;
    return PeriodicName{match[1], match[2] == "r" ? 1 : 0};
}

PeriodicMatch match_periodic(const NodalMesh& mesh, const PeriodicGroups& groups,
                             const std::optional<Vec>& axis) {
    const PeriodicMatcher matcher(mesh, groups);
    SideMatch match;
    try {
        match = axis ? matcher.by_rotation_about(*axis) : matcher.by_stated_or_any_motion();
    } catch (const InputError&) {
        if (auto hanging = match_hanging_periodic(mesh, groups, axis)) return *hanging;
        throw;
    }
    PeriodicMatch result{.motion = match.motion};
    for (size_t face = 0; face < match.partners.size(); ++face)
        result.pairs.push_back({groups.faces[0][face], groups.faces[1][match.partners[face]]});
    return result;
}

std::vector<Rotation> face_rotations(const PeriodicMotions& motions) {
    std::vector<Rotation> rotations;
    for (const auto& [name, motion] : motions) {
        if (motion.rotates())
            rotations.insert(rotations.end(), {motion.inverse_rotation(), motion.rotation()});
    }
    return rotations;
}

}  // namespace hexflux
