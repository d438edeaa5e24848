#include "hexflux/post/line_plot.hpp"

#include <fmt/ranges.h>

#include "hexflux/core/error.hpp"
#include "hexflux/post/drawing.hpp"

namespace hexflux {

void LinePlot::draw_to(const Path& picture) const {
    constexpr size_t kMostPanels = 20;
    Names words{"lines", "--title=" + title, "--label=" + x_label};
    if (!range.empty()) words.push_back(fmt::format("--range={}", fmt::join(range, ",")));
    if (logarithmic) words.emplace_back("--logarithmic");
    Names panels;
    std::vector<double> numbers;
    for (const Line& line : lines) {
        if (!contains(panels, line.quantity))
            words.push_back("--label=" + panels.emplace_back(line.quantity));
        words.push_back("--line=" + line.name);
        numbers.push_back(static_cast<double>(index_in(panels, line.quantity)));
        numbers.push_back(static_cast<double>(line.x.size()));
        numbers.insert(numbers.end(), line.x.begin(), line.x.end());
        numbers.insert(numbers.end(), line.y.begin(), line.y.end());
    }
    if (panels.size() > kMostPanels)
        throw InputError("a picture has room for {} quantities, not {}; choose some with --field",
                         kMostPanels, panels.size());
    draw(picture, words, numbers);
}

}  // namespace hexflux
