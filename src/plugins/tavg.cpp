#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/ranges.h>

#include "hexflux/core/cores.hpp"
#include "hexflux/core/hash.hpp"
#include "hexflux/core/large_array.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/expr/opencl_function.hpp"
#include "hexflux/io/order_conversions.hpp"
#include "hexflux/plugins/numbered_files.hpp"
#include "hexflux/plugins/registry.hpp"
#include "hexflux/sampling/running_sums.hpp"

namespace hexflux {

namespace {

constexpr size_t kMostAverages = 200;

class TimeAverage final : public Plugin {
public:
    TimeAverage(Section& section, const Problem& problem, const TimeSettings& time)
        : section_(section.name()),
          interval_(section.integer("nsteps")),
          windowed_(section.choice("mode") == "windowed"),
          writes_deviations_(section.choice("std-mode") == "all"),
          precision_(precision_named(section.choice("precision"))),
          sums_precision_(problem.precision),
          schedule_(read_schedule(section, std::max(section.number("tstart"), time.start), time)),
          end_(time.end),
          series_(section, problem),
          keys_(section.keys_matching("avg-*")) {
        if (keys_.empty() || keys_.size() > kMostAverages)
            section.refuse_section(fmt::format("needs from 1 to {} keys avg-NAME", kMostAverages));
        const double first = schedule_.after(schedule_.origin);
        if (schedule_.origin < end_ && first > end_ && !schedule_.includes(end_))
            section.warn("dt-out", fmt::format("the first average is due at t = {:g}, after tend = "
                                               "{:g}, so this run writes none",
                                               first, end_));
        averaged_ = read_field_expressions(section, keys_, problem);
        Names means;
        for (const std::string& key : keys_) means.push_back(key.substr(key.find('-') + 1));
        for (const std::string& key : section.keys_matching("fun-avg-*"))
            functions_.push_back(section.expression(keys_.emplace_back(key), means));
        for (const std::string& key : keys_) {
            if (key.find(',') != std::string::npos)
                section.refuse(key, "a field's name cannot hold a comma");
        }
        std::string meaning =
            fmt::format("{} {} {}", OpenclFunction::identity(averaged_),
                        problem.line_rule().points[0], name_of(problem.precision));
        for (const Shape* shape : problem.shapes) {
            const PointSet& points = problem.solution_points(*shape);
            if (!points.is_product())
                meaning += fmt::format(" {:.6f}", fmt::join(points.coordinates(), " "));
        }
        signature_ = static_cast<double>(hash_text(meaning) >> 11);
    }

    PluginTraits traits() const override {
        return {.series = series_.names(), .depends_on_time = any_uses(averaged_, kTimeVariable)};
    }
    double next_stop(double time) const override { return schedule_.after(time); }

    void report_output(double points) const override {
        if (end_ <= schedule_.origin) return;
        const std::int64_t windows =
            schedule_.count_between(schedule_.origin, end_) - (schedule_.includes(end_) ? 0 : 1);
        note("          [{}]: {} of {}{}, and {} more in each snapshot from t = {:g}", section_,
             counted(series_.names()->varies() || windows == 0 ? windows : 1, "file"),
             series_.is_whole() ? "" : "up to ",
             format_bytes(points * static_cast<double>(fields() * bytes_of(precision_))),
             format_bytes(points * static_cast<double>(sums_->rows() * bytes_of(sums_precision_))),
             schedule_.origin);
    }

    void survey(const Communicator& comm, const Mesh& mesh) override { series_.survey(comm, mesh); }

    void compile(System& system) override {
        sums_.emplace(system.flow(), averaged_);
        const Blocks& blocks = system.blocks();
        widths_ = widths_on(blocks.mesh, [&](const Shape& shape) {
            return sums_->rows() * shape.size(blocks.problem.order);
        });
    }

    void start(RunContext& run, const RunState& saved) override {
        const auto* record = saved.find(record_name(), 4);
        series_.start(run, record != nullptr ? static_cast<std::int64_t>((*record)[0]) : 0);
        const auto field = run.saved_fields.find(section_);
        if (record != nullptr && field != run.saved_fields.end() && (*record)[1] == signature_ &&
            field->second.has_widths(widths_)) {
            restore(run, field->second.values, *record);
        } else if (run.restarted && due(run.status)) {
            if (field != run.saved_fields.end())
                warn(
                    "[{}] has other expressions or points than in the snapshot, so its window "
                    "opens afresh",
                    section_);
            observe(run);
        }
    }

