#include "hexflux/report/report.hpp"

#include <algorithm>

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/resource.h>

#include "hexflux/core/log.hpp"
#include "hexflux/core/version.hpp"
#include "hexflux/mesh/orders.hpp"
#include "hexflux/report/steady_report.hpp"
#include "hexflux/survey/mesh_report.hpp"
#include "hexflux/survey/resolution_survey.hpp"
#include "hexflux/survey/wall_survey.hpp"

namespace hexflux {

namespace {

constexpr size_t kMostRanksListed = 64;

void print_for_ranks(const Communicator& comm, const std::string& text) {
    const Names texts = comm.gather(text);
    for (size_t rank = 0; rank < std::min(texts.size(), kMostRanksListed); ++rank)
        note("{:<10}{}", fmt::format("rank {}", rank), texts[rank]);
    if (texts.size() > kMostRanksListed) note("and {} more ranks", texts.size() - kMostRanksListed);
}

void print_stream(const Case& setup) {
    const Problem& problem = setup.problem;
    const Stream& stream = problem.stream.value();
    const double viscosity = problem.gas.viscosity(stream.density, stream.pressure);
    note("stream    Mach {:.6g} along {}, {}; rho {:.6g}, speed {:.6g}, p {:.6g}, T {:.6g}",
         stream.mach, format_position(stream.direction, problem.dims),
         viscosity > 0
             ? fmt::format("Reynolds number {:.6g} on a length of {:.6g}",
                           stream.density * stream.speed * stream.length / viscosity, stream.length)
             : "inviscid",
         stream.density, stream.speed, stream.pressure, stream.temperature);
}

}  // namespace

void print_case(const Case& setup) {
    const Problem& problem = setup.problem;
    note("hexflux {}", version());
    print_mesh(setup.mesh);
    note("solver    {} with {}, {}, {} precision, {} points",
         problem.viscous ? "navier-stokes" : "euler", problem.riemann,
         describe_orders(setup.mesh, problem.order), name_of(problem.precision), setup.points());
    if (const Names methods = problem.stabilisation.names(); !methods.empty())
        note("with      {}", join(methods));
    if (problem.stream) print_stream(setup);
    if (problem.model) note("model     {}", problem.model->name);
    Names scalars;
    for (const PassiveScalar& scalar : problem.passive_scalars()) scalars.push_back(scalar.name);
    if (!scalars.empty()) note("scalars   {}", join(scalars));
    for (int number = 0; number < problem.frames.count(); ++number) {
        const std::optional<Frame>& frame = problem.frames.distinct[number];
        if (!frame) continue;
        Names zones;
        for (size_t zone = 0; zone < problem.frames.of_zones.size(); ++zone) {
            if (problem.frames.of_zones[zone] == number)
                zones.push_back(setup.mesh.zones[zone].name);
        }
        note("frame     {}turns at {:.6g} radians in unit time, about {} through {}",
             zones.empty() ? "" : abridged(zones) + ": ", norm(frame->rotation),
             format_position(frame->axis(), 3), format_position(frame->origin, problem.dims));
    }
    for (const Interface& interface : problem.interfaces)
        note("interface {}: {}, between {} and {}", interface.name, interface.type_name(),
             setup.mesh.boundaries[interface.sides[0]], setup.mesh.boundaries[interface.sides[1]]);
    const TimeSettings& time = setup.time;
    if (time.steady) return note("time      {}", describe_steady(setup));
    note("time      {} from {} to {}, {}",
         time.implicit          ? "implicit " + time.implicit->scheme->name
         : time.most_levels > 0 ? "multirate"
                                : time.scheme->name,
         time.start, time.end,
         time.cfl && time.most_levels > 0 ? "each level near its stable step"
         : time.cfl                       ? fmt::format("{} of the stable step", *time.cfl)
         : time.dt == 0 ? fmt::format("PI control up to dt = {}", time.longest_step)
         : time.control ? fmt::format("PI control from dt = {}", time.dt)
                        : fmt::format("fixed dt = {}", time.dt));
}

void print_ranks(const Blocks& blocks) {
    const auto bytes = static_cast<double>(blocks.device.allocated_bytes());
    const auto points = static_cast<double>(blocks.own_points());
    print_for_ranks(
        blocks.comm,
        fmt::format("{}: {}, {}{}; {}", summary_of(blocks.device.info()),
                    counted(blocks.mesh.size(), "element"), format_bytes(bytes),
                    points > 0 ? fmt::format(" ({:.0f} bytes a point)", bytes / points) : "",
                    blocks.describe_plan()));
}

void print_summary(const Case& setup, System& system, const RunStatus& first, const RunStatus& last,
                   const RunTimes& times) {
    const Communicator& comm = system.blocks().comm;
    const auto evaluations = last.right_hand_sides - first.right_hand_sides;
    const auto accepted_state = [&](int element, std::span<double> values) {
        Block& block = system.blocks().block_of(element);
        std::ranges::copy(block.fields.read(system.state()[block], values.size(), element),
                          values.begin());
    };
    report_walls(comm, setup, accepted_state, last.time);
    report_resolution(comm, setup, accepted_state);
    note("steps     {} accepted, {} rejected, {} right-hand sides", last.accepted - first.accepted,
         last.rejected - first.rejected, evaluations);
    note("seconds   start-up {:.2f}, stepping {:.3f}, snapshots {:.2f}", times.start_up,
         times.stepping, times.snapshots);
    if (setup.adapt && times.layouts > 0)
        note("layouts   {:.2f} seconds of that stepping went on new orders and levels",
             times.layouts);
    const std::vector<double> waits = comm.gather(system.waited_seconds());
    if (comm.size() > 1) note("waiting   {:.2f} seconds, by rank", fmt::join(waits, ", "));
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    note("memory    {} of the host's, on the rank that took most",
         format_bytes(comm.max(1024.0 * static_cast<double>(usage.ru_maxrss))));
    // A batch system often keeps the two streams in separate files.
    if (warnings_printed() > 0) note("warnings  {}, on the standard error", warnings_printed());
    note("speed     {:.4g} GDoF/s", evaluations > 0 ? times.values / times.stepping / 1e9 : 0.0);
}

void print_profile(System& system, const Profile& before, const RunTimes& times) {
    std::string table = fmt::format("profile of the steps\n  {:<42}{:>10}{:>12}{:>10}", "", "calls",
                                    "seconds", "GB/s");
    for (const auto& [name, total] : system.blocks().device.profile()) {
        const ProfileRow earlier = before.contains(name) ? before.at(name) : ProfileRow{};
        if (total.calls == earlier.calls) continue;
        const double seconds = total.seconds - earlier.seconds;
        table +=
            fmt::format("\n  {:<42}{:>10}{:>12.4f}{:>10.1f}", name, total.calls - earlier.calls,
                        seconds, (total.bytes - earlier.bytes) / std::max(seconds, 1e-9) / 1e9);
    }
    for (const auto& [name, seconds] : {std::pair("MPI waits", system.waited_seconds()),
                                        {"plugins", times.plugins},
                                        {"snapshot I/O", times.snapshots}}) {
        table += fmt::format("\n  {:<52}{:>12.4f}", name, seconds);
    }
    print_for_ranks(system.blocks().comm, table);
}

}  // namespace hexflux
