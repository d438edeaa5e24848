// Writes to the first row the square of a change of the state over its tolerance, as the sum or the
// greatest over the variables. `sizes` has each one's absolute tolerance, and then its scale.
// Where the state is not physical it is infinite.
kernel GROUP void weigh_error(global const real* restrict state, global const real* restrict change,
                              global const real* restrict sizes, global real* restrict squares,
                              int elements, real relative, int is_scaled, int is_uniform) {
    if (ITEM_ELEMENT >= elements) return;
    T u[VARS], total = 0;
    FOR (v, VARS) u[v] = READ(state, ITEM_ROW(v));
    FOR (v, VARS) {
        const T error = (is_scaled ? sizes[VARS + v] : REAL(1)) * READ(change, ITEM_ROW(v)) /
                        (sizes[v] + relative * fabs(u[v]));
        total = is_uniform ? fmax(total, error * error) : total + error * error;
    }
    const T internal = u[ENERGY] - REAL(0.5) * inner(u + 1, u + 1) / u[0];
    AT(squares, ITEM_ROW(0)) = fmin(u[0], internal) > 0 ? total : SPLAT(INFINITY);
}
