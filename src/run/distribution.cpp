#include "hexflux/run/distribution.hpp"

#include <algorithm>

#include <fmt/ranges.h>

#include "hexflux/core/log.hpp"
#include "hexflux/mesh/element_access.hpp"
#include "hexflux/mesh/orders.hpp"
#include "hexflux/mesh/partition.hpp"
#include "hexflux/survey/step_survey.hpp"

namespace hexflux {

namespace {

constexpr const char* kLevelsField = "levels";
constexpr int kDefaultMostLevels = 8;

// Landing on an output shortens a cycle, which wastes little if this many come between outputs.
constexpr double kCyclesBetweenOutputs = 4;

int one_value(const Shape& /*shape*/) {
    return 1;
}

auto width_in(const Widths& widths) {
    return [widths](const Shape& shape) { return widths[shape]; };
}

}  // namespace

LevelRule level_rule(const Communicator& comm, const Case& setup, bool on_gpu) {
    const TimeSettings& time = setup.time;
    LevelRule rule{.most_levels = time.most_levels > 0 ? time.most_levels : kDefaultMostLevels,
                   .cfl = time.cfl && time.most_levels > 0
                              ? time.cfl_by_levels
                              : std::array{default_cfl(scheme_named("rk45"), setup.problem),
                                           default_cfl(scheme_named("multirate"), setup.problem)},
                   .longest_cycle = time.longest_step,
                   .order = setup.problem.order,
                   .stage = StageCost::of(comm, setup.mesh, setup.problem, on_gpu),
                   .on_gpu = on_gpu,
                   .fixed_step = time.most_levels > 0 && !time.cfl};
    // The modal filter acts between cycles, and must not come less often than it was asked to.
    const std::optional<ModalFilter>& filter = setup.problem.stabilisation.modal_filter;
    while (filter && Multirate::steps_in_cycle(rule.most_levels) > filter->interval)
        --rule.most_levels;
    for (const auto& plugin : setup.plugins) {
        const double first = plugin->next_stop(time.start);
        if (std::isfinite(first))
            rule.longest_cycle = std::min(
                rule.longest_cycle, (plugin->next_stop(first) - first) / kCyclesBetweenOutputs);
    }
    for (const Interface& interface : setup.problem.interfaces)
        rule.interfaces.push_back(interface.sides);
    return rule;
}

std::string describe(const Levels& levels) {
    if (levels.sizes.count() == 1) return "1 level, since more would not pay; its steps are rk45's";
    return fmt::format("{} levels of {} elements, about {:.1f} times sooner than rk45",
                       levels.sizes.count(), fmt::join(levels.sizes.elements, ", "), levels.gain);
}

Distribution::Distribution(const Communicator& comm, Case& setup, std::vector<double> weights,
                           bool on_gpu)
    : comm_(comm),
      setup_(setup),
      weights_(std::move(weights)),
      rule_(level_rule(comm, setup, on_gpu)) {}

std::optional<std::vector<std::int8_t>> Distribution::saved_levels(const Restart& restart) const {
    const auto field = restart.extras.find(kLevelsField);
    if (field == restart.extras.end() || !has_same_equations(setup_, restart)) return std::nullopt;
    const std::vector<double>& values = field->second.values;
    const auto is_allowed = [&](double level) { return level >= 0 && level < rule_.most_levels; };
    if (comm_.any(!std::ranges::all_of(values, is_allowed))) return std::nullopt;
    return std::vector<std::int8_t>(values.begin(), values.end());
}

void Distribution::use_levels(std::vector<std::int8_t> levels) {
    setup_.time.use_levels(level_sizes(comm_, setup_.mesh, setup_.problem.order, levels));
    set_levels(comm_, setup_.mesh, std::move(levels));
}

bool Distribution::distribute(Restart* restart) {
    bool levels_are_new = false;
    if (setup_.time.most_levels > 0) {
        StepSurvey survey(setup_,
                          restart != nullptr ? restart->header.state.time : setup_.time.start);
        comm_.together([&] { survey.add_all(first_state(setup_, restart)); });
        survey.conclude(comm_);
        survey.warn_of_step();
        survey.hint_of_formulation(comm_);
        auto levels = restart != nullptr ? saved_levels(*restart) : std::nullopt;
        levels_are_new = !levels;
        if (levels) {
            use_levels(std::move(*levels));
            note("levels    as in the snapshot, of {} elements",
                 fmt::join(setup_.time.level_sizes.elements, ", "));
        } else {
            Levels chosen = survey.levels(comm_, rule_);
            note("levels    {}", describe(chosen));
            use_levels(std::move(chosen.of_elements));
        }
    }
    partition_with(restart);
    return levels_are_new;
}

void Distribution::return_to_slices(Restart& state, std::vector<std::int8_t>& of_elements) {
    if (comm_.size() > 1) {
        const ElementAccess access(comm_, setup_.mesh);
        of_elements = access.store(of_elements, one_value);
        state.values = access.store(state.values, width_in(state.header.widths()));
        if (comm_.any(!state.orders.empty())) state.orders = access.store(state.orders, one_value);
        for (auto& [name, field] : state.extras)
            field.values = access.store(field.values, width_in(field.widths));
    }
    setup_.mesh = to_slices(comm_, std::move(setup_.mesh));
}

void Distribution::change_orders(std::vector<std::int8_t> orders, Restart& state) {
    state.extras.erase(kLevelsField);
    return_to_slices(state, orders);
    set_case_orders(comm_, setup_, std::move(orders));
    note("orders    from t = {:.6g}: {}, {} points", state.header.state.time,
         describe_orders(setup_.mesh, setup_.problem.order), setup_.points());
    rule_ = level_rule(comm_, setup_, rule_.on_gpu);
    if (setup_.time.most_levels > 0) {
        StepSurvey survey(setup_, state.header.state.time);
        comm_.together([&] { survey.add_all(restart_state(setup_, state)); });
        survey.conclude(comm_);
        use_levels(survey.levels(comm_, rule_).of_elements);
    }
    partition_with(&state);
}

void Distribution::redistribute(Levels levels, Restart& state) {
    return_to_slices(state, levels.of_elements);
    use_levels(std::move(levels.of_elements));
    partition_with(&state);
}

void Distribution::partition_with(Restart* restart) {
    setup_.mesh = partition(comm_, std::move(setup_.mesh), weights_);
    if (restart == nullptr || comm_.size() == 1) return;
    const ElementAccess access(comm_, setup_.mesh);
    restart->values = access.fetch(restart->values, width_in(restart->header.widths()));
    if (comm_.any(!restart->orders.empty()))
        restart->orders = access.fetch(restart->orders, one_value);
    for (auto& [name, field] : restart->extras)
        field.values = access.fetch(field.values, width_in(field.widths));
}

void Distribution::save(ElementFields& fields) const {
    if (setup_.time.most_levels == 0) return;
    ElementField& field = fields[kLevelsField] = {widths_on(setup_.mesh, one_value)};
    for (int element = 0; element < setup_.mesh.size(); ++element)
        field.values.push_back(setup_.mesh.level_of(element));
}

}  // namespace hexflux
