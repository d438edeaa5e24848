#pragma once

#include <memory>

#include "hexflux/basis/nodal_basis.hpp"
#include "hexflux/geometry/metrics.hpp"
#include "hexflux/physics/problem.hpp"

namespace hexflux {

/// One value for each kind of element in a mesh, in each frame. The mesh must outlive it.
template <class T>
class PerKind {
public:
    /// `make` is called with the problem in each frame and at each kind's order, which lasts as
    /// long as the values do, and with the kind's MeshPart.
    template <class Make>
    PerKind(const Mesh& mesh, const Problem& problem, Make make)
        : mesh_(&mesh),
          highest_(problem.order),
          frames_(problem.frames),
          problems_(index(frames_.count(), 0)),
          values_(problems_.size()) {
        for (int frame = 0; frame < frames_.count(); ++frame) {
            for (const auto [shape, order] : mesh.kinds(highest_)) {
                std::shared_ptr<const Problem>& its = problems_[index(frame, order)];
                if (!its) its = std::make_shared<Problem>(problem.at_order(order).in_frame(frame));
                values_[index(frame, order)].emplace(*shape, make(*its, mesh.part(*shape)));
            }
        }
    }

    /// In the first frame.
    const T& operator[](const ElementKind& kind) const { return values_[kind.order][*kind.shape]; }
    /// These take an element of the rank's mesh.
    const T& operator[](int element) const {
        return values_[index_of(element)][mesh_->shape_of(element)];
    }
    const Problem& problem_of(int element) const { return *problems_[index_of(element)]; }

private:
    static size_t index(size_t frame, size_t order) { return frame * (kHighestOrder + 1) + order; }
    size_t index_of(int element) const {
        return index(frames_.number_in(mesh_->zone_of(element)),
                     mesh_->order_of(element, highest_));
    }

    const Mesh* mesh_;
    int highest_;
    Frames frames_;
    std::vector<std::shared_ptr<const Problem>> problems_;
    std::vector<PerShape<T>> values_;
};

template <class Make>
PerKind(const Mesh&, const Problem&, Make)
    -> PerKind<std::invoke_result_t<Make, const Problem&, const MeshPart&>>;

/// The basis of each kind's solution points.
inline PerKind<NodalBasis> solution_bases(const Mesh& mesh, const Problem& problem) {
    return {mesh, problem, [](const Problem& its, const MeshPart& part) {
                return NodalBasis(its.solution_points(*part.shape));
            }};
}

inline PerKind<ElementMap> solution_point_maps(const Mesh& mesh, const Problem& problem) {
    return {mesh, problem, [](const Problem& its, const MeshPart& part) {
                return ElementMap(part, its.solution_points(*part.shape));
            }};
}

inline PerKind<FaceEvaluator> flux_point_evaluators(const Mesh& mesh, const Problem& problem) {
    return {mesh, problem, [](const Problem& its, const MeshPart& part) {
                return FaceEvaluator(part, its.order, its.at_flux_points());
            }};
}

/// The number of values in an element's state.
inline size_t state_width(const Mesh& mesh, const Problem& problem, int element) {
    return static_cast<size_t>(problem.variables()) * mesh.kind_of(element, problem.order).points();
}

}  // namespace hexflux
