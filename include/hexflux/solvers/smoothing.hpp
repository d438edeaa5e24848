#pragma once

#include "hexflux/reference/per_kind.hpp"
#include "hexflux/system/system.hpp"

namespace hexflux {

/// What Newton's method does between its steps for shock-capturing = auto; see
/// kernels/physics/shock.cl. The pressure ahead of a strong shock is a small difference of large
/// energies, and stays positive only if the viscosity is even and reaches beyond the shock. So a
/// strong shock's elements and their neighbours get a least level of it, which is fixed during a
/// step. The construction does not communicate.
class Smoothing {
public:
    /// With this level the scheme is about as smooth as one of first order.
    static constexpr double kFull = 0.5;

    explicit Smoothing(System& system);

    /// Moves each element's level towards the one that the accepted state needs. Where a passing
    /// shock has nearly emptied a point, it may also flatten the element's state. Collective.
    void follow(std::vector<double>& levels, bool flattens);
    /// Gives the device these levels, but at least `everywhere`.
    void apply(std::span<const double> levels, double everywhere);

private:
    struct Part {
        Kernel kernel;
        Buffer levels;
    };

    System& system_;
    PerKind<Operator> to_checked_points_;
    std::vector<Part> parts_;  // By block.
};

}  // namespace hexflux
