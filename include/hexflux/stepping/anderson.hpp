#pragma once

#include "hexflux/core/run_state.hpp"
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
    Anderson(Blocks& blocks, SteadyKernels& kernels, int depth);

    /// Before a cycle. Returns whether it has changed the accepted state.
    bool extrapolate();
    /// After it. Collective.
    void record();
    void forget() { products_.clear(); }
    int size() const { return static_cast<int>(products_.size()); }

    /// Of the latest cycle's change, as a root mean square.
    double change() const;

    /// Takes the name of a register and its values, in the order of the rank's mesh.
    using Store = std::function<void(const std::string& name, std::vector<double> values)>;
    /// Gives those values, or null.
    using Fetch = std::function<const std::vector<double>*(const std::string& name)>;
    void save(RunState& state, const Store& store);
    /// Recalls nothing unless all is there, and fits.
    void restore(const RunState& state, const Fetch& fetch);

private:
    struct Cycle {
        BlockBuffers result;
        BlockBuffers change;
    };

    Blocks& blocks_;
    SteadyKernels& kernels_;
    std::vector<Cycle> cycles_;                  // The oldest first.
    std::vector<std::vector<double>> products_;  // Of the changes of the cycles in use.
};

}  // namespace hexflux
