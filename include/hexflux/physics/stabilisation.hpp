#pragma once

#include <optional>

#include "hexflux/basis/point_set.hpp"
#include "hexflux/config/config.hpp"

namespace hexflux {

enum class SplitForm { none, kennedy_gruber, ranocha };

struct EntropyFilter {
    double least_density = 1e-6;
    double least_pressure = 1e-6;
    double entropy_tolerance = 1e-6;
    int bisections = 2;
    bool linearised = false;
};

struct ArtificialViscosity {
    double greatest = 0;
    double threshold = 0;  ///< The sensor's threshold, as a logarithm.
    double width = 1;
};

struct ModalFilter {
    int interval = 1;  ///< In accepted steps.
    double alpha = 0;
    int sharpness = 0;
    int cutoff = 0;

    /// The factor of each of a shape's modes, in the order of Shape::modes().
    std::vector<double> damping(const Shape& shape, int order) const;
};

struct Vreman {
    double constant = 0.07;
    double prandtl = 0.9;
};

/// The stabilisation methods for shocks and for under-resolved flows.
struct Stabilisation {
    /// The anti-aliasing rules. Each list covers every shape of element or of face, or is empty.
    PerShape<PointSet> volume_rules = {};
    PerShape<PointSet> face_rules = {};
    SplitForm split_form = SplitForm::none;
    std::optional<EntropyFilter> entropy_filter = {};
    std::optional<ArtificialViscosity> artificial_viscosity = {};
    bool shock_viscosity = false;  ///< See kernels/physics/shock.cl.
    std::optional<ModalFilter> modal_filter = {};
    std::optional<Vreman> vreman = {};

    /// The methods in use, as the INI file names them.
    Names names() const;
};

/// The INI sections that the stabilisation is read from.
struct SchemeSections {
    Section& solver;
    PerShape<Section> elements = {};  ///< For the shapes that the mesh has.
    PerShape<Section> faces = {};
};

inline bool has_split_forms(const Shape& shape) {
    return shape.is_tensor;
}
SplitForm read_split_form(Section& solver);
Stabilisation read_stabilisation(Config& config, SchemeSections& sections, int order, bool viscous);

/// Adds the keys of [solver] that select the stabilisation.
std::vector<Key> with_stabilisation_keys(std::vector<Key> keys);
std::vector<const SectionSchema*> stabilisation_schemas();

}  // namespace hexflux
