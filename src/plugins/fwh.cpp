#include <fmt/ranges.h>

#include "hexflux/core/log.hpp"
#include "hexflux/core/number_table.hpp"
#include "hexflux/io/points.hpp"
#include "hexflux/plugins/history_plugin.hpp"
#include "hexflux/plugins/line_sound.hpp"
#include "hexflux/plugins/registry.hpp"
#include "hexflux/plugins/sound_enclosure.hpp"
#include "hexflux/plugins/sound_stream.hpp"
#include "hexflux/plugins/surface.hpp"
#include "hexflux/sampling/sound_integral.hpp"

namespace hexflux {
namespace {

constexpr size_t kMostSoundBins = size_t{1} << 24;
constexpr size_t kFewestRowsToTransform = 8;
// Of the area. A surface whose area vectors add up to more than this has a hole.
constexpr double kClosed = 1e-3;

size_t rows_in(const HistorySettings& file) {
    if (!is_regular_file(file.path)) return 0;
    const auto lines = static_cast<size_t>(std::ranges::count(read_file(file.path), '\n'));
    return file.header && lines > 0 ? lines - 1 : lines;
}

double hash_of(const std::vector<double>& numbers) {
    return signed_fraction(hash_bytes(std::as_bytes(std::span(numbers))));
}

// In 2D, the run writes the channels from which the pressure follows at its end.
HistorySettings streamed_history(Section& section, int dims) {
    HistorySettings settings = read_csv_settings(section);
    if (dims == 3 || settings.path.empty()) return settings;
    return {settings.path.replace_extension() += "-channels.csv", "", true,
            settings.flush_interval};
}

bool is_solid(const BoundaryCondition& condition) {
    if (condition.type->has(BoundaryType::kOpen)) return false;
    for (size_t k = 0; k < condition.given.size(); ++k) {
        const Expression& value = condition.given[k];
        if (contains({"u", "v", "w"}, condition.type->given[k].name) &&
            (value.uses(0, kFirstFieldVariable) || value.evaluate() != 0))
            return false;
    }
    return true;
}

class FarFieldSound final : public HistoryPlugin {
public:
    FarFieldSound(Section& section, const Problem& problem, const TimeSettings& time)
        : HistoryPlugin(streamed_history(section, problem.dims)),
          result_(read_csv_settings(section)),
          section_(section.name()),
          problem_(problem),
          surface_(section, problem, ""),
          rules_(read_face_rules(section, problem)),
          stream_(section, problem, time),
          start_(section.number("tstart")),
          interval_(section.number("dt")) {
        const std::string observers = section.text("observer-pts");
        section.blaming("observer-pts", [&] {
            observers_ = parse_points(observers, problem.dims, section.scope());
            if (observers_.empty() && section.has("observer-pts"))
                throw InputError("it has no point");
        });
        if (!Schedule{0, interval_}.resolves(time.end))
            section.refuse("dt", "it is too small to tell times near tend apart");
        if (problem.frames.distinct.back())
            section.refuse_section(
                "cannot be used with [solver-frame]: its surface must be at rest. Give the rotor a "
                "zone of its own, inside the surface");
    }

    PluginTraits traits() const override {
        if (result_.path.empty()) return {};
        const Path& streamed = HistoryPlugin::traits().history->path;
        return {.history = &result_,
                .other_file = problem_.dims == 2 ? std::optional(streamed) : std::nullopt};
    }

    void report_output(double /*points*/) const override { print_stream(); }

