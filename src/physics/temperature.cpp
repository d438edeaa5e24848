#include "hexflux/physics/temperature.hpp"

#include "hexflux/core/error.hpp"

namespace hexflux {

namespace {

const Key* pressure_key(const SectionSchema& schema) {
    const Key* key = schema.find("p");
    return key != nullptr ? key : schema.find("pressure");
}

/// The name of the temperature that may stand for a key, or an empty one.
std::string stand_in_for(const std::string& key, const SectionSchema& schema) {
    if (key.starts_with("cpT")) return key.substr(2);
    return key == "rho" && pressure_key(schema) != nullptr ? "T" : "";
}

bool is_plain_number(const Expression& value) {
    return value.terms().size() == 1 && value.terms()[0].kind == Expression::Term::Kind::number;
}

}  // namespace

std::vector<Key> with_temperature_keys(std::vector<Key> keys) {
    const SectionSchema schema{"", "", std::move(keys)};
    std::vector<Key> all;
    for (const Key& key : schema.keys) {
        all.push_back(key);
        const std::string name = stand_in_for(key.name, schema);
        if (name.empty()) continue;
        all.back().help += fmt::format(" Or give {}, with gas-constant.", name);
        Key stand_in = key;
        stand_in.name = name;
        stand_in.help = fmt::format("The absolute temperature, in place of {}.", key.name);
        stand_in.fallback = "";
        // A wall has only one temperature.
        if (name == "Tw") stand_in.aliases = {"T"};
        all.push_back(stand_in);
    }
    return all;
}

Expression read_or_convert(Section& section, const std::string& key, const Gas& gas, int dims,
                           bool allow_noise, Definitions definitions) {
    std::erase_if(definitions,
                  [&](const auto& one) { return section.scope().has_constant(one.first); });
    const auto read = [&](const Key& declared) {
        return declared.type == Key::Type::number
                   ? Expression(section.number(declared.name))
                   : section.expression_with(definitions, declared.name, position_and_time(dims),
                                             allow_noise);
    };
    const SectionSchema& schema = section.schema();
    const std::string name = stand_in_for(key, schema);
    if (name.empty() || section.has(key) || !section.has(name)) return read(*schema.find(key));

    const Expression temperature = read(*schema.find(name));
    if (!gas.gas_constant) {
        section.refuse(name, kNeedsGasConstant);
        return Expression(1);
    }
    if (is_plain_number(temperature) && temperature.evaluate() <= 0) {
        section.refuse(name, "it must be above 0, since it is an absolute temperature");
        return Expression(1);
    }
    const bool is_density = key == "rho";
    const Key* pressure = pressure_key(schema);
    // A steered far field starts from its target, unless it is given p.
    if (schema.find("pressure") != nullptr && !section.has("p")) pressure = schema.find("pressure");
    const std::map<std::string, Expression> parts{
        {"T", temperature}, {"p", is_density ? read(*pressure) : Expression(1)}};
    const auto formula = [&](const std::string& p, const std::string& t) {
        return is_density ? fmt::format("({})/({}*({}))", p, *gas.gas_constant, t)
                          : fmt::format("{}*({})", gas.cp(), t);
    };
    Expression value = compose(formula("p", "T"), parts);
    if (is_plain_number(temperature) && is_plain_number(parts.at("p"))) {
        section.resolve(key, fmt::format("{}", value.evaluate()));
        return Expression(value.evaluate());
    }
    section.resolve(
        key, formula(is_density ? section.resolved(pressure->name) : "", section.resolved(name)));
    return value;
}

double read_or_convert_constant(Config& config, const SectionSchema& constants,
                                const std::string& name, const Gas& gas) {
    const std::string stand_in = stand_in_for(name, constants);
    const Scope scope = config.scope_with({});
    if (!gas.gas_constant || scope.has_constant(name) || !scope.has_constant(stand_in))
        return config.constant(*constants.find(name));
    const double value = gas.cp() * config.constant(*constants.find(stand_in));
    config.resolve_constant(name, value);
    return value;
}

Definitions temperature_of_conservatives(const Gas& gas, int dims) {
    if (!gas.gas_constant) return {};
    const Definition temperature{fmt::format("{}*(E - 0.5*(rhou*rhou + rhov*rhov{})/rho)/rho",
                                             (gas.gamma - 1) / *gas.gas_constant,
                                             dims == 3 ? " + rhow*rhow" : "")};
    return {{"T", temperature}, {"temperature", temperature}};
}

}  // namespace hexflux
