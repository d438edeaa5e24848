#pragma once

#include "hexflux/setup/case.hpp"
#include "hexflux/system/budget.hpp"

namespace hexflux {

/// The few numbers that a case is run for: a body's coefficients, or the mass flow, loss, work and
/// efficiency between its inlets and outlets. A case may have none.
struct Answer {
    struct Figure {
        std::string name;
        double value;
        bool is_of_row = false;
    };

    /// Which figures there are, and their order, depend on the case and not on its state.
    std::vector<Figure> figures;
    /// Lines that say what the figures are of, which depend on the case alone too.
    Names basis;
};

/// `budget` is BudgetMeter::measure() of the state in question, at any order. Does not communicate.
Answer answer_of(const Case& setup, const Budget& budget);

/// For `check`: which figures a run will give, and what they are of.
void print_question(const Case& setup);

/// Ends a run's summary. Only the figures of a converged steady run are called its answer.
void print_answer(const Answer& answer, const RunStatus& status, bool has_converged);

}  // namespace hexflux
