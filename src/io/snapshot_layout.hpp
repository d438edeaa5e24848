#pragma once

#include <atomic>
#include <numeric>

#include "hexflux/core/cores.hpp"
#include "hexflux/core/hash.hpp"
#include "hexflux/io/snapshot.hpp"

// What the reader and the writer of .pyfrs files must agree on.
namespace hexflux::pyfrs {

inline constexpr std::int64_t kFormat = 4;
/// Only a mesh with orders or refinement needs the newest format.
inline constexpr std::int64_t kUniformFormat = 3;
/// Files of a mesh of quads or hexes alone keep the layout that every release reads.
inline constexpr std::int64_t kTensorFormat = 1;
inline constexpr std::string_view kStatistics = "solver-time-integrator";
inline constexpr const char* kChecksums = "hexflux/checksums";
inline constexpr const char* kExtras = "hexflux/fields";
inline constexpr const char* kOrders = "hexflux/orders";
inline constexpr const char* kLeaves = "hexflux/leaves";
inline constexpr const char* kHighestOrderName = "hexflux/highest-order";

/// The rows of kChecksums. The last is only in a file with kOrders.
enum class Checksum : std::uint8_t { header, values, adaptation };

std::optional<std::uint64_t> stored_checksum(const h5::File& file, Checksum which);
InputError damaged(const Path& path, std::string_view part);
/// Also refuses a mesh whose elements on this rank have other orders or leaves.
void require_same_mesh(const SnapshotHeader& header, const Mesh& mesh, const Path& path);

h5::Type leaf_type();
/// Reads the rows of kOrders and kLeaves with these indices, which must be in increasing order.
Adaptation read_adaptation(const h5::File& file, std::vector<std::int64_t> indices);
/// A sum over elements, like that of the values.
std::uint64_t checksum(const Adaptation& adaptation);

inline std::vector<std::int64_t> counted_from(std::int64_t first, std::int64_t count) {
    std::vector<std::int64_t> numbers(count);
    std::iota(numbers.begin(), numbers.end(), first);
    return numbers;
}

/// The solution points of the highest order, which no element need have.
inline std::string highest_points_path(const Shape& shape) {
    return fmt::format("hexflux/highest-points/{}", shape.name);
}

inline std::string extra_path(const SnapshotHeader& header, const std::string& name,
                              const Shape& shape) {
    return header.is_tensor() ? fmt::format("{}/{}", kExtras, name)
                              : fmt::format("{}/{}/{}", kExtras, name, shape.name);
}

/// The checksum is a sum over elements, so it does not depend on the partition or on the batches.
/// Element i has `width_of(i)` values, and then padding.
template <class Width>
std::uint64_t checksum(std::span<const double> values, std::span<const std::int64_t> indices,
                       Width width_of) {
    std::atomic<std::uint64_t> sum = 0;
    in_parallel(indices.size(), [&](size_t begin, size_t end) {
        std::uint64_t part = 0;
        for (size_t i = begin; i < end; ++i) {
            const size_t room = values.size() / indices.size();
            part += hash_bytes(std::as_bytes(values.subspan(i * room, width_of(i))), indices[i]);
        }
        sum += part;
    });
    return sum;
}

inline std::uint64_t checksum(std::span<const double> values,
                              std::span<const std::int64_t> indices) {
    return checksum(values, indices, [&](size_t) { return values.size() / indices.size(); });
}

inline std::uint64_t checksum(const SnapshotHeader& header, const std::string& statistics) {
    std::uint64_t sum = hash_text(join({header.mesh_uuid, statistics, header.resolved_config,
                                        header.source_config, header.config_file}));
    for (const auto& [name, values] : header.state.records)
        sum = hash_bytes(std::as_bytes(std::span(values)), hash_text(name, sum));
    for (const SnapshotPart& part : header.parts) {
        if (part.elements == 0) continue;
        const std::vector<double> numbers =
            part.shape().is_tensor ? part.points.line.points : part.points.coordinates();
        sum = hash_bytes(std::as_bytes(std::span(numbers)), sum);
    }
    return sum;
}

}  // namespace hexflux::pyfrs
