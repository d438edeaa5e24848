#pragma once

#include "hexflux/faces/boundaries.hpp"
#include "hexflux/sampling/probes.hpp"
#include "hexflux/system/wall_samples.hpp"

namespace hexflux {

/// The walls that have a model; see kernels/fr/wall_model.cl. Their fluxes follow from the state
/// at a step's start and hold for that step, or for a few within a multirate cycle. So there is
/// nothing to save, and samples cross ranks at most once a step.
class ModelledWalls final : public StepState {
public:
    /// A point of one of a block's boundary faces.
    struct Point : WallSamples::Point {
        int face;  ///< In Layout::boundary_faces.
        int boundary;
        Vec position;
        double area;  ///< Includes the quadrature's weight.
    };

    struct Part {
        BoundaryKernels* kernels;
        std::vector<Point> points;
        Kernel kernel;
        Buffer rows;
        Buffer heights;
    };

    /// Does not communicate.
    ModelledWalls(const SampledFlow& flow, Boundaries& boundaries, WallSamples samples);

    void prepare(const Stage& stage) override;
    void prepare_rate(double time) override { evaluate(time); }
    /// The modelled force on a wall, and its moment about `origin`. Collective.
    std::array<Vec, 2> loads(double time, int boundary, const Vec& origin);

    /// The conservative variables of each sample of the accepted state. Collective.
    std::vector<double> sampled_states(double time);
    const WallSamples& sample_points() const { return samples_; }

    /// For the self-test, which gives the laws samples of its own.
    Buffer& samples() { return probes_.samples(); }
    void apply_laws(double time);
    const std::vector<Part>& parts() const { return parts_; }

private:
    /// Samples a state, and applies the laws. Collective.
    void evaluate(double time, Register state = &Fields::old);

    Blocks& blocks_;
    WallSamples samples_;
    Probes probes_;
    std::vector<Part> parts_;
    int held_ticks_;
};

}  // namespace hexflux
