#include "hexflux/mesh/rotation_search.hpp"

#include <algorithm>
#include <numeric>
#include <unordered_set>

#include "hexflux/mesh/element_map.hpp"

namespace hexflux {

namespace {

constexpr size_t kSampledFaces = 32;
// The tolerance on high-order nodes and on distances from centroids, over a face's diameter.
constexpr double kDiameterTolerance = 2e-2;
constexpr double kEqualDegrees = 0.02;

std::vector<Vec> centres_of(const PeriodicSide& side) {
    std::vector<Vec> centres(side.size());
    std::ranges::transform(side, centres.begin(), &PeriodicFace::centre);
    return centres;
}

}  // namespace

RotationSearch::RotationSearch(const NodalMesh& mesh, const PeriodicSide& from,
                               const PeriodicSide& onto, const std::optional<Vec>& axis)
    : dims_(mesh.dims()),
      from_(from),
      onto_(onto),
      axis_(axis),
      onto_centres_(centres_of(onto)),
      centroids_{centre(centres_of(from)), centre(centres_of(onto))},
      every_face_(from.size()) {
    std::iota(every_face_.begin(), every_face_.end(), 0);
    for (size_t face = 0; face < from.size(); face += 1 + from.size() / kSampledFaces)
        sample_.push_back(face);
    for (const Shape* shape : Shape::with_dims(dims_ - 1))
        oriented_nodes_.emplace(*shape, oriented_nodes({shape, mesh.order()}));
}

bool RotationSearch::is_allowed(const Motion& motion) const {
    return !axis_ || motion.rotates_about(*axis_);
}

Motion RotationSearch::fit(std::span<const PointPair> pairs) const {
    return fit_motion(pairs, dims_ == 2 ? std::optional(Vec(0, 0, 1)) : std::nullopt);
}

void RotationSearch::add_corners(size_t face, size_t partner, int orientation,
                                 std::vector<PointPair>& pairs) const {
    const Shape& shape = from_[face].shape();
    if (shape != onto_[partner].shape()) return;
    for (int q = 0; q < shape.corner_count(); ++q) {
        pairs.push_back(
            {from_[face].corners[q], onto_[partner].corners[shape.orientations[orientation][q]]});
    }
}

void RotationSearch::add_candidates(size_t face, size_t partner, bool through_centroids,
                                    std::vector<Motion>& candidates) const {
    const Shape& shape = from_[face].shape();
    if (shape != onto_[partner].shape()) return;
    for (int orientation = 0; orientation < std::ssize(shape.orientations); ++orientation) {
        if (!normals_oppose(*from_[face].in_element, *onto_[partner].in_element, orientation))
            continue;
        std::vector<PointPair> pairs;
        if (through_centroids) pairs.push_back(centroids_);
        add_corners(face, partner, orientation, pairs);
        if (const Motion motion = fit(pairs); is_allowed(motion)) candidates.push_back(motion);
    }
}

std::vector<Motion> RotationSearch::candidates_in_order() const {
    const auto radius = [&](size_t face) { return norm(from_[face].centre - centroids_.from); };
    const size_t farthest = std::ranges::max(every_face_, {}, radius);
    std::vector<Motion> candidates;
    for (size_t partner = 0; partner < onto_.size(); ++partner) {
        const double difference = norm(onto_[partner].centre - centroids_.to) - radius(farthest);
        if (std::abs(difference) <= kDiameterTolerance * from_[farthest].diameter)
            add_candidates(farthest, partner, true, candidates);
    }
    const auto angle = [](const Motion& motion) { return std::abs(motion.degrees); };
    const auto shift = [](const Motion& motion) { return std::abs(motion.axial_shift()); };
    std::ranges::stable_sort(candidates, {}, angle);
    for (auto first = candidates.begin(); first != candidates.end();) {
        const auto last = std::ranges::upper_bound(first, candidates.end(),
                                                   angle(*first) + kEqualDegrees, {}, angle);
        first = std::ranges::stable_sort(first, last, {}, shift);
    }
    return candidates;
}

double RotationSearch::node_miss(size_t face, size_t partner, const Rotation& rotation,
                                 const Vec& offset) const {
    const PeriodicFace& own = from_[face];
    const PeriodicFace& other = onto_[partner];
    if (!other.is_centred_at(rotation(own.centre) + offset)) return HUGE_VAL;
    const auto [orientation, coincide] = match_faces(own, other, rotation);
    if (!coincide) return HUGE_VAL;
    const std::vector<int>& oriented = oriented_nodes_[own.shape()][orientation];
    double largest = 0;
    for (size_t q = 0; q < oriented.size(); ++q) {
        const Vec& target = other.nodes[oriented[q]];
        largest = std::max(largest, norm(rotation(own.nodes[q]) + offset - target));
    }
    return largest;
}

SideMatch RotationSearch::match(const Motion& motion, const Faces& faces) const {
    const Rotation rotation = motion.rotation();
    SideMatch result{motion};
    std::unordered_set<size_t> taken;
    for (const size_t face : faces) {
        const auto nearest = onto_centres_.nearest(rotation(from_[face].centre) + motion.offset);
        const size_t partner = result.partners.emplace_back(nearest.empty() ? 0 : nearest[0]);
        const double miss = node_miss(face, partner, rotation, motion.offset);
        result.largest_miss = std::max(result.largest_miss, miss);
        if (!(miss <= kDiameterTolerance * from_[face].diameter) || !taken.insert(partner).second)
            result.unmatched.push_back(face);
    }
    return result;
}

std::vector<PointPair> RotationSearch::corner_pairs(const SideMatch& match,
                                                    const Faces& faces) const {
    const Rotation rotation = match.motion.rotation();
    std::vector<PointPair> pairs;
    for (size_t i = 0; i < faces.size(); ++i) {
        const size_t partner = match.partners[i];
        add_corners(faces[i], partner,
                    match_faces(from_[faces[i]], onto_[partner], rotation).orientation, pairs);
    }
    return pairs;
}

// A motion that was fitted to one face may pair thin faces wrongly, so this pairs and fits in turn.
SideMatch RotationSearch::refined(const Motion& rough, const Faces& faces) const {
    constexpr int kMostFits = 3;
    SideMatch result = match(rough, faces);
    for (int fits = 0; fits < kMostFits; ++fits) {
        const std::vector<PointPair> pairs = corner_pairs(result, faces);
        if (pairs.empty()) break;
        result = match(fit(pairs), faces);
        if (result.unmatched.empty()) break;
    }
    return result;
}

SideMatch RotationSearch::snapped(const SideMatch& fitted) const {
    const std::vector<PointPair> pairs = corner_pairs(fitted, every_face_);
    const Motion motion = snap_motion(fit(pairs), pairs, dims_ == 3 ? axis_ : std::nullopt);
    const SideMatch result = match(motion, every_face_);
    return result.unmatched.empty() || !motion.rotates() ? result : fitted;
}

std::optional<SideMatch> RotationSearch::smallest() const {
    // On a nearly symmetric side a wrong rotation may fit roughly, so one that fits far better
    // replaces it. Below a small fraction of a face, misses are only rounding and are not compared.
    constexpr double kFarBetter = 1e-2;
    constexpr double kNegligibleMiss = 1e-7;
    if (from_.size() != onto_.size()) return std::nullopt;
    std::optional<SideMatch> best;
    double miss_to_beat = HUGE_VAL;
    Faces sample = sample_;
    for (const Motion& candidate : candidates_in_order()) {
        const SideMatch trial = refined(candidate, sample);
        if (!trial.unmatched.empty() || trial.largest_miss > miss_to_beat) continue;
        const SideMatch whole = refined(trial.motion, every_face_);
        if (!whole.unmatched.empty()) {
            // The same face is likely to rule out the other candidates, and cheaply.
            if (std::ranges::count(sample, whole.unmatched[0]) == 0)
                sample.push_back(whole.unmatched[0]);
            continue;
        }
        if (whole.largest_miss > miss_to_beat) continue;
        const SideMatch result = snapped(whole);
        if (!is_allowed(result.motion)) continue;
        best = result;
        if (whole.largest_miss <= kNegligibleMiss * from_[0].diameter) break;
        miss_to_beat = kFarBetter * whole.largest_miss;
    }
    // Sides that nearly match by a translation are faulty, even if a twist fits them as roughly.
    return best && best->motion.rotates() ? best : std::nullopt;
}

std::optional<SideMatch> RotationSearch::as_stated(const Motion& turn) const {
    if (from_.size() != onto_.size()) return std::nullopt;
    const Motion placed = with_best_offset(turn, {&centroids_, 1});
    SideMatch paired = match(placed, every_face_);
    if (!paired.unmatched.empty()) paired = refined(placed, every_face_);
    if (!paired.unmatched.empty()) return std::nullopt;
    const auto motion = confirm_motion(turn, corner_pairs(paired, every_face_), dims_);
    if (!motion) return std::nullopt;
    const SideMatch result = match(*motion, every_face_);
    return result.unmatched.empty() ? result : paired;
}

std::optional<SideMatch> RotationSearch::instead_of(const SideMatch& translated) const {
    // A miss below this fraction of the translation is rounding, which a rotation might fit.
    constexpr double kLeastMiss = 2e-5;
    const std::vector<PointPair> pairs = corner_pairs(translated, every_face_);
    if (largest_miss(translated.motion, pairs) <= kLeastMiss * norm(translated.motion.offset))
        return std::nullopt;
    const SideMatch result = snapped(translated);
    return result.motion.rotates() ? std::optional(result) : std::nullopt;
}

// A faulty face moves the centroid and may itself be the farthest, so several faces are tried, each
// on the faces whose distance from the centroid is most like its own.
std::optional<SideMatch> RotationSearch::nearest_miss() const {
    constexpr size_t kFacesTried = 6;
    constexpr size_t kPartnersTried = 32;
    std::vector<Motion> candidates;
    Faces partners(onto_.size());
    std::iota(partners.begin(), partners.end(), 0);
    for (size_t face = 0; face < from_.size(); face += 1 + from_.size() / kFacesTried) {
        const double radius = norm(from_[face].centre - centroids_.from);
        std::ranges::stable_sort(partners, {}, [&](size_t partner) {
            return std::abs(norm(onto_[partner].centre - centroids_.to) - radius);
        });
        for (size_t i = 0; i < std::min(kPartnersTried, partners.size()); ++i)
            add_candidates(face, partners[i], false, candidates);
    }
    if (candidates.empty()) return std::nullopt;
    const auto badness = [&](const Motion& motion) {
        return std::pair(match(motion, sample_).unmatched.size(), std::abs(motion.degrees));
    };
    return match(std::ranges::min(candidates, {}, badness), every_face_);
}

}  // namespace hexflux
