#include "hexflux/faces/exchange.hpp"

#include <thread>

#include "hexflux/core/stopwatch.hpp"
#include "hexflux/parallel/route.hpp"
#include "hexflux/parallel/runtime.hpp"

namespace hexflux {

namespace {

// A copy of this size takes about as long as starting it does.
constexpr size_t kPieceBytes = size_t{1} << 19;
constexpr size_t kMostPiecesInPort = 8;

/// Tells a rank where one of its ports is in a shared outbox.
struct SharedPort {
    int rank;
    int tag;
    std::uint64_t name;
    size_t half_bytes;
    size_t start;
};

}  // namespace

Exchange::Side::Side(const Blocks& blocks, bool owned) {
    const Slots& slots = blocks.slots();
    for (const Slots::Port& port : slots.ports) {
        const size_t slot_bytes = slots.sizes[port.order] * bytes_of(blocks.problem.precision);
        const Run run = owned ? port.owned : port.lent;
        if (&port == slots.ports.data()) first_byte = run.first * slot_bytes;
        const size_t port_start = run.first * slot_bytes - first_byte;
        const size_t count = run.count;
        const size_t cuts =
            std::min(groups_for(count * slot_bytes, kPieceBytes), kMostPiecesInPort);
        for (size_t cut = 0; cut < cuts; ++cut) {
            const size_t start = count * cut / cuts * slot_bytes;
            const size_t end = count * (cut + 1) / cuts * slot_bytes;
            pieces.push_back({&port, port_start + start, end - start, start});
        }
        bytes = port_start + count * slot_bytes;
    }
}

Exchange::Exchange(Blocks& blocks, bool traces)
    : blocks_(blocks),
      ports_(blocks.slots().ports),
      traces_(traces),
      outgoing_(blocks, !traces),
      incoming_(blocks, traces),
      inbox_(blocks.device, incoming_.bytes),
      staging_(blocks.device, blocks.faces()) {}

void Exchange::connect() {
    if (blocks_.device.options().dry) return;
    // A lone rank has ports only in the benchmark.
    if (!ports_.empty()) MpiRuntime::require();
    const Communicator& comm = blocks_.comm;
    const std::vector<int> on_node = comm.node_ranks();
    if (share_outboxes(blocks_[0].plan.shares_halo ? on_node : std::vector<int>{})) return;
    outboxes_.clear();
    Outbox& own = outboxes_[comm.rank()];
    own.half_bytes = outgoing_.bytes;
    comm.together([&] { own.pinned.emplace(blocks_.device, 2 * own.half_bytes); });
}

bool Exchange::share_outboxes(const std::vector<int>& sharing_ranks) {
    const Communicator& comm = blocks_.comm;
    Outbox& own = outboxes_[comm.rank()];
    own.half_bytes = outgoing_.bytes;
    std::vector<SharedPort> ports;
    std::vector<int> ranks;
    for (const Slots::Port& port : ports_) {
        if (std::ranges::count(sharing_ranks, port.rank) == 0) continue;
        const auto first = std::ranges::find(outgoing_.pieces, &port, &Piece::port);
        ranks.push_back(port.rank);
        ports.push_back({comm.rank(), tag_of(port), 0, own.half_bytes,
                         first != outgoing_.pieces.end() ? first->start : 0});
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

std::span<const Exchange::Piece> Exchange::active(const Side& side, int coarsest) const {
    return {side.pieces.begin(), std::ranges::partition_point(side.pieces, [&](const Piece& piece) {
                return traces_ ? piece.port->carries_traces(coarsest)
                               : piece.port->carries_fluxes(coarsest);
            })};
}

bool Exchange::is_shared(const Slots::Port& port) const {
    const auto outbox = outboxes_.find(port.rank);
    return outbox != outboxes_.end() && outbox->second.starts.contains(tag_of(port));
}

// The tags 0 and 1 are for word that an outbox is free. A port's pieces arrive in order.
int Exchange::tag_of(const Slots::Port& port) const {
    return 2 * (port.order + kHighestOrder * port.level_sum) + (traces_ ? 0 : 1);
}

std::byte* Exchange::current_half(int rank) const {
    const Outbox& outbox = outboxes_.at(rank);
    return outbox.pinned->data() + turn_ % 2 * outbox.half_bytes;
}

void Exchange::start(int coarsest) {
    if (ports_.empty()) return;
    ++turn_;
    staging_.begin();
    download_ends_.clear();
    const std::span<const Piece> pieces = active(outgoing_, coarsest);
    // Small pieces share a download.
    for (size_t start = 0, i = 0; i < pieces.size(); ++i) {
        if (i + 1 < pieces.size() && pieces[i + 1].end() - start <= kPieceBytes) continue;
        staging_.start_download(
            outgoing_.first_byte + start,
            {current_half(blocks_.comm.rank()) + start, pieces[i].end() - start});
        download_ends_.push_back(i + 1);
        start = pieces[i].end();
    }
}

MPI_Request Exchange::post(bool sends, int rank, int tag, std::span<std::byte> message) const {
    const auto words = static_cast<int>(message.size() / sizeof(std::int32_t));
    MPI_Comm comm = blocks_.comm.handle();
    MPI_Request request = MPI_REQUEST_NULL;
    sends ? MPI_Isend(message.data(), words, MPI_INT32_T, rank, tag, comm, &request)
          : MPI_Irecv(message.data(), words, MPI_INT32_T, rank, tag, comm, &request);
    return request;  // NOLINT(clang-analyzer-optin.mpi.MPI-Checker): finish() completes it.
}

MPI_Request Exchange::post(bool sends, const Piece& piece, std::byte* box) const {
    const Slots::Port& port = *piece.port;
    return post(
        sends, port.rank, tag_of(port),
        is_shared(port) ? std::span<std::byte>() : std::span(box + piece.start, piece.bytes));
}

bool Exchange::upload_arrivals(std::span<const Piece> pieces, std::vector<MPI_Request>& requests) {
    std::vector<int> arrived(requests.size());
    int count = 0;
    MPI_Testsome(static_cast<int>(requests.size()), requests.data(), &count, arrived.data(),
                 MPI_STATUSES_IGNORE);
    if (count == MPI_UNDEFINED) return true;
    arrived.resize(count);
    std::erase_if(arrived, [&](int request) { return request >= std::ssize(pieces); });
    std::ranges::sort(arrived);

    const auto source_of = [&](const Piece& piece) {
        const Slots::Port& port = *piece.port;
        return !is_shared(port) ? inbox_.data() + piece.start
                                : current_half(port.rank) +
                                      outboxes_[port.rank].starts.at(tag_of(port)) + piece.in_port;
    };
    // Pieces that follow one another, both where they are and where they go, share an upload.
    for (size_t i = 0; i < arrived.size();) {
        const Piece& first = pieces[arrived[i]];
        size_t bytes = first.bytes;
        for (++i; i < arrived.size(); bytes += pieces[arrived[i++]].bytes) {
            const Piece& next = pieces[arrived[i]];
            if (next.start != first.start + bytes || source_of(next) != source_of(first) + bytes ||
                (is_shared(*next.port) && next.port->rank != first.port->rank))
                break;
        }
        staging_.start_upload({source_of(first), bytes}, incoming_.first_byte + first.start);
    }
    return false;
}

void Exchange::finish(int coarsest) {
    if (ports_.empty()) return;
    blocks_.device.flush();
    staging_.wait_for_uploads();
    const std::span<const Piece> incoming = active(incoming_, coarsest);
    std::vector<MPI_Request> requests;  // Those for the incoming pieces are the first.
    for (const Piece& piece : incoming) requests.push_back(post(false, piece, inbox_.data()));
    for (const auto& [rank, outbox] : outboxes_) {
        if (outbox.starts.empty()) continue;
        for (const bool sends : {false, true})
            requests.push_back(post(sends, rank, traces_ ? 0 : 1));
    }

    // A CPU device does the interior's work on this same core, so it must not be kept busy.
    const bool is_cpu = blocks_.device.info().type == DeviceType::cpu;
    for (size_t download = 0, sent = 0; download < download_ends_.size(); ++download) {
        // MPI moves a message only while it is being called.
        do upload_arrivals(incoming, requests);
        while (!is_cpu && !staging_.has_downloaded(download));
        staging_.wait_for_download(download);
        for (; sent < download_ends_[download]; ++sent)
            requests.push_back(
                post(true, outgoing_.pieces[sent], current_half(blocks_.comm.rank())));
    }
    const Timed timed(waited_);
    while (!upload_arrivals(incoming, requests)) {
        if (is_cpu) std::this_thread::yield();
    }
    staging_.end();
}

}  // namespace hexflux
