#include <deque>
#include <future>

#include "hexflux/config/number_lists.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/drawing/flat_view.hpp"
#include "hexflux/drawing/scene.hpp"
#include "hexflux/mesh/zones.hpp"
#include "hexflux/plugins/registry.hpp"
#include "hexflux/plugins/turning_zones.hpp"
#include "hexflux/reference/placements.hpp"
#include "hexflux/sampling/field_values.hpp"

namespace hexflux {
namespace {

// The run waits only when this many pictures are being drawn.
constexpr size_t kMostDrawings = 4;

PictureOptions read_picture_options(Section& section) {
    PictureOptions options{.plane = section.text("plane"),
                           .view = section.text("view"),
                           .up = section.text("up"),
                           .colours = section.text("colours"),
                           .pixels = section.integer("pixels"),
                           .shows_mesh = section.flag("mesh")};
    const auto numbers = [&](std::string_view key) {
        std::string text = section.text(key);
        if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
        std::vector<double> values;
        section.blaming(key, [&] { values = evaluate_list(text, section.scope()); });
        return values;
    };
    options.window = numbers("window");
    options.range = numbers("range");
    if (!options.range.empty() &&
        !(options.range.size() == 2 && options.range[0] < options.range[1]))
        section.refuse("range", "it must be LOW, HIGH, increasing");
    return options;
}

/// The ranks paint the pixels between two steps. Python then colours them while the run goes on.
class Picture final : public Plugin {
public:
    Picture(Section& section, const Problem& problem, const TimeSettings& time)
        : place_(section.place()),
          record_("hexflux/state/" + section.name()),
          is_steady_(time.steady.has_value()),
          schedule_(is_steady_ ? Schedule{time.start} : read_schedule(section, time.start, time)),
          options_(read_picture_options(section)),
          iso_(section.text("iso")),
          label_(section.text("field")) {
        if (problem.has_sliding_zones()) sliding_ = problem.frames;
        section.blaming("basename", [&] {
            names_.emplace(section.path("basedir"), section.text("basename"), ".png");
        });
        FieldTable table(problem);
        table.definitions["Mach"] = table.definitions["mach"];
        Scope scope = section.scope();
        scope.variables = field_variable_names(problem.equations());
        scope.definitions = &table.definitions;
        // As in `plot`, a name alone is the field unless that yields to a constant. Here T never
        // does.
        const auto parse = [&](const std::string& text, bool may_name_field) {
            const bool yields =
                contains(table.yielding, text) && text != "T" && text != "temperature";
            const bool is_field = may_name_field && scope.offers(text) && !yields;
            if (!is_field) section.warn_of_hidden("", text, scope);
            Expression field = parse_expression(
                text, is_field ? Scope{nullptr, scope.variables, scope.definitions} : scope);
            const auto is_component = [&](const std::string& word) {
                return contains(table.components, word) || word.starts_with("grad_") ||
                       contains({"x", "y", "z", "u", "v", "w"}, word);
            };
            if (!sliding_ || std::ranges::none_of(words_and_symbols(text), is_component))
                return field;
            if (!sliding_->are_coaxial())
                throw InputError(
                    "a component cannot be drawn during a run whose zones turn about different "
                    "axes");
            return in_fixed_axes(field, problem);
        };
        section.blaming("field", [&] {
            const Names sides = split(label_, '=');
            if (sides.size() == 2) label_ = sides[0];
            expressions_.push_back(sides.size() == 2 ? parse(sides[1], false)
                                                     : parse(label_, true));
        });
        if (iso_.empty()) {
            section.blaming(
                "plane", [&] { plane_ = plane_to_draw(options_, problem.dims, section.scope()); });
            section.blaming("window", [&] { require_flat_window(options_.window); });
            return;
        }
        section.blaming("iso", [&] {
            const Names sides = split(iso_, '=');
            if (problem.dims == 2 || !options_.plane.empty())
                throw InputError("it is for a 3D mesh, and cannot go with plane");
            if (sides.size() != 2) throw InputError("it must be FIELD=VALUE, such as Q=0.5");
            expressions_.push_back(compose("field - level", {{"field", parse(sides[0], true)},
                                                             {"level", parse(sides[1], false)}}));
            Camera{options_};
        });
    }

    PluginTraits traits() const override {
        return {
            .other_file = names_ ? std::optional(names_->path(schedule_.origin, 0)) : std::nullopt,
            .depends_on_time = !sliding_ && any_uses(expressions_, kTimeVariable)};
    }
    double next_stop(double time) const override { return schedule_.after(time); }
    bool due(const RunStatus& status) const override {
        return !status.steady && schedule_.includes(status.time);
    }

