#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

namespace hexflux {

std::uint64_t hash_bytes(std::span<const std::byte> bytes, std::uint64_t seed = 0);

inline std::uint64_t hash_text(std::string_view text, std::uint64_t seed = 0) {
    return hash_bytes(std::as_bytes(std::span(text)), seed);
}

/// Maps a uniformly distributed hash to a number that is uniform on [-1, 1).
inline double signed_fraction(std::uint64_t hash) {
    return static_cast<double>(hash >> 11) * 0x1p-52 - 1;
}

/// 32 hexadecimal digits that identify a text.
std::string digest(std::string_view text);

}  // namespace hexflux
