#include "hexflux/faces/coupling.hpp"
#include "hexflux/faces/exchange.hpp"
#include "hexflux/parallel/runtime.hpp"

namespace hexflux {

namespace {

class Halo final : public Coupling {
public:
    explicit Halo(Blocks& blocks)
        : blocks_(blocks), traces_(blocks, true), fluxes_(blocks, false) {}

    void connect() override {
        if (blocks_.device.options().dry) return;
        // A lone rank has such ports only in the benchmark.
        if (std::ranges::any_of(blocks_,
                                [](Block& block) { return !block.layout.remote_ports.empty(); }))
            MpiRuntime::require();
        const std::vector<int> on_node = blocks_.comm.node_ranks();
        for (Exchange* exchange : {&traces_, &fluxes_})
            exchange->connect(blocks_[0].plan.shares_halo ? on_node : std::vector<int>{});
    }

    void send_traces(const StageWork& stage) override {
        traces_.start(stage.coarsest_active_level());
    }
    void receive_traces(const StageWork& stage) override {
        traces_.finish(stage.coarsest_active_level());
    }
    void send_fluxes(const StageWork& stage) override {
        fluxes_.start(stage.coarsest_active_level());
    }
    void receive_fluxes(const StageWork& stage) override {
        fluxes_.finish(stage.coarsest_active_level());
    }
    double waited_seconds() const override {
        return traces_.waited_seconds() + fluxes_.waited_seconds();
    }

private:
    Blocks& blocks_;
    Exchange traces_;
    Exchange fluxes_;
};

}  // namespace

std::unique_ptr<Coupling> make_halo(Blocks& blocks) {
    return std::make_unique<Halo>(blocks);
}

}  // namespace hexflux
