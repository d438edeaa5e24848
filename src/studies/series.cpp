#include "hexflux/studies/series.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

#include "hexflux/core/log.hpp"
#include "hexflux/core/log_file.hpp"
#include "hexflux/run/job.hpp"
#include "hexflux/run/stop_requests.hpp"
#include "hexflux/stepping/steady_settings.hpp"

namespace hexflux {

namespace {

constexpr const char* kPointRecordFile = "point.ini";
constexpr const char* kPointLogFile = "point.log";

/// The working folder, while this lives.
class WorkingFolder {
public:
    WorkingFolder(const Communicator& comm, const Path& folder) {
        comm.together([&] { current_path(folder); });
    }
    WorkingFolder(const WorkingFolder&) = delete;
    WorkingFolder& operator=(const WorkingFolder&) = delete;
    ~WorkingFolder() {
        std::error_code gone;
        current_path(home_, gone);
    }

private:
    Path home_ = std::filesystem::current_path();
};

void require_own_outputs(const Case& setup) {
    for (const auto& plugin : setup.plugins) {
        const PluginTraits traits = plugin->traits();
        for (const Path& path : {traits.history != nullptr ? traits.history->path : Path(),
                                 traits.series != nullptr ? traits.series->path(0, 0) : Path(),
                                 traits.other_file.value_or("")}) {
            if (path.is_absolute() || (!path.empty() && *path.lexically_normal().begin() == ".."))
                throw InputError(
                    "every point would write {}, which is outside its own folder. Give that output "
                    "a relative path; --out moves all the folders",
                    path.string());
        }
    }
}

// A result does not depend on how many more steps were allowed.
std::string digest_of_case(const Case& setup, bool has_result) {
    Faults ignored;
    Ini ini(setup.resolved_config, "", ignored);
    if (has_result) ini.set(time_schema().name, "max-steps", "");
    return digest(setup.mesh.uuid + ini.text());
}

std::string digest_of_equations(const Case& setup) {
    return digest(setup.mesh.uuid + equation_settings(setup.resolved_config));
}

void take_sizes(const Case& setup, SeriesPoint& point) {
    point.is_steady = setup.time.steady.has_value();
    point.order = setup.problem.order;
    point.elements = setup.mesh.total;
    point.points = setup.points();
    point.stream = stream_scales(setup.problem);
}

std::string status_of(const Outcome& outcome) {
    if (outcome.code == ExitCode::checkpointed) return PointRecord::kStopped;
    if (outcome.verdict == Verdict::stalled) return "stalled";
    if (outcome.verdict == Verdict::choked) return PointRecord::kChoked;
    if (outcome.verdict == Verdict::out_of_steps) return "max-steps";
    return is_steady(outcome.verdict) ? PointRecord::kConverged : PointRecord::kFinished;
}

bool is_pending(const SeriesPoint& point) {
    return !point.record || point.record->status == PointRecord::kStopped;
}

// The latest of the nearest earlier points that have a result.
const SeriesPoint* neighbour_of(const SeriesPoint& point, const std::vector<SeriesPoint>& points) {
    const SeriesPoint* best = nullptr;
    int least = std::numeric_limits<int>::max();
    for (const SeriesPoint& other : std::span(points.data(), &point)) {
        if (!other.record || other.record->snapshot.empty()) continue;
        const int distance =
            std::transform_reduce(point.place.begin(), point.place.end(), other.place.begin(), 0,
                                  std::plus{}, [](int a, int b) { return std::abs(a - b); });
        if (distance > least) continue;
        least = distance;
        best = &other;
    }
    return best;
}

void print_point(const SeriesPoint& point, size_t width) {
    const PointRecord& record = point.record.value();
    print_note(
        trim(fmt::format("{:<{}}  {:<10}{:>10}{:>8.1f} s   {}", point.name, width, record.status,
                         counted(record.steps, "step"), record.seconds, describe(point.figures))));
}

}  // namespace

Series::Series(const Communicator& comm, SeriesOptions options)
    : comm_(comm), options_(std::move(options)) {
    const Path& table = options_.run.table;
    if (extension_of(table) != ".csv")
        throw InputError("--out {}: the table's name must end in .csv", table.string());
    drop_repeated_warnings();
    // The working folder is going to change.
    for (const char* name : {"HEXFLUX_CACHE", "HEXFLUX_KERNELS"}) {
        if (const auto folder = environment(name); folder && !folder->empty())
            setenv(name, absolute(Path(*folder)).c_str(), 1);
    }
    comm_.on_root([&] {
        require_writable_folder(folder_of(table));
        const Path lock = folder_of(table) / fmt::format(".hexflux-{}.lock", table.stem().string());
        if (lock_.emplace(absolute(lock)).state() == FileLock::State::held_by_another)
            throw InputError(
                "another job is running and writes {}. Wait for it to end, or give this one "
                "another --out",
                table.string());
    });
}

RunOptions Series::options_for(const SeriesPoint& point) const {
    RunOptions options = options_.run;
    options.mesh = absolute(point.mesh);
    options.split = point.split;
    options.stop_file = absolute(options.stop_file);
    std::ranges::copy(point.overrides, std::back_inserter(options.overrides));
    return options;
}

Case Series::read(const SeriesPoint& point, const Names& varied) const {
    RunOptions options = options_for(point);
    options.varied_keys = varied;
    Case setup = read_case(comm_, options, nullptr);
    require_own_outputs(setup);
    return setup;
}

// A point whose settings have changed is pending again, and goes on from its own snapshot if its
// equations have not.
void Series::recall(SeriesPoint& point) const {
    std::string text;
    comm_.on_root([&] {
        if (const Path file = folder_for(point) / kPointRecordFile; exists(file))
            text = read_file(file);
    });
    comm_.broadcast(text);
    std::optional<PointRecord> record = PointRecord::parse(text);
    // Input that was bad has no digests, and is tried again.
    if (!record || record->equations_digest.empty()) return;
    const Case setup = read(point);
    take_sizes(setup, point);
    if (record->case_digest != digest_of_case(setup, record->has_result())) {
        note("{}: its mesh or its settings have changed, so it runs again", point.name);
        if (record->equations_digest != digest_of_equations(setup)) return;
        record->status = PointRecord::kStopped;
        record->snapshot.clear();
        record->figures.clear();
    }
    point.record = std::move(record);
    read_figures(point, histories_of(setup));
}

void Series::save(const SeriesPoint& point) const {
    comm_.on_root(
        [&] { write_file(folder_for(point) / kPointRecordFile, point.record.value().text()); });
}

void Series::read_figures(SeriesPoint& point, const std::vector<HistorySettings>& histories) const {
    comm_.on_root([&] {
        point.figures = point.record.value().figures;
        if (point.record->has_result())
            add_history_figures(histories, folder_for(point), options_.figures, point.figures);
    });
}

void Series::attempt(SeriesPoint& point, const SeriesPoint* neighbour, Restart::Use start) const {
    const Stopwatch clock;
    RunOptions options = options_for(point);
    if (options.walltime) *options.walltime -= program_clock().seconds();
    options.resume = point.record && point.record->status == PointRecord::kStopped;
    PointRecord& record = point.record ? *point.record : point.record.emplace();
    record.status = PointRecord::kStopped;
    const Path folder = absolute(folder_for(point));
    std::vector<HistorySettings> histories;
    {
        std::optional<LogFile> log;
        comm_.on_root([&] {
            require_writable_folder(folder);
            log.emplace(folder / kPointLogFile, point.name);
        });
        try {
            // Inputs are found from the folder that the command was given in.
            Case setup = read(point);
            if (setup.time.steady) setup.time.steady->polishes = start == Restart::Use::coarser;
            take_sizes(setup, point);
            histories = histories_of(setup);
            const std::string digest_with_result = digest_of_case(setup, true);
            record.case_digest = digest_of_case(setup, false);
            record.equations_digest = digest_of_equations(setup);
            // A flow in time depends on its initial state, and so does a closed domain's mass.
            if (!setup.time.steady || is_closed(setup.problem)) neighbour = nullptr;
            record.began_afresh = record.began_afresh || neighbour == nullptr;
            std::optional<Restart> guess;
            if (!record.began_afresh) {
                guess = open_restart(
                    comm_, absolute(folder_for(*neighbour) / neighbour->record.value().snapshot));
                guess->use = start;
                guess->stream = neighbour->stream;
                if (neighbour->mesh != point.mesh) options.old_mesh = absolute(neighbour->mesh);
            }
            save(point);
            const WorkingFolder inside(comm_, folder);
            const Outcome outcome = run_job(comm_, options, setup, std::move(guess), clock);
            record.status = status_of(outcome);
            record.steps += outcome.steps;
            record.figures = outcome.figures;
            record.snapshot = outcome.snapshot.string();
            if (record.has_result()) record.case_digest = digest_with_result;
        } catch (const Error& error) {
            if (error.code() != ExitCode::blow_up && error.code() != ExitCode::bad_input) throw;
            print_warning(error.what());
            record.status = error.code() == ExitCode::blow_up ? "blew-up" : "bad-input";
            if (error.code() == ExitCode::bad_input) record.equations_digest.clear();
        }
    }
    record.seconds += clock.seconds();
    save(point);
    read_figures(point, histories);
}

void Series::solve(SeriesPoint& point, const SeriesPoint* neighbour, Restart::Use start) const {
    attempt(point, neighbour, start);
    const PointRecord& record = point.record.value();
    if (record.has_result() || is_pending(point) || record.status == PointRecord::kChoked ||
        record.began_afresh || point.order == 0)
        return;
    note("{}: {} from {}, so it starts again from the initial conditions", point.name,
         record.status, neighbour->name);
    attempt(point, nullptr, start);
}

// The first table moves aside an earlier one, unless a resumed job has all of that one's rows.
void Series::write_table(const std::string& text) {
    const Path& table = options_.run.table;
    if (!std::exchange(has_written_, true) && is_regular_file(table)) {
        const std::vector<std::string_view> lines = split_lines(text);
        const std::string earlier = read_file(table);
        const auto is_kept = [&](std::string_view line) {
            return std::ranges::count(lines, line) > 0;
        };
        Backups backups(options_.run.overwrite);
        if (!options_.run.resume || !std::ranges::all_of(split_lines(earlier), is_kept))
            backups.move_aside(table, Backups::Reason::replaced);
        backups.report();
    }
    write_file(table, text);
}

ExitCode Series::run(std::vector<SeriesPoint>& points, Restart::Use start,
                     const Tabulate& tabulate) {
    const auto update_table = [&] { comm_.on_root([&] { write_table(tabulate(points)); }); };
    size_t width = 0;
    for (SeriesPoint& point : points) {
        width = std::max(width, point.name.size());
        if (options_.run.resume) recall(point);
    }
    note("points    {}, each with its outputs and its {} in a folder of {}/", points.size(),
         kPointLogFile, options_.folder().string());
    comm_.on_root([&] { require_writable_folder(options_.folder()); });
    update_table();
    // If this job is resumed, it must not take an earlier one's points for its own.
    comm_.on_root([&] {
        for (const SeriesPoint& point : points) {
            if (!options_.run.resume) remove(folder_for(point) / kPointRecordFile);
        }
    });
    bool is_stopped = false;
    bool has_run = false;
    for (SeriesPoint& point : points) {
        if (is_pending(point)) {
            // A run looks for such requests between its steps, but not after the last.
            is_stopped = has_run && StopRequests(options_.run, program_clock()).poll(comm_, 0);
            if (is_stopped) break;
            solve(point, options_.afresh ? nullptr : neighbour_of(point, points), start);
            has_run = true;
            update_table();
        }
        print_point(point, width);
        is_stopped = is_pending(point);
        if (is_stopped) break;
    }
    note("wrote {}", options_.run.table.string());
    if (is_stopped) {
        note("stopped on request; the same command with --resume goes on from here");
        return ExitCode::checkpointed;
    }
    Names failed;
    for (const SeriesPoint& point : points) {
        if (!point.record.value().has_result()) failed.push_back(point.name);
    }
    if (failed.empty()) return ExitCode::success;
    warn("there is no result for {}; {} in each folder says why", abridged(failed), kPointLogFile);
    return ExitCode::not_converged;
}

}  // namespace hexflux
