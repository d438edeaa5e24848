#include "subcell_contacts.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "hexflux/solvers/subcells.hpp"

namespace hexflux {

namespace {

constexpr double kSliver = 1e-9;

/// The opposite corners of each point's subcell on a line or a quad.
std::vector<std::array<Vec, 2>> subcell_boxes(const PointSet& set) {
    const std::vector<double> weights = positive_weights(set);
    const double half = std::accumulate(weights.begin(), weights.end(), 0.0) / 2;
    std::vector<std::array<Vec, 2>> boxes(set.size());
    for (int q = 0; q < set.size(); ++q) {
        for (int axis = 0; axis < set.shape->dims; ++axis) {
            auto& [low, high] = boxes[q];
            low[axis] = high[axis] = -1;
            for (int other = 0; other < set.size(); ++other) {
                const double ahead = set.points[other][axis] - set.points[q][axis];
                if (ahead < -kSliver) low[axis] += weights[other] / half;
                if (ahead < kSliver) high[axis] += weights[other] / half;
            }
        }
    }
    return boxes;
}

std::vector<Contact> overlaps(const PointSet& own, const PointSet& beyond, const FaceLink& link) {
    const auto ours = subcell_boxes(own);
    const auto theirs = subcell_boxes(beyond);
    std::vector<Contact> contacts;
    for (int q = 0; q < own.size(); ++q) {
        const Vec from = link.beyond(*own.shape, ours[q][0]);
        const Vec to = link.beyond(*own.shape, ours[q][1]);
        for (int other = 0; other < beyond.size(); ++other) {
            double share = 1;
            for (int axis = 0; axis < own.shape->dims; ++axis) {
                const auto [low, high] = std::minmax({from[axis], to[axis]});
                const double shared =
                    std::min(high, theirs[other][1][axis]) - std::max(low, theirs[other][0][axis]);
                share *= shared > kSliver ? shared / (high - low) : 0;
            }
            if (share > 0) contacts.push_back({q, other, share});
        }
    }
    return contacts;
}

/// The nearest pairs take what area both have left. Ties go by the side that has more points.
std::vector<Contact> nearest_first(const PointSet& own, const PointSet& beyond,
                                   const FaceLink& link) {
    std::vector<std::tuple<std::int64_t, int, int>> pairs;
    const bool has_more = own.size() > beyond.size();
    for (int q = 0; q < own.size(); ++q) {
        for (int other = 0; other < beyond.size(); ++other) {
            // The square of the distance in a regular triangle, which no orientation changes.
            const Vec way = link.beyond(*own.shape, own.points[q]) - beyond.points[other];
            const double square = dot(way, way) + way[0] * way[1];
            pairs.emplace_back(std::llround(1e6 * square), has_more ? q : other,
                               has_more ? other : q);
        }
    }
    std::ranges::sort(pairs);
    const std::vector<double> weights = positive_weights(own);
    std::vector<double> ours = weights;
    std::vector<double> theirs = positive_weights(beyond);
    std::vector<Contact> contacts;
    for (const auto& [distance, first, second] : pairs) {
        const auto [q, other] = has_more ? std::pair(first, second) : std::pair(second, first);
        const double area = std::min(ours[q], theirs[other]);
        if (area < kSliver) continue;
        ours[q] -= area;
        theirs[other] -= area;
        contacts.push_back({q, other, area / weights[q]});
    }
    return contacts;
}

}  // namespace

std::vector<Contact> contacts_between(const PointSet& own, const PointSet& beyond,
                                      const FaceLink& link) {
    std::vector<Contact> contacts =
        own.shape->is_tensor ? overlaps(own, beyond, link) : nearest_first(own, beyond, link);
    if (own.size() == beyond.size() && !link.hangs()) {
        for (Contact& contact : contacts) contact.share = 1;
    }
    std::ranges::stable_sort(contacts, {}, [](const Contact& contact) {
        return std::pair(contact.own, -contact.share);
    });
    return contacts;
}

}  // namespace hexflux
