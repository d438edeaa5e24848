#include "hexflux/adapt/settings.hpp"

namespace hexflux {

const SectionSchema& adapt_schema() {
    static const SectionSchema schema{
        "solver-adapt",
        "Gives each element the order, and in a steady run the size, that the flow needs; see "
        "[Adaptation](../guides/adaptation.md). The order in [solver] is then the highest.",
        {Key::number("tolerance",
                     "In time: the greatest modes that an element may lack, as a fraction of the "
                     "stream's speed. Steady: the share of each force coefficient that its "
                     "estimated error must be below.")
             .above(0)
             .at_most(0.5),
         Key::number("max-points", "The most solution points.").at_least(1).optional(),
         Key::integer("max-refinements",
                      "For steady: the most halvings of an element along each axis.")
             .at_least(0)
             .at_most(20)
             .defaults_to("10"),
         Key::integer("start-order",
                      "The order at the start of a steady run, or until start-until.")
             .at_least(1)
             .at_most(kHighestOrder)
             .defaults_to("2"),
         Key::number("start-until",
                     "In time: the run has start-order until then, to wash out its start.")
             .optional()},
        true};
    return schema;
}

std::optional<AdaptSettings> read_adapt_settings(Config& config, const Problem& problem,
                                                 const TimeSettings& time) {
    Section section = config.open(adapt_schema());
    if (!section.present()) return std::nullopt;
    AdaptSettings settings{.tolerance = section.number("tolerance")};
    if (section.has("max-points")) settings.most_points = section.number("max-points");
    if (time.implicit)
        section.refuse("tolerance", "orders do not adapt with formulation = implicit");
    if (section.has("start-until") && time.steady)
        section.refuse("start-until", "a steady run has no time");
    if (section.has("start-until")) settings.start_until = section.number("start-until");
    if (section.has("start-order") && !time.steady && !section.has("start-until"))
        section.refuse("start-order", "in time it needs start-until too");
    settings.start_order = std::min(problem.order, section.integer("start-order"));
    if (!time.steady) {
        if (section.has("max-refinements"))
            section.warn("max-refinements", "a run in time changes orders, and halves nothing");
        if (problem.order == 1)
            section.refuse_section("has nothing to choose at order 1; give [solver] a higher one");
        return settings;
    }
    settings.most_halvings = section.integer("max-refinements");
    if (problem.order == highest_order_of(problem.shapes))
        section.refuse_section(fmt::format(
            "estimates a steady flow's error at one order more, so order must be at most {}",
            problem.order - 1));
    return settings;
}

}  // namespace hexflux
