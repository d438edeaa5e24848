#include "hexflux/faces/boundary_kernels.hpp"

#include <algorithm>
#include <map>

#include "hexflux/expr/opencl_function.hpp"
#include "hexflux/geometry/metrics.hpp"

namespace hexflux {

namespace {

int largest_face_rule(const Block& block) {
    int most = 0;
    for (const Shape* face : block.shape.face_shapes())
        most = std::max(most, block.problem.face_rule(*face).size());
    return most;
}

/// Appends the matrices of kernels/fr/boundary_rule.cl, and returns where each face shape's start.
PerShape<int> append_rule_matrices(const Block& block, std::vector<double>& values) {
    return {block.shape.face_shapes(), [&](const Shape& face) {
                const auto start = static_cast<int>(values.size());
                if (const auto& rule = block.problem.stabilisation.face_rules.find(face)) {
                    const NodalBasis basis(block.problem.flux_points(face));
                    for (const Matrix& matrix : {basis.interpolation(*rule).dense(basis.size()),
                                                 basis.projection(*rule).dense(rule->size())})
                        std::ranges::copy(transposed(matrix).values(), std::back_inserter(values));
                }
                return start;
            }};
}

/// Includes a file of kernels/boundary, with `number` after the name of each of its functions.
void include_numbered(ProgramSource& source, const std::string& file, int number) {
    std::string text = kernel_file("boundary/" + file + ".cl");
    for (const std::string_view name :
         {"ghost_state(", "own_flux(", "end_goal(", "modelled_heat("}) {
        for (size_t at = 0; (at = text.find(name, at)) != std::string::npos; at += name.size())
            text.insert(at + name.size() - 1, fmt::format("_{}", number));
    }
    source.append(text);
}

}  // namespace

BoundaryKernels::BoundaryKernels(Block& block,
                                 const std::vector<std::unique_ptr<Boundary>>& boundaries,
                                 const Buffer& parameters, const std::vector<int>& first_parameters)
    : block_(block), parameters_(parameters), conditions_("conditions", block.problem.precision) {
    const Problem& problem = block.problem;
    const std::vector<int> conditions = write_conditions(boundaries);
    const FaceEvaluator evaluate(block.part(), problem.order, problem.at_face_rules());
    const size_t room = largest_face_rule(block);
    std::vector<double> values(block.layout.boundary_faces.size() *
                               (problem.dims + problem.area_size()) * room);
    const PerShape<int> matrices = append_rule_matrices(block, values);
    std::vector<std::int32_t> table;
    first_datum_ = values.size();
    size_t next = 0;
    for (const auto [element, face] : block.layout.boundary_faces) {
        const int boundary = block.mesh.link(element, face).boundary;
        const Shape& shape = *block.shape.faces[face].shape;
        const ElementExtent extent = block.mesh.extent(element, face);
        values.insert(values.end(), {extent.length, extent.depth, extent.thickness});
        table.insert(table.end(),
                     {conditions[boundary], block.layout.position_of[element], face,
                      first_parameters[boundary], static_cast<int>(values.size()),
                      shape.size(problem.order), evaluate.targets(face).size(), matrices[shape]});
        const auto points = evaluate(block.mesh.nodes_of(element), face);
        const auto areas = evaluate.areas(block.mesh.nodes_of(element), face, problem.frame);
        for (int row = 0; row < problem.dims + problem.area_size(); ++row, next += room) {
            for (size_t q = 0; q < points.size(); ++q)
                values[next + q] = row < problem.dims
                                       ? points[q].position[row]
                                       : areas[q].entry(row - problem.dims, problem.dims);
        }
        data_starts_.push_back(values.size() - first_datum_);
        for (const auto& [position, area] : points)
            std::ranges::copy(problem.boundaries[boundary].point_data(
                                  *boundaries[boundary], position, 1 / norm(area) * area),
                              std::back_inserter(values));
    }
    points_ = block.device.upload("boundary points", values);
    face_table_ = block.device.upload("boundary faces", table);

    ProgramSource source = prelude();
    if (problem.stabilisation.face_rules.empty()) {
        source.include("fr/boundary_point.cl").include("fr/boundary.cl");
    } else {
        source.include("fr/boundary_rule.cl");
    }
    const Program program = block.device.build(source);
    if (problem.viscous) state_.emplace(block.device, program, "boundary_state");
    flux_.emplace(block.device, program, "boundary_flux");
}

ProgramSource BoundaryKernels::prelude() const {
    return block_.physics_program("all boundaries")
        .define("GROUP_SIZE", block_.plan.small_group)
        .define("LOCAL_SCRATCH", true)
        .include("common/team.cl")
        .append(conditions_);
}

std::vector<int> BoundaryKernels::write_conditions(
    const std::vector<std::unique_ptr<Boundary>>& boundaries) {
    const Problem& problem = block_.problem;
    conditions_.define("BOUNDARY_POINTS", largest_face_rule(block_))
        .define("OPEN", BoundaryType::kOpen)
        .define("NO_SLIP", BoundaryType::kNoSlip)
        .define("INNER_GRADIENT", BoundaryType::kInnerGradient)
        .define("ADIABATIC", BoundaryType::kAdiabatic)
        .define("MEAN_STATE", BoundaryType::kMeanState)
        .define("OWN_FLUX", BoundaryType::kOwnFlux)
        .define("COUPLED", BoundaryType::kCoupled)
        .define("MORTARED", BoundaryType::kMortared)
        .define("INLET", BoundaryType::kInlet)
        .define("BLENDED", BoundaryType::kBlended)
        .define("BACKFLOW", BoundaryType::kBackflow)
        .define("TOTAL_INLET", BoundaryType::kTotalInlet)
        .define("MODELLED", BoundaryType::kModelled)
        .define("RUSANOV", problem.riemann == "rusanov")
        .define("FIRST_SCALAR", BoundaryType::kFirstScalar)
        .include("physics/boundary_terms.cl")
        .include("physics/far_field.cl")
        .include("physics/open_ends.cl")
        .include("physics/wall_law.cl")
        .include("physics/incoming_wave.cl");

    // Boundaries with the same condition share its code.
    std::map<std::string, int> numbers;
    std::vector<int> conditions;
    std::vector<double> tables;
    std::string each = "#define EACH_CONDITION(X)";
    std::string own_fluxes = "#define EACH_OWN_FLUX(X)";
    std::string ends = "#define EACH_END(X)";
    std::string models = "#define EACH_MODEL(X)";
    size_t most_given = 0;
    for (size_t b = 0; b < boundaries.size(); ++b) {
        const BoundaryCondition& condition = problem.boundaries[b];
        const size_t parameters = boundaries[b]->parameters().size();
        const size_t data = condition.point_data(*boundaries[b], {}, {1, 0, 0}).size();
        const int traits = condition.kernel_traits();
        const std::string counts =
            fmt::format("{}, {}, {}, {}", traits, condition.given.size(), parameters, data);
        const auto [entry, fresh] = numbers.emplace(
            condition.type->name + counts + OpenclFunction::identity(condition.given, tables) +
                OpenclFunction::identity(condition.extras, tables),
            numbers.size());
        const int number = conditions.emplace_back(entry->second);
        if (!fresh) continue;
        const OpenclFunction given(fmt::format("given_values_{}", number), condition.given, tables);
        OpenclFunction extras(fmt::format("extra_values_{}", number), condition.extras,
                              given.tables);
        tables = std::move(extras.tables);
        conditions_.append(given.source).append(extras.source);
        include_numbered(conditions_, condition.type->kernel, number);
        each += fmt::format(" X({}, {})", number, counts);
        if ((traits & BoundaryType::kOwnFlux) != 0) own_fluxes += fmt::format(" X({})", number);
        if ((traits & BoundaryType::kIncomingWave) != 0) ends += fmt::format(" X({})", number);
        if (condition.wall_model)
            models += fmt::format(" X({}, {})", number, condition.given.size() + parameters);
        most_given = std::max(most_given, condition.given.size() + parameters + data + 2);
    }
    tables_ = block_.device.upload("boundary tables", tables);
    conditions_.define("MOST_GIVEN", static_cast<int>(most_given))
        .append(each)
        .append(own_fluxes)
        .append(ends)
        .append(models)
        .include("physics/surface.cl")
        .include("fr/boundary_condition.cl");
    return conditions;
}

int BoundaryKernels::active_faces(const StageWork& stage) const {
    return Layout::count_up_to(block_.layout.boundary_faces_up_to_level,
                               stage.coarsest_active_level());
}

Kernel& BoundaryKernels::bind_faces(Kernel& kernel, const StageWork& stage) {
    return kernel.input("points", points_)
        .input("face_table", face_table_)
        .input("parameters", parameters_)
        .input("tables", tables_)
        .bind("count", active_faces(stage))
        .bind("first_trace", block_.layout.first_trace)
        .bind("first_owned", block_.layout.first_owned);
}

Kernel& BoundaryKernels::bind(Kernel& kernel, const StageWork& stage) {
    if (block_.problem.has_closure()) kernel.input("closures", block_.fields.closures);
    return bind_faces(kernel.output("faces", block_.fields.faces), stage)
        .bind("time", block_.device.real(stage.time));
}

Kernel& BoundaryKernels::bind_to_write_data(Kernel& kernel) {
    return kernel.output("points", points_)
        .input("face_table", face_table_)
        .input("tables", tables_);
}

std::vector<double> BoundaryKernels::read_point_data() const {
    return block_.device.read(points_, first_datum_, points_.size() - first_datum_);
}

void BoundaryKernels::launch(Kernel& kernel, const StageWork& stage, bool states) {
    const Layout& layout = block_.layout;
    const size_t faces = active_faces(stage);
    const size_t points = faces * layout.face_points;
    const size_t words = 2 * points * (layout.variables() + block_.problem.dims);
    const int group = block_.plan.small_group;
    const size_t groups =
        block_.problem.stabilisation.face_rules.empty() ? groups_for(points, group) : faces;
    if (groups == 0) return;
    if (!states) kernel.input("accepted", block_.fields.old);
    bind(kernel, stage)
        .launch(groups, group, static_cast<double>(words * bytes_of(block_.problem.precision)));
}

void BoundaryKernels::write_states(const StageWork& stage) {
    if (state_) launch(*state_, stage, true);
}

void BoundaryKernels::write_fluxes(const StageWork& stage) {
    launch(flux_.value(), stage, false);
}

}  // namespace hexflux
