#include "hexflux/solver/boundary_kernels.hpp"

#include "hexflux/expr/opencl_function.hpp"

namespace hexflux {

namespace {

std::vector<double> face_points(const Domain& domain, const std::vector<ElementFace>& faces) {
    const FaceEvaluator evaluate(domain.mesh.lattice, domain.problem.order,
                                 domain.problem.rule().points);
    std::vector<double> values;
    for (const auto [element, face] : faces) {
        const auto points = evaluate(domain.mesh.nodes_of(element), face);
        for (const auto member : {&FaceEvaluator::Point::position, &FaceEvaluator::Point::area}) {
            for (int c = 0; c < domain.problem.dims; ++c) {
                for (const FaceEvaluator::Point& point : points)
                    values.push_back((point.*member)[c]);
            }
        }
    }
    return values;
}

}  // namespace

BoundaryKernels::BoundaryKernels(Domain& domain, size_t index)
    : domain_(domain), slots_(domain.layout.boundaries[index]) {
    const BoundaryCondition& condition = domain.problem.boundaries[index];
    if (condition.mass_flow) control_.emplace(*condition.mass_flow, condition.name);
    if (slots_.faces.empty()) return;

    points_on_host_ = face_points(domain, slots_.faces);
    points_ = domain.device.upload("boundary points", points_on_host_);
    if (!control_) points_on_host_ = {};
    const OpenclFunction given("given_values", condition.given);
    tables_ = domain.device.upload("boundary tables", given.tables);

    const BoundaryType& type = *condition.type;
    ProgramSource source = domain.physics_program(type.name);
    source.define("GROUP_SIZE", domain.plan.small_group)
        .define("MOST_GIVEN", BoundaryCondition::kMostGiven);
    source.define("OPEN", type.kind == BoundaryType::Kind::open)
        .define("NO_SLIP", type.kind == BoundaryType::Kind::no_slip_wall);
    source.define("INNER_GRADIENT", type.gradient != BoundaryType::Gradient::zero)
        .define("ADIABATIC", type.gradient == BoundaryType::Gradient::adiabatic);
    source.append(given.source)
        .include("boundary/" + type.kernel + ".cl")
        .include("physics/surface.cl")
        .include("fr/boundary.cl");
    const Program program = domain.device.build(source);
    if (domain.problem.viscous) state_.emplace(domain.device, program, "boundary_state");
    flux_.emplace(domain.device, program, "boundary_flux");
}

void BoundaryKernels::launch(Kernel& kernel, double time) {
    const size_t points = slots_.faces.size() * domain_.layout.lattice.face_points();
    const size_t words = 2 * points * (domain_.layout.variables() + domain_.problem.dims);
    kernel.output("faces", domain_.fields.faces).input("points", points_).input("tables", tables_);
    kernel.bind("count", static_cast<int>(slots_.faces.size()))
        .bind("first_trace", slots_.first_trace)
        .bind("first_owned", slots_.first_owned);
    kernel.bind("time", domain_.device.real(time))
        .bind("control", domain_.device.real(control_ ? control_->pressure(time) : 0));
    kernel.launch(groups_for(points, domain_.plan.small_group), domain_.plan.small_group,
                  static_cast<double>(words * bytes_of(domain_.problem.precision)));
}

void BoundaryKernels::write_state(double time) {
    if (state_) launch(*state_, time);
}

void BoundaryKernels::write_flux(double time) {
    if (flux_) launch(*flux_, time);
}

double BoundaryKernels::mass_flow() {
    const size_t dims = domain_.problem.dims;
    const size_t slot = domain_.layout.slot_size();
    const std::vector<double> weights =
        domain_.problem.rule().tensor_weights(domain_.problem.dims - 1);
    const std::vector<double> traces = domain_.device.read(
        domain_.fields.faces, slots_.first_trace * slot, slots_.faces.size() * slot);
    ExactSum flow;
    for (size_t face = 0; face < slots_.faces.size(); ++face) {
        const double* momentum = &traces[face * slot + weights.size()];
        const double* area = &points_on_host_[(2 * face + 1) * dims * weights.size()];
        for (size_t i = 0; i < dims * weights.size(); ++i)
            flow.add(weights[i % weights.size()] * momentum[i] * area[i]);
    }
    return domain_.comm.sum(flow);
}

void BoundaryKernels::steer(double time) {
    if (!control_ || !control_->due(time)) return;
    // A step that is about to be rejected must not spoil the controller.
    if (const double flow = mass_flow(); std::isfinite(flow)) control_->measured(time, flow);
}

}  // namespace hexflux
