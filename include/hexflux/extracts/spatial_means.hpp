#pragma once

#include "hexflux/extracts/patches.hpp"

namespace hexflux {

/// Chooses the integrands of a spatial mean, and derives the wanted quantities from them. Functions
/// of time averages, and deviations, are not averaged themselves: they come from the spatial means.
class SpatialMeans {
public:
    explicit SpatialMeans(const Quantities& wanted);

    const std::vector<Expression>& integrands() const { return integrands_; }
    /// Adds to each variance the scatter of its time mean along the averaged directions.
    void add_scatter(Samples& means) const;
    /// Turns the integrands' means into the wanted columns.
    void finish(Samples& means) const;

private:
    /// Returns the integrand's mean, as a variable of the results.
    Expression mean_of(const Expression& integrand);
    Expression mean_of_variable(int variable);
    const AverageFields::Field* field_of(int variable) const;
    /// Replaces each variable, whose number is `offset` less than its number in FlowVariables.
    Expression from_means(const Expression& formula, int offset);

    /// The integrands of a deviation.
    struct Moments {
        size_t variance;
        size_t mean;
        size_t squared_mean;
    };

    const std::vector<AverageFields::Field>& fields_;
    std::vector<Moments> moments_;
    std::map<int, Expression> variable_means_;
    std::vector<Expression> integrands_;
    std::vector<Expression> results_;
};

/// Averages `integrands` over `directions`, letters of xyz along which the patches are extruded.
/// The result has `points` on each distinct cross-section, at 0 along those directions, for each
/// shape of cross-section. The points must have their shape's symmetry.
PerShape<Samples> average_over(const std::string& directions, Quantities& quantities,
                               const std::vector<Expression>& integrands,
                               const std::vector<Patch>& patches, const PointsOf& points);

}  // namespace hexflux
