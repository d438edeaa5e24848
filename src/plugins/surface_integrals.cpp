#include <algorithm>

#include "hexflux/plugins/flow_means.hpp"
#include "hexflux/plugins/history_plugin.hpp"
#include "hexflux/plugins/registry.hpp"
#include "hexflux/plugins/surface.hpp"
#include "hexflux/post/variables.hpp"
#include "hexflux/reference/per_kind.hpp"

namespace hexflux {
namespace {

constexpr std::string_view kSurfaceSection = "soln-plugin-surface";

FreeStream read_free_stream(Section& section, const Problem& problem) {
    const auto given = [&](std::string_view key) {
        return section.has(key) ? std::optional(section.number(key)) : std::nullopt;
    };
    return completed({given("ref-density"), given("ref-speed"), given("ref-pressure")}, problem);
}

/// The device interpolates to the surface. The host has the variables that `export boundary` has.
class SurfaceIntegrals final : public PeriodicHistory {
public:
    SurfaceIntegrals(Section& section, const Problem& problem, const TimeSettings& /*time*/)
        : PeriodicHistory(section, read_history_settings(section)),
          problem_(problem),
          fields_(problem_),
          variables_(fields_, {}, read_free_stream(section, problem)),
          surface_(
              section, problem,
              section.name().substr(std::min(section.name().size(), kSurfaceSection.size() + 1))),
          flow_means_(section.name()) {
        for (const auto& [pattern, weight] : {std::pair("int-*", Weight::none),
                                              {"area-mean-*", Weight::area},
                                              {"flow-mean-*", Weight::mass_flow}}) {
            for (const std::string& key : section.keys_matching(pattern)) {
                integrands_.push_back(
                    section.expression_with(variables_.definitions(), key, variables_.names()));
                weights_.push_back(weight);
                names_.push_back(key);
            }
        }
        if (integrands_.empty())
            section.refuse_section("needs a key int-NAME, area-mean-NAME or flow-mean-NAME");
    }

    void survey(const Communicator& comm, const Mesh& mesh) override {
        points_ = surface_.points(comm, mesh, [&](const Shape& face, int order, int boundary) {
            return is_modelled(boundary) ? PointSet(problem_.at_order(order).face_rule(face))
                                         : surface_.default_rule(face);
        });
        const PerShape<NodalBasis> bases = node_bases(mesh);
        const PerKind solution_points = solution_bases(mesh, problem_);
        places_.clear();
        positions_.clear();
        described_.clear();
        for (const auto& [place, position, area, boundary] : points_) {
            const Shape& shape = mesh.shape_of(place.element);
            places_.push_back(place);
            positions_.push_back(position);
            described_.push_back(boundary < 0 ? SurfacePoint{1 / norm(area.vector) * area.vector}
                                              : SurfacePoint::on_boundary(
                                                    mesh, bases[shape],
                                                    solution_points[place.element].nodes(), place));
        }
        has_modelled_wall_ = comm.any(std::ranges::any_of(
            points_, [&](const MeshSurface::Point& point) { return is_modelled(point.boundary); }));
    }

    void compile(System& system) override {
        probes_.emplace(system.flow(), places_, variables_.need_gradients(integrands_));
    }

