#include "hexflux/faces/incoming_waves.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "hexflux/geometry/plane.hpp"
#include "hexflux/parallel/keyed_values.hpp"

namespace hexflux {

namespace {

// The coefficient of Rudy and Strikwerda (1980), and a floor on its factor 1 - M^2.
constexpr double kRelaxation = 0.25;
constexpr double kLeastMachFactor = 0.1;

// The means are followed at these fractions of K_p, so that a passing vortex hardly moves them. The
// velocity's is the smaller, or a sheared outflow would swing from side to side with it.
constexpr double kDriftFraction = 0.5;
constexpr double kVelocityFraction = 0.1;

// Explicit relaxation would be unstable above this rate times the step, and implicit would ring.
constexpr double kMostRelaxationInStep = 0.5;
constexpr double kMostImplicitRelaxation = 2;

// A record has an end's means and then, for each face in order, its key, a count, and
// its gaps and then its biases. So it does not depend on the partition.
constexpr size_t kMeansInRecord = 7;

std::string wave_record(const BoundaryCondition& condition) {
    return "hexflux/state/waves-" + condition.name;
}

double key_of_face(const Mesh& mesh, ElementFace side) {
    return static_cast<double>(8 * mesh.indices[side.element] + side.face);
}

bool has_incoming_wave(const BoundaryCondition& condition) {
    return condition.type->has(BoundaryType::kIncomingWave);
}

}  // namespace

bool IncomingWaves::are_needed(const Problem& problem) {
    return std::ranges::any_of(problem.boundaries, has_incoming_wave);
}

IncomingWaves::IncomingWaves(Blocks& blocks, std::deque<BoundaryKernels>& boundaries)
    : blocks_(blocks) {
    const std::vector<BoundaryCondition>& conditions = blocks.problem.boundaries;
    for (int b = 0; b < std::ssize(conditions); ++b) {
        if (has_incoming_wave(conditions[b])) ends_[b] = {};
    }
    settings_ = blocks.device.upload(
        "settings of ends", std::vector<double>(conditions.size() * WaveKernel::kSettings));
    for (BoundaryKernels& kernels : boundaries) {
        if (WaveKernel::is_needed(kernels.block())) kernels_.emplace_back(kernels, settings_);
    }
}

void IncomingWaves::restore(double time, const RunState* saved, bool same_equations) {
    mesh_length_ = bounds_of(blocks_.comm, blocks_.mesh).size();
    ends_ = measured(time);
    KeyedValues gaps;
    for (auto& [boundary, end] : ends_) {
        end.drift = 0;
        const std::string name = wave_record(blocks_.problem.boundaries[boundary]);
        if (saved == nullptr || !same_equations || !saved->records.contains(name)) continue;
        const std::vector<double>& record = saved->records.at(name);
        if (record.size() < kMeansInRecord) continue;
        end = {record[0], record[1], record[2], record[3], {record[4], record[5], record[6]}};
        take_keyed(std::span(record).subspan(kMeansInRecord), gaps);
    }
    for (WaveKernel& kernel : kernels_) {
        const size_t half = kernel.faces().size() * kernel.row_length();
        std::vector<double> values(2 * half);
        for (size_t i = 0; i < kernel.faces().size(); ++i) {
            const WaveKernel::Face& face = kernel.faces()[i];
            const std::vector<double>& own = gaps[key_of_face(blocks_.mesh, face.side)];
            const size_t count = face.points;
            if (own.size() != 2 * count) continue;
            for (size_t part = 0; part < 2; ++part)
                std::copy_n(&own[part * count], count,
                            &values[part * half + i * kernel.row_length()]);
        }
        kernel.write_gaps(values);
    }
    upload_settings();
    reject(time);
}

void IncomingWaves::save(RunState& state) {
    std::map<int, KeyedValues> by_boundary;
    for (WaveKernel& kernel : kernels_) {
        const std::vector<double> gaps = kernel.read_gaps();
        for (size_t i = 0; i < kernel.faces().size(); ++i) {
            const WaveKernel::Face& face = kernel.faces()[i];
            std::vector<double>& own =
                by_boundary[face.boundary][key_of_face(blocks_.mesh, face.side)];
            for (const size_t part : {size_t{0}, gaps.size() / 2}) {
                const auto row =
                    std::span(gaps).subspan(part + i * kernel.row_length(), face.points);
                own.insert(own.end(), row.begin(), row.end());
            }
        }
    }
    for (const auto& [boundary, end] : ends_) {
        std::vector<double>& record =
            state.records[wave_record(blocks_.problem.boundaries[boundary])];
        record = {end.time, end.drift, end.excess, end.sound_speed};
        record.insert(record.end(), end.velocity.begin(), end.velocity.end());
        append_keyed(blocks_.comm, by_boundary[boundary], record);
    }
}

void IncomingWaves::launch(const WaveKernel::Launch& launch) {
    for (WaveKernel& kernel : kernels_) kernel.launch(launch);
}

void IncomingWaves::prepare(const Stage& stage) {
    if (stage.first) {
        step_start_ = stage.time;
        greatest_rate_ =
            (stage.is_implicit ? kMostImplicitRelaxation : kMostRelaxationInStep) / stage.dt;
        is_implicit_ = stage.is_implicit;
        is_within_step_ = true;
    }
    launch({stage.first ? WaveKernel::Action::begin : WaveKernel::Action::advance, stage.time,
            stage.time - step_start_, greatest_rate_,
            StageWork{.tick = stage.tick}.coarsest_active_level()});
}

// The waves follow each trial state, so Newton's method solves for them too.
void IncomingWaves::prepare_rate(double time) {
    if (is_implicit_ && is_within_step_)
        launch({WaveKernel::Action::attempt, time, time - step_start_, greatest_rate_});
}

void IncomingWaves::accept(double time) {
    is_within_step_ = false;
    launch({WaveKernel::Action::finish, time, time - step_start_, greatest_rate_});
}

void IncomingWaves::reject(double time) {
    is_within_step_ = false;
    launch({WaveKernel::Action::begin, time});
}

void IncomingWaves::mark() {
    for (WaveKernel& kernel : kernels_) kernel.mark();
}

void IncomingWaves::rewind() {
    for (WaveKernel& kernel : kernels_) kernel.rewind();
}

std::map<int, IncomingWaves::End> IncomingWaves::measured(double time) {
    std::map<int, std::array<ExactSum, WaveKernel::kIntegrals>> sums;
    for (WaveKernel& kernel : kernels_) {
        const std::vector<double> integrals = kernel.integrals(time);
        auto next = integrals.begin();
        for (const WaveKernel::Face& face : kernel.faces()) {
            for (ExactSum& sum : sums[face.boundary]) sum.add(*next++);
        }
    }
    std::map<int, End> ends;
    for (const auto& entry : ends_) {
        const auto& own = sums[entry.first];
        const double area = blocks_.comm.sum(own[0]);
        const auto mean = [&](size_t i) { return blocks_.comm.sum(own[i]) / area; };
        ends[entry.first] = {time, mean(1), mean(2), mean(3), {mean(4), mean(5), mean(6)}};
    }
    return ends;
}

void IncomingWaves::renew(double time, const std::function<double()>& /*span*/) {
    for (auto [boundary, now] : measured(time)) {
        // A trace may be unphysical for a moment where the solution is not.
        if (!std::isfinite(now.drift + now.excess + now.sound_speed)) continue;
        End& end = ends_[boundary];
        const double relaxed = relaxation_rate(boundary) * std::max(0.0, time - end.time);
        const auto toward = [&](const auto& mean, const auto& value, double fraction) {
            return mean - std::expm1(-fraction * relaxed) * (value - mean);
        };
        now.drift = toward(end.drift, now.drift, kDriftFraction);
        now.velocity = toward(end.velocity, now.velocity, kVelocityFraction);
        end = now;
    }
    upload_settings();
}

double IncomingWaves::relaxation_rate(int boundary) const {
    const End& end = ends_.at(boundary);
    const double mach = norm(end.velocity) / end.sound_speed;
    return blocks_.problem.boundaries[boundary].relaxation_rate.value_or(
        kRelaxation * std::max(kLeastMachFactor, 1 - mach * mach) * end.sound_speed / mesh_length_);
}

void IncomingWaves::upload_settings() {
    std::vector<double> values(settings_.size());
    for (const auto& [boundary, end] : ends_) {
        // A bias that changes faster than sound crosses the mesh would make it ring.
        const double rate = relaxation_rate(boundary);
        const std::array<double, WaveKernel::kSettings> row{
            rate,
            std::min(rate, end.sound_speed / mesh_length_),
            end.drift,
            end.excess,
            end.velocity[0],
            end.velocity[1],
            end.velocity[2]};
        std::ranges::copy(row, &values[boundary * row.size()]);
    }
    blocks_.device.write(settings_, 0, values);
}

}  // namespace hexflux
