#pragma once

#include <cstddef>
#include <limits>
#include <string_view>

namespace hexflux {

enum class Precision { float32, float64 };

constexpr const char* name_of(Precision precision) {
    return precision == Precision::float32 ? "single" : "double";
}

constexpr Precision precision_named(std::string_view name) {
    return name == name_of(Precision::float32) ? Precision::float32 : Precision::float64;
}

constexpr size_t bytes_of(Precision precision) {
    return precision == Precision::float32 ? sizeof(float) : sizeof(double);
}

constexpr double epsilon_of(Precision precision) {
    return precision == Precision::float32 ? std::numeric_limits<float>::epsilon()
                                           : std::numeric_limits<double>::epsilon();
}

}  // namespace hexflux
