#include "hexflux/post/stored_flow.hpp"

#include <algorithm>

#include "hexflux/core/log.hpp"
#include "hexflux/mesh/assemble.hpp"
#include "hexflux/mesh/formats/gmsh.hpp"
#include "hexflux/mesh/mesh_file.hpp"
#include "hexflux/mesh/periodic_axes.hpp"

namespace hexflux {
namespace {

Config stored_config(const SnapshotHeader& header, const Path& path, Faults& faults) {
    // The resolved text is used, since an environment variable in the original may now be unset.
    return {Ini(header.resolved_config, path.string() + "/config", faults),
            folder_of(header.ours ? Path(header.config_file) : path), faults};
}

// The results of a case that hexflux cannot run can still be read, so its faults are warnings.
Problem stored_problem(Config& config, const SnapshotHeader& header, const Mesh& mesh) {
    if (header.points.size() < 2)
        throw InputError("{}: hexflux does not read order 0", config.file());
    Problem problem = read_problem(config, mesh.dims(), mesh.boundaries);
    problem.order = static_cast<int>(header.points.size()) - 1;
    problem.points = header.family();
    problem.riemann = riemann_solvers()[0];
    if (!config.faults().errors().empty())
        warn(
            "this case has a fault or a feature that hexflux lacks, which may affect gradients: {}",
            config.faults().errors()[0]);
    if (problem.boundary_names() != mesh.boundaries ||
        std::ranges::any_of(problem.boundaries,
                            [](const BoundaryCondition& b) { return b.type == nullptr; }))
        problem.boundaries.clear();
    return problem;
}

}  // namespace

Mesh read_mesh_of(const Path& snapshot, const Path& mesh) {
    const SnapshotHeader header = read_snapshot_header(snapshot);
    Faults ignored;
    Config config = stored_config(header, snapshot, ignored);
    const MeshOptions options{.preferred_boundaries = config.suffixes_after(kBoundaryPrefix),
                              .periodic_axes = read_periodic_axes(config)};
    if (h5::File::is_hdf5(mesh) || !header.ours)
        return read_mesh(Communicator::self(), mesh, options);
    const GmshMesh gmsh = read_gmsh(mesh);
    const auto is_other = [&](const GmshMesh::Cell& cell) {
        return dims_of(cell.type->shape) == header.dims &&
               cell.type->shape != tensor_shape(header.dims);
    };
    const auto built = [&](bool split) {
        NodalMesh nodal = assemble(gmsh, split);
        make_right_handed(nodal);
        nodal.set_periodic_axes(options.periodic_axes);
        return whole_mesh(nodal, options.preferred_boundaries);
    };
    if (std::ranges::any_of(gmsh.cells, is_other)) return built(true);
    Mesh whole = built(false);
    if (whole.uuid == header.mesh_uuid ||
        (!header.partial && whole.total << whole.dims() != header.elements))
        return whole;
    return built(true);
}

/// The stored values of some elements.
class StoredFlow::ElementBatch {
public:
    ElementBatch(const SnapshotReader& reader, std::vector<std::int64_t> wanted)
        : elements_(std::move(wanted)), width_(reader.header().width()) {
        std::ranges::sort(elements_);
        elements_.erase(std::unique(elements_.begin(), elements_.end()), elements_.end());
        std::erase_if(elements_,
                      [&](std::int64_t element) { return element < 0 || !reader.holds(element); });
        values_ = reader.read(elements_);
    }

