#include "hexflux/solvers/implicit_equations.hpp"

#include <cmath>

namespace hexflux {

namespace {

// The greatest change in a Jacobian's product, as a fraction of a variable's scale.
constexpr double kProductDifference = 3e-7;
// The most that a step may lower the density, as a fraction of its own.
constexpr double kGreatestChange = 0.5;

}  // namespace

ImplicitEquations::ImplicitEquations(System& system, double time)
    : system_(system),
      blocks_(system.blocks()),
      time_(time),
      scales_(blocks_.device.reals("scales", blocks_.problem.variables())),
      steps_(blocks_, "pseudo-time steps"),
      trial_(blocks_, "trial state"),
      unsteady_(blocks_, "trial residual"),
      residual_(blocks_, "residual"),
      subcells_(blocks_.mesh, blocks_.problem, [](const Problem& its, const MeshPart& part) {
          return Subcells(its, *part.shape);
      }) {
    const std::optional<Model>& model = blocks_.problem.model;
    std::vector<double> caution{0};
    for (int m = 0; m < blocks_.problem.model_variables(); ++m)
        caution.insert(caution.end() - 1, kGreatestChange / model->variables[m].greatest_change);
    for (const Block& block : blocks_) {
        ProgramSource source =
            with_vector_rows(block.diffusion_program("Newton", block.plan.width()), block);
        source.table("SUBCELL_VOLUMES", subcells_[block.kind()].volumes)
            .table("MODEL_CAUTION", caution);
        const Program program = block.device.build(source.include("solvers/implicit_equations.cl"));
        kernels_.push_back({{block.device, program, "choose_pseudo_steps"},
                            {block.device, program, "change_state"},
                            {block.device, program, "weigh_rate"},
                            {block.device, program, "relative_change"}});
    }
    blocks_.compile_vector_kernels();
}

void ImplicitEquations::agree_between_ranks() {
    preconditioner_.emplace(system_, subcells_, steps_, scales_);
}

std::vector<double> ImplicitEquations::find_scales() {
    const Problem& problem = blocks_.problem;
    const auto mean_size = [&](int v) {
        return blocks_.sum(system_.state().row(v), 1) / blocks_.total_points();
    };
    const double density = mean_size(0);
    const double energy = mean_size(problem.equations().energy());
    std::vector<double> scales(problem.dims + 2,
                               problem.sound_fraction * std::sqrt(density * energy));
    scales.front() = density;
    scales.back() = energy;
    for (size_t s = 0; s < problem.passive_scalars().size(); ++s)
        scales.push_back(density + mean_size(static_cast<int>(scales.size())));
    const std::vector<double> terms =
        problem.model ? problem.model->scales() : std::vector<double>{};
    for (size_t i = 0; i < terms.size(); i += 3)
        scales.push_back(terms[i] * problem.gas.mu + terms[i + 1] * density +
                         terms[i + 2] * energy);
    return scales;
}

void ImplicitEquations::use_scales(const std::vector<double>& scales) {
    blocks_.device.write(scales_, 0, scales);
}

void ImplicitEquations::choose_steps(double cfl) {
    for (const Block& block : blocks_) {
        Kernel& kernel = kernels_[block.number].choose_steps;
        kernel.input("state", system_.state()[block])
            .input("geometry", block.fields.geometry)
            .input("links", block.fields.links)
            .output("steps", steps_[block])
            .bind("curved_start", block.layout.curved_start())
            .bind("inverse_cfl", block.device.real(1 / cfl));
        launch_on_rows(kernel, block, 2);
    }
}

void ImplicitEquations::weigh(const Vector& change, double fraction, double factor, bool subtracts,
                              Vector& result) {
    for (const Block& block : blocks_) {
        Kernel& kernel = kernels_[block.number].weigh_rate;
        kernel.input("rate", system_.scratch()[block])
            .input("steps", steps_[block])
            .input("scales", scales_)
            .input("change", change[block])
            .input("residual", residual_[block])
            .output("result", result[block])
            .bind("fraction", block.device.real(fraction))
            .bind("factor", block.device.real(factor))
            .bind("subtracts", subtracts ? 1 : 0);
        launch_on_rows(kernel, block, 4);
    }
}

void ImplicitEquations::keep_residual() {
    weigh(residual_, 0, 1, false, residual_);
    residual_size_ = std::sqrt(residual_.dot(residual_));
}

void ImplicitEquations::pose_stage(double time, const Vector& base, double step) {
    time_ = time;
    base_ = &base;
    inverse_step_ = 1 / step;
}

void ImplicitEquations::evaluate_at(const Vector& state) {
    system_.rate(time_, state, system_.scratch());
    if (base_ != nullptr) system_.scratch().add_difference(-inverse_step_, state, *base_);
    ++evaluations_;
}

void ImplicitEquations::evaluate() {
    choose_steps(base_ != nullptr ? HUGE_VAL : 1);
    evaluate_at(system_.state());
    keep_residual();
}

double ImplicitEquations::natural_size() {
    choose_steps(1);
    return std::sqrt(blocks_.sum(steps_.row(1), 2)) +
           inverse_step_ * std::sqrt(blocks_.sum(steps_.row(0), 2));
}

std::vector<double> ImplicitEquations::squared_residuals() const {
    std::vector<double> values = residual_.read();
    for (int element = 0; element < blocks_.mesh.size(); ++element) {
        const std::span<double> own = blocks_.state_offsets.of(values, element);
        const size_t points = own.size() / blocks_.problem.variables();
        for (size_t i = 0; i < own.size(); ++i)
            own[i % points] = (i < points ? 0 : own[i % points]) + own[i] * own[i];
    }
    return values;
}

void ImplicitEquations::linearise(double cfl) {
    // The wall model's and the shock sensor's values must be those of the accepted state.
    if (system_.modelled_walls() || blocks_.problem.stabilisation.artificial_viscosity)
        system_.rate(time_, system_.state(), system_.scratch());
    choose_steps(cfl / blocks_.problem.sound_fraction);
    preconditioner_->follow(time_, inverse_step_);
}

void ImplicitEquations::evaluate_change(const Vector& change, double fraction) {
    for (const Block& block : blocks_) {
        Kernel& kernel = kernels_[block.number].change_state;
        kernel.input("state", system_.state()[block])
            .input("change", change[block])
            .input("scales", scales_)
            .output("trial", trial_[block])
            .bind("fraction", block.device.real(fraction));
        launch_on_rows(kernel, block, 3);
    }
    evaluate_at(trial_);
}

void ImplicitEquations::multiply(const Vector& change, Vector& result) {
    const double step = kProductDifference / blocks_.max([&](const Block& block) {
        return FieldRow{change[block], 1, 0, static_cast<int>(block.state_width())};
    });
    evaluate_change(change, step);
    weigh(change, 1, -1 / step, true, result);
}

double ImplicitEquations::safe_fraction(const Vector& change) {
    for (const Block& block : blocks_) {
        Kernel& kernel = kernels_[block.number].relative_change;
        kernel.input("state", system_.state()[block])
            .input("change", change[block])
            .input("scales", scales_)
            .output("result", unsteady_[block]);
        launch_on_rows(kernel, block, 2);
    }
    const double greatest = blocks_.max(unsteady_.row(0));
    return greatest <= kGreatestChange ? 1 : kGreatestChange / greatest;
}

double ImplicitEquations::try_change(const Vector& change, double fraction) {
    evaluate_change(change, fraction);
    weigh(change, fraction, -1, false, unsteady_);
    return std::sqrt(unsteady_.dot(unsteady_));
}

void ImplicitEquations::accept() {
    system_.edit_state().swap(trial_);
    keep_residual();
}

}  // namespace hexflux
