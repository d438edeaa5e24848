#pragma once

#include "hexflux/core/stopwatch.hpp"
#include "hexflux/report/report.hpp"
#include "hexflux/run/distribution.hpp"
#include "hexflux/run/outcome.hpp"
#include "hexflux/run/solver.hpp"
#include "hexflux/run/steady_adaptation.hpp"
#include "hexflux/run/stop_requests.hpp"
#include "hexflux/setup/restart.hpp"

namespace hexflux {

/// A case on its devices, from its first state to its last. Collective throughout.
class Simulation {
public:
    /// Partitions the case by the ranks' `weights`, compiles and tests the kernels, and loads the
    /// state. Only the first rank has `files`, and `clock` started with the job.
    Simulation(const Communicator& comm, const RunOptions& options, Case& setup,
               const DeviceInfo& device, std::vector<double> weights,
               std::optional<Restart> restart, CaseFiles* files, const Stopwatch& clock);

    /// Steps to the end, or to a checkpoint. Throws a BlowUpError if it cannot.
    Outcome run();

private:
    /// Returns whether it tested the kernels.
    bool load(const ElementValues& state, double time);
    /// What has changed since a restart was saved, besides its case.
    enum class Change { none, levels, orders };
    void start(Restart* from, Change change);
    void load_and_survey();
    /// Releases the solver, and returns all that it held.
    Restart set_aside();
    /// Takes up the run from a state that suits the case's mesh, as that now is.
    void take_up(Restart& state, Change change);
    void review_layout();
    /// Follows a steady run's convergence. Returns the next round's mesh, if there is to be one.
    std::optional<MeshAndFlow> review_errors();
    void move_to(MeshAndFlow next);
    bool must_stop();
    void begin_output();
    void observe();
    void observe(Plugin& plugin);
    void advance();
    /// Returns the snapshot that the run's end needs and no plugin has written, if there is one.
    Path end_output(bool is_stopped);
    /// Gives the name under which to write a snapshot.
    Path claim(const Path& wanted);
    Path special_snapshot(std::string_view kind) const;
    SnapshotHeader snapshot_header() const;
    Snapshot snapshot();
    /// Waits until the file is whole. An earlier file that has failed in the background is
    /// reported, and does not cost this one too.
    void write_last_state(const Path& path);
    [[noreturn]] void blow_up();

    Communicator comm_;
    const RunOptions& options_;
    Case& setup_;
    const Stopwatch& clock_;
    std::optional<Restart> restart_;
    Distribution distribution_;
    std::optional<Device> device_;
    std::optional<Solver> solver_;
    RunStatus status_;  // The plugins refer to this copy, which outlives a change of levels.
    CaseFiles* files_;
    Backups backups_;
    Background background_;
    std::unique_ptr<RunContext> context_;
    RunTimes times_;
    double longest_snapshot_ = 0;
    std::int64_t reviewed_at_ = -1;
    std::optional<SteadyAdaptation> adaptation_;
    std::optional<StopRequests> requests_;
    std::optional<std::string> stop_;
};

}  // namespace hexflux
