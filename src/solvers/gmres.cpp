#include "hexflux/solvers/gmres.hpp"

#include <cmath>
#include <numeric>

namespace hexflux {

namespace {

// A new direction's length comes from Pythagoras's theorem, which saves a wait for the device.
// Below this fraction of the whole it has lost its digits, and the space holds the solution.
constexpr double kBreakdown = 1e-6;

}  // namespace

Gmres::Gmres(Blocks& blocks, int most_iterations)
    : basis_(blocks, most_iterations), direction_(blocks, "Krylov direction") {}

Gmres::Outcome Gmres::solve(const LinearMap& matrix, const LinearMap& preconditioner,
                            const Vector& b, double size, double tolerance, Vector& x) {
    // The Hessenberg matrix's columns, and the right-hand side, after Givens's rotations.
    std::vector<std::vector<double>> columns;
    std::vector<std::array<double, 2>> rotations;
    std::vector<double> goal{size};
    Outcome outcome;
    direction_.assign(b);
    basis_.combine(1 / size, {}, direction_, true);
    for (;;) {
        preconditioner(direction_, x);
        matrix(x, direction_);
        std::vector<double> column = basis_.products(direction_, ++outcome.iterations);
        const double whole = column.back();
        column.pop_back();
        if (!std::isfinite(whole)) return {outcome.iterations, whole};
        const double rest = std::sqrt(std::max(
            0.0, whole - std::inner_product(column.begin(), column.end(), column.begin(), 0.0)));
        std::vector<double> weights = column;
        for (size_t i = 0; i < rotations.size(); ++i) {
            const auto [cosine, sine] = rotations[i];
            const double upper = column[i];
            column[i] = cosine * upper + sine * column[i + 1];
            column[i + 1] = cosine * column[i + 1] - sine * upper;
        }
        const double diagonal = std::hypot(column.back(), rest);
        const auto [cosine, sine] =
            rotations.emplace_back(std::array{column.back() / diagonal, rest / diagonal});
        column.back() = diagonal;
        columns.push_back(std::move(column));
        goal.push_back(-sine * std::exchange(goal.back(), cosine * goal.back()));
        outcome.reached = std::abs(goal.back()) / size;
        if (outcome.reached <= tolerance || outcome.iterations == basis_.capacity() ||
            rest <= kBreakdown * std::sqrt(whole))
            break;
        for (double& weight : weights) weight /= -rest;
        basis_.combine(1 / rest, weights, direction_, true);
    }
    goal.pop_back();
    for (size_t k = goal.size(); k-- > 0;) {
        goal[k] /= columns[k][k];
        for (size_t i = 0; i < k; ++i) goal[i] -= columns[k][i] * goal[k];
    }
    basis_.combine(0, goal, direction_, false);
    preconditioner(direction_, x);
    return outcome;
}

}  // namespace hexflux
