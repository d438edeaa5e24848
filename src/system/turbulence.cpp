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
    : block_(block), plane_(plane) {
    const ElementMap map(block.mesh.lattice, block.problem.rule().points);
    std::vector<int> elements;
    std::vector<double> coordinates;
    for (const int element : block.layout.elements) {
        std::vector<Vec> places = map.positions(block.mesh.nodes_of(element));
        for (Vec& place : places) place = plane.in_frame(place);
        if (std::ranges::none_of(places, [&](const Vec& place) { return plane.reaches(place); }))
            continue;
        elements.push_back(element);
        for (int c = 0; c < 3; ++c) {
            for (const Vec& place : places) coordinates.push_back(place[c]);
        }
    }
    count_ = static_cast<int>(elements.size());
    if (count_ == 0) return;
    const Program program = eddy_program(block, plane);
    evaluate_.emplace(block.device, program, "eddy_sources");
    add_.emplace(block.device, program, "add_sources");
    chosen_ = block.device.upload("forced elements", block.layout.positions_of(elements));
    places_ = block.device.upload("eddy places", coordinates);
    sources_ = block.device.reals("eddy sources", elements.size() * block.state_width());
}

void TurbulenceSource::launch(Kernel& kernel) {
    const int group = block_.plan.small_group;
    const size_t points = static_cast<size_t>(count_) * block_.layout.lattice.points();
    kernel.input("chosen", chosen_)
        .bind("count", count_)
        .launch(groups_for(points, group), group, 2 * static_cast<double>(sources_.bytes()));
}

void TurbulenceSource::evaluate(const StageWork& stage) {
    if (count_ == 0) return;
    const double crossings = stage.time * plane_.speed / (2 * plane_.length);
    const double whole = std::floor(crossings);
    launch(evaluate_->input("state", block_.fields.*stage.state())
               .input("places", places_)
               .output("sources", sources_)
               .bind("periods", static_cast<std::int32_t>(std::fmod(whole, kEddyNumbers)))
               .bind("part", block_.device.real(crossings - whole)));
}

void TurbulenceSource::add(const StageWork& stage) {
    if (count_ == 0) return;
    launch(add_->output("work", block_.fields.work)
               .input("sources", sources_)
               .input("geometry", block_.fields.geometry)
               .bind("curved_start", block_.layout.curved_start())
               .bind("weight", block_.device.real(stage.residual.work.weight)));
}

}  // namespace hexflux
