#include "hexflux/plugins/probes.hpp"

#include <map>

namespace hexflux {

namespace {

Program probe_program(Domain& domain, bool gradients) {
    ProgramSource source = domain.physics_program("probes");
    source.define("USES_POSITION", false)
        .define("USES_GRADIENT", gradients)
        .define("GROUP_SIZE", domain.plan.small_group);
    return domain.device.build(source.include("plugins/field.cl").include("plugins/probe.cl"));
}

}  // namespace

Probes::Probes(Solver& solver, const std::vector<ReferencePoint>& points, bool gradients)
    : solver_(solver),
      gradients_(gradients),
      rows_(solver.domain().problem.variables() *
            (gradients ? 1 + solver.domain().problem.dims : 1)),
      program_(probe_program(solver.domain(), gradients)),
      gather_(solver.domain().device, program_, "gather_fields"),
      interpolate_(solver.domain().device, program_, "interpolate") {
    Domain& domain = solver.domain();
    const Points nodes = domain.problem.rule().points;
    std::map<int, int> host_of;
    std::vector<std::int32_t> chosen;
    std::vector<std::int32_t> hosts;
    std::vector<double> weights;
    for (const auto& [element, at] : points) {
        const auto [host, fresh] = host_of.emplace(element, host_of.size());
        if (fresh) chosen.push_back(domain.layout.position_of[element]);
        hosts.push_back(host->second);
        const Matrix along =
            interpolation(nodes, Points(at.begin(), at.begin() + domain.problem.dims));
        weights.insert(weights.end(), along.values().begin(), along.values().end());
    }
    chosen_ = domain.device.upload("probed elements", chosen);
    hosts_ = domain.device.upload("probe hosts", hosts);
    weights_ = domain.device.upload("probe weights", weights);
    fields_ = domain.device.reals("probed fields",
                                  chosen.size() * rows_ * domain.layout.lattice.points());
    samples_ = domain.device.reals("samples", hosts.size() * rows_);
}

const Buffer& Probes::sample(double time) {
    Domain& domain = solver_.domain();
    const Fields& fields = domain.fields;
    const int group = domain.plan.small_group;
    if (gradients_ && domain.problem.viscous) solver_.prepare_gradients(time);
    gather_.input("state", fields.old)
        .input("faces", fields.faces)
        .input("links", fields.links)
        .input("geometry", fields.geometry);
    gather_.input("chosen", chosen_)
        .output("fields", fields_)
        .bind("elements", static_cast<int>(chosen_.size()))
        .bind("curved_start", domain.layout.curved_start());
    gather_.launch(groups_for(fields_.size() / rows_, group), group,
                   static_cast<double>(fields_.bytes()));
    interpolate_.input("fields", fields_)
        .input("hosts", hosts_)
        .input("weights", weights_)
        .output("samples", samples_);
    interpolate_.bind("probes", static_cast<int>(hosts_.size()))
        .launch(groups_for(samples_.size(), group), group, static_cast<double>(fields_.bytes()));
    return samples_;
}

std::vector<Vec> parse_points(std::string_view text, int dims) {
    std::vector<Vec> points;
    // A point is the innermost pair of brackets, of either kind.
    size_t start = 0;
    for (size_t end = 0; end <= text.size(); ++end) {
        if (end < text.size() && std::string_view("()[]").find(text[end]) == std::string_view::npos)
            continue;
        const std::string_view inside = text.substr(start, end - start);
        start = end + 1;
        if (inside.find_first_not_of(", ") == std::string_view::npos) continue;
        Names cells = split(inside, ',');
        if (cells.back().empty()) cells.pop_back();
        Vec& point = points.emplace_back();
        for (int axis = 0; axis < dims; ++axis) {
            const auto value = std::ssize(cells) == dims ? parse_number(cells[axis]) : std::nullopt;
            if (!value || !std::isfinite(*value))
                throw InputError("'{}' is not a point of {} plain numbers, such as ({})",
                                 excerpt(inside), dims, dims == 2 ? "1, 0.5" : "1, 0.5, 0");
            point[axis] = *value;
        }
    }
    return points;
}

}  // namespace hexflux
