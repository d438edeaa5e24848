#include "hexflux/faces/boundaries.hpp"

#include <optional>

#include "hexflux/geometry/metrics.hpp"
#include "hexflux/mesh/edit/revolve.hpp"

namespace hexflux {

/// Reads some boundaries' traces from the device.
class Boundaries::Flow final : public BoundaryFlow {
public:
    Flow(Blocks& blocks, const std::function<bool(size_t boundary)>& is_wanted) : blocks_(blocks) {
        for (Block& block : blocks) {
            const FaceEvaluator evaluate(block.part(), block.problem.order,
                                         block.problem.at_flux_points());
            const std::vector<ElementFace>& faces = block.layout.boundary_faces;
            for (int i = 0; i < std::ssize(faces); ++i) {
                const auto [element, face] = faces[i];
                if (!is_wanted(blocks.mesh.link(element, face).boundary)) continue;
                const int slot = block.layout.first_trace + i;
                if (runs_.empty() || runs_.back().block != &block ||
                    runs_.back().slots.end() != slot)
                    runs_.push_back({&block, {slot, 0}});
                SlotRun& run = runs_.back();
                const auto points = evaluate(blocks.mesh.nodes_of(element), face);
                for (int q = 0; q < std::ssize(points); ++q)
                    run.points.push_back(
                        {run.slots.count, q, points[q].area, evaluate.targets(face).weights[q]});
                ++run.slots.count;
            }
        }
    }

    double integrate(const Terms& terms) override {
        const Equations equations = blocks_.problem.equations();
        ExactSum sum;
        for (const auto& [block, slots, points] : runs_) {
            const size_t size = block->layout.slot_size();
            const size_t values =
                static_cast<size_t>(equations.variables()) * block->layout.face_points;
            const std::vector<double> traces =
                block->device.read(block->fields.faces, slots.first * size, slots.count * size);
            for (const auto& [slot, q, area, weight] : points)
                terms(equations.state_at(std::span(traces).subspan(slot * size, values), q), area,
                      weight, sum);
        }
        return wedges_in_circle(blocks_.mesh.motions) * blocks_.comm.sum(sum);
    }

    double area() override {
        if (!area_)
            area_ = integrate([](const State& /*u*/, const Vec& area, double weight,
                                 ExactSum& sum) { sum.add(weight * norm(area)); });
        return *area_;
    }

    int dims() const override { return blocks_.problem.dims; }

private:
    struct Point {
        int slot;  // In its run.
        int q;
        Vec area;
        double weight;
    };

    // Consecutive slots with its traces.
    struct SlotRun {
        Block* block;
        Run slots;
        std::vector<Point> points = {};
    };

    Blocks& blocks_;
    std::vector<SlotRun> runs_;
    std::optional<double> area_;
};

Boundaries::Boundaries(Blocks& blocks) : blocks_(blocks) {
    std::vector<double> parameters;
    for (const BoundaryCondition& condition : blocks.problem.boundaries) {
        const size_t number = objects_.size();
        const Boundary& boundary = *objects_.emplace_back(condition.make());
        first_parameters_.push_back(static_cast<int>(parameters.size()));
        std::ranges::copy(boundary.parameters(), std::back_inserter(parameters));
        if (boundary.has_state())
            with_state_[number] =
                std::make_unique<Flow>(blocks, [&](size_t b) { return b == number; });
        if (boundary.follows_walls() && !walls_)
            walls_ = std::make_unique<Flow>(
                blocks, [&](size_t b) { return blocks.problem.boundaries[b].type->is_wall(); });
    }
    parameters_ = blocks.device.upload("boundary parameters", parameters);
    // A joined program is slow to compile, and so must not change with the orders at the
    // boundaries.
    const bool for_all =
        blocks.mesh.has_orders() && blocks[0].plan.joins_launches && !objects_.empty();
    for (Block& block : blocks) {
        if (for_all || !block.layout.boundary_faces.empty())
            kernels_.emplace_back(block, objects_, parameters_, first_parameters_);
    }
}

Boundaries::~Boundaries() = default;

void Boundaries::upload_parameters(size_t boundary) {
    blocks_.device.write(parameters_, first_parameters_[boundary],
                         objects_[boundary]->parameters());
}

void Boundaries::follow_walls() {
    for (size_t boundary = 0; walls_ && boundary < objects_.size(); ++boundary) {
        if (!objects_[boundary]->follows_walls()) continue;
        objects_[boundary]->follow(*walls_);
        upload_parameters(boundary);
    }
}

double Boundaries::longest_step() {
    double longest = HUGE_VAL;
    for (const auto& [boundary, flow] : with_state_)
        longest = std::min(longest, objects_[boundary]->longest_step(*flow));
    return longest;
}

void Boundaries::prepare(const Stage& stage) {
    follow_walls();
    for (const auto& [boundary, flow] : with_state_) {
        if (objects_[boundary]->prepare(stage, *flow)) upload_parameters(boundary);
    }
}

void Boundaries::write_states(const StageWork& stage) {
    for (BoundaryKernels& kernels : kernels_) kernels.write_states(stage);
}

void Boundaries::save(RunState& state) {
    for (const auto& entry : with_state_) objects_[entry.first]->save(state);
}

void Boundaries::restore(double time, const RunState* saved, bool /*same_equations*/) {
    // As in PyFR, the initial state counts as a stage.
    if (saved == nullptr) return prepare({.time = time});
    for (const auto& entry : with_state_) {
        objects_[entry.first]->restore(*saved);
        upload_parameters(entry.first);
    }
}

}  // namespace hexflux
