#include <numbers>
#include <regex>

#include "hexflux/core/error.hpp"
#include "outline.hpp"

// The sections of Abbott and von Doenhoff, Theory of Wing Sections, chapter 6.
namespace hexflux {
namespace {

constexpr int kPointsOnSide = 200;
constexpr double kWhereThicknessVanishes = 1.008930411365;

struct MeanLine {
    double height;
    double slope;
};

double half_thickness(double x) {
    return 5 * (0.2969 * std::sqrt(x) - x * (0.126 + x * (0.3516 - x * (0.2843 - 0.1015 * x))));
}

MeanLine four_digit_line(double camber, double crest, double x) {
    if (camber == 0) return {0, 0};
    const double reach = x < crest ? crest : 1 - crest;
    const double along = (x - crest) / reach;
    return {camber * (1 - along * along), -2 * camber * along / reach};
}

// A cubic as far as `joint`, and then straight. The factors are for a design lift of 0.3.
MeanLine five_digit_line(int lift, int crest, double x) {
    constexpr std::array kJoints{0.058, 0.126, 0.2025, 0.29, 0.391};
    constexpr std::array kFactors{361.4, 51.64, 15.957, 6.643, 3.23};
    const double joint = kJoints[crest - 1];
    const double factor = lift * kFactors[crest - 1] / 12;
    const double ahead = std::min(x - joint, 0.0);
    const double cube = joint * joint * joint;
    return {factor * (ahead * ahead * ahead + cube * (1 - x)), factor * (3 * ahead * ahead - cube)};
}

}  // namespace

std::optional<Outline> naca_outline(const std::string& name, bool sharp) {
    std::smatch match;
    if (!std::regex_match(name, match, std::regex(R"(naca[ _-]?(\d[^./]*))", std::regex::icase)))
        return {};
    const std::string digits = match[1];
    if (!std::regex_match(digits, std::regex(R"((00|[1-9][1-9]|\d[1-5]0)(?!00)\d\d)"))) {
        throw InputError(
            "{} is no file, and no NACA section of four digits or of five without reflex; give its "
            "coordinates",
            name);
    }
    const double thickness = std::stoi(digits.substr(digits.size() - 2)) / 100.0;
    const int first = digits[0] - '0';
    const int second = digits[1] - '0';
    const double chord = sharp ? kWhereThicknessVanishes : 1;
    Outline outline{name, {}};
    for (int i = -kPointsOnSide; i <= kPointsOnSide; ++i) {
        const double x = (1 - std::cos(std::numbers::pi * i / kPointsOnSide)) / 2;
        const MeanLine mean = digits.size() == 4 ? four_digit_line(first / 100.0, second / 10.0, x)
                                                 : five_digit_line(first, second, x);
        const double offset = (i < 0 ? 1 : -1) * thickness * half_thickness(chord * x) / chord /
                              std::hypot(1, mean.slope);
        outline.points.emplace_back(x - offset * mean.slope, mean.height + offset, 0);
    }
    return outline;
}

}  // namespace hexflux
