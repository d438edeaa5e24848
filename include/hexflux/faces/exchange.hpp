#pragma once

#include <deque>
#include <map>

#include "hexflux/block/blocks.hpp"
#include "hexflux/core/shared_memory.hpp"
#include "hexflux/device/staging.hpp"

namespace hexflux {

/// One of a stage's two exchanges between ranks. Kernels queued between start() and finish() run
/// while it goes on. Only the ports of the levels up to `coarsest` take part, and those come first.
///
/// A rank of the same node takes the slots straight from this rank's outbox, which is shared, and
/// MPI carries only word that they are there. The outbox has two halves, which take turns. So that
/// word also tells this rank that the other has done with the half that is to be filled next.
class Exchange {
public:
    /// Traces go to a slot's owner, and fluxes come back.
    Exchange(Blocks& blocks, bool traces);

    /// Makes the outbox, which is shared if every rank can share its own. Collective.
    void connect(const std::vector<int>& sharing_ranks);

    void start(int coarsest);
    void finish(int coarsest);

    double waited_seconds() const { return waited_; }

private:
    /// The slots that one block sends, or receives.
    struct Side {
        Side(Block& block, Run slots, Run Layout::Port::* of_port, size_t start);

        size_t slot_bytes() const {
            return block.layout.slot_size() * bytes_of(block.problem.precision);
        }
        size_t bytes() const { return slots.count * slot_bytes(); }
        size_t bytes_in(const Layout::Port& port) const {
            return (port.*of_port).count * slot_bytes();
        }
        /// A place in the inbox, or in one half of the outbox.
        size_t start_of(const Layout::Port& port) const {
            return start + ((port.*of_port).first - slots.first) * slot_bytes();
        }

        const Block& block;
        Run slots;
        Run Layout::Port::* of_port;
        size_t start;
        Staging staging;
    };

    /// A rank's outbox, as this rank sees it.
    struct Outbox {
        std::unique_ptr<SharedMemory> shared;
        std::optional<PinnedMemory> pinned;
        size_t half_bytes = 0;
        std::map<int, size_t> starts;  ///< Where each port to this rank starts, by tag.
    };

    bool share_outboxes(const std::vector<int>& sharing_ranks);
    bool is_active(const Layout::Port& port, int coarsest) const;
    bool is_shared(const Block& block, const Layout::Port& port) const;
    int tag_of(const Layout::Port& port, int from, int to) const;
    std::byte* current_half(int rank) const;
    void post_messages(int coarsest, bool sends, std::vector<MPI_Request>& requests);
    void start_uploads(int coarsest);

    Blocks& blocks_;
    bool traces_;
    std::map<int, Outbox> outboxes_;  // By rank: this one's, and those that are shared with it.
    std::optional<PinnedMemory> inbox_;
    std::deque<Side> outgoing_;
    std::deque<Side> incoming_;
    size_t turn_ = 0;
    double waited_ = 0;
};

}  // namespace hexflux
