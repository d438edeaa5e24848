#include "hexflux/drawing/image.hpp"

#include <algorithm>
#include <cmath>

#include <fmt/ranges.h>

#include "hexflux/core/error.hpp"

namespace hexflux {
namespace {

template <class Numbers>
std::string numbers_flag(std::string_view name, const Numbers& numbers) {
    return fmt::format("--{}={}", name, fmt::join(numbers, ","));
}

}  // namespace

PixelGrid::PixelGrid(const std::array<double, 4>& edges, int pixels) : edges(edges) {
    const double pixel = std::max(edges[1] - edges[0], edges[3] - edges[2]) / pixels;
    width = std::max(2, static_cast<int>(std::lround((edges[1] - edges[0]) / pixel)));
    height = std::max(2, static_cast<int>(std::lround((edges[3] - edges[2]) / pixel)));
}

ImageWriter::ImageWriter(const Path& picture, const PictureOptions& options,
                         const std::string& label, const Names& groups)
    : drawing_(picture),
      words_{"--colours=" + options.colours, fmt::format("--fps={}", options.frame_rate)} {
    if (!label.empty()) words_.push_back("--label=" + label);
    for (const std::string& group : groups) words_.push_back("--group=" + group);
    if (!options.range.empty()) words_.push_back(numbers_flag("range", options.range));
}

void ImageWriter::add(const Image& image, const std::string& title) {
    if (!offset_) {
        const auto known =
            std::ranges::find_if(image.values, [](double value) { return std::isfinite(value); });
        offset_ = known == image.values.end() ? 0 : *known;
        words_.insert(
            words_.end(),
            {numbers_flag("size", std::array{image.grid.width, image.grid.height}),
             numbers_flag("edges", image.grid.edges), fmt::format("--offset={}", *offset_),
             fmt::format("--samples={}", image.samples),
             image.triad.empty() ? "--axes=" + image.axes : numbers_flag("triad", image.triad)});
        if (image.is_mirrored) words_.emplace_back("--mirror");
    }
    // Frames share their lines until the mesh is refined.
    if (!std::ranges::equal(std::span(lines_).subspan(first_line_), image.lines)) {
        first_line_ = lines_.size();
        lines_.insert(lines_.end(), image.lines.begin(), image.lines.end());
    }
    words_.push_back(numbers_flag("lines", std::array{first_line_, lines_.size()}));
    words_.push_back("--title=" + title + image.caption);
    std::vector<float> values(image.values.size());
    std::ranges::transform(image.values, values.begin(),
                           [&](double value) { return static_cast<float>(value - *offset_); });
    drawing_.add_data(values);
    drawing_.add_data(image.shades);
    words_.push_back(fmt::format("--strokes={}", image.strokes.size()));
    strokes_.insert(strokes_.end(), image.strokes.begin(), image.strokes.end());
}

void ImageWriter::draw(bool is_beside_run) {
    drawing_.add_data(strokes_);
    drawing_.add_data(lines_);
    if (is_beside_run) words_.emplace_back("--beside-run");
    drawing_.draw(Drawing::Script::images, words_);
}

void join_pictures(const Names& pictures, double frame_rate, const Path& movie) {
    Drawing drawing(movie);
    for (const std::string& name : pictures) {
        require_readable(name);
        drawing.add_data(absolute(Path(name)).string() + '\0');
    }
    drawing.draw(Drawing::Script::images, {"--join", fmt::format("--fps={}", frame_rate)});
}

}  // namespace hexflux
