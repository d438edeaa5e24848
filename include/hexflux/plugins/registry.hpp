#pragma once

#include "hexflux/plugins/plugin.hpp"

namespace hexflux {

using Plugins = std::vector<std::unique_ptr<Plugin>>;

const PluginType& dtstats_plugin();
const PluginType& flowrate_plugin();
const PluginType& fluidforce_plugin();
const PluginType& integrate_plugin();
const PluginType& nancheck_plugin();
const PluginType& residual_plugin();
const PluginType& sampler_plugin();
const PluginType& tavg_plugin();
const PluginType& turbulence_plugin();
const PluginType& writer_plugin();

/// Logs what a steered boundary does.
std::unique_ptr<Plugin> make_mass_flow_log(size_t boundary, const Path& file);

std::unique_ptr<Plugin> make_forcing(const Forcing& settings, int dims, const TimeSettings& time);

/// In the order in which they run.
std::vector<const PluginType*> plugin_types();

/// Every plugin of the case; a suffix on a section's name makes another instance.
Plugins read_plugins(Config& config, const Problem& problem, const TimeSettings& time);

}  // namespace hexflux
