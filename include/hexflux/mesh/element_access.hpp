#pragma once

#include <cstdint>
#include <vector>

#include "hexflux/mesh/mesh.hpp"
#include "hexflux/parallel/route.hpp"

namespace hexflux {

/// A SliceAccess for the values of elements, whose number depends on their shape. The values are
/// stored as ElementOffsets has them, and `width_of` is called with each Shape. Construction and
/// both methods are collective.
class ElementAccess {
public:
    /// Gives access to the elements that `mesh` has at this moment.
    ElementAccess(const Communicator& comm, const Mesh& mesh);

    /// Returns the values of this rank's elements, given this rank's slice of the whole mesh.
    template <class T, class Width>
    std::vector<T> fetch(const std::vector<T>& slice, Width width_of) const {
        std::vector<T> values;
        const T* first = slice.data();
        for (const Part& part : parts_) {
            const auto width = static_cast<size_t>(width_of(*part.shape));
            std::vector<T> answers(part.asked.size() * width);
            for (size_t i = 0; i < part.asked.size(); ++i)
                std::copy_n(first + part.asked[i] * width, width, answers.data() + i * width);
            first += part.in_slice * width;
            append_to(values, part.route.backward(std::move(answers), width));
        }
        return values;
    }

    /// The reverse of fetch(). Each element must be on exactly one rank.
    template <class T, class Width>
    std::vector<T> store(const std::vector<T>& values, Width width_of) const {
        std::vector<T> slice;
        const T* first = values.data();
        for (const Part& part : parts_) {
            const auto width = static_cast<size_t>(width_of(*part.shape));
            const size_t size = part.held * width;
            const std::vector<T> arrived =
                size == values.size()
                    ? part.route.forward(values, width)
                    : part.route.forward(std::vector<T>(first, first + size), width);
            first += size;
            std::vector<T> sorted(arrived.size());
            for (size_t i = 0; i < part.asked.size(); ++i)
                std::copy_n(arrived.data() + i * width, width,
                            sorted.data() + part.asked[i] * width);
            append_to(slice, std::move(sorted));
        }
        return slice;
    }

private:
    struct Part {
        const Shape* shape;
        size_t held;
        size_t in_slice;
        Route route;
        std::vector<std::int64_t> asked;  // Positions among the slice's elements of this shape.
    };

    template <class T>
    static void append_to(std::vector<T>& all, std::vector<T> more) {
        if (all.empty()) {
            all = std::move(more);
        } else {
            all.insert(all.end(), more.begin(), more.end());
        }
    }

    std::vector<Part> parts_;
};

}  // namespace hexflux
