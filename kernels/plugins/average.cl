// Adds a trapezoid to the time integrals of each expression and of its square. Values are taken
// from the window's first, so that the variance does not cancel, and single precision is
// compensated. Each average has these rows, of which the last two exist only with COMPENSATED.
enum { FIRST, LAST, SUM, SQUARES, SUM_EXCESS, SQUARES_EXCESS };

INLINE void accumulate(global real* total, global real* excess, real term) {
    if (COMPENSATED) term -= *excess;
    const real before = *total, after = before + term;
    *total = after;
    if (COMPENSATED) *excess = (after - before) - term;
}

kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void average(
    FIELD_PARAMETERS(restrict), global const real* restrict tables, global real* restrict sums,
    int opens_window, real half_interval) {
    const int element = element_of_item(), point = point_of_item();
    if (element >= elements) return;
    Metric metric;
    metric_at(geometry, curved_start, element, point, &metric);
    real variables[FIELD_VARIABLES], values[AVERAGES];
    field_variables(state, faces, links, geometry, positions, elements, curved_start, time, element,
                    point, &metric, variables);
    averaged_values(variables, tables, values);
#define ROW(row) (sums + index_of(element, AVERAGES * ROWS, i * ROWS + (row), POINTS, point))
    FOR (i, AVERAGES) {
        if (opens_window) {
            FOR (row, ROWS) *ROW(row) = row == FIRST ? values[i] : 0;
            continue;
        }
        const real last = *ROW(LAST), now = values[i] - *ROW(FIRST);
        *ROW(LAST) = now;
        accumulate(ROW(SUM), ROW(SUM_EXCESS), half_interval * (last + now));
        accumulate(ROW(SQUARES), ROW(SQUARES_EXCESS), half_interval * (last * last + now * now));
    }
}
