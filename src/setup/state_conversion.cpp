#include "hexflux/setup/state_conversion.hpp"

#include <numeric>

namespace hexflux {

namespace {

// PyFR's differ from ours in their last bits.
bool are_same_points(const PointSet& a, const PointSet& b) {
    const auto is_same = [](double x, double y) { return std::abs(x - y) < 1e-14; };
    return std::ranges::equal(a.coordinates(), b.coordinates(), is_same);
}

auto stored_orders(const SnapshotHeader& header) {
    std::vector<int> orders(header.is_adapted ? header.order : 1);
    std::iota(orders.begin(), orders.end(), header.is_adapted ? 1 : header.order);
    return orders;
}

}  // namespace

StateConversion::VolumeShares::VolumeShares(const MeshPart& part, const NodalBasis& basis)
    : metrics(part, std::max(1, basis.order()), basis.nodes()), weights(basis.integrals()) {}

std::vector<double> StateConversion::VolumeShares::operator()(std::span<const Vec> nodes) const {
    std::vector<double> shares = weights;
    const std::vector<Metric> terms = metrics(nodes);
    for (size_t i = 0; i < shares.size(); ++i) shares[i] *= terms[i].jacobian;
    const double volume = std::accumulate(shares.begin(), shares.end(), 0.0);
    for (double& share : shares) share /= volume;
    return shares;
}

StateConversion::StateConversion(const Mesh& mesh, const SnapshotHeader& header,
                                 const Problem& problem)
    : mesh_(mesh),
      precision_(problem.precision),
      kinds_(mesh, problem, [&](const Problem& its, const MeshPart& part) {
          const NodalBasis basis(its.solution_points(*part.shape));
          ToKind kind{{part, basis}, {}};
          for (const int order : stored_orders(header)) {
              const PointSet& from = header.points({part.shape, order});
              if (!are_same_points(from, basis.nodes()))
                  kind.from_orders[order] = basis.conversion_from(NodalBasis(from));
          }
          return kind;
      }) {
    for (const int order : stored_orders(header))
        stored_shares_[order] = mesh.per_shape([&](const MeshPart& part) {
            return VolumeShares(part, NodalBasis(header.points({part.shape, order})));
        });
}

std::optional<std::vector<double>> StateConversion::operator()(int element, int order,
                                                               std::span<const double> rows) const {
    const ToKind& kind = kinds_[element];
    const auto conversion = kind.from_orders.find(order);
    if (conversion == kind.from_orders.end()) return std::nullopt;
    std::vector<double> converted = conversion->second(rows);
    if (!mesh_.part_of(element).has_exact_areas || affine_tangents(mesh_, element, precision_))
        return converted;

    // The volume is then the same at any order, so keeping each mean conserves.
    const std::span<const Vec> nodes = mesh_.nodes_of(element);
    const std::vector<double> before = stored_shares_.at(order)[mesh_.shape_of(element)](nodes);
    const std::vector<double> after = kind.shares(nodes);
    for (size_t field = 0; field < rows.size() / before.size(); ++field) {
        const auto row = std::span(converted).subspan(field * after.size(), after.size());
        const double shift =
            std::inner_product(before.begin(), before.end(), &rows[field * before.size()], 0.0) -
            std::inner_product(after.begin(), after.end(), row.begin(), 0.0);
        for (double& value : row) value += shift;
    }
    return converted;
}

}  // namespace hexflux
