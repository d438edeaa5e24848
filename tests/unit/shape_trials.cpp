#include "hexflux/tuning/shape_trials.hpp"

#include <cstdlib>
#include <filesystem>

#include <unistd.h>

#include "hexflux/selftest/sample_flow.hpp"
#include "support.hpp"

namespace hexflux {

namespace {

DeviceInfo gpu_with_groups_of(int largest) {
    return {.name = "Imagined GPU",
            .driver = "1",
            .type = DeviceType::gpu,
            .local_memory = 65536,
            .largest_group = largest};
}

Names described_shapes(const DeviceInfo& device, int order) {
    const Problem problem = sample_problem(3, order, Precision::float64);
    Names described;
    for (const Tuning& shape : likely_shapes(device, problem))
        described.push_back(plan_kernels(device, problem, Shape::tensor(3), shape).describe());
    return described;
}

}  // namespace

class RememberedShape : public testing::Test {
protected:
    void SetUp() override { setenv("HEXFLUX_CACHE", folder_.c_str(), 1); }
    void TearDown() override {
        unsetenv("HEXFLUX_CACHE");
        std::filesystem::remove_all(folder_);
    }

private:
    std::string folder_ = testing::TempDir() + "hexflux-shapes-" + std::to_string(getpid());
};

TEST(ShapeTrials, StartFromTheRuleAndStayWithinTheDevice) {
    EXPECT_THAT(described_shapes(gpu_with_groups_of(1024), 3),
                ElementsAre("2 elements to a group of 128", "2 elements to a group of 256",
                            "2 elements to a group of 64", "4 elements to a group of 256",
                            "1 element to a group of 64"));
    EXPECT_THAT(described_shapes(gpu_with_groups_of(128), 4),
                ElementsAre("1 element to a group of 128", "1 element to a group of 64",
                            "2 elements to a group of 128"));
}

TEST(ShapeTrials, OnlyAClearGainWithTheSameBitsBeatsTheRule) {
    std::vector<ShapeTrial> tried{
        {{}, "rule", 100}, {{}, "within the noise", 104}, {{}, "faulty", 200, "round-off"}};
    EXPECT_EQ(best_of(tried).description, "rule");
    tried.push_back({{}, "faster", 110});
    EXPECT_EQ(best_of(tried).description, "faster");
}

TEST_F(RememberedShape, ServesOnlyKernelsLikeThoseThatWereTimed) {
    const DeviceInfo device = gpu_with_groups_of(1024);
    const Problem timed = sample_problem(3, 4, Precision::float64);
    const auto size_for = [](const DeviceInfo& on, const Problem& problem, const Tuning& given) {
        return with_remembered_shape(on, problem, given).group_size;
    };
    EXPECT_EQ(size_for(device, timed, {}), 0);
    remember_shape(device, timed, {.group_elements = 2, .group_size = 256});
    EXPECT_EQ(size_for(device, timed, {}), 256);
    EXPECT_EQ(with_remembered_shape(device, timed, {}).group_elements, 2);

    EXPECT_EQ(size_for(device, timed, {.group_size = 64}), 64);
    DeviceInfo updated = device;
    updated.driver = "2";
    EXPECT_EQ(size_for(updated, timed, {}), 0);
    Problem inviscid = timed;
    inviscid.viscous = false;
    for (const Problem& other :
         {inviscid, sample_problem(3, 3, Precision::float64),
          sample_problem(3, 4, Precision::float32), sample_problem(2, 4, Precision::float64)})
        EXPECT_EQ(size_for(device, other, {}), 0);
}

}  // namespace hexflux
