#pragma once

#include <array>
#include <cstdint>
#include <span>

#include "hexflux/core/hash.hpp"

namespace hexflux {

/// A point on a face, as pairs of a corner node and its weight. Neighbours agree on it once sorted.
using SharedPlace = std::array<std::array<std::int64_t, 2>, 4>;

struct SharedPlaceHash {
    size_t operator()(const SharedPlace& place) const {
        return hash_bytes(std::as_bytes(std::span(place)), 0);
    }
};

}  // namespace hexflux
