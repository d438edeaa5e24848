#include "hexflux/post/quantities.hpp"

#include <algorithm>
#include <numeric>

#include "hexflux/core/cores.hpp"
#include "hexflux/core/log.hpp"
#include "hexflux/io/column_names.hpp"

namespace hexflux {
namespace {

// To bound its memory, a batch has at most this many sample points or solution points.
constexpr size_t kPointsInBatch = size_t{1} << 16;

}  // namespace

bool Quantities::add_variables(const std::string& name, const std::vector<int>& variables) {
    if (variables[0] < 0) return false;
    if (std::ranges::count(list_, name, &Quantity::name) > 0) return true;
    Quantity& quantity = list_.emplace_back(Quantity{name});
    for (const int variable : variables) {
        quantity.columns.push_back(variable < 0 ? "" : variables_.names()[variable]);
        quantity.components.push_back(variable < 0 ? Expression(0)
                                                   : Expression::variable(variable));
    }
    return true;
}

bool Quantities::add_named(const std::string& name, const Names& variables) {
    std::vector<int> numbers;
    for (const std::string& variable : variables) numbers.push_back(variables_.find(variable));
    return add_variables(name, numbers);
}

void Quantities::add_defaults() {
    if (flow_.is_solution()) {
        add_named("Density", {"rho"});
        add_named("Velocity", {"u", "v", "w"});
        add_named("Pressure", {"p"});
        if (!add_named("Temperature", {"T"})) add_named("Temperature", {"temperature"});
        add_named("Relative Velocity", {"u_rel", "v_rel", "w_rel"});
        for (const PassiveScalar& scalar : flow_.problem().scalars)
            add_named(scalar.name, {scalar.name});
    }
    for (size_t field = 0; field < flow_.fields().size() && !flow_.is_solution(); ++field)
        add_variables(flow_.fields()[field], {FlowVariables::of_field(field)});
    add_named("Normal", {"nx", "ny", "nz"});
    add_named("Wall Shear Stress", {"tau_x", "tau_y", "tau_z"});
    add_named("Heat Flux", {"heat_flux"});
    add_named("Y Plus", {"yplus"});
    add_named("Cp", {"Cp"});
    add_named("Cf", {"Cf"});
}

bool Quantities::add_group(const std::string& group) {
    const int dims = flow_.mesh().dims();
    const auto slopes = [&](size_t first, int fields, int padded) {
        std::vector<int> variables(3 * padded, -1);
        for (int field = 0; field < fields; ++field) {
            for (int axis = 0; axis < dims; ++axis)
                variables.at(3 * field + axis) = variables_.of_gradient(first + field, axis);
        }
        return variables;
    };
    if (group == "mach") return add_named("Mach", {"mach"});
    if (group == "q" || group == "q-criterion") return add_named("Q-criterion", {"Q"});
    if (group == "vorticity")
        return add_named("Vorticity", dims == 2
                                          ? Names{"vorticity"}
                                          : Names{"vorticity_x", "vorticity_y", "vorticity_z"});
    if (group != "gradients") return false;
    if (flow_.is_solution()) {
        add_variables("Grad Density", slopes(0, 1, 1));
        add_variables("Grad Velocity", slopes(1, dims, 3));
        add_variables("Grad Pressure", slopes(dims + 1, 1, 1));
        add_named("Grad Temperature", {"grad_T_x", "grad_T_y", "grad_T_z"});
    }
    for (size_t field = flow_.is_solution() ? dims + 2 : 0; field < flow_.fields().size(); ++field)
        add_variables("Grad " + flow_.fields()[field], slopes(field, 1, 1));
    return true;
}

bool Quantities::is_users_name(const std::string& name) const {
    const int variable = variables_.find(name);
    if (variable < 0) return flow_.scope({}).has_constant(name);
    return variable >= FlowVariables::of_field(0) &&
           variable < FlowVariables::of_field(flow_.fields().size());
}

int Quantities::variable_named(const std::string& name) const {
    if (contains(flow_.fields(), name))
        return FlowVariables::of_field(index_in(flow_.fields(), name));
    if (variables_.find(name) >= 0 || is_users_name(name)) return variables_.find(name);

    // Case is ignored only when nothing matches exactly, and never makes T the time.
    const std::string folded = lower(name) == "q-criterion" ? "q" : lower(name);
    const Names& known = variables_.names();
    int found = -1;
    for (int variable = 0; variable < std::ssize(known); ++variable) {
        if (variable == kTimeVariable || folded.empty() || lower(known[variable]) != folded)
            continue;
        if (found >= 0)
            throw InputError("'{}' could be {} or {}", name, known[found], known[variable]);
        found = variable;
    }
    return found;
}

void Quantities::add(const std::string& request) {
    const std::string name(trim(request));
    settle_meaning(name, Meaning::field);
    if (is_users_name(name) || !add_group(lower(name))) add_scalar(request);
}

void Quantities::add_scalar(const std::string& request) {
    const size_t equals = request.find('=');
    const bool is_named = equals != std::string::npos;
    const std::string name(trim(on_one_line(request.substr(0, equals))));
    const std::string text(is_named ? trim(request.substr(equals + 1)) : name);
    if (name.empty())
        throw InputError("--field {}: the name before '=' is missing", excerpt(request));
    if (std::ranges::count(list_, name, &Quantity::name) > 0 || contains(columns(), name)) {
        if (name == text) return;
        throw InputError("--field {}: the name '{}' is taken", excerpt(request), excerpt(name));
    }
    const std::string flag = "--field " + excerpt(request);
    list_.push_back(
        {name, {name}, {is_named ? parse(text, flag) : parse_field(text, flag)}, is_named});
}

void Quantities::settle_meaning(const std::string& name, Meaning meaning) {
    const bool has_yielded = variables_.find(name) < 0;
    if (!flow_.scope({}).has_constant(name) || (has_yielded && meaning == Meaning::field)) return;
    std::string other_case = lower(name);
    if (other_case == name) other_case[0] = static_cast<char>(std::toupper(name[0]));
    const auto [settled, is_new] = meanings_.emplace(name, meaning);
    if (settled->second != meaning)
        throw InputError(
            "'{}' would mean both the field and, in an expression, the case's constant of that "
            "name; ask for the field as {}",
            name, other_case);
    if (is_new && meaning == Meaning::constant)
        warn("in an expression, '{}' means the constant of that name, not the field{}", name,
             has_yielded ? "" : "; " + other_case + " on its own is the field");
}

Expression Quantities::parse_field(const std::string& text, const std::string& flag) {
    if (variables_.find(text) < 0) return parse(text, flag);
    settle_meaning(text, Meaning::field);
    return Expression::variable(variables_.find(text));
}

Expression Quantities::parse(const std::string& text, const std::string& flag) {
    Scope scope = flow_.scope(variables_.names());
    scope.definitions = &variables_.definitions();
    for (const std::string& name : scope.hidden_in(text)) settle_meaning(name, Meaning::constant);
    try {
        const int variable = scope.has_constant(text) ? -1 : variable_named(text);
        return variable >= 0 ? Expression::variable(variable) : parse_expression(text, scope);
    } catch (const InputError& error) {
        Names known = variables_.names();
        std::erase_if(
            known, [](const std::string& one) { return one.empty() || one.starts_with("grad_"); });
        throw InputError(
            "{}: {}. Here the variables are {}, and gradients such as {}{}", flag, error.what(),
            join(known), variables_.names()[variables_.of_gradient(0, 0)],
            flow_.is_solution() ? ""
                                : ". More follow from the averages of rho, the velocity and p");
    }
}

Expression Quantities::parse_iso(const std::string& request) {
    const Names sides = split(request, '=');
    const std::string flag = "--iso " + excerpt(request);
    if (sides.size() != 2 || contains(sides, ""))
        throw InputError("{}: it must be FIELD=VALUE, such as Q=0.5", flag);
    return compose("field - level",
                   {{"field", parse_field(sides[0], flag)}, {"level", parse(sides[1], flag)}});
}

std::string Quantities::span_of_iso(const std::string& request, const Communicator& comm) {
    std::vector<ReferencePoint> middles;
    for (const int element : flow_.elements())
        middles.push_back({element, flow_.mesh().shape_of(element).centroid()});
    const std::string field = split(request, '=')[0];
    double least = HUGE_VAL;
    double most = -HUGE_VAL;
    for (const double value : values_of(parse_field(field, ""))(middles)) {
        least = std::min(least, value);
        most = std::max(most, value);
    }
    least = comm.min(least);
    most = comm.max(most);
    return fmt::format("at the elements' middles, {} runs from {:.4g} to {:.4g}", field, least,
                       most);
}

Names Quantities::columns() const {
    Names all;
    for (const Quantity& quantity : list_)
        all.insert(all.end(), quantity.columns.begin(), quantity.columns.end());
    return all;
}

std::vector<Expression> Quantities::components() const {
    std::vector<Expression> all;
    for (const Quantity& quantity : list_)
        all.insert(all.end(), quantity.components.begin(), quantity.components.end());
    return all;
}

void Quantities::evaluate(const std::vector<ReferencePoint>& places, std::span<const size_t> chosen,
                          const std::vector<Expression>& wanted,
                          std::span<const PeriodicImage> images, Samples& samples) {
    const Mesh& mesh = flow_.mesh();
    std::vector<ReferencePoint> piece(chosen.size());
    std::vector<Vec> positions(chosen.size());
    in_parallel(chosen.size(), [&](size_t begin, size_t end) {
        for (size_t k = begin; k < end; ++k) {
            const size_t i = chosen[k];
            piece[k] = places[i];
            const MappedPoint mapped = map_at(flow_.node_basis(places[i].element),
                                              mesh.nodes_of(places[i].element), places[i].at);
            samples.positions[i] = positions[k] =
                images.empty() ? mapped.position : images[i].original;
            samples.jacobians[i] = jacobian(mapped.tangents);
        }
    });
    std::vector<double> fields = flow_.at(piece, variables_.need_gradients(wanted));
    std::vector<SurfacePoint> surface;
    if (variables_.is_on_surface()) surface = flow_.surface_at(piece);
    for (size_t i = 0; i < chosen.size() && !images.empty(); ++i) {
        const std::optional<Rotation>& back = images[chosen[i]].back;
        if (back && !rotation_) rotation_.emplace(flow_);
        if (back) rotation_->apply(*back, fields, chosen.size(), i);
        if (!back || surface.empty()) continue;
        surface[i].normal = (*back)(surface[i].normal);
        State& sample = surface[i].sample;
        const Vec momentum = (*back)({sample[1], sample[2], mesh.dims() == 3 ? sample[3] : 0});
        std::copy_n(momentum.begin(), mesh.dims(), &sample[1]);
    }
    const FlowVariables::Columns values =
        variables_.evaluate(wanted, {flow_.mesh(), flow_.header().state.time, piece, positions,
                                     fields, [&] { return flow_.resolution_at(piece); }, surface});
    for (size_t c = 0; c < wanted.size(); ++c) {
        for (size_t i = 0; i < chosen.size(); ++i) samples.columns[c][chosen[i]] = values[c][i];
    }
}

Samples Quantities::at(const std::vector<ReferencePoint>& places,
                       const std::vector<Expression>& wanted,
                       std::span<const PeriodicImage> images) {
    const std::vector<double> blank(places.size());
    Samples samples{std::vector<Vec>(places.size()), blank, std::vector(wanted.size(), blank)};
    std::vector<size_t> order(places.size());
    std::iota(order.begin(), order.end(), 0);
    if (!std::ranges::is_sorted(places, {}, &ReferencePoint::element))
        std::ranges::stable_sort(order, {}, [&](size_t i) { return places[i].element; });
    for (size_t first = 0, last = 0; first < order.size(); first = last) {
        for (size_t points = 0;
             last < order.size() && last - first < kPointsInBatch && points < kPointsInBatch;
             ++last) {
            if (last > first && places[order[last]].element != places[order[last - 1]].element)
                points +=
                    flow_.mesh().shape_of(places[order[last]].element).size(flow_.problem().order);
        }
        evaluate(places, std::span(order).subspan(first, last - first), wanted, images, samples);
    }
    return samples;
}

Names table_columns(const Quantities& quantities, const Names& leading, const std::string& axes) {
    Names names = leading;
    for (const char axis : axes) names.emplace_back(1, axis);
    std::ranges::copy(quantities.columns(), std::back_inserter(names));
    std::erase(names, "");
    for (const Quantity& quantity : quantities.list()) {
        if (quantity.is_named_by_user && std::ranges::count(names, quantity.name) > 1)
            throw InputError("--field: the name '{}' is taken by another column of the table",
                             excerpt(quantity.name));
    }
    return names;
}

std::vector<double> table_row(std::vector<double> leading, const Names& columns,
                              const Samples& samples, size_t point, const std::string& axes) {
    std::vector<double> cells = std::move(leading);
    for (const char axis : axes) cells.push_back(samples.positions[point][axis - 'x']);
    for (size_t c = 0; c < columns.size(); ++c) {
        if (!columns[c].empty()) cells.push_back(samples.columns[c][point]);
    }
    return cells;
}

}  // namespace hexflux
