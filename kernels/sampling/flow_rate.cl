// The terms are the outward mass flow, the outward volume flow, the static pressure times the area,
// the total pressure times the area, the area, what the mass carries out of each scalar, each
// value times the size of the mass flow, and that size.
INLINE void add_terms(const Flow* flow, real gradient[DIMS][VARS], const real arm[3],
                      const real area[AREA_SIZE], const real* values, real mu, real totals[TERMS]) {
    const real size = sqrt(inner(area, area));
    const real mach_squared = inner(flow->v, flow->v) / sound_speed_squared(flow);
    const real volume_flow = inner(flow->v, area) - SWEEP(area);
    totals[0] += flow->rho * volume_flow;
    totals[1] += volume_flow;
    totals[2] += flow->p * size;
    totals[3] +=
        flow->p * size * pow(1 + REAL((GAMMA - 1) / 2) * mach_squared, REAL(GAMMA / (GAMMA - 1)));
    totals[4] += size;
    FOR (s, PASSIVE_SCALARS) totals[5 + s] += flow->rho * volume_flow * flow->scalars[s];
    const real gross_flow = fabs(flow->rho * volume_flow);
    FOR (i, VALUES) totals[5 + PASSIVE_SCALARS + i] += gross_flow * values[i];
    totals[5 + PASSIVE_SCALARS + VALUES] += gross_flow;
}
