#pragma once

#include "hexflux/mesh/mesh.hpp"

namespace hexflux {

/// Locates each element's values in an array that holds a rank's elements one after another. The
/// room for an element depends on its shape alone, so one of a lower order uses the start of its
/// room, and leaves zeros in the rest.
class ElementOffsets {
public:
    ElementOffsets() = default;

    /// `width_of` is called with each Shape.
    template <class Width>
    ElementOffsets(const Mesh& mesh, Width width_of) {
        for (const MeshPart& part : mesh.parts) {
            const auto width = static_cast<size_t>(width_of(*part.shape));
            ranges_.push_back({part.first, part.end(), size_, width});
            size_ += width * part.count;
        }
    }

    /// The offsets for `rows` values at each solution point, stored row by row in each element.
    static ElementOffsets at_points(const Mesh& mesh, int order, size_t rows) {
        ElementOffsets offsets(mesh, [&](const Shape& shape) { return rows * shape.size(order); });
        for (int element = 0; element < std::ssize(mesh.orders); ++element)
            offsets.used_.push_back(rows * mesh.kind_of(element, order).points());
        return offsets;
    }

    /// The length of the whole array.
    size_t size() const { return size_; }
    size_t width(int element) const {
        return used_.empty() ? range_of(element).width : used_[element];
    }

    size_t offset(int element) const {
        const Range& range = range_of(element);
        return range.offset + (element - range.first) * range.width;
    }

    /// One element's part of a vector or a span.
    template <class Values>
    auto of(Values& values, int element) const {
        return std::span(values).subspan(offset(element), width(element));
    }

private:
    struct Range {
        int first;
        int end;
        size_t offset;
        size_t width;
    };

    const Range& range_of(int element) const {
        return *std::ranges::find_if(ranges_, [&](const Range& r) { return element < r.end; });
    }

    std::vector<Range> ranges_;
    std::vector<size_t> used_;  // Each element's width, if the mesh has orders.
    size_t size_ = 0;
};

}  // namespace hexflux
