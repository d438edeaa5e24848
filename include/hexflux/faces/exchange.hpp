#pragma once

#include <map>

#include "hexflux/block/blocks.hpp"
#include "hexflux/core/shared_memory.hpp"
#include "hexflux/device/staging.hpp"

namespace hexflux {

/// One of a stage's two exchanges between ranks. Kernels queued between start() and finish() run
/// while it goes on. Only the ports of the levels up to `coarsest` take part, and those come first.
///
/// A large port goes in pieces, so that the copy to the host, the message and the copy to the
/// other device overlap.
///
/// A rank of the same node takes the slots straight from this rank's outbox, which is shared, and
/// MPI carries only word that a piece is there. The outbox has two halves, which take turns. One
/// more word tells this rank that the other has done with the half that is to be filled next.
class Exchange {
public:
    /// Traces go to a slot's owner, and fluxes come back.
    Exchange(Blocks& blocks, bool traces);

    /// Makes the outbox, which is shared if every rank can share its own. Collective.
    void connect();

    void start(int coarsest);
    /// What has come is in place for the kernels that are queued afterwards.
    void finish(int coarsest);

    double waited_seconds() const { return waited_; }

private:
    struct Piece {
        const Slots::Port* port;
        size_t start;  ///< In bytes, in the inbox or in one half of the outbox.
        size_t bytes;
        size_t in_port;  ///< Where it starts in its port.

        size_t end() const { return start + bytes; }
    };

    /// The slots that the rank sends, or receives.
    struct Side {
        Side(const Blocks& blocks, bool owned);

        size_t first_byte = 0;  ///< Among the rank's slots.
        size_t bytes = 0;
        std::vector<Piece> pieces;
    };

    /// A rank's outbox, as this rank sees it.
    struct Outbox {
        std::unique_ptr<SharedMemory> shared;
        std::optional<PinnedMemory> pinned;
        size_t half_bytes = 0;
        std::map<int, size_t> starts;  ///< Where each port to this rank starts, by tag.
    };

    bool share_outboxes(const std::vector<int>& sharing_ranks);
    std::span<const Piece> active(const Side& side, int coarsest) const;
    bool is_shared(const Slots::Port& port) const;
    int tag_of(const Slots::Port& port) const;
    std::byte* current_half(int rank) const;
    MPI_Request post(bool sends, int rank, int tag, std::span<std::byte> message = {}) const;
    MPI_Request post(bool sends, const Piece& piece, std::byte* box) const;
    /// Starts the upload of what has arrived, and says whether that is now everything.
    bool upload_arrivals(std::span<const Piece> pieces, std::vector<MPI_Request>& requests);

    Blocks& blocks_;
    const std::vector<Slots::Port>& ports_;
    bool traces_;
    std::map<int, Outbox> outboxes_;  // By rank: this one's, and those that are shared with it.
    Side outgoing_;
    Side incoming_;
    PinnedMemory inbox_;
    Staging staging_;
    std::vector<size_t> download_ends_;  // How many pieces each download completes.
    size_t turn_ = 0;
    double waited_ = 0;
};

}  // namespace hexflux
