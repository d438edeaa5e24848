// The terms are the pressure force and its moment, and then the viscous force and its moment.
// The value, if there is one, is an ambient pressure to leave out.
INLINE void add_terms(const Flow* flow, real gradient[DIMS][VARS], const real arm[3],
                      const real area[DIMS], const real* values, real mu, real totals[TERMS]) {
    real force[2][3] = {{0}};
    FOR (c, DIMS) force[0][c] = (flow->p - (VALUES > 0 ? values[0] : 0)) * area[c];
    if (USES_GRADIENT) {
        Diffusion diffusion;
        diffusion_of(flow, gradient, 0, mu, 0, &diffusion);
        FOR (c, DIMS) force[1][c] = -inner(diffusion.stress[c], area);
    }
    FOR (k, 2)
        FOR (c, 3) {
            totals[6 * k + c] += force[k][c];
            totals[6 * k + 3 + c] +=
                arm[(c + 1) % 3] * force[k][(c + 2) % 3] - arm[(c + 2) % 3] * force[k][(c + 1) % 3];
        }
}
