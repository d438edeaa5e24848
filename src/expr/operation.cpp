#include "hexflux/expr/operation.hpp"

#include <array>
#include <cctype>
#include <cmath>

namespace hexflux {

namespace {

constexpr auto kOperations = std::to_array<Operation>({
    {"+", 2, [](double a, double b) { return a + b; }, "{} + {}"},
    {"-", 2, [](double a, double b) { return a - b; }, "{} - {}"},
    {"*", 2, [](double a, double b) { return a * b; }, "{}*{}"},
    {"/", 2, [](double a, double b) { return a / b; }, "{}/{}"},
    {"%", 2, [](double a, double b) { return a - b * std::floor(a / b); },
     "{0} - {1}*floor({0}/{1})"},
    {"negate", 1, [](double a, double) { return -a; }, "-{}"},
    {"square", 1, [](double a, double) { return a * a; }, "{0}*{0}"},
    {"abs", 1, [](double a, double) { return std::abs(a); }, "fabs({})"},
    {"fabs", 1, [](double a, double) { return std::abs(a); }, "fabs({})"},
    {"sqrt", 1, [](double a, double) { return std::sqrt(a); }, "sqrt({})"},
    {"exp", 1, [](double a, double) { return std::exp(a); }, "exp({})"},
    {"log", 1, [](double a, double) { return std::log(a); }, "log({})"},
    {"log10", 1, [](double a, double) { return std::log10(a); }, "log10({})"},
    {"sin", 1, [](double a, double) { return std::sin(a); }, "sin({})"},
    {"cos", 1, [](double a, double) { return std::cos(a); }, "cos({})"},
    {"tan", 1, [](double a, double) { return std::tan(a); }, "tan({})"},
    {"asin", 1, [](double a, double) { return std::asin(a); }, "asin({})"},
    {"acos", 1, [](double a, double) { return std::acos(a); }, "acos({})"},
    {"atan", 1, [](double a, double) { return std::atan(a); }, "atan({})"},
    {"sinh", 1, [](double a, double) { return std::sinh(a); }, "sinh({})"},
    {"cosh", 1, [](double a, double) { return std::cosh(a); }, "cosh({})"},
    {"tanh", 1, [](double a, double) { return std::tanh(a); }, "tanh({})"},
    {"erf", 1, [](double a, double) { return std::erf(a); }, "erf({})"},
    {"floor", 1, [](double a, double) { return std::floor(a); }, "floor({})"},
    {"ceil", 1, [](double a, double) { return std::ceil(a); }, "ceil({})"},
    {"atan2", 2, [](double a, double b) { return std::atan2(a, b); }, "atan2({}, {})"},
    {"pow", 2, [](double a, double b) { return std::pow(a, b); }, "pow({}, {})"},
    {"min", 2, [](double a, double b) { return std::fmin(a, b); }, "fmin({}, {})"},
    {"max", 2, [](double a, double b) { return std::fmax(a, b); }, "fmax({}, {})"},
    {"fmin", 2, [](double a, double b) { return std::fmin(a, b); }, "fmin({}, {})"},
    {"fmax", 2, [](double a, double b) { return std::fmax(a, b); }, "fmax({}, {})"},
});

}  // namespace

const Operation* find_operation(std::string_view name) {
    for (const Operation& operation : kOperations) {
        if (operation.name == name) return &operation;
    }
    return nullptr;
}

Names function_names() {
    Names names;
    for (const Operation& operation : kOperations) {
        const bool internal = operation.name == "negate" || operation.name == "square";
        if (std::isalpha(operation.name[0]) != 0 && !internal) names.emplace_back(operation.name);
    }
    return names;
}

}  // namespace hexflux
