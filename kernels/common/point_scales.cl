// One point's variables and their scales, for the kernels that follow common/points.cl.

INLINE size_t index_of_variable(int v) {
    return index_of(element_of_item(), VARS, v, POINTS, point_of_item());
}

INLINE void scales_of(global const real* state, real mu, real scales[VARS]) {
    real u[VARS];
    FOR (v, VARS) u[v] = state[index_of_variable(v)];
    variable_scales(u, mu, scales);
}
