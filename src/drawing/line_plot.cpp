#include "hexflux/drawing/line_plot.hpp"

#include <set>

#include <fmt/ranges.h>

#include "hexflux/core/error.hpp"
#include "hexflux/drawing/drawing.hpp"

namespace hexflux {

void LinePlot::draw_to(const Path& picture) const {
    constexpr size_t kMostPanels = 20;
    if (is_movie_name(picture))
        throw InputError("{}: a plot of lines cannot be a movie", picture.string());
    Names words{"--title=" + title, "--label=" + x_label};
    if (!range.empty()) words.push_back(fmt::format("--range={}", fmt::join(range, ",")));
    if (logarithmic_x) words.emplace_back("--log-x");
    if (logarithmic_y) words.emplace_back("--log-y");
    std::set<std::string> quantities;
    for (const Line& line : lines) quantities.insert(line.quantity);
    if (quantities.size() > kMostPanels)
        throw InputError("a picture has room for {} quantities, not {}; choose some with --field",
                         kMostPanels, quantities.size());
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
    Drawing drawing(picture);
    drawing.add_data(numbers);
    drawing.draw(Drawing::Script::lines, words);
}

}  // namespace hexflux
