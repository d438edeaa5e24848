#pragma once

#include "hexflux/geometry/volume.hpp"
#include "hexflux/sampling/field_kernel.hpp"
#include "hexflux/sampling/gather.hpp"

namespace hexflux {

/// Integrals or norms of expressions over the mesh, on the device.
class VolumeIntegrals {
public:
    struct Settings {
        std::vector<Expression> integrands;
        double exponent = 0;  ///< The p of an Lp norm: infinite for the maximum, and 0 for none.
        /// Without a quadrature rule, the integrals use the solution points of every element.
        std::optional<Quadrature> rule = {};
        std::vector<int> elements = {};  ///< With `rule`, the local elements to integrate over.
        Volume within = {};              ///< If set, only the points inside it are included.
    };

    VolumeIntegrals(const SampledFlow& flow, Settings settings);

    /// Collective.
    std::vector<double> evaluate(double time);

private:
    int count() const { return static_cast<int>(settings_.integrands.size()); }
    void compile_rule(ProgramSource source);
    void upload_points(bool positions);
    void add_batch(const Buffer& gathered, Run elements, double time);

    SampledFlow flow_;
    Settings settings_;
    std::vector<Buffer> terms_;  // By block.
    std::optional<FieldKernel> at_solution_points_;

    std::optional<FieldGather> gather_;
    std::optional<Kernel> resample_;
    std::optional<Kernel> element_terms_;
    std::array<Buffer, 2> resampled_;
    Buffer points_;
    Buffer tables_;
};

}  // namespace hexflux
