#include "hexflux/adapt/order_control.hpp"

#include "hexflux/adapt/least_orders.hpp"
#include "hexflux/mesh/across_faces.hpp"
#include "hexflux/reference/stable_step.hpp"

namespace hexflux {

namespace {

constexpr const char* kOrdersRecord = "hexflux/state/orders";
constexpr const char* kErrorsField = "errors-by-order";

// A wave takes longer than this many steps to cross an element of a high order.
constexpr int kStepsBetweenSamples = 8;

// A layout takes the host as long as the device takes for this many stages at the highest order,
// and for this many launches.
constexpr double kLayoutInGpuStages = 4000;
constexpr double kLayoutInCpuStages = 100;
constexpr double kLayoutInLaunches = 2000;

// In layouts. Each window is twice the last, and comes to hold the flow's slower swings.
constexpr double kFirstWindow = 3;
constexpr double kLongestWindow = 48;

constexpr double kLeastOrderSaving = 0.1;
// The share of the elements that must need a higher order, for that alone to be worth a layout.
constexpr double kLeastRaised = 0.002;

// An element is overdue beyond this multiple of the tolerance. That cannot wait for the window's
// end once it adds this share to the squared errors that even the highest order has.
constexpr double kOverdue = 2;
constexpr double kUrgentShare = 0.02;
// The margin doubles if that happens within this many layouts' work of the last layout.
constexpr double kHastyLayouts = 2;
constexpr int kWidestMargin = 16;

constexpr double kLooseningForPoints = 1.2;

/// Spreads each order over `margin` layers, and then lets it fall by one to a layer.
void spread(const Communicator& comm, const Mesh& mesh, int margin,
            std::vector<std::int8_t>& orders) {
    for (bool changed = true; comm.any(std::exchange(changed, false)); --margin) {
        const std::vector<std::int8_t> before = orders;
        look_across_faces(
            comm, mesh, [&](ElementFace side) { return before[side.element]; },
            [&](ElementFace side, std::int8_t other) {
                const bool hangs =
                    mesh.link(side.element, side.face).size == FaceLink::Size::larger;
                const int least = margin > 0 || hangs ? other : other - 1;
                if (orders[side.element] >= least) return;
                orders[side.element] = static_cast<std::int8_t>(least);
                changed = true;
            });
    }
}

double points_with(const Communicator& comm, const Mesh& mesh,
                   const std::vector<std::int8_t>& orders) {
    std::uint64_t points = 0;
    for (int element = 0; element < mesh.size(); ++element)
        points += mesh.shape_of(element).size(orders[element]);
    return static_cast<double>(comm.sum(points));
}

}  // namespace

std::vector<std::int8_t> first_orders(const Communicator& comm, const Mesh& slice,
                                      const Problem& problem, const AdaptSettings& settings,
                                      bool is_low) {
    const std::vector<std::int8_t> least = least_orders(slice, problem);
    std::vector<std::int8_t> orders;
    for (int order = is_low ? settings.start_order : problem.order; order > 0; --order) {
        orders = least;
        for (std::int8_t& own : orders) own = std::max(own, static_cast<std::int8_t>(order));
        if (points_with(comm, slice, orders) <= settings.most_points) break;
    }
    return orders;
}

OrderControl::OrderControl(System& system, const AdaptSettings& settings)
    : blocks_(system.blocks()),
      settings_(settings),
      decay_(system),
      greatest_(decay_.places().size()),
      tolerance_(settings.tolerance),
      window_(kFirstWindow) {}

bool OrderControl::has_record(const RunState& saved) {
    return saved.records.contains(kOrdersRecord);
}

void OrderControl::start(const RunStatus& status, const std::optional<Integrator::Saved>& saved) {
    is_starting_ = status.time < settings_.start_until;
    sampled_step_ = status.accepted;
    sampled_stages_ = status.right_hand_sides;
    const auto* record =
        saved && saved->same_equations ? saved->state.find(kOrdersRecord, 8) : nullptr;
    if (record == nullptr || !saved->fields.contains(kErrorsField)) return;
    greatest_ = saved->fields.at(kErrorsField).values;
    is_starting_ = (*record)[0] > 0;
    tolerance_ = (*record)[1];
    margin_ = static_cast<int>((*record)[2]);
    sampled_step_ = std::llround((*record)[3]);
    sampled_stages_ = std::llround((*record)[4]);
    window_ = (*record)[5];
    work_in_window_ = (*record)[6];
    work_since_layout_ = (*record)[7];
}

void OrderControl::save(RunState& state, ElementFields& fields) const {
    state.records[kOrdersRecord] = {is_starting_ ? 1.0 : 0.0,
                                    tolerance_,
                                    static_cast<double>(margin_),
                                    static_cast<double>(sampled_step_),
                                    static_cast<double>(sampled_stages_),
                                    window_,
                                    work_in_window_,
                                    work_since_layout_};
    fields[kErrorsField] = {
        widths_on(blocks_.mesh, [&](const Shape&) { return blocks_.problem.order; }), greatest_};
}

bool OrderControl::is_due(const RunStatus& status) const {
    return is_starting_ ? status.time >= settings_.start_until
                        : status.accepted >= sampled_step_ + kStepsBetweenSamples;
}

bool OrderControl::is_urgent(const std::vector<double>& errors) const {
    const int highest = blocks_.problem.order;
    std::vector<ExactSum> sums(2);
    for (int element = 0; element < blocks_.mesh.size(); ++element) {
        const int order = blocks_.mesh.order_of(element, highest);
        const double error = decay_.places().of(errors, element)[order - 1];
        if (order == highest) {
            sums[0].add(error * error);
        } else if (error > kOverdue * tolerance_) {
            sums[1].add(error * error);
        }
    }
    const std::vector<double> totals = blocks_.comm.sums(sums);
    return totals[1] > kUrgentShare * totals[0];
}

std::vector<std::int8_t> OrderControl::choose() {
    const Mesh& mesh = blocks_.mesh;
    const std::vector<std::int8_t> least = least_orders(mesh, blocks_.problem);
    for (tolerance_ = settings_.tolerance;; tolerance_ *= kLooseningForPoints) {
        std::vector<std::int8_t> orders = least;
        for (int element = 0; element < mesh.size(); ++element) {
            const std::span<const double> errors = decay_.places().of(greatest_, element);
            std::int8_t& order = orders[element];
            while (order < blocks_.problem.order && errors[order - 1] > tolerance_) ++order;
        }
        const bool is_least = !blocks_.comm.any(orders != least);
        spread(blocks_.comm, mesh, margin_, orders);
        if (is_least || points_with(blocks_.comm, mesh, orders) <= settings_.most_points)
            return orders;
    }
}

// With levels, an element's own step shortens as its order rises.
double OrderControl::cost_of(const std::vector<std::int8_t>& orders, bool has_levels) const {
    const Mesh& mesh = blocks_.mesh;
    const int highest = blocks_.problem.order;
    std::vector<double> radii{1};
    for (int order = 1; order <= highest; ++order)
        radii.push_back(has_levels ? LineRadii(blocks_.problem.at_order(order)).advection : 1);
    ExactSum cost;
    for (int element = 0; element < mesh.size(); ++element) {
        const auto work = element_work({&mesh.shape_of(element), orders[element]}, highest);
        cost.add(std::ldexp(static_cast<double>(work), -mesh.level_of(element)) *
                 radii[orders[element]] / radii[mesh.order_of(element, highest)]);
    }
    return blocks_.comm.sum(cost);
}

std::optional<std::vector<std::int8_t>> OrderControl::end_window(const LevelRule& rule) {
    const Mesh& mesh = blocks_.mesh;
    margin_ = work_since_layout_ >= work_in_window_ ? 1 : std::max(1, margin_ / 2);
    std::vector<std::int8_t> orders = choose();
    std::ranges::fill(greatest_, 0);
    work_in_window_ = 0;
    window_ = std::min(2 * window_, kLongestWindow);

    std::vector<std::int8_t> present(mesh.size());
    std::uint64_t raised = 0;
    for (int element = 0; element < mesh.size(); ++element) {
        present[element] = static_cast<std::int8_t>(mesh.order_of(element, blocks_.problem.order));
        raised += orders[element] > present[element] ? 1 : 0;
    }
    const bool has_levels = rule.most_levels > 1 && mesh.level_count > 1;
    const double saving = 1 - rule.stage(cost_of(orders, has_levels), has_levels) /
                                  rule.stage(cost_of(present, has_levels), has_levels);
    const bool is_needed = static_cast<double>(blocks_.comm.sum(raised)) >
                               kLeastRaised * static_cast<double>(mesh.total) ||
                           blocks_.total_points() > settings_.most_points;
    if (!is_needed && saving < std::max(kLeastOrderSaving, 1 / window_)) return std::nullopt;
    return orders;
}

std::optional<std::vector<std::int8_t>> OrderControl::review(const RunStatus& status,
                                                             const LevelRule& rule) {
    if (!is_due(status)) return std::nullopt;
    const Mesh& mesh = blocks_.mesh;
    const int highest = blocks_.problem.order;
    sampled_step_ = status.accepted;
    const auto stages = static_cast<double>(
        status.right_hand_sides - std::exchange(sampled_stages_, status.right_hand_sides));
    if (std::exchange(is_starting_, false))
        return first_orders(blocks_.comm, mesh, blocks_.problem, settings_, false);

    double work = 0;
    double whole = 0;
    for (const ElementKind& kind : mesh.kinds(highest)) {
        const std::int64_t count = mesh.total_of(kind, highest);
        work += static_cast<double>(count * element_work(kind, highest));
        whole += static_cast<double>(count * element_work({kind.shape, highest}, highest));
    }
    const double layout =
        (rule.on_gpu ? kLayoutInGpuStages : kLayoutInCpuStages) * rule.stage.value * whole +
        kLayoutInLaunches * rule.stage.launch;
    const double done = stages * rule.stage(work, mesh.level_count > 1) / layout;
    work_in_window_ += done;
    work_since_layout_ += done;

    const std::vector<double> errors = decay_.errors();
    std::ranges::transform(greatest_, errors, greatest_.begin(),
                           [](double a, double b) { return std::max(a, b); });
    std::optional<std::vector<std::int8_t>> orders;
    if (work_in_window_ >= window_) {
        orders = end_window(rule);
    } else if (is_urgent(errors)) {
        if (work_since_layout_ < kHastyLayouts) margin_ = std::min(2 * margin_, kWidestMargin);
        orders = choose();
        // So far the window may be too short to lower any order by.
        for (int element = 0; element < mesh.size() && tolerance_ == settings_.tolerance; ++element)
            (*orders)[element] = std::max((*orders)[element], mesh.orders[element]);
        if (points_with(blocks_.comm, mesh, *orders) > settings_.most_points) orders = choose();
    }
    if (!orders) return orders;
    bool differ = false;
    for (int element = 0; element < mesh.size(); ++element)
        differ = differ || (*orders)[element] != mesh.order_of(element, highest);
    if (!blocks_.comm.any(differ)) return std::nullopt;
    work_since_layout_ = 0;
    return orders;
}

}  // namespace hexflux
