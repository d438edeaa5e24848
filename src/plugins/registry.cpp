#include "hexflux/plugins/registry.hpp"

#include <map>

namespace hexflux {

namespace {

void refuse_lacking(Config& config) {
    for (const std::string name : {"soln-plugin-ascent", "soln-plugin-fwh",
                                   "soln-plugin-pseudostats", "solver-dual-time-integrator"}) {
        for (const std::string& section : config.instances_of(name))
            config.refuse(section,
                          "is a feature of PyFR that hexflux does not have; remove the section to "
                          "run without it");
    }
}

void refuse_shared_files(Config& config, const Plugins& plugins) {
    std::map<Path, Names> datasets;
    for (const auto& plugin : plugins) {
        for (const Path& file : plugin->files()) {
            Names& taken = datasets[absolute(file).lexically_normal()];
            const std::string own = plugin->dataset();
            if (!taken.empty() && (own.empty() || contains(taken, own) || contains(taken, "")))
                config.faults().error(config.file(),
                                      fmt::format("two sections write to {}", file.string()));
            taken.push_back(own);
        }
    }
}

}  // namespace

std::vector<const PluginType*> plugin_types() {
    // Writers come last, so that a snapshot follows every row up to its time.
    return {&turbulence_plugin(), &nancheck_plugin(),  &dtstats_plugin(),  &flowrate_plugin(),
            &fluidforce_plugin(), &integrate_plugin(), &residual_plugin(), &sampler_plugin(),
            &tavg_plugin(),       &writer_plugin()};
}

Plugins read_plugins(Config& config, const Problem& problem, const TimeSettings& time) {
    Plugins plugins;
    for (size_t i = 0; i < problem.boundaries.size(); ++i) {
        const auto& mass_flow = problem.boundaries[i].mass_flow;
        if (mass_flow && !mass_flow->file.empty())
            plugins.push_back(make_mass_flow_log(i, mass_flow->file));
    }
    if (const auto& forcing = problem.sources.forcing)
        plugins.push_back(make_forcing(*forcing, problem.dims));
    for (const PluginType* type : plugin_types()) {
        for (const std::string& name : config.instances_of(type->schema.name)) {
            Section section = config.open(name, type->schema);
            plugins.push_back(type->read(section, problem, time));
        }
    }
    refuse_lacking(config);
    refuse_shared_files(config, plugins);
    return plugins;
}

}  // namespace hexflux
