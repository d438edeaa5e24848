// A Plot3D file does not state its form. It may lack the count of blocks, have two or three
// indices, and have IBLANK; and in binary it has either precision and byte order, with or without
// Fortran's records. Only the right form accounts for the file's whole length.
#include "blocks.hpp"

#include <bit>
#include <cstring>

#include <fmt/ranges.h>

#include "../words.hpp"
#include "hexflux/core/error.hpp"
#include "hexflux/mesh/formats/plot3d.hpp"

namespace hexflux {
namespace plot3d {
namespace {

constexpr double kMostPoints = 1e10;
constexpr double kMostBlocks = 1e6;

/// A file's values. Places and widths count the numbers of a text, or the bytes of a binary file.
struct Values {
    std::vector<double> numbers = {};
    std::string_view bytes = {};
    bool is_swapped = false;

    bool is_text() const { return bytes.empty(); }
    size_t size() const { return is_text() ? numbers.size() : bytes.size(); }
    size_t integer_width() const { return is_text() ? 1 : 4; }
    std::vector<size_t> real_widths() const {
        return is_text() ? std::vector<size_t>{1} : std::vector<size_t>{8, 4};
    }

    template <class T>
    T binary(size_t at) const {
        std::array<char, sizeof(T)> raw{};
        std::memcpy(raw.data(), &bytes[at], sizeof(T));
        if (is_swapped) std::ranges::reverse(raw);
        return std::bit_cast<T>(raw);
    }
    double integer(size_t at) const { return is_text() ? numbers[at] : binary<std::int32_t>(at); }
    double real(size_t at, size_t width) const {
        if (is_text()) return numbers[at];
        return width == 8 ? binary<double>(at) : static_cast<double>(binary<float>(at));
    }
};

struct Header {
    std::vector<std::vector<std::int64_t>> sizes = {};
    size_t points = 0;
    size_t end = 0;
};

std::optional<Header> header_of(const Values& values, bool counts_blocks, size_t indices) {
    Header header;
    const auto next = [&](double most) -> std::int64_t {
        if (header.end + values.integer_width() > values.size()) return 0;
        const double value =
            values.integer(std::exchange(header.end, header.end + values.integer_width()));
        return value >= 1 && value <= most && value == std::floor(value) ? std::llround(value) : 0;
    };
    for (std::int64_t left = counts_blocks ? next(kMostBlocks) : 1; left > 0; --left) {
        double points = 1;
        auto& sizes = header.sizes.emplace_back(indices);
        for (std::int64_t& size : sizes) points *= static_cast<double>(size = next(kMostBlocks));
        if (points == 0 || points > kMostPoints) return std::nullopt;
        header.points += static_cast<size_t>(points);
    }
    return header.sizes.empty() ? std::nullopt : std::optional(header);
}

std::vector<Header> possible_headers(const Values& values, std::optional<bool> counts_blocks) {
    std::vector<Header> headers;
    for (const bool counts : {true, false}) {
        for (const size_t indices : {3, 2}) {
            const auto header = header_of(values, counts, indices);
            if (header && counts_blocks.value_or(counts) == counts) headers.push_back(*header);
        }
    }
    return headers;
}

/// Returns nothing if what should be IBLANK is not.
std::optional<std::vector<GridBlock>> blocks_of(const Values& values, const Header& header,
                                                size_t width, bool has_blanks,
                                                const std::string& file) {
    std::vector<GridBlock> blocks;
    size_t at = header.end;
    size_t blanked = 0;
    for (const std::vector<std::int64_t>& sizes : header.sizes) {
        GridBlock& block = blocks.emplace_back(sizes);
        block.points.resize(sizes[0] * sizes[1] * (sizes.size() == 3 ? sizes[2] : 1));
        for (size_t axis = 0; axis < sizes.size(); ++axis) {
            for (Vec& point : block.points)
                point[axis] = values.real(std::exchange(at, at + width), width);
        }
        for (size_t i = 0; has_blanks && i < block.points.size(); ++i) {
            const double blank = values.integer(std::exchange(at, at + values.integer_width()));
            if (!(std::abs(blank) <= kMostBlocks) || blank != std::floor(blank))
                return std::nullopt;
            blanked += blank == 0 ? 1 : 0;
        }
    }
    if (blanked == header.points) return std::nullopt;
    if (blanked > 0)
        throw InputError(
            "{}: IBLANK cuts out {}, as in an overset grid, and faces must match whole", file,
            counted(static_cast<std::int64_t>(blanked), "point"));
    return blocks;
}

std::optional<std::vector<GridBlock>> fitting_blocks(const Values& values,
                                                     std::optional<bool> counts_blocks,
                                                     const std::string& file) {
    for (const Header& header : possible_headers(values, counts_blocks)) {
        for (const size_t width : values.real_widths()) {
            for (const bool has_blanks : {false, true}) {
                const size_t each =
                    header.sizes[0].size() * width + (has_blanks ? values.integer_width() : 0);
                if (header.end + header.points * each != values.size()) continue;
                if (auto blocks = blocks_of(values, header, width, has_blanks, file)) return blocks;
            }
        }
    }
    return std::nullopt;
}

/// The content of Fortran's records, each of which has its length before and after it. It is
/// empty unless they fill the file.
struct Records {
    Records(const Values& file, size_t marker) {
        // A record that is continued has a negative length.
        const auto length_at = [&](size_t at) {
            return marker == 4 ? static_cast<size_t>(std::llabs(file.binary<std::int32_t>(at)))
                               : file.binary<std::uint64_t>(at);
        };
        for (size_t at = 0; at + 2 * marker <= file.size();) {
            const size_t length = length_at(at);
            if (length > file.size() - at - 2 * marker ||
                length_at(at + marker + length) != length) {
                content.clear();
                return;
            }
            if (at == 0) first_length = length;
            content += file.bytes.substr(at + marker, length);
            at += length + 2 * marker;
        }
    }

