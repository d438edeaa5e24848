#include "dense_form.hpp"

#include "hexflux/block/kernel_form.hpp"

namespace hexflux {
namespace {

// Otherwise `residual` forms them twice, since most of a GPU's teams are shorter of scratch than
// of arithmetic.
bool keeps_own_traces(const Problem& problem, const Shape& shape, const KernelPlan& plan) {
    return (plan.across_lanes || (plan.tile_rows == 1 && !problem.volume_rule(shape))) &&
           problem.viscous && problem.stabilisation.face_rules.empty();
}

/// For each team, the faces where any member has its own slot, and then the other slot.
std::vector<std::int32_t> face_sets(const Layout& layout) {
    std::vector<std::int32_t> sets(2 * static_cast<size_t>(layout.positions() / layout.lanes));
    for (int position = 0; position < layout.positions(); ++position) {
        const size_t team = position / layout.lanes;
        for (int face = 0; face < layout.shape.face_count(); ++face) {
            if (layout.own_link(position, face) >= 0) sets[2 * team] |= 1 << face;
            if (layout.other_link(position, face) >= 0) sets[2 * team + 1] |= 1 << face;
        }
    }
    return sets;
}

class DenseForm final : public KernelForm {
public:
    explicit DenseForm(Block& block)
        : block_(block),
          arrays_(block),
          curved_terms_(block, arrays_),
          face_sets_(block.device.upload("face sets", face_sets(block.layout))) {}

    Names prepare(ProgramSource& source, bool curved) override {
        const KernelPlan& plan = block_.plan;
        source.define("ITEMS_ACROSS", plan.items_across)
            .define("TILE_ROWS", plan.tile_rows)
            .define("CHUNK", plan.chunk)
            .define("TENSOR_CORES", plan.tensor_cores)
            .define("KEEPS_OWN_TRACES", keeps_own_traces(block_.problem, block_.shape, plan));
        source.define("VOLUME_RULE", arrays_.rule_points)
            .define("FACE_RULE", arrays_.has_face_rule)
            .define("FACE_ROWS", arrays_.flux_rows.total)
            .define("RULE_FACE_ROWS", arrays_.rule_rows.total);
        for_each_kind(block_.shape, [&](int kind, const Shape& face) {
            source.define(fmt::format("RULE_POINTS_{}", kind),
                          block_.problem.face_rule(face).size());
        });
        curved_terms_.define_offsets(source);
        std::vector<double> values;
        append_dense_matrices(arrays_, plan, curved, source, values);
        matrices_[curved ? 1 : 0] = block_.device.upload("matrices", values);

        const std::string loops = plan.across_lanes ? "dense/lanes" : "dense/group";
        return {"dense/tiles.cl",    loops + "_products.cl", "dense/products.cl",
                loops + "_slots.cl", "dense/scratch.cl",     "dense/gradient.cl",
                "dense/fluxes.cl",   "dense/residual.cl",    "dense/update.cl"};
    }

    size_t member_scratch(bool curved) const override {
        return dense_scratch(block_.problem, block_.shape, block_.plan, curved);
    }

    void bind(Kernel& kernel, bool curved) const override {
        kernel.input("matrices", matrices_[curved ? 1 : 0])
            .input("face_sets", face_sets_)
            .input("curved_terms", curved_terms_.buffer());
    }

private:
    Block& block_;
    DenseArrays arrays_;
    CurvedTerms curved_terms_;
    Buffer face_sets_;
    std::array<Buffer, 2> matrices_;
};

}  // namespace

size_t dense_scratch(const Problem& problem, const Shape& shape, const KernelPlan& plan,
                     bool curved) {
    const int chunk = plan.chunk;
    const std::optional<PointSet> rule = problem.volume_rule(shape);
    const int room = padded_to(shape.size(problem.order), chunk);
    const int faces = FaceRows(shape, problem.at_flux_points(), chunk).total;
    const bool own_mass = curved && shape.is_rational;

    int row = room + shape.dims * (rule ? padded_to(rule->size(), chunk) : room) + faces;
    if (problem.viscous && rule) row += shape.dims * room;
    if (own_mass) row += shape.dims * (room + (problem.viscous ? faces : 0));
    if (!own_mass && problem.viscous && problem.stabilisation.entropy_filter) row += faces;
    if (keeps_own_traces(problem, shape, plan)) row += faces;
    if (!problem.stabilisation.face_rules.empty())
        row += FaceRows(shape, problem.at_face_rules(), chunk).total;
    // Then the metrics, the faces' weights and a turbulence model's sources.
    return problem.variables() * (row + chunk) +
           padded_to(shape.dims * problem.area_size() + 2 + 2 * shape.face_count() +
                         problem.model_variables() * room,
                     4);
}

std::unique_ptr<KernelForm> make_dense_form(Block& block) {
    return std::make_unique<DenseForm>(block);
}

}  // namespace hexflux
