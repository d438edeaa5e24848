#include "hexflux/plugins/registry.hpp"

namespace hexflux {

namespace {

// The solver checks every step for NaNs anyway, so this plugin only accepts the section.
class NanCheck final : public Plugin {
public:
    NanCheck(Section& section, const Problem& /*problem*/, const TimeSettings& /*time*/) {
        section.integer("nsteps");
    }
};

}  // namespace

const PluginType& nancheck_plugin() {
    static const PluginType type{{"soln-plugin-nancheck",
                                  "Stops a run that is no longer finite. Every run does that at "
                                  "every step, with this section or without it.",
                                  {Key::integer("nsteps", "The most steps that may pass unchecked.")
                                       .at_least(1)
                                       .defaults_to("1")}},
                                 read_plugin<NanCheck>};
    return type;
}

}  // namespace hexflux
