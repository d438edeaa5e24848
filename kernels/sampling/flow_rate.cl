// The terms are the outward mass flow, the outward volume flow, the static pressure times the area,
// the total pressure times the area, and the area.
INLINE void add_terms(const Flow* flow, real gradient[DIMS][VARS], const real arm[3],
                      const real area[DIMS], real totals[TERMS]) {
    const real size = sqrt(inner(area, area));
    const real mach_squared = inner(flow->v, flow->v) / sound_speed_squared(flow);
    totals[0] += flow->rho * inner(flow->v, area);
    totals[1] += inner(flow->v, area);
    totals[2] += flow->p * size;
    totals[3] +=
        flow->p * size * pow(1 + REAL((GAMMA - 1) / 2) * mach_squared, REAL(GAMMA / (GAMMA - 1)));
    totals[4] += size;
}
