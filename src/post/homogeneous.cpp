#include "hexflux/post/homogeneous.hpp"

#include <algorithm>
#include <map>
#include <numeric>

namespace hexflux {
namespace {

// Two cross-sections are the same if they differ by less than this fraction of the shortest edge.
constexpr double kSectionTolerance = 0.01;
constexpr size_t kPatchesInBatch = 256;

class Averager {
public:
    Averager(const std::string& directions, Quantities& quantities,
             const std::vector<Expression>& integrands, const Points& points)
        : directions_(directions),
          quantities_(quantities),
          integrands_(integrands),
          mesh_(quantities.flow().mesh()),
          points_(points),
          rule_(quadrature(PointFamily::gauss_legendre, quantities.flow().problem().order + 2)),
          weights_(rule_.tensor_weights(static_cast<int>(directions.size()))) {}

    Samples operator()(const std::vector<Patch>& patches) {
        std::vector<Column> columns(patches.size());
        std::ranges::transform(patches, columns.begin(),
                               [&](const Patch& patch) { return column_of(patch); });
        section_ = {static_cast<int>(columns[0].kept.size()), static_cast<int>(points_.size())};
        const std::vector<size_t> sections = number_sections(columns);
        const std::vector<double> blank((std::ranges::max(sections) + 1) * section_.points());
        sums_ = {std::vector<Vec>(blank.size()), blank, std::vector(integrands_.size(), blank)};
        for (size_t first = 0; first < columns.size(); first += kPatchesInBatch) {
            const auto piece = std::span(columns).subspan(
                first, std::min(kPatchesInBatch, columns.size() - first));
            std::vector<ReferencePoint> places;
            for (const Column& column : piece) add_places(column, places);
            const Samples samples = quantities_.at(places, integrands_);
            for (size_t i = 0; i < piece.size(); ++i)
                accumulate(piece[i], sections[first + i], samples,
                           i * weights_.size() * section_.points());
        }
        for (std::vector<double>& sum : sums_.columns)
            std::ranges::transform(sum, sums_.jacobians, sum.begin(), std::divides());
        return std::move(sums_);
    }

private:
    /// A patch, with its reference axes sorted into those that are averaged and the rest.
    struct Column {
        Patch patch{};
        std::vector<int> averaged;
        std::vector<int> kept;
        Vec middle;
    };

    Vec flattened(Vec position) const {
        for (const char direction : directions_) position[direction - 'x'] = 0;
        return position;
    }

    InputError not_extruded(const Patch& patch) const {
        return InputError(
            "--average {0} needs a mesh that is extruded along {0}, and {1} is not, in element {2} "
            "at {3}",
            directions_, mesh_.file, mesh_.labels[patch.element],
            format_position(centre(mesh_.nodes_of(patch.element)), mesh_.dims()));
    }

    Column column_of(const Patch& patch) {
        const Lattice& lattice = mesh_.lattice;
        const auto nodes = mesh_.nodes_of(patch.element);
        Column column{patch};
        std::vector<Vec> own;
        for (int q = 0; q < lattice.face_points() && patch.face >= 0; ++q)
            own.push_back(nodes[lattice.on_face(patch.face, q)]);
        column.middle = flattened(centre(patch.face >= 0 ? own : nodes));
        for (int axis = 0; axis < lattice.dims; ++axis) {
            if (patch.face >= 0 && axis == patch.face / 2) continue;
            const Vec edge = nodes[lattice.on_line(axis, 0, lattice.n - 1)] - nodes[0];
            const bool along = norm(flattened(edge)) < 1e-6 * norm(edge);
            (along ? column.averaged : column.kept).push_back(axis);
            if (!along)
                tolerance_ = std::min(tolerance_, kSectionTolerance * norm(flattened(edge)));
        }
        if (column.averaged.size() != directions_.size()) throw not_extruded(patch);
        return column;
    }

