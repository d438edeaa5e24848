#include "hexflux/extracts/sampled_cells.hpp"

#include <algorithm>

#include "hexflux/parallel/route.hpp"

namespace hexflux {

Samples points_of(const Samples& samples, size_t first, size_t count) {
    const auto part = [&](const auto& values) {
        const auto chosen = std::span(values).subspan(first, count);
        return std::vector(chosen.begin(), chosen.end());
    };
    Samples piece{.positions = part(samples.positions)};
    std::ranges::transform(samples.columns, std::back_inserter(piece.columns), part);
    return piece;
}

void collect(const Communicator& comm, const SampledCells& cells, Arrival arrival,
             const std::function<void(size_t preceding, Samples piece)>& use) {
    constexpr size_t kPointsInPiece = size_t{1} << 16;
    const size_t cells_in_piece = 1 + kPointsInPiece / cells.points_in_cell;
    const std::vector<size_t> counts = comm.gather(cells.count);
    for (std::vector<size_t> done(counts.size()); done != counts;) {
        std::vector<size_t> sizes(counts.size());
        for (size_t rank = 0; rank < counts.size(); ++rank) {
            sizes[rank] = std::min(cells_in_piece, counts[rank] - done[rank]);
            if (arrival == Arrival::in_order && sizes[rank] > 0) break;
        }
        Samples all;
        comm.together([&] { all = cells.sample(done[comm.rank()], sizes[comm.rank()]); });
        const Route to_first_rank(comm, std::vector<int>(all.positions.size()));
        all.positions = to_first_rank.forward(all.positions);
        for (std::vector<double>& column : all.columns) column = to_first_rank.forward(column);
        comm.on_root([&] {
            size_t on_lower_ranks = 0;
            size_t next_point = 0;
            for (size_t rank = 0; rank < counts.size(); ++rank) {
                const size_t points = sizes[rank] * cells.points_in_cell;
                if (points > 0)
                    use(on_lower_ranks + done[rank], points_of(all, next_point, points));
                on_lower_ranks += counts[rank];
                next_point += points;
            }
        });
        std::ranges::transform(done, sizes, done.begin(), std::plus{});
    }
}

}  // namespace hexflux
