#include <algorithm>
#include <cmath>
#include <numeric>

#include "hexflux/core/hash.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/expr/opencl_function.hpp"
#include "hexflux/plugins/field_kernel.hpp"
#include "hexflux/plugins/numbered_files.hpp"
#include "hexflux/plugins/registry.hpp"

namespace hexflux {

namespace {

constexpr size_t kMostAverages = 200;

// The rows of kernels/plugins/average.cl.
enum AverageRow : size_t { first_value, last_value, sum, squares, sum_excess, squares_excess };

/// A mean or a function of means, and its deviation, at one element's points.
struct Statistic {
    std::vector<double> value;
    std::vector<double> deviation;
};

class TimeAverage final : public Plugin {
public:
    TimeAverage(Section& section, const Problem& problem, const TimeSettings& time)
        : section_(section.name()),
          interval_(section.integer("nsteps")),
          windowed_(section.choice("mode") == "windowed"),
          writes_deviations_(section.choice("std-mode") == "all"),
          precision_(section.choice("precision") == "single" ? Precision::single : Precision::dual),
          rows_(problem.precision == Precision::single ? 6 : 4),
          points_(problem.lattice().points()),
          schedule_(read_schedule(section, std::max(section.number("tstart"), time.start), time)),
          series_(section),
          keys_(section.keys_matching("avg-*")) {
        if (keys_.empty() || keys_.size() > kMostAverages)
            section.refuse_section(fmt::format("needs from 1 to {} keys avg-NAME", kMostAverages));
        Names means;
        for (const std::string& key : keys_) {
            averaged_.push_back(section.expression(key, field_variable_names(problem.dims)));
            means.push_back(key.substr(key.find('-') + 1));
        }
        for (const std::string& key : section.keys_matching("fun-avg-*"))
            functions_.push_back(section.expression(keys_.emplace_back(key), means));
        for (const std::string& key : keys_) {
            if (key.find(',') != std::string::npos)
                section.refuse(key, "a field's name cannot hold a comma");
        }
        const std::string meaning =
            fmt::format("{} {} {}", OpenclFunction("", averaged_).source, problem.rule().points[0],
                        name_of(problem.precision));
        signature_ = static_cast<double>(hash_text(meaning) >> 11);
    }

    std::vector<Path> files() const override { return series_.first(); }
    const NamePattern* other_series() const override { return series_.names(); }
    double next_stop(double time) const override { return schedule_.after(time); }

    void compile(Solver& solver) override {
        Domain& domain = solver.domain();
        ProgramSource source = domain.physics_program("tavg");
        source.define("AVERAGES", static_cast<int>(averaged_.size()))
            .define("ROWS", static_cast<int>(rows_))
            .define("COMPENSATED", rows_ > sum_excess);
        kernel_.emplace(solver, source, averaged_, "averaged_values", "plugins/average.cl",
                        "average");
        sums_ = domain.device.reals("averages", width() * domain.layout.positions());
    }

    void start(RunContext& run, const RunState& saved) override {
        const auto* record = saved.find(record_name(), 4);
        series_.start(run.comm(), record != nullptr ? static_cast<std::int64_t>((*record)[0]) : 0);
        const auto field = run.saved_fields.find(section_);
        if (record != nullptr && field != run.saved_fields.end() && (*record)[1] == signature_ &&
            field->second.width == width()) {
            opened_ = (*record)[2];
            last_ = (*record)[3];
            run.solver.domain().fields.fill(
                sums_, width(), [&](int element, std::span<double> values) {
                    std::copy_n(&field->second.values[element * width()], width(), values.begin());
                });
        } else if (run.restarted && due(run.stepper)) {
            if (field != run.saved_fields.end())
                warn(
                    "[{}] has other expressions or points than in the snapshot, so its window "
                    "opens afresh",
                    section_);
            observe(run);
        }
    }

    bool due(const Stepper& stepper) const override {
        return schedule_.includes(stepper.time()) ||
               (stepper.time() > schedule_.origin &&
                (!opened_ || stepper.accepted() % interval_ == 0));
    }

    void observe(RunContext& run) override {
        const double time = run.stepper.time();
        if (opened_) add(run, false);
        const bool closes = opened_ && schedule_.includes(time);
        if (closes) write(run);
        if (opened_ && !(closes && windowed_)) return;
        add(run, true);
        opened_ = time;
    }

    void save(RunState& state) override {
        state.records[record_name()] = {static_cast<double>(series_.count()), signature_,
                                        opened_.value_or(0), last_};
    }

    void save_fields(Solver& solver, ElementFields& fields) override {
        if (opened_) fields[section_] = {width(), solver.domain().fields.read(sums_, width())};
    }

private:
    size_t width() const { return averaged_.size() * rows_ * points_; }
    std::string record_name() const { return "hexflux/state/" + section_; }

    void add(RunContext& run, bool opens_window) {
        const double elapsed = run.stepper.time() - std::exchange(last_, run.stepper.time());
        kernel_->kernel()
            .output("sums", sums_)
            .bind("opens_window", opens_window ? 1 : 0)
            .bind("half_interval", run.solver.domain().device.real(elapsed / 2));
        kernel_->launch(last_);
    }

