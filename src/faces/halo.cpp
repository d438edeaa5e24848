#include <thread>

#include "hexflux/core/stopwatch.hpp"
#include "hexflux/device/staging.hpp"
#include "hexflux/faces/coupling.hpp"

namespace hexflux {

namespace {

/// One of a stage's two exchanges between ranks. Kernels queued between start() and finish() run
/// while it goes on.
class Exchange {
public:
    /// Traces go to a slot's owner, and fluxes come back.
    Exchange(Blocks& blocks, bool traces) : blocks_(blocks) {
        for (Block& block : blocks) {
            const Layout& layout = block.layout;
            if (layout.remote_ports.empty()) continue;
            const Run all_sent = traces ? layout.halo_lent : layout.halo_owned;
            const Run all_received = traces ? layout.halo_owned : layout.halo_lent;
            std::byte* out = stage(outgoing_, block, all_sent);
            std::byte* in = stage(incoming_, block, all_received);
            slot_bytes_ = layout.slot_size() * bytes_of(block.problem.precision);
            const auto tag = [&](int from, int to) {
                return 2 * (from * blocks.plan.blocks + to) + (traces ? 0 : 1);
            };
            for (const Layout::Port& port : layout.remote_ports) {
                const auto& [rank, peer] = port.peer;
                if (const Run run = traces ? port.lent : port.owned; run.count > 0)
                    sends_.push_back({out + (run.first - all_sent.first) * slot_bytes_, run.count,
                                      rank, tag(block.number, peer)});
                if (const Run run = traces ? port.owned : port.lent; run.count > 0)
                    receives_.push_back({in + (run.first - all_received.first) * slot_bytes_,
                                         run.count, rank, tag(peer, block.number)});
            }
        }
    }

    void start() {
        for (Staging& staging : outgoing_) staging.start_download();
    }

    void finish() {
        if (outgoing_.empty()) return;
        blocks_.device.flush();
        for (Staging& staging : incoming_) staging.wait();
        for (Staging& staging : outgoing_) staging.wait();
        std::vector<MPI_Request> requests = post_messages();
        const Timed timed(waited_);
        for (int done = 0; done == 0;) {
            MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done,
                        MPI_STATUSES_IGNORE);
            // A CPU device does the interior's work on this same core.
            if (done == 0 && blocks_.device.info().type == DeviceType::cpu)
                std::this_thread::yield();
        }
        for (Staging& staging : incoming_) staging.start_upload();
    }

    double waited_seconds() const { return waited_; }

private:
    struct Message {
        std::byte* data;
        int slots;
        int rank;
        int tag;
    };

    static std::byte* stage(std::deque<Staging>& stagings, Block& block, Run slots) {
        const size_t size = block.layout.slot_size();
        return stagings
            .emplace_back(block.device, block.fields.faces, slots.first * size, slots.count * size)
            .data();
    }

    std::vector<MPI_Request> post_messages() const {
        MPI_Datatype slot = MPI_DATATYPE_NULL;
        MPI_Type_contiguous(static_cast<int>(slot_bytes_), MPI_BYTE, &slot);
        MPI_Type_commit(&slot);
        std::vector<MPI_Request> requests;
        for (const Message& m : receives_)
            MPI_Irecv(m.data, m.slots, slot, m.rank, m.tag, blocks_.comm.handle(),
                      &requests.emplace_back());
        for (const Message& m : sends_)
            MPI_Isend(m.data, m.slots, slot, m.rank, m.tag, blocks_.comm.handle(),
                      &requests.emplace_back());
        MPI_Type_free(&slot);
        return requests;
    }

    Blocks& blocks_;
    size_t slot_bytes_ = 0;
    std::deque<Staging> outgoing_;
    std::deque<Staging> incoming_;
    std::vector<Message> sends_;
    std::vector<Message> receives_;
    double waited_ = 0;
};

class Halo final : public Coupling {
public:
    explicit Halo(Blocks& blocks) : traces_(blocks, true), fluxes_(blocks, false) {}

    void send_traces(const StageWork& /*stage*/) override { traces_.start(); }
    void receive_traces(const StageWork& /*stage*/) override { traces_.finish(); }
    void send_fluxes(const StageWork& /*stage*/) override { fluxes_.start(); }
    void receive_fluxes(const StageWork& /*stage*/) override { fluxes_.finish(); }
    double waited_seconds() const override {
        return traces_.waited_seconds() + fluxes_.waited_seconds();
    }

private:
    Exchange traces_;
    Exchange fluxes_;
};

}  // namespace

std::unique_ptr<Coupling> make_halo(Blocks& blocks) {
    return std::make_unique<Halo>(blocks);
}

}  // namespace hexflux
