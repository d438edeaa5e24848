#include <cmath>

#include "hexflux/core/hash.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/geometry/metrics.hpp"
#include "hexflux/mesh/element_map.hpp"
#include "hexflux/plugins/registry.hpp"
#include "hexflux/post/variables.hpp"
#include "hexflux/sampling/probes.hpp"

namespace hexflux {

namespace {

constexpr const char* kShareRecord = "hexflux/state/resolved-share";
constexpr const char* kShareField = "resolved-share";

// A share needs only a sample of the elements' centres, and of the times.
constexpr std::int64_t kMostCentres = 16384;
constexpr int kShareSamples = 64;
constexpr int kFewestShareSamples = 8;

/// Says in the summary how much of the turbulent kinetic energy was resolved, over the second half
/// of the run.
class ResolvedShare final : public Plugin {
public:
    ResolvedShare(const Problem& problem, const TimeSettings& time)
        : fields_(problem),
          variables_(fields_, {}, std::nullopt),
          origin_(std::midpoint(time.start, time.end)),
          interval_((time.end - origin_) / kShareSamples),
          next_(origin_) {
        const Scope scope{nullptr, variables_.names(), &variables_.definitions()};
        for (const char* name :
             {"u", "v", problem.dims == 3 ? "w" : "0", "k_modelled", "shielding"})
            sampled_.push_back(parse_expression(name, scope));
    }

    void survey(const Communicator& /*comm*/, const Mesh& mesh) override {
        centres_.clear();
        positions_.clear();
        volumes_.clear();
        const auto stride = static_cast<std::uint64_t>(1 + mesh.total / kMostCentres);
        for (const MeshPart& part : mesh.parts) {
            const PointSet centre{part.shape, {part.shape->centroid()}};
            const ElementMap map(part, centre);
            const MetricEvaluator metrics(part, fields_.problem.order, centre);
            for (int element = part.first; element < part.end(); ++element) {
                if (hash_text("", mesh.indices[element]) % stride != 0) continue;
                centres_.push_back({element, centre.points[0]});
                positions_.push_back(map.positions(mesh.nodes_of(element))[0]);
                volumes_.push_back(part.shape->volume *
                                   metrics(mesh.nodes_of(element))[0].jacobian);
            }
        }
        sums_ = {widths_on(mesh, [](const Shape&) { return kRows; }),
                 std::vector<double>(size_t{kRows} * mesh.size())};
    }

    void compile(System& system) override { probes_.emplace(system.flow(), centres_, true); }

    void start(RunContext& run, const RunState& saved) override {
        if (saved.time >= origin_) resume(run, saved);
    }

    void resume(RunContext& run, const RunState& saved) override {
        const auto* record = saved.find(kShareRecord, 3);
        const auto field = run.saved_fields.find(kShareField);
        if (record == nullptr || field == run.saved_fields.end()) return;
        count_ = (*record)[0];
        first_ = (*record)[1];
        next_ = (*record)[2];
        sums_ = field->second;
        add_up(run.comm());
    }

    bool due(const RunStatus& status) const override { return status.time >= next_; }

    void observe(RunContext& run) override {
        const double time = run.status.time;
        if (++count_ == 1) first_ = time;
        next_ = time + interval_;
        std::vector<double> flow = probes_->read(time);
        fields_.problem.gas.to_primitives(flow, centres_.size(), fields_.problem.equations(), true);
        const FlowVariables::Columns found = variables_.evaluate(
            sampled_, {run.system.blocks().mesh, time, centres_, positions_, flow});
        for (size_t i = 0; i < centres_.size(); ++i) {
            double* sums = &sums_.values[size_t{kRows} * centres_[i].element];
            // Welford's running mean and variance.
            for (int c = 0; c < 3; ++c) {
                const double deviation = found[c][i] - sums[c];
                sums[c] += deviation / count_;
                sums[kResolved] += 0.5 * deviation * (found[c][i] - sums[c]);
            }
            sums[kModelled] += found[3][i];
            sums[kShielding] += found[4][i];
        }
        add_up(run.comm());
    }

    void save(RunState& state, ElementFields& fields) override {
        if (count_ == 0) return;
        state.records[kShareRecord] = {count_, first_, next_};
        fields[kShareField] = sums_;
    }

    void finish() override {
        if (count_ < kFewestShareSamples)
            return note(
                "eddies    too few samples yet, from t = {:g}, to say how much was resolved",
                origin_);
        note(
            "eddies    {:.0f}% of the turbulent energy was resolved outside the shielded layers, "
            "and {:.0f}% in all, from t = {:.4g}",
            100 * unshielded_, 100 * whole_, first_);
    }

private:
    // An element's rows, after its mean velocity.
    enum Row { kResolved = 3, kModelled, kShielding, kRows };

    void add_up(const Communicator& comm) {
        const auto share = [&](double shielded_weight) {
            ExactSum resolved;
            ExactSum modelled;
            for (size_t i = 0; i < centres_.size(); ++i) {
                const double* sums = &sums_.values[size_t{kRows} * centres_[i].element];
                const double weight =
                    volumes_[i] * std::lerp(1.0, shielded_weight, sums[kShielding] / count_);
                resolved.add(weight * sums[kResolved]);
                modelled.add(weight * sums[kModelled]);
            }
            const double part = comm.sum(resolved);
            const double all = part + comm.sum(modelled);
            return all > 0 ? part / all : 0;
        };
        unshielded_ = share(0);
        whole_ = share(1);
    }

    FlowFields fields_;
    FlowVariables variables_;
    std::vector<Expression> sampled_;
    double origin_;
    double interval_;
    double next_;
    double first_ = 0;
    double count_ = 0;
    std::vector<ReferencePoint> centres_;
    std::vector<Vec> positions_;
    std::vector<double> volumes_;
    std::optional<Probes> probes_;
    ElementField sums_;
    double unshielded_ = 0;
    double whole_ = 0;
};

}  // namespace

std::unique_ptr<Plugin> make_resolved_share(const Problem& problem, const TimeSettings& time) {
    return std::make_unique<ResolvedShare>(problem, time);
}

}  // namespace hexflux
