#include "hexflux/block/block.hpp"

namespace hexflux {

Block::Block(Device& device, const Mesh& mesh, const Problem& problem, const KernelPlan& plan,
             const RegisterNeeds& needs, int number, Layout placed, const Buffer& slots)
    : device(device),
      mesh(mesh),
      problem(problem),
      shape(placed.shape),
      plan(plan),
      needs(needs),
      number(number),
      layout(std::move(placed)),
      tables(problem, shape),
      fields(device, mesh, problem, layout, needs, tables.values(), slots),
      element_kernels_(*this) {
    const Stabilisation& chosen = problem.stabilisation;
    if (chosen.entropy_filter) entropy_filter_.emplace(*this, *chosen.entropy_filter);
    if (chosen.modal_filter) modal_filter_.emplace(*this, *chosen.modal_filter);
    if (chosen.artificial_viscosity) sensor_.emplace(*this, *chosen.artificial_viscosity);
    if (needs.error) vector_kernels();
}

void Block::launch_on_points(Kernel& kernel, int registers_moved) const {
    kernel.bind("elements", layout.positions())
        .launch(groups_for(layout.register_size() / layout.variables(), plan.small_group),
                plan.small_group, registers_moved * static_cast<double>(fields.old.bytes()));
}

}  // namespace hexflux