    void survey(const Communicator& comm, const Mesh& mesh) override {
        find_elements(comm, mesh);
        if (section_ ? section_->is_empty() : !comm.any(!elements_.empty()))
            throw InputError("{}: no part of the mesh is in the picture's {}", place_,
                             plane_ ? "plane" : "window");
    }

    void compile(System& system) override {
        values_.emplace(system.flow(), elements_, expressions_);
    }

    // With another dt-out, the names to come may be those of pictures from before the restart.
    void start(RunContext& run, const RunState& saved) override {
        const auto* record = saved.find(record_, 2);
        if (run.restarted && (record == nullptr || *record != numbering()))
            reason_to_clear_ = Backups::Reason::in_the_way;
    }

    void save(RunState& state, ElementFields& /*fields*/) override {
        state.records[record_] = numbering();
    }

    void observe(RunContext& run) override {
        const double time = run.status.time;
        if (sliding_) {
            section_.reset();
            placed_ = with_zones_placed(run.system.blocks().mesh, placements_at(*sliding_, time));
            const std::vector<int> before = elements_;
            find_elements(run.comm(), *placed_);
            if (run.comm().any(elements_ != before)) compile(run.system);
        }
        values_->update(time);
        Image image = iso_.empty() ? paint_plane(run) : paint_scene(run);
        if (!run.comm().is_root()) return;
        await_drawings(kMostDrawings - 1);
        const std::int64_t count = std::llround((time - schedule_.origin) / schedule_.interval);
        try {
            const Path path = claim_name(time, count, run.backups);
            // Under one name, the latest picture is what is wanted.
            if (names_->varies() || !has_drawn_) run.backups.move_aside(path, reason_to_clear_);
            if (!has_drawn_ && !is_steady_) move_aside_frames_after(count, run.backups);
            if (!names_->varies()) await_drawings(0);
            if (!has_drawn_) run.backups.report();
            has_drawn_ = true;
            drawings_.push_back(std::async(std::launch::async, [=, this, image = std::move(image)] {
                ImageWriter writer(path, options_, label_);
                writer.add(image, is_steady_ ? label_ : fmt::format("t = {:.6g}", time));
                writer.draw(true);
            }));
        } catch (const std::exception& error) {
            report_failure(error);
        }
    }

    void finish() override {
        await_drawings(0);
        if (failures_ > 1) warn("{}: {} pictures were not drawn", place_, failures_);
    }

private:
    void find_elements(const Communicator& comm, const Mesh& mesh) {
        view_.reset();
        elements_ =
            iso_.empty()
                ? section_.emplace(comm, mesh, mesh.all_elements(), plane_).pieces[0].elements
                : Scene(mesh, options_).visible(mesh.all_elements());
    }

    PlaceValues values_of(size_t expression) const {
        return [=, this](const auto& places) { return values_->at(expression, places); };
    }

    std::vector<double> numbering() const { return {schedule_.origin, schedule_.interval}; }

    double time_of(std::int64_t count) const {
        return schedule_.origin + static_cast<double>(count) * schedule_.interval;
    }

    // The name does not depend on the files, so a restart does not take an earlier picture's name.
    Path name_at(double time, std::int64_t count) const {
        const Path path = names_->path(time, count);
        const bool repeats =
            names_->varies() && count > 0 && path == names_->path(time_of(count - 1), count - 1);
        return repeats ? NamePattern::distinguished(path, count) : path;
    }

    // Another section's pattern may give the same name by chance.
    Path claim_name(double time, std::int64_t count, Backups& backups) {
        if (has_drawn_ && !names_->varies()) return last_name_;
        const Path wanted = names_->path(time, count);
        Path path = name_at(time, count);
        while (!backups.claim(path)) path = NamePattern::distinguished(path, count);
        if (path != wanted && !std::exchange(has_warned_of_name_, true))
            warn(
                "{}: {} is taken, so the picture goes to {}, and later ones likewise; give "
                "basename more digits, or another name",
                place_, wanted.string(), path.string());
        return last_name_ = path;
    }

    // The frames of an earlier, longer run would end up in this run's movie.
    void move_aside_frames_after(std::int64_t count, Backups& backups) const {
        while (true) {
            ++count;
            const Path later = name_at(time_of(count), count);
            if (!is_regular_file(later) || backups.is_claimed(later)) return;
            backups.move_aside(later, reason_to_clear_);
        }
    }

