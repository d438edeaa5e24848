#include "hexflux/survey/wall_survey.hpp"

#include <algorithm>
#include <map>

#include "hexflux/core/log.hpp"
#include "hexflux/geometry/wall_layer.hpp"
#include "hexflux/physics/point_physics.hpp"
#include "hexflux/reference/per_kind.hpp"

namespace hexflux {

namespace {

// The edge of the viscous sublayer.
constexpr double kCoarsestYPlus = 5;
// A turbulence model must be resolved in the sublayer, and its wall function needs the log layer.
constexpr double kCoarsestWithModel = 3;
constexpr double kCoarsestWallFunction = 300;
constexpr int kMostWallsListed = 100;
// Each face that is surveyed costs a read from the device, so a large mesh gives one in several.
constexpr std::int64_t kElementsForEachSkip = 50'000;

class WallSurvey {
public:
    struct Totals {
        ExactSum faces;
        ExactSum first;
        ExactSum sample;
        double greatest = 0;
    };

    WallSurvey(const Case& setup, const ElementValues& state, double time)
        : mesh_(setup.mesh),
          problem_(setup.problem),
          state_(state),
          time_(time),
          physics_(point_physics(problem_)),
          node_bases_(node_bases(mesh_)),
          bases_(solution_bases(mesh_, problem_)) {}

    /// At the middle of a face.
    void add(ElementFace side, const BoundaryCondition& wall, Totals& totals) const {
        const Shape& shape = mesh_.shape_of(side.element);
        const Shape::Face& face = shape.faces[side.face];
        const WallLayer layer(mesh_, node_bases_[shape],
                              {side.element, face.place(face.shape->centroid()), side.face});
        std::vector<double> values(state_width(mesh_, problem_, side.element));
        state_(side.element, values);
        const std::vector<double> weights = bases_[side.element].values_at(layer.top.at);
        State top{};
        for (size_t i = 0; i < values.size(); ++i)
            top[i / weights.size()] += weights[i % weights.size()] * values[i];
        const BoundaryInputs inputs =
            wall.kernel_inputs(*wall.make(), layer.position, layer.normal, time_);
        const double y_plus =
            physics_
                ->wall_laws(wall, inputs, top, {layer.normal, wall.frame, layer.position},
                            layer.thickness)
                .y_plus;
        // Beside a shock, the polynomial may be unphysical there.
        if (!std::isfinite(y_plus)) return;
        const double first = y_plus * first_gap(bases_[side.element].nodes(), side.face) /
                             depth_of(shape, side.face);
        totals.faces.add(1);
        totals.first.add(first);
        totals.greatest = std::max(totals.greatest, first);
        if (wall.wall_model)
            totals.sample.add(y_plus * layer.sample_height(wall.wall_model->sample_height) /
                              layer.thickness);
    }

private:
    const Mesh& mesh_;
    const Problem& problem_;
    const ElementValues& state_;
    double time_;
    std::unique_ptr<PointPhysics> physics_;
    PerShape<NodalBasis> node_bases_;
    PerKind<NodalBasis> bases_;
};

}  // namespace

void report_walls(const Communicator& comm, const Case& setup, const ElementValues& state,
                  double time) {
    const Mesh& mesh = setup.mesh;
    const std::vector<BoundaryCondition>& conditions = setup.problem.boundaries;
    std::map<int, WallSurvey::Totals> walls;
    for (int b = 0; b < std::ssize(conditions) && std::ssize(walls) < kMostWallsListed; ++b) {
        if (conditions[b].type->has(BoundaryType::kNoSlip)) walls[b];
    }
    if (walls.empty() || setup.problem.gas.mu == 0) return;
    comm.together([&] {
        const WallSurvey survey(setup, state, time);
        const size_t stride = 1 + mesh.size() / kElementsForEachSkip;
        for (auto& [boundary, totals] : walls) {
            const std::vector<ElementFace> faces = mesh.faces_on(boundary);
            for (size_t i = 0; i < faces.size(); i += stride)
                survey.add(faces[i], conditions[boundary], totals);
        }
    });
    for (const auto& [boundary, totals] : walls) {
        const BoundaryCondition& wall = conditions[boundary];
        const double faces = comm.sum(totals.faces);
        if (faces == 0) continue;
        const double mean = comm.sum(totals.first) / faces;
        const double sample = comm.sum(totals.sample) / faces;
        note("y+        {}: about {:.3g} at the first points, and up to {:.3g}{}", wall.name, mean,
             comm.max(totals.greatest),
             wall.wall_model ? fmt::format("; the wall model samples at {:.3g}", sample) : "");
        const bool has_model = setup.problem.model.has_value();
        if (has_model && wall.wall_model && mean > kCoarsestWallFunction) {
            warn(
                "the mesh on {} is too coarse for its wall function: its first points are at a y+ "
                "of about {:.3g}, which may be above the log layer. Refine it to about 30",
                wall.name, mean);
        } else if (!wall.wall_model && mean > (has_model ? kCoarsestWithModel : kCoarsestYPlus)) {
            warn(
                "the mesh on {} is too coarse for its friction and heat flux: its first points are "
                "at a y+ of about {:.3g}. Refine it to about 1, or set wall-model = equilibrium in "
                "[{}{}]",
                wall.name, mean, kBoundaryPrefix, wall.name);
        }
    }
}

}  // namespace hexflux
