#include "hexflux/faces/exchange.hpp"

#include <thread>

#include "hexflux/core/stopwatch.hpp"
#include "hexflux/parallel/route.hpp"

namespace hexflux {

namespace {

// A row of a block's slots. Two blocks' rows may differ in length, and the shorter holds any
// face that they share.
MPI_Datatype row_type(const Block& block, const Block& peer) {
    const auto real = static_cast<int>(bytes_of(block.problem.precision));
    MPI_Datatype used = MPI_DATATYPE_NULL;
    MPI_Datatype row = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(real * std::min(block.layout.face_points, peer.layout.face_points),
                        MPI_BYTE, &used);
    MPI_Type_create_resized(used, 0, MPI_Aint{real} * block.layout.face_points, &row);
    MPI_Type_commit(&row);
    MPI_Type_free(&used);
    return row;
}

bool are_complete(std::vector<MPI_Request>& requests) {
    int done = 0;
    MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE);
    return done != 0;
}

/// Tells a rank where one of its ports is in a shared outbox.
struct SharedPort {
    int rank;
    int tag;
    std::uint64_t name;
    size_t half_bytes;
    size_t start;
};

}  // namespace

Exchange::Side::Side(Block& block, Run slots, Run Layout::Port::* of_port, size_t start)
    : block(block),
      slots(slots),
      of_port(of_port),
      start(start),
      staging(block.device, block.fields.faces, slots.first * block.layout.slot_size(),
              slots.count * block.layout.slot_size()) {}

Exchange::Exchange(Blocks& blocks, bool traces) : blocks_(blocks), traces_(traces) {
    size_t& outgoing_bytes = outboxes_[blocks.comm.rank()].half_bytes;
    size_t incoming_bytes = 0;
    for (Block& block : blocks) {
        const Layout& layout = block.layout;
        if (layout.remote_ports.empty()) continue;
        outgoing_.emplace_back(block, traces ? layout.halo_lent : layout.halo_owned,
                               traces ? &Layout::Port::lent : &Layout::Port::owned, outgoing_bytes);
        incoming_.emplace_back(block, traces ? layout.halo_owned : layout.halo_lent,
                               traces ? &Layout::Port::owned : &Layout::Port::lent, incoming_bytes);
        outgoing_bytes += outgoing_.back().bytes();
        incoming_bytes += incoming_.back().bytes();
    }
    // A message may leave the ends of the rows unwritten, so they start as zeros.
    inbox_.emplace(blocks.device, incoming_bytes);
}

void Exchange::connect(const std::vector<int>& sharing_ranks) {
    const Communicator& comm = blocks_.comm;
    if (share_outboxes(sharing_ranks)) return;
    const size_t half_bytes = outboxes_[comm.rank()].half_bytes;
    outboxes_.clear();
    Outbox& own = outboxes_[comm.rank()];
    own.half_bytes = half_bytes;
    comm.together([&] { own.pinned.emplace(blocks_.device, 2 * half_bytes); });
}

bool Exchange::share_outboxes(const std::vector<int>& sharing_ranks) {
    const Communicator& comm = blocks_.comm;
    Outbox& own = outboxes_[comm.rank()];
    std::vector<SharedPort> ports;
    std::vector<int> ranks;
    for (const Side& side : outgoing_) {
        for (const Layout::Port& port : side.block.layout.remote_ports) {
            if (std::ranges::count(sharing_ranks, port.peer.rank) == 0) continue;
            ranks.push_back(port.peer.rank);
            ports.push_back({comm.rank(), tag_of(port, side.block.number, port.peer.number), 0,
                             own.half_bytes, side.start_of(port)});
        }
    }
    if (!ports.empty()) own.shared = SharedMemory::create(2 * own.half_bytes);
    if (comm.any(!ports.empty() && !own.shared)) return false;
    for (SharedPort& port : ports) port.name = own.shared->name();
    bool is_open = true;
    for (const SharedPort& port : Route(comm, ranks).forward(ports)) {
        Outbox& outbox = outboxes_[port.rank];
        if (!outbox.shared) outbox.shared = SharedMemory::open(port.name);
        is_open = is_open && outbox.shared;
        outbox.half_bytes = port.half_bytes;
        outbox.starts[port.tag] = port.start;
    }
    if (comm.any(!is_open)) return false;
    if (own.shared) own.shared->drop_name();
    comm.together([&] {
        for (auto& [rank, outbox] : outboxes_) {
            if (outbox.shared) {
                outbox.pinned.emplace(blocks_.device, outbox.shared->bytes());
            } else {
                outbox.pinned.emplace(blocks_.device, 2 * outbox.half_bytes);
            }
        }
    });
    return true;
}

