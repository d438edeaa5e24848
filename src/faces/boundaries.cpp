#include "hexflux/faces/boundaries.hpp"

#include <optional>

#include "hexflux/faces/boundary_slots.hpp"
#include "hexflux/mesh/edit/revolve.hpp"
#include "hexflux/reference/per_kind.hpp"

namespace hexflux {

/// Reads some boundaries' traces from the device.
class Boundaries::Flow final : public BoundaryFlow {
public:
    Flow(Blocks& blocks, const std::function<bool(size_t boundary)>& is_wanted)
        : blocks_(blocks), slots_(blocks, is_wanted) {
        const PerKind evaluators = flux_point_evaluators(blocks.mesh, blocks.problem);
        for (const auto& [side, block, slot] : slots_.faces()) {
            const FaceEvaluator& evaluate = evaluators[side.element];
            auto weight = evaluate.targets(side.face).weights.begin();
            for (const auto& [position, area] :
                 evaluate(blocks.mesh.nodes_of(side.element), side.face))
                points_.push_back({{}, position, area, *weight++});
            face_ends_.push_back(points_.size());
        }
    }

    double integrate(const Terms& terms) override {
        ExactSum sum;
        for (const FlowPoint& at : read()) terms(at.u, at.area, at.weight, sum);
        return wedges_in_circle(blocks_.mesh.motions) * blocks_.comm.sum(sum);
    }

    std::vector<double> integrals(
        size_t count,
        const std::function<void(const FlowPoint&, std::span<double>)>& add) override {
        read();
        std::vector<ExactSum> sums(count);
        std::vector<double> on_face(count);
        size_t next = 0;
        for (const size_t end : face_ends_) {
            for (; next < end; ++next) add(points_[next], on_face);
            for (size_t i = 0; i < count; ++i) sums[i].add(std::exchange(on_face[i], 0));
        }
        return blocks_.comm.sums(std::move(sums));
    }

    std::array<double, 2> range(const std::function<double(const Vec&)>& value) override {
        double least = HUGE_VAL;
        double most = -HUGE_VAL;
        for (const auto& [side, block, slot] : slots_.faces()) {
            const auto corners = blocks_.mesh.face_corners(side.element, side.face);
            for (int i = 0; i < blocks_.mesh.face_shape(side).corner_count(); ++i) {
                least = std::min(least, value(corners[i]));
                most = std::max(most, value(corners[i]));
            }
        }
        return {blocks_.comm.min(least), blocks_.comm.max(most)};
    }

    double area() override {
        if (!area_)
            area_ = integrate([](const State& /*u*/, const Vec& area, double weight,
                                 ExactSum& sum) { sum.add(weight * norm(area)); });
        return *area_;
    }

    int dims() const override { return blocks_.problem.dims; }

private:
    const std::vector<FlowPoint>& read() {
        const std::vector<double> values = slots_.read();
        const size_t variables = blocks_.problem.variables();
        for (size_t i = 0; i < points_.size(); ++i)
            std::copy_n(&values[i * variables], variables, points_[i].u.begin());
        return points_;
    }

    Blocks& blocks_;
    BoundarySlots slots_;
    std::vector<FlowPoint> points_;
    std::vector<size_t> face_ends_;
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
        if (const Boundary::Follows what = boundary.follows(); what != Boundary::Follows::nothing)
            followed_[number] = std::make_unique<Flow>(blocks, [&](size_t b) {
                return what == Boundary::Follows::itself
                           ? b == number
                           : blocks.problem.boundaries[b].type->is_wall();
            });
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

void Boundaries::follow_flows() {
    for (const auto& [boundary, flow] : followed_) {
        objects_[boundary]->follow(*flow);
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
    follow_flows();
    for (const auto& [boundary, flow] : with_state_) {
        if (objects_[boundary]->prepare(stage, *flow)) upload_parameters(boundary);
    }
}

void Boundaries::write_states(const StageWork& stage) {
    for (BoundaryKernels& kernels : kernels_) kernels.write_states(stage);
}

void Boundaries::save(RunState& state) {
    for (const auto& entry : with_state_) objects_[entry.first]->save(state);
    for (const auto& entry : followed_) objects_[entry.first]->save(state);
}

void Boundaries::restore(double time, const RunState* saved, bool /*same_equations*/) {
    // As in PyFR, the initial state counts as a stage.
    if (saved == nullptr) return prepare({.time = time});
    follow_flows();
    for (const auto& entry : with_state_) {
        objects_[entry.first]->restore(*saved);
        upload_parameters(entry.first);
    }
}

}  // namespace hexflux
