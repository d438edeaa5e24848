#include "hexflux/stepping/noise_watch.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

namespace hexflux {

namespace {

// An unstable mode spans its element, so a few points show it at a small part of the cost.
constexpr int kMostWatchedPoints = 8;
constexpr int kMoments = 3;

// The unstable modes are only sampled, and in a real flow they are mixed with others.
constexpr double kRatioMargin = 0.8;

int watched_points(const Block& block) {
    return std::min(kMostWatchedPoints, block.layout.points / kMoments);
}

// The stages' changes for eigenvalues that the scheme amplifies, out to several times its reach.
std::vector<std::vector<std::complex<double>>> unstable_modes(const Scheme& scheme) {
    std::vector<std::vector<std::complex<double>>> modes;
    for (int degrees = 92; degrees <= 180; degrees += 2) {
        for (int i = 0; i < 150; ++i) {
            auto changes = scheme.stage_changes(
                std::polar(1.5 * std::pow(1.02, i), degrees * std::numbers::pi / 180));
            if (std::abs(1.0 + changes.back()) > 1) modes.push_back(std::move(changes));
        }
    }
    return modes;
}

Program watch_program(const Block& block) {
    return block.device.build(block.gas_program("noise watch")
                                  .define("GROUP_SIZE", block.plan.small_group)
                                  .define("MULTIRATE", block.mesh.level_count > 1)
                                  .define("MOST_LEVELS", Multirate::kMostLevels)
                                  .define("WATCHED", watched_points(block))
                                  .include("fr/watch.cl"));
}

void launch_on_watched_points(Kernel& kernel, const Block& block) {
    const size_t points = size_t{1} * block.layout.positions() * watched_points(block);
    kernel.input("levels", block.mesh.level_count > 1 ? block.fields.levels : block.fields.links)
        .bind("elements", block.layout.positions())
        .launch(groups_for(points, block.plan.small_group), block.plan.small_group);
}

}  // namespace

NoiseEstimate::NoiseEstimate(const Scheme& scheme) {
    // After a short imaginary step, the two parts of each change are its first two Taylor terms.
    const std::vector<std::complex<double>> terms = scheme.stage_changes({0, 1e-4});
    const auto unstable = unstable_modes(scheme);
    const auto cross = [](std::complex<double> a, std::complex<double> b) {
        return (std::conj(a) * b).imag();
    };
    for (int second = 1; second + 1 < std::ssize(terms); ++second) {
        for (int first = 0; first < second; ++first) {
            const double determinant = cross(terms[first], terms[second]);
            if (std::abs(determinant) < 1e-15) continue;
            const std::array pair{cross(terms.back(), terms[second]) / determinant,
                                  cross(terms[first], terms.back()) / determinant};
            double least = HUGE_VAL;
            for (const auto& changes : unstable) {
                const auto error =
                    changes.back() - pair[0] * changes[first] - pair[1] * changes[second];
                least = std::min(least, std::abs(error) / std::max({std::abs(changes.back()),
                                                                    std::abs(changes[first]),
                                                                    std::abs(changes[second])}));
            }
            if (kRatioMargin * least <= least_ratio) continue;
            stages = {first, second};
            weights = pair;
            least_ratio = kRatioMargin * least;
        }
    }
}

NoiseWatch::NoiseWatch(System& system, Vector& kept, const TimeSettings& settings)
    : system_(system),
      kept_(kept),
      estimate_(*settings.scheme),
      found_(system.blocks().device.upload("noise",
                                           std::vector<std::int32_t>(1 + settings.levels()))) {
    for (int level = 0; level < settings.levels(); ++level) {
        const int stride = 1 << level;
        const int start = Multirate::kBeats * (settings.steps_in_cycle() - stride);
        if (start > 0) {
            // The level's last step starts from what the last stage of the one before has left.
            taps_.emplace(start - (Multirate::kBeats - Multirate::kStages + 1) * stride,
                          Tap{level, 0});
            first_whole_level_ = level + 1;
        }
        for (const int i : {0, 1})
            taps_.emplace(start + estimate_.stages[i] * stride, Tap{level, 1 + i});
    }
    for (const Block& block : system.blocks()) {
        const Program program = watch_program(block);
        parts_.push_back(
            {{block.device, program, "keep_points"}, {block.device, program, "find_noise"}});
    }
}

void NoiseWatch::after_stage(int number) {
    for (auto [tap, end] = taps_.equal_range(number); tap != end; ++tap) {
        for (const Block& block : system_.blocks()) {
            Kernel& keep = parts_[block.number].keep;
            keep.input("state", system_.stage_state()[block])
                .output("kept", kept_[block])
                .output("found", found_)
                .bind("level", tap->second.level)
                .bind("moment", tap->second.moment);
            launch_on_watched_points(keep, block);
        }
    }
}

Noise NoiseWatch::noise() {
    Device& device = system_.blocks().device;
    for (const Block& block : system_.blocks()) {
        Kernel& find = parts_[block.number].find;
        find.input("accepted", system_.state()[block])
            .input("reached", system_.stage_state()[block])
            .input("kept", kept_[block])
            .input("links", block.fields.links)
            .output("found", found_)
            .bind("first_whole", first_whole_level_)
            .bind("first_weight", device.real(estimate_.weights[0]))
            .bind("second_weight", device.real(estimate_.weights[1]))
            .bind("least_ratio", device.real(estimate_.least_ratio));
        launch_on_watched_points(find, block);
    }
    std::vector<double> found;
    for (const std::int32_t bits : device.read_integers(found_))
        found.push_back(std::bit_cast<float>(bits));
    found = system_.blocks().comm.maxima(found);
    return {{found.begin() + 1, found.end()}, found[0]};
}

}  // namespace hexflux
