#pragma once

#include <algorithm>

#include "hexflux/core/precision.hpp"
#include "hexflux/mesh/element_map.hpp"
#include "hexflux/mesh/mesh.hpp"
#include "hexflux/parallel/communicator.hpp"
#include "hexflux/physics/boundaries.hpp"

namespace hexflux {

/// The greatest of a measure, and where it is.
struct Extreme {
    double value = -HUGE_VAL;
    std::int64_t label = 0;
    Vec position = {};

    void consider(double candidate, const Mesh& mesh, int element) {
        if (candidate > value)
            *this = {candidate, mesh.labels[element], centre(mesh.nodes_of(element))};
    }
    Extreme over(const Communicator& comm) const {
        return std::ranges::max(comm.gather(*this), {}, &Extreme::value);
    }
    std::string place(int dims) const {
        return fmt::format("element {} at {}", label, format_position(position, dims));
    }
};

/// Such as "12 hexahedra, 1 prism and 40 tetrahedra".
std::string describe_elements(const PerShape<std::int64_t>& counts);

void print_periodic_motions(const PeriodicMotions& motions, int dims);
void print_mesh(const Mesh& mesh);

// These are collective.
void report_extent(const Communicator& comm, const Mesh& mesh);
void report_quality(const Communicator& comm, const Mesh& mesh, Precision precision);
/// `conditions` may be empty.
void report_boundaries(const Communicator& comm, const Mesh& mesh,
                       const std::vector<BoundaryCondition>& conditions);

}  // namespace hexflux
