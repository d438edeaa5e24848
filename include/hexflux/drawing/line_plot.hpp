#pragma once

#include <vector>

#include "hexflux/core/files.hpp"
#include "hexflux/core/text.hpp"

namespace hexflux {

/// Panels of lines over one horizontal axis.
struct LinePlot {
    struct Line {
        std::string quantity;  ///< Lines of one quantity share a panel.
        std::string name;
        std::vector<double> x;
        std::vector<double> y;
    };

    std::string title;
    std::string x_label;
    std::vector<Line> lines = {};
    std::vector<double> range = {};  ///< The limits of the vertical axes, if given.
    bool logarithmic_x = false;
    bool logarithmic_y = false;  ///< If false, it is chosen for values that span many decades.

    void draw_to(const Path& picture) const;
};

}  // namespace hexflux
