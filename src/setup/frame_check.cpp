#include "hexflux/setup/frame_check.hpp"

#include <algorithm>

#include "hexflux/geometry/wall_layer.hpp"
#include "hexflux/mesh/across_faces.hpp"

namespace hexflux {

namespace {

// Of the frame's greatest speed. Periodic nodes are often written with only six digits.
constexpr double kPeriodicMismatch = 1e-4;
// The sine of the angle between the frame's velocity and a boundary. At the middle of a flat facet
// between two points of a circle it is zero, but not so on a triangle.
constexpr double kMostTilt = 0.2;

double greatest_speed(const Communicator& comm, const Mesh& mesh, const Frame& frame) {
    double speed = 0;
    for (const Vec& node : mesh.nodes) speed = std::max(speed, norm(frame.velocity(node)));
    return comm.max(speed);
}

/// The greatest difference in the frame's velocity between the two sides of a face.
double periodic_mismatch(const Communicator& comm, const Mesh& mesh, const Problem& problem) {
    double mismatch = 0;
    compare_middles(comm, mesh, [&](ElementFace side, const Vec& own, const Vec& other) {
        const Frame frame = problem.frame_in(mesh.zone_of(side.element)).value_or(Frame());
        const int rotation = mesh.link(side.element, side.face).rotation;
        const Vec velocity = frame.velocity(other);
        const Vec theirs = rotation < 0 ? velocity : mesh.rotations[rotation](velocity);
        mismatch = std::max(mismatch, norm(theirs - frame.velocity(own)));
    });
    return comm.max(mismatch);
}

/// The r.m.s. of the frame's velocity through a boundary, over that of its speed.
double tilt_of(const Communicator& comm, const Mesh& mesh, const Frame& frame, int boundary) {
    const PerShape<NodalBasis> bases = node_bases(mesh);
    ExactSum through;
    ExactSum all;
    for (const auto [element, face] : mesh.faces_on(boundary)) {
        const Shape& shape = mesh.shape_of(element);
        const Vec middle = shape.faces[face].place(shape.faces[face].shape->centroid());
        const WallLayer layer(mesh, bases[shape], {element, middle, face});
        const Vec velocity = frame.velocity(layer.position);
        through.add(std::pow(dot(velocity, layer.normal), 2));
        all.add(dot(velocity, velocity));
    }
    const double squares = comm.sum(through);
    return std::sqrt(squares / comm.sum(all));
}

}  // namespace

void check_frame(const Communicator& comm, const Case& setup, Faults& faults) {
    if (!setup.problem.frame) return;
    const Frame& frame = *setup.problem.frame;
    const Mesh& mesh = setup.mesh;
    for (int zone = 0; zone < std::ssize(mesh.zones); ++zone) {
        const int row = mesh.zones[zone].row;
        if (setup.problem.frame_in(zone) == setup.problem.frame_in(row)) continue;
        return faults.error(
            setup.ini.filename().string(),
            fmt::format(
                "the zones '{}' and '{}' turn differently, but share nodes. Give each its own "
                "nodes and boundary where they meet, and join those by [mesh-interface-NAME]",
                mesh.zones[row].name, mesh.zones[zone].name));
    }
    const double mismatch = periodic_mismatch(comm, mesh, setup.problem);
    if (mismatch > kPeriodicMismatch * greatest_speed(comm, mesh, frame)) {
        faults.error(setup.ini.filename().string(),
                     fmt::format("[solver-frame] moves the two sides of a periodic face at "
                                 "velocities that differ by {:.3g}. They may be related only by a "
                                 "rotation about its axis, and a translation along it",
                                 mismatch));
    }
    for (int b = 0; b < std::ssize(setup.problem.boundaries); ++b) {
        const BoundaryCondition& condition = setup.problem.boundaries[b];
        // These have no term for their own motion.
        const bool is_still =
            condition.type->is_wall()
                ? !condition.turns
                : condition.type->has(BoundaryType::kIncomingWave) || condition.make()->has_state();
        if (!is_still || !condition.frame ||
            !(tilt_of(comm, mesh, *condition.frame, b) > kMostTilt))
            continue;
        faults.error(condition.place,
                     fmt::format("[{}{}] is not a surface of revolution about the axis of "
                                 "[solver-frame], as {} must be",
                                 kBoundaryPrefix, condition.name,
                                 condition.type->is_wall() ? "a wall in the fixed frame"
                                                           : condition.type->name));
    }
}

}  // namespace hexflux
