#include "hexflux/solver/audit.hpp"

#include <algorithm>
#include <numeric>
#include <random>
#include <set>

#include "hexflux/solver/initial_state.hpp"
#include "hexflux/solver/reference.hpp"

namespace hexflux {

namespace {

using Values = Reference::Values;

// Large enough that every term matters, and small enough that traces are still flows.
constexpr double kNoise = 0.02;

class Audit {
public:
    Audit(Solver& solver, const State& typical, double time, int samples)
        : solver_(solver),
          domain_(solver.domain()),
          layout_(domain_.layout),
          fields_(domain_.fields),
          dims_(domain_.problem.dims),
          time_(time),
          tolerance_(domain_.problem.precision == Precision::single ? 2e-3 : 1e-7),
          reference_(domain_.mesh, domain_.problem) {
        make_noise(typical);
        // Evenly spread, and at the ends of each launch, where mistakes of size show.
        for (const auto& kind : layout_.runs) {
            for (const Run& run : kind) {
                for (const int i : spread(run.count, samples / 2))
                    elements_.insert(layout_.last_element_up_to(run.first + i));
            }
        }
        samples_ = samples;
    }

    double run() {
        for (Buffer* field : {&fields_.old, &fields_.work, &fields_.sum, &fields_.error})
            fill(*field, layout_.lattice.points());
        fill(fields_.faces, layout_.lattice.face_points());
        check_modal_kernels();
        if (domain_.problem.viscous) check_boundaries(false);
        check_residual();
        check_boundaries(true);
        check_update();
        if (solver_.entropy_filter()) check_entropy_filter();
        check_reductions();
        return worst_;
    }

private:
    static std::set<int> spread(int count, int wanted) {
        std::set<int> chosen;
        for (int i = 0; i < wanted && count > 0; ++i)
            chosen.insert(static_cast<int>(std::int64_t{count - 1} * i / std::max(1, wanted - 1)));
        return chosen;
    }

    void make_noise(const State& typical) {
        const Gas& gas = domain_.problem.gas;
        State w = gas.primitive(typical, dims_);
        const double sound = std::sqrt(gas.gamma * w[dims_ + 1] / w[0]);
        // At a high Mach number, noise in the conservative variables would swamp the pressure.
        for (int c = 1; c <= dims_; ++c) w[c] = 0.1 * c * sound;
        const State mean = gas.conservative(w, dims_);
        scales_.fill(w[0] * sound);
        scales_[0] = w[0];
        scales_[dims_ + 1] = mean[dims_ + 1];
        std::mt19937 random(1);
        noise_.resize(4099, mean);
        for (State& u : noise_) {
            for (int v = 0; v < dims_ + 2; ++v)
                u[v] += kNoise * scales_[v] * (std::ldexp(static_cast<double>(random()), -31) - 1);
        }
    }

    // Rows of `points` values, for each variable in turn. Registers interleave them by lanes.
    void fill(Buffer& buffer, size_t points) {
        const bool slots = &buffer == &fields_.faces;
        const size_t row = slots ? points : points * layout_.lanes;
        const size_t block = row * (slots ? layout_.slot_rows : layout_.variables());
        // The pattern repeats at a prime, so that an index that has wrapped round finds other
        // values.
        Values values(std::min(buffer.size(), 257 * block));
        for (size_t i = 0; i < values.size(); ++i)
            values[i] = noise_[next_noise_ = (next_noise_ + 1) % noise_.size()]
                              [i % block / row % layout_.variables()];
        domain_.device.write(buffer, 0, values);
        domain_.device.repeat(buffer, values.size());
    }

