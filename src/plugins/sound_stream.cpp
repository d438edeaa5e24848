#include "hexflux/plugins/sound_stream.hpp"

#include <algorithm>
#include <numeric>

#include "hexflux/geometry/plane.hpp"

namespace hexflux {
namespace {

// As a fraction of the density, the pressure or the speed of sound. It changes the sound by 0.1 dB.
constexpr double kSameStream = 0.005;
// As a fraction of the mesh's width. An inflow that is narrower is a nozzle.
constexpr double kWideInflow = 0.8;
constexpr int kTimesTried = 64;

// The value that it tends to, as after a kick or a ramp, if it is near that from `from` to `to`.
// The limit does not depend on tend, so a restart that goes further has the same stream.
std::optional<double> settled_value(const Expression& formula, double from, double to,
                                    std::optional<double> scale) {
    if (formula.uses(0, kTimeVariable)) return std::nullopt;
    const auto at = [&](double time) { return formula.evaluate(std::array{0.0, 0.0, 0.0, time}); };
    const double limit = at(1e15);
    const double tolerance = kSameStream * scale.value_or(std::abs(limit));
    double deviation = 0;
    for (int i = 0; i < kTimesTried; ++i)
        deviation +=
            std::abs(at(std::lerp(from, to, (i + 0.5) / kTimesTried)) - limit) / kTimesTried;
    return deviation <= tolerance ? std::optional(limit) : std::nullopt;
}

}  // namespace

SoundStream::SoundStream(Section& section, const Problem& problem, const TimeSettings& time)
    : problem_(problem),
      place_(section.place()),
      from_(std::midpoint(std::max(time.start, section.number("tstart")), time.end)),
      to_(time.end) {
    for (const BoundaryCondition& condition : problem.boundaries) {
        if (condition.type != nullptr && condition.type->has(BoundaryType::kOpen))
            candidates_.push_back(&condition);
    }
    const auto is_far = [](const BoundaryCondition* condition) {
        return contains({"char-riem-inv", "far-field"}, condition->type->name);
    };
    if (std::ranges::any_of(candidates_, is_far)) std::erase_if(candidates_, std::not_fn(is_far));

    medium_.pressure = read_state(section, "p");
    medium_.density = read_state(section, "rho");
    medium_.sound_speed = std::sqrt(problem.gas.gamma * medium_.pressure / medium_.density);
    read_velocity(section);
    if (!doubts_.empty()) {
        section.refuse_section(fmt::format(
            "cannot tell which stream carries the sound: {}. Give the stream's rho, u, v{} and p",
            join(doubts_, "; "), problem.dims == 3 ? ", w" : ""));
    } else if (medium_.beta_squared() <= 0) {
        section.refuse_section(fmt::format(
            "needs a subsonic stream, and this one is at Mach {:.3g}", norm(medium_.mach())));
    }
}

std::optional<SoundStream::Setting> SoundStream::setting_of(const BoundaryCondition& condition,
                                                            const std::string& key,
                                                            std::optional<double> scale) const {
    if (const Expression* formula = condition.value_of(key))
        return Setting{condition.name, settled_value(*formula, from_, to_, scale)};
    if (const Expression* formula = key == "rho" ? condition.value_of("cpT") : nullptr) {
        const double gamma = problem_.gas.gamma;
        std::optional<double> value = settled_value(*formula, from_, to_, scale);
        if (value) value = gamma / (gamma - 1) * medium_.pressure / *value;
        return Setting{condition.name, value};
    }
    // An inlet with total conditions has some velocity, which only the run can find.
    if (condition.type->is_inlet() && contains({"u", "v", "w"}, key))
        return Setting{condition.name, {}};
    return std::nullopt;
}

std::optional<double> SoundStream::from_boundaries(const std::string& key,
                                                   std::optional<double> scale) {
    std::optional<Setting> first;
    for (const BoundaryCondition* condition : candidates_) {
        const std::optional<Setting> setting = setting_of(*condition, key, scale);
        if (!setting) continue;
        if (!setting->value) {
            doubts_.push_back(fmt::format("{} sets no uniform, settled {}", condition->name, key));
            return std::nullopt;
        }
        if (!first) first = setting;
        if (std::abs(*setting->value - *first->value) >
            kSameStream * scale.value_or(*first->value)) {
            doubts_.push_back(fmt::format("{} is {:.6g} on {}, but {:.6g} on {}", key,
                                          *first->value, first->boundary, *setting->value,
                                          condition->name));
            return std::nullopt;
        }
    }
    if (!first) return std::nullopt;
    if (!contains(sources_, first->boundary)) sources_.push_back(first->boundary);
    return first->value;
}

double SoundStream::read_state(Section& section, const std::string& key) {
    if (section.has(key)) return section.number(key);
    const size_t doubts = doubts_.size();
    const std::optional<double> value = from_boundaries(key, std::nullopt);
    // If no boundary sets it, the section reports the key as missing.
    if (!value) return doubts_.size() > doubts ? 1 : section.number(key);
    // PyFR needs them all, to restart from a snapshot.
    section.resolve(key, fmt::format("{}", *value));
    return *value;
}

void SoundStream::read_velocity(Section& section) {
    Names keys{"u", "v", "w"};
    keys.resize(problem_.dims);
    is_velocity_given_ =
        std::ranges::any_of(keys, [&](const std::string& key) { return section.has(key); });
    const size_t doubts = doubts_.size();
    for (size_t c = 0; c < keys.size(); ++c) {
        if (section.has(keys[c])) {
            medium_.velocity[c] = section.number(keys[c]);
            continue;
        }
        medium_.velocity[c] = from_boundaries(keys[c], medium_.sound_speed).value_or(0);
        section.resolve(keys[c], fmt::format("{}", medium_.velocity[c]));
    }
    // Beside a component that is given, those that are unclear are zero.
    if (is_velocity_given_) doubts_.resize(doubts);
}

std::string SoundStream::describe() const {
    return fmt::format("a stream of rho = {:.6g}, velocity {} and p = {:.6g}, at Mach {:.3g}{}",
                       medium_.density, format_position(medium_.velocity, problem_.dims),
                       medium_.pressure, norm(medium_.mach()),
                       sources_.empty() ? "" : ", from " + join(sources_));
}

void SoundStream::require_wide_inflow(const Communicator& comm, const Mesh& mesh) const {
    if (is_velocity_given_ || norm(medium_.mach()) < kSameStream) return;
    Bounds inflow;
    Names names;
    for (const BoundaryCondition* condition : candidates_) {
        if (condition->value_of("u") == nullptr) continue;
        names.push_back(condition->name);
        for (const auto [element, face] :
             mesh.faces_on(static_cast<int>(condition - problem_.boundaries.data()))) {
            const auto corners = mesh.face_corners(element, face);
            for (const Vec& corner :
                 std::span(corners).first(mesh.face_shape({element, face}).corners.size()))
                inflow.add(corner);
        }
    }
    const Bounds whole = bounds_of(comm, mesh);
    int wide_axes = 0;
    for (int axis = 0; axis < problem_.dims; ++axis) {
        const double width = comm.max(inflow.high[axis]) - comm.min(inflow.low[axis]);
        wide_axes += width > kWideInflow * (whole.high[axis] - whole.low[axis]) ? 1 : 0;
    }
    if (wide_axes < problem_.dims - 1)
        throw InputError(
            "{}: cannot tell which stream carries the sound: only {} sets a velocity, and it is "
            "narrower than the mesh, as a nozzle is. Give the stream's u, which is 0 in still air",
            place_, abridged(names));
}

}  // namespace hexflux
