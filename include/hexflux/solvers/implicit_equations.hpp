#pragma once

#include "hexflux/solvers/newton.hpp"
#include "hexflux/solvers/subcell_preconditioner.hpp"

namespace hexflux {

/// du/dt = 0, or an implicit stage, for a system's accepted state; see
/// kernels/solvers/implicit_equations.cl. The residual's length is its L2 norm over the variables'
/// scales, so units do not matter. Its construction does not communicate, and every rank must call
/// each method.
class ImplicitEquations final : public PseudoTransient {
public:
    ImplicitEquations(System& system, double time);
    /// Completes the construction.
    void agree_between_ranks();

    /// From now on the residual is du/dt - (u - `base`) / `step`. evaluate() must follow.
    void pose_stage(double time, const Vector& base, double step);
    /// Of du/dt, so far.
    std::int64_t evaluations() const { return evaluations_; }

    /// Typical sizes of the variables in the accepted state.
    std::vector<double> find_scales();
    void use_scales(const std::vector<double>& scales);
    /// Follows any change to the accepted state, or to the scales, that was not its own.
    void evaluate();
    /// The length that the residual would have if each variable changed by its scale in one step of
    /// unit CFL number. Round-off leaves about the precision's epsilon times this.
    double natural_size();
    /// For each point, the square of the residual, in the first row.
    std::vector<double> squared_residuals() const;

    const Vector& residual() const override { return residual_; }
    double residual_size() const override { return residual_size_; }
    void linearise(double cfl) override;
    void multiply(const Vector& change, Vector& result) override;
    void precondition(int sweeps, const Vector& residual, Vector& change) override {
        preconditioner_->apply(residual, sweeps, change);
    }
    double safe_fraction(const Vector& change) override;
    double try_change(const Vector& change, double fraction) override;
    void accept() override;

private:
    struct Kernels {
        Kernel choose_steps;
        Kernel change_state;
        Kernel weigh_rate;
        Kernel relative_change;
    };

    void choose_steps(double cfl);
    /// Leaves the residual in the system's scratch, before it is weighed.
    void evaluate_at(const Vector& state);
    /// The same for a changed state, which it leaves in `trial_`.
    void evaluate_change(const Vector& change, double fraction);
    /// As the kernel weigh_rate, for du/dt in the system's scratch.
    void weigh(const Vector& change, double fraction, double factor, bool subtracts,
               Vector& result);
    /// Takes du/dt in the system's scratch as the accepted state's.
    void keep_residual();

    System& system_;
    Blocks& blocks_;
    double time_;
    const Vector* base_ = nullptr;
    double inverse_step_ = 0;
    std::int64_t evaluations_ = 0;
    Buffer scales_;
    Vector steps_;
    Vector trial_;
    Vector unsteady_;
    Vector residual_;
    PerKind<Subcells> subcells_;
    double residual_size_ = 0;
    std::vector<Kernels> kernels_;  // By block.
    std::optional<SubcellPreconditioner> preconditioner_;
};

}  // namespace hexflux
