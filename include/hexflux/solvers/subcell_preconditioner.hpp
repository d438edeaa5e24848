#pragma once

#include "hexflux/solvers/subcell_graph.hpp"
#include "hexflux/system/system.hpp"

namespace hexflux {

/// Approximates the inverse of the pseudo-time term less the Jacobian, by Gauss-Seidel sweeps over
/// lines of first-order finite volumes about the solution points. It has the same bits on any
/// ranks, which must all call each method.
class SubcellPreconditioner {
public:
    /// `steps` and `scales` are those of kernels/solvers/implicit_equations.cl, and must outlive
    /// it.
    SubcellPreconditioner(System& system, const PerKind<Subcells>& subcells, const Vector& steps,
                          const Buffer& scales);

    /// Builds the matrix about the accepted state, with the reciprocal of any step in time.
    void follow(double time, double inverse_step);
    void apply(const Vector& residual, int sweeps, Vector& change);

private:
    struct BlockPart {
        Kernel begin;
        Kernel load;
        Kernel unload;
        Buffer nodes;
    };
    struct BoundaryPart {
        BoundaryKernels* boundaries;
        Kernel kernel;
        Buffer beside;
        Buffer edges;
        Buffer sizes;
    };

    ProgramSource& with_layout(ProgramSource& source, int width) const;
    void add_blocks(const SubcellGraph& graph);
    void add_boundaries(const SubcellGraph& graph, const PerKind<Subcells>& subcells);
    void upload(const SubcellGraph& graph);
    void launch_on_lanes(Kernel& kernel, int count, double bytes);
    /// Fills in the copies of other ranks' nodes, each of `size` values, in the array from `first`.
    void exchange(Buffer& values, int first, int size);

    System& system_;
    Blocks& blocks_;
    const Vector& steps_;
    const Buffer& scales_;
    int pack_;
    int rows_ = 0;
    int nodes_ = 0;  // With the copies, and one whose answer stays zero.
    bool uses_position_;
    std::vector<std::int32_t> colour_starts_;  // In packs.
    std::vector<std::int32_t> colour_rows_;
    std::optional<Route> route_;
    std::vector<BlockPart> parts_;  // By block.
    std::vector<BoundaryPart> boundary_parts_;
    std::optional<Kernel> assemble_, factor_, couple_, solve_, collect_;
    Buffer tables_, rotations_, pack_starts_, row_starts_, neighbours_, edges_, exported_;
    Buffer records_, matrix_, source_slopes_, right_side_, forward_, answers_, outbox_;
};

}  // namespace hexflux
