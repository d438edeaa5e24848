#include "hexflux/core/log.hpp"
#include "hexflux/io/points.hpp"
#include "hexflux/parallel/route.hpp"
#include "hexflux/plugins/history_plugin.hpp"
#include "hexflux/plugins/registry.hpp"
#include "hexflux/sampling/probes.hpp"

namespace hexflux {

namespace {

class Sampler final : public HistoryPlugin {
public:
    Sampler(Section& section, const Problem& problem, const TimeSettings& time)
        : HistoryPlugin(read_history_settings(section)),
          dims_(problem.dims),
          gas_(problem.gas),
          scalars_(problem.scalars),
          frame_(problem.frame),
          place_(section.place()),
          primitive_(section.choice("format") == "primitive"),
          gradients_(section.flag("sample-gradients")) {
        if (section.has("dt-out")) {
            if (time.steady)
                section.refuse("dt-out", "no time passes with formulation = steady; give nsteps");
            schedule_ = read_schedule(section, time.start, time);
        } else {
            interval_ = section.integer("nsteps");
        }
        bool given = false;
        const auto add = [&](const std::string& key, auto read) {
            if (!section.has(key)) return;
            given = true;
            section.blaming(key, [&] {
                for (const Vec& point : read()) points_.push_back(point);
                if (points_.size() > kMostPoints)
                    throw InputError("a section may have {} points", kMostPoints);
            });
        };
        add("samp-pts",
            [&] { return parse_points(section.text("samp-pts"), dims_, section.scope()); });
        add("samp-file", [&] { return points_in_file(section.input_path("samp-file"), dims_); });
        for (const std::string& key : section.keys_matching("samp-line*"))
            add(key, [&] { return points_on_line(section.text(key), dims_, section.scope()); });
        if (!given) section.refuse_section("needs samp-pts, samp-file or samp-line");
    }

    void survey(const Communicator& comm, const Mesh& mesh) override {
        // Points that are moved onto the mesh must be sought from the same place each time.
        const bool first = given_points_.empty();
        if (first) given_points_ = points_;
        points_ = given_points_;
        const std::vector<Location> locations = locate_samples(
            comm, mesh, points_, place_, first ? print_note : +[](std::string_view) {});
        local_.clear();
        numbers_.clear();
        for (size_t i = 0; i < points_.size(); ++i) {
            if (!locations[i].place) continue;
            local_.push_back(*locations[i].place);
            numbers_.push_back(i);
        }
        route_.emplace(comm, std::vector<int>(local_.size()));
        numbers_ = route_->forward(numbers_);
    }

    void compile(System& system) override { probes_.emplace(system.flow(), local_, gradients_); }
    double next_stop(double time) const override {
        return schedule_ ? schedule_->after(time) : HUGE_VAL;
    }
    bool due(const RunStatus& status) const override {
        return schedule_ ? schedule_->includes(status.time) : status.passed_multiple(interval_);
    }

    void observe(RunContext& run) override {
        const size_t rows = probes_->rows();
        const std::vector<double> arrived = route_->forward(
            run.system.blocks().device.read(probes_->sample(run.status.time)), rows);
        std::vector<double> values(arrived.size());
        for (size_t i = 0; i < numbers_.size(); ++i) {
            const std::span<double> row = std::span(values).subspan(numbers_[i] * rows, rows);
            std::copy_n(&arrived[i * rows], rows, row.begin());
            if (primitive_) gas_.to_primitives(row, 1, equations(), gradients_);
        }
        record(run.status.time, primitive_ ? with_derived(values, rows) : values);
    }

private:
    bool has_temperature() const { return primitive_ && gas_.gas_constant; }

    Equations equations() const { return {dims_, scalars_}; }

    /// Appends any temperature with its gradient, and any relative velocity, to each point's
    /// `width` primitive values.
    std::vector<double> with_derived(std::span<const double> values, size_t width) const {
        const int energy = equations().energy();
        std::vector<double> longer;
        for (size_t point = 0; point < values.size() / width; ++point) {
            const std::span<const double> row = values.subspan(point * width, width);
            longer.insert(longer.end(), row.begin(), row.end());
            if (has_temperature()) longer.push_back(gas_.temperature(row[0], row[energy]));
            for (int axis = 0; axis < dims_ && has_temperature() && gradients_; ++axis) {
                const int slope = equations().variables() + axis;
                longer.push_back(gas_.temperature_slope(row[0], row[energy], row[slope],
                                                        row[slope + energy * dims_]));
            }
            for (int axis = 0; axis < dims_ && frame_; ++axis)
                longer.push_back(row[1 + axis] - frame_->velocity(points_[point])[axis]);
        }
        return longer;
    }

    HistoryShape shape() const override { return {columns(), points_, static_cast<size_t>(dims_)}; }

    Names columns() const override {
        Names names{"t", "x", "y", "z"};
        names.resize(1 + dims_);
        const auto add = [&](const Names& variables) {
            names.insert(names.end(), variables.begin(), variables.end());
            for (const std::string& name : gradients_ ? gradient_names(variables, dims_) : Names{})
                names.push_back(name);
        };
        add(primitive_ ? equations().primitive_names() : equations().conservative_names());
        if (has_temperature()) add({"T"});
        for (int axis = 0; axis < dims_ && primitive_ && frame_; ++axis)
            names.push_back(fmt::format("{}_rel", "uvw"[axis]));
        return names;
    }

    int dims_;
    Gas gas_;
    std::vector<PassiveScalar> scalars_;
    std::optional<Frame> frame_;
    std::string place_;
    bool primitive_;
    bool gradients_;
    int interval_ = 1;
    std::optional<Schedule> schedule_;
    std::vector<Vec> given_points_;
    std::vector<Vec> points_;
    std::vector<ReferencePoint> local_;
    // The points' indices, in the order that they reach the first rank.
    std::vector<size_t> numbers_;
    std::optional<Route> route_;
    std::optional<Probes> probes_;
};

}  // namespace

const PluginType& sampler_plugin() {
    static const PluginType type{
        {"soln-plugin-sampler",
         "The solution at points, a row for each. A point within 1% of an element's size outside "
         "the mesh is moved onto it, with a note.",
         with_hdf5_keys(with_csv_keys(
             {Key::integer("nsteps", "Accepted steps between samples; not needed with dt-out.")
                  .needed("without `dt-out`")
                  .at_least(1),
              Key::number("dt-out", "The time between samples. Steps land on those times.")
                  .above(0)
                  .optional(),
              Key::text("samp-pts", "Points, such as [(1, 0), (2, 0.5)].").optional(),
              Key::text("samp-file", "A CSV file of more points, sought as a table is.").optional(),
              Key::text("samp-line*",
                        "Evenly spaced points from one end to the other, and their count: (0, 0), "
                        "(1, 0), 11.")
                  .optional(),
              Key::choice("format", {"primitive", "conservative"},
                          "The variables. T follows the primitive ones with gas-constant, and the "
                          "relative velocity with [solver-frame].")
                  .defaults_to("primitive"),
              Key::flag("sample-gradients", "Whether to add their gradients.")
                  .defaults_to("false")},
             1))},
        read_plugin<Sampler>};
    return type;
}

}  // namespace hexflux
