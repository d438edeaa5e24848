#include "hexflux/io/order_conversions.hpp"

namespace hexflux {

OrderConversions::OrderConversions(const SnapshotHeader& header) {
    header_.order = header.order;
    header_.parts = header.parts;
}

const NodalBasis& OrderConversions::basis(ElementKind kind) const {
    const std::scoped_lock guard(lock_);
    const std::array key{kind.shape->number, kind.order};
    if (!bases_.contains(key)) bases_.emplace(key, header_.points(kind));
    return bases_.at(key);
}

const Operator& OrderConversions::conversion(ElementKind from, int order) const {
    const NodalBasis& source = basis(from);
    const NodalBasis& target = basis({from.shape, order});
    const std::scoped_lock guard(lock_);
    const std::array key{from.shape->number, from.order, order};
    if (!operators_.contains(key)) operators_.emplace(key, target.conversion_from(source));
    return operators_.at(key);
}

std::vector<double> OrderConversions::operator()(ElementKind from, int order,
                                                 std::span<const double> rows) const {
    if (from.order == order) return {rows.begin(), rows.end()};
    return conversion(from, order)(rows);
}

}  // namespace hexflux
