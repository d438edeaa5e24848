#include "hexflux/adapt/order_control.hpp"

#include "hexflux/adapt/least_orders.hpp"
#include "hexflux/mesh/across_faces.hpp"
#include "hexflux/reference/stable_step.hpp"

namespace hexflux {

namespace {

constexpr const char* kOrdersRecord = "hexflux/state/orders";
constexpr const char* kModesField = "greatest-modes";
constexpr const char* kEarlierModesField = "earlier-modes";

// A wave takes longer than this many steps to cross an element of a high order.
constexpr int kLeastStepsBetweenSamples = 8;
// Orders that have lasted show a flow that changes slowly. So the gap between samples grows to this
// share of their age, until sampling takes about 2% of the time, which is at this many layouts.
constexpr double kGapOverAge = 1.0 / 16;
constexpr double kLongestGpuGap = 0.1;
constexpr double kLongestCpuGap = 1;

// A layout takes the host as long as the device takes for this many stages at the highest order,
// and for this many launches.
constexpr double kLayoutInGpuStages = 4000;
constexpr double kLayoutInCpuStages = 100;
constexpr double kLayoutInLaunches = 2000;

// In layouts. Each window is twice the last, and comes to hold the flow's slower swings.
constexpr double kLongestWindow = 48;

constexpr double kLeastOrderSaving = 0.1;

// An element is overdue beyond this multiple of the tolerance, and counts for more the further it
// is.
constexpr double kOverdue = 2;
constexpr double kMostOverdueWeight = 16;
// As shares of the elements at the highest order: so many overdue ones are worth a layout at the
// window's end, and so many cannot wait for that.
constexpr double kNeededShare = 0.02;
constexpr double kUrgentShare = 0.1;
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
      earlier_(greatest_),
      tolerance_(settings.tolerance) {}

bool OrderControl::has_record(const RunState& saved) {
    return saved.records.contains(kOrdersRecord);
}

void OrderControl::start(const RunStatus& status, const std::optional<Integrator::Saved>& saved) {
    is_starting_ = status.time < settings_.start_until;
    sampled_step_ = status.accepted;
    sampled_stages_ = status.right_hand_sides;
    const auto* record =
        saved && saved->same_equations ? saved->state.find(kOrdersRecord, 9) : nullptr;
    if (record == nullptr || !saved->fields.contains(kModesField)) return;
    greatest_ = saved->fields.at(kModesField).values;
    earlier_ = saved->fields.at(kEarlierModesField).values;
    is_starting_ = (*record)[0] > 0;
    tolerance_ = (*record)[1];
    margin_ = static_cast<int>((*record)[2]);
    sampled_step_ = std::llround((*record)[3]);
    sampled_stages_ = std::llround((*record)[4]);
    window_ = (*record)[5];
    work_in_window_ = (*record)[6];
    work_since_layout_ = (*record)[7];
    gap_ = std::llround((*record)[8]);
}

void OrderControl::save(RunState& state, ElementFields& fields) const {
    state.records[kOrdersRecord] = {is_starting_ ? 1.0 : 0.0,
                                    tolerance_,
                                    static_cast<double>(margin_),
                                    static_cast<double>(sampled_step_),
                                    static_cast<double>(sampled_stages_),
                                    window_,
                                    work_in_window_,
                                    work_since_layout_,
                                    static_cast<double>(gap_)};
    const Widths widths =
        widths_on(blocks_.mesh, [&](const Shape&) { return blocks_.problem.order; });
    fields[kModesField] = {widths, greatest_};
    fields[kEarlierModesField] = {widths, earlier_};
}

bool OrderControl::is_due(const RunStatus& status) const {
    return is_starting_ ? status.time >= settings_.start_until
                        : status.accepted >= sampled_step_ + std::max<std::int64_t>(
                                                                 gap_, kLeastStepsBetweenSamples);
}

std::span<const double> OrderControl::sizes_of(int element) const {
    return decay_.places()
        .of(greatest_, element)
        .first(blocks_.mesh.order_of(element, blocks_.problem.order));
}

// At one instant a wave's crest has no slope, and so seems not to decay.
double OrderControl::excess_of(int element) const {
    const std::span<const double> latest = sizes_of(element);
    std::array<double, kHighestOrder> sizes{};
    for (size_t shell = 0; shell < latest.size(); ++shell)
        sizes[shell] = std::max(latest[shell], decay_.places().of(earlier_, element)[shell]);
    return error_at_order(std::span(sizes).first(latest.size()), static_cast<int>(latest.size())) /
           tolerance_;
}

double OrderControl::overdue_share() const {
    const int highest = blocks_.problem.order;
    std::int64_t at_highest = 0;
    std::int64_t overdue = 0;
    for (int element = 0; element < blocks_.mesh.size(); ++element) {
        if (blocks_.mesh.order_of(element, highest) == highest) {
            ++at_highest;
        } else if (const double excess = excess_of(element) / kOverdue; excess > 1) {
            overdue += std::llround(std::min(excess * excess, kMostOverdueWeight));
        }
    }
    const auto totals = blocks_.comm.sums(std::vector{overdue, at_highest});
    return static_cast<double>(totals[0]) / static_cast<double>(totals[1] + 1);
}

std::vector<std::int8_t> OrderControl::present_orders() const {
    const Mesh& mesh = blocks_.mesh;
    return mesh.has_orders()
               ? mesh.orders
               : std::vector(mesh.size(), static_cast<std::int8_t>(blocks_.problem.order));
}

std::vector<std::int8_t> OrderControl::choose() {
    const Mesh& mesh = blocks_.mesh;
    const std::vector<std::int8_t> least = least_orders(mesh, blocks_.problem);
    for (tolerance_ = settings_.tolerance;; tolerance_ *= kLooseningForPoints) {
        std::vector<std::int8_t> orders = least;
        for (int element = 0; element < mesh.size(); ++element) {
            std::int8_t& order = orders[element];
            while (order < blocks_.problem.order &&
                   error_at_order(sizes_of(element), order) > tolerance_)
                ++order;
        }
        const bool is_least = !blocks_.comm.any(orders != least);
        spread(blocks_.comm, mesh, 1, orders);
        if (is_least || points_with(blocks_.comm, mesh, orders) <= settings_.most_points)
            return orders;
    }
}

// So far the window may be too short to lower any order by, unless max-points leaves no choice.
std::vector<std::int8_t> OrderControl::raise_overdue() {
    const Mesh& mesh = blocks_.mesh;
    if (work_since_layout_ < kHastyLayouts) margin_ = std::min(2 * margin_, kWidestMargin);
    std::vector<std::int8_t> chosen = choose();
    std::vector<std::int8_t> orders(mesh.size());
    const std::vector<std::int8_t> present = present_orders();
    for (int element = 0; element < mesh.size(); ++element) {
        if (present[element] < blocks_.problem.order && excess_of(element) > kOverdue)
            orders[element] =
                std::max(chosen[element], static_cast<std::int8_t>(present[element] + 1));
    }
    spread(blocks_.comm, mesh, margin_, orders);
    for (int element = 0; element < mesh.size(); ++element)
        orders[element] = std::max({orders[element], chosen[element], present[element]});
    return points_with(blocks_.comm, mesh, orders) > settings_.most_points ? chosen : orders;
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
    margin_ = std::max(1, margin_ / 2);
    const bool is_needed =
        overdue_share() > kNeededShare || blocks_.total_points() > settings_.most_points;
    std::vector<std::int8_t> orders = choose();
    earlier_ = std::exchange(greatest_, std::vector<double>(greatest_.size()));
    work_in_window_ = 0;
    window_ = std::min(2 * window_, kLongestWindow);

    const bool has_levels = rule.most_levels > 1 && mesh.level_count > 1;
    const double saving = 1 - rule.stage(cost_of(orders, has_levels), has_levels) /
                                  rule.stage(cost_of(present_orders(), has_levels), has_levels);
    if (!is_needed && saving < std::max(kLeastOrderSaving, 1 / window_)) return std::nullopt;
    return orders;
}

std::optional<std::vector<std::int8_t>> OrderControl::review(const RunStatus& status,
                                                             const LevelRule& rule) {
    if (!is_due(status)) return std::nullopt;
    const Mesh& mesh = blocks_.mesh;
    const int highest = blocks_.problem.order;
    const auto steps =
        static_cast<double>(status.accepted - std::exchange(sampled_step_, status.accepted));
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
    gap_ = std::llround(
        steps / done *
        std::min(kGapOverAge * work_since_layout_, rule.on_gpu ? kLongestGpuGap : kLongestCpuGap));

    std::ranges::transform(greatest_, decay_.sizes(), greatest_.begin(),
                           [](double a, double b) { return std::max(a, b); });
    std::optional<std::vector<std::int8_t>> orders;
    if (work_in_window_ >= window_) {
        orders = end_window(rule);
    } else if (overdue_share() > kUrgentShare) {
        orders = raise_overdue();
    }
    if (!orders || !blocks_.comm.any(*orders != present_orders())) return std::nullopt;
    work_since_layout_ = 0;
    gap_ = 0;
    return orders;
}

}  // namespace hexflux
