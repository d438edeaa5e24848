#include <algorithm>
#include <cmath>

#include "audit_checks.hpp"

namespace hexflux {

void Audit::subtract_sources(int element, const Values& state, Values& divergence) {
    if (block_.problem.sources.terms.empty()) return;
    const std::vector<Vec> points = solution_points_.positions(block_.mesh.nodes_of(element));
    const std::vector<Metric> metrics = reference_.metrics(element);
    for (int point = 0; point < std::ssize(points); ++point) {
        const State u = block_.problem.equations().state_at(state, point);
        Values more(u.begin(), u.begin() + layout_.variables());
        more.push_back(0);  // The channel forcing is not audited.
        const Values source = evaluate(block_.problem.sources.terms, points[point], more);
        for (size_t v = 0; v < source.size(); ++v)
            divergence[v * points.size() + point] -= metrics[point].jacobian * source[v];
    }
}

// A stage from the middle of a step, which uses every term. Its dt makes the change in the state
// about as large as the state.
Stage Audit::middle_stage(double fastest) const {
    Stage stage{.time = time_,
                .dt = 1 / fastest,
                .work = {block_.needs.blends && !block_.needs.whole_rate() ? 0.25 : 1, 0.5},
                .error_weight = 0.125};
    stage.first = !block_.needs.sum;
    if (stage.first) return stage;
    stage.sum = {1, 0.75};
    stage.previous_work = {block_.needs.blends ? 0.0 : 1.0, 0.5};
    stage.previous_sum = {1, -0.75};
    return stage;
}

StageWork Audit::work_of(const Stage& stage) const {
    return StageWork::advance(stage, block_.needs, false);
}

double Audit::fastest_in(const Values& rate) const {
    double fastest = 0;
    for (size_t i = 0; i < rate.size(); ++i)
        fastest = std::max(fastest, std::abs(rate[i]) / scales_[i / layout_.points]);
    return fastest;
}

Audit::Values Audit::combined(const Values& old, const Values& sum, const Combination& c, double dt,
                              const Values& rate) {
    Values result(old.size());
    for (size_t i = 0; i < old.size(); ++i)
        result[i] = old[i] + c.blend * (sum[i] - old[i]) + c.weight * dt * rate[i];
    return result;
}

void Audit::check_residual() {
    struct Expected {
        std::vector<Reference::Face> faces;
        Values state, old, sum, divergence, rate;
    };
    std::map<int, Expected> all;
    double fastest = 0;
    for (const int element : elements_) {
        Expected& e = all[element] = {read_faces(element),
                                      read(block_.needs.sum ? fields_.work : fields_.old, element),
                                      read(fields_.old, element)};
        e.sum = block_.needs.sum ? read(fields_.sum, element) : e.old;
        for (Reference::Face& face : e.faces) face.gradient.clear();
        use_closure_of(element);
        e.divergence = reference_.residual(element, e.state, e.faces);
        subtract_sources(element, e.state, e.divergence);
        e.rate =
            reference_.rate(element, e.divergence, std::vector<Reference::Face>(e.faces.size()));
        fastest = std::max(fastest, fastest_in(e.rate));
    }
    const Stage stage = middle_stage(fastest);
    system_.kernels().bare_residual(block_, work_of(stage));
    const size_t points = layout_.points;
    for (auto& [element, e] : all) {
        if (block_.needs.whole_rate()) {
            compare("residual", "the divergence", element, read(fields_.work, element),
                    e.divergence, points);
        } else {
            for (size_t i = 0; i < e.sum.size() && stage.sum; ++i)
                e.sum[i] += stage.previous_sum.weight / stage.previous_work.weight *
                            (e.state[i] - (block_.needs.blends ? e.old : e.sum)[i]);
            if (stage.sum)
                compare("residual", "the sum", element, read(fields_.sum, element), e.sum, points);
            compare("residual", "the state", element, read(fields_.work, element),
                    combined(e.old, e.sum, stage.work, stage.dt, e.rate), points);
        }
        const std::vector<Reference::Face> found = read_faces(element);
        for (int face = 0; face < shape_.face_count(); ++face) {
            const auto output =
                found[face].boundary ? &Reference::Face::gradient : &Reference::Face::owned;
            compare("residual", "a face", element, found[face].*output, e.faces[face].*output,
                    points_on(face));
        }
    }
}

// The teams of `residual` work on their own joints and boundaries, in a launch that may serve other
// blocks too. They must leave what the kernels for each of those jobs leave.
void Audit::check_team_faces() {
    std::optional<Joints>& joints = system_.joints();
    if (!joints && !block_.plan.joins_launches) return;
    const StageWork stage = StageWork::rate(time_);
    const auto results = [&, first_noise = next_noise_](const auto& launch) {
        next_noise_ = first_noise;
        fill(fields_.faces, layout_.face_points);
        fill_mortars();
        launch();
        std::map<int, std::vector<Values>> found;
        for (const int element : elements_) {
            found[element] = {read(fields_.work, element)};
            for (int face = 0; face < shape_.face_count(); ++face)
                found[element].push_back(passed_flux(element, face));
        }
        return found;
    };
    const auto expected = results([&] {
        if (joints) joints->pass_traces();
        launch_boundaries(false);
        system_.kernels().bare_residual(block_, stage);
        launch_boundaries(true);
        if (joints) joints->pass_fluxes(false);
    });
    const auto found = results([&] {
        system_.kernels().write_boundary_states(stage);
        for (const Region region : {Region::interior, Region::halo})
            system_.kernels().residual({region}, stage);
        system_.kernels().write_boundary_fluxes(stage);
    });
    for (const auto& [element, values] : expected) {
        for (size_t i = 0; i < values.size(); ++i)
            compare("residual", i == 0 ? "the rate, with its faces' work," : "a face's flux",
                    element, found.at(element)[i], values[i],
                    values[i].size() / layout_.variables());
    }
}

// The slots that mortars are lent have rows of another length.
void Audit::fill_mortars() {
    const Blocks& blocks = system_.blocks();
    const Slots& slots = blocks.slots();
    for (const Slots::Joint& joint : slots.joints) {
        const auto [element, face] = joint.side;
        if (!joint.is_mortar || !elements_.contains(element)) continue;
        const size_t size = slots.sizes[blocks.mesh.order_beyond(blocks.mesh.link(element, face),
                                                                 blocks.problem.order)];
        Values values(size);
        for (size_t i = 0; i < size; ++i)
            values[i] =
                noise_[i % noise_.size()][i * layout_.slot_rows / size % layout_.variables()];
        block_.device.write(fields_.faces, joint.lent * size, values);
    }
}

Audit::Values Audit::passed_flux(int element, int face) {
    if (block_.mesh.link(element, face).is_boundary()) return read_other(element, face);
    const int link = layout_.own_link(layout_.position_of[element], face);
    if (link < 0) return {};
    // A mortar's own slot has the flux before its projection.
    const Slots& slots = system_.blocks().slots();
    const std::optional<int> number = slots.changing_joint(layout_.order, link);
    const bool is_lent = number && !slots.joints[*number].is_mortar;
    return read_slots(face, is_lent ? slots.joints[*number].lent : Layout::slot_of(link));
}

void Audit::check_update() {
    struct Inputs {
        Values old, sum, error, rate;
    };
    const bool whole_rate = block_.needs.whole_rate();
    const size_t points = layout_.points;
    std::map<int, Inputs> inputs;
    double fastest = 0;
    for (const int element : elements_) {
        const Values work = read(fields_.work, element);
        Inputs& in = inputs[element] = {work, work};
        if (whole_rate) in = {read(fields_.old, element), read(fields_.sum, element)};
        if (block_.needs.error) in.error = read(fields_.error, element);
        in.rate =
            reference_.rate(element, whole_rate ? work : Values(work.size()), read_faces(element));
        fastest = std::max(fastest, fastest_in(in.rate));
    }
    // An element that owns the slots of all its faces has no neighbour's share to add.
    const Stage stage = middle_stage(fastest > 0 ? fastest : 1);
    system_.kernels().bare_update(block_, work_of(stage));
    for (const auto& [element, in] : inputs) {
        const Values work = combined(in.old, in.sum, stage.work, stage.dt, in.rate);
        compare("update", "the state", element, read(fields_.work, element), work, points);
        if (whole_rate && stage.sum) {
            compare("update", "the sum", element, read(fields_.sum, element),
                    combined(in.old, in.sum, *stage.sum, stage.dt, in.rate), points);
        }
        if (block_.needs.error) {
            compare("update", "the error", element, read(fields_.error, element),
                    combined(in.error, in.error, {0, stage.error_weight}, stage.dt, in.rate),
                    points);
        }
        if (!block_.entropy_filter()) check_traces("update", element, work);
    }
}

void Audit::check_traces(std::string_view kernel, int element, const Values& state) {
    for (int face = 0; face < shape_.face_count(); ++face) {
        const Values found = read_other(element, face);
        if (!found.empty())
            compare(kernel, "a trace", element, found, reference_.trace(state, face),
                    points_on(face));
    }
}

}  // namespace hexflux
