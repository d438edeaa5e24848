#pragma once

#include "hexflux/io/snapshot.hpp"
#include "hexflux/reference/per_kind.hpp"

namespace hexflux {

/// Takes a snapshot's fields to a case's own solution points: the same polynomials, or their
/// projections to a lower order. It is thread-safe, and the mesh must outlive it.
class StateConversion {
public:
    StateConversion(const Mesh& mesh, const SnapshotHeader& header, const Problem& problem);

    /// Converts an element's rows from the order that they have. Returns nothing if the points are
    /// the same.
    std::optional<std::vector<double>> operator()(int element, int order,
                                                  std::span<const double> rows) const;

private:
    /// Gives each point's share of an element's volume.
    struct VolumeShares {
        VolumeShares(const MeshPart& part, const NodalBasis& basis);
        std::vector<double> operator()(std::span<const Vec> nodes) const;

        MetricEvaluator metrics;
        std::vector<double> weights;
    };
    struct ToKind {
        VolumeShares shares;
        std::map<int, Operator> from_orders;  ///< Without an order whose points are the same.
    };

    const Mesh& mesh_;
    Precision precision_;
    std::map<int, PerShape<VolumeShares>> stored_shares_;  // By order.
    PerKind<ToKind> kinds_;
};

}  // namespace hexflux
