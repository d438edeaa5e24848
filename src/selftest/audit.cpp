#include "hexflux/selftest/audit.hpp"

#include <algorithm>
#include <cmath>
#include <random>

#include "audit_checks.hpp"

namespace hexflux {

namespace {

// The noise is large enough that every term matters, and small enough that the traces stay
// physical.
constexpr double kNoise = 0.02;

}  // namespace

Audit::Audit(System& system, Block& block, const State& typical, double time, int samples)
    : system_(system),
      block_(block),
      shape_(block_.shape),
      layout_(block_.layout),
      fields_(block_.fields),
      dims_(block_.problem.dims),
      time_(time),
      tolerance_(block_.problem.precision == Precision::float32 ? 2e-3 : 1e-7),
      reference_(block_.mesh, block_.problem, shape_),
      solution_points_(block_.part(), block_.problem.solution_points(shape_)),
      face_rules_(block_.part(), block_.problem.order, block_.problem.at_face_rules()) {
    make_noise(typical);
    // Sample evenly, and also at both ends of each launch, where errors in the launch size show.
    for (const auto& kind : layout_.runs) {
        for (const Run& run : kind) {
            for (const int i : spread(run.count, samples / 2))
                elements_.insert(layout_.last_element_up_to(run.first + i));
        }
    }
    samples_ = samples;
}

double Audit::run() {
    for (Buffer* field : {&fields_.old, &fields_.work, &fields_.sum, &fields_.error})
        fill(*field, layout_.points);
    fill(fields_.faces, layout_.face_points);
    check_modal_kernels();
    check_incoming_waves();
    check_wall_laws();
    if (block_.problem.viscous) check_boundaries(false);
    check_residual();
    check_boundaries(true);
    check_update();
    check_team_faces();
    if (block_.entropy_filter()) check_entropy_filter();
    check_reductions();
    return worst_;
}

std::set<int> Audit::spread(int count, int wanted) {
    std::set<int> chosen;
    for (int i = 0; i < wanted && count > 0; ++i)
        chosen.insert(static_cast<int>(std::int64_t{count - 1} * i / std::max(1, wanted - 1)));
    return chosen;
}

void Audit::make_noise(const State& typical) {
    const Gas& gas = block_.problem.gas;
    State w = gas.primitive(typical, dims_);
    const double sound = std::sqrt(gas.gamma * w[dims_ + 1] / w[0]);
    // At a high Mach number, noise in the conservative variables would swamp the pressure.
    for (int c = 1; c <= dims_; ++c) w[c] = 0.1 * c * sound;
    std::fill(w.begin() + dims_ + 2, w.end(), 0.5);
    // A turbulence model's variables are those of a turbulent inflow.
    const int first_modelled = layout_.variables() - block_.problem.model_variables();
    std::fill(w.begin() + first_modelled, w.end(), 5);
    const State mean = reference_.physics().with_inflow_turbulence(gas.conservative(w, dims_));
    scales_.fill(w[0]);
    for (int v = first_modelled; v < layout_.variables(); ++v) scales_[v] = std::abs(mean[v]);
    for (int c = 1; c <= dims_; ++c) scales_[c] = w[0] * sound;
    scales_[dims_ + 1] = mean[dims_ + 1];
    std::mt19937 random(1);
    noise_.resize(4099, mean);
    for (State& u : noise_) {
        for (int v = 0; v < layout_.variables(); ++v)
            u[v] += kNoise * scales_[v] * (std::ldexp(static_cast<double>(random()), -31) - 1);
    }
}

// Fills a buffer with a row of `points` values for each variable in turn. In registers, the rows
// are interleaved by lanes.
void Audit::fill(Buffer& buffer, size_t points) {
    const bool slots = &buffer == &fields_.faces;
    const size_t row = slots ? points : points * layout_.lanes;
    const size_t block = row * (slots ? layout_.slot_rows : layout_.variables());
    // The pattern's period is a prime number of blocks, so that an index that has overflowed finds
    // different values.
    Values values(std::min(buffer.size(), 257 * block));
    for (size_t i = 0; i < values.size(); ++i)
        values[i] = noise_[next_noise_ = (next_noise_ + 1) % noise_.size()]
                          [i % block / row % layout_.variables()];
    block_.device.write(buffer, 0, values);
    block_.device.repeat(buffer, values.size());
}

// Differences are divided by each variable's own scale, and then measured against the largest
// value.
void Audit::compare(std::string_view kernel, std::string_view what, int element,
                    const Values& found, const Values& expected, size_t points) {
    const auto scale = [&](size_t i) { return scales_[i / points % layout_.variables()]; };
    double size = 0;
    for (size_t i = 0; i < expected.size(); ++i)
        size = std::max(size, std::abs(expected[i]) / scale(i));
    for (size_t i = 0; i < expected.size(); ++i) {
        if (!std::isfinite(expected[i]) || found[i] == expected[i]) continue;
        const double difference = std::abs(found[i] - expected[i]) / (scale(i) * size);
        worst_ = std::max(worst_, difference);
        if (!(difference <= tolerance_))
            throw failure(
                kernel,
                fmt::format("{} of element {} is {:.9g} at index {}, and the host gives {:.9g}",
                            what, block_.mesh.labels[element], found[i], i, expected[i]));
    }
}

DeviceError Audit::failure(std::string_view kernel, const std::string& detail) const {
    const DeviceInfo& info = block_.device.info();
    return DeviceError(
        "the self-test failed: kernel '{}' gives wrong numbers on {}, driver {}, in {} "
        "precision at order {} on {}: {}. Update the driver, or choose another device",
        kernel, info.name, info.driver, name_of(block_.problem.precision), block_.problem.order,
        shape_.plural, detail);
}

Audit::Values Audit::read(const Buffer& field, int element) {
    return fields_.read(field, block_.state_width(), element);
}

Audit::Values Audit::read_slots(int face, int first, int count) {
    Values all;
    for (int slot = first; slot < first + count; ++slot) {
        const Values values =
            block_.device.read(fields_.faces, slot * layout_.slot_size(),
                               size_t{1} * layout_.variables() * layout_.face_points);
        for (auto row = values.begin(); row != values.end(); row += layout_.face_points)
            all.insert(all.end(), row, row + points_on(face));
    }
    return all;
}

void Audit::use_closure_of(int element) {
    if (!block_.problem.has_closure()) return;
    reference_.use_closures(
        fields_.read(fields_.closures, reference_.closure_rows().count, element));
}

Audit::Values Audit::read_other(int element, int face) {
    const int link = layout_.other_link(layout_.position_of[element], face);
    if (link < 0) return {};
    const Values slot = read_slots(face, Layout::slot_of(link));
    const Shape& side = *shape_.faces[face].shape;
    const std::vector<int> theirs =
        side.oriented(block_.problem.flux_points(side).points, Layout::flags_of(link));
    const size_t points = theirs.size();
    Values turned(slot.size());
    for (size_t i = 0; i < slot.size(); ++i) turned[i] = slot[i - i % points + theirs[i % points]];
    return turned;
}

std::vector<Reference::Face> Audit::read_faces(int element) {
    std::vector<Reference::Face> faces(shape_.face_count());
    for (int index = 0; index < std::ssize(faces); ++index) {
        Reference::Face& face = faces[index];
        face.other = read_other(element, index);
        const int link = layout_.own_link(layout_.position_of[element], index);
        if (link < 0) continue;
        face.boundary = Layout::flags_of(link) == Layout::kBoundary;
        face.weight =
            face.boundary || Layout::flags_of(link) == Layout::kWholeFlux
                ? 1
                : block_.problem.face_weight(Layout::flags_of(link) != Layout::kRightSide);
        face.owned = read_slots(index, Layout::slot_of(link));
        if (face.boundary) face.gradient = read_slots(index, Layout::slot_of(link) + 1, dims_);
    }
    return faces;
}

// Returns NaN where the value is sensitive to round-off, as at a sharp front, since host and device
// may then differ.
Audit::Values Audit::evaluate(const std::vector<Expression>& expressions, const Vec& position,
                              std::span<const double> more) const {
    Values variables{position[0], position[1], position[2], time_};
    variables.insert(variables.end(), more.begin(), more.end());
    Values results;
    for (const Expression& expression : expressions) {
        double& value = results.emplace_back(expression.evaluate(variables));
        for (size_t i = 0; i < 2 * variables.size(); ++i) {
            Values nudged = variables;
            nudged[i / 2] *= 1 + (i % 2 == 0 ? 8 : -8) * epsilon_of(block_.problem.precision);
            if (std::abs(expression.evaluate(nudged) - value) > 0.01 * tolerance_ * std::abs(value))
                value = std::nan("");
        }
    }
    return results;
}

void Audit::check_reductions() {
    // Small whole numbers, whose sums are exact in any precision.
    if (!block_.needs.error) return;
    const int points = layout_.points;
    ExactSum expected;
    double greatest = 0;
    const auto value_at = [](int element, int i) -> double {
        return (element % 101 * 7 + i) % 101 - 30;
    };
    fields_.fill(fields_.error, block_.state_width(), [&](int element, std::span<double> values) {
        for (int i = 0; i < points; ++i) values[points + i] = value_at(element, i);
    });
    for (const int element : layout_.elements) {
        double total = 0;
        for (int i = 0; i < points; ++i) {
            total += value_at(element, i);
            greatest = std::max(greatest, std::abs(value_at(element, i)));
        }
        expected.add(total);
    }
    const FieldRow row{fields_.error, layout_.variables(), 1, points};
    if (const double sum = block_.vector_kernels().sum(row).value(); sum != expected.value())
        throw failure("sum_row", fmt::format("{} is not {}", sum, expected.value()));
    if (const double max = block_.vector_kernels().max(row); max != greatest)
        throw failure("max_row", fmt::format("{} is not {}", max, greatest));
}

double audit_kernels(System& system, const State& typical, double time, int samples) {
    double worst = 0;
    for (Block& block : system.blocks()) {
        if (!block.layout.elements.empty())
            worst = std::max(worst, Audit(system, block, typical, time, samples).run());
    }
    return worst;
}

}  // namespace hexflux
