#include <cmath>

#include "hexflux/core/log.hpp"
#include "hexflux/plugins/registry.hpp"

namespace hexflux {

namespace {

class Writer final : public Plugin {
public:
    Writer(Section& section, const Problem& /*problem*/, const TimeSettings& time)
        : record_("hexflux/state/" + section.name()),
          schedule_{time.start, section.number("dt-out")} {
        const Path folder = section.path("basedir");
        try {
            names_.emplace(folder, section.text("basename"), ".pyfrs");
        } catch (const InputError& error) {
            section.refuse("basename", error.what());
        }
        if (!schedule_.resolves(time.end))
            section.refuse("dt-out", "it is too small to tell times near tend apart");
        if (section.text("region") != "*")
            section.refuse("region",
                           "hexflux does not have PyFR's regions; it writes the whole mesh");
        if (section.flag("write-gradients"))
            section.refuse("write-gradients", "hexflux does not have this feature of PyFR");
        if (!section.text("post-action").empty())
            section.refuse("post-action", "hexflux does not have this feature of PyFR");
    }

    std::vector<Path> files() const override {
        return names_ ? std::vector{names_->path(0, 0)} : std::vector<Path>{};
    }
    const NamePattern* snapshots() const override { return names_ ? &*names_ : nullptr; }
    double next_stop(double time) const override { return schedule_.after(time); }

    std::int64_t snapshot_count(double start, double end) const override {
        return snapshots()->varies() ? 1 + static_cast<std::int64_t>(
                                               std::ceil((end - start) / schedule_.interval - 1e-9))
                                     : 1;
    }

    void start(RunContext& run, const RunState& saved) override {
        if (const auto* record = saved.find(record_, 1))
            count_ = static_cast<std::int64_t>((*record)[0]);
        // A snapshot from PyFR, or from a run without this writer, does not say how far it had
        // counted.
        run.comm().on_root([&] {
            for (const Path& file : snapshots()->existing())
                count_ = std::max(count_, snapshots()->count_in(file).value_or(-1) + 1);
        });
        run.comm().broadcast(count_);
    }

    bool due(const Stepper& stepper) const override {
        return schedule_.includes(stepper.time()) || stepper.finished();
    }

    void observe(RunContext& run) override {
        const double time = run.stepper.time();

        Path path = snapshots()->path(time, count_);
        if (run.comm().any(run.comm().is_root() && snapshots()->varies() && exists(path))) {
            const Path taken = std::exchange(path, NamePattern::distinguished(path, count_));
            warn("{} is taken, so t = {} goes to {}; give basename more digits", taken.string(),
                 time, path.string());
        }
        ++count_;
        run.write_snapshot(path);
    }

    void save(RunState& state) override { state.records[record_] = {static_cast<double>(count_)}; }

private:
    std::string record_;
    Schedule schedule_;
    std::optional<NamePattern> names_;
    std::int64_t count_ = 0;
};

}  // namespace

const PluginType& writer_plugin() {
    static const PluginType type{
        {"soln-plugin-writer",
         "Snapshots at tstart, every dt-out after it, and at tend.",
         {Key::number("dt-out", "The time between snapshots.").above(0),
          Key::text("basedir", "Their folder, which is made if need be.").defaults_to("."),
          Key::text("basename",
                    "Their name, with fields for the time and the count: {t:.2f}, {n:03d}."),
          Key::text("region", "Only the whole mesh.").defaults_to("*"),
          Key::flag("write-gradients", "Only false.").defaults_to("false"),
          Key::text("post-action", "Not available.").optional(), Key::ignored("post-action-mode"),
          Key::ignored("async-timeout")}},
        read_plugin<Writer>};
    return type;
}

}  // namespace hexflux
