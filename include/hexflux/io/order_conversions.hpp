#pragma once

#include <mutex>

#include "hexflux/basis/nodal_basis.hpp"
#include "hexflux/io/snapshot.hpp"

namespace hexflux {

/// Converts elements' values between any orders of a snapshot's families of points. It makes each
/// basis and operator when first asked, and is thread-safe.
class OrderConversions {
public:
    explicit OrderConversions(const SnapshotHeader& header);

    const NodalBasis& basis(ElementKind kind) const;

    /// Converts any number of rows of one element. Raising the order keeps the functions, lowering
    /// it gives their L2 projections, and the same order keeps the bits.
    std::vector<double> operator()(ElementKind from, int order, std::span<const double> rows) const;

private:
    const Operator& conversion(ElementKind from, int order) const;

    SnapshotHeader header_;
    mutable std::mutex lock_;
    mutable std::map<std::array<int, 2>, NodalBasis> bases_;
    mutable std::map<std::array<int, 3>, Operator> operators_;
};

}  // namespace hexflux
