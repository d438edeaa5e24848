#pragma once

#include "hexflux/adapt/mode_decay.hpp"
#include "hexflux/adapt/settings.hpp"
#include "hexflux/stepping/integrator.hpp"

namespace hexflux {

/// The orders with which a run begins, on a mesh in slices. Collective.
std::vector<std::int8_t> first_orders(const Communicator& comm, const Mesh& slice,
                                      const Problem& problem, const AdaptSettings& settings,
                                      bool is_low);

/// Chooses each element's order during a run in time, from its greatest modes over a window. No
/// choice depends on the ranks or on a timing. Its construction does not communicate, and every
/// rank must call the rest.
class OrderControl {
public:
    OrderControl(System& system, const AdaptSettings& settings);

    /// Whether a run that chose its orders has saved this state.
    static bool has_record(const RunState& saved);
    /// Takes up what save() has left in a restart, if anything.
    void start(const RunStatus& status, const std::optional<Integrator::Saved>& saved);
    void save(RunState& state, ElementFields& fields) const;

    /// The time at which a start at low order ends, if that is still to come.
    double next_stop() const { return is_starting_ ? settings_.start_until : HUGE_VAL; }
    bool is_due(const RunStatus& status) const;
    /// Samples the flow if that is due. Returns new orders for this rank's elements if the flow
    /// needs them, or if they save more than laying the mesh out anew will cost.
    std::optional<std::vector<std::int8_t>> review(const RunStatus& status, const LevelRule& rule);

private:
    std::span<const double> sizes_of(int element) const;
    /// The element's error over this window and the last, as a multiple of the tolerance.
    double excess_of(int element) const;
    double overdue_share() const;
    std::vector<std::int8_t> present_orders() const;
    std::vector<std::int8_t> choose();
    std::vector<std::int8_t> raise_overdue();
    double cost_of(const std::vector<std::int8_t>& orders, bool has_levels) const;
    std::optional<std::vector<std::int8_t>> end_window(const LevelRule& rule);

    Blocks& blocks_;
    AdaptSettings settings_;
    ModeDecay decay_;
    // The greatest sizes of each element's modes, in this window and in the last.
    std::vector<double> greatest_;
    std::vector<double> earlier_;
    bool is_starting_ = false;
    double tolerance_;  // Above the settings' if max-points holds the orders down.
    int margin_ = 1;    // The layers of neighbours that are raised with an overdue element.
    std::int64_t sampled_step_ = 0;
    std::int64_t sampled_stages_ = 0;
    std::int64_t gap_ = 0;  // The steps to the next sample.
    // These are in units of the cost of a layout.
    static constexpr double kFirstWindow = 3;
    double window_ = kFirstWindow;
    double work_in_window_ = 0;
    double work_since_layout_ = 0;
};

}  // namespace hexflux
