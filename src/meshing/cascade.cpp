#include "cascade.hpp"

namespace hexflux {
namespace {

constexpr int kStationsAlongBlade = 200;

// The middle of the blades' extent in y at this x, if they reach it.
std::optional<double> middle_at(const std::vector<AerofoilSection>& sections, double x) {
    Bounds cut;
    for (const AerofoilSection& section : sections) {
        for (size_t i = 0; i < section.polygon.size(); ++i) {
            const Vec& a = section.polygon[i];
            const Vec& b = section.polygon[(i + 1) % section.polygon.size()];
            if ((a[0] > x) != (b[0] > x)) cut.add(a + (x - a[0]) / (b[0] - a[0]) * (b - a));
        }
    }
    if (cut.low[1] > cut.high[1]) return {};
    return (cut.low[1] + cut.high[1]) / 2;
}

// Goes on from the line's end, and turns toward the axis so that the inlet and the outlet are
// square.
void continue_line(std::vector<Vec>& line, size_t slope_points, double far, double pitch) {
    const Vec end = line.back();
    const Vec last = end - line[line.size() - 1 - slope_points];
    for (int i = 1; i <= kStationsAlongBlade; ++i) {
        const double along = far * i / kStationsAlongBlade;
        const double reach = std::min(pitch, far) / 2;
        line.push_back(end + Vec(std::copysign(along, last[0]),
                                 last[1] / std::abs(last[0]) * reach * std::tanh(along / reach),
                                 0));
    }
}

}  // namespace

Polygon cascade_passage(const std::vector<AerofoilSection>& sections, double pitch, double far,
                        const SizeField& sizes) {
    const double front = sections[0].bounds.low[0];
    double back = front;
    for (const AerofoilSection& section : sections) back = std::max(back, section.bounds.high[0]);
    std::vector<Vec> line;
    for (int i = 0; i < kStationsAlongBlade; ++i) {
        const double x = std::lerp(front, back, (i + 0.5) / kStationsAlongBlade);
        if (const auto y = middle_at(sections, x)) line.emplace_back(x, *y - pitch / 2, 0);
    }
    const size_t slope_points = line.size() / 10;
    for (int end = 0; end < 2; ++end) {
        std::ranges::reverse(line);
        continue_line(line, slope_points, far + 0.5 * (back - front) / kStationsAlongBlade, pitch);
    }
    const std::vector<Vec> lower = divided_line(line, sizes);
    std::vector<Vec> upper(lower.rbegin(), lower.rend());
    for (Vec& point : upper) point[1] += pitch;
    Polygon passage;
    passage.add_line(lower, "periodic_pitch_l");
    passage.add_line(divided_line({lower.back(), upper.front()}, sizes, 2), "outlet");
    passage.add_line(upper, "periodic_pitch_r");
    passage.add_line(divided_line({upper.back(), lower.front()}, sizes, 2), "inlet");
    return passage;
}

}  // namespace hexflux
