#pragma once

#include "hexflux/plugins/field_kernel.hpp"
#include "hexflux/plugins/gather.hpp"
#include "hexflux/plugins/region.hpp"

namespace hexflux {

/// Integrals or norms of expressions over the mesh, on the device.
class VolumeIntegrals {
public:
    struct Settings {
        std::vector<Expression> integrands;
        double exponent = 0;  ///< As read_norm() gives it.
        /// Without a rule, the integrals are over every solution point.
        std::optional<Quadrature> rule = {};
        std::vector<int> elements = {};  ///< With a rule, this rank's elements that count.
        Volume within = {};              ///< If set, only the points in it count.
    };

    VolumeIntegrals(Solver& solver, Settings settings);

    /// Collective.
    std::vector<double> evaluate(double time);

private:
    int count() const { return static_cast<int>(settings_.integrands.size()); }
    void compile_rule(ProgramSource source);
    void upload_points(bool positions);
    void add_batch(const Buffer& gathered, Run elements, double time);

    Solver& solver_;
    Settings settings_;
    Buffer terms_;
    std::optional<FieldKernel> at_solution_points_;

    std::optional<FieldGather> gather_;
    std::optional<Kernel> resample_;
    std::optional<Kernel> element_terms_;
    std::array<Buffer, 2> resampled_;
    Buffer points_;
    Buffer chosen_;
    Buffer tables_;
};

}  // namespace hexflux
