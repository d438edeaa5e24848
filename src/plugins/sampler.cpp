#include "hexflux/core/log.hpp"
#include "hexflux/core/number_table.hpp"
#include "hexflux/parallel/route.hpp"
#include "hexflux/plugins/probes.hpp"
#include "hexflux/plugins/registry.hpp"

namespace hexflux {

namespace {

constexpr size_t kMostPoints = 1'000'000;

// Of the nearest element's size. A mesh's wall only approximates the true one.
constexpr double kSnappingDistance = 0.01;

std::vector<Vec> points_in_file(const Path& file, int dims) {
    const NumberTable table = parse_number_table(read_file(file), file.string());
    if (std::ssize(table.columns) != dims)
        throw InputError("it has {} columns, and points here have {}", table.columns.size(), dims);
    std::vector<Vec> points(table.lines.size());
    for (size_t i = 0; i < points.size(); ++i) {
        for (int axis = 0; axis < dims; ++axis) points[i][axis] = table.columns[axis][i];
    }
    return points;
}

std::vector<Vec> points_on_line(std::string_view text, int dims) {
    const size_t comma = text.rfind(',');
    const double count = parse_number(text.substr(comma + 1)).value_or(0);
    const bool has_count = count >= 2 && count <= kMostPoints && count == std::floor(count);
    const std::vector<Vec> ends =
        has_count ? parse_points(text.substr(0, comma), dims) : std::vector<Vec>{};
    if (ends.size() != 2)
        throw InputError("it must be two points and then a count, from 2 to {}", kMostPoints);
    std::vector<Vec> points(static_cast<size_t>(count));
    for (size_t i = 0; i < points.size(); ++i)
        points[i] = ends[0] + static_cast<double>(i) / (count - 1) * (ends[1] - ends[0]);
    return points;
}

class Sampler final : public CsvPlugin {
public:
    Sampler(Section& section, const Problem& problem, const TimeSettings& time)
        : CsvPlugin(read_csv_settings(section)),
          dims_(problem.dims),
          gas_(problem.gas),
          place_(section.place()),
          primitive_(section.choice("format") == "primitive"),
          gradients_(section.flag("sample-gradients")) {
        section.choice("file-format");
        if (section.has("dt-out")) {
            schedule_ = read_schedule(section, time.start, time);
        } else {
            interval_ = section.integer("nsteps");
        }
        bool given = false;
        const auto add = [&](const std::string& key, auto read) {
            if (!section.has(key)) return;
            given = true;
            try {
                for (const Vec& point : read()) points_.push_back(point);
                if (points_.size() > kMostPoints)
                    throw InputError("a section may have {} points", kMostPoints);
            } catch (const InputError& error) {
                section.refuse(key, error.what());
            }
        };
        add("samp-pts", [&] { return parse_points(section.text("samp-pts"), dims_); });
        add("samp-file", [&] { return points_in_file(section.input_path("samp-file"), dims_); });
        for (const std::string& key : section.keys_matching("samp-line*"))
            add(key, [&] { return points_on_line(section.text(key), dims_); });
        if (!given) section.refuse_section("needs samp-pts, samp-file or samp-line");
    }

    void survey(const Communicator& comm, const Mesh& mesh) override {
        const std::vector<Location> locations = locate(comm, mesh, points_);
        Faults faults;
        for (size_t i = 0; i < points_.size(); ++i) {
            const std::string point =
                fmt::format("sample point {}, {},", i + 1, format_position(points_[i], dims_));
            if (locations[i].outside > kSnappingDistance) {
                faults.error(place_, point + " is outside the mesh");
            } else if (locations[i].outside > 0) {
                points_[i] = locations[i].position;
                note("{} is just outside the mesh, and is moved to {}", point,
                     format_position(points_[i], dims_));
            }
            if (!locations[i].local) continue;
            local_.push_back(*locations[i].local);
            numbers_.push_back(i);
        }
        faults.report();
        route_.emplace(comm, std::vector<int>(local_.size()));
        numbers_ = route_->forward(numbers_);
    }

    void compile(Solver& solver) override { probes_.emplace(solver, local_, gradients_); }
    double next_stop(double time) const override {
        return schedule_ ? schedule_->after(time) : HUGE_VAL;
    }
    bool due(const Stepper& stepper) const override {
        return schedule_ ? schedule_->includes(stepper.time())
                         : stepper.accepted() % interval_ == 0;
    }

    void observe(RunContext& run) override {
        const size_t rows = probes_->rows();
        const std::vector<double> arrived = route_->forward(
            run.solver.domain().device.read(probes_->sample(run.stepper.time())), rows);
        if (file() == nullptr) return;
        std::vector<std::vector<double>> lines(points_.size());
        for (size_t i = 0; i < numbers_.size(); ++i) {
            std::vector<double>& line = lines[numbers_[i]];
            line.assign(points_[numbers_[i]].begin(), points_[numbers_[i]].begin() + dims_);
            line.insert(line.end(), &arrived[i * rows], &arrived[i * rows] + rows);
            if (primitive_) to_primitive(std::span(line).subspan(dims_));
        }
        for (const std::vector<double>& line : lines) file()->write(run.stepper.time(), line);
        file()->flush();
    }

private:
    void to_primitive(std::span<double> values) const {
        const int variables = dims_ + 2;
        const State w = gas_.primitive(state_at(values.first(variables), dims_, 0), dims_);
        std::copy_n(w.begin(), variables, values.begin());
        for (int d = 0; d < dims_ && gradients_; ++d) {
            const auto slope = [&](int v) -> double& { return values[variables + v * dims_ + d]; };
            double kinetic = 0;
            for (int c = 1; c <= dims_; ++c) {
                kinetic += w[c] * (slope(c) - 0.5 * w[c] * slope(0));
                slope(c) = (slope(c) - w[c] * slope(0)) / w[0];
            }
            slope(dims_ + 1) = (gas_.gamma - 1) * (slope(dims_ + 1) - kinetic);
        }
    }

    Names columns() const override {
        const Names variables = primitive_ ? primitive_names(dims_) : conservative_names(dims_);
        Names names{"t", "x", "y", "z"};
        names.resize(1 + dims_);
        names.insert(names.end(), variables.begin(), variables.end());
        for (const std::string& name : gradients_ ? gradient_names(variables, dims_) : Names{})
            names.push_back(name);
        return names;
    }

    int dims_;
    Gas gas_;
    std::string place_;
    bool primitive_;
    bool gradients_;
    int interval_ = 1;
    std::optional<Schedule> schedule_;
    std::vector<Vec> points_;
    std::vector<ReferencePoint> local_;
    std::vector<size_t> numbers_;  // Of the points in the order that they reach the first rank.
    std::optional<Route> route_;
    std::optional<Probes> probes_;
};

}  // namespace

const PluginType& sampler_plugin() {
    static const PluginType type{
        {"soln-plugin-sampler",
         "The solution at points, a row for each. A point within 1% of an element's size outside "
         "the mesh is moved onto it, with a note.",
         with_csv_keys(
             {Key::integer("nsteps", "Accepted steps between samples; not needed with dt-out.")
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
              Key::choice("format", {"primitive", "conservative"}, "The variables.")
                  .defaults_to("primitive"),
              Key::flag("sample-gradients", "Whether to add their gradients.").defaults_to("false"),
              Key::choice("file-format", {"csv"}, "The file's format.")
                  .lacks({"hdf5"})
                  .defaults_to("csv")},
             1000)},
        read_plugin<Sampler>};
    return type;
}

}  // namespace hexflux
