#pragma once

#include "hexflux/solvers/gmres.hpp"

namespace hexflux {

/// Equations whose state Newton's method changes, with a pseudo-time term that a CFL number sets.
/// Every rank must call each method.
class PseudoTransient {
public:
    virtual ~PseudoTransient() = default;

    /// The residual of the present state, and its length.
    virtual const Vector& residual() const = 0;
    virtual double residual_size() const = 0;

    /// Prepares the next two, which are the pseudo-time term less the Jacobian and its rough
    /// inverse.
    virtual void linearise(double cfl) = 0;
    virtual void multiply(const Vector& change, Vector& result) = 0;
    virtual void precondition(int sweeps, const Vector& residual, Vector& change) = 0;

    /// The greatest fraction of a change that the state can safely take.
    virtual double safe_fraction(const Vector& change) = 0;
    /// The length of the residual of backward Euler's step, after that fraction of a change.
    virtual double try_change(const Vector& change, double fraction) = 0;
    /// Moves to the state that was last tried.
    virtual void accept() = 0;
};

/// One linear solve of Newton's method, and its line search.
struct NewtonSearch {
    struct Found {
        Gmres::Outcome solved;
        double safe;      ///< The greatest fraction of the change that the state can take.
        double fraction;  ///< That was last tried, and may be accepted; 0 if none will do.
    };

    int sweeps;
    double linear_tolerance;
    double least_fraction;
    double slack = 1;  ///< The residual may grow by this factor.

    /// The equations must have been linearised.
    Found operator()(PseudoTransient& equations, Gmres& gmres, Vector& change) const;
};

/// Pseudo-transient continuation (Kelley and Keyes, SIAM J. Numer. Anal. 35, 1998). The line search
/// steers the CFL number, since laws that follow the residual fail on hard cases.
class Newton {
public:
    struct Step {
        int iterations;
        double fraction;  ///< Of the change that was taken; 0 if it was rejected.
        double left = 1;  ///< The new residual, over the old one.
    };

    /// What one step learns for the next.
    struct Controls {
        double cfl = 1;
        int sweeps = 0;  ///< Of the preconditioner; it takes a few at least.
    };

    /// Does not communicate.
    Newton(Blocks& blocks, int most_iterations);

    /// The line search lets the residual of the step grow by the factor `slack`.
    Step step(PseudoTransient& equations, Controls& controls, double slack);

private:
    int most_iterations_;
    Gmres gmres_;
    Vector change_;
};

}  // namespace hexflux
