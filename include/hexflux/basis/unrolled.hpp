#pragma once

#include <type_traits>

namespace hexflux {

/// Calls `work(length)`. The length of a line of points, of any order, is given as a constant, so
/// that a sum under `#pragma GCC unroll 10` has no loop and costs half as much.
template <int kTried = 2, class Work>
void with_unrolled_length(int length, const Work& work) {
    if constexpr (kTried > 10) {
        work(length);
    } else if (length == kTried) {
        work(std::integral_constant<int, kTried>());
    } else {
        with_unrolled_length<kTried + 1>(length, work);
    }
}

}  // namespace hexflux
