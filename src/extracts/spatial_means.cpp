#include "hexflux/extracts/spatial_means.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "section_halvings.hpp"

namespace hexflux {
namespace {

// Two cross-sections are the same if they differ by less than this fraction of the shortest edge.
constexpr double kSectionTolerance = 0.01;
constexpr size_t kPatchesInBatch = 256;

class Averager {
public:
    Averager(const std::string& directions, Quantities& quantities,
             const std::vector<Expression>& integrands, const PointsOf& points)
        : directions_(directions),
          quantities_(quantities),
          integrands_(integrands),
          mesh_(quantities.flow().mesh()),
          points_(points),
          rules_(Shape::with_dims(static_cast<int>(directions.size())), [&](const Shape& shape) {
              return PointSet::collapsed_gauss(shape, 2 * quantities.flow().problem().order + 3);
          }) {}

    PerShape<Samples> operator()(const std::vector<Patch>& patches) {
        PerShape<std::vector<Column>> columns;
        for (Column& column : columns_of(patches)) {
            const Shape& section = *column.kept.shape;
            (columns.has(section) ? columns[section] : columns.emplace(section))
                .push_back(std::move(column));
        }
        return {columns.shapes(),
                [&](const Shape& shape) { return means_on(shape, columns[shape]); }};
    }

private:
    /// Some of a patch's reference axes, and the shape that they span.
    struct Factor {
        std::vector<int> axes;
        const Shape* shape = nullptr;
    };

    /// A patch, as the product of what is averaged and a cross-section.
    struct Column {
        Patch patch{};
        Factor averaged = {};
        Factor kept = {};
        Vec middle = {};
        double tolerance = HUGE_VAL;
        /// Along each kept axis, the part of the patch that is taken, in its own coordinates.
        Vec centre = {};
        Vec half_width = {1, 1, 1};
        double scale = 1;  ///< Of its weights.
    };

    std::vector<Column> columns_of(const std::vector<Patch>& patches) {
        std::vector<Column> whole;
        whole.reserve(patches.size());
        for (const Patch& patch : patches) whole.push_back(column_of(patch));
        if (!mesh_.has_hanging_faces()) return whole;

        std::vector<unsigned> kept(mesh_.size());
        for (const Column& column : whole) {
            for (const int axis : column.kept.axes)
                kept[column.patch.element] |= 1U << nearest_axis(direction_of(column.patch, axis));
        }
        const std::vector<SectionHalvings> halvings = section_halvings(mesh_, kept);
        std::vector<Column> parts;
        for (const Column& column : whole) add_parts(column, halvings[column.patch.element], parts);
        return parts;
    }

    void add_parts(Column column, const SectionHalvings& halvings, std::vector<Column>& parts) {
        std::array<int, 2> counts{1, 1};
        for (size_t k = 0; k < column.kept.axes.size(); ++k) {
            counts.at(k) <<=
                halvings[nearest_axis(direction_of(column.patch, column.kept.axes[k]))];
            column.half_width[k] = 1.0 / counts[k];
            tolerance_ = std::min(tolerance_, column.tolerance / counts[k]);
        }
        for (int part = 0; part < counts[0] * counts[1]; ++part) {
            const std::array places{part % counts[0], part / counts[0]};
            for (int k = 0; k < 2; ++k)
                column.centre[k] = (2 * places[k] + 1) * column.half_width[k] - 1;
            const MappedPoint mapped = map_at(
                quantities_.flow().node_basis(column.patch.element),
                mesh_.nodes_of(column.patch.element),
                place_in(column, column.averaged.shape->centroid(), column.kept.shape->centroid()));
            column.middle = flattened(mapped.position);
            // The Jacobian grows with the section too, which is no longer the same in every patch.
            column.scale = averaged_size(column, mapped.tangents) / jacobian(mapped.tangents);
            parts.push_back(column);
        }
    }

    // The Jacobian of the averaged axes alone.
    double averaged_size(const Column& column, const Tangents& tangents) const {
        std::vector<Vec> sides;
        for (const int axis : column.averaged.axes) {
            const Vec along = direction_of(column.patch, axis);
            sides.push_back(along[0] * tangents[0] + along[1] * tangents[1] +
                            along[2] * tangents[2]);
        }
        return norm(sides.size() == 1 ? sides[0] : cross(sides[0], sides[1]));
    }

