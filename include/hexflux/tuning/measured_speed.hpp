#pragma once

#include <optional>

#include "hexflux/core/precision.hpp"
#include "hexflux/device/catalog.hpp"

namespace hexflux {

/// The fastest device that `devices --benchmark` has measured on this machine, kept in the cache.
struct MeasuredSpeed {
    double values_a_second = 0;
    bool is_gpu = true;
    std::string device;

    void store(Precision precision) const;
    static std::optional<MeasuredSpeed> load(Precision precision);
};

}  // namespace hexflux
