#include "hexflux/system/stage_kernels.hpp"

#include <algorithm>

#include "hexflux/system/joined_kernel.hpp"

namespace hexflux {

struct TeamKind {
    Block* block;
    bool curved;
    BoundaryKernels* boundaries;  // Null unless the teams do their work.
    ElementKernels::Code code;
    JoinedKernel::Scopes scopes = {};
    bool binds_block = false;  // It is its block's first kind in the launch.
    Buffer team_faces = {};
    Run run = {};  // The elements of the launch that is being made.

    int teams() const { return run.count / block->plan.unit(); }
    bool is_light() const {
        return code.scratch_values * bytes_of(block->problem.precision) <=
               block->plan.light_scratch();
    }
};

namespace {

// A union's size is a multiple of its widest member's alignment.
constexpr size_t kScratchAlignment = 8;

// Every group of a launch holds the scratch of the largest kind, which could leave room for few.
bool can_join(const TeamKind& a, const TeamKind& b) {
    return a.block->plan.joins_launches && a.block->plan.group_size == b.block->plan.group_size &&
           (&a.block->shape == &b.block->shape || (a.is_light() && b.is_light()));
}

// See kernels/fr/team_faces.cl. Joints come first, so that neighbouring work-items do like work.
std::vector<std::int32_t> team_face_table(const TeamKind& kind, const Slots& slots) {
    const Layout& layout = kind.block->layout;
    const int unit = kind.block->plan.unit();
    const int faces = layout.shape.face_count();
    std::vector<std::int32_t> table;
    for (int first = 0; first < layout.positions(); first += unit) {
        for (int side = 0; side < unit * faces; ++side) {
            const int link = layout.own_link(first + side / faces, side % faces);
            if (const auto joint = slots.changing_joint(layout.order, link))
                table.push_back(2 * *joint);
        }
        for (int side = 0; side < unit * faces && kind.boundaries != nullptr; ++side) {
            const int face =
                Layout::slot_of(layout.other_link(first + side / faces, side % faces)) -
                layout.first_trace;
            if (face >= 0 && face < std::ssize(layout.boundary_faces))
                table.push_back(2 * face + 1);
        }
        table.resize(static_cast<size_t>(first + unit) * faces, -1);
    }
    return table;
}

Run stretch_of(const TeamKind& kind, const StageKernels::Span& span, int coarsest) {
    const Run active = kind.block->layout.active(kind.curved ? 1 : 0, span.region, coarsest);
    const int unit = kind.block->plan.unit();
    const int teams = active.count / unit;
    const int first = static_cast<int>(span.from * teams) * unit;
    return {active.first + first, static_cast<int>(span.to * teams) * unit - first};
}

}  // namespace

/// The kinds of team that share a program. A block's are consecutive.
class StageKernels::Launch {
public:
    Launch(Blocks& blocks, Joints* joints, std::vector<TeamKind> kinds)
        : blocks_(blocks),
          joints_(joints),
          kinds_(prepared(std::move(kinds))),
          program_(blocks.device, kinds_[0].block->plan, scratch_values(),
                   [this](const TeamScratch& scratch) { return write(scratch); }),
          residual_(program_.kernel("residual")),
          update_(program_.kernel("update")) {}

    /// With a block, they leave out the others and the work on faces.
    void residual(const Span& span, const StageWork& stage, const Block* only = nullptr) {
        launch(residual_, span, stage, only, &ElementKernels::residual_words,
               [&](Kernel& kernel) { bind_residual(kernel, stage, only == nullptr); });
    }
    void update(Region region, const StageWork& stage, const Block* only = nullptr) {
        launch(update_, {region}, stage, only, &ElementKernels::update_words,
               [&](Kernel& kernel) { bind_update(kernel, stage); });
    }

private:
    std::vector<TeamKind> prepared(std::vector<TeamKind> kinds) const {
        for (size_t i = 0; i < kinds.size(); ++i) {
            TeamKind& kind = kinds[i];
            kind.binds_block = i == 0 || kinds[i - 1].block != kind.block;
            kind.scopes = {kind.binds_block ? fmt::format("b{}_", i) : kinds[i - 1].scopes.block,
                           fmt::format("k{}_", i)};
            if (kind.binds_block && has_face_work(kind))
                kind.team_faces = kind.block->device.upload("teams' faces",
                                                            team_face_table(kind, blocks_.slots()));
        }
        return kinds;
    }

