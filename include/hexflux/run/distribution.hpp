#pragma once

#include "hexflux/setup/restart.hpp"
#include "hexflux/stepping/levels.hpp"

namespace hexflux {

/// Where a case's elements go: to which level, and to which rank. Every method is collective.
class Distribution {
public:
    /// `weights` are the ranks' parts of the work.
    Distribution(const Communicator& comm, Case& setup, std::vector<double> weights, bool on_gpu);

    const LevelRule& rule() const { return rule_; }

    /// Gives a case in slices its levels, if it is multirate, and partitions it with any restart's
    /// values. Returns whether it has levels that are not the restart's own.
    bool distribute(Restart* restart);

    /// Moves a partitioned case, and a state of it, to new levels and so to new ranks.
    void redistribute(Levels levels, Restart& state);

    /// Moves a partitioned case, and a state of it, to new orders. It then has the levels that the
    /// estimate of the stable step gives.
    void change_orders(std::vector<std::int8_t> orders, Restart& state);

    /// Adds the levels, so that a restart has them.
    void save(ElementFields& fields) const;

private:
    std::optional<std::vector<std::int8_t>> saved_levels(const Restart& restart) const;
    void use_levels(std::vector<std::int8_t> levels);
    void return_to_slices(Restart& state, std::vector<std::int8_t>& of_elements);
    void partition_with(Restart* restart);

    Communicator comm_;
    Case& setup_;
    std::vector<double> weights_;
    LevelRule rule_;
};

/// What limits a case's levels, or would if it had scheme = multirate.
LevelRule level_rule(const Communicator& comm, const Case& setup, bool on_gpu);

/// Such as "3 levels of 10, 20, 400 elements, about 4.1 times sooner than rk45".
std::string describe(const Levels& levels);

}  // namespace hexflux