    void survey(const Communicator& comm, const Mesh& mesh) override {
        const bool is_first = !paths_;
        stream_.require_wide_inflow(comm, mesh);
        find_sources(comm, mesh);
        paths_.emplace(comm, problem_.dims, stream_.medium(), interval_, sources_, observers_);
        if (paths_->bins() > kMostSoundBins)
            throw InputError(
                "{}: sound takes {} times dt to cross this surface, which is too many for {}; "
                "raise dt",
                surface_.place(), paths_->window, counted(std::ssize(observers_), "observer"));
        if (const std::optional<Vec> inside = enclosed_observer(comm, mesh, sources_, *paths_))
            throw InputError(
                "{}: the observer at {} is on or inside the surface, or a periodic copy of it, "
                "where [{}] gives no sound",
                surface_.place(), format_position(*inside, problem_.dims), section_);
        bool is_open = norm(paths_->area_vector) > kClosed * paths_->area;
        for (int b = 0; b < std::ssize(problem_.boundaries) && !is_open; ++b)
            is_open = problem_.boundaries[b].type->has(BoundaryType::kOpen) &&
                      surface_.region_reaches(comm, mesh, b);
        if (is_first && is_open)
            warn(
                "{}: the surface of [{}] is not closed, or its region reaches an open boundary, so "
                "some of the sound is not heard",
                surface_.place(), section_);
    }

    void compile(System& system) override { integral_.emplace(system.flow(), sources_, *paths_); }

    void start(RunContext& run, const RunState& saved) override {
        print_stream();
        const bool is_restored = restore(saved);
        if (!is_restored && saved.records.contains(record_name()))
            warn("[{}] has {} than in the snapshot, so it starts afresh", section_, changes(saved));
        if (result_.path.empty()) return;
        const HistorySettings& streamed = *HistoryPlugin::traits().history;
        // Rows have the observers' times, so only the snapshot's last one tells which are later
        // than its start. Without that, they may all be earlier.
        const std::optional<double> last_row = is_restored ? saved_last_row(saved) : std::nullopt;
        const auto keep = [&](const HistorySettings& file) {
            if (rows_in(file) > 0) run.backups.move_aside(file.path, Backups::Reason::in_the_way);
        };
        run.comm().on_root([&] {
            if (run.restarted && !last_row) keep(streamed);
        });
        HistoryPlugin::start(run, last_row ? saved : RunState{saved.time});
        if (problem_.dims == 3) return;
        // The result will be written anew from the channels, so it must hold nothing that they
        // lack.
        run.comm().on_root([&] {
            if (!run.restarted) {
                run.backups.move_aside(result_.path, Backups::Reason::replaced);
            } else if (!last_row || csv()->last_row() != last_row) {
                keep(result_);
            } else if (rows_in(result_) > rows_in(streamed)) {
                run.backups.keep_copy(result_.path, Backups::Reason::replaced);
            }
        });
    }

    void resume(RunContext& /*run*/, const RunState& saved) override { restore(saved); }

    // At the step that is nearest to dt after the last sample. No step is shortened for it.
    bool due(const RunStatus& status) const override {
        const std::optional<double> last = integral_->last_time();
        if (!last) return status.time >= start_;
        return status.time - *last >= interval_ - 0.5 * std::min(interval_, status.dt);
    }

    void observe(RunContext& run) override {
        const double time = run.status.time;
        if (const auto last = integral_->last_time();
            last && time - *last > 2.01 * interval_ && !std::exchange(has_warned_of_steps_, true))
            warn(
                "[{}] can sample only between steps, which are {:.3g} apart, so it hears lower "
                "frequencies than dt would",
                section_, time - *last);
        std::string rows;
        integral_->sample(time, [&](size_t observer, double when,
                                    std::span<const double> channels) {
            if (csv() == nullptr) return;
            rows += problem_.dims == 3
                        ? pressure_row(observer, when, channels[0])
                        : fmt::format("{:.15g},{},{}\n", when, observer, fmt::join(channels, ","));
        });
        if (!rows.empty()) csv()->append(rows);
    }

    void save(RunState& state, ElementFields& fields) override {
        std::vector<double>& record = state.records[record_name()] = {signature()};
        integral_->save(record);
        std::vector<double>& hashes = state.records[settings_record_name()];
        for (const auto& [name, numbers] : settings()) hashes.push_back(hash_of(numbers));
        HistoryPlugin::save(state, fields);
    }

