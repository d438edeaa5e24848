#include <algorithm>
#include <deque>

#include "hexflux/mesh/element_map.hpp"
#include "hexflux/plugins/history_plugin.hpp"
#include "hexflux/plugins/norm.hpp"
#include "hexflux/plugins/region.hpp"
#include "hexflux/plugins/registry.hpp"
#include "hexflux/reference/per_kind.hpp"
#include "hexflux/sampling/volume_integrals.hpp"

namespace hexflux {
namespace {

constexpr size_t kMostIntegrands = 200;

class Integrate final : public PeriodicHistory {
public:
    Integrate(Section& section, const Problem& problem, const TimeSettings& /*time*/)
        : PeriodicHistory(section, read_csv_settings(section)),
          problem_(problem),
          names_(section.keys_matching("int-*")),
          region_(section, problem),
          settings_{.exponent = read_norm(section, true),
                    .rules = read_volume_rules(section, problem)} {
        if (names_.empty() || names_.size() > kMostIntegrands)
            section.refuse("nsteps", fmt::format("[{}] needs from 1 to {} keys int-NAME",
                                                 section.name(), kMostIntegrands));
        settings_.integrands = read_field_expressions(section, names_, problem);
    }

    void survey(const Communicator& comm, const Mesh& mesh) override {
        if (region_.is_whole()) return;
        std::vector<int>& elements = settings_.elements.emplace();
        if (region_.follows_faces()) {
            elements = region_.elements(comm, mesh);
        } else {
            settings_.within = [this](const Vec& point) { return region_.holds(point); };
            const PerKind maps(mesh, problem_, [&](const Problem& its, const MeshPart& part) {
                return ElementMap(part, settings_.rule(its, *part.shape));
            });
            for (int element = 0; element < mesh.size(); ++element) {
                if (std::ranges::any_of(maps[element].positions(mesh.nodes_of(element)),
                                        settings_.within))
                    elements.push_back(element);
            }
        }
        region_.require_some(comm, elements);
    }

    PluginTraits traits() const override {
        return {.history = HistoryPlugin::traits().history,
                .depends_on_time = any_uses(settings_.integrands, kTimeVariable)};
    }

    void compile(System& system) override {
        integrals_.clear();
        VolumeIntegrals::Settings part = settings_;
        for (std::vector<Expression>& group :
             in_groups(settings_.integrands, system.blocks().sets_in_buffer(1))) {
            part.integrands = std::move(group);
            integrals_.emplace_back(system.flow(), part);
        }
    }

    void observe(RunContext& run) override {
        std::vector<double> row;
        for (VolumeIntegrals& group : integrals_)
            std::ranges::copy(group.evaluate(run.status.time), std::back_inserter(row));
        record(run.status.time, row);
    }

private:
    Names columns() const override {
        Names all{"t"};
        all.insert(all.end(), names_.begin(), names_.end());
        return all;
    }

    Problem problem_;
    Names names_;
    MeshRegion region_;
    VolumeIntegrals::Settings settings_;
    std::deque<VolumeIntegrals> integrals_;  // Split so that each fits in one buffer.
};

}  // namespace

const PluginType& integrate_plugin() {
    static const PluginType type{
        {"soln-plugin-integrate",
         "Integrals or norms over the mesh, at the start and every nsteps accepted steps.",
         with_quadrature_keys(
             with_region_keys(with_csv_keys(
                 {PeriodicHistory::interval_key(),
                  Key::expression("int-*",
                                  "An integrand: an expression of the [fields](input.md#fields)."),
                  Key::text("norm",
                            "The p of an Lp norm to take in place of each integral, or inf.")
                      .defaults_to("none")},
                 1)),
             "The rule's degree; 0 takes the solution points or, on pyramids, the scheme's own "
             "rule.")},
        read_plugin<Integrate>};
    return type;
}

}  // namespace hexflux
