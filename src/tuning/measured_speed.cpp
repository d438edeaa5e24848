#include "hexflux/tuning/measured_speed.hpp"

#include <fmt/format.h>

#include "hexflux/core/cache.hpp"

namespace hexflux {

namespace {

std::string speed_key(Precision precision) {
    return fmt::format("speed\n{}", name_of(precision));
}

}  // namespace

void MeasuredSpeed::store(Precision precision) const {
    CacheEntry(speed_key(precision))
        .store(fmt::format("{}\n{}\n{}", values_a_second, is_gpu, device));
}

std::optional<MeasuredSpeed> MeasuredSpeed::load(Precision precision) {
    const Names lines = split(CacheEntry(speed_key(precision)).load().value_or(""), '\n');
    const std::optional<double> speed = parse_number(lines[0]);
    if (lines.size() != 3 || !speed) return std::nullopt;
    return MeasuredSpeed{*speed, lines[1] == "true", lines[2]};
}

}  // namespace hexflux