bool Exchange::is_active(const Layout::Port& port, int coarsest) const {
    return traces_ ? port.carries_traces(coarsest) : port.carries_fluxes(coarsest);
}

// Between rows of two lengths, MPI does the repacking.
bool Exchange::is_shared(const Block& block, const Layout::Port& port) const {
    const auto outbox = outboxes_.find(port.peer.rank);
    return outbox != outboxes_.end() && outbox->second.shared &&
           block.layout.face_points == blocks_[port.peer.number].layout.face_points;
}

// The tags 0 and 1 are for word of a shared outbox.
int Exchange::tag_of(const Layout::Port& port, int from, int to) const {
    return 2 * (1 + (port.level_sum * blocks_.size() + from) * blocks_.size() + to) +
           (traces_ ? 0 : 1);
}

std::byte* Exchange::current_half(int rank) const {
    const Outbox& outbox = outboxes_.at(rank);
    return outbox.pinned->data() + turn_ % 2 * outbox.half_bytes;
}

void Exchange::start(int coarsest) {
    ++turn_;
    for (Side& side : outgoing_) {
        size_t bytes = 0;
        for (const Layout::Port& port : side.block.layout.remote_ports)
            bytes += is_active(port, coarsest) ? side.bytes_in(port) : 0;
        side.staging.start_download({current_half(blocks_.comm.rank()) + side.start, bytes});
    }
}

void Exchange::post_messages(int coarsest, bool sends, std::vector<MPI_Request>& requests) {
    const auto post = [&](std::byte* data, int count, MPI_Datatype type, int rank, int tag) {
        MPI_Request* request = &requests.emplace_back();
        sends ? MPI_Isend(data, count, type, rank, tag, blocks_.comm.handle(), request)
              : MPI_Irecv(data, count, type, rank, tag, blocks_.comm.handle(), request);
    };
    for (const auto& [rank, outbox] : outboxes_) {
        if (!outbox.starts.empty()) post(nullptr, 0, MPI_BYTE, rank, traces_ ? 0 : 1);
    }
    for (const Side& side : sends ? outgoing_ : incoming_) {
        const Block& block = side.block;
        for (const Layout::Port& port : block.layout.remote_ports) {
            if (side.bytes_in(port) == 0 || !is_active(port, coarsest) || is_shared(block, port))
                continue;
            MPI_Datatype row = row_type(block, blocks_[port.peer.number]);
            post((sends ? current_half(blocks_.comm.rank()) : inbox_->data()) + side.start_of(port),
                 (port.*side.of_port).count * block.layout.slot_rows, row, port.peer.rank,
                 sends ? tag_of(port, block.number, port.peer.number)
                       : tag_of(port, port.peer.number, block.number));
            MPI_Type_free(&row);
        }
    }
}

void Exchange::start_uploads(int coarsest) {
    for (Side& side : incoming_) {
        std::vector<std::span<const std::byte>> pieces;
        const std::byte* last_box = nullptr;
        for (const Layout::Port& port : side.block.layout.remote_ports) {
            if (side.bytes_in(port) == 0 || !is_active(port, coarsest)) continue;
            const std::byte* box = inbox_->data();
            size_t start = side.start_of(port);
            if (is_shared(side.block, port)) {
                box = current_half(port.peer.rank);
                start = outboxes_[port.peer.rank].starts.at(
                    tag_of(port, port.peer.number, side.block.number));
            }
            if (std::exchange(last_box, box) == box &&
                std::to_address(pieces.back().end()) == box + start) {
                pieces.back() = {pieces.back().data(), pieces.back().size() + side.bytes_in(port)};
            } else {
                pieces.emplace_back(box + start, side.bytes_in(port));
            }
        }
        side.staging.start_upload(pieces);
    }
}

void Exchange::finish(int coarsest) {
    if (outgoing_.empty()) return;
    blocks_.device.flush();
    for (Side& side : incoming_) side.staging.wait();
    std::vector<MPI_Request> requests;
    post_messages(coarsest, false, requests);
    // A CPU device does the interior's work on this same core, so it must not be kept busy.
    const bool is_cpu = blocks_.device.info().type == DeviceType::cpu;
    for (Side& side : outgoing_) {
        // MPI moves a message only while it is being called.
        while (!is_cpu && !side.staging.is_done() && !are_complete(requests)) continue;
        side.staging.wait();
    }
    post_messages(coarsest, true, requests);
    {
        const Timed timed(waited_);
        while (!are_complete(requests)) {
            if (is_cpu) std::this_thread::yield();
        }
    }
    start_uploads(coarsest);
}

}  // namespace hexflux
