// Linear combinations, and reductions over a field. A work-item sums an element's values in a fixed
// order, and the elements' sums are then added without round-off, so no result depends on the
// partition.

kernel GROUP void combine(global real* total, global const real* x, global const real* y,
                          int elements, real a, int subtracts, int keeps) {
    const size_t lanes = get_global_id(0) / (LANES * POINTS);
    if (lanes * LANES >= elements) return;
    FOR (v, VARS) {
        const size_t i = (lanes * VARS + v) * POINTS * LANES + get_global_id(0) % (LANES * POINTS);
        total[i] = (keeps ? total[i] : 0) + a * (subtracts ? x[i] - y[i] : x[i]);
    }
}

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

INLINE void begin_sum(local int* digits) {
    for (int i = get_local_id(0); i <= DIGITS; i += GROUP_SIZE) digits[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE void end_sum(local const int* digits, global int* sums) {
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = get_local_id(0); i <= DIGITS; i += GROUP_SIZE)
        sums[get_group_id(0) * (DIGITS + 1) + i] = digits[i];
}

kernel GROUP void dot_product(global const real* x, global const real* y,
                              global const int* restrict links, global int* restrict sums,
                              int elements) {
    local int digits[DIGITS + 1];
    begin_sum(digits);
    for (int e = get_global_id(0); e < elements; e += get_global_size(0)) {
        if (is_padding(links, e)) continue;
        real total = 0;
        for (int point = 0; point < POINTS; ++point) {
            real product = 0;
            FOR (v, VARS) {
                const size_t i = index_of(e, VARS, v, POINTS, point);
                product += x[i] * y[i];
            }
            total += product;
        }
        add_exactly(digits, total);
    }
    end_sum(digits, sums);
}

// Sums the values or, if `exponent` is not 0, their magnitudes raised to that power.
kernel GROUP void sum_row(global const real* restrict field, global const int* restrict links,
                          global int* restrict sums, int elements, int rows, int row, int columns,
                          real exponent) {
    local int digits[DIGITS + 1];
    begin_sum(digits);
    for (int e = get_global_id(0); e < elements; e += get_global_size(0)) {
        if (is_padding(links, e)) continue;
        global const real* values = field + index_of(e, rows, row, columns, 0);
        real total = 0;
        if (exponent == 0)
            for (int i = 0; i < columns; ++i) total += values[i * LANES];
        else if (exponent == 1)
            for (int i = 0; i < columns; ++i) total += fabs(values[i * LANES]);
        else if (exponent == 2)
            for (int i = 0; i < columns; ++i) total += values[i * LANES] * values[i * LANES];
        else
            for (int i = 0; i < columns; ++i) total += pow(fabs(values[i * LANES]), exponent);
        add_exactly(digits, total);
    }
    end_sum(digits, sums);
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

// A work-item takes TOGETHER elements: on a CPU, those of one vector.
kernel GROUP void max_of_elements(global const real* restrict field,
                                  global const int* restrict links, global real* restrict maxima,
                                  int elements, int rows, int row, int columns) {
    for (int e = get_global_id(0) * TOGETHER; e < elements; e += get_global_size(0) * TOGETHER) {
        global const real* values = field + index_of(e, rows, row, columns, 0);
        // The sum carries a NaN, which the comparison would drop.
        real most[TOGETHER] = {0}, sums[TOGETHER] = {0};
        for (int i = 0; i < columns; ++i)
            FOR (l, TOGETHER) {
                const real size = fabs(values[i * LANES + l]);
                most[l] = size > most[l] ? size : most[l];
                sums[l] += size;
            }
        FOR (l, TOGETHER)
            maxima[e + l] = is_padding(links, e + l) ? 0 : isnan(sums[l]) ? sums[l] : most[l];
    }
}
