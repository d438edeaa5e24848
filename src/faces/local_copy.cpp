#include <algorithm>

#include "hexflux/faces/coupling.hpp"

namespace hexflux {

namespace {

class LocalCopy final : public Coupling {
public:
    explicit LocalCopy(Blocks& blocks) : device_(blocks.device) {
        for (Block& owner : blocks) {
            for (const Layout::Port& port : owner.layout.local_ports) {
                if (port.only_levels) continue;
                Block& lender = blocks[port.peer.number];
                const Layout::PortKey key{port.pace, {port.peer.rank, owner.number}};
                const auto mirror =
                    std::ranges::find_if(lender.layout.local_ports,
                                         [&](const Layout::PortKey& its) { return its == key; });
                const size_t slot = owner.layout.slot_size();
                pairs_.push_back({port, owner.fields.faces, port.owned.first * slot,
                                  lender.fields.faces, mirror->lent.first * slot,
                                  port.owned.count * slot});
            }
        }
    }

    void send_traces(const StageWork& stage) override {
        for (const Pair& p : pairs_) {
            if (p.port.carries_traces(stage.top()))
                device_.copy(p.lent, p.first_lent, p.owned, p.first_owned, p.count);
        }
    }

    void send_fluxes(const StageWork& stage) override {
        for (const Pair& p : pairs_) {
            if (p.port.carries_fluxes(stage.top()))
                device_.copy(p.owned, p.first_owned, p.lent, p.first_lent, p.count);
        }
    }

private:
    struct Pair {
        const Layout::Port& port;
        Buffer& owned;
        size_t first_owned;
        Buffer& lent;
        size_t first_lent;
        size_t count;
    };

    Device& device_;
    std::vector<Pair> pairs_;
};

}  // namespace

std::unique_ptr<Coupling> make_local_copy(Blocks& blocks) {
    return std::make_unique<LocalCopy>(blocks);
}

}  // namespace hexflux
