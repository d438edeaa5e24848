#include "hexflux/solvers/newton.hpp"

namespace hexflux {

namespace {

constexpr double kLinearTolerance = 0.05;
// Linear solves that leave these fractions of the residual call for more sweeps, and a shorter
// step.
constexpr double kSlowSolve = 0.2;
constexpr double kPoorSolve = 0.5;
constexpr int kUsualIterations = 60;  // A solve that takes a third of these calls for fewer sweeps.
constexpr int kFewestSweeps = 8;
constexpr int kMostSweeps = 32;

// Of a change: with less than the first it is rejected, and with the second the CFL number grows.
constexpr double kLeastFraction = 0.05;
constexpr double kGoodFraction = 0.3;
constexpr double kCflGrowth = 2;
constexpr double kCflFallOnRejection = 10;
constexpr double kGreatestCfl = 1e10;

}  // namespace

NewtonSearch::Found NewtonSearch::operator()(PseudoTransient& equations, Gmres& gmres,
                                             Vector& change) const {
    const double before = equations.residual_size();
    const Gmres::Outcome solved =
        gmres.solve(std::bind_front(&PseudoTransient::multiply, &equations),
                    std::bind_front(&PseudoTransient::precondition, &equations, sweeps),
                    equations.residual(), before, linear_tolerance, change);
    const double safe = solved.reached < 1 ? equations.safe_fraction(change) : 0;
    double fraction = safe;
    while (fraction >= least_fraction && !(equations.try_change(change, fraction) < slack * before))
        fraction /= 2;
    return {solved, safe, fraction >= least_fraction ? fraction : 0};
}

Newton::Newton(Blocks& blocks, int most_iterations)
    : most_iterations_(most_iterations),
      gmres_(blocks, most_iterations),
      change_(blocks, "Newton's change") {}

Newton::Step Newton::step(PseudoTransient& equations, Controls& controls, double slack) {
    auto& [cfl, sweeps] = controls;
    sweeps = std::clamp(sweeps, kFewestSweeps, kMostSweeps);
    const double before = equations.residual_size();
    if (before == 0) return {0, 1};
    equations.linearise(cfl);
    const auto [solved, safe, fraction] =
        NewtonSearch{sweeps, kLinearTolerance, kLeastFraction, slack}(equations, gmres_, change_);
    if (solved.reached > kSlowSolve) sweeps *= 2;
    if (3 * solved.iterations < std::min(kUsualIterations, most_iterations_)) sweeps /= 2;
    if (fraction == 0) {
        cfl /= kCflFallOnRejection;
        return {solved.iterations, 0};
    }
    equations.accept();
    if (solved.reached > kPoorSolve) {
        cfl /= kCflGrowth;
    } else if (fraction >= kGoodFraction && fraction == safe) {
        cfl = std::min(kGreatestCfl, kCflGrowth * cfl);
    }
    return {solved.iterations, fraction, equations.residual_size() / before};
}

}  // namespace hexflux
