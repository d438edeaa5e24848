#include "hexflux/config/number_lists.hpp"
#include "hexflux/plugins/numbered_files.hpp"
#include "hexflux/plugins/registry.hpp"
#include "hexflux/sampling/gather.hpp"

namespace hexflux {
namespace {

Schedule read_times(Section& section, const TimeSettings& time) {
    Schedule schedule{time.start};
    if (!section.has("times"))
        return time.steady && !section.has("dt-out") ? schedule
                                                     : read_schedule(section, time.start, time);
    if (section.has("dt-out")) section.refuse("dt-out", "give either dt-out or times");
    section.blaming("times", [&] {
        schedule =
            Schedule::from_list(time.start, parse_times(section.text("times"), section.scope()));
    });
    return schedule;
}

class Writer final : public Plugin {
public:
    Writer(Section& section, const Problem& problem, const TimeSettings& time)
        : record_("hexflux/state/" + section.name()),
          pending_record_("hexflux/state/pending-" + section.name()),
          schedule_(read_times(section, time)),
          series_(section, problem),
          gradients_(section.flag("write-gradients")),
          times_(time.steady ? 1 : 1 + schedule_.count_between(time.start, time.end)) {}

    PluginTraits traits() const override {
        const bool varies = series_.names() != nullptr && series_.names()->varies();
        return {.series = series_.names(),
                .snapshots = series_.is_whole() ? (varies ? times_ : 1) : 0,
                .pending_record = pending_record_};
    }
    double next_stop(double time) const override { return schedule_.after(time); }
    bool due(const RunStatus& status) const override {
        return status.finished || (!status.steady && schedule_.includes(status.time));
    }

    void survey(const Communicator& comm, const Mesh& mesh) override { series_.survey(comm, mesh); }

    void compile(System& system) override {
        if (gradients_ || !series_.is_whole())
            gather_.emplace(system.flow(), series_.elements(), gradients_);
    }

    void start(RunContext& run, const RunState& saved) override {
        const auto* record = saved.find(record_, 1);
        series_.start(run, record != nullptr ? static_cast<std::int64_t>((*record)[0]) : 0);
        status_ = &run.status;
        const bool owes = run.comm().any(run.files != nullptr && owes_file(saved, *run.files));
        if (run.restarted && !owes) written_time_ = saved.time;
    }

    void observe(RunContext& run) override {
        written_time_ = run.status.time;
        series_.write(run, [&] {
            Snapshot snapshot =
                series_.is_whole() ? run.snapshot() : Snapshot{run.snapshot_header()};
            if (gather_) gather(run, snapshot);
            return snapshot;
        });
    }

    void save(RunState& state, ElementFields& /*fields*/) override {
        state.records[record_] = {static_cast<double>(series_.count())};
        // Another writer's snapshot of this time is written first, and the run may stop before
        // ours. Record that ours is still due.
        if (due(*status_) && written_time_ != state.time) state.records[pending_record_] = {1};
    }

private:
    void gather(RunContext& run, Snapshot& snapshot) {
        Names& names = snapshot.header.fields;
        if (gradients_)
            std::ranges::copy(gradient_names(names, snapshot.header.dims()),
                              std::back_inserter(names));
        snapshot.values = gather_->read(run.status.time);
    }

    std::string record_;
    std::string pending_record_;
    Schedule schedule_;
    NumberedFiles series_;
    bool gradients_;
    std::int64_t times_;  // How often it writes, from tstart to tend.
    std::optional<FieldGather> gather_;
    const RunStatus* status_ = nullptr;
    std::optional<double> written_time_;
};

}  // namespace

const PluginType& writer_plugin() {
    static const PluginType type{
        {"soln-plugin-writer",
         "Snapshots at tstart, every dt-out after it, and at tend. One of a region cannot be "
         "restarted from.",
         with_series_keys(
             {Key::number("dt-out",
                          "The time between snapshots. A steady run needs none, and writes only "
                          "its last state.")
                  .above(0)
                  .needed("in time, without `times`"),
              Key::text("times",
                        "In place of dt-out: lists such as [0.5, 2] and range(first, last, count), "
                        "joined by +.")
                  .optional(),
              Key::flag("write-gradients", "Whether to add the conservative variables' gradients.")
                  .defaults_to("false")})},
        read_plugin<Writer>};
    return type;
}

}  // namespace hexflux
