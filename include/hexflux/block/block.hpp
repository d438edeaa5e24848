#pragma once

#include <optional>

#include "hexflux/block/element_kernels.hpp"
#include "hexflux/block/filters.hpp"
#include "hexflux/block/shape_tables.hpp"
#include "hexflux/block/vector_kernels.hpp"

namespace hexflux {

/// A rank's elements of one shape and order, on its device: their layout, their registers, and the
/// kernels that work on them. It knows nothing of its neighbours but their slots, and never
/// communicates. The device, the mesh and the problem must outlive it.
class Block {
public:
    Block(Device& device, const Mesh& mesh, const Problem& problem, const KernelPlan& plan,
          const RegisterNeeds& needs, int number, Layout placed, const Buffer& slots);
    Block(const Block&) = delete;
    Block& operator=(const Block&) = delete;

    Device& device;
    const Mesh& mesh;
    const Problem& problem;
    const Shape& shape;
    const KernelPlan plan;
    const RegisterNeeds needs;
    const int number;  ///< Among the rank's blocks.
    const Layout layout;
    const ShapeTables tables;
    Fields fields;

    ElementKind kind() const { return {&shape, problem.order}; }
    /// Values in an element's state.
    size_t state_width() const { return static_cast<size_t>(layout.variables()) * layout.points; }

    ElementKernels& element_kernels() { return element_kernels_; }
    std::optional<EntropyFilterKernels>& entropy_filter() { return entropy_filter_; }
    std::optional<ModalFilterKernel>& modal_filter() { return modal_filter_; }
    std::optional<ShockSensor>& sensor() { return sensor_; }
    /// Compiled on first use.
    VectorKernels& vector_kernels() {
        return vector_kernels_ ? *vector_kernels_ : vector_kernels_.emplace(*this);
    }

    /// The nodes of its elements.
    const MeshPart& part() const { return mesh.part(shape); }

    /// A program that knows the layout. `width` is that of its type T.
    ProgramSource layout_program(const std::string& label, int width = 1) const;

    /// One that has the ideal gas and the shape's operators too.
    ProgramSource gas_program(const std::string& label, int width = 1) const;

    /// One that has molecular, artificial and eddy viscosity too.
    ProgramSource diffusion_program(const std::string& label, int width = 1) const;

    /// One that has the numerical fluxes too.
    ProgramSource physics_program(const std::string& label, int width = 1) const;

    /// Adds the LDG penalty to a diffusion program.
    ProgramSource& define_penalty(ProgramSource& source) const;

    /// Adds MULTIRATE and the scheme's tables.
    ProgramSource& define_levels(ProgramSource& source) const;

    /// Binds `elements`, and launches a work-item for each point; see kernels/common/points.cl.
    void launch_on_points(Kernel& kernel, int registers_moved) const;

private:
    ElementKernels element_kernels_;
    std::optional<EntropyFilterKernels> entropy_filter_;
    std::optional<ModalFilterKernel> modal_filter_;
    std::optional<ShockSensor> sensor_;
    std::optional<VectorKernels> vector_kernels_;
};

}  // namespace hexflux
