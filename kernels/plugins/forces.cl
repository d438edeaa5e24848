// One work-item a face. Each of its PROBES has an arm from the moments' origin, and its share of
// the area vector. A face's `loads` are the force and the moment of pressure, then of viscosity.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void face_loads(
    global const real* restrict samples, global const real* restrict points,
    global real* restrict loads, int faces) {
    const size_t face = get_global_id(0);
    if (face >= faces) return;
    real total[2][6] = {{0}};
    LOOP (q, PROBES) {
        global const real* sample = samples + (face * PROBES + q) * VARS * (VISCOUS ? 1 + DIMS : 1);
        global const real* arm = points + (face * PROBES + q) * 6;
        real u[VARS], area[DIMS], force[2][3] = {{0}};
        FOR (v, VARS) u[v] = sample[v];
        FOR (c, DIMS) area[c] = arm[3 + c];
        Flow flow;
        flow_of(u, &flow);
        FOR (c, DIMS) force[0][c] = flow.p * area[c];
        if (VISCOUS) {
            real gradient[DIMS][VARS];
            Diffusion diffusion;
            FOR (v, VARS)
                FOR (d, DIMS) gradient[d][v] = sample[VARS + v * DIMS + d];
            diffusion_of(&flow, gradient, &diffusion);
            FOR (c, DIMS) force[1][c] = -inner(diffusion.stress[c], area);
        }
        FOR (k, 2)
            FOR (c, 3) {
                total[k][c] += force[k][c];
                total[k][3 + c] += arm[(c + 1) % 3] * force[k][(c + 2) % 3] -
                                   arm[(c + 2) % 3] * force[k][(c + 1) % 3];
            }
    }
    FOR (k, 2)
        FOR (i, 6) loads[face * 12 + k * 6 + i] = total[k][i];
}
