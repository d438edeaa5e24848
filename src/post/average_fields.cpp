#include "hexflux/post/average_fields.hpp"

#include <algorithm>
#include <cmath>

#include "hexflux/config/substitution.hpp"
#include "hexflux/core/log.hpp"

namespace hexflux {
namespace {

// Between the points, a variance such as uu - u*u may dip below zero, and its root is then zero.
Expression with_safe_roots(const Expression& formula) {
    using Term = Expression::Term;
    std::vector<Term> terms;
    for (const Term& term : formula.terms()) {
        const std::string_view name = term.operation != nullptr ? term.operation->name : "";
        const bool fractional_power = name == "pow" && terms.back().kind == Term::Kind::number &&
                                      terms.back().number != std::floor(terms.back().number);
        if (name == "sqrt" || fractional_power) {
            terms.insert(terms.end() - (fractional_power ? 1 : 0),
                         {Term{.number = 0},
                          Term{.kind = Term::Kind::operation, .operation = find_operation("max")}});
        }
        terms.push_back(term);
    }
    return Expression(std::move(terms));
}

Expression read_formula(Ini& ini, const std::string& section_name, const std::string& key,
                        const Scope& scope) {
    IniSection* section = ini.find(section_name);
    IniEntry* entry = section != nullptr ? section->find(key) : nullptr;
    if (entry == nullptr) throw InputError("the file does not hold it");
    return with_safe_roots(
        parse_expression(substituted_value(*entry, section, ini.find("default"), true), scope));
}

}  // namespace

AverageFields::AverageFields(const SnapshotReader& reader, const Config& config, const Mesh& mesh)
    : fields_(reader.header().fields.size()) {
    constexpr size_t kPrefix = std::string_view("avg-").size();
    const SnapshotHeader& header = reader.header();
    Names means;
    for (const std::string& name : header.fields)
        means.push_back(lower(name).starts_with("avg-") ? name.substr(kPrefix) : "");
    const Scope scope = config.scope_with(means);
    Faults ignored;
    Ini ini(header.resolved_config, "", ignored);

    for (size_t i = 0; i < fields_.size(); ++i) {
        const std::string& name = header.fields[i];
        if (name.starts_with("std-") || name.starts_with("fun-std-")) {
            const size_t mean = index_in(means, name.substr(kPrefix));
            fields_[i] = {.kind = Kind::deviation,
                          .mean = mean < means.size() ? static_cast<int>(mean) : -1};
        } else if (lower(name).starts_with("fun-avg-")) {
            fields_[i].kind = Kind::function;
            try {
                fields_[i].formula = read_formula(ini, header.average_section, name, scope);
            } catch (const InputError& error) {
                warn("{}: the stored values of {} are interpolated, for want of its formula: {}",
                     config.file(), name, error.what());
            }
        }
    }
    if (header.precision == Precision::float32) drop_formulas_lost_to_rounding(reader, mesh);
}

// The stored functions were evaluated before the means were rounded to single precision. A small
// difference of large means, such as pp - p*p at 100 kPa, cannot be found again from the file.
void AverageFields::drop_formulas_lost_to_rounding(const SnapshotReader& reader, const Mesh& mesh) {
    constexpr std::int64_t kElementsTried = 500;
    constexpr double kLargestRelativeError = 0.25;
    if (std::ranges::none_of(fields_, [](const Field& field) { return field.formula.has_value(); }))
        return;
    const SnapshotHeader& header = reader.header();
    const std::int64_t stride = 1 + header.elements() / kElementsTried;
    std::vector<std::vector<double>> tried;
    for (std::int64_t element = 0, held = 0; element < mesh.total; ++element) {
        const Shape& shape = *mesh.part_with_index(element).shape;
        const std::optional<int> order = reader.order_of(shape, element);
        if (order && held++ % stride == 0)
            tried.emplace_back(reader.read(shape, {element}))
                .resize(header.width({&shape, *order}));
    }
    for (size_t field = 0; field < fields_.size(); ++field) {
        std::optional<Expression>& formula = fields_[field].formula;
        double squared_error = 0;
        double squared_size = 0;
        for (const std::vector<double>& element : tried) {
            if (!formula) break;
            const size_t points = element.size() / fields_.size();
            const std::vector<double> found = formula->evaluate(element, points);
            for (size_t i = 0; i < points; ++i) {
                const double stored = element[field * points + i];
                if (!std::isfinite(found[i] - stored)) continue;
                squared_error += std::pow(found[i] - stored, 2);
                squared_size += stored * stored;
            }
        }
        if (std::sqrt(squared_error) <= kLargestRelativeError * std::sqrt(squared_size)) continue;
        warn(
            "{} is lost in the rounding of the averages, so its stored values are interpolated; "
            "set precision = double in [{}] to avoid this",
            header.fields[field], header.average_section);
        formula.reset();
    }
}

void AverageFields::before_interpolation(std::span<double> stored, size_t points) const {
    for (size_t field = 0; field < fields_.size(); ++field) {
        if (fields_[field].kind != Kind::deviation) continue;
        for (double& value : stored.subspan(field * points, points)) value *= value;
    }
}

void AverageFields::limit(size_t field, std::span<const double> stored,
                          std::span<double> interpolated) const {
    if (field >= fields_.size() || fields_[field].kind == Kind::mean ||
        std::ranges::any_of(stored, [](double value) { return value < 0; }))
        return;
    for (double& value : interpolated) value = std::max(value, 0.0);
}

void AverageFields::after_interpolation(std::span<double> values, size_t points) const {
    for (size_t field = 0; field < fields_.size(); ++field) {
        const auto row = values.subspan(field * points, points);
        if (const auto& formula = fields_[field].formula) {
            std::ranges::copy(formula->evaluate(values, points), row.begin());
        } else if (fields_[field].kind == Kind::deviation) {
            for (double& value : row) value = std::sqrt(value);
        }
    }
}

}  // namespace hexflux
