#pragma once

#include <memory>

#include "hexflux/basis/nodal_basis.hpp"
#include "hexflux/geometry/metrics.hpp"
#include "hexflux/physics/problem.hpp"

namespace hexflux {

/// One value for each kind of element in a mesh, which must outlive it.
template <class T>
class PerKind {
public:
    /// `make` is called with the problem at each kind's order, which lasts as long as the values
    /// do, and with the kind's MeshPart.
    template <class Make>
    PerKind(const Mesh& mesh, const Problem& problem, Make make)
        : mesh_(&mesh), highest_(problem.order) {
        for (const auto [shape, order] : mesh.kinds(highest_)) {
            std::shared_ptr<const Problem>& its = problems_[order];
            if (!its) its = std::make_shared<Problem>(problem.at_order(order));
            values_[order].emplace(*shape, make(*its, mesh.part(*shape)));
        }
    }

    const T& operator[](const ElementKind& kind) const { return values_[kind.order][*kind.shape]; }
    /// These take an element of the rank's mesh.
    const T& operator[](int element) const { return (*this)[mesh_->kind_of(element, highest_)]; }
    const Problem& problem_of(int element) const {
        return *problems_[mesh_->order_of(element, highest_)];
    }

private:
    const Mesh* mesh_;
    int highest_;
    // By order.
    std::vector<std::shared_ptr<const Problem>> problems_ =
        std::vector<std::shared_ptr<const Problem>>(kHighestOrder + 1);
    std::vector<PerShape<T>> values_ = std::vector<PerShape<T>>(kHighestOrder + 1);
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
