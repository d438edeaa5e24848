#pragma once

#include <map>
#include <memory>
#include <optional>

#include "hexflux/geometry/wall_layer.hpp"
#include "hexflux/physics/point_physics.hpp"
#include "hexflux/post/flow_fields.hpp"

namespace hexflux {

/// A point of a boundary, or of a surface within the flow.
struct SurfacePoint {
    /// Describes a boundary point, from its element's basis of nodes and solution points.
    static SurfacePoint on_boundary(const Mesh& mesh, const NodalBasis& basis,
                                    const PointSet& points, const ReferencePoint& place);

    Vec normal;  ///< Of unit length.
    int boundary = -1;
    /// The distance to the nearest layer of solution points that is off the boundary.
    double first_height = 0;
    /// On a modelled wall: where the model samples, and the conservative variables there.
    double sample_height = 0;
    State sample = {};
};

/// What walls impose. The scheme holds a wall's conditions weakly, so the polynomial beside it
/// meets them only to within the truncation error.
class WallValues {
public:
    struct Imposed {
        std::optional<Vec> velocity;
        std::optional<double> p_over_rho;
        std::optional<double> heat_flux;  ///< Into the wall.
        std::optional<Vec> stress;
    };

    /// The fields must outlive this.
    explicit WallValues(const FlowFields& fields);

    /// The polynomial's values at a point of a boundary.
    struct Polynomial {
        Vec position;
        double time;
        double rho;
        Vec velocity;
        double p;
    };

    Imposed at(const SurfacePoint& point, const Polynomial& beside);

private:
    struct Wall {
        std::unique_ptr<Boundary> boundary;
        BoundaryCondition resolved;  ///< The condition without its wall model.
        bool is_overcooled = false;
    };

    Wall& wall_at(int boundary);
    Imposed modelled(const SurfacePoint& point, const BoundaryInputs& inputs, const Area& normal,
                     const Vec& motion);

    const FlowFields& fields_;
    std::unique_ptr<PointPhysics> physics_;
    std::map<int, Wall> walls_;  // By boundary; each is made on first use.
};

}  // namespace hexflux
