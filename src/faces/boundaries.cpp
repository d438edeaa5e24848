#include "hexflux/faces/boundaries.hpp"

#include "hexflux/geometry/metrics.hpp"

namespace hexflux {

/// Reads one boundary's traces from the device.
class Boundaries::Flow final : public BoundaryFlow {
public:
    Flow(Blocks& blocks, size_t boundary)
        : blocks_(blocks), weights_(blocks.problem.rule().tensor_weights(blocks.problem.dims - 1)) {
        const FaceEvaluator evaluate(blocks.mesh.lattice, blocks.problem.order,
                                     blocks.problem.rule().points);
        for (Block& block : blocks) {
            const std::vector<ElementFace>& faces = block.layout.boundary_faces;
            for (int i = 0; i < std::ssize(faces); ++i) {
                const auto [element, face] = faces[i];
                if (blocks.mesh.link(element, face).boundary != static_cast<int>(boundary))
                    continue;
                const int slot = block.layout.first_trace + i;
                if (runs_.empty() || runs_.back().first != &block ||
                    runs_.back().second.end() != slot)
                    runs_.emplace_back(&block, Run{slot, 0});
                ++runs_.back().second.count;
                for (const auto& point : evaluate(blocks.mesh.nodes_of(element), face))
                    areas_.push_back(point.area);
            }
        }
    }

    double integrate(const Terms& terms) override {
        const Equations equations = blocks_.problem.equations();
        ExactSum sum;
        auto area = areas_.begin();
        for (const auto& [block, slots] : runs_) {
            const size_t size = block->layout.slot_size();
            const std::vector<double> traces =
                block->device.read(block->fields.faces, slots.first * size, slots.count * size);
            for (int slot = 0; slot < slots.count; ++slot) {
                const auto trace =
                    std::span(traces).subspan(slot * size, equations.variables() * weights_.size());
                for (int q = 0; q < std::ssize(weights_); ++q)
                    terms(equations.state_at(trace, q), *area++, weights_[q], sum);
            }
        }
        return blocks_.comm.sum(sum);
    }

private:
    Blocks& blocks_;
    std::vector<double> weights_;
    std::vector<std::pair<Block*, Run>> runs_;  // Of the slots with its traces.
    std::vector<Vec> areas_;
};

Boundaries::Boundaries(Blocks& blocks) : blocks_(blocks) {
    std::vector<double> parameters;
    for (const BoundaryCondition& condition : blocks.problem.boundaries) {
        const size_t number = objects_.size();
        const Boundary& boundary = *objects_.emplace_back(condition.make());
        first_parameters_.push_back(static_cast<int>(parameters.size()));
        std::ranges::copy(boundary.parameters(), std::back_inserter(parameters));
        if (boundary.has_state()) with_state_[number] = std::make_unique<Flow>(blocks, number);
    }
    parameters_ = blocks.device.upload("boundary parameters", parameters);
    for (Block& block : blocks) {
        if (!block.layout.boundary_faces.empty())
            kernels_.emplace_back(block, objects_, parameters_, first_parameters_);
    }
}

Boundaries::~Boundaries() = default;

void Boundaries::upload_parameters(size_t boundary) {
    blocks_.device.write(parameters_, first_parameters_[boundary],
                         objects_[boundary]->parameters());
}

void Boundaries::prepare(double time) {
    for (const auto& [boundary, flow] : with_state_) {
        if (objects_[boundary]->prepare(time, *flow)) upload_parameters(boundary);
    }
}

void Boundaries::write_states(const StageWork& stage) {
    for (BoundaryKernels& kernels : kernels_) kernels.write_states(stage);
}

void Boundaries::write_fluxes(const StageWork& stage) {
    for (BoundaryKernels& kernels : kernels_) kernels.write_fluxes(stage);
}

void Boundaries::save(RunState& state) const {
    for (const auto& entry : with_state_) objects_[entry.first]->save(state);
}

void Boundaries::restore(const RunState& state) {
    for (const auto& entry : with_state_) {
        objects_[entry.first]->restore(state);
        upload_parameters(entry.first);
    }
}

}  // namespace hexflux
