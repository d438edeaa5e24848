#include "hexflux/mesh/orders.hpp"

#include <fmt/ranges.h>

#include "hexflux/parallel/route.hpp"

namespace hexflux {

namespace {

bool raise_small_sides(const Mesh& slice, std::vector<std::int8_t>& orders) {
    bool raised = false;
    for (int element = 0; element < slice.size(); ++element) {
        for (const FaceLink& link : slice.links_of(element)) {
            if (link.size != FaceLink::Size::larger || link.order <= orders[element]) continue;
            orders[element] = link.order;
            raised = true;
        }
    }
    return raised;
}

}  // namespace

void set_orders(const Communicator& comm, Mesh& slice, std::vector<std::int8_t> orders,
                int highest) {
    const SliceAccess neighbours(comm, slice.total, slice.neighbours());
    do {
        const std::vector<std::int8_t> theirs = neighbours.fetch(orders);
        auto next = theirs.begin();
        for (FaceLink& link : slice.links) {
            if (!link.is_boundary()) link.order = *next++;
        }
    } while (comm.any(raise_small_sides(slice, orders)));

    const bool differ = comm.any(std::ranges::count(orders, highest) != std::ssize(orders));
    for (MeshPart& part : slice.parts) {
        part.of_order.assign(differ ? highest + 1 : 0, 0);
        part.has_exact_areas = part.has_exact_areas || differ || slice.has_hanging_faces();
        if (!differ) continue;
        for (int element = part.first; element < part.end(); ++element)
            ++part.of_order[orders[element]];
        part.of_order = comm.sums(part.of_order);
    }
    slice.orders = differ ? std::move(orders) : std::vector<std::int8_t>{};
    for (FaceLink& link : slice.links) {
        if (!differ) link.order = 0;
    }
}

std::string describe_orders(const Mesh& mesh, int highest) {
    const std::vector<ElementKind> kinds = mesh.kinds(highest);
    const auto [least, most] = std::ranges::minmax(kinds, {}, &ElementKind::order);
    if (least.order == most.order) return fmt::format("order {}", most.order);
    std::vector<std::int64_t> counts(most.order - least.order + 1);
    for (const ElementKind& kind : kinds)
        counts[kind.order - least.order] += mesh.total_of(kind, highest);
    return fmt::format("orders {} to {} in {} elements", least.order, most.order,
                       fmt::join(counts, ", "));
}

}  // namespace hexflux
