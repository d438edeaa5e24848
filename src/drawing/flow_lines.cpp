// A parallel projection takes a surface's lines to those of its projected directions, so planes and
// walls are both traced in the image. Lines are spaced by Jobard and Lefer's method.
#include "hexflux/drawing/flow_lines.hpp"

#include <algorithm>
#include <deque>
#include <optional>

namespace hexflux {
namespace {

// Lengths here are in samples, whose centres are at whole numbers.
constexpr double kTracingStep = 0.7;
// These are in spacings.
constexpr double kNearestNeighbour = 0.35;
constexpr double kShortestLine = 1.5;
constexpr double kBetweenArrows = 12;

class LineTracer {
public:
    LineTracer(const Image& image, int count)
        : image_(image),
          width_(image.grid.width * image.samples),
          height_(image.grid.height * image.samples),
          sample_size_((image.grid.edges[1] - image.grid.edges[0]) / width_),
          spacing_(std::max(3.0, std::sqrt(1.0 * width_ * height_) / count)),
          columns_(static_cast<int>(width_ / spacing_) + 3),
          cells_(columns_ * (static_cast<size_t>(height_ / spacing_) + 3)) {}

    void fill() {
        // Each line seeds its neighbours, and a scan finds the parts that none has reached.
        const int stride = std::max(1, static_cast<int>(spacing_ / 4));
        std::deque<Vec> seeds{{0.5 * width_, 0.5 * height_, 0}};
        for (int next = 0; next < width_ * height_ || !seeds.empty();) {
            if (seeds.empty()) {
                const int row = next / width_;
                seeds.emplace_back(next % width_, row, 0);
                next += stride;
                if (next / width_ > row) next = (row + stride) * width_;
            }
            const Vec seed = seeds.front();
            seeds.pop_front();
            if (!direction_at(seed) || is_crowded(seed, 0.95 * spacing_)) continue;
            const std::vector<Vec> line = trace(seed, kNearestNeighbour * spacing_);
            if (kTracingStep * static_cast<double>(line.size()) < kShortestLine * spacing_)
                continue;
            add(line);
            for (size_t i = 1; i < line.size(); i += stride) {
                const Vec side = spacing_ / kTracingStep * cross({0, 0, 1}, line[i] - line[i - 1]);
                seeds.insert(seeds.end(), {line[i] + side, line[i] - side});
            }
        }
    }

    void add_through(const Vec& position) {
        const auto& [left, right, bottom, top] = image_.grid.edges;
        const Vec seed((position[0] - left) / (right - left) * width_ - 0.5,
                       (position[1] - bottom) / (top - bottom) * height_ - 0.5, 0);
        if (direction_at(seed)) add(trace(seed, 0));
    }

    std::vector<float> strokes() && { return std::move(strokes_); }

private:
    /// A unit vector; or nothing outside the flow, where it is at rest, and at a surface's outline.
    std::optional<Vec> direction_at(const Vec& at) const {
        constexpr double kSteepest = 10;
        if (!(at[0] >= 0 && at[0] < width_ - 1 && at[1] >= 0 && at[1] < height_ - 1))
            return std::nullopt;
        const auto column = static_cast<size_t>(at[0]);
        const auto row = static_cast<size_t>(at[1]);
        const size_t first = row * width_ + column;
        Vec sum;
        for (const size_t up : {0, 1}) {
            for (const size_t right : {0, 1}) {
                const Vec& sample = image_.directions[first + up * width_ + right];
                if (std::abs(sample[2] - image_.directions[first][2]) > kSteepest * sample_size_)
                    return std::nullopt;
                sum += (1 - std::abs(at[0] - static_cast<double>(column + right))) *
                       (1 - std::abs(at[1] - static_cast<double>(row + up))) *
                       Vec(sample[0], sample[1], 0);
            }
        }
        return norm(sum) > 0 ? std::optional(1 / norm(sum) * sum) : std::nullopt;
    }

