INLINE void mean_closure(const T left[RECORD_SIZE], const T right[RECORD_SIZE], real mu,
                         Closure* out) {
#define MEAN(i) (REAL(0.5) * (left[VARS + (i)] + right[VARS + (i)]))
    out->mu = mu;
    out->artificial = MEAN(0);
    out->subgrid = MEAN(1);
    out->distance = MEAN(2);
    FOR (i, CLOSURE_VALUES - 3) out->spacings[i] = MEAN(3 + i);
    FOR (i, CELL_ROWS) out->cell[i] = 0;
}

INLINE void two_point_gradient(const T from[VARS], const T to[VARS], const T n[DIMS],
                               T inverse_length, T gradient[DIMS][VARS]) {
    FOR (d, DIMS)
        FOR (v, VARS) gradient[d][v] = inverse_length * n[d] * (to[v] - from[v]);
}
