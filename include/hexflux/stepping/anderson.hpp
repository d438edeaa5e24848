#pragma once

#include "hexflux/core/run_state.hpp"
#include "hexflux/io/element_field.hpp"
#include "hexflux/stepping/steady_kernels.hpp"

namespace hexflux {

/// The weights, adding up to 1, of the shortest combination of vectors with these products. Row i
/// has those of vector i with vectors 0 to i. `noise` is the products' relative error.
std::vector<double> shortest_combination(const std::vector<std::vector<double>>& products,
                                         double noise);

/// Anderson's acceleration of a cycle of steps (J. ACM 12, 1965): the next cycle starts from the
/// combination of the last cycles' results whose changes come nearest to cancelling.
class Anderson {
public:
    Anderson(System& system, SteadyKernels& kernels, int depth);

    /// Begins a cycle. Returns whether it has changed the accepted state.
    bool extrapolate();
    /// Records the cycle that has just ended. Every rank must call it.
    void record();
    void forget() { products_.clear(); }

    /// The root mean square of the latest cycle's change.
    double change() const;

    void save(RunState& state, ElementFields& fields) const;
    /// Recalls nothing unless the whole history is there, and fits.
    void restore(const RunState& state, const ElementFields& fields);

private:
    struct Cycle {
        Vector result;
        Vector change;
    };

    System& system_;
    SteadyKernels& kernels_;
    std::vector<Cycle> cycles_;                  // The oldest first.
    std::vector<std::vector<double>> products_;  // Of the changes of the cycles in use.
};

}  // namespace hexflux