    size_t cell_of(const Vec& at) const {
        return static_cast<size_t>(at[1] / spacing_ + 1) * columns_ +
               static_cast<size_t>(at[0] / spacing_ + 1);
    }

    bool is_crowded(const Vec& at, double distance) const {
        const auto is_near = [&](const Vec& other) {
            return dot(other - at, other - at) < distance * distance;
        };
        for (const size_t row : {cell_of(at) - columns_, cell_of(at), cell_of(at) + columns_}) {
            for (const size_t cell : {row - 1, row, row + 1}) {
                if (std::ranges::any_of(cells_[cell], is_near)) return true;
            }
        }
        return false;
    }

    /// Follows the flow, or goes against it, by the midpoint rule. Returns whether the line closes.
    bool extend(std::vector<Vec>& line, double step, double clearance) const {
        const Vec seed = line.back();
        const size_t first = line.size();
        const auto turn = static_cast<size_t>(spacing_ / kTracingStep) + 4;
        while (line.size() - first < 8 * static_cast<size_t>(width_ + height_)) {
            const Vec here = line.back();
            const auto start = direction_at(here);
            const auto middle = start ? direction_at(here + step / 2 * *start) : std::nullopt;
            if (!middle || dot(*start, *middle) < 0.5) break;
            const Vec next = here + step * *middle;
            if (!direction_at(next) || is_crowded(next, clearance)) break;
            line.push_back(next);
            if (line.size() < first + turn) continue;
            if (norm(next - seed) < 2 * kTracingStep) {
                line.push_back(seed);
                return true;
            }
            // A spiral ends before its turns merge.
            const auto is_near = [&](const Vec& other) {
                return norm(other - next) < clearance / 2;
            };
            if (line.size() % turn == 0 && norm(next - seed) > spacing_ &&
                std::any_of(line.begin(), line.end() - static_cast<int>(turn), is_near))
                break;
        }
        return false;
    }

    std::vector<Vec> trace(const Vec& seed, double clearance) const {
        std::vector<Vec> upstream{seed};
        const bool is_closed = extend(upstream, -kTracingStep, clearance);
        std::ranges::reverse(upstream);
        if (!is_closed) extend(upstream, kTracingStep, clearance);
        return upstream;
    }

    void stroke(const std::vector<Vec>& points) {
        for (const Vec& point : points) {
            strokes_.push_back(static_cast<float>((point[0] + 0.5) / width_));
            strokes_.push_back(static_cast<float>((point[1] + 0.5) / height_));
        }
        strokes_.insert(strokes_.end(), 2, NAN);
    }

    void add(const std::vector<Vec>& line) {
        for (const Vec& point : line) cells_[cell_of(point)].push_back(point);
        stroke(line);
        const double arrow = std::max(width_, height_) / 95.0;
        const auto apart =
            std::min(line.size(), static_cast<size_t>(kBetweenArrows * spacing_ / kTracingStep));
        for (size_t i = apart / 2; i > 0 && i < line.size(); i += apart) {
            const Vec back = arrow / kTracingStep * (line[i - 1] - line[i]);
            const Vec side = 0.4 * cross({0, 0, 1}, back);
            stroke({line[i] + back + side, line[i], line[i] + back - side});
        }
    }

    const Image& image_;
    int width_;
    int height_;
    double sample_size_;
    double spacing_;
    size_t columns_;
    std::vector<std::vector<Vec>> cells_;  // The lines' points, by squares of one spacing.
    std::vector<float> strokes_;
};

}  // namespace

std::vector<float> flow_lines(const Image& image, int count, const std::vector<Vec>& seeds) {
    LineTracer tracer(image, count);
    if (seeds.empty()) tracer.fill();
    for (const Vec& seed : seeds) tracer.add_through(seed);
    return std::move(tracer).strokes();
}

}  // namespace hexflux
