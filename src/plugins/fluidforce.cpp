#include <algorithm>

#include "hexflux/plugins/probes.hpp"
#include "hexflux/plugins/registry.hpp"

namespace hexflux {

namespace {

constexpr std::string_view kForceSection = "soln-plugin-fluidforce";
constexpr int kLoads = 12;
constexpr int kViscousLoads = 6;  // Where they start.

class FluidForce final : public CsvPlugin {
public:
    FluidForce(Section& section, const Problem& problem, const TimeSettings& /*time*/)
        : CsvPlugin(read_csv_settings(section)),
          interval_(section.integer("nsteps")),
          dims_(problem.dims),
          viscous_(problem.viscous),
          rule_(read_quadrature(section, dims_ - 1, problem.points)
                    .value_or(quadrature(PointFamily::gauss_legendre, problem.order + 2))) {
        Names names;
        for (const BoundaryCondition& condition : problem.boundaries)
            names.push_back(condition.name);
        const std::string name =
            section.name().substr(std::min(section.name().size(), kForceSection.size() + 1));
        boundary_ = std::ranges::find(names, name) - names.begin();
        if (boundary_ == names.size())
            section.refuse_section(
                fmt::format("must end in the name of a boundary, of which the mesh has {}{}",
                            names.empty() ? "none" : join(names), suggestion(name, names)));
        if (section.has("morigin")) read_origin(section);
        if (section.has("ref-density") || section.has("ref-speed") || section.has("ref-area")) {
            reference_force_ = 0.5 * section.number("ref-density") *
                               std::pow(section.number("ref-speed"), 2) *
                               section.number("ref-area");
            if (origin_) reference_length_ = section.number("ref-length");
        }
        section.choice("file-format");
    }

    void compile(Solver& solver) override {
        Domain& domain = solver.domain();
        const FaceEvaluator evaluate(domain.mesh.lattice, domain.problem.order, rule_.points);
        const std::vector<double> weights = rule_.tensor_weights(dims_ - 1);
        const std::vector<double> on_face = tensor_points(rule_.points, dims_ - 1);
        std::vector<ReferencePoint> places;
        std::vector<double> geometry;
        for (const auto [element, face] : domain.layout.boundaries[boundary_].faces) {
            const auto points = evaluate(domain.mesh.nodes_of(element), face);
            auto coordinate = on_face.begin();
            for (size_t q = 0; q < points.size(); ++q) {
                Vec& at = places.emplace_back(ReferencePoint{element}).at;
                for (int axis = 0; axis < dims_; ++axis)
                    at[axis] = axis == face / 2 ? 2 * (face % 2) - 1 : *coordinate++;
                for (const Vec& v :
                     {points[q].position - origin_.value_or(Vec()), weights[q] * points[q].area})
                    geometry.insert(geometry.end(), v.begin(), v.end());
            }
        }
        probes_.emplace(solver, places, viscous_);
        points_ = domain.device.upload("force points", geometry);
        loads_ = domain.device.reals("loads", places.size() / weights.size() * kLoads);
        ProgramSource source = domain.physics_program("forces");
        source.define("GROUP_SIZE", domain.plan.small_group)
            .define("PROBES", static_cast<int>(weights.size()));
        kernel_.emplace(domain.device, domain.device.build(source.include("plugins/forces.cl")),
                        "face_loads");
    }

    bool due(const Stepper& stepper) const override { return stepper.accepted() % interval_ == 0; }

    void observe(RunContext& run) override {
        Domain& domain = run.solver.domain();
        const int faces = static_cast<int>(loads_.size() / kLoads);
        const Buffer& samples = probes_->sample(run.stepper.time());
        kernel_->input("samples", samples)
            .input("points", points_)
            .output("loads", loads_)
            .bind("faces", faces);
        kernel_->launch(groups_for(faces, domain.plan.small_group), domain.plan.small_group,
                        static_cast<double>(samples.bytes()));

        const std::vector<double> loads = domain.device.read(loads_);
        std::array<ExactSum, kLoads> sums;
        for (size_t i = 0; i < loads.size(); ++i) sums[i % kLoads].add(loads[i]);
        std::vector<double> row;
        std::array<double, kViscousLoads> totals{};
        for (int kind = 0; kind < (viscous_ ? 2 : 1); ++kind) {
            for (const int i : components())
                totals[i] += row.emplace_back(run.comm().sum(sums[kind * kViscousLoads + i]));
        }
        for (const int i : reference_force_ ? components() : std::vector<int>{})
            row.push_back(totals[i] / (*reference_force_ * (i < 3 ? 1 : reference_length_)));
        if (file() != nullptr) file()->write(run.stepper.time(), row);
    }

private:
    void read_origin(Section& section) {
        try {
            const std::vector<Vec> points = parse_points(section.text("morigin"), dims_);
            if (points.size() != 1) throw InputError("it must be one point");
            origin_ = points[0];
        } catch (const InputError& error) {
            section.refuse("morigin", error.what());
        }
    }

    // The forces are 0 to 2, and the moments 3 to 5.
    std::vector<int> components() const {
        if (dims_ == 2) return origin_ ? std::vector{0, 1, 5} : std::vector{0, 1};
        return origin_ ? std::vector{0, 1, 2, 3, 4, 5} : std::vector{0, 1, 2};
    }

    Names columns() const override {
        Names names{"t"};
        for (const char kind : std::string(viscous_ ? "pv" : "p")) {
            for (const int i : components())
                names.push_back(fmt::format("{}{}{}", i < 3 ? "" : "m", kind, "xyz"[i % 3]));
        }
        for (const int i : reference_force_ ? components() : std::vector<int>{})
            names.push_back(fmt::format("c{}{}", i < 3 ? "" : "m", "xyz"[i % 3]));
        return names;
    }

    int interval_;
    int dims_;
    bool viscous_;
    Quadrature rule_;
    size_t boundary_ = 0;
    std::optional<Vec> origin_;
    std::optional<double> reference_force_;
    double reference_length_ = 1;
    std::optional<Probes> probes_;
    std::optional<Kernel> kernel_;
    Buffer points_;
    Buffer loads_;
};

}  // namespace

const PluginType& fluidforce_plugin() {
    static const PluginType type{
        {std::string(kForceSection),
         "The force on a boundary, whose name ends the section's: `[soln-plugin-fluidforce-wall]`. "
         "Any of the ref- keys adds coefficients, and then needs the others.",
         with_quadrature_keys(
             with_csv_keys(
                 {Key::integer("nsteps", "Accepted steps between rows.").at_least(1),
                  Key::text("morigin", "A point, such as (0.25, 0), about which to add moments.")
                      .optional(),
                  Key::number("ref-density", "For coefficients.").above(0),
                  Key::number("ref-speed", "For coefficients.").above(0),
                  Key::number("ref-area", "For coefficients; in 2D, a length.").above(0),
                  Key::number("ref-length", "For the moments' coefficients.").above(0),
                  Key::choice("file-format", {"csv"}, "The file's format.")
                      .lacks({"hdf5"})
                      .defaults_to("csv")},
                 1),
             "The degree of the rule on each face; 0 takes order + 2 Gauss points along each "
             "axis.")},
        read_plugin<FluidForce>};
    return type;
}

}  // namespace hexflux
