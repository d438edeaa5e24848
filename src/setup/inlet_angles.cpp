#include "hexflux/setup/inlet_angles.hpp"

#include <numbers>

#include "hexflux/geometry/metrics.hpp"
#include "hexflux/physics/problem.hpp"

namespace hexflux {

namespace {

// The pitch of the inlet's inward normal, from the mean of that round the circle.
double pitch_of_normal(const Communicator& comm, const Mesh& mesh, int boundary,
                       const Frame& axis) {
    std::vector<ExactSum> sums(2);
    const PerShape<FaceEvaluator> evaluators = face_evaluators(
        mesh, 2, [](const Shape& face) { return PointSet::collapsed_gauss(face, 1); });
    for (const auto [element, face] : mesh.faces_on(boundary)) {
        for (const auto& [position, area] :
             evaluators[mesh.shape_of(element)](mesh.nodes_of(element), face)) {
            const Vec radial = cross(axis.velocity(position), axis.rotation);
            sums[0].add(-norm(radial) * dot(area, axis.rotation));
            sums[1].add(-dot(area, radial));
        }
    }
    const std::vector<double> totals = comm.sums(std::move(sums));
    const double axial = totals[0];
    const double outward = totals[1];
    return std::atan2(std::abs(outward) < 1e-6 * std::abs(axial) ? 0 : outward, axial) * 180 /
           std::numbers::pi;
}

// The direction has the length of the radius, which atan2 then ignores.
void supply_cartesian_angles(Section& section, const Frame& axis, double usual_pitch, int dims) {
    const auto radians = [&](const char* key, double usual) {
        if (!section.has(key)) return fmt::format("({}*pi/180)", usual);
        section.expression_with(radius_about(axis, dims), key, position_and_time(dims));
        return fmt::format("(({})*pi/180)", section.resolved(key));
    };
    const std::string swirl = radians("swirl", 0);
    const std::string pitch = radians("pitch", usual_pitch);
    const Vec& along = axis.rotation;
    Names direction;
    for (int c = 0; c < 3; ++c) {
        const int next = (c + 1) % 3;
        const int last = (c + 2) % 3;
        const std::string outward =
            fmt::format("({})*({}) - ({})*({})", frame_velocity_text(axis, dims, next), along[last],
                        frame_velocity_text(axis, dims, last), along[next]);
        direction.push_back(fmt::format(
            "(cos{0}*(cos{1}*({2})*{3} + sin{1}*({4})) + sin{0}*({5}))", swirl, pitch, along[c],
            radius_about(axis, dims).at("r").formula, outward, frame_velocity_text(axis, dims, c)));
    }
    section.supply("theta", fmt::format("180/pi*atan2({}, {})", direction[1], direction[0]));
    if (dims == 3)
        section.supply("phi", fmt::format("180/pi*atan2(sqrt(pow({}, 2) + pow({}, 2)), {})",
                                          direction[0], direction[1], direction[2]));
}

}  // namespace

void supply_inlet_angles(const Communicator& comm, Config& config, const Mesh& mesh) {
    for (int b = 0; b < std::ssize(mesh.boundaries); ++b) {
        const std::string title = std::string(kBoundaryPrefix) + mesh.boundaries[b];
        Section any = config.open(title, boundary_type_schema());
        const Names keys = any.keys_matching("*");
        if (!contains(keys, "swirl") && !contains(keys, "pitch")) continue;
        if (contains(keys, "type") && !any.choice("type").ends_with("ftpttang")) continue;
        Section section = config.open(
            title, boundary_schemas()[&boundary_type("sub-in-ftpttang") - boundary_types().data()]);
        if (contains(keys, "theta") || contains(keys, "phi"))
            section.refuse_section(
                "has its direction twice: as theta or phi, and as swirl or pitch");
        const Frame axis = axis_beside(mesh.boundaries[b],
                                       read_frames(config, mesh.dims(), mesh.zones), mesh.zones);
        supply_cartesian_angles(section, axis, pitch_of_normal(comm, mesh, b, axis), mesh.dims());
    }
}

}  // namespace hexflux
