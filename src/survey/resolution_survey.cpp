#include "hexflux/survey/resolution_survey.hpp"

#include <algorithm>

#include "hexflux/core/hash.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/reference/per_kind.hpp"
#include "hexflux/reference/resolution.hpp"

namespace hexflux {

namespace {

// Each element that is surveyed costs a read from the device, so a large mesh gives a sample.
constexpr double kMostSurveyed = 5'000;
constexpr double kNotablePartOfFlow = 0.05;
constexpr double kNotablePartOfWall = 0.25;

struct Worst {
    double digits = HUGE_VAL;
    std::int64_t index = 0;
    Vec position = {};

    bool operator<(const Worst& other) const {
        return std::tie(digits, index) < std::tie(other.digits, other.index);
    }
};

bool is_sampled(std::int64_t index, double fraction) {
    return std::abs(signed_fraction(hash_bytes(std::as_bytes(std::span(&index, 1))))) <= fraction;
}

}  // namespace

void report_resolution(const Communicator& comm, const Case& setup, const ElementValues& state) {
    const Mesh& mesh = setup.mesh;
    const Problem& problem = setup.problem;
    const PerKind gauges(mesh, problem, [](const Problem& its, const MeshPart& part) {
        return ResolutionGauge(NodalBasis(its.solution_points(*part.shape)), its.gas);
    });
    // For each boundary and then for the whole flow: the elements surveyed, and the poor ones.
    const size_t whole = problem.boundaries.size();
    std::vector<std::int64_t> counts(2 * (whole + 1));
    Worst worst;
    comm.together([&] {
        for (int element = 0; element < mesh.size(); ++element) {
            if (!is_sampled(mesh.indices[element], kMostSurveyed / static_cast<double>(mesh.total)))
                continue;
            std::vector<double> values(state_width(mesh, problem, element));
            state(element, values);
            const double digits = gauges[element].of_state(values);
            const auto count_in = [&](size_t group) {
                ++counts[2 * group];
                if (digits < kPoorResolution) ++counts[2 * group + 1];
            };
            count_in(whole);
            for (const FaceLink& link : mesh.links_of(element)) {
                if (link.is_boundary()) count_in(link.boundary);
            }
            worst =
                std::min(worst, {digits, mesh.indices[element], centre(mesh.nodes_of(element))});
        }
    });
    counts = comm.sums(counts);
    const std::vector<Worst> all = comm.gather(worst);
    worst = *std::min_element(all.begin(), all.end());
    const auto poor_part = [&](size_t group) {
        return static_cast<double>(counts[2 * group + 1]) /
               static_cast<double>(std::max<std::int64_t>(1, counts[2 * group]));
    };
    Names walls;
    for (size_t b = 0; b < whole; ++b) {
        const BoundaryCondition& wall = problem.boundaries[b];
        // A wall model stands in for the layer that the mesh does not resolve.
        if (wall.type->is_wall() && !wall.wall_model && poor_part(b) > kNotablePartOfWall)
            walls.push_back(fmt::format("{:.0f}% of those on {}", 100 * poor_part(b), wall.name));
    }
    if (walls.empty() && poor_part(whole) <= kNotablePartOfFlow) return;
    note("hint      the flow is poorly resolved in {:.2g}% of the elements{}, and worst near {}",
         std::min(99.0, 100 * poor_part(whole)), walls.empty() ? "" : ", " + abridged(walls),
         format_position(worst.position, mesh.dims()));
    note("          {}plot -f resolution shows where to refine: it is below {} there",
         walls.empty() ? "" : "forces may be far out; ", kPoorResolution);
}

}  // namespace hexflux
