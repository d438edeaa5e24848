// The pointwise functions of tensor/operators.cl, for shapes with dense matrices.

INLINE real point_weight(int point) {
    return POINT_WEIGHTS[point];
}

// The rates that limit the step are summed over the faces' RateDirections, DIMS of them at a time.
#define DIRECTION_SETS ((FACES + DIMS - 1) / DIMS)

INLINE void direction_set(const Metric* metric, int set, Metric* directions) {
    directions->inv_jacobian = metric->inv_jacobian;
    FOR (i, DIMS)
        FOR (c, AREA_SIZE) {
            const int face = set * DIMS + i;
            directions->areas[i][c] = 0;
            if (face < FACES)
                FOR (a, DIMS)
                    directions->areas[i][c] +=
                        RATE_DIRECTIONS[face * DIMS + a] * metric->areas[a][c];
        }
}