    void resume(RunContext& run, const RunState& saved) override {
        const auto field = run.saved_fields.find(section_);
        if (field == run.saved_fields.end()) return;
        restore(run, field->second.values, saved.records.at(record_name()));
    }

    bool due(const RunStatus& status) const override {
        return schedule_.includes(status.time) ||
               (status.time > schedule_.origin &&
                (!sums_->opened() || status.passed_multiple(interval_)));
    }

    void observe(RunContext& run) override {
        const double time = run.status.time;
        const bool is_open = sums_->opened().has_value();
        if (is_open) sums_->advance(time);
        const bool closes = is_open && schedule_.includes(time);
        if (closes) series_.write(run, [&] { return results(run); });
        if (!is_open || (closes && windowed_)) sums_->open(time);
    }

    void save(RunState& state, ElementFields& fields) override {
        state.records[record_name()] = {static_cast<double>(series_.count()), signature_,
                                        sums_->opened().value_or(0), sums_->last()};
        if (sums_->opened()) fields[section_] = {widths_, sums_->read()};
    }

private:
    /// Of a standard deviation over one element's points.
    struct Spread {
        double greatest = 0;
        double total = 0;
    };

    // The sums follow each element to its present order.
    void restore(RunContext& run, std::vector<double>& sums, const std::vector<double>& record) {
        const Blocks& blocks = run.system.blocks();
        const OrderConversions convert(run.snapshot_header());
        in_parallel(blocks.mesh.size(), [&](size_t begin, size_t end) {
            for (auto element = static_cast<int>(begin); std::cmp_less(element, end); ++element) {
                const ElementKind now = blocks.mesh.kind_of(element, blocks.problem.order);
                const ElementKind before{now.shape, run.saved_order(element)};
                if (before == now) continue;
                const auto room = std::span(sums).subspan(sums_->offsets().offset(element));
                std::ranges::copy(
                    convert(before, now.order, room.first(sums_->rows() * before.points())),
                    room.begin());
            }
        });
        sums_->restore(sums, record[2], record[3]);
    }

    std::string record_name() const { return "hexflux/state/" + section_; }
    size_t fields() const { return keys_.size() * (writes_deviations_ ? 2 : 1); }

    // One element's statistics: the averages, and then the functions of them.
    std::vector<Statistic> statistics(std::span<const double> sums) const {
        std::vector<Statistic> all = sums_->statistics(sums);
        if (functions_.empty()) return all;
        std::vector<double> means;
        for (const Statistic& one : all)
            means.insert(means.end(), one.value.begin(), one.value.end());
        for (const Expression& function : functions_)
            all.push_back(function_of(function, means, all));
        return all;
    }

    // The standard deviation is propagated to first order, as if the averages were independent.
    Statistic function_of(const Expression& function, const std::vector<double>& means,
                          const std::vector<Statistic>& averages) const {
        const size_t points = averages[0].value.size();
        Statistic result{function.evaluate(means, points), std::vector<double>(points)};
        const auto nudge = [](double mean) {
            return std::sqrt(epsilon_of(Precision::float64)) * (mean == 0 ? 1 : std::abs(mean));
        };
        for (size_t a = 0; a < averaged_.size(); ++a) {
            if (!function.uses(static_cast<int>(a))) continue;
            std::vector<double> nudged = means;
            for (size_t i = 0; i < points; ++i)
                nudged[a * points + i] += nudge(averages[a].value[i]);
            const std::vector<double> moved = function.evaluate(nudged, points);
            for (size_t i = 0; i < points; ++i) {
                result.deviation[i] =
                    std::hypot(result.deviation[i], (moved[i] - result.value[i]) /
                                                        nudge(averages[a].value[i]) *
                                                        averages[a].deviation[i]);
            }
        }
        return result;
    }

