#include <cstring>

#include "hexflux/core/error.hpp"
#include "triangulation.hpp"

namespace hexflux {
namespace {

constexpr size_t kStlHeader = 84;
constexpr size_t kStlFacet = 50;  // A normal, three corners and two spare bytes.

std::vector<Vec> binary_corners(std::string_view content, const std::string& file) {
    std::uint32_t count = 0;
    if (content.size() >= kStlHeader) std::memcpy(&count, &content[kStlHeader - 4], 4);
    if (content.size() < kStlHeader + count * kStlFacet) {
        throw InputError("{} is neither STEP nor STL, or else it is cut short", file);
    }
    std::vector<Vec> corners;
    for (size_t facet = 0; facet < count; ++facet) {
        std::array<float, 12> numbers{};
        std::memcpy(numbers.data(), &content[kStlHeader + facet * kStlFacet], sizeof numbers);
        for (int i = 3; i < 12; i += 3)
            corners.emplace_back(numbers[i], numbers[i + 1], numbers[i + 2]);
    }
    return corners;
}

std::vector<Vec> text_corners(std::string_view content, const std::string& file) {
    std::vector<Vec> corners;
    size_t number = 0;
    for (const std::string_view line : split_lines(content)) {
        ++number;
        std::string plain = lower(line);
        std::ranges::replace(plain, '\t', ' ');
        std::ranges::replace(plain, ',', '.');
        Names words = split(plain, ' ');
        std::erase(words, "");
        if (words.empty() || words[0] != "vertex") continue;
        Vec& corner = corners.emplace_back();
        for (size_t axis = 0; axis < 3; ++axis) {
            const auto value = words.size() == 4 ? parse_number(words[axis + 1]) : std::nullopt;
            if (!value) throw InputError("{}:{}: a vertex needs three numbers", file, number);
            corner[axis] = *value;
        }
    }
    if (corners.size() % 3 != 0) throw InputError("{}: a facet does not have three vertices", file);
    return corners;
}

}  // namespace

Triangulation parse_stl(std::string_view content, const std::string& file) {
    // A binary file may start with "solid" too, but the count of its facets has a zero byte.
    const bool is_text =
        content.substr(0, kStlHeader + kStlFacet).find('\0') == std::string_view::npos;
    const std::vector<Vec> corners =
        is_text ? text_corners(content, file) : binary_corners(content, file);
    if (corners.empty())
        throw InputError("{} is neither STEP nor STL, or else it has no facets", file);
    if (!std::ranges::all_of(corners, [](const Vec& at) { return std::isfinite(norm(at)); }))
        throw InputError("{}: a coordinate is not finite", file);
    return Triangulation::welded(corners, 2e-7);
}

}  // namespace hexflux
