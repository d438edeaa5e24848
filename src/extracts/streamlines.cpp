#include "hexflux/extracts/streamlines.hpp"

#include <numeric>

#include "hexflux/geometry/metrics.hpp"

namespace hexflux {

StreamTracer::StreamTracer(const StoredFlow& flow, Quantities& velocity, const Bounds& box)
    : flow_(flow),
      velocity_(velocity),
      box_(box),
      locator_(flow.mesh()),
      periodic_(Communicator::self(), flow.mesh()),
      bases_(flow.mesh().shapes(), [&](const Shape& shape) {
          return NodalBasis(NodeSet{&shape, flow.problem().order + 1});
      }) {}

std::optional<StreamTracer::Probe> StreamTracer::probe(const Vec& point, int hint) {
    if (!box_.holds(point, 1e-9 * box_.size())) return std::nullopt;
    for (const PeriodicImage& image : periodic_.of(point)) {
        const Location found = locator_.find(image.point, hint);
        if (found.outside > 0 || !flow_.holds(found.place->element)) continue;
        const int element = found.place->element;
        if (!image.suits(flow_.mesh(), element)) continue;
        const NodalBasis& basis = bases_[flow_.mesh().shape_of(element)];
        auto& components = known_[element];
        if (components.empty())
            components =
                velocity_.at(lattice_places(basis.shape(), basis.nodes(), element)).columns;
        const std::vector<double> weights = basis.values_at(found.place->at);
        Vec u;
        for (int axis = 0; axis < 3; ++axis)
            u[axis] =
                std::inner_product(weights.begin(), weights.end(), components[axis].begin(), 0.0);
        if (!(norm(u) > 0)) break;
        return Probe{image, *found.place, 1 / norm(u) * image.back.value_or(Rotation())(u)};
    }
    return std::nullopt;
}

// A step crosses at most a quarter of an element, along any of its axes.
double StreamTracer::step_from(const Probe& here) const {
    constexpr double kLongestStep = 1.0 / 200;
    const int element = here.place.element;
    const Metric metric = affine_metric(
        map_at(flow_.node_basis(element), flow_.mesh().nodes_of(element), here.place.at).tangents);
    double step = kLongestStep * box_.size();
    for (int axis = 0; axis < 3; ++axis) {
        const Vec area = here.image.back.value_or(Rotation())(metric.areas[axis]);
        step = std::min(step, 0.5 * std::abs(metric.jacobian / dot(area, here.direction)));
    }
    return step;
}

std::vector<StreamTracer::Probe> StreamTracer::follow(Probe here, double sign) {
    constexpr size_t kMostSteps = 5000;
    constexpr double kLongestLine = 6;
    constexpr double kLeastCosine = 0.98;
    constexpr int kMostHalvings = 6;
    const auto runge_kutta = [&](double step) {
        std::optional<Probe> stage = here;
        Vec mean;
        for (const auto& [weight, reach] : {std::pair(1.0, 0.5), {2, 0.5}, {2, 1}, {1, 0}}) {
            mean += weight / 6 * stage->direction;
            stage =
                probe(here.image.original + step * (reach > 0 ? reach * stage->direction : mean),
                      here.place.element);
            if (!stage || dot(stage->direction, here.direction) < kLeastCosine)
                return std::optional<Probe>();
        }
        return stage;
    };
    std::vector<Probe> line;
    for (double length = 0; line.size() < kMostSteps && length < kLongestLine * box_.size();) {
        std::optional<Probe> next;
        const double step = sign * step_from(here);
        for (int halvings = 0; !next && halvings <= kMostHalvings; ++halvings)
            next = runge_kutta(std::ldexp(step, -halvings));
        if (!next) break;
        length += norm(next->image.original - here.image.original);
        line.push_back(here = *next);
    }
    return line;
}

Streamline StreamTracer::through(const Vec& seed) {
    const std::optional<Probe> start = probe(seed, -1);
    if (!start) return {};
    std::vector<Probe> probes = follow(*start, -1);
    std::ranges::reverse(probes);
    probes.push_back(*start);
    std::ranges::copy(follow(*start, 1), std::back_inserter(probes));
    Streamline line;
    for (const Probe& each : probes) {
        line.images.push_back(each.image);
        line.places.push_back(each.place);
    }
    return line;
}

}  // namespace hexflux