    Snapshot results(RunContext& run) {
        const Mesh& mesh = run.system.blocks().mesh;
        std::vector<std::optional<size_t>> first_points(mesh.size());
        size_t room = 0;
        std::uint64_t own_points = 0;
        for (const int element : series_.elements()) {
            first_points[element] = room;
            room += widths_[mesh.shape_of(element)] / sums_->rows();
            own_points += sums_->offsets().width(element) / sums_->rows();
        }
        std::vector<double> values = large_array(fields() * room);
        std::vector<Spread> spreads(keys_.size() * mesh.size());
        sums_->visit([&](int element, std::span<const double> sums) {
            if (!first_points[element]) return;
            const std::vector<Statistic> all = statistics(sums);
            double* next = &values[fields() * *first_points[element]];
            for (const Statistic& one : all) next = std::ranges::copy(one.value, next).out;
            for (size_t k = 0; k < all.size(); ++k) {
                const std::vector<double>& deviation = all[k].deviation;
                if (writes_deviations_) next = std::ranges::copy(deviation, next).out;
                spreads[k * mesh.size() + element] = {
                    std::ranges::max(deviation),
                    std::accumulate(deviation.begin(), deviation.end(), 0.0)};
            }
        });

        const auto points = static_cast<double>(run.comm().sum(own_points));
        SnapshotHeader header = run.snapshot_header();
        header.kind = "tavg";
        header.precision = precision_;
        header.fields = keys_;
        header.more_statistics = fmt::format("[tavg]\ncfg-section = {}\nrange = [({}, {})]\n",
                                             section_, *sums_->opened(), sums_->last());
        for (size_t k = 0; k < keys_.size(); ++k) {
            const bool is_function = k >= averaged_.size();
            const std::string name =
                keys_[k].substr(std::string_view(is_function ? "fun-avg-" : "avg-").size());
            if (writes_deviations_)
                header.fields.push_back((is_function ? "std-fun-avg-" : "std-") + name);
            double greatest = 0;
            ExactSum total;
            for (const int element : series_.elements()) {
                greatest = std::max(greatest, spreads[k * mesh.size() + element].greatest);
                total.add(spreads[k * mesh.size() + element].total);
            }
            const double most = run.comm().max(greatest);
            const double mean = run.comm().sum(total) / points;
            header.more_statistics += fmt::format("max-std-{0}{1} = {2}\navg-std-{0}{1} = {3}\n",
                                                  is_function ? "fun-" : "", name, most, mean);
        }
        return {header, std::move(values)};
    }

    std::string section_;
    int interval_;
    bool windowed_;
    bool writes_deviations_;
    Precision precision_;
    Precision sums_precision_;
    Schedule schedule_;
    double end_;
    NumberedFiles series_;
    Names keys_;  // The INI keys of the averages, and then of the functions.
    std::vector<Expression> averaged_;
    std::vector<Expression> functions_;
    // A hash of the sums' definitions, so that a restart continues only the same averages.
    double signature_ = 0;
    std::optional<RunningSums> sums_;
    Widths widths_;
};

}  // namespace

const PluginType& tavg_plugin() {
    static const PluginType type{
        {"soln-plugin-tavg",
         "Time averages, by the trapezoid rule. Snapshots carry the open window, so a restart "
         "gives the same averages.",
         with_series_keys(
             {Key::integer("nsteps", "Accepted steps between samples.").at_least(1),
              Key::number("dt-out", "The time between files.").above(0),
              Key::number("tstart", "When averaging starts, if after the run does.")
                  .defaults_to("0"),
              Key::choice("mode", {"windowed", "continuous"},
                          "Whether each file averages since the last, or since tstart.")
                  .defaults_to("windowed"),
              Key::choice(
                  "std-mode", {"summary", "all"},
                  "Whether the files have each deviation's mean and maximum, or its field too.")
                  .defaults_to("summary"),
              Key::choice("precision", {"single", "double"}, "Of the files.").defaults_to("single"),
              Key::expression("avg-*",
                              "What to average: an expression of the [fields](input.md#fields)."),
              Key::expression(
                  "fun-avg-*",
                  "A function of the averages, which go by what follows avg- in their keys.")
                  .optional()})},
        read_plugin<TimeAverage>};
    return type;
}

}  // namespace hexflux