    void finish() override {
        HistoryPlugin::finish();
        if (!integral_->has_reached_all())
            warn(
                "[{}] has no rows yet for some observers: from tstart, it needs a time of {:.3g} "
                "for sound to cross the surface",
                section_, static_cast<double>(paths_->window + SoundIntegral::kKept) * interval_);
        if (csv() != nullptr && problem_.dims == 2)
            write_line_sound(HistoryPlugin::traits().history->path);
    }

private:
    std::string record_name() const { return "hexflux/state/" + section_; }

    std::string settings_record_name() const { return "hexflux/state/settings-" + section_; }

    void print_stream() const { note("sound     [{}] has {}", section_, stream_.describe()); }

    std::vector<double> observers_coordinates() const {
        std::vector<double> numbers;
        for (const Vec& v : observers_) numbers.insert(numbers.end(), v.begin(), v.end());
        return numbers;
    }

    double signature() const {
        const Medium& medium = stream_.medium();
        std::vector<double> meaning{interval_, medium.density, medium.pressure, paths_->area};
        for (const Vec& v : {medium.velocity, paths_->centre})
            meaning.insert(meaning.end(), v.begin(), v.end());
        std::ranges::copy(observers_coordinates(), std::back_inserter(meaning));
        return hash_of(meaning);
    }

    // What the sound on its way depends on besides the surface, each with the words for a change.
    std::vector<std::pair<std::string, std::vector<double>>> settings() const {
        const auto& [density, pressure, sound_speed, velocity] = stream_.medium();
        return {{"another order", {static_cast<double>(problem_.order)}},
                {"another dt", {interval_}},
                {"another stream", {density, pressure, velocity[0], velocity[1], velocity[2]}},
                {"other observers", observers_coordinates()}};
    }

    std::string changes(const RunState& saved) const {
        const auto now = settings();
        const auto* hashes = saved.find(settings_record_name(), now.size());
        if (hashes == nullptr) return "another surface, order, stream, dt or observers";
        Names changed;
        for (size_t i = 0; i < now.size(); ++i) {
            if (hash_of(now[i].second) != (*hashes)[i]) changed.push_back(now[i].first);
        }
        return changed.empty() ? "another surface, or other points on it," : join(changed, " and ");
    }

    bool restore(const RunState& saved) {
        const auto record = saved.records.find(record_name());
        return record != saved.records.end() && !record->second.empty() &&
               record->second[0] == signature() &&
               integral_->restore(std::span(record->second).subspan(1));
    }

    // A wall faces the fluid. An open boundary faces away from what it encloses.
    void find_sources(const Communicator& comm, const Mesh& mesh) {
        const auto points =
            surface_.points(comm, mesh, [&](const Shape& face, int /*order*/, int /*boundary*/) {
                return rules_.has(face) ? rules_[face] : surface_.default_rule(face);
            });
        if (comm.any(std::ranges::any_of(points, [&](const MeshSurface::Point& point) {
                return problem_.frame_in(mesh.zone_of(point.place.element)).has_value();
            })))
            throw InputError(
                "{}: the surface of [{}] must be in zones at rest. Put it round those that turn",
                surface_.place(), section_);
        ExactSum enclosed;
        for (const MeshSurface::Point& point : points)
            enclosed.add(dot(point.position, point.area.vector));
        const bool is_hole = comm.sum(enclosed) < 0;
        sources_.clear();
        for (const auto& [place, position, area, boundary] : points) {
            SoundSource& source = sources_.emplace_back(SoundSource{place, position, area.vector});
            if (boundary < 0) continue;
            const BoundaryCondition& condition = problem_.boundaries[boundary];
            if (is_hole || condition.type->is_wall()) source.area = -1 * source.area;
            source.is_solid = is_solid(condition);
            source.is_viscous = condition.type->has(BoundaryType::kNoSlip) && !condition.wall_model;
        }
    }

