#include "hexflux/post/uniform_snapshot.hpp"

#include <numeric>

#include "hexflux/basis/point_families.hpp"
#include "hexflux/core/cores.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/io/order_conversions.hpp"
#include "hexflux/mesh/element_map.hpp"
#include "hexflux/post/stored_case.hpp"
#include "hexflux/reference/initial_state.hpp"

namespace hexflux {
namespace {

constexpr size_t kRootsInBatch = 1024;

/// An element of the user's mesh, and the range of the snapshot's elements that fill it.
struct Family {
    int root;
    int first;
    int end;
};

// Those of one shape that the file holds whole.
std::vector<Family> families_in(const Mesh& mesh, const MeshPart& part,
                                const SnapshotReader& reader) {
    const auto root_of = [&](int element) {
        return mesh.is_refined ? static_cast<int>(mesh.leaves[element].root) : element;
    };
    std::vector<Family> families;
    for (int first = part.first, end = first; first < part.end(); first = end) {
        bool is_whole = true;
        for (; end < part.end() && root_of(end) == root_of(first); ++end)
            is_whole = is_whole && reader.holds(*part.shape, end);
        if (is_whole) families.push_back({root_of(first), first, end});
    }
    return families;
}

/// Projects the leaves of one shape onto their roots. It is thread-safe.
class RootProjection {
public:
    RootProjection(const Mesh& roots, const Mesh& mesh, const SnapshotHeader& header,
                   ElementKind target)
        : roots_(roots),
          mesh_(mesh),
          header_(header),
          target_(target),
          convert_(header),
          rule_(PointSet::collapsed_gauss(
              *target.shape, std::max(header.order, target.order) +
                                 std::max(target.order, mesh.dims() * mesh.parts[0].order))),
          map_(mesh.part(*target.shape), rule_) {
        for (const auto& [order, count] : header.part(*target.shape)->of_order)
            to_rule_[order] = convert_.basis({target.shape, order}).interpolation(rule_);
        to_rule_[target.order] = convert_.basis(target).interpolation(rule_);
    }

    /// `padded` has the values of the family's elements.
    std::vector<double> operator()(const Family& family, std::span<const double> padded) const {
        const auto values_of = [&](int element) {
            return padded.subspan((element - family.first) * header_.width(*target_.shape),
                                  header_.width(kind_of(element)));
        };
        const bool is_halved = family.end > family.first + 1;
        std::vector<double> values =
            is_halved ? std::vector<double>(header_.width(target_))
                      : convert_(kind_of(family.first), target_.order, values_of(family.first));
        if (!is_halved && kind_of(family.first).order <= target_.order) return values;

        std::vector<double> integrals(header_.fields.size());
        for (int element = family.first; element < family.end; ++element) {
            const std::vector<double> at_rule =
                to_rule_.at(kind_of(element).order)(values_of(element));
            add(integrals_of(at_rule, volumes_of(mesh_, element)), integrals);
            if (is_halved) add(projection_from(mesh_.leaves[element])(at_rule), values);
        }
        restore(integrals, family.root, values);
        return values;
    }

private:
    static void add(const std::vector<double>& terms, std::vector<double>& sums) {
        std::ranges::transform(terms, sums, sums.begin(), std::plus{});
    }

    static std::vector<double> integrals_of(const std::vector<double>& at_rule,
                                            const std::vector<double>& volumes) {
        std::vector<double> integrals;
        for (size_t first = 0; first < at_rule.size(); first += volumes.size())
            integrals.push_back(
                std::inner_product(volumes.begin(), volumes.end(), &at_rule[first], 0.0));
        return integrals;
    }

    ElementKind kind_of(int element) const { return mesh_.kind_of(element, header_.order); }

    std::vector<double> volumes_of(const Mesh& mesh, int element) const {
        std::vector<double> volumes = map_.jacobians(mesh.nodes_of(element));
        std::ranges::transform(volumes, rule_.weights, volumes.begin(), std::multiplies{});
        return volumes;
    }

    // From a leaf's values at the rule, to its term of the projection in the root's coordinates.
    Operator projection_from(const Leaf& leaf) const {
        std::array<Matrix, 3> axes;
        for (int axis = 0; axis < mesh_.dims(); ++axis) {
            const double width = std::ldexp(1, -leaf.halvings[axis]);
            Quadrature within = rule_.line;
            for (double& x : within.points) x = (x + 1 + 2 * leaf.place[axis]) * width - 1;
            for (double& weight : within.weights) weight *= width;
            axes[axis] = projection(within, convert_.basis(target_).nodes().line.points);
        }
        return Operator::along_axes(mesh_.dims(), {axes.data(), &axes[1], &axes[2]});
    }

