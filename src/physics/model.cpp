#include "hexflux/physics/model.hpp"

namespace hexflux {

namespace {

Model spalart_allmaras() {
    return {"sa",
            "sa",
            {{"nu_tilde", {1e4, 0, 0}}},
            {{"mu_t", "rho*nu_tilde*(1 - 1/(1 + pow(max(rho*nu_tilde/mu, 0)/7.1, 3)))"}}};
}

Model with_detached_eddies(Model model) {
    model.name += "-ddes";
    model.resolves_eddies = true;
    model.fields.insert(
        model.fields.end(),
        {{"shielding",
          "tanh(pow(20*(mu + mu_t)/max(rho*pow(0.41*wall_distance, 2)*velocity_gradient, "
          "mu + mu_t), 3))"},
         // By Bradshaw's ratio of the shear stress to the energy.
         {"k_modelled", "mu_t/rho*strain/0.3"}});
    return model;
}

}  // namespace

const std::vector<Model>& turbulence_models() {
    static const std::vector<Model> models{
        spalart_allmaras(),
        {"sst",
         "sst",
         {{"k", {0, 0, 1e-3}}, {"ln_omega", {0, 100, 0}, 2}},
         {{"omega", "exp(ln_omega)"},
          {"mu_t",
           "rho*max(k, 0)/max(omega, strain/0.31*tanh(pow(max(sqrt(max(k, 0))*2/0.09, "
           "500*mu/rho/max(wall_distance, 1e-15))/(omega*max(wall_distance, 1e-15)), 2)))"}},
         // Smoothing would spread the wall's omega into the stream.
         false},
        with_detached_eddies(spalart_allmaras())};
    return models;
}

std::vector<double> Model::scales() const {
    std::vector<double> table;
    for (const Variable& variable : variables)
        table.insert(table.end(), variable.scale.begin(), variable.scale.end());
    return table;
}

Key model_key() {
    Names names{"none"};
    for (const Model& model : turbulence_models()) names.push_back(model.name);
    return Key::choice("turbulence-model", names,
                       "A [model](../guides/turbulence.md): the negative Spalart–Allmaras model, "
                       "Menter's SST of 2003, or the first as a delayed detached-eddy simulation.")
        .defaults_to("none");
}

const std::vector<Key>& inflow_turbulence_keys() {
    static const std::vector<Key> keys{
        Key::expression("viscosity-ratio",
                        "With a turbulence model: the eddy viscosity over the molecular one. By "
                        "default 0.21 for sa, and 0.009 for sst.")
            .at_least(0)
            .optional(),
        Key::expression("turbulence-intensity",
                        "With sst: each component's r.m.s., in percent of the speed. By default "
                        "0.0077% of the speed of sound.")
            .at_least(0)
            .optional()};
    return keys;
}

std::vector<Expression> read_inflow_turbulence(Section& section, const Model& model, int dims) {
    std::vector<Expression> given;
    for (const Key& key : inflow_turbulence_keys()) {
        given.push_back(section.has(key.name)
                            ? section.expression(key.name, position_and_time(dims))
                            : Expression(-1));
        // A negative value would stand for the default.
        if (section.has(key.name) && !given.back().uses(0, kFirstFieldVariable) &&
            given.back().evaluate(std::array<double, kFirstFieldVariable>{}) < 0)
            section.refuse(key.name, "it must be at least 0");
    }
    given.resize(model.variables.size());
    return given;
}

}  // namespace hexflux
