#pragma once

#include "hexflux/app/report.hpp"
#include "hexflux/app/restart.hpp"
#include "hexflux/core/stopwatch.hpp"
#include "hexflux/solver/power_iteration.hpp"
#include "hexflux/solver/stable_step.hpp"

namespace hexflux {

/// A partitioned case on its device, from its first state to its last. Collective throughout.
class Simulation {
public:
    /// Compiles and tests the kernels, and loads the state. `clock` started with the program.
    Simulation(const Communicator& comm, const RunOptions& options, Case& setup,
               const DeviceInfo& device, std::optional<Restart> restart, const Stopwatch& clock);

    /// Steps to the end, or to a checkpoint. Throws a BlowUpError if it cannot.
    ExitCode run();

private:
    void begin_output();
    Attempt next_attempt(const Stepper& stepper) const;
    void follow_stiffness();
    void step();
    bool step_in_batch();
    void observe();
    SnapshotHeader snapshot_header() const;
    Snapshot snapshot();
    /// Waits until the file is whole. An earlier file that has failed in the background is
    /// reported, and does not cost this one too.
    void write_last_state(const Path& path);
    [[noreturn]] void blow_up(const Attempt& attempt);

    Communicator comm_;
    const RunOptions& options_;
    Case& setup_;
    const Stopwatch& clock_;
    std::optional<Restart> restart_;
    std::optional<Device> device_;
    std::optional<Domain> domain_;
    std::unique_ptr<Solver> solver_;
    std::optional<StiffnessKernel> stiffness_;
    std::optional<PowerIteration> power_iteration_;
    Stepper stepper_;
    Backups backups_;
    Background background_;
    std::unique_ptr<RunContext> context_;
    RunTimes times_;
    double longest_snapshot_ = 0;
    int longest_batch_ = 1;
    Buffer before_batch_;
};

}  // namespace hexflux
