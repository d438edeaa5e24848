#pragma once

#include "hexflux/geometry/locate.hpp"
#include "hexflux/post/average_fields.hpp"
#include "hexflux/post/stored_case.hpp"
#include "hexflux/post/wall_values.hpp"
#include "hexflux/reference/per_kind.hpp"
#include "hexflux/reference/reference.hpp"

namespace hexflux {

/// A snapshot or an average, ours or PyFR's, as polynomials on its mesh. It reads elements as they
/// are needed, and does not communicate. The mesh, which is from read_mesh_of(), must outlive it,
/// and may be one rank's part of the whole unless walls are to be sampled.
class StoredFlow {
public:
    StoredFlow(const Mesh& mesh, const Path& path);
    StoredFlow(const StoredFlow&) = delete;
    StoredFlow& operator=(const StoredFlow&) = delete;

    const Mesh& mesh() const { return mesh_; }
    const SnapshotHeader& header() const { return reader_.header(); }
    const Problem& problem() const { return problem_; }
    /// The case's constants and tables, with these variables.
    Scope scope(Names variables) const { return config_.scope_with(std::move(variables)); }
    /// Throws an InputError if writing `output` would destroy a table that the case has read.
    void require_tables_kept(const Path& output) const;
    bool holds(int element) const {
        return reader_.holds(mesh_.shape_of(element), mesh_.indices[element]);
    }
    /// The elements that the file holds, out of the whole mesh or out of a given list.
    std::vector<int> elements() const { return held_among(mesh_.all_elements()); }
    std::vector<int> held_among(std::vector<int> elements) const;
    /// The basis of the mesh's nodes in this element, for map_at().
    const NodalBasis& node_basis(int element) const { return node_bases_[mesh_.shape_of(element)]; }

    /// Whether the file stores the conservative variables, and not averages.
    bool is_solution() const { return fields_.is_solution; }
    /// A solution's primitives, or else the stored fields.
    const Names& fields() const { return fields_.names; }
    const FlowFields& flow_fields() const { return fields_; }
    const AverageFields& averages() const { return averages_; }
    /// The index in fields() of a primitive variable, or -1 if the file lacks it.
    int primitive(int variable) const { return fields_.primitive(variable); }

    /// Returns each field at every place, and then any gradients. The places must be in
    /// elements that the file holds, in order of element.
    std::vector<double> at(std::span<const ReferencePoint> places, bool gradients);
    /// The resolution of each place's element. The places are as for at(); see ResolutionGauge.
    std::vector<double> resolution_at(std::span<const ReferencePoint> places);
    /// Describes places on the boundaries, and samples the flow above any modelled walls.
    std::vector<SurfacePoint> surface_at(std::span<const ReferencePoint> places);

private:
    class ElementBatch;
    struct Kind;

    void identify_fields();
    /// Turns the vectors in an element's stored values as the zone of `beside` has been turned.
    Reference::Values placed(Reference::Values values, int beside) const;
    ReferencePoint find_sample(const ReferencePoint& place, SurfacePoint& point);
    Reference::Values neighbours_trace(const Reference::Values& values, ElementFace side) const;
    Reference::Values rotated_trace(const Rotation& rotation, const Reference::Values& neighbours,
                                    Reference::Values own) const;
    Reference::Values with_gradient(const ElementBatch& batch, int element);
    void apply_boundary(int element, int face, Reference::Values& trace);

    const Mesh& mesh_;
    SnapshotReader reader_;
    Faults faults_;
    Config config_;
    Problem problem_;
    PerKind<std::shared_ptr<Kind>> kinds_;
    PerShape<NodalBasis> node_bases_;
    std::optional<Locator> locator_;
    bool stores_gradients_ = false;
    FlowFields fields_;
    AverageFields averages_;
};

}  // namespace hexflux
