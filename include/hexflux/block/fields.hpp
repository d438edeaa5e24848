#pragma once

#include <functional>

#include "hexflux/block/layout.hpp"
#include "hexflux/core/stage.hpp"
#include "hexflux/device/device.hpp"
#include "hexflux/geometry/metrics.hpp"
#include "hexflux/mesh/element_offsets.hpp"
#include "hexflux/reference/initial_state.hpp"

namespace hexflux {

/// What the time scheme asks of the system, known before the kernels are compiled.
struct RegisterNeeds {
    bool sum = true;
    bool blends = false;  ///< Some stage after the first does not start from `sum`.
    std::optional<ErrorNorm> error = {};
    bool filtered_rates = false;  ///< `sum` adds up rates, so must not see the filter's changes.
    bool local_steps = false;     ///< Each element has a step of its own.

    /// Whether `update` takes the stage; see kernels/fr/registers.cl.
    bool whole_rate() const { return error || filtered_rates || local_steps; }
};

struct MemoryNeed {
    size_t total = 0;
    size_t largest = 0;
};

/// Without the slots.
MemoryNeed memory_needed(const Layout& layout, const Problem& problem, const RegisterNeeds& needs);

/// The buffers that the fused kernels work on.
class Fields {
public:
    /// `tables` are those of ShapeTables.
    Fields(Device& device, const Mesh& mesh, const Problem& problem, const Layout& layout,
           const RegisterNeeds& needs, std::span<const double> tables, const Buffer& slots);

    Buffer old;   ///< The accepted state. A step never writes it.
    Buffer work;  ///< A stage's state, or its flux divergence.
    Buffer sum;   ///< The scheme's running sum. It is free between steps.
    Buffer error;
    Buffer faces;  ///< The rank's slots, which every block shares.
    Buffer links;
    Buffer geometry;
    Buffer closures;     ///< See kernels/fr/closure.cl. Only some cases have it.
    Buffer local_steps;  ///< See kernels/fr/local_steps.cl. Only a steady run has them.
    Buffer levels;       ///< Each position's, if there are several.
    Buffer failed;       ///< One flag: `update` has seen an unphysical state.

    /// The solution points' coordinates; made on first use, since few cases need them.
    const Buffer& positions();

    /// Fills a field that has `width` values for each element, from `offset` on. Padding copies a
    /// real element. `values` is called on several threads at once.
    void fill(Buffer& field, size_t width, const ElementValues& values, size_t offset = 0);

    /// A new field of the curved elements alone. `values` is given zeros, and padding keeps them.
    Buffer of_curved_elements(const std::string& name, size_t width, const ElementValues& values);

    /// Puts the values of the block's elements in their places among those of the rank's mesh.
    void read_into(std::span<double> all, const ElementOffsets& places, const Buffer& field,
                   size_t offset = 0);
    std::vector<double> read(const Buffer& field, size_t width, int element);

private:
    /// `values` is given positions, and not elements.
    void fill_run(Buffer& field, size_t offset, Run run, size_t width, const ElementValues& values);
    void fill_geometry(std::span<const double> tables);
    void fill_closures();

    Device& device_;
    const Mesh& mesh_;
    const Problem& problem_;
    const Layout& layout_;
    Buffer positions_;
};

/// One of the Runge-Kutta registers, in whichever block.
using Register = Buffer Fields::*;

}  // namespace hexflux