    Samples means_on(const Shape& shape, const std::vector<Column>& columns) {
        section_ = points_(shape).points;
        orientations_.clear();
        for (int orientation = 0; orientation < std::ssize(shape.orientations); ++orientation)
            orientations_.push_back(shape.oriented(section_, orientation));
        const std::vector<size_t> sections = number_sections(columns);
        const std::vector<double> blank((std::ranges::max(sections) + 1) * section_.size());
        sums_ = {std::vector<Vec>(blank.size()), blank, std::vector(integrands_.size(), blank)};
        for (size_t first = 0; first < columns.size(); first += kPatchesInBatch) {
            const auto piece = std::span(columns).subspan(
                first, std::min(kPatchesInBatch, columns.size() - first));
            std::vector<ReferencePoint> places;
            std::vector<size_t> starts;
            for (const Column& column : piece) {
                starts.push_back(places.size());
                add_places(column, places);
            }
            const Samples samples = quantities_.at(places, integrands_);
            for (size_t i = 0; i < piece.size(); ++i)
                accumulate(piece[i], sections[first + i], samples, starts[i]);
        }
        for (std::vector<double>& sum : sums_.columns)
            std::ranges::transform(sum, sums_.jacobians, sum.begin(), std::divides());
        return std::move(sums_);
    }

    Vec flattened(Vec position) const {
        for (const char direction : directions_) position[direction - 'x'] = 0;
        return position;
    }

    InputError not_extruded(const Patch& patch) const {
        const Shape& shape = mesh_.shape_of(patch.element);
        return InputError(
            "--average {0} needs a mesh that is extruded along {0}, and {1} is not, in element {2} "
            "at {3}{4}",
            directions_, mesh_.file, mesh_.labels[patch.element],
            format_position(centre(mesh_.nodes_of(patch.element)), mesh_.dims()),
            shape.is_extruded_along(0) ? "" : fmt::format(", which is a {}", shape.noun));
    }

    // A point in the patch's own coordinates, in those of its element.
    Vec in_element(const Patch& patch, const Vec& at) const {
        return patch.face < 0 ? at : mesh_.shape_of(patch.element).faces[patch.face].place(at);
    }

    // One of a patch's own axes, in the coordinates of its element.
    Vec direction_of(const Patch& patch, int axis) const {
        Vec along;
        along[axis] = 1;
        return in_element(patch, along) - in_element(patch, {});
    }

    // A point of what is averaged and one of the cross-section, in the element's coordinates.
    Vec place_in(const Column& column, const Vec& along, const Vec& across) const {
        Vec at;
        for (size_t k = 0; k < column.averaged.axes.size(); ++k)
            at[column.averaged.axes[k]] = along[k];
        for (size_t k = 0; k < column.kept.axes.size(); ++k)
            at[column.kept.axes[k]] = column.centre[k] + column.half_width[k] * across[k];
        return in_element(column.patch, at);
    }

    Column column_of(const Patch& patch) {
        const Shape& element = mesh_.shape_of(patch.element);
        if (!element.is_extruded_along(element.dims - 1)) throw not_extruded(patch);
        const Shape& shape = patch.shape_in(mesh_);
        const auto nodes = mesh_.nodes_of(patch.element);
        const auto position = [&](const Vec& at) {
            return map_at(quantities_.flow().node_basis(patch.element), nodes,
                          in_element(patch, at))
                .position;
        };
        Column column{.patch = patch, .middle = flattened(centre(nodes_of(patch, mesh_)))};
        int axes_in_triangle = 0;
        for (int axis = 0; axis < shape.dims; ++axis) {
            Vec end = shape.corners[0];
            end[axis] = 1;
            const Vec edge = position(end) - position(shape.corners[0]);
            const bool along = norm(flattened(edge)) < 1e-6 * norm(edge);
            (along ? column.averaged : column.kept).axes.push_back(axis);
            if (!along) {
                column.tolerance =
                    std::min(column.tolerance, kSectionTolerance * norm(flattened(edge)));
            } else if (!element.is_extruded_along(0) &&
                       in_element(patch, end)[2] == in_element(patch, shape.corners[0])[2]) {
                ++axes_in_triangle;
            }
        }
        tolerance_ = std::min(tolerance_, column.tolerance);
        // A prism's triangle is averaged as a whole, or not at all.
        if (column.averaged.axes.size() != directions_.size() || axes_in_triangle == 1)
            throw not_extruded(patch);
        for (Factor* factor : {&column.averaged, &column.kept}) {
            const auto dims = static_cast<int>(factor->axes.size());
            factor->shape =
                shape.is_extruded_along(0) ? &Shape::tensor(dims) : &Shape::simplex(dims);
        }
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
        for (const Vec& along : rules_[*column.averaged.shape].points) {
            for (const Vec& across : section_)
                places.push_back(
                    {column.patch.element, place_in(column, along, across), column.patch.face});
        }
    }

