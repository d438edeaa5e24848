// Reductions over one row of a field. A work-item sums an element's values in a fixed order, and
// the elements' sums are then added without round-off, so no result depends on the partition.

// Adds a term to the digits of an ExactSum (include/hexflux/core/exact_sum.hpp).
INLINE void add_exactly(local int* digits, real term) {
    if (!isfinite(term)) {
        atomic_inc(&digits[DIGITS]);
    } else if (term != 0) {
        int digit = (ilogb(term) - LOWEST_EXPONENT) / DIGIT_BITS;
        for (real rest = ldexp(term, -LOWEST_EXPONENT - digit * DIGIT_BITS); rest != 0; --digit) {
            const real whole = trunc(rest);
            atomic_add(&digits[digit], (int)whole);
            rest = (rest - whole) * (1 << DIGIT_BITS);
        }
    }
}

// Sums the values or, if `exponent` is not 0, their magnitudes raised to that power.
kernel GROUP void sum_row(global const real* restrict field, global const int* restrict links,
                          global int* restrict sums, int elements, int rows, int row, int columns,
                          real exponent) {
    local int digits[DIGITS + 1];
    for (int i = get_local_id(0); i <= DIGITS; i += GROUP_SIZE) digits[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int e = get_global_id(0); e < elements; e += get_global_size(0)) {
        if (is_padding(links, e)) continue;
        global const real* values = field + index_of(e, rows, row, columns, 0);
        real total = 0;
        if (exponent == 0)
            for (int i = 0; i < columns; ++i) total += values[i * LANES];
        else
            for (int i = 0; i < columns; ++i) total += pow(fabs(values[i * LANES]), exponent);
        add_exactly(digits, total);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_local_id(0); i <= DIGITS; i += GROUP_SIZE)
        sums[get_group_id(0) * (DIGITS + 1) + i] = digits[i];
}

// The maximum. Unlike fmax, it propagates a NaN.
INLINE real greater(real a, real b) {
    return a > b || isnan(a) ? a : b;
}

kernel GROUP void max_row(global const real* restrict field, global const int* restrict links,
                          global real* restrict maxima, int elements, int rows, int row,
                          int columns) {
    local real found[GROUP_SIZE];
    real most = 0;
    for (int e = get_global_id(0); e < elements; e += get_global_size(0)) {
        if (is_padding(links, e)) continue;
        global const real* values = field + index_of(e, rows, row, columns, 0);
        for (int i = 0; i < columns; ++i) most = greater(most, fabs(values[i * LANES]));
    }
    found[get_local_id(0)] = most;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) != 0) return;
    for (int i = 1; i < GROUP_SIZE; ++i) most = greater(most, found[i]);
    maxima[get_group_id(0)] = most;
}

kernel GROUP void max_of_elements(global const real* restrict field,
                                  global const int* restrict links, global real* restrict maxima,
                                  int elements, int rows, int row, int columns) {
    for (int e = get_global_id(0); e < elements; e += get_global_size(0)) {
        global const real* values = field + index_of(e, rows, row, columns, 0);
        real most = 0;
        for (int i = 0; i < columns; ++i) most = greater(most, fabs(values[i * LANES]));
        maxima[e] = is_padding(links, e) ? 0 : most;
    }
}