    void observe(RunContext& run) override {
        const double time = run.status.time;
        const size_t count = points_.size();
        if (has_modelled_wall_) take_wall_samples(run.system, time);
        std::vector<double> flow = probes_->read(time);
        problem_.gas.to_primitives(flow, count, problem_.equations(),
                                   variables_.need_gradients(integrands_));
        // The density and the velocity follow the integrands.
        std::vector<Expression> wanted = integrands_;
        for (int v = 0; v <= problem_.dims; ++v)
            wanted.push_back(Expression::variable(FlowVariables::of_field(v)));
        FlowVariables::Columns values =
            variables_.evaluate(wanted, {run.system.blocks().mesh, time, places_, positions_, flow,
                                         [&] { return probes_->resolutions(time); }, described_});
        std::vector<double> areas(count);
        std::vector<double> mass_flows(count);
        for (size_t i = 0; i < count; ++i) {
            const auto field = [&](int v) { return values[integrands_.size() + v][i]; };
            const Vec velocity(field(1), field(2), problem_.dims == 3 ? field(3) : 0);
            areas[i] = norm(points_[i].area.vector);
            mass_flows[i] =
                field(0) * (dot(velocity, points_[i].area.vector) - points_[i].area.sweep);
        }
        const auto total = [&](const std::vector<double>& terms) {
            ExactSum sum;
            for (const double term : terms) sum.add(term);
            return run.comm().sum(sum);
        };
        const double area = total(areas);
        const double net_flow = total(mass_flows);
        for (double& mass_flow : mass_flows) mass_flow = std::abs(mass_flow);
        flow_means_.start_row(run.status, net_flow, total(mass_flows));
        std::vector<double> row;
        for (size_t k = 0; k < integrands_.size(); ++k) {
            const bool is_by_flow = weights_[k] == Weight::mass_flow;
            std::vector<double>& terms = values[k];
            std::ranges::transform(terms, is_by_flow ? mass_flows : areas, terms.begin(),
                                   std::multiplies());
            const double sum = total(terms);
            row.push_back(is_by_flow                    ? flow_means_.mean(sum)
                          : weights_[k] == Weight::area ? sum / area
                                                        : sum);
        }
        record(time, row);
    }

    void finish() override {
        PeriodicHistory::finish();
        if (std::ranges::count(weights_, Weight::mass_flow) > 0) flow_means_.report();
    }

private:
    enum class Weight { none, area, mass_flow };

    Names columns() const override { return names_; }

    bool is_modelled(int boundary) const {
        return boundary >= 0 && problem_.boundaries[boundary].wall_model;
    }

    void take_wall_samples(System& system, double time) {
        ModelledWalls& walls = system.modelled_walls().value();
        const std::vector<double> states = walls.sampled_states(time);
        const int width = problem_.variables();
        const auto face_of = [](const MeshSurface::Point& point) {
            return std::pair(point.place.element, point.place.face);
        };
        for (const auto& [side, q, height, sample] : walls.sample_points().points) {
            const auto on_face =
                std::ranges::equal_range(points_, std::pair(side.element, side.face), {}, face_of);
            if (on_face.empty()) continue;
            SurfacePoint& point = described_[on_face.begin() - points_.begin() + q];
            point.sample_height = height;
            std::copy_n(&states[sample * width], width, point.sample.begin());
        }
    }

    const Problem& problem_;
    FlowFields fields_;
    FlowVariables variables_;
    MeshSurface surface_;
    FlowMeans flow_means_;
    Names names_{"t"};
    std::vector<Expression> integrands_;
    std::vector<Weight> weights_;

    std::vector<MeshSurface::Point> points_;
    std::vector<ReferencePoint> places_;
    std::vector<Vec> positions_;
    std::vector<SurfacePoint> described_;
    bool has_modelled_wall_ = false;
    std::optional<Probes> probes_;
};

}  // namespace

const PluginType& surface_plugin() {
    static const PluginType type{
        {std::string(kSurfaceSection),
         "[Integrals and means over a surface](../guides/results.md#surfaces), of any expression "
         "that "
         "`export boundary` knows. A boundary's name may end the section's: "
         "`[soln-plugin-surface-outlet]`.",
         with_hdf5_keys(with_csv_keys(
             {PeriodicHistory::interval_key(), Key::text("surface", kSurfaceHelp),
              Key::expression("int-*", "A column for the integral of this.").optional(),
              Key::expression("area-mean-*", "One for its mean, by area.").optional(),
              Key::expression(
                  "flow-mean-*",
                  "One for its mean, by the size of the mass flow; 0 while there is none.")
                  .optional(),
              Key::number("ref-density", "For Cp and Cf; by default the open boundaries'.")
                  .above(0)
                  .optional(),
              Key::number("ref-speed", "Likewise.").above(0).optional(),
              Key::number("ref-pressure", "Likewise.").optional()},
             1))},
        read_plugin<SurfaceIntegrals>};
    return type;
}

}  // namespace hexflux
