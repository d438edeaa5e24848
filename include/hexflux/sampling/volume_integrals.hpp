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
        PerShape<PointSet> rules = {};  ///< For the shapes that are not to take the default.
        std::optional<std::vector<int>> elements =
            {};              ///< This rank's chosen elements, if not all.
        Volume within = {};  ///< With `elements`, only the points in this volume count.

        /// The default is the rule whose integral the scheme conserves.
        PointSet rule(const Problem& problem, const Shape& shape) const;
    };

    VolumeIntegrals(const SampledFlow& flow, Settings settings);

    /// Collective.
    std::vector<double> evaluate(double time);

private:
    /// What a block needs if its elements are gathered, and interpolated to the rule.
    struct Part {
        Kernel resample;
        Kernel element_terms;
        /// The matrix is applied along each axis, or once, or not at all at the solution points.
        int passes;
        int from;  ///< The matrix's columns; `to` is its rows.
        int to;
        Buffer to_rule;
        Buffer points;
    };

    int count() const { return static_cast<int>(settings_.integrands.size()); }
    bool is_gathered(const Block& block) const { return rules_.contains(block.number); }
    ProgramSource prelude(const Block& block) const;
    void compile_rules();
    Part part_for(const Block& block) const;
    std::vector<double> rule_geometry(const Block& block) const;
    void add_batch(const Block& block, const Buffer& gathered, Run elements, double time);

    SampledFlow flow_;
    Settings settings_;
    std::vector<Buffer> terms_;  // By block.
    std::optional<FieldKernel> at_solution_points_;

    std::map<int, PointSet> rules_;  // Of the blocks that are gathered.
    std::optional<FieldFunction> function_;
    std::optional<FieldGather> gather_;
    std::vector<std::optional<Part>> parts_;  // By block.
    std::array<Buffer, 2> resampled_;
};

}  // namespace hexflux