    // Of one element: the averages and then their functions.
    std::vector<Statistic> statistics(std::span<const double> sums) const {
        std::vector<Statistic> all(averaged_.size());
        std::vector<double> means;
        for (size_t i = 0; i < averaged_.size() * points_; ++i) {
            const auto row = [&](AverageRow r) {
                return r < rows_ ? sums[(i / points_ * rows_ + r) * points_ + i % points_] : 0;
            };
            const double shift = (row(sum) - row(sum_excess)) / (last_ - *opened_);
            all[i / points_].value.push_back(means.emplace_back(row(first_value) + shift));
            all[i / points_].deviation.push_back(std::sqrt(std::max(
                0.0, (row(squares) - row(squares_excess)) / (last_ - *opened_) - shift * shift)));
        }
        for (const Expression& function : functions_)
            all.push_back(function_of(function, means, all));
        return all;
    }

    // The deviation is propagated to first order, as if the averages were independent.
    Statistic function_of(const Expression& function, const std::vector<double>& means,
                          const std::vector<Statistic>& averages) const {
        Statistic result{function.evaluate(means, points_), std::vector<double>(points_)};
        const auto nudge = [](double mean) {
            return std::sqrt(epsilon_of(Precision::dual)) * (mean == 0 ? 1 : std::abs(mean));
        };
        for (size_t a = 0; a < averaged_.size(); ++a) {
            if (!function.uses(static_cast<int>(a))) continue;
            std::vector<double> nudged = means;
            for (size_t i = 0; i < points_; ++i)
                nudged[a * points_ + i] += nudge(averages[a].value[i]);
            const std::vector<double> moved = function.evaluate(nudged, points_);
            for (size_t i = 0; i < points_; ++i) {
                result.deviation[i] =
                    std::hypot(result.deviation[i], (moved[i] - result.value[i]) /
                                                        nudge(averages[a].value[i]) *
                                                        averages[a].deviation[i]);
            }
        }
        return result;
    }

    void write(RunContext& run) {
        Domain& domain = run.solver.domain();
        const std::vector<double> sums = domain.fields.read(sums_, width());
        std::vector<double> values;
        std::vector<double> greatest(keys_.size());
        std::vector<ExactSum> totals(keys_.size());
        for (int element = 0; element < domain.mesh.size(); ++element) {
            const std::vector<Statistic> all =
                statistics(std::span(sums).subspan(element * width(), width()));
            for (const Statistic& one : all)
                values.insert(values.end(), one.value.begin(), one.value.end());
            for (size_t k = 0; k < all.size(); ++k) {
                if (writes_deviations_)
                    values.insert(values.end(), all[k].deviation.begin(), all[k].deviation.end());
                greatest[k] = std::max(greatest[k], std::ranges::max(all[k].deviation));
                totals[k].add(
                    std::accumulate(all[k].deviation.begin(), all[k].deviation.end(), 0.0));
            }
        }

        SnapshotHeader header = run.snapshot_header();
        header.kind = "tavg";
        header.precision = precision_;
        header.fields = keys_;
        header.more_statistics = fmt::format("[tavg]\ncfg-section = {}\nrange = [({}, {})]\n",
                                             section_, *opened_, last_);
        for (size_t k = 0; k < keys_.size(); ++k) {
            const bool is_function = k >= averaged_.size();
            const std::string name =
                keys_[k].substr(std::string_view(is_function ? "fun-avg-" : "avg-").size());
            if (writes_deviations_)
                header.fields.push_back((is_function ? "std-fun-avg-" : "std-") + name);
            const double most = run.comm().max(greatest[k]);
            const double mean =
                run.comm().sum(totals[k]) / static_cast<double>(domain.mesh.total * points_);
            header.more_statistics += fmt::format("max-std-{0}{1} = {2}\navg-std-{0}{1} = {3}\n",
                                                  is_function ? "fun-" : "", name, most, mean);
        }
        write_snapshot(run.comm(), domain.mesh, header, std::move(values),
                       series_.next(run.comm(), last_));
    }

    std::string section_;
    int interval_;
    bool windowed_;
    bool writes_deviations_;
    Precision precision_;
    size_t rows_;
    size_t points_;
    Schedule schedule_;
    NumberedFiles series_;
    Names keys_;  // Of the averages and then of the functions.
    std::vector<Expression> averaged_;
    std::vector<Expression> functions_;
    double signature_ = 0;  // Of what the sums mean, so that a restart does not mix two meanings.
    std::optional<FieldKernel> kernel_;
    Buffer sums_;
    std::optional<double> opened_;
    double last_ = 0;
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
              Key::expression("avg-*", "What to average, over the variables of integrate."),
              Key::expression(
                  "fun-avg-*",
                  "A function of the averages, which go by what follows avg- in their keys.")
                  .optional()})},
        read_plugin<TimeAverage>};
    return type;
}

}  // namespace hexflux
