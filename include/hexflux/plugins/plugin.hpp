#pragma once

#include <limits>
#include <memory>

#include "hexflux/config/config.hpp"
#include "hexflux/io/backups.hpp"
#include "hexflux/io/case_files.hpp"
#include "hexflux/io/history_file.hpp"
#include "hexflux/io/name_pattern.hpp"
#include "hexflux/io/snapshot.hpp"
#include "hexflux/parallel/background.hpp"
#include "hexflux/stepping/stepper.hpp"
#include "hexflux/system/system.hpp"

namespace hexflux {

/// The parts of a run that plugins may use.
struct RunContext {
    System& system;
    const RunStatus& status;
    const CaseFiles* files;  ///< On the first rank only.
    Backups& backups;
    Background& background;  ///< For writing files while the run goes on.
    bool restarted;
    ElementFields saved_fields;  ///< From a restart's snapshot, until the plugins have started.
    /// The order that an element had when those fields were saved.
    std::function<int(int element)> saved_order;
    /// Describes the accepted state, without the records that a restart needs.
    std::function<SnapshotHeader()> snapshot_header;
    /// The accepted state, with all that a restart needs. Collective.
    std::function<Snapshot()> snapshot;
    /// Gives the name to write a snapshot under, for one that its section asks for.
    std::function<Path(const Path&)> claim;

    const Communicator& comm() const { return system.blocks().comm; }
};

/// What a plugin writes and needs, which follows from its section alone.
struct PluginTraits {
    const HistorySettings* history = nullptr;
    const NamePattern* series = nullptr;  ///< The names of its .pyfrs files.
    std::optional<Path> other_file = {};  ///< Any other file, or the first of a series of them.
    std::int64_t snapshots = 0;           ///< How many of its files a run can restart from.
    /// A snapshot has this record if the plugin had still to write its own file of that time.
    std::string pending_record = {};
    bool depends_on_time = false;  ///< It evaluates an expression of t on the device.
};

/// A plugin is constructed from its INI section, without a device. All ranks call each method
/// together.
class Plugin {
public:
    virtual ~Plugin() = default;

    virtual PluginTraits traits() const { return {}; }
    /// For `check`, after compile(): notes any large output besides snapshots of so many points.
    virtual void report_output(double /*points*/) const {}

    /// Finds what it needs in this rank's part of the mesh. `check` calls this too.
    virtual void survey(const Communicator& /*comm*/, const Mesh& /*mesh*/) {}

    /// Builds its kernels and allocates all its buffers, in a dry run too. Does not communicate.
    virtual void compile(System& /*system*/) {}

    /// `saved` is a restart's state, and is empty in a fresh run.
    virtual void start(RunContext& /*run*/, const RunState& /*saved*/) {}

    /// Takes up the run on a mesh that has been laid out anew, after survey() and compile().
    /// `saved` and the run's saved fields are from just before.
    virtual void resume(RunContext& /*run*/, const RunState& /*saved*/) {}

    /// The next time after `time` on which a step must land.
    virtual double next_stop(double /*time*/) const {
        return std::numeric_limits<double>::infinity();
    }

    virtual void after_attempt(RunContext& /*run*/, const Attempt& /*attempt*/) {}

    /// Whether observe() should be called for this state. It is asked at the start of a fresh run
    /// and for the end of each accepted step, possibly before that step is taken.
    virtual bool due(const RunStatus& /*status*/) const { return false; }
    virtual void observe(RunContext& /*run*/) {}

    /// Before a snapshot: flushes its files, and records what a restart needs. Any communication
    /// must come before the work that may fail.
    virtual void save(RunState& /*state*/, ElementFields& /*fields*/) {}

    /// After the last step: closes its files. Does not communicate.
    virtual void finish() {}

    /// Whether the run that saved this state stopped before writing this plugin's file of that
    /// time.
    bool owes_file(const RunState& saved, const CaseFiles& files) const {
        const PluginTraits own = traits();
        return saved.records.contains(own.pending_record) &&
               !files.has_file_at(*own.series, saved.time);
    }

    /// Keeps alive the problem that it was constructed with, so that it needs no copy of its own.
    void keep_alive(std::shared_ptr<const Problem> problem) {
        shared_problem_ = std::move(problem);
    }

private:
    std::shared_ptr<const Problem> shared_problem_;
};

/// Reads the output times from the section's dt-out.
Schedule read_schedule(Section& section, double origin, const TimeSettings& time);

struct PluginType {
    SectionSchema schema;
    std::unique_ptr<Plugin> (*read)(Section& section, const Problem& problem,
                                    const TimeSettings& time);
};

template <class P>
std::unique_ptr<Plugin> read_plugin(Section& section, const Problem& problem,
                                    const TimeSettings& time) {
    return std::make_unique<P>(section, problem, time);
}

}  // namespace hexflux
