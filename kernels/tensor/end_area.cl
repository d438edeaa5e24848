// The area vector at the end of a line, pointing along `axis`. A curved element's metrics are
// polynomials of the solution's degree, so their trace is exact.
INLINE void end_area(global const real* terms, int axis, int start, int stride, int side,
                     T area[AREA_SIZE]) {
    const int place = METRIC_POINT(start), gap = METRIC_POINT(start + stride) - place;
    FOR (c, AREA_SIZE) {
        T line[N];
        FOR (m, N) line[m] = SECTION_METRIC(terms, AREA_ROW(axis, c), place + m * gap);
        area[c] = CURVED ? trace_of(line, side) : line[0];
    }
}
