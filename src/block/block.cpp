#include "hexflux/block/block.hpp"

namespace hexflux {

namespace {

const Layout& fitting(const Layout& layout, const DeviceInfo& device, const Problem& problem,
                      const RegisterNeeds& needs) {
    const MemoryNeed need = memory_needed(layout, problem, needs);
    // NOLINTNEXTLINE(bugprone-return-const-ref-from-parameter): it is the block's own member
    if (need.total <= device.memory && need.largest <= device.largest_buffer) return layout;
    const auto size = [](size_t bytes) { return format_bytes(static_cast<double>(bytes)); };
    throw DeviceError(
        "{} has too little memory: this rank's {} need {}, with {} in one buffer, and it offers "
        "{}, with {} in one buffer. Use more devices, a lower order or a coarser mesh{}",
        device.name, counted(std::ssize(layout.elements), "element"), size(need.total),
        size(need.largest), size(device.memory), size(device.largest_buffer),
        problem.precision == Precision::float64 ? ", or halve it with precision = single" : "");
}

}  // namespace

Block::Block(Device& device, const Mesh& mesh, const Problem& problem, const KernelPlan& plan,
             const RegisterNeeds& needs, BlockAddress address)
    : device(device),
      mesh(mesh),
      problem(problem),
      shape(*mesh.parts[address.number / plan.blocks].shape),
      plan(plan),
      needs(needs),
      number(address.number),
      layout(mesh, problem, plan, address),
      tables(problem, shape),
      fields(device, mesh, problem, fitting(layout, device.info(), problem, needs), needs,
             tables.values()),
      element_kernels_(*this) {
    const Stabilisation& chosen = problem.stabilisation;
    if (chosen.entropy_filter) entropy_filter_.emplace(*this, *chosen.entropy_filter);
    if (chosen.modal_filter) modal_filter_.emplace(*this, *chosen.modal_filter);
    if (chosen.artificial_viscosity) sensor_.emplace(*this, *chosen.artificial_viscosity);
    if (needs.error) vector_kernels();
}

void Block::residual(Region region, const StageWork& stage) {
    if (entropy_filter_) entropy_filter_->exchange_bounds(region, stage.coarsest_active_level());
    element_kernels_.residual(region, stage);
}

void Block::update(Region region, const StageWork& stage) {
    element_kernels_.update(region, stage);
    if (entropy_filter_ && stage.advances)
        entropy_filter_->apply(region, !stage.settles, stage.update.watches(),
                               stage.coarsest_active_level());
}

void Block::write_traces() {
    for (const Region region : {Region::interior, Region::halo}) {
        element_kernels_.update(region, {.update = StageWork::traces()});
        if (entropy_filter_) entropy_filter_->apply(region, false, false);
    }
}

void Block::launch_on_points(Kernel& kernel, int registers_moved) const {
    kernel.bind("elements", layout.positions())
        .launch(groups_for(layout.register_size() / layout.variables(), plan.small_group),
                plan.small_group, registers_moved * static_cast<double>(fields.old.bytes()));
}

}  // namespace hexflux
