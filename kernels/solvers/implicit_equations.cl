// The steady equations, or a stage's, in the terms of Newton's method; see ImplicitEquations. A
// change of the state is over each variable's scale. So is a residual, which also has the weight of
// its point. `steps` has these rows: that weight, and its product with the reciprocal of the
// point's step.
enum { WEIGHT_ROW, SHIFT_ROW };

// The step lets a wave cross the element's thickness over p + 1, times the CFL number.
kernel GROUP void choose_pseudo_steps(global const real* restrict state,
                                      global const real* restrict geometry,
                                      global const int* restrict links, global real* restrict steps,
                                      int elements, int curved_start, real inverse_cfl, real mu) {
    const int element = ITEM_ELEMENT, point = ITEM_POINT;
    if (element >= elements) return;
    const bool curved = element >= curved_start;
#define TERM(row) READ(geometry, metric_index(curved, curved_start, element, row, point))
    T u[VARS], wavenumber = 0;
    FOR (v, VARS) u[v] = READ(state, ITEM_ROW(v));
    Flow flow;
    flow_of(u, &flow);
    FOR (a, DIMS) {
        T area[AREA_SIZE];
        FOR (c, AREA_SIZE) area[c] = TERM(INV_JACOBIAN_ROW) * TERM(AREA_ROW(a, c));
        wavenumber += REAL(0.5 * (ORDER + 1)) * sqrt(inner(area, area));
    }
    const T speed = sqrt(inner(flow.v, flow.v)) + sqrt(sound_speed_squared(&flow)) +
                    viscosity_of(&flow, mu) * flow.inv_rho * wavenumber;
    Lanes volume;
    LOOP (l, WIDTH) volume.lane[l] = is_padding(links, element + l) ? 0 : SUBCELL_VOLUMES[point];
    const T weight = sqrt(volume.all / TERM(INV_JACOBIAN_ROW));
    FOR (v, VARS)
        AT(steps, ITEM_ROW(v)) =
            v == WEIGHT_ROW  ? weight
            : v == SHIFT_ROW ? (weight > 0 ? weight * speed * wavenumber * inverse_cfl : weight)
                             : SPLAT(0);
}

kernel GROUP void change_state(global const real* restrict state,
                               global const real* restrict change,
                               global const real* restrict scales, global real* restrict trial,
                               int elements, real fraction) {
    if (ITEM_ELEMENT >= elements) return;
    T u[VARS];
    FOR (v, VARS) u[v] = READ(state, ITEM_ROW(v));
    const T least = REAL(0.5) * (u[ENERGY] - REAL(0.5) * inner(u + 1, u + 1) / u[0]);
    FOR (v, VARS) u[v] += fraction * scales[v] * READ(change, ITEM_ROW(v));
    // At a high Mach number a change's kinetic energy may exceed the internal energy, so that keeps
    // at least half of what it had.
    u[ENERGY] = fmax(u[ENERGY], least + REAL(0.5) * inner(u + 1, u + 1) / u[0]);
    FOR (v, VARS) AT(trial, ITEM_ROW(v)) = u[v];
}

// The pseudo-time term of `fraction` times the change, plus `factor` times the residual of `rate`.
// With `subtracts`, the accepted state's residual is first taken from that.
kernel GROUP void weigh_rate(global const real* restrict rate, global const real* restrict steps,
                             global const real* restrict scales, global const real* change,
                             global const real* residual, global real* result, int elements,
                             real fraction, real factor, int subtracts) {
    if (ITEM_ELEMENT >= elements) return;
    const T weight = READ(steps, ITEM_ROW(WEIGHT_ROW)), shift = READ(steps, ITEM_ROW(SHIFT_ROW));
    FOR (v, VARS) {
        const size_t i = ITEM_ROW(v);
        // This is not fused with the subtraction, so an unchanged rate gives exactly zero.
        const T weighed = weight > 0 ? weight * READ(rate, i) / scales[v] : weight;
        AT(result, i) = factor * (subtracts ? weighed - READ(residual, i) : weighed) +
                        (fraction != 0 ? fraction * shift * READ(change, i) : SPLAT(0));
    }
}

// Writes to the first row how much a change lowers the density, as a fraction of its own. A
// turbulence model's variables count too, by their own weights.
kernel GROUP void relative_change(global const real* restrict state,
                                  global const real* restrict change,
                                  global const real* restrict scales, global real* restrict result,
                                  int elements) {
    if (ITEM_ELEMENT >= elements) return;
    T u[VARS], du[VARS];
    FOR (v, VARS) u[v] = READ(state, ITEM_ROW(v));
    FOR (v, VARS) du[v] = scales[v] * READ(change, ITEM_ROW(v));
    Flow flow;
    flow_of(u, &flow);
    T most = fmax(-du[0] * flow.inv_rho, SPLAT(0));
    FOR (m, MODEL_VARS)
        most =
            fmax(most, MODEL_CAUTION[m] * fabs(scalar_slope(&flow, du, MODEL(m))) * flow.inv_rho);
    AT(result, ITEM_ROW(0)) = most;
}