    // Centres are grouped by the gaps in each sorted coordinate, since rounding could split a
    // group.
    std::vector<size_t> number_sections(const std::vector<Column>& columns) const {
        std::vector<std::array<size_t, 3>> keys(columns.size());
        std::vector<size_t> order(columns.size());
        std::iota(order.begin(), order.end(), 0);
        for (int axis = 0; axis < 3; ++axis) {
            std::ranges::sort(order, {}, [&](size_t i) { return columns[i].middle[axis]; });
            for (size_t i = 1; i < order.size(); ++i) {
                const double gap =
                    columns[order[i]].middle[axis] - columns[order[i - 1]].middle[axis];
                keys[order[i]][axis] =
                    keys[order[i - 1]][axis] + (gap > kSectionTolerance * tolerance_ ? 1 : 0);
            }
        }
        std::map<std::array<size_t, 3>, size_t> numbers;
        for (size_t i = 0; i < keys.size(); ++i)
            order[i] = numbers.emplace(keys[i], numbers.size()).first->second;
        return order;
    }

    void add_places(const Column& column, std::vector<ReferencePoint>& places) const {
        const Lattice along{static_cast<int>(column.averaged.size()),
                            static_cast<int>(rule_.points.size())};
        ReferencePoint place{column.patch.element, {}, column.patch.face};
        if (place.face >= 0) place.at[place.face / 2] = 2 * (place.face % 2) - 1;
        for (int i = 0; i < along.points(); ++i) {
            for (int k = 0; k < along.dims; ++k)
                place.at[column.averaged[k]] = rule_.points[along.coordinate(i, k)];
            for (int q = 0; q < section_.points(); ++q) {
                for (int k = 0; k < section_.dims; ++k)
                    place.at[column.kept[k]] = points_[section_.coordinate(q, k)];
                places.push_back(place);
            }
        }
    }

    // The first patch of a cross-section sets its points, and the others are oriented to match.
    int orientation_for(const Column& column, size_t start, const Vec* positions) {
        const Lattice face{section_.dims + 1, section_.n};
        if (sums_.jacobians[start] == 0)
            std::transform(positions, positions + section_.points(), &sums_.positions[start],
                           [&](const Vec& x) { return flattened(x); });
        for (int orientation = 0; orientation < face.orientations(); ++orientation) {
            int q = 0;
            while (q < section_.points() &&
                   norm(flattened(positions[q]) -
                        sums_.positions[start + face.oriented(q, orientation)]) <= tolerance_)
                ++q;
            if (q == section_.points()) return orientation;
        }
        throw not_extruded(column.patch);
    }

    void accumulate(const Column& column, size_t section, const Samples& samples, size_t first) {
        const size_t start = section * section_.points();
        const Lattice face{section_.dims + 1, section_.n};
        const int orientation = orientation_for(column, start, &samples.positions[first]);
        for (size_t i = 0; i < weights_.size() * section_.points(); ++i) {
            const size_t target =
                start + face.oriented(static_cast<int>(i % section_.points()), orientation);
            const double weight = weights_[i / section_.points()] * samples.jacobians[first + i];
            sums_.jacobians[target] += weight;
            for (size_t c = 0; c < sums_.columns.size(); ++c)
                sums_.columns[c][target] += weight * samples.columns[c][first + i];
        }
    }

    const std::string& directions_;
    Quantities& quantities_;
    const std::vector<Expression>& integrands_;
    const Mesh& mesh_;
    const Points& points_;
    Quadrature rule_;
    std::vector<double> weights_;
    Lattice section_;
    double tolerance_ = HUGE_VAL;
    Samples sums_;  // Its Jacobians are the sums of the weights.
};

}  // namespace

Samples average_over(const std::string& directions, Quantities& quantities,
                     const std::vector<Expression>& integrands, const std::vector<Patch>& patches,
                     const Points& points) {
    return Averager(directions, quantities, integrands, points)(patches);
}

}  // namespace hexflux
