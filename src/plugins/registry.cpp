#include "hexflux/plugins/registry.hpp"

#include <algorithm>
#include <map>

namespace hexflux {

namespace {

void refuse_lacking(Config& config) {
    for (const std::string name : {"soln-plugin-pseudostats", "solver-dual-time-integrator"}) {
        for (const std::string& section : config.instances_of(name))
            config.refuse(section,
                          "is a feature of PyFR that hexflux does not have; remove the section to "
                          "run without it");
    }
}

void skip_drawing(Config& config) {
    for (const std::string name : {"soln-plugin-ascent", "soln-plugin-catalyst"}) {
        for (const std::string& section : config.instances_of(name))
            config.skip(section,
                        "is skipped: it only draws, and hexflux lacks it. Use "
                        "[soln-plugin-picture], or plot or export on the snapshots");
    }
}

void refuse_shared_files(Config& config, const Plugins& plugins) {
    std::map<Path, Names> datasets;
    const auto take = [&](const Path& file, const std::string& dataset) {
        std::error_code unreachable;
        const Path real = weakly_canonical(absolute(file), unreachable);
        Names& taken = datasets[unreachable ? file : real];
        if (!taken.empty() && (dataset.empty() || contains(taken, dataset) || contains(taken, "")))
            config.faults().error(config.file(),
                                  fmt::format("two sections write to {}", file.string()));
        taken.push_back(dataset);
    };
    for (const auto& plugin : plugins) {
        const PluginTraits traits = plugin->traits();
        if (traits.history != nullptr) take(traits.history->path, traits.history->dataset);
        if (traits.series != nullptr) take(traits.series->path(0, 0), "");
        if (traits.other_file) take(*traits.other_file, "");
    }
}

}  // namespace

std::vector<const PluginType*> plugin_types() {
    return {&nancheck_plugin(), &dtstats_plugin(),   &flowrate_plugin(), &fluidforce_plugin(),
            &fwh_plugin(),      &integrate_plugin(), &picture_plugin(),  &residual_plugin(),
            &sampler_plugin(),  &surface_plugin(),   &tavg_plugin(),     &writer_plugin()};
}

Plugins read_plugins(Config& config, const Problem& problem, const TimeSettings& time) {
    Plugins plugins;
    for (size_t i = 0; i < problem.boundaries.size(); ++i) {
        if (!problem.boundaries[i].log_file.empty())
            plugins.push_back(make_boundary_log(i, problem.boundaries[i]));
    }
    if (const auto& forcing = problem.sources.forcing; forcing && !forcing->file.empty())
        plugins.push_back(make_forcing_log(*forcing));
    const auto shared = std::make_shared<const Problem>(problem);
    if (problem.resolves_eddies())
        plugins.emplace_back(make_resolved_share(*shared, time))->keep_alive(shared);
    for (const PluginType* type : plugin_types()) {
        for (const std::string& name : config.instances_of(type->schema.name)) {
            Section section = config.open(name, type->schema);
            plugins.emplace_back(type->read(section, *shared, time))->keep_alive(shared);
        }
    }
    // A run resumes from a restartable snapshot, so every other file of that time must be written
    // first.
    std::ranges::stable_partition(
        plugins, [](const auto& plugin) { return plugin->traits().snapshots == 0; });
    refuse_lacking(config);
    skip_drawing(config);
    refuse_shared_files(config, plugins);
    return plugins;
}

}  // namespace hexflux
