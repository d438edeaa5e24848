#include <cmath>
#include <set>

#include "device.hpp"
#include "hexflux/block/group_map.hpp"
#include "hexflux/sampling/running_sums.hpp"
#include "hexflux/selftest/audit.hpp"
#include "hexflux/selftest/sample_flow.hpp"
#include "hexflux/selftest/selftest.hpp"

namespace hexflux {

// The verification tests run this form of the kernels too.
TEST(KernelsThorough, TheSelfTestPassesAcrossLanes) {
    EXPECT_NO_THROW(full_selftest(test_device(), Precision::float64, {.loops = "lanes"}));
}
TEST(KernelsSelfTest, PassesInGroups) {
    EXPECT_NO_THROW(full_selftest(test_device(), Precision::float32, {.loops = "groups"}));
}

// With a small GPU's limits, the higher orders stride over their points and use global scratch.
TEST(KernelsOrders, AgreeWithTheHostInGroups) {
    Device device(test_device(), Precision::float64, {.guard = true});
    for (const int order : {1, 4, 6, 7}) {
        Sample sample(
            device,
            make_box({.cells = {3, 1, 1}, .perturb = order == 4 ? 0.2 : 0, .shuffle = true}),
            sample_problem(3, order, Precision::float64),
            {.loops = "groups", .largest_group = 256, .local_memory = 32 << 10});
        EXPECT_LT(audit_kernels(sample.system(), sample.typical(), 0, 100), 1e-12) << order;
    }
}

TEST(KernelsOrders, AgreeWithTheHostAcrossLanes) {
    Device device(test_device(), Precision::float32, {.guard = true});
    Sample sample(device, make_box({.cells = {1, 3, 1}, .shuffle = true}),
                  sample_problem(3, 8, Precision::float32), {.loops = "lanes"});
    EXPECT_LT(audit_kernels(sample.system(), sample.typical(), 0, 100), 1e-4);
}

TEST(KernelsMemory, TooLittleIsRefusedWithTheFigure) {
    DeviceInfo small = test_device();
    small.memory = 10000;
    Device device(small, Precision::float64);
    EXPECT_THAT(error_of([&] {
                    Sample(device, make_box({.cells = {4, 4, 4}}),
                           sample_problem(3, 3, Precision::float64));
                }),
                testing::ContainsRegex("64 elements need 608.0 KiB.*precision = single"));
}

TEST(KernelsMemory, EveryBufferIsCountedWhileItLives) {
    DeviceInfo small = test_device();
    small.memory = 2000;
    small.largest_buffer = 1600;
    Device device(small, Precision::float64);
    EXPECT_THAT(error_of([&] { device.reals("long", 201); }), HasSubstr("'long' needs 1.6 KiB"));
    device.reals("passing", 200);
    const Buffer kept = device.reals("kept", 200);
    EXPECT_THAT(error_of([&] { device.reals("more", 51); }), HasSubstr("the 1.6 KiB in use"));
}

TEST(KernelsMemory, AveragesSpreadOverSeveralBuffers) {
    DeviceInfo small = test_device();
    small.largest_buffer = 20000;
    Device device(small, Precision::float64);
    Sample sample(device, make_box({.dims = 2, .cells = {8, 4, 1}}),
                  {.dims = 2, .precision = Precision::float64});
    std::vector<Expression> numbers;
    numbers.reserve(6);
    for (int i = 0; i < 6; ++i) numbers.emplace_back(i);
    RunningSums sums(sample.system().flow(), numbers);
    sums.open(0);
    sums.restore(sums.read(), 0, 0);
    sums.advance(1);
    const std::vector<double> totals = sums.read();
    const std::vector<Statistic> means = sums.statistics(sums.offsets().of(totals, 31));
    for (int i = 0; i < 6; ++i) EXPECT_THAT(means[i].value, testing::Each(i));
}

TEST(KernelsLayout, IndexesPastTwoToThe31) {
    Device device(test_device(), Precision::float64);
    Sample sample(device, make_box({.cells = {1, 1, 1}}), sample_problem(3, 4, Precision::float64),
                  {.loops = "lanes", .lanes = 8});
    ProgramSource source = sample.system().blocks()[0].layout_program("test");
    source.append(R"(kernel void places(global real* out, int element, int link) {
        out[0] = index_of(element, VARS, 4, POINTS, 124);
        out[1] = metric_index(true, 1000000000, element, 9, 124);
        out[2] = metric_index(false, element + 1, element, 9, 0);
        out[3] = slot_start(link);
    })");
    Buffer out = device.reals("places", 4);
    constexpr int kLast = 1'999'999'999;
    Kernel(device, device.build(source), "places")
        .output("out", out)
        .bind("element", kLast)
        .bind("link", INT32_MAX)
        .launch(1, 1);
    EXPECT_THAT(device.read(out), testing::ElementsAre(2e9 * 625 - 1, 1e9 * 10 + 1e9 * 1250 - 1,
                                                       2e9 * 10 - 1, ((1 << 28) - 1) * 125.0));
}

