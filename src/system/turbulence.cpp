#include "hexflux/system/turbulence.hpp"

#include <algorithm>
#include <cmath>

#include "hexflux/mesh/element_map.hpp"

namespace hexflux {

namespace {

// Eddies are numbered modulo this, so that the number fits a kernel's int.
constexpr double kEddyNumbers = 1 << 30;

Program eddy_program(Block& block, const Turbulence& plane) {
    ProgramSource source = block.gas_program("turbulence");
    for (const int axis : {0, 1})
        source.define(axis == 0 ? "CELLS_Y" : "CELLS_Z", plane.cells(axis))
            .define(axis == 0 ? "CELL_Y" : "CELL_Z", plane.spans[axis] / plane.cells(axis));
    std::vector<double> axes;
    for (const Vec& axis : plane.axes.rows) axes.insert(axes.end(), axis.begin(), axis.end());
    source.define("GROUP_SIZE", block.plan.small_group)
        .define("WHOLE_RATE", block.needs.whole_rate())
        .define("SEED", plane.seed)
        .define("SIGMA", plane.sigma)
        .define("AMPLITUDE", plane.amplitude())
        .define("CROSSING_RATE", plane.speed / plane.length)
        .define("DENSITY_PER_SPEED", plane.density_per_speed)
        .table("AXES", axes);
    return block.device.build(
        source.include("common/hash.cl").include("common/points.cl").include("sources/eddies.cl"));
}

}  // namespace

TurbulenceSource::TurbulenceSource(Block& block, const Turbulence& plane)
    : block_(block), plane_(plane), up_to_level_(block.mesh.level_count) {
    const ElementMap map(block.part(), block.problem.solution_points(block.shape));
    std::vector<int> elements;
    std::vector<double> coordinates;
    std::vector<int> candidates = block.layout.elements;
    std::ranges::stable_sort(candidates, {},
                             [&](int element) { return block.mesh.level_of(element); });
    for (const int element : candidates) {
        std::vector<Vec> places = map.positions(block.mesh.nodes_of(element));
        for (Vec& place : places) place = plane.in_frame(place);
        if (std::ranges::none_of(places, [&](const Vec& place) { return plane.reaches(place); }))
            continue;
        elements.push_back(element);
        for (int level = block.mesh.level_of(element); level < block.mesh.level_count; ++level)
            ++up_to_level_[level];
        for (int c = 0; c < 3; ++c) {
            for (const Vec& place : places) coordinates.push_back(place[c]);
        }
    }
    if (elements.empty()) return;
    const Program program = eddy_program(block, plane);
    evaluate_.emplace(block.device, program, "eddy_sources");
    add_.emplace(block.device, program, "add_sources");
    chosen_ = block.device.upload("forced elements", block.layout.positions_of(elements));
    places_ = block.device.upload("eddy places", coordinates);
    sources_ = block.device.reals("eddy sources", elements.size() * block.state_width());
}

void TurbulenceSource::launch(Kernel& kernel, int elements) {
    const int group = block_.plan.small_group;
    const size_t points = static_cast<size_t>(elements) * block_.layout.points;
    kernel.input("chosen", chosen_)
        .bind("count", elements)
        .launch(groups_for(points, group), group, 2 * static_cast<double>(sources_.bytes()));
}

void TurbulenceSource::evaluate(const StageWork& stage) {
    const int elements = Layout::count_up_to(up_to_level_, stage.coarsest_active_level());
    if (elements == 0) return;
    const double crossings = stage.time * plane_.speed / (2 * plane_.length);
    const double whole = std::floor(crossings);
    launch(evaluate_->input("state", block_.fields.*stage.state())
               .input("places", places_)
               .output("sources", sources_)
               .bind("periods", static_cast<std::int32_t>(std::fmod(whole, kEddyNumbers)))
               .bind("part", block_.device.real(crossings - whole)),
           elements);
}

void TurbulenceSource::add(const StageWork& stage) {
    for (int level = 0; level < block_.mesh.level_count && level <= stage.coarsest_active_level();
         ++level) {
        const int first = level == 0 ? 0 : up_to_level_[level - 1];
        if (first == up_to_level_[level]) continue;
        launch(add_->output("work", block_.fields.work)
                   .input("sources", sources_)
                   .input("geometry", block_.fields.geometry)
                   .bind("first", first)
                   .bind("curved_start", block_.layout.curved_start())
                   .bind("weight", block_.device.real(stage.residual_weight(level))),
               up_to_level_[level] - first);
    }
}

}  // namespace hexflux
