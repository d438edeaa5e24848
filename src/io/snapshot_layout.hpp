#pragma once

#include <atomic>

#include "hexflux/core/cores.hpp"
#include "hexflux/core/hash.hpp"
#include "hexflux/io/snapshot.hpp"

// What the reader and the writer of .pyfrs files must agree on.
namespace hexflux::pyfrs {

inline constexpr std::int64_t kFormat = 3;
/// Files of a mesh of quads or hexes alone keep the layout that every release reads.
inline constexpr std::int64_t kTensorFormat = 1;
inline constexpr std::string_view kStatistics = "solver-time-integrator";
inline constexpr const char* kChecksums = "hexflux/checksums";
inline constexpr const char* kExtras = "hexflux/fields";

inline std::string extra_path(const SnapshotHeader& header, const std::string& name,
                              const Shape& shape) {
    return header.is_tensor() ? fmt::format("{}/{}", kExtras, name)
                              : fmt::format("{}/{}/{}", kExtras, name, shape.name);
}

/// The checksum is a sum over elements, so it does not depend on the partition or on the batches.
inline std::uint64_t checksum(std::span<const double> values,
                              std::span<const std::int64_t> indices) {
    std::atomic<std::uint64_t> sum = 0;
    in_parallel(indices.size(), [&](size_t begin, size_t end) {
        std::uint64_t part = 0;
        for (size_t i = begin; i < end; ++i) {
            const size_t width = values.size() / indices.size();
            part += hash_bytes(std::as_bytes(values.subspan(i * width, width)), indices[i]);
        }
        sum += part;
    });
    return sum;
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
