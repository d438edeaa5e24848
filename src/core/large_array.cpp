#include "hexflux/core/large_array.hpp"

#include <cstdint>

#include <sys/mman.h>

#include "hexflux/core/cores.hpp"

namespace hexflux {

std::vector<double> large_array(size_t count) {
    std::vector<double> values;
    values.reserve(count);
#ifdef MADV_POPULATE_WRITE
    constexpr size_t kPiece = size_t{1} << 18;  // A multiple of any size of page.
    const size_t skipped = -reinterpret_cast<std::uintptr_t>(values.data()) % kPiece;
    if (const size_t bytes = count * sizeof(double); bytes >= skipped + kPiece) {
        char* first = reinterpret_cast<char*>(values.data()) + skipped;
        // Linux refuses this before 5.14, and the pages are then mapped as they are touched.
        in_parallel((bytes - skipped) / kPiece, [&](size_t begin, size_t end) {
            madvise(first + begin * kPiece, (end - begin) * kPiece, MADV_POPULATE_WRITE);
        });
    }
#endif
    values.resize(count);
    return values;
}

}  // namespace hexflux
