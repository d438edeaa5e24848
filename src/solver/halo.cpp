#include "hexflux/solver/halo.hpp"

#include <thread>

#include "hexflux/core/stopwatch.hpp"

namespace hexflux {

HaloExchange::HaloExchange(Domain& domain, Cargo cargo)
    : domain_(domain),
      sent_(cargo == Cargo::traces ? &Layout::Neighbour::lent : &Layout::Neighbour::owned),
      received_(cargo == Cargo::traces ? &Layout::Neighbour::owned : &Layout::Neighbour::lent),
      all_sent_(cargo == Cargo::traces ? domain.layout.halo_lent : domain.layout.halo_owned),
      all_received_(cargo == Cargo::traces ? domain.layout.halo_owned : domain.layout.halo_lent),
      outgoing_(domain.device, domain.fields.faces, all_sent_.first * domain.layout.slot_size(),
                all_sent_.count * domain.layout.slot_size()),
      incoming_(domain.device, domain.fields.faces, all_received_.first * domain.layout.slot_size(),
                all_received_.count * domain.layout.slot_size()),
      tag_(static_cast<int>(cargo)) {}

void HaloExchange::start() {
    outgoing_.start_download();
}

void HaloExchange::finish() {
    if (domain_.layout.neighbours.empty()) return;
    domain_.device.flush();
    incoming_.wait();
    outgoing_.wait();

    const size_t slot_bytes = domain_.layout.slot_size() * bytes_of(domain_.problem.precision);
    MPI_Datatype slot = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(static_cast<int>(slot_bytes), MPI_BYTE, &slot);
    MPI_Type_commit(&slot);
    std::vector<MPI_Request> requests;
    for (const Layout::Neighbour& neighbour : domain_.layout.neighbours) {
        if (const Run run = neighbour.*received_; run.count > 0) {
            MPI_Irecv(incoming_.data() + (run.first - all_received_.first) * slot_bytes, run.count,
                      slot, neighbour.rank, tag_, domain_.comm.handle(), &requests.emplace_back());
        }
        if (const Run run = neighbour.*sent_; run.count > 0) {
            MPI_Isend(outgoing_.data() + (run.first - all_sent_.first) * slot_bytes, run.count,
                      slot, neighbour.rank, tag_, domain_.comm.handle(), &requests.emplace_back());
        }
    }
    MPI_Type_free(&slot);

    const Timed timed(waited_);
    for (int done = 0; done == 0;) {
        MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE);
        // A CPU device does the interior's work on this same core.
        if (done == 0 && domain_.device.info().type == DeviceType::cpu) std::this_thread::yield();
    }
    incoming_.start_upload();
}

}  // namespace hexflux
