#include "hexflux/block/block.hpp"
#include "hexflux/block/group_map.hpp"
#include "hexflux/block/kernel_form.hpp"

namespace hexflux {
namespace {

// Room for an Axis of kernels/tensor/group_residual.cl.
constexpr size_t kAxisValues = 4;
// For its Closure, and the padding of the whole.
constexpr size_t kSpareValues = 12;

std::vector<unsigned char> orientation_table(const Lattice& lattice) {
    std::vector<unsigned char> table;
    for (int orientation = 0; orientation < lattice.orientations(); ++orientation) {
        for (int q = 0; q < lattice.face_points(); ++q)
            table.push_back(static_cast<unsigned char>(lattice.oriented(q, orientation)));
    }
    return table;
}

/// The room that kernels/tensor/transforms.cl gives a field.
size_t cube_size(const PointSet& rule) {
    return rule.points.size() | 1;
}

void define_line_rule(ProgramSource& source, const std::string& name,
                      const std::optional<PointSet>& rule, const Points& points) {
    source.define(name, rule ? static_cast<int>(rule->line.points.size()) : 0);
    if (!rule) return;
    source.table("TO_" + name, interpolation(points, rule->line.points).values())
        .table("FROM_" + name, projection(rule->line, points).values());
}

class TensorForm final : public KernelForm {
public:
    explicit TensorForm(Block& block)
        : block_(block),
          lattice_{block.shape.dims, block.problem.order + 1},
          volume_rule_(block.problem.volume_rule(block.shape)),
          face_rule_(block.problem.stabilisation.face_rules.find(*block.shape.faces[0].shape)) {
        const KernelPlan& plan = block.plan;
        if (plan.across_lanes) return;
        map_.emplace(lattice_, plan.group_elements, plan.line_pitch, plan.banks);
        map_table_ = block.device.upload("group map", map_->table());
    }

    Names prepare(ProgramSource& source, bool /*curved*/) override {
        const Points points = block_.problem.line_rule().points;
        define_line_rule(source, "VOLUME_RULE", volume_rule_, points);
        define_line_rule(source, "FACE_RULE", face_rule_, points);
        Names files{"tensor/transforms.cl", "tensor/end_area.cl"};
        if (block_.problem.is_split()) files.emplace_back("tensor/split.cl");
        if (volume_rule_) files.emplace_back("tensor/volume_rule.cl");
        if (face_rule_) files.emplace_back("tensor/face_rule.cl");
        if (map_) {
            source.define("SCRATCH_ROW", static_cast<int>(map_->cells.size()))
                .define("LINE_PITCH", block_.plan.line_pitch);
            files.insert(files.end(),
                         {"tensor/group.cl", "tensor/group_phases.cl", "tensor/group_rules.cl",
                          "tensor/group_residual.cl", "tensor/group_update.cl"});
        } else {
            source.table("ORIENTED", orientation_table(lattice_));
            files.insert(files.end(),
                         {"tensor/lanes.cl", "tensor/lanes_residual.cl", "tensor/lanes_update.cl"});
        }
        return files;
    }

    size_t member_scratch(bool curved) const override {
        if (!map_) return 0;
        const size_t dims = lattice_.dims;
        const size_t area = block_.problem.area_size();
        const size_t variables = block_.problem.variables();
        const size_t slopes = block_.problem.viscous ? dims * variables : 0;
        size_t rules = 0;
        if (volume_rule_)
            rules = std::max(variables + slopes + (curved ? dims * area : 0), dims * variables) *
                    cube_size(*volume_rule_);
        if (face_rule_)
            rules =
                std::max(rules, dims * (2 * variables + area + slopes) * cube_size(*face_rule_));
        return groups_for(map_->cells.size(), map_->elements) * variables * (1 + dims) +
               kAxisValues * dims + rules + kSpareValues;
    }

    void bind(Kernel& kernel, bool /*curved*/) const override {
        if (map_) kernel.input("map", map_table_);
    }

private:
    Block& block_;
    Lattice lattice_;
    std::optional<PointSet> volume_rule_;
    std::optional<PointSet> face_rule_;
    std::optional<GroupMap> map_;
    Buffer map_table_;
};

}  // namespace

std::unique_ptr<KernelForm> make_tensor_form(Block& block) {
    return std::make_unique<TensorForm>(block);
}

}  // namespace hexflux