    // Each variable's differences count against its own scale, and then against the largest value.
    void compare(std::string_view kernel, std::string_view what, int element, const Values& found,
                 const Values& expected, size_t points) {
        const auto scale = [&](size_t i) { return scales_[i / points % (dims_ + 2)]; };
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
                                what, domain_.mesh.labels[element], found[i], i, expected[i]));
        }
    }

    DeviceError failure(std::string_view kernel, const std::string& detail) const {
        const DeviceInfo& info = domain_.device.info();
        return DeviceError(
            "the self-test failed: kernel '{}' gives wrong numbers on {}, driver {}, in {} "
            "precision at order {}: {}. Update the driver, or choose another device",
            kernel, info.name, info.driver, name_of(domain_.problem.precision),
            domain_.problem.order, detail);
    }

    Values read(const Buffer& field, int element) {
        return fields_.read(field, domain_.state_width(), element);
    }
    Values read_slots(int first, int count = 1) {
        Values all;
        for (int slot = first; slot < first + count; ++slot) {
            const Values values = domain_.device.read(
                fields_.faces, slot * layout_.slot_size(),
                size_t{1} * layout_.variables() * layout_.lattice.face_points());
            all.insert(all.end(), values.begin(), values.end());
        }
        return all;
    }

    void use_closure_of(int element) {
        if (!domain_.problem.remedies.has_closure()) return;
        const Values closure = fields_.read(fields_.closures, 2, element);
        reference_.physics().closure = {closure[0], closure[1]};
    }

    void check_modal_kernels() {
        if (auto& sensor = solver_.sensor()) {
            sensor->sense(fields_.old);
            const double greatest = domain_.problem.remedies.artificial_viscosity.value().greatest;
            for (const int element : elements_) {
                compare("shock_sensor", "the viscosity", element,
                        {fields_.read(fields_.closures, 2, element)[0], greatest},
                        {reference_.artificial_viscosity(read(fields_.old, element)), greatest}, 2);
            }
        }
        if (auto& filter = solver_.modal_filter()) {
            std::map<int, Values> expected;
            for (const int element : elements_)
                expected[element] = reference_.modal_filter(read(fields_.old, element));
            filter->apply(fields_.old);
            for (const auto& [element, values] : expected)
                compare("modal_filter", "the state", element, read(fields_.old, element), values,
                        layout_.lattice.points());
        }
    }

    Values read_other(int element, int face) {
        const int link = layout_.other_link(layout_.position_of[element], face);
        if (link < 0) return {};
        const Values slot = read_slots(Layout::slot_of(link));
        const int points = layout_.lattice.face_points();
        Values turned(slot.size());
        for (int i = 0; i < std::ssize(slot); ++i)
            turned[i] =
                slot[i - i % points + layout_.lattice.oriented(i % points, Layout::flags_of(link))];
        return turned;
    }

    std::vector<Reference::Face> read_faces(int element) {
        std::vector<Reference::Face> faces(layout_.lattice.faces());
        for (int index = 0; index < std::ssize(faces); ++index) {
            Reference::Face& face = faces[index];
            face.other = read_other(element, index);
            const int link = layout_.own_link(layout_.position_of[element], index);
            if (link < 0) continue;
            face.boundary = Layout::flags_of(link) == Layout::kBoundary;
            face.weight =
                face.boundary
                    ? 1
                    : domain_.problem.face_weight(Layout::flags_of(link) != Layout::kRightSide);
            face.owned = read_slots(Layout::slot_of(link));
            if (face.boundary) face.gradient = read_slots(Layout::slot_of(link) + 1, dims_);
        }
        return faces;
    }

    // NaN where round-off decides the value, as at a sharp front: host and device may then differ.
    Values evaluate(const std::vector<Expression>& expressions, const Vec& position,
                    std::span<const double> more) const {
        Values variables{position[0], position[1], position[2], time_};
        variables.insert(variables.end(), more.begin(), more.end());
        Values results;
        for (const Expression& expression : expressions) {
            double& value = results.emplace_back(expression.evaluate(variables));
            for (size_t i = 0; i < 2 * variables.size(); ++i) {
                Values nudged = variables;
                nudged[i / 2] *= 1 + (i % 2 == 0 ? 8 : -8) * epsilon_of(domain_.problem.precision);
                if (std::abs(expression.evaluate(nudged) - value) >
                    0.01 * tolerance_ * std::abs(value))
                    value = std::nan("");
            }
        }
        return results;
    }

    Values expected_at_boundary(size_t index, int face, bool flux) {
        const Layout::Boundary& slots = layout_.boundaries[index];
        const BoundaryCondition& condition = domain_.problem.boundaries[index];
        const MassFlowControl* control = solver_.boundaries().control(index);
        const std::array pressure{control != nullptr ? control->pressure(time_) : 0};
        const auto& rule = domain_.problem.remedies.face_rule;
        const Values trace =
            reference_.to_rule(rule, dims_ - 1, read_slots(slots.first_trace + face));
        use_closure_of(slots.faces[face].element);
        std::array<Values, 3> slopes;
        for (int c = 0; c < dims_; ++c)
            slopes[c] =
                flux && domain_.problem.viscous
                    ? reference_.to_rule(rule, dims_ - 1,
                                         read_slots(slots.first_owned + face * (1 + dims_) + 1 + c))
                    : Values(trace.size());

        const FaceEvaluator face_points(domain_.mesh.lattice, domain_.problem.order,
                                        domain_.problem.face_rule().points);
        const auto points =
            face_points(domain_.mesh.nodes_of(slots.faces[face].element), slots.faces[face].face);
        Values expected(trace.size(), std::nan(""));
        for (int q = 0; q < std::ssize(points); ++q) {
            const double area = norm(points[q].area);
            const Vec normal = 1 / area * points[q].area;
            const Values given = evaluate(condition.given, points[q].position, pressure);
            const State u = state_at(trace, dims_, q);
            // A far field switches with the direction of the flow, so round-off must not decide
            // that.
            const bool grazing =
                std::abs(dot(Vec(u[1], u[2], dims_ == 3 ? u[3] : 0), normal)) < 1e-4 * scales_[1];
            if (grazing ||
                std::ranges::any_of(given, [](double value) { return std::isnan(value); }))
                continue;
            const auto surface = reference_.physics().boundary(
                *condition.type, given, u, gradient_at(slopes, dims_, q), normal);
            for (int v = 0; v < dims_ + 2; ++v)
                expected[v * points.size() + q] = flux ? -area * surface.flux[v] : surface.state[v];
        }
        return reference_.from_rule(rule, dims_ - 1, expected);
    }

    void check_boundaries(bool flux) {
        std::map<std::pair<size_t, int>, Values> expected;
        for (size_t index = 0; index < layout_.boundaries.size(); ++index) {
            for (const int face :
                 spread(static_cast<int>(layout_.boundaries[index].faces.size()), samples_ / 2)) {
                expected[{index, face}] = expected_at_boundary(index, face, flux);
            }
        }
        flux ? solver_.boundaries().write_flux(time_) : solver_.boundaries().write_state(time_);
        for (const auto& [place, values] : expected) {
            const auto [index, face] = place;
            const Layout::Boundary& slots = layout_.boundaries[index];
            const Values found = read_slots(flux ? slots.first_trace + face
                                                 : slots.first_owned + face * (1 + dims_));
            compare(flux ? "boundary_flux" : "boundary_state",
                    domain_.problem.boundaries[index].type->name + " at a face",
                    slots.faces[face].element, found, values, layout_.lattice.face_points());
        }
    }

    void subtract_sources(int element, const Values& state, Values& divergence) {
        if (domain_.problem.sources.terms.empty()) return;
        const std::vector<Vec> points =
            ElementMap(domain_.mesh.lattice, domain_.problem.rule().points)
                .positions(domain_.mesh.nodes_of(element));
        const std::vector<Metric> metrics = reference_.metrics(element);
        for (int point = 0; point < std::ssize(points); ++point) {
            const State u = state_at(state, dims_, point);
            Values more(u.begin(), u.begin() + dims_ + 2);
            more.push_back(solver_.elements().force);
            const Values source = evaluate(domain_.problem.sources.terms, points[point], more);
            for (size_t v = 0; v < source.size(); ++v)
                divergence[v * points.size() + point] -= metrics[point].jacobian * source[v];
        }
    }

    // A stage from the middle of a step, with every term. Its rate changes the state by about its
    // size.
    Stage middle_stage(double fastest) const {
        Stage stage{.dt = 1 / fastest,
                    .work = {domain_.needs.blends && !domain_.needs.whole_rate() ? 0.25 : 1, 0.5},
                    .error_weight = 0.125};
        stage.first = !domain_.needs.sum;
        if (stage.first) return stage;
        stage.sum = {1, 0.75};
        stage.previous_work = {domain_.needs.blends ? 0.0 : 1.0, 0.5};
        stage.previous_sum = {1, -0.75};
        return stage;
    }

    StageWork work_of(const Stage& stage) const {
        return StageWork::advance(stage, domain_.needs, false);
    }

    double fastest_in(const Values& rate) const {
        double fastest = 0;
        for (size_t i = 0; i < rate.size(); ++i)
            fastest = std::max(fastest, std::abs(rate[i]) / scales_[i / layout_.lattice.points()]);
        return fastest;
    }

    static Values combined(const Values& old, const Values& sum, const Combination& c, double dt,
                           const Values& rate) {
        Values result(old.size());
        for (size_t i = 0; i < old.size(); ++i)
            result[i] = old[i] + c.blend * (sum[i] - old[i]) + c.weight * dt * rate[i];
        return result;
    }

    void check_residual() {
        struct Expected {
            std::vector<Reference::Face> faces;
            Values state, old, sum, divergence, rate;
        };
        std::map<int, Expected> all;
        double fastest = 0;
        for (const int element : elements_) {
            Expected& e = all[element] = {
                read_faces(element), read(domain_.needs.sum ? fields_.work : fields_.old, element),
                read(fields_.old, element)};
            e.sum = domain_.needs.sum ? read(fields_.sum, element) : e.old;
            for (Reference::Face& face : e.faces) face.gradient.clear();
            use_closure_of(element);
            e.divergence = reference_.residual(element, e.state, e.faces);
            subtract_sources(element, e.state, e.divergence);
            e.rate = reference_.rate(element, e.divergence,
                                     std::vector<Reference::Face>(e.faces.size()));
            fastest = std::max(fastest, fastest_in(e.rate));
        }
        const Stage stage = middle_stage(fastest);
        for (const Region region : {Region::interior, Region::halo})
            solver_.elements().residual(region, work_of(stage).residual, time_);
        const size_t points = layout_.lattice.points();
        for (auto& [element, e] : all) {
            if (domain_.needs.whole_rate()) {
                compare("residual", "the divergence", element, read(fields_.work, element),
                        e.divergence, points);
            } else {
                for (size_t i = 0; i < e.sum.size() && stage.sum; ++i)
                    e.sum[i] += stage.previous_sum.weight / stage.previous_work.weight *
                                (e.state[i] - (domain_.needs.blends ? e.old : e.sum)[i]);
                if (stage.sum)
                    compare("residual", "the sum", element, read(fields_.sum, element), e.sum,
                            points);
                compare("residual", "the state", element, read(fields_.work, element),
                        combined(e.old, e.sum, stage.work, stage.dt, e.rate), points);
            }
            const std::vector<Reference::Face> found = read_faces(element);
            for (size_t face = 0; face < found.size(); ++face) {
                const auto output =
                    found[face].boundary ? &Reference::Face::gradient : &Reference::Face::owned;
                compare("residual", "a face", element, found[face].*output, e.faces[face].*output,
                        layout_.lattice.face_points());
            }
        }
    }

    void check_update() {
        struct Inputs {
            Values old, sum, error, rate;
        };
        const bool whole_rate = domain_.needs.whole_rate();
        const size_t points = layout_.lattice.points();
        std::map<int, Inputs> inputs;
        double fastest = 0;
        for (const int element : elements_) {
            const Values work = read(fields_.work, element);
            Inputs& in = inputs[element] = {work, work};
            if (whole_rate) in = {read(fields_.old, element), read(fields_.sum, element)};
            if (domain_.needs.error) in.error = read(fields_.error, element);
            in.rate = reference_.rate(element, whole_rate ? work : Values(work.size()),
                                      read_faces(element));
            fastest = std::max(fastest, fastest_in(in.rate));
        }
        // An element that owns all its faces has nothing to add.
        const Stage stage = middle_stage(fastest > 0 ? fastest : 1);
        for (const Region region : {Region::interior, Region::halo})
            solver_.elements().update(region, work_of(stage).update);
        for (const auto& [element, in] : inputs) {
            const Values work = combined(in.old, in.sum, stage.work, stage.dt, in.rate);
            compare("update", "the state", element, read(fields_.work, element), work, points);
            if (whole_rate && stage.sum) {
                compare("update", "the sum", element, read(fields_.sum, element),
                        combined(in.old, in.sum, *stage.sum, stage.dt, in.rate), points);
            }
            if (domain_.needs.error) {
                compare("update", "the error", element, read(fields_.error, element),
                        combined(in.error, in.error, {0, stage.error_weight}, stage.dt, in.rate),
                        points);
            }
            if (!solver_.entropy_filter()) check_traces("update", element, work);
        }
    }

    void check_traces(std::string_view kernel, int element, const Values& state) {
        for (int face = 0; face < layout_.lattice.faces(); ++face) {
            const Values found = read_other(element, face);
            if (!found.empty())
                compare(kernel, "a trace", element, found, reference_.trace(state, face),
                        layout_.lattice.face_points());
        }
    }

    Values integrals(int element, const Values& state) const {
        const Values weights = domain_.problem.rule().tensor_weights(dims_);
        const std::vector<Metric> metrics = reference_.metrics(element);
        Values totals(dims_ + 2);
        for (size_t i = 0; i < state.size(); ++i)
            totals[i / weights.size()] +=
                weights[i % weights.size()] * metrics[i % weights.size()].jacobian * state[i];
        return totals;
    }

    // Its choices turn on round-off, so the check is of what it promises. Every other element has
    // a point with a negative pressure.
    void check_entropy_filter() {
        const size_t points = layout_.lattice.points();
        fields_.fill(fields_.work, domain_.state_width(),
                     [&](int element, std::span<double> values) {
                         for (size_t i = 0; i < values.size(); ++i)
                             values[i] = noise_[(element + i) % noise_.size()][i / points];
                         if (element % 2 == 0) values[values.size() - 1 - element % points] *= -0.5;
                     });
        std::map<int, Values> before;
        for (const int element : elements_)
            before[element] = integrals(element, read(fields_.work, element));
        for (const Region region : {Region::interior, Region::halo})
            solver_.entropy_filter().value().apply(region, false, false);
        for (const auto& [element, totals] : before) {
            const Values state = read(fields_.work, element);
            compare("entropy_filter", "an integral", element, integrals(element, state), totals, 1);
            check_traces("entropy_filter", element, state);
            for (int point = 0; point < layout_.lattice.points(); ++point) {
                if (const auto fault = fault_in(state_at(state, dims_, point), domain_.problem))
                    throw failure("entropy_filter", *fault);
            }
        }
    }

    void check_reductions() {
        // Small whole numbers, whose sums are exact in any precision.
        if (!domain_.needs.error) return;
        const int points = layout_.lattice.points();
        ExactSum expected;
        double greatest = 0;
        const auto value_at = [](int element, int i) -> double {
            return (element % 101 * 7 + i) % 101 - 30;
        };
        fields_.fill(fields_.error, domain_.state_width(),
                     [&](int element, std::span<double> values) {
                         for (int i = 0; i < points; ++i) values[points + i] = value_at(element, i);
                     });
        for (int element = 0; element < domain_.mesh.size(); ++element) {
            double total = 0;
            for (int i = 0; i < points; ++i) {
                total += value_at(element, i);
                greatest = std::max(greatest, std::abs(value_at(element, i)));
            }
            expected.add(total);
        }
        const FieldRow row{fields_.error, layout_.variables(), 1, points};
        if (const double sum = solver_.reduction().sum(row).value(); sum != expected.value())
            throw failure("sum_row", fmt::format("{} is not {}", sum, expected.value()));
        if (const double max = solver_.reduction().max(row); max != greatest)
            throw failure("max_row", fmt::format("{} is not {}", max, greatest));
    }

    Solver& solver_;
    Domain& domain_;
    const Layout& layout_;
    Fields& fields_;
    int dims_;
    double time_;
    double tolerance_;
    Reference reference_;
    int samples_ = 0;
    std::set<int> elements_;
    State scales_{};
    std::vector<State> noise_;
    size_t next_noise_ = 0;
    double worst_ = 0;
};

}  // namespace

double audit_kernels(Solver& solver, const State& typical, double time, int samples) {
    return solver.domain().mesh.size() == 0 ? 0 : Audit(solver, typical, time, samples).run();
}

}  // namespace hexflux
