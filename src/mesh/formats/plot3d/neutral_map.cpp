#include "neutral_map.hpp"

#include <span>

#include <fmt/ranges.h>

#include "../words.hpp"
#include "hexflux/core/error.hpp"

namespace hexflux::plot3d {
namespace {

class MapReader {
public:
    MapReader(const NeutralMapText& map, const std::vector<GridBlock>& blocks)
        : file_(map.file), lines_(split_lines(map.content)), blocks_(blocks) {}

    std::vector<MapEntry> read() {
        if (!advance() || take_numbers() != std::vector<std::int64_t>{std::ssize(blocks_)})
            throw fault(fmt::format("expected the grid's count of blocks, {}", blocks_.size()));
        for (const GridBlock& block : blocks_) read_sizes(block);
        std::vector<MapEntry> entries;
        while (advance()) {
            MapEntry entry = read_entry();
            if (!entry.ranges.empty()) entries.push_back(std::move(entry));
        }
        return entries;
    }

private:
    static constexpr size_t kNumbersInRange = 6;

    InputError fault(std::string_view message) const {
        return InputError("{}:{}: {}", file_, next_, message);
    }

    bool advance() {
        line_ = {};
        while (next_ < lines_.size() && line_.empty()) {
            const std::string_view line = lines_[next_++];
            line_ = trim(line.substr(0, line.find_first_of("#\\")));
        }
        return !line_.empty();
    }

    /// The numbers that start the rest of the line.
    std::vector<std::int64_t> take_numbers() {
        std::vector<std::int64_t> numbers;
        while (const auto number = whole_number(take_word(line_))) numbers.push_back(*number);
        return numbers;
    }

    void read_sizes(const GridBlock& block) {
        advance();
        std::vector<std::int64_t> sizes = take_numbers();
        if (sizes.size() != 4) throw fault("expected a block's number, IDIM, JDIM and KDIM");
        sizes.erase(sizes.begin());
        // Index 3 stands for none.
        for (const size_t extra : {3, 0, 2, 1}) {
            std::vector<std::int64_t> rest = sizes;
            if (extra < 3) rest.erase(rest.begin() + static_cast<int>(extra));
            if (rest != block.sizes || (extra < 3 && sizes[extra] > 2)) continue;
            sizes_.push_back(sizes);
            extra_indices_.push_back(extra);
            return;
        }
        throw fault(fmt::format("block {} has {} points here, but {} in the grid",
                                sizes_.size() + 1, fmt::join(sizes, " x "),
                                fmt::join(block.sizes, " x ")));
    }

    MapEntry read_entry() {
        std::string_view type;
        if (const size_t end = line_.find(line_[0], 1);
            (line_[0] == '\'' || line_[0] == '"') && end != std::string_view::npos) {
            type = trim(line_.substr(1, end - 1));
            line_.remove_prefix(end + 1);
        } else {
            type = take_word(line_);
        }
        MapEntry entry{lower(type), next_, {}};
        // A pole's row ends with its direction.
        const std::vector<std::int64_t> numbers = take_numbers();
        if (type.empty() || numbers.size() < kNumbersInRange)
            throw fault("expected a type, and then B1 F1 S1 E1 S2 E2");
        const bool is_paired = numbers.size() >= 2 * kNumbersInRange && numbers[6] > 0;
        if (!is_paired && contains({"one-to-one", "one_to_one"}, entry.type))
            throw fault("a one-to-one connection needs B2 F2 S1 E1 S2 E2 too");
        for (size_t side = 0; side < (is_paired ? 2 : 1); ++side) {
            if (const auto range = range_of(std::span(numbers).subspan(side * kNumbersInRange)))
                entry.ranges.push_back(*range);
        }
        return entry;
    }

    // Faces 1 to 6 are kmin, kmax, imin, imax, jmin and jmax. Their two indices follow in turn.
    std::optional<Range> range_of(std::span<const std::int64_t> numbers) const {
        const std::int64_t face = numbers[1];
        if (numbers[0] < 1 || numbers[0] > std::ssize(blocks_) || face < 1 || face > 6)
            throw fault(fmt::format("the grid has no block {} with a face {}", numbers[0], face));
        Range range{static_cast<size_t>(numbers[0] - 1), face % 2 == 1, {}};
        const std::vector<std::int64_t>& sizes = sizes_[range.block];
        const size_t normal = ((face - 1) / 2 + 2) % 3;
        if (normal == extra_indices_[range.block] || sizes[normal] == 1) return std::nullopt;
        for (const size_t end : {0, 1}) {
            for (size_t axis = 0; axis < 3; ++axis) {
                if (axis == extra_indices_[range.block]) continue;
                const std::int64_t index = axis != normal
                                               ? numbers[2 * ((axis + 3 - normal) % 3) + end]
                                           : range.is_low_side ? 1
                                                               : sizes[axis];
                if (index < 1 || index > sizes[axis])
                    throw fault(fmt::format("{} = {} is outside block {}, where it ends at {}",
                                            "ijk"[axis], index, numbers[0], sizes[axis]));
                range.indices.push_back(index);
            }
        }
        return range;
    }

    std::string file_;
    std::vector<std::string_view> lines_;
    const std::vector<GridBlock>& blocks_;
    size_t next_ = 0;  // Also the number of `line_`, from 1.
    std::string_view line_;
    // For each block: its sizes in the map, and which of their indices the grid lacks.
    std::vector<std::vector<std::int64_t>> sizes_;
    std::vector<size_t> extra_indices_;
};

}  // namespace

std::vector<MapEntry> read_neutral_map(const NeutralMapText& map,
                                       const std::vector<GridBlock>& blocks) {
    return MapReader(map, blocks).read();
}

}  // namespace hexflux::plot3d