    // Where the Jacobian varies, a projection in reference coordinates shifts the means a little.
    void restore(const std::vector<double>& integrals, int root, std::span<double> values) const {
        const std::vector<double> volumes = volumes_of(roots_, root);
        const double volume = std::accumulate(volumes.begin(), volumes.end(), 0.0);
        const std::vector<double> found = integrals_of(to_rule_.at(target_.order)(values), volumes);
        const size_t points = target_.points();
        for (size_t i = 0; i < values.size(); ++i)
            values[i] += (integrals[i / points] - found[i / points]) / volume;
    }

    const Mesh& roots_;
    const Mesh& mesh_;
    const SnapshotHeader& header_;
    ElementKind target_;
    OrderConversions convert_;
    PointSet rule_;
    ElementMap map_;
    std::map<int, Operator> to_rule_;  // By order.
};

void append_roots(const SnapshotReader& reader, const RootProjection& project, const Shape& shape,
                  std::span<const Family> families, Snapshot& uniform) {
    std::vector<std::int64_t> elements;
    std::vector<size_t> starts;
    for (const Family& family : families) {
        uniform.indices.push_back(family.root);
        starts.push_back(elements.size() * reader.header().width(shape));
        for (int element = family.first; element < family.end; ++element)
            elements.push_back(element);
    }
    const std::vector<double> stored = reader.read(shape, elements);
    const size_t width = uniform.header.width(shape);
    uniform.values.resize(uniform.values.size() + families.size() * width);
    const std::span<double> added = std::span(uniform.values).last(families.size() * width);
    in_parallel(families.size(), [&](size_t begin, size_t end) {
        for (size_t i = begin; i < end; ++i)
            std::ranges::copy(project(families[i], std::span(stored).subspan(starts[i])),
                              &added[i * width]);
    });
}

// A projection overshoots at a shock, and no program could restart from a negative pressure.
void remove_overshoots(const Mesh& roots, const Problem& problem, Snapshot& uniform) {
    const SnapshotHeader& header = uniform.header;
    if (header.kind != "soln" || std::ssize(header.fields) < problem.variables()) return;
    double* values = uniform.values.data();
    for (const std::int64_t root : uniform.indices) {
        const Shape& shape = roots.shape_of(root);
        keep_physical(
            problem, {values, static_cast<size_t>(problem.variables()) * shape.size(header.order)});
        values += header.width(shape);
    }
}

std::string without_adaptation(const std::string& config, int order) {
    Faults ignored;
    Ini ini(config, "", ignored);
    ini.set("solver", "order", std::to_string(order), "--order");
    ini.find("solver")->remove("refinement");
    ini.remove("solver-adapt");
    return ini.text();
}

SnapshotHeader uniform_header(const SnapshotHeader& stored, const Mesh& roots,
                              const Problem& problem, int order) {
    SnapshotHeader header = stored;
    header.order = order;
    header.is_adapted = header.is_refined = header.partial = false;
    header.parts = snapshot_parts(roots, [&](const Shape& shape) {
        return stored.part(shape) != nullptr
                   ? stored.points({&shape, order})
                   : nodal_points(shape, problem.solution_family(shape), order);
    });
    header.source_config = without_adaptation(stored.config(), order);
    header.resolved_config = without_adaptation(stored.resolved_config, order);
    // The step that suited the stored elements may not suit these.
    std::erase_if(header.state.records,
                  [](const auto& record) { return record.first.starts_with("intg/"); });
    return header;
}

}  // namespace

Snapshot uniform_snapshot(const Path& snapshot, const Path& mesh_file, int order) {
    const Communicator self = Communicator::self();
    const SnapshotHeader header = read_snapshot_header(snapshot);
    Faults faults;
    Config config = stored_config(header, snapshot, faults);
    const Mesh roots = read_roots_of(header, config, mesh_file, self);
    const Mesh mesh = mesh_as_in_snapshot(self, roots, header, snapshot);
    const Problem problem = stored_problem(config, header, mesh);
    if (order == 0) order = header.order;
    if (const int highest = highest_order_of(roots.shapes()); order > highest)
        throw InputError("--order {}: the highest on {} is {}", order, roots.file, highest);
    if (roots.has_hanging_faces())
        warn("{} has hanging nodes of its own, so PyFR cannot read it", roots.file);

    const SnapshotReader reader(snapshot, mesh);
    Snapshot uniform{uniform_header(header, roots, problem, order)};
    for (const SnapshotPart& part : header.parts) {
        const Shape& shape = part.shape();
        const RootProjection project(roots, mesh, header, {&shape, order});
        const std::vector<Family> families = families_in(mesh, mesh.part(shape), reader);
        for (size_t first = 0; first < families.size(); first += kRootsInBatch)
            append_roots(reader, project, shape,
                         std::span(families).subspan(
                             first, std::min(kRootsInBatch, families.size() - first)),
                         uniform);
    }
    if (uniform.indices.empty())
        throw InputError("the region of {} holds no whole element of {}", snapshot.string(),
                         roots.file);
    if (header.is_refined || order < header.order) remove_overshoots(roots, problem, uniform);
    return uniform;
}

}  // namespace hexflux
