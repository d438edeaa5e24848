#pragma once

#include <optional>

#include "hexflux/config/config.hpp"
#include "hexflux/core/precision.hpp"
#include "hexflux/stepping/scheme.hpp"

namespace hexflux {

/// Proportional-integral control of the step (Gustafsson, ACM Trans. Math. Softw. 17, 1991).
struct PiControl {
    ErrorNorm norm;
    double alpha = 0.58;
    double beta = 0.42;
    double safety = 0.8;
    double least_factor = 0.3;
    double greatest_factor = 2.5;
};

struct TimeSettings {
    const Scheme* scheme = nullptr;
    double start = 0;
    double end = 0;
    double dt = 0;  ///< Zero with `cfl`.
    double shortest_step = 1e-12;
    double longest_step = 100;
    std::optional<PiControl> control = {};
    std::optional<double> cfl = {};  ///< The step, as a fraction of the estimated stable one.
    std::string dt_place = {};       ///< In the INI file.

    bool is_fixed() const { return !control && !cfl; }
};

const SectionSchema& time_schema();
TimeSettings read_time_settings(Config& config, Precision precision);

}  // namespace hexflux
