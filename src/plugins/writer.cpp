#include <cmath>

#include "hexflux/plugins/numbered_files.hpp"
#include "hexflux/plugins/registry.hpp"

namespace hexflux {

namespace {

class Writer final : public Plugin {
public:
    Writer(Section& section, const Problem& /*problem*/, const TimeSettings& time)
        : record_("hexflux/state/" + section.name()),
          schedule_(read_schedule(section, time.start, time)),
          series_(section) {
        if (section.flag("write-gradients"))
            section.refuse("write-gradients", "hexflux does not have this feature of PyFR");
    }

    std::vector<Path> files() const override { return series_.first(); }
    const NamePattern* snapshots() const override { return series_.names(); }
    double next_stop(double time) const override { return schedule_.after(time); }
    bool due(const Stepper& stepper) const override {
        return schedule_.includes(stepper.time()) || stepper.finished();
    }

    std::int64_t snapshot_count(double start, double end) const override {
        return snapshots()->varies() ? 1 + static_cast<std::int64_t>(
                                               std::ceil((end - start) / schedule_.interval - 1e-9))
                                     : 1;
    }

    void start(RunContext& run, const RunState& saved) override {
        const auto* record = saved.find(record_, 1);
        series_.start(run.comm(), record != nullptr ? static_cast<std::int64_t>((*record)[0]) : 0);
    }

    void observe(RunContext& run) override {
        run.write_snapshot(series_.next(run.comm(), run.stepper.time()));
    }
    void save(RunState& state) override {
        state.records[record_] = {static_cast<double>(series_.count())};
    }

private:
    std::string record_;
    Schedule schedule_;
    NumberedFiles series_;
};

}  // namespace

const PluginType& writer_plugin() {
    static const PluginType type{
        {"soln-plugin-writer", "Snapshots at tstart, every dt-out after it, and at tend.",
         with_series_keys({Key::number("dt-out", "The time between snapshots.").above(0),
                           Key::flag("write-gradients", "Only false.").defaults_to("false")})},
        read_plugin<Writer>};
    return type;
}

}  // namespace hexflux
