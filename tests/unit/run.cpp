#include "hexflux/device/choice.hpp"
#include "hexflux/io/name_pattern.hpp"
#include "hexflux/report/progress.hpp"
#include "hexflux/run/stop_requests.hpp"
#include "support.hpp"

namespace hexflux {

namespace {

DeviceCatalog workstation() {
    return {{{.index = 0, .platform = "PoCL", .name = "pthread"},
             {.index = 1,
              .platform_index = 1,
              .platform = "Intel",
              .name = "Iris",
              .type = DeviceType::gpu,
              .has_double = false,
              .has_unified_memory = true},
             {.index = 2,
              .platform_index = 2,
              .platform = "NVIDIA",
              .name = "H100",
              .type = DeviceType::gpu},
             {.index = 3,
              .platform_index = 2,
              .platform = "NVIDIA",
              .name = "A100",
              .type = DeviceType::gpu}},
            {}};
}

int chosen(const DeviceRequest& request, int turn = 0) {
    return choose_device(workstation(), request, turn).index;
}

}  // namespace

TEST(DeviceChoice, RanksTakeTheGpusInTurn) {
    EXPECT_THAT((std::array{chosen({}, 0), chosen({}, 1), chosen({}, 2)}), ElementsAre(2, 3, 2));
}

TEST(DeviceChoice, FollowsTheUser) {
    EXPECT_EQ(chosen({.choice = "cpu"}), 0);
    EXPECT_EQ(chosen({.choice = "1"}), 1);
    EXPECT_EQ(chosen({.choice = "a100", .type = "cpu"}), 3);
    EXPECT_EQ(chosen({.platform = "0"}), 0);
    EXPECT_EQ(chosen({.id = "1"}), 3);
    EXPECT_EQ(chosen({.platform = "intel", .type = "gpu"}), 1);
}

TEST(DeviceChoice, SaysWhyNoneWillDo) {
    EXPECT_THAT(error_of([] { chosen({.choice = "iris", .needs_double = true}); }),
                HasSubstr("precision = single"));
    EXPECT_THAT(error_of([] { chosen({.choice = "7"}); }), HasSubstr("2: H100"));
    EXPECT_THAT(error_of([] { choose_device({}, {}, 0); }), HasSubstr("pocl-opencl-icd"));
}

TEST(NamePattern, FormatsAsPythonDoes) {
    const NamePattern names("out", "a.{t:.2f}-{n:03d}", ".pyfrs");
    EXPECT_EQ(names.path(1.5, 7), "out/a.1.50-007.pyfrs");
    EXPECT_EQ(names.count_in("a.1.50-007.pyfrs"), 7);
    EXPECT_FALSE(names.matches("ab1.50-007.pyfrs"));
    EXPECT_EQ(NamePattern(".", "{t}.pyfrs", ".pyfrs").path(2, 0), "2.0.pyfrs");
    EXPECT_THAT(error_of([] { NamePattern(".", "{time}", ".pyfrs"); }), HasSubstr("{t:.2f}"));
}

TEST(Progress, FitsItsTerminal) {
    const Progress progress(0, 0, 0.1);
    EXPECT_EQ(progress.line({0.042, 7, 0.006, 24e9}, 12, 80),
              " 42.0% [=====>       ] 0.04/0.10 ela: 00:00:12 rem: 00:00:17 step 7 2.00 GDoF/s");
    EXPECT_EQ(progress.line({0.042, 7, 0.006, 24e9}, 12, 30).size(), 29);
}

TEST(Walltime, TakesClocksAndUnits) {
    EXPECT_THAT((std::array{parse_duration("1-02:00:05"), parse_duration("2:30"),
                            parse_duration("1.5h"), parse_duration("45")}),
                ElementsAre(93605, 150, 5400, 45));
    EXPECT_THAT(error_of([] { parse_duration("soon"); }), HasSubstr("--walltime"));
}

}  // namespace hexflux
