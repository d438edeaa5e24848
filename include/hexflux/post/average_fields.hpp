#pragma once

#include "hexflux/config/config.hpp"
#include "hexflux/io/snapshot.hpp"

namespace hexflux {

/// What each field in a file of time averages is. Only a mean can be interpolated as it stands. A
/// deviation is interpolated as a variance, and a function is evaluated from the interpolated
/// means.
class AverageFields {
public:
    enum class Kind { mean, function, deviation };

    struct Field {
        Kind kind = Kind::mean;
        /// A function's formula, in the file's fields. If absent, stored values are interpolated.
        std::optional<Expression> formula = {};
        /// The mean that a deviation is about; -1 for a function's deviation.
        int mean = -1;
    };

    AverageFields() = default;
    AverageFields(const SnapshotReader& reader, const Config& config, const Mesh& mesh);

    /// The list is empty for a solution.
    const std::vector<Field>& list() const { return fields_; }

    /// Turns an element's deviations into variances. Each field has `points` values.
    void before_interpolation(std::span<double> stored, size_t points) const;
    /// Keeps a field that is nowhere negative in an element from undershooting zero.
    void limit(size_t field, std::span<const double> stored, std::span<double> interpolated) const;
    /// Turns variances back into deviations, and evaluates the functions, at `points` places.
    void after_interpolation(std::span<double> values, size_t points) const;

private:
    void drop_formulas_lost_to_rounding(const SnapshotReader& reader, const Mesh& mesh);

    std::vector<Field> fields_;
};

}  // namespace hexflux