TEST(GroupMaps, SpreadEveryAccessOverTheBanks) {
    for (const int banks : {16, 32}) {
        const GroupMap map({3, 4}, 2, 32, banks);
        EXPECT_EQ(std::set(map.cells.begin(), map.cells.end()).size(), 128);
        for (int first = 0; first < map.items(); first += banks) {
            for (int m = 0; m < 4; ++m) {
                std::set<int> used;
                for (int item = first; item < first + banks; ++item)
                    used.insert(map.cells[map.point_on(item, m)] % banks);
                EXPECT_EQ(used.size(), banks);
            }
        }
    }
}

TEST(KernelsRiemann, StayFiniteInSinglePrecision) {
    // Pairs of (rho, u, p): equal states at rest, sonic and fast; near a vacuum; parting;
    // colliding.
    const std::vector<double> pairs{
        1, 0,     1,    1,   0,     1,   1.4, 1,     1, 1.4,   1,     1,   1,     30,
        1, 1,     30,   1,   1,     0,   1,   1e-10, 0, 1e-10, 1e-12, 0,   1e-12, 1e-12,
        0, 1e-12, 1e-8, 0.1, 1e-10, 1,   0,   1,     1, -20,   0.4,   1,   20,    0.4,
        1, -2,    0.4,  1,   2,     0.4, 1,   100,   1, 1e-6,  -100,  1e-6};
    Device device(test_device(), Precision::float32);
    for (const std::string& name : riemann_solvers()) {
        Sample sample(device, make_box({.dims = 2}),
                      {.dims = 2, .precision = Precision::float32, .riemann = name},
                      {.loops = "groups"});
        ProgramSource source = sample.system().blocks()[0].physics_program("test");
        source.append(R"(kernel void solve(global const real* pairs, global real* fluxes) {
            real u[2][VARS], flux[VARS], n[2] = {1, 0};
            FOR(side, 2) {
                global const real* w = pairs + 6*get_global_id(0) + 3*side;
                const real v[2] = {w[1], 0};
                state_of(w[0], v, w[2], u[side]);
            }
            riemann_flux(u[0], u[1], n, flux);
            FOR(v, VARS) fluxes[VARS*get_global_id(0) + v] = flux[v];
        })");
        Buffer fluxes = device.reals("fluxes", pairs.size() / 6 * 4);
        const Buffer states = device.upload("pairs", pairs);
        Kernel(device, device.build(source), "solve")
            .input("pairs", states)
            .output("fluxes", fluxes)
            .launch(pairs.size() / 6, 1);
        const std::vector<double> values = device.read(fluxes);
        EXPECT_THAT(values, testing::Each(
                                testing::Truly([](double value) { return std::isfinite(value); })))
            << name;
        EXPECT_NEAR(values[1], 1, 1e-5) << name;
    }
}

}  // namespace hexflux
