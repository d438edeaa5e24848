#include "hexflux/plugins/gather.hpp"

#include "hexflux/plugins/field_kernel.hpp"

namespace hexflux {
namespace {

Program gather_program(Domain& domain, bool gradients) {
    ProgramSource source = domain.physics_program("gather");
    include_field_code(source, domain, {.gradient = gradients});
    return domain.device.build(source.include("plugins/gather.cl"));
}

}  // namespace

FieldGather::FieldGather(Solver& solver, const std::vector<int>& elements, bool gradients,
                         size_t batch)
    : solver_(solver),
      gradients_(gradients),
      rows_(solver.domain().problem.variables() *
            (gradients ? 1 + solver.domain().problem.dims : 1)),
      batch_(std::min(batch, elements.size())),
      kernel_(solver.domain().device, gather_program(solver.domain(), gradients), "gather_fields") {
    Domain& domain = solver.domain();
    chosen_ = domain.device.upload("gathered elements", domain.layout.positions_of(elements));
    fields_ =
        domain.device.reals("gathered fields", batch_ * rows_ * domain.layout.lattice.points());
}

void FieldGather::run(double time, const std::function<void(const Buffer&, Run)>& use) {
    Domain& domain = solver_.domain();
    const int group = domain.plan.small_group;
    if (gradients_ && domain.problem.viscous) solver_.prepare_gradients(time);
    for (size_t first = 0; first < chosen_.size(); first += batch_) {
        const Run run{static_cast<int>(first),
                      static_cast<int>(std::min(batch_, chosen_.size() - first))};
        bind_state(kernel_, domain)
            .input("chosen", chosen_)
            .output("fields", fields_)
            .bind("first", run.first)
            .bind("elements", run.count);
        kernel_.launch(
            groups_for(static_cast<size_t>(run.count) * domain.layout.lattice.points(), group),
            group, static_cast<double>(fields_.bytes()));
        use(fields_, run);
    }
}

}  // namespace hexflux
