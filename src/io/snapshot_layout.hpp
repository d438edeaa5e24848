#pragma once

#include "hexflux/core/hash.hpp"
#include "hexflux/io/snapshot.hpp"

// What the reader and the writer of .pyfrs files must agree on.
namespace hexflux::pyfrs {

inline constexpr std::int64_t kFormat = 1;
inline constexpr std::string_view kStatistics = "solver-time-integrator";
inline constexpr const char* kChecksums = "hexflux/checksums";
inline constexpr const char* kExtras = "hexflux/fields";

inline std::string extra_path(const std::string& name) {
    return fmt::format("{}/{}", kExtras, name);
}

/// The checksum is a sum over elements, so it does not depend on the partition or on the batches.
inline std::uint64_t checksum(const std::vector<double>& values,
                              std::span<const std::int64_t> indices) {
    std::uint64_t sum = 0;
    for (size_t i = 0; i < indices.size(); ++i) {
        const size_t width = values.size() / indices.size();
        sum += hash_bytes(std::as_bytes(std::span(values).subspan(i * width, width)), indices[i]);
    }
    return sum;
}

inline std::uint64_t checksum(const SnapshotHeader& header, const std::string& statistics) {
    std::uint64_t sum = hash_text(join({header.mesh_uuid, statistics, header.resolved_config,
                                        header.source_config, header.config_file}));
    for (const auto& [name, values] : header.state.records)
        sum = hash_bytes(std::as_bytes(std::span(values)), hash_text(name, sum));
    return hash_bytes(std::as_bytes(std::span(header.points)), sum);
}

}  // namespace hexflux::pyfrs
