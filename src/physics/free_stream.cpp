#include "hexflux/physics/free_stream.hpp"

namespace hexflux {

FreeStream completed(FreeStream given, const Problem& problem) {
    if (const std::optional<Stream>& stream = problem.stream) {
        return {given.density.value_or(stream->density), given.speed.value_or(stream->speed),
                given.pressure.value_or(stream->pressure),
                given.velocity.value_or(stream->velocity())};
    }
    std::optional<double> cp_t;
    for (const BoundaryCondition& condition : problem.boundaries) {
        if (condition.type == nullptr || !condition.type->has(BoundaryType::kOpen)) continue;
        std::map<std::string, double> values;
        for (const Key& key : condition.type->given) {
            const Expression* value = condition.value_of(key.name);
            if (value != nullptr && !value->uses(0, kFirstFieldVariable))
                values[key.name] = value->evaluate();
        }
        if (!given.density && values.contains("rho")) given.density = values["rho"];
        if (!given.pressure && values.contains("p")) given.pressure = values["p"];
        if (!cp_t && values.contains("cpT")) cp_t = values["cpT"];
        if (given.velocity || !values.contains("u") || !values.contains("v") ||
            !values.contains("w"))
            continue;
        const Vec velocity(values["u"], values["v"], problem.dims == 3 ? values["w"] : 0);
        if (norm(velocity) == 0) continue;
        given.velocity = velocity;
        if (!given.speed) given.speed = norm(velocity);
    }
    const double gamma = problem.gas.gamma;
    if (!given.density && given.pressure && cp_t)
        given.density = gamma / (gamma - 1) * *given.pressure / *cp_t;
    return given;
}

}  // namespace hexflux