    size_t scratch_values() const {
        size_t most = 0;
        for (const TeamKind& kind : kinds_) most = std::max(most, kind.code.scratch_values);
        return groups_for(most, kScratchAlignment) * kScratchAlignment;
    }

    bool has_face_work(const TeamKind& kind) const {
        return joints_ != nullptr || kind.boundaries != nullptr;
    }

    template <class BindBlock>
    void bind_kinds(Kernel& kernel, BindBlock bind_block) {
        for (TeamKind& kind : kinds_) {
            if (kind.binds_block) bind_block(kernel.scope(kind.scopes.block), kind);
            kernel.scope(kind.scopes.own).bind("first", kind.run.first).bind("teams", kind.teams());
            kind.block->element_kernels().bind_form(kernel, kind.curved);
        }
    }

    void bind_residual(Kernel& kernel, const StageWork& stage, bool does_faces) {
        kernel.output("faces", blocks_.faces())
            .bind("tick", stage.tick)
            .bind("time", blocks_.device.real(stage.time))
            .bind("mu", blocks_.device.real(blocks_.problem.gas.mu))
            .bind("does_faces", does_faces ? 1 : 0);
        stage.residual.bind(kernel, blocks_.device);
        if (joints_ != nullptr) joints_->bind(kernel);
        bind_kinds(kernel, [&](Kernel& scoped, TeamKind& kind) {
            kind.block->element_kernels().bind_residual(scoped, stage);
            if (has_face_work(kind)) scoped.input("team_faces", kind.team_faces);
            if (kind.boundaries != nullptr)
                kind.boundaries->bind_faces(scoped, stage)
                    .input("accepted", kind.block->fields.old);
        });
    }

    void bind_update(Kernel& kernel, const StageWork& stage) {
        kernel.output("faces", blocks_.faces())
            .bind("tick", stage.tick)
            .bind("is_local", stage.is_local ? 1 : 0);
        stage.update.bind(kernel, blocks_.device);
        bind_kinds(kernel, [&](Kernel& scoped, TeamKind& kind) {
            kind.block->element_kernels().bind_update(scoped, stage.update);
        });
    }

    ProgramSource code_of(const TeamKind& kind, const TeamScratch& scratch) const {
        ProgramSource code = with_teams(kind.code.prelude, kind.block->plan, scratch);
        code.define("HAS_JOINTS", joints_ != nullptr)
            .define("JOINS_BOUNDARIES", kind.boundaries != nullptr);
        if (joints_ != nullptr) joints_->add_code(code);
        if (kind.boundaries != nullptr)
            code.append(kind.boundaries->conditions()).include("fr/boundary_point.cl");
        return code;
    }

    ProgramSource write(const TeamScratch& scratch) {
        std::vector<JoinedKernel::Scopes> scopes(kinds_.size());
        std::ranges::transform(kinds_, scopes.begin(), &TeamKind::scopes);
        Kernel residual_draft(blocks_.device, "residual");
        Kernel update_draft(blocks_.device, "update");
        bind_residual(residual_draft, {}, true);
        bind_update(update_draft, {});
        const JoinedKernel residual(residual_draft, scopes, "ResidualScratch",
                                    {"state", "origin", "work", "sum"});
        const JoinedKernel update(update_draft, scopes, "UpdateScratch", {});

        ProgramSource whole(kinds_.size() > 1 ? "joined" : kinds_[0].code.prelude.label(),
                            blocks_.problem.precision, kinds_[0].block->plan.width());
        for (const TeamKind& kind : kinds_) {
            ProgramSource part = code_of(kind, scratch);
            part.append("#define RESIDUAL_PARAMETERS " + residual.parameters_of(kind.scopes))
                .append("#define UPDATE_PARAMETERS " + update.parameters_of(kind.scopes));
            for (const std::string& file : kind.code.files) part.include(file);
            whole.append_part(part, kind.scopes.own);
        }
        return whole.append(residual.text()).append(update.text());
    }