    Names pressure_columns() const {
        return problem_.dims == 2 ? Names{"t", "x", "y", "mag"} : Names{"t", "x", "y", "z", "mag"};
    }

    std::string pressure_row(size_t observer, double time, double pressure) const {
        return fmt::format("{:.15g},{},{}\n", time,
                           fmt::join(std::span(observers_[observer]).first(problem_.dims), ","),
                           pressure);
    }

    Names columns() const override {
        if (problem_.dims == 3) return pressure_columns();
        Names names{"t", "observer"};
        for (int k = 0; k < paths_->channels(); ++k)
            names.push_back(fmt::format("{}{}", "ab"[k % 2], k / 2));
        return names;
    }

    // The rows are at the observers' times, which are ahead of the run's.
    Continuation continuation(double /*time*/) const override {
        return {.time = HUGE_VAL, .ends_at_last_row = true};
    }

    void write_line_sound(const Path& streamed) const {
        const std::string text = read_file(streamed);
        const NumberTable table = std::ranges::count(text, '\n') > 1
                                      ? parse_number_table(text, streamed.string())
                                      : NumberTable{};
        std::map<double, std::vector<size_t>> rows_of;
        for (size_t row = 0; row < table.lines.size(); ++row)
            rows_of[table.columns[1][row]].push_back(row);
        std::vector<std::string> lines(table.lines.size());
        for (size_t observer = 0; observer < observers_.size(); ++observer) {
            const std::vector<size_t>& rows = rows_of[static_cast<double>(observer)];
            if (rows.size() < kFewestRowsToTransform) continue;
            std::vector<std::vector<double>> channels(paths_->channels());
            for (size_t k = 0; k < channels.size(); ++k) {
                for (const size_t row : rows) channels[k].push_back(table.columns.at(2 + k)[row]);
            }
            const std::vector<double> pressures = line_sound(*paths_, observer, channels);
            for (size_t i = 0; i < rows.size(); ++i)
                lines[rows[i]] = pressure_row(observer, table.columns[0][rows[i]], pressures[i]);
        }
        write_file(result_.path,
                   (result_.header ? csv_header(pressure_columns()) : "") + join(lines, ""));
    }

    HistorySettings result_;
    std::string section_;
    const Problem& problem_;
    MeshSurface surface_;
    PerShape<PointSet> rules_;
    SoundStream stream_;
    double start_;
    double interval_;
    std::vector<Vec> observers_;

    std::vector<SoundSource> sources_;
    std::optional<SoundPaths> paths_;
    std::optional<SoundIntegral> integral_;
    bool has_warned_of_steps_ = false;
};

}  // namespace

const PluginType& fwh_plugin() {
    static const PluginType type{
        {"soln-plugin-fwh",
         "[Far-field sound](../guides/sound.md), by the Ffowcs Williams–Hawkings equation: each "
         "observer's "
         "pressure less the stream's, at the observer's own time.",
         with_quadrature_keys(
             with_csv_keys(
                 {Key::text("surface", kSurfaceHelp),
                  Key::text("observer-pts",
                            "Points outside the surface, such as [(0, 50), (30, 40)]."),
                  Key::number("dt", "The time between rows. A period needs eight or more.")
                      .above(0),
                  Key::number("tstart", "When sampling starts, if after the run does.")
                      .defaults_to("0"),
                  Key::number("rho", "The stream's density; by default the far field's.")
                      .needed("without a far field")
                      .above(0),
                  Key::number("u", "Its velocity, likewise, or else 0.").optional(),
                  Key::number("v", "Likewise.").optional(),
                  Key::number("w", "Likewise, in 3D.").optional(),
                  Key::number("p", "Its pressure; by default the far field's.")
                      .needed("without a far field")
                      .above(0),
                  Key::ignored("c")},
                 1),
             "The degree of the rule on each face; 0 takes order + 2 Gauss points along each "
             "axis.")},
        read_plugin<FarFieldSound>};
    return type;
}

}  // namespace hexflux
