#pragma once

#include "hexflux/geometry/locate.hpp"
#include "hexflux/sampling/gather.hpp"

namespace hexflux {

/// Interpolates the accepted state at fixed points, on the device; see kernels/sampling/probe.cl.
class Probes {
public:
    /// A rank may have no points. Room for `spare` more samples follows theirs, for the caller to
    /// fill.
    Probes(const SampledFlow& flow, const std::vector<ReferencePoint>& points, bool gradients,
           size_t spare = 0);

    /// The number of values at each point: the conservative variables and then, optionally, their
    /// gradients.
    size_t rows() const { return gather_.rows(); }
    /// Returns every row of each point in turn. Collective.
    const Buffer& sample(double time, Register state = &Fields::old);
    Buffer& samples() { return samples_; }
    /// Samples the accepted state, and returns each row at every point. Collective.
    std::vector<double> read(double time);
    /// The resolution of each point's element. Collective.
    std::vector<double> resolutions(double time);

private:
    /// The probes in one block.
    struct Part {
        Kernel kernel;
        Buffer probes;
        Buffer weights;
    };

    Part part_for(const Block& block, const std::vector<ReferencePoint>& points) const;

    Device& device_;
    std::vector<int> elements_;  // By point.
    FieldGather gather_;
    std::vector<std::optional<Part>> parts_;  // By block.
    Buffer samples_;
};

}  // namespace hexflux
