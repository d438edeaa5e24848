#pragma once

#include "hexflux/solvers/krylov_basis.hpp"

namespace hexflux {

/// Sets its second argument from its first.
using LinearMap = std::function<void(const Vector&, Vector&)>;

/// GMRES (Saad and Schultz, SIAM J. Sci. Stat. Comput. 7, 1986), preconditioned on the right and
/// without restarts. Its construction does not communicate.
class Gmres {
public:
    struct Outcome {
        int iterations = 0;
        double reached = 1;  ///< The linear residual, as a fraction of the right-hand side.
    };

    Gmres(Blocks& blocks, int most_iterations);

    /// Solves `matrix` x = b, where `size` is the length of b. Every rank must call it.
    Outcome solve(const LinearMap& matrix, const LinearMap& preconditioner, const Vector& b,
                  double size, double tolerance, Vector& x);

private:
    KrylovBasis basis_;
    Vector direction_;
};

}  // namespace hexflux
