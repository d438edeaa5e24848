#pragma once

#include "hexflux/plugins/plugin.hpp"

namespace hexflux {

using Plugins = std::vector<std::unique_ptr<Plugin>>;

const PluginType& dtstats_plugin();
const PluginType& flowrate_plugin();
const PluginType& fluidforce_plugin();
const PluginType& fwh_plugin();
const PluginType& integrate_plugin();
const PluginType& nancheck_plugin();
const PluginType& picture_plugin();
const PluginType& residual_plugin();
const PluginType& sampler_plugin();
const PluginType& surface_plugin();
const PluginType& tavg_plugin();
const PluginType& writer_plugin();

// These plugins have no INI section of their own.
std::unique_ptr<Plugin> make_boundary_log(size_t boundary, const BoundaryCondition& condition);
std::unique_ptr<Plugin> make_forcing_log(const Forcing& settings);
std::unique_ptr<Plugin> make_resolved_share(const Problem& problem, const TimeSettings& time);

/// The types of plugin, in the order in which they run.
std::vector<const PluginType*> plugin_types();

/// Every plugin of the case; a suffix on a section's name makes another instance.
Plugins read_plugins(Config& config, const Problem& problem, const TimeSettings& time);

}  // namespace hexflux