    /// Returns no values for an element that the file does not hold.
    Reference::Values operator[](std::int64_t element) const {
        const auto found = std::ranges::lower_bound(elements_, element);
        if (found == elements_.end() || *found != element) return {};
        const double* first = &values_[(found - elements_.begin()) * width_];
        return {first, first + width_};
    }

private:
    std::vector<std::int64_t> elements_;
    size_t width_;
    std::vector<double> values_;
};

StoredFlow::StoredFlow(const Mesh& mesh, const Path& path)
    : mesh_(mesh),
      reader_(path, mesh),
      config_(stored_config(header(), path, faults_)),
      problem_(stored_problem(config_, header(), mesh)),
      reference_(mesh, problem_),
      face_points_(mesh.lattice, problem_.order, problem_.rule().points) {
    identify_fields();
    if (!is_solution_) averages_ = AverageFields(reader_, config_, mesh.total);
}

void StoredFlow::identify_fields() {
    const int dims = mesh_.dims();
    Names conserved = Equations{dims}.conservative_names();
    is_solution_ = header().fields == conserved;
    std::ranges::copy(gradient_names(conserved, dims), std::back_inserter(conserved));
    stores_gradients_ = header().fields == conserved;
    is_solution_ = is_solution_ || stores_gradients_;
    fields_ = is_solution_ ? Equations{dims}.primitive_names() : header().fields;

    // An average of a primitive variable is recognised by its expression, and not by its name.
    Faults ignored;
    Ini ini(header().resolved_config, "", ignored);
    IniSection* section = ini.find(header().average_section);
    for (int field = static_cast<int>(fields_.size()) - 1; field >= 0; --field) {
        const IniEntry* entry = section != nullptr && fields_[field].starts_with("avg-")
                                    ? section->find(fields_[field])
                                    : nullptr;
        for (int v = 0; v < Equations{dims}.variables(); ++v) {
            if ((entry != nullptr ? entry->value : fields_[field]) ==
                Equations{dims}.primitive_names()[v])
                primitives_[v] = field;
        }
    }
}

// Turns a trace into the common solution of the viscous flux, as the solver does.
void StoredFlow::apply_boundary(int element, int face, Reference::Values& trace) {
    const BoundaryCondition& condition = problem_.boundaries[mesh_.link(element, face).boundary];
    const int dims = mesh_.dims();
    const bool complete =
        std::all_of(primitives_.begin(), primitives_.begin() + Equations{dims}.variables(),
                    [](int field) { return field >= 0; });
    if (!complete && (condition.type->traits & BoundaryType::kNoSlip) == 0) return;
    const std::unique_ptr<Boundary> boundary = condition.make();
    boundary->restore(header().state);
    const auto points = face_points_(mesh_.nodes_of(element), face);
    for (size_t q = 0; q < points.size(); ++q) {
        const auto& [x, area] = points[q];
        const std::vector<double> given =
            condition.kernel_inputs(*boundary, x, 1 / norm(area) * area, header().state.time);
        State u{1, 1, 1, 1, 1};  // A wall's velocity does not depend on what an average lacks.
        for (int v = 0; v < Equations{dims}.variables(); ++v)
            u[v] = primitives_[v] < 0 ? u[v] : trace[primitives_[v] * points.size() + q];
        if (!is_solution_) u = problem_.gas.conservative(u, dims);
        u = reference_.physics()
                .boundary(*condition.type, given, u, {}, 1 / norm(area) * area)
                .state;
        if (!is_solution_) u = problem_.gas.primitive(u, dims);
        for (int v = 0; v < Equations{dims}.variables(); ++v) {
            if (complete || (primitives_[v] >= 0 && v > 0 && v <= dims))
                trace[primitives_[v] * points.size() + q] = u[v];
        }
    }
}

// Density and pressure are scalars, and the momentum or the mean velocity is a vector. How any
// other average transforms is not known, so it keeps this side's trace, and has no jump at the
// face.
Reference::Values StoredFlow::rotated_trace(const Rotation& rotation,
                                            const Reference::Values& neighbours,
                                            Reference::Values own) const {
    const int dims = mesh_.dims();
    const size_t points = problem_.lattice().face_points();
    const auto velocity = std::span(primitives_).subspan(1, dims);
    for (const int scalar : {primitives_[0], primitives_[dims + 1]}) {
        if (scalar >= 0) std::copy_n(&neighbours[scalar * points], points, &own[scalar * points]);
    }
    if (std::ranges::min(velocity) < 0) return own;
    for (size_t q = 0; q < points; ++q) {
        Vec vector;
        for (int c = 0; c < dims; ++c) vector[c] = neighbours[velocity[c] * points + q];
        vector = rotation(vector);
        for (int c = 0; c < dims; ++c) own[velocity[c] * points + q] = vector[c];
    }
    return own;
}

Reference::Values StoredFlow::with_gradient(const ElementBatch& batch, int element) {
    Reference::Values values = batch[element];
    const Lattice lattice = problem_.lattice();
    std::vector<Reference::Face> faces(lattice.faces());
    for (int face = 0; face < lattice.faces() && problem_.viscous; ++face) {
        const FaceLink& link = mesh_.link(element, face);
        Reference::Face& side = faces[face];
        if (link.is_boundary() && !problem_.boundaries.empty()) {
            side = {.weight = 1, .owned = reference_.trace(values, face)};
            apply_boundary(element, face, side.owned);
        } else if (const Reference::Values other = batch[link.element]; !other.empty()) {
            const Reference::Values theirs = reference_.trace(other, link.face);
            side = {.weight = problem_.face_weight(mesh_.is_left(element, face)), .owned = theirs};
            for (int i = 0; i < std::ssize(theirs); ++i) {
                const int q = i % lattice.face_points();
                side.owned[i] = theirs[i - q + lattice.oriented(q, link.orientation)];
            }
            if (link.rotation >= 0) {
                side.owned = rotated_trace(mesh_.rotations[link.rotation], side.owned,
                                           reference_.trace(values, face));
            }
        }
    }
    const auto gradient = reference_.gradient(values, faces, reference_.metrics(element));
    for (size_t field = 0; field < fields_.size(); ++field) {
        for (int axis = 0; axis < lattice.dims; ++axis)
            std::copy_n(&gradient[axis][field * lattice.points()], lattice.points(),
                        std::back_inserter(values));
    }
    return values;
}

std::vector<double> StoredFlow::at(std::span<const ReferencePoint> places, bool gradients) {
    const bool differentiates = gradients && !stores_gradients_;
    std::vector<std::int64_t> wanted;
    for (size_t i = 0; i < places.size(); ++i) {
        if (i > 0 && places[i].element == places[i - 1].element) continue;
        wanted.push_back(places[i].element);
        for (int face = 0; face < mesh_.lattice.faces() && differentiates && problem_.viscous;
             ++face)
            wanted.push_back(mesh_.link(places[i].element, face).element);
    }
    const ElementBatch batch(reader_, std::move(wanted));
    const LagrangeBasis basis(header().points);
    const size_t rows = fields_.size() * (gradients ? 1 + mesh_.dims() : 1);
    const size_t stored_points = problem_.lattice().points();
    std::vector<double> results(rows * places.size());
    for (size_t first = 0, last = 0; first < places.size(); first = last) {
        const int element = places[first].element;
        std::vector<Vec> points;
        for (; last < places.size() && places[last].element == element; ++last)
            points.push_back(places[last].at);
        const PointInterpolator interpolate(basis, mesh_.dims(), std::move(points));
        Reference::Values values = differentiates ? with_gradient(batch, element) : batch[element];
        averages_.before_interpolation(values, stored_points);
        for (size_t row = 0; row < rows; ++row) {
            const auto stored = std::span(values).subspan(row * stored_points, stored_points);
            const auto found =
                std::span(results).subspan(row * places.size() + first, last - first);
            interpolate(stored.data(), found.data());
            averages_.limit(row, stored, found);
        }
    }
    averages_.after_interpolation(results, places.size());
    if (is_solution_) problem_.gas.to_primitives(results, places.size(), mesh_.dims(), gradients);
    return results;
}

}  // namespace hexflux
