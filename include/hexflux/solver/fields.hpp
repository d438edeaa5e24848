#pragma once

#include <functional>

#include "hexflux/core/stage.hpp"
#include "hexflux/device/device.hpp"
#include "hexflux/geometry/metrics.hpp"
#include "hexflux/solver/layout.hpp"

namespace hexflux {

/// What the time scheme asks of the solver, known before the kernels are compiled.
struct RegisterNeeds {
    bool sum = true;
    bool blends = false;  ///< Some stage after the first does not start from `sum`.
    std::optional<ErrorNorm> error = {};
    bool filtered_rates = false;  ///< `sum` adds up rates, so must not see the filter's changes.
    bool stash = false;           ///< The stiffness is to be measured.

    /// Whether `update` takes the stage; see kernels/fr/registers.cl.
    bool whole_rate() const { return error || filtered_rates; }
};

/// Gives an element's values, a row at a time.
using ElementValues = std::function<void(int element, std::span<double> values)>;

struct MemoryNeed {
    size_t total = 0;
    size_t largest = 0;
};

MemoryNeed memory_needed(const Layout& layout, const Problem& problem, const RegisterNeeds& needs);

/// Vreman's constant times the square of the filter's width, from the metrics at an element's
/// points.
double subgrid_coefficient(const Problem& problem, std::span<const Metric> metrics);

/// The buffers that the fused kernels work on.
class Fields {
public:
    Fields(Device& device, const Mesh& mesh, const Problem& problem, const Layout& layout,
           const RegisterNeeds& needs);

    Buffer old;   ///< The accepted state. A step never writes it.
    Buffer work;  ///< A stage's state, or its divergence.
    Buffer sum;
    Buffer error;
    Buffer stash;  ///< Holds the accepted state while PowerIteration disturbs it.
    Buffer faces;
    Buffer links;
    Buffer geometry;
    Buffer closures;  ///< See kernels/fr/closure.cl. Only some cases have it.
    Buffer failed;    ///< One flag: `update` has seen a state that is not a flow.

    /// Of the solution points; made on first use, since few cases need them.
    const Buffer& positions();

    /// A register that is free between steps: `sum`, made if the scheme has no need of it.
    Buffer& spare();

    /// Fills a field that has `width` values for each element, from `offset` on. Padding copies a
    /// real element. `values` is called on several threads at once.
    void fill(Buffer& field, size_t width, const ElementValues& values, size_t offset = 0);

    /// Every element's values, in the mesh's order.
    std::vector<double> read_all(const Buffer& field, size_t width, size_t offset = 0);
    std::vector<double> read(const Buffer& field, size_t width, int element);

private:
    /// `values` is given positions, and not elements.
    void fill_run(Buffer& field, size_t offset, Run run, size_t width, const ElementValues& values);
    void fill_geometry();
    void fill_closures();

    Device& device_;
    const Mesh& mesh_;
    const Problem& problem_;
    const Layout& layout_;
    Buffer positions_;
};

}  // namespace hexflux
