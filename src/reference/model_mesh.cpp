#include "hexflux/reference/model_mesh.hpp"

#include "hexflux/geometry/wall_distance.hpp"
#include "hexflux/mesh/lines.hpp"

namespace hexflux {

void prepare_for_model(const Communicator& comm, Mesh& slice, const Problem& problem, bool cuts) {
    std::vector<int> walls;
    for (const BoundaryCondition& condition : problem.boundaries) {
        if (condition.type != nullptr && condition.type->has(BoundaryType::kNoSlip))
            walls.push_back(index_in(slice.boundaries, condition.name));
    }
    measure_from_walls(comm, slice, walls, problem.frames.of_zones);
    find_lines(comm, slice, cuts);
    slice.sides_face_walls = true;
}

}  // namespace hexflux
