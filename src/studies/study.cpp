#include "hexflux/studies/study.hpp"

#include <algorithm>

#include "hexflux/core/log.hpp"
#include "hexflux/mesh/edit/resample.hpp"
#include "hexflux/mesh/formats/nodal_pyfrm.hpp"
#include "hexflux/mesh/mesh_file.hpp"
#include "hexflux/report/report.hpp"
#include "hexflux/signals/error_estimate.hpp"
#include "hexflux/stepping/steady_settings.hpp"
#include "hexflux/studies/series_table.hpp"
#include "hexflux/studies/value_list.hpp"

namespace hexflux {

namespace {

constexpr double kMostHalvedElements = 1e9;

struct StudiedFlow {
    int dims;
    bool has_kinks;  ///< As a shock has, or the edge of a turbulence model's boundary layer.
};

// Order 1 has straight sides, so it does not converge along with the rest.
std::vector<int> orders_about(int order) {
    const int lowest = std::min(order <= 2 ? order : order - 1, kHighestOrder - 2);
    return {lowest, lowest + 1, lowest + 2};
}

std::vector<int> parse_orders(const std::string& text) {
    const bool lacks_step =
        std::ranges::count(text, ':') == 1 && text.find(',') == std::string::npos;
    std::vector<int> orders;
    for (const std::string& value : parse_value_list(lacks_step ? text + ":1" : text).values) {
        const double order = parse_number(value).value_or(0);
        if (!(order >= 1 && order <= kHighestOrder) || order != std::floor(order))
            throw InputError("'{}' is not an order from 1 to {}", excerpt(value), kHighestOrder);
        orders.push_back(static_cast<int>(order));
    }
    if (orders.size() < 2 ||
        std::ranges::adjacent_find(orders, std::greater_equal{}) != orders.end())
        throw InputError("give two or more rising orders, such as 2:5 or 2,3,4");
    return orders;
}

SeriesPoint level_at(int order, std::string name, const Path& mesh, std::int64_t elements,
                     bool split) {
    return {std::move(name),
            {std::to_string(order), std::to_string(elements)},
            {},
            mesh,
            split,
            {fmt::format("solver.order={}", order)}};
}

std::vector<SeriesPoint> rising_orders(const Case& setup, const Refinement& refinement) {
    std::vector<SeriesPoint> levels;
    const std::string& text = refinement.orders;
    for (const int order : text.empty()
                               ? orders_about(setup.problem.order)
                               : blaming_flag("--orders", text, [&] { return parse_orders(text); }))
        levels.push_back(level_at(order, fmt::format("order={}", order), refinement.meshes[0],
                                  setup.mesh.total, setup.split));
    return levels;
}

std::vector<SeriesPoint> given_meshes(const Series& series, const Case& setup,
                                      const std::vector<Path>& meshes) {
    std::vector<SeriesPoint> levels;
    std::int64_t before = 0;
    for (const Path& path : meshes) {
        const Mesh mesh = series.read({"", {}, {}, path, setup.split}).mesh;
        if (mesh.dims() != setup.mesh.dims())
            throw InputError("{} is {}D, and {} is not", path.string(), mesh.dims(),
                             meshes[0].string());
        if (mesh.total <= std::exchange(before, mesh.total))
            throw InputError("{} has no more elements than {}; give the meshes from the coarsest",
                             path.string(), levels.back().mesh.string());
        levels.push_back(level_at(setup.problem.order, fmt::format("mesh={}", levels.size() + 1),
                                  path, mesh.total, setup.split));
    }
    return levels;
}

NodalMesh editable_mesh(const Case& setup, const Path& path) {
    NodalMesh mesh =
        is_pyfr_mesh(path)
            ? read_nodal_pyfrm(path)
            : read_nodal_mesh(path, {.split = setup.split, .conditioned = setup.mesh.boundaries});
    for (const auto& [name, motion] : setup.mesh.motions) {
        if (motion.rotates()) mesh.periodic_axes[name] = motion.axis;
    }
    mend_periodic_sides(mesh);
    return mesh;
}

std::vector<SeriesPoint> halved_meshes(const Communicator& comm, const Case& setup,
                                       const SeriesOptions& options, const Refinement& refinement) {
    const Path& coarsest = refinement.meshes[0];
    if (std::ldexp(setup.mesh.total, setup.mesh.dims() * refinement.halvings) > kMostHalvedElements)
        throw InputError("--refine would make over a billion elements");
    const int order = setup.problem.order;
    std::vector levels{level_at(order, "refine=0", coarsest, setup.mesh.total, setup.split)};
    NodalMesh mesh;
    Backups backups(options.run.overwrite);
    comm.on_root([&] { mesh = editable_mesh(setup, coarsest); });
    for (int halvings = 1; halvings <= refinement.halvings; ++halvings) {
        const std::string name = fmt::format("refine={}", halvings);
        const Path path = options.folder() / name / "mesh.pyfrm";
        comm.on_root([&] {
            require_distinct(coarsest, path);
            mesh = refined(mesh);
            if (!options.run.resume) backups.move_aside(path, Backups::Reason::replaced);
            write_mesh(mesh, path);
        });
        std::int64_t elements = mesh.size();
        comm.broadcast(elements);
        levels.push_back(level_at(order, name, path, elements, false));
    }
    backups.report();
    return levels;
}

/// Replaces each level's own rough errors with those that all the levels give, and returns what
/// they rest on.
std::map<std::string, Trend> estimate_all(std::vector<SeriesPoint>& levels,
                                          const StudiedFlow& flow) {
    std::map<std::string, Trend> trends;
    for (const std::string& name : figure_names(levels)) {
        std::vector<Approximation> values;
        std::vector<EstimatedFigure*> figures;
        for (SeriesPoint& level : levels) {
            const auto figure = std::ranges::find(level.figures, name, &EstimatedFigure::name);
            if (figure == level.figures.end() || !std::isfinite(figure->value)) continue;
            figure->error = NAN;
            figures.push_back(&*figure);
            values.push_back({figure->value, level.order,
                              std::pow(static_cast<double>(level.elements), 1.0 / flow.dims),
                              figure->noise});
        }
        const std::optional<ErrorEstimate> estimate = estimate_errors(values, flow.has_kinks);
        if (!estimate) continue;
        trends[name] = estimate->trend;
        for (size_t i = 0; i < figures.size(); ++i) figures[i]->error = estimate->errors[i];
    }
    return trends;
}

void print_conclusions(std::vector<SeriesPoint> levels, const StudiedFlow& flow) {
    const std::map<std::string, Trend> trends = estimate_all(levels, flow);
    std::vector<EstimatedFigure> finest;
    for (const std::string& name : figure_names(levels)) {
        note("\n{:<12}{:>12}{:>10}{:>20}   error", "", "points", "seconds", name);
        std::optional<EstimatedFigure> last;
        for (const SeriesPoint& level : levels) {
            const auto figure = std::ranges::find(level.figures, name, &EstimatedFigure::name);
            if (figure == level.figures.end() || !std::isfinite(figure->value)) continue;
            last = *figure;
            note("{:<12}{:>12}{:>10.1f}{:>20.10g}   {}", level.name, level.points,
                 level.record.value().seconds, figure->value + 0.0,
                 std::isnan(figure->error) ? "unknown" : fmt::format("+- {:.2g}", figure->error));
        }
        if (last) finest.push_back(*last);
        if (const auto trend = trends.find(name); trend != trends.end()) {
            note("the last error is estimated {}", basis_of(trend->second));
        } else {
            note("an estimate needs two values");
        }
    }
    if (!finest.empty()) note("\nanswer    {}", describe(finest));
    Names doubtful;
    for (const auto& [name, trend] : trends) {
        if (trend == Trend::not_converging) doubtful.push_back(name);
    }
    if (!doubtful.empty())
        warn("the changes in {} do not shrink yet, so the error may be greater; add a finer level",
             abridged(doubtful));
}

}  // namespace

ExitCode run_study(const Communicator& comm, const SeriesOptions& options,
                   const Refinement& refinement) {
    const bool has_meshes = refinement.meshes.size() > 1;
    if (std::ranges::count(
            std::array{has_meshes, refinement.halvings > 0, !refinement.orders.empty()}, true) > 1)
        throw InputError("a study takes only one of --orders, --refine and several meshes");
    Series series(comm, options);
    std::vector<SeriesPoint> levels;
    StudiedFlow flow{};
    {
        const Case setup = series.read({"", {}, {}, refinement.meshes[0], options.run.split});
        if (histories_of(setup).empty() && !setup.time.steady)
            throw InputError(
                "a study in time takes its figures from histories, and this case writes none; add "
                "[soln-plugin-fluidforce-WALL] or [soln-plugin-integrate]");
        print_case(setup);
        flow = {setup.mesh.dims(), setup.problem.model || captures_shocks(setup.problem) ||
                                       setup.problem.stabilisation.shock_viscosity};
        levels = has_meshes                ? given_meshes(series, setup, refinement.meshes)
                 : refinement.halvings > 0 ? halved_meshes(comm, setup, options, refinement)
                                           : rising_orders(setup, refinement);
    }
    const ExitCode code =
        series.run(levels, Restart::Use::coarser, [&](std::vector<SeriesPoint> copies) {
            estimate_all(copies, flow);
            return series_table({"order", "elements"}, copies, options);
        });
    print_conclusions(levels, flow);
    if (code == ExitCode::success && figure_names(levels).empty())
        warn("the case has no figures; give it a history, such as [soln-plugin-integrate]");
    return code;
}

}  // namespace hexflux
