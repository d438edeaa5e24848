// A System is an operator: Newton's method needs nothing of it but Vector and rate().
#include <Eigen/Dense>
#include <unistd.h>

#include "device.hpp"
#include "hexflux/mesh/box.hpp"
#include "hexflux/mesh/element_map.hpp"
#include "hexflux/mesh/mesh_file.hpp"
#include "hexflux/mesh/partition.hpp"
#include "hexflux/system/system.hpp"

namespace hexflux {

namespace {

constexpr const char* kCouetteCase = R"(
[constants]
gamma = 1.4
mu = 0.2
Pr = 0.72
[solver]
system = navier-stokes
order = 3
[solver-interfaces]
riemann-solver = rusanov
ldg-beta = 0.5
ldg-tau = 0.1
[soln-bcs-ylo]
type = no-slp-isot-wall
cpTw = 3.5
[soln-bcs-yhi]
type = no-slp-isot-wall
cpTw = 3.5
u = 0.2
[soln-ics]
rho = 1
u = 0
v = 0
p = 1
)";

double length_of(const Vector& x) {
    return std::sqrt(x.dot(x));
}

// One step of Newton's method, by GMRES on differences of du/dt. `rate` is du/dt at `u`.
void take_newton_step(System& system, Vector& u, const Vector& rate) {
    constexpr int kMost = 80;
    constexpr double kDifference = 1e-7;
    const double size = length_of(rate);
    std::deque<Vector> basis;
    basis.emplace_back(system.blocks(), "direction").assign(rate);
    basis[0].scale(-1 / size);
    Eigen::MatrixXd hessenberg = Eigen::MatrixXd::Zero(kMost + 1, kMost);
    Eigen::VectorXd weights;
    double left = size;
    for (int j = 0; j < kMost && left > 1e-3 * size; ++j) {
        Vector& next = basis.emplace_back(system.blocks(), "direction");
        next.assign(u);
        next.axpy(kDifference, basis[j]);
        system.rate(0, next, next);
        next.axpy(-1, rate);
        next.scale(1 / kDifference);
        for (int i = 0; i <= j; ++i) next.axpy(-(hessenberg(i, j) = next.dot(basis[i])), basis[i]);
        next.scale(1 / (hessenberg(j + 1, j) = length_of(next)));
        const Eigen::MatrixXd used = hessenberg.topLeftCorner(j + 2, j + 1);
        const Eigen::VectorXd goal = size * Eigen::VectorXd::Unit(j + 2, 0);
        weights = used.householderQr().solve(goal);
        left = (used * weights - goal).norm();
    }
    for (int i = 0; i < weights.size(); ++i) u.axpy(weights[i], basis[i]);
}

// Returns the solution in each of this rank's elements, by the element's index in the whole mesh.
std::map<std::int64_t, std::vector<double>> solve_couette(const Communicator& comm,
                                                          const Path& file) {
    const Mesh mesh = partition(comm, read_mesh(comm, file), std::vector(comm.size(), 1.0));
    Faults faults;
    Config config(Ini(kCouetteCase, "couette.ini", faults), "", faults);
    const Problem problem = read_problem(config, mesh.shapes(), mesh.boundaries);
    Device device(test_device(), Precision::float64);
    System system(comm, device, mesh, problem, {}, {});
    system.agree_between_ranks();
    system.load(initial_state(mesh, problem, read_initial_conditions(config, problem), 0));
    const std::vector<double> accepted = system.state().read();

    Vector u(system.blocks(), "u");
    Vector rate(system.blocks(), "rate");
    u.assign(system.state());
    system.rate(0, u, rate);
    const double first = length_of(rate);
    for (int step = 0; step < 8 && length_of(rate) > 1e-10 * first; ++step) {
        take_newton_step(system, u, rate);
        system.rate(0, u, rate);
    }
    EXPECT_LE(length_of(rate), 1e-10 * first);
    EXPECT_EQ(system.state().read(), accepted);
    system.rate(0, system.state(), rate);
    EXPECT_EQ(length_of(rate), first);

    const std::vector<double> values = u.read();
    const ElementMap map(mesh.parts[0], problem.solution_points(Shape::quad()));
    std::map<std::int64_t, std::vector<double>> solution;
    for (int element = 0; element < mesh.size(); ++element) {
        const auto own = system.blocks().state_offsets.of(values, element);
        solution[mesh.indices[element]].assign(own.begin(), own.end());
        int point = 0;
        for (const Vec& at : map.positions(mesh.nodes_of(element))) {
            const State flow = problem.gas.primitive(problem.equations().state_at(own, point++), 2);
            EXPECT_NEAR(flow[1], 0.2 * at[1], 1e-6);
            EXPECT_NEAR(3.5 * flow[3] / flow[0], 3.5 + 0.72 * 0.02 * at[1] * (1 - at[1]), 1e-6);
        }
    }
    return solution;
}

}  // namespace

TEST(Ranks, SolveCouetteFlowByNewtonGmresWithTheBitsOfOne) {
    const Communicator world = Communicator::world();
    std::string file = fmt::format("{}couette-{}.pyfrm", testing::TempDir(), getpid());
    world.on_root([&] {
        write_mesh(make_box({.dims = 2,
                             .cells = {2, 3, 1},
                             .lower = {},
                             .upper = {1, 1, 1},
                             .periodic = {true, false, false}}),
                   file);
    });
    world.broadcast(file);
    const auto alone = solve_couette(Communicator::self(), file);
    const auto together = solve_couette(world, file);
    EXPECT_EQ(together.size(), alone.size() / world.size());
    for (const auto& [index, values] : together) EXPECT_EQ(values, alone.at(index)) << index;
    world.on_root([&] { remove(Path(file)); });
}

}  // namespace hexflux