    void launch(Kernel& kernel, const Span& span, const StageWork& stage, const Block* only,
                double (ElementKernels::*words_of)(const StageWork&, bool) const,
                const TeamProgram::Bind& bind) {
        int teams = 0;
        double words = 0;
        for (TeamKind& kind : kinds_) {
            kind.run = stretch_of(kind, span, stage.coarsest_active_level());
            if (only != nullptr && only != kind.block) kind.run.count = 0;
            teams += kind.teams();
            words += kind.run.count * (kind.block->element_kernels().*words_of)(stage, kind.curved);
        }
        program_.launch(kernel, {0, teams}, words, bind);
    }

    Blocks& blocks_;
    Joints* joints_;
    std::vector<TeamKind> kinds_;
    TeamProgram program_;
    Kernel residual_;
    Kernel update_;
};

StageKernels::StageKernels(Blocks& blocks, Boundaries& boundaries, Joints* joints)
    : blocks_(blocks) {
    // With a rule on the faces, a boundary face needs a group of its own.
    const bool joins_boundaries =
        blocks[0].plan.joins_launches && blocks.problem.stabilisation.face_rules.empty();
    std::vector<BoundaryKernels*> joined(blocks.size());
    for (BoundaryKernels& kernels : boundaries.kernels())
        (joins_boundaries ? joined[kernels.block().number] : apart_.emplace_back()) = &kernels;

    // The slowest teams start first: those with dense matrices, and the curved ones.
    std::vector<Block*> ordered;
    for (Block& block : blocks) ordered.push_back(&block);
    std::ranges::stable_partition(ordered, [](Block* block) { return !block->shape.is_tensor; });
    std::vector<std::vector<TeamKind>> sets;
    for (Block* block : ordered) {
        for (const bool curved : {true, false}) {
            const auto& runs = block->layout.runs[curved ? 1 : 0];
            if (runs[0].count + runs[1].count == 0) continue;
            TeamKind kind{block, curved, joined[block->number],
                          block->element_kernels().code(curved)};
            const auto set = std::ranges::find_if(
                sets, [&](const auto& kinds) { return can_join(kinds[0], kind); });
            (set != sets.end() ? *set : sets.emplace_back()).push_back(std::move(kind));
        }
    }
    for (std::vector<TeamKind>& kinds : sets)
        launches_.push_back(std::make_unique<Launch>(blocks, joints, std::move(kinds)));
    if (!blocks.slots().large_faces.empty()) large_faces_.emplace(blocks);
}

StageKernels::~StageKernels() = default;

void StageKernels::write_boundary_states(const StageWork& stage) {
    for (BoundaryKernels* kernels : apart_) kernels->write_states(stage);
}

void StageKernels::write_boundary_fluxes(const StageWork& stage) {
    for (BoundaryKernels* kernels : apart_) kernels->write_fluxes(stage);
}

void StageKernels::residual(const Span& span, const StageWork& stage) {
    for (const auto& launch : launches_) launch->residual(span, stage);
}

void StageKernels::update(Region region, const StageWork& stage,
                          const std::function<void(EntropyFilterKernels&)>& filter) {
    const int coarsest = stage.coarsest_active_level();
    if (large_faces_) large_faces_->gather_fluxes(region, coarsest);
    for (const auto& launch : launches_) launch->update(region, stage);
    for (Block& block : blocks_) {
        if (block.entropy_filter()) filter(*block.entropy_filter());
    }
    if (large_faces_) large_faces_->spread_traces(region, coarsest);
}

void StageKernels::update(Region region, const StageWork& stage) {
    update(region, stage, [&](EntropyFilterKernels& filter) {
        if (stage.advances)
            filter.apply(region, !stage.settles, stage.update.watches(),
                         stage.coarsest_active_level());
    });
}

void StageKernels::write_traces() {
    for (const Region region : {Region::interior, Region::halo})
        update(region, {.update = StageWork::traces(), .advances = false},
               [&](EntropyFilterKernels& filter) { filter.apply(region, false, false); });
}

void StageKernels::bare_residual(const Block& block, const StageWork& stage) {
    for (const Region region : {Region::interior, Region::halo}) {
        for (const auto& launch : launches_) launch->residual({region}, stage, &block);
    }
}

void StageKernels::bare_update(const Block& block, const StageWork& stage) {
    for (const Region region : {Region::interior, Region::halo}) {
        for (const auto& launch : launches_) launch->update(region, stage, &block);
    }
}

}  // namespace hexflux
