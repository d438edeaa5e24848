#pragma once

#include <cstddef>
#include <limits>
#include <string_view>

namespace hexflux {

enum class Precision { single, dual };

constexpr const char* name_of(Precision precision) {
    return precision == Precision::single ? "single" : "double";
}

constexpr Precision precision_named(std::string_view name) {
    return name == name_of(Precision::single) ? Precision::single : Precision::dual;
}

constexpr size_t bytes_of(Precision precision) {
    return precision == Precision::single ? sizeof(float) : sizeof(double);
}

constexpr double epsilon_of(Precision precision) {
    return precision == Precision::single ? std::numeric_limits<float>::epsilon()
                                          : std::numeric_limits<double>::epsilon();
}

}  // namespace hexflux