    std::string content;
    size_t first_length = 0;
};

std::vector<GridBlock> binary_blocks(std::string_view content, const std::string& file) {
    for (const size_t marker : {4, 8, 0}) {
        for (const bool is_swapped : {false, true}) {
            Values values{.bytes = content, .is_swapped = is_swapped};
            std::optional<Records> records;
            std::optional<bool> counts_blocks;
            if (marker > 0) {
                values.bytes = records.emplace(values, marker).content;
                counts_blocks = records->first_length == 4;
            }
            if (auto blocks = fitting_blocks(values, counts_blocks, file))
                return std::move(*blocks);
        }
    }
    throw InputError(
        "{} starts like a binary Plot3D grid, but its length fits no form of one. It is truncated, "
        "or is a solution or another kind of file",
        file);
}

// Fortran writes 1.5D-3, and 4*0.0 for four zeros.
std::vector<double> numbers_in_text(std::string_view content, const std::string& file) {
    std::vector<double> numbers;
    std::string_view rest = content;
    for (std::string_view word; !(word = take_word(rest)).empty();) {
        const size_t star = word.find('*');
        const std::int64_t repeats =
            star == std::string_view::npos ? 1 : whole_number(word.substr(0, star)).value_or(0);
        std::string text(word.substr(star + 1));
        std::ranges::replace_if(text, [](char c) { return c == 'D' || c == 'd'; }, 'e');
        const std::optional<double> number = parse_number(text);
        if (!number || repeats < 1 || static_cast<double>(repeats) > 100 * kMostBlocks)
            throw InputError("{}:{}: in this Plot3D grid, '{}' is not a number", file,
                             1 + std::count(content.begin(), word.begin(), '\n'), excerpt(word));
        numbers.insert(numbers.end(), repeats, *number);
    }
    return numbers;
}

std::vector<std::string_view> first_line_of(std::string_view content) {
    const std::string_view start = trim(content.substr(0, 1000));
    return split_words(start.substr(0, start.find_first_of("\r\n")));
}

std::vector<GridBlock> text_blocks(std::string_view content, const std::string& file) {
    const Values values{numbers_in_text(content, file)};
    const bool counts_blocks = first_line_of(content).size() == 1;
    for (const bool counts : {counts_blocks, !counts_blocks}) {
        if (auto blocks = fitting_blocks(values, counts, file)) return std::move(*blocks);
    }
    const std::vector<Header> headers = possible_headers(values, counts_blocks);
    if (headers.empty())
        throw InputError("{} starts like a Plot3D grid, but lacks the sizes of its blocks", file);
    const Header& header = headers[0];
    throw InputError(
        "{}: a Plot3D grid of {}, the first of {} points, has {} coordinates, and this has {}. It "
        "is truncated, or is a solution or another kind of file",
        file, counted(std::ssize(header.sizes), "block"), fmt::join(header.sizes[0], " x "),
        header.points * header.sizes[0].size(), values.size() - header.end);
}

// A count or a record's length has a byte of zero, which text has not.
bool starts_in_binary(std::string_view content) {
    return content.size() >= 16 && content.substr(0, 4).find('\0') != std::string_view::npos;
}

}  // namespace

std::vector<GridBlock> read_blocks(std::string_view content, const std::string& file) {
    std::vector<GridBlock> blocks =
        starts_in_binary(content) ? binary_blocks(content, file) : text_blocks(content, file);
    for (size_t i = 0; i < blocks.size(); ++i) {
        if (!std::ranges::all_of(blocks[i].points,
                                 [](const Vec& point) { return std::isfinite(norm(point)); }))
            throw InputError("{}: block {} has a point with no finite position", file, i + 1);
    }
    return blocks;
}

}  // namespace plot3d

bool is_plot3d_grid(std::string_view content) {
    using namespace plot3d;
    if (starts_in_binary(content)) {
        const auto is_count = [&](bool is_swapped, size_t at) {
            const double value = Values{.bytes = content, .is_swapped = is_swapped}.integer(at);
            return value >= 1 && value <= kMostBlocks;
        };
        return is_count(false, 0) || is_count(true, 0) ||
               (content.starts_with(std::string(4, '\0')) && is_count(true, 4));
    }
    const std::vector<std::string_view> words = first_line_of(content);
    return !words.empty() && content.find('$') == std::string_view::npos &&
           std::ranges::all_of(words, [](auto word) { return whole_number(word).has_value(); });
}

}  // namespace hexflux