    // The first patch of a cross-section sets its points, and the others are oriented to match.
    const std::vector<int>& orientation_for(const Column& column, size_t start,
                                            const Vec* positions) {
        if (sums_.jacobians[start] == 0)
            std::transform(positions, positions + section_.size(), &sums_.positions[start],
                           [&](const Vec& x) { return flattened(x); });
        for (const std::vector<int>& numbers : orientations_) {
            size_t q = 0;
            while (q < section_.size() && norm(flattened(positions[q]) -
                                               sums_.positions[start + numbers[q]]) <= tolerance_)
                ++q;
            if (q == section_.size()) return numbers;
        }
        throw not_extruded(column.patch);
    }

    void accumulate(const Column& column, size_t section, const Samples& samples, size_t first) {
        const size_t start = section * section_.size();
        const std::vector<double>& weights = rules_[*column.averaged.shape].weights;
        const std::vector<int>& numbers = orientation_for(column, start, &samples.positions[first]);
        for (size_t i = 0; i < weights.size() * section_.size(); ++i) {
            const size_t target = start + numbers[i % section_.size()];
            const double weight =
                column.scale * weights[i / section_.size()] * samples.jacobians[first + i];
            sums_.jacobians[target] += weight;
            for (size_t c = 0; c < sums_.columns.size(); ++c)
                sums_.columns[c][target] += weight * samples.columns[c][first + i];
        }
    }

    const std::string& directions_;
    Quantities& quantities_;
    const std::vector<Expression>& integrands_;
    const Mesh& mesh_;
    const PointsOf& points_;
    PerShape<PointSet> rules_;
    double tolerance_ = HUGE_VAL;

    // These are for the shape of cross-section in hand.
    std::vector<Vec> section_;
    std::vector<std::vector<int>> orientations_;
    Samples sums_;  // The Jacobians here are the sums of the weights.
};

}  // namespace

PerShape<Samples> average_over(const std::string& directions, Quantities& quantities,
                               const std::vector<Expression>& integrands,
                               const std::vector<Patch>& patches, const PointsOf& points) {
    return Averager(directions, quantities, integrands, points)(patches);
}

SpatialMeans::SpatialMeans(const Quantities& wanted) : fields_(wanted.flow().averages().list()) {
    const auto follows_means = [&](const Expression::Term& term) {
        const AverageFields::Field* field =
            term.kind == Expression::Term::Kind::variable ? field_of(term.variable) : nullptr;
        return field != nullptr && field->kind != AverageFields::Kind::mean;
    };
    for (const Expression& component : wanted.components()) {
        results_.push_back(std::ranges::any_of(component.terms(), follows_means)
                               ? from_means(component, 0)
                               : mean_of(component));
    }
}

const AverageFields::Field* SpatialMeans::field_of(int variable) const {
    const int field = variable - FlowVariables::of_field(0);
    return field >= 0 && field < std::ssize(fields_) ? &fields_[field] : nullptr;
}

Expression SpatialMeans::mean_of(const Expression& integrand) {
    integrands_.push_back(integrand);
    return Expression::variable(static_cast<int>(integrands_.size()) - 1);
}

Expression SpatialMeans::mean_of_variable(int variable) {
    if (const auto known = variable_means_.find(variable); known != variable_means_.end())
        return known->second;
    const AverageFields::Field* field = field_of(variable);
    const Expression local = Expression::variable(variable);
    Expression result;
    if (field != nullptr && field->formula) {
        result = from_means(*field->formula, FlowVariables::of_field(0));
    } else if (field != nullptr && field->kind == AverageFields::Kind::deviation) {
        const size_t first = integrands_.size();
        result = compose("sqrt(a)", {{"a", mean_of(compose("a^2", {{"a", local}}))}});
        if (field->mean >= 0) {
            const Expression time_mean = Expression::variable(FlowVariables::of_field(field->mean));
            integrands_.push_back(time_mean);
            integrands_.push_back(compose("a^2", {{"a", time_mean}}));
            moments_.push_back({first, first + 1, first + 2});
        }
    } else {
        result = mean_of(local);
    }
    return variable_means_[variable] = result;
}

Expression SpatialMeans::from_means(const Expression& formula, int offset) {
    return formula.substituted([&](int variable) { return mean_of_variable(variable + offset); });
}

void SpatialMeans::add_scatter(Samples& means) const {
    auto& columns = means.columns;
    for (const auto& [variance, mean, squared_mean] : moments_) {
        for (size_t i = 0; i < means.positions.size(); ++i)
            columns[variance][i] +=
                std::max(columns[squared_mean][i] - columns[mean][i] * columns[mean][i], 0.0);
    }
}

void SpatialMeans::finish(Samples& means) const {
    std::vector<double> variables;
    for (const std::vector<double>& column : std::exchange(means.columns, {}))
        variables.insert(variables.end(), column.begin(), column.end());
    for (const Expression& result : results_)
        means.columns.push_back(result.evaluate(variables, means.positions.size()));
}

}  // namespace hexflux
