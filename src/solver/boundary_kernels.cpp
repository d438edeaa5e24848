#include "hexflux/solver/boundary_kernels.hpp"

#include "hexflux/expr/opencl_function.hpp"

namespace hexflux {

namespace {

std::vector<double> face_points(const Domain& domain, const std::vector<ElementFace>& faces,
                                const Quadrature& rule) {
    const FaceEvaluator evaluate(domain.mesh.lattice, domain.problem.order, rule.points);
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

BoundaryKernels::BoundaryKernels(Domain& domain)
    : domain_(domain),
      ramps_(domain.device.upload("pressure ramps",
                                  std::vector<double>(2 * domain.problem.boundaries.size()))) {
    for (const Layout::Boundary& boundary : domain.layout.boundaries)
        faces_ += static_cast<int>(boundary.faces.size());
    const std::vector<int> conditions =
        faces_ > 0 ? compile() : std::vector<int>(domain.problem.boundaries.size());
    std::vector<double> points;
    std::vector<std::int32_t> kinds;
    for (int boundary = 0; boundary < std::ssize(conditions); ++boundary) {
        const std::vector<ElementFace>& faces = domain.layout.boundaries[boundary].faces;
        const std::vector<double> own = face_points(domain, faces, domain.problem.face_rule());
        points.insert(points.end(), own.begin(), own.end());
        for (const ElementFace& side : faces)
            kinds.insert(kinds.end(), {conditions[boundary], boundary,
                                       domain.layout.position_of[side.element], side.face});
        if (const BoundaryCondition& condition = domain.problem.boundaries[boundary];
            condition.mass_flow) {
            steered_.emplace(boundary, Steered{{*condition.mass_flow, condition.name},
                                               face_points(domain, faces, domain.problem.rule())});
            upload_ramp(boundary);
        }
    }
    points_ = domain.device.upload("boundary points", points);
    kinds_ = domain.device.upload("boundary kinds", kinds);
}

std::vector<int> BoundaryKernels::compile() {
    ProgramSource source = domain_.physics_program("all boundaries");
    source.define("GROUP_SIZE", domain_.plan.small_group)
        .define("LOCAL_SCRATCH", true)
        .define("BOUNDARY_POINTS",
                static_cast<int>(
                    domain_.problem.face_rule().tensor_weights(domain_.problem.dims - 1).size()))
        .define("MOST_GIVEN", BoundaryCondition::kMostGiven);
    source.define("OPEN", BoundaryType::kOpen).define("NO_SLIP", BoundaryType::kNoSlip);
    source.define("INNER_GRADIENT", BoundaryType::kInnerGradient)
        .define("ADIABATIC", BoundaryType::kAdiabatic)
        .define("MIRROR", BoundaryType::kMirror);

    // Boundaries with the same condition share its code.
    std::map<std::string, int> numbers;
    std::vector<int> conditions;
    std::vector<double> tables;
    std::string each = "#define EACH_CONDITION(X)";
    for (const BoundaryCondition& condition : domain_.problem.boundaries) {
        const auto [entry, fresh] = numbers.emplace(
            condition.type->name + OpenclFunction("", condition.given, tables).source,
            numbers.size());
        const int number = conditions.emplace_back(entry->second);
        if (!fresh) continue;
        OpenclFunction given(fmt::format("given_values_{}", number), condition.given, tables);
        tables = std::move(given.tables);
        source.append(given.source)
            .append(fmt::format("#define ghost_state ghost_state_{}", number));
        source.include("boundary/" + condition.type->kernel + ".cl").append("#undef ghost_state");
        each += fmt::format(" X({}, {})", number, condition.type->traits);
    }
    tables_ = domain_.device.upload("boundary tables", tables);
    source.append(each)
        .include("physics/surface.cl")
        .include("common/team.cl")
        .include("fr/boundary_condition.cl");
    prelude_ = source;
    if (domain_.problem.stabilisation.face_rule) {
        source.include("common/tensor.cl").include("fr/boundary_rule.cl");
    } else {
        source.include("fr/boundary.cl");
    }
    const Program program = domain_.device.build(source);
    if (domain_.problem.viscous) state_.emplace(domain_.device, program, "boundary_state");
    flux_.emplace(domain_.device, program, "boundary_flux");
    return conditions;
}

Kernel& BoundaryKernels::bind(Kernel& kernel, double time) {
    const Layout& layout = domain_.layout;
    kernel.output("faces", domain_.fields.faces)
        .input("points", points_)
        .input("kinds", kinds_)
        .input("ramps", ramps_)
        .input("tables", tables_);
    kernel.bind("count", faces_)
        .bind("first_trace", layout.boundaries[0].first_trace)
        .bind("first_owned", layout.boundaries[0].first_owned);
    kernel.bind("time", domain_.device.real(time));
    if (domain_.problem.stabilisation.has_closure())
        kernel.input("closures", domain_.fields.closures);
    return kernel;
}

void BoundaryKernels::launch(Kernel& kernel, double time) {
    const Layout& layout = domain_.layout;
    const size_t points = static_cast<size_t>(faces_) * layout.lattice.face_points();
    const size_t words = 2 * points * (layout.variables() + domain_.problem.dims);
    bind(kernel, time)
        .launch(domain_.problem.stabilisation.face_rule
                    ? faces_
                    : groups_for(points, domain_.plan.small_group),
                domain_.plan.small_group,
                static_cast<double>(words * bytes_of(domain_.problem.precision)));
}

void BoundaryKernels::write_state(double time) {
    if (state_) launch(*state_, time);
}

void BoundaryKernels::write_flux(double time) {
    if (flux_) launch(*flux_, time);
}

MassFlowControl* BoundaryKernels::control(size_t boundary) {
    return steered_.contains(boundary) ? &steered_.at(boundary).control : nullptr;
}

double BoundaryKernels::mass_flow(size_t boundary) {
    const Layout::Boundary& slots = domain_.layout.boundaries[boundary];
    const size_t dims = domain_.problem.dims;
    const size_t slot = domain_.layout.slot_size();
    const std::vector<double> weights =
        domain_.problem.rule().tensor_weights(domain_.problem.dims - 1);
    const std::vector<double> traces = domain_.device.read(
        domain_.fields.faces, slots.first_trace * slot, slots.faces.size() * slot);
    ExactSum flow;
    for (size_t face = 0; face < slots.faces.size(); ++face) {
        const double* momentum = &traces[face * slot + weights.size()];
        const double* area = &steered_.at(boundary).points[(2 * face + 1) * dims * weights.size()];
        for (size_t i = 0; i < dims * weights.size(); ++i)
            flow.add(weights[i % weights.size()] * momentum[i] * area[i]);
    }
    return domain_.comm.sum(flow);
}

void BoundaryKernels::upload_ramp(size_t boundary) {
    const MassFlowControl& control = steered_.at(boundary).control;
    domain_.device.write(ramps_, 2 * boundary, std::array{control.pressure(0), control.slope()});
}

void BoundaryKernels::steer(double time) {
    for (auto& [boundary, steered] : steered_) {
        if (!steered.control.due(time)) continue;
        // A step that is about to be rejected must not spoil the controller.
        if (const double flow = mass_flow(boundary); std::isfinite(flow))
            steered.control.measured(time, flow);
        upload_ramp(boundary);
    }
}

void BoundaryKernels::save(RunState& state) const {
    for (const auto& entry : steered_) entry.second.control.save(state);
}

void BoundaryKernels::restore(const RunState& state) {
    for (auto& [boundary, steered] : steered_) {
        steered.control.restore(state);
        upload_ramp(boundary);
    }
}

}  // namespace hexflux
