// The split form's inviscid divergence along a line of Lobatto points (Gassner, Winters and
// Kopriva, J. Comput. Phys. 327, 2016). Once the lift of the end values is subtracted, the operator
// is twice the derivative matrix without its diagonal. A GPU needs the pairs unrolled, to keep the
// line in registers.
#if WIDTH == 1
#define EACH_OF_LINE FOR
#else
#define EACH_OF_LINE LOOP
#endif

INLINE void add_split_divergence(T u[N][VARS], T areas[N][AREA_SIZE], T divergence[VARS][N]) {
    Flow flows[N];
    FOR (m, N) flow_of(u[m], &flows[m]);
    EACH_OF_LINE (i, N)
        EACH_OF_LINE (m, N) {
            if (m <= i) continue;
            T area[AREA_SIZE], flux[VARS];
            FOR (c, AREA_SIZE)
                area[c] = CURVED ? REAL(0.5) * (areas[i][c] + areas[m][c]) : areas[0][c];
            two_point_flux(&flows[i], &flows[m], area, SWEEP(area), flux);
            FOR (v, VARS) {
                divergence[v][i] += 2 * DERIVATIVE[i * N + m] * flux[v];
                divergence[v][m] += 2 * DERIVATIVE[m * N + i] * flux[v];
            }
        }
}
