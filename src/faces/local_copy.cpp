#include <algorithm>

#include "hexflux/faces/coupling.hpp"

namespace hexflux {

namespace {

/// The slots that one block lends to another, or to itself, in order of level_sum. So those of the
/// active levels come first, and one launch carries them.
class SlotPairs {
public:
    SlotPairs(Block& owner, Block& lender) : owner_(owner), lender_(lender) {
        std::vector<std::int32_t> table;
        for (const Layout::Port& port : owner.layout.local_ports) {
            if (port.only_levels || port.peer.number != lender.number) continue;
            const Layout::PortKey key{port.level_sum, {port.peer.rank, owner.number}};
            const auto mirror = std::ranges::find_if(
                lender.layout.local_ports, [&](const Layout::PortKey& its) { return its == key; });
            for (int i = 0; i < port.owned.count; ++i)
                table.insert(table.end(), {port.owned.first + i, mirror->lent.first + i});
            ports_.push_back(&port);
        }
        if (table.empty()) return;
        table_ = owner.device.upload("carried slots", table);
        ProgramSource source("carry", owner.problem.precision);
        source.define("GROUP_SIZE", owner.plan.small_group)
            .define("SLOT_ROWS", owner.layout.slot_rows);
        kernel_.emplace(owner.device, owner.device.build(source.include("fr/carry.cl")),
                        "carry_slots");
    }

    void carry(int coarsest, bool traces) {
        int count = 0;
        for (const Layout::Port* port : ports_)
            count += (traces ? port->carries_traces(coarsest) : port->carries_fluxes(coarsest))
                         ? port->owned.count
                         : 0;
        if (count == 0) return;
        const Block& source = traces ? lender_ : owner_;
        Block& target = traces ? owner_ : lender_;
        const int group = owner_.plan.small_group;
        kernel_->input("source", source.fields.faces)
            .output("target", target.fields.faces)
            .input("table", table_)
            .bind("count", count)
            .bind("to_owner", traces ? 1 : 0)
            .bind("source_row", source.layout.face_points)
            .bind("target_row", target.layout.face_points)
            .launch(
                groups_for(count * std::min(source.layout.slot_size(), target.layout.slot_size()),
                           group),
                group);
    }

private:
    Block& owner_;
    Block& lender_;
    std::vector<const Layout::Port*> ports_;
    Buffer table_;
    std::optional<Kernel> kernel_;
};

class LocalCopy final : public Coupling {
public:
    explicit LocalCopy(Blocks& blocks) {
        for (Block& owner : blocks) {
            for (Block& lender : blocks) pairs_.emplace_back(owner, lender);
        }
    }

    void send_traces(const StageWork& stage) override {
        for (SlotPairs& pairs : pairs_) pairs.carry(stage.coarsest_active_level(), true);
    }

    void send_fluxes(const StageWork& stage) override {
        for (SlotPairs& pairs : pairs_) pairs.carry(stage.coarsest_active_level(), false);
    }

private:
    std::deque<SlotPairs> pairs_;
};

}  // namespace

std::unique_ptr<Coupling> make_local_copy(Blocks& blocks) {
    return std::make_unique<LocalCopy>(blocks);
}

}  // namespace hexflux
