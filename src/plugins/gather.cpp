#include "hexflux/plugins/gather.hpp"

namespace hexflux {
namespace {

Program gather_program(Domain& domain, bool gradients) {
    ProgramSource source = domain.physics_program("gather");
    source.define("USES_POSITION", false)
        .define("USES_GRADIENT", gradients)
        .define("GROUP_SIZE", domain.plan.small_group);
    return domain.device.build(source.include("common/points.cl")
                                   .include("plugins/field.cl")
                                   .include("plugins/gather.cl"));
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
    std::vector<std::int32_t> positions;
    positions.reserve(elements.size());
    for (const int element : elements) positions.push_back(domain.layout.position_of[element]);
    chosen_ = domain.device.upload("gathered elements", positions);
    fields_ =
        domain.device.reals("gathered fields", batch_ * rows_ * domain.layout.lattice.points());
}

void FieldGather::run(double time, const std::function<void(const Buffer&, Run)>& use) {
    Domain& domain = solver_.domain();
    const Fields& fields = domain.fields;
    const int group = domain.plan.small_group;
    if (gradients_ && domain.problem.viscous) solver_.prepare_gradients(time);
    for (size_t first = 0; first < chosen_.size(); first += batch_) {
        const Run run{static_cast<int>(first),
                      static_cast<int>(std::min(batch_, chosen_.size() - first))};
        kernel_.input("state", fields.old)
            .input("faces", fields.faces)
            .input("links", fields.links)
            .input("geometry", fields.geometry);
        kernel_.input("chosen", chosen_)
            .output("fields", fields_)
            .bind("first", run.first)
            .bind("elements", run.count);
        kernel_.bind("curved_start", domain.layout.curved_start());
        kernel_.launch(
            groups_for(static_cast<size_t>(run.count) * domain.layout.lattice.points(), group),
            group, static_cast<double>(fields_.bytes()));
        use(fields_, run);
    }
}

}  // namespace hexflux