    Image paint_plane(RunContext& run) {
        if (!view_) view_ = FlatView::of_plane(*section_, options_);
        return view_->paint(run.comm(), values_of(0));
    }

    Image paint_scene(RunContext& run) {
        const Blocks& blocks = run.system.blocks();
        // Beyond the solution points, a polynomial may stray by about its range at them.
        std::vector<int> crossed = elements_;
        std::erase_if(crossed, [&](int element) {
            const auto [least, most] = std::ranges::minmax(values_->in_element(1, element));
            return least > most - least || most < least - most;
        });
        Scene scene(placed_ ? *placed_ : blocks.mesh, options_);
        scene.add_iso_surface(crossed, blocks.problem.order, values_of(1), values_of(0));
        scene.add_faces(wall_patches(blocks.mesh, blocks.problem, elements_), {}, true);
        Image image = scene.paint(run.comm(), scene.fitted_grid(run.comm()), 2);
        image.caption = ", " + iso_;
        return image;
    }

    // Waits until no more than `left` pictures are being drawn.
    void await_drawings(size_t left) {
        for (; !drawings_.empty(); drawings_.pop_front()) {
            const bool is_done =
                drawings_.front().wait_for(std::chrono::seconds(0)) == std::future_status::ready;
            if (drawings_.size() <= left && !is_done) return;
            try {
                drawings_.front().get();
            } catch (const std::exception& error) {
                report_failure(error);
            }
        }
    }

    void report_failure(const std::exception& error) {
        if (failures_++ == 0) warn("{}: {}. The run goes on", place_, error.what());
    }

    std::string place_;
    std::string record_;
    bool is_steady_;
    Schedule schedule_;
    PictureOptions options_;
    std::string iso_;
    std::string label_;
    std::optional<NamePattern> names_;
    std::optional<Plane> plane_;
    std::vector<Expression> expressions_;  // The colour, and then what is zero on an iso-surface.

    std::optional<Frames> sliding_;
    std::optional<Mesh> placed_;  // Where sliding zones are at the last picture's time.
    std::vector<int> elements_;
    std::optional<PlaneSection> section_;
    std::optional<FlatView> view_;
    std::optional<FieldValues> values_;
    Backups::Reason reason_to_clear_ = Backups::Reason::replaced;
    Path last_name_;
    bool has_drawn_ = false;
    bool has_warned_of_name_ = false;
    int failures_ = 0;
    std::deque<std::future<void>> drawings_;  // Declared last, to end before the members they use.
};

}  // namespace

const PluginType& picture_plugin() {
    static const PluginType type{
        {"soln-plugin-picture",
         "[Pictures](../guides/pictures.md#during-a-run) of a plane or an iso-surface, at tstart "
         "and every "
         "dt-out after it. One that cannot be drawn gives a warning, and the run goes on.",
         {Key::number(
              "dt-out",
              "The time between pictures. A steady run needs none, and draws its last state.")
              .above(0),
          Key::text("basedir", "The files' folder, which is made if need be.").defaults_to("."),
          Key::text("basename",
                    "Their name, with fields for the time and the count: {t:.2f}, {n:03d}."),
          Key::text("field",
                    "What gives the colour: an expression of the [fields](input.md#fields), or "
                    "NAME=EXPRESSION.")
              .defaults_to("mach"),
          Key::text("plane", "In 3D, such as y=0.5; by default the middle of z.").optional(),
          Key::text("iso", "In place of a plane, an iso-surface such as Q=0.5, with the walls.")
              .optional(),
          Key::text("view", "The side from which that is seen, such as -x or -1, 1, 2.").optional(),
          Key::text("up", "Its upward axis; by default y.").optional(),
          Key::text("window",
                    "The part to draw: left, right, bottom, top; or for an iso-surface, x0, x1, "
                    "y0, y1, z0, z1. Without it, each picture of an iso-surface has its own frame.")
              .optional(),
          Key::text("range", "The low and high values. Without it, each picture has its own.")
              .optional(),
          Key::text("colours", "One of matplotlib's colour maps.").defaults_to("viridis"),
          Key::integer("pixels", "Along the longer side.")
              .at_least(200)
              .at_most(6000)
              .defaults_to("1200"),
          Key::flag("mesh", "Whether to draw the elements' edges.").defaults_to("false")}},
        read_plugin<Picture>};
    return type;
}

}  // namespace hexflux
