// Each work-item interpolates one of the ROWS gathered fields to one probe. `weights` holds each
// probe's Lagrange polynomials along each axis.
kernel GROUP void interpolate(global const real* restrict fields, global const int* restrict hosts,
                              global const real* restrict weights, global real* restrict samples,
                              int probes) {
    const size_t probe = get_global_id(0) / ROWS, row = get_global_id(0) % ROWS;
    if (probe >= probes) return;
    global const real* values = fields + ((size_t)hosts[probe] * ROWS + row) * POINTS;
    real total = 0;
    weights += probe * DIMS * N;
    LOOP (k, DIMS == 3 ? N : 1) {
        real plane = 0;
        FOR (j, N) {
            real line = 0;
            FOR (i, N) line += weights[i] * values[(k * N + j) * N + i];
            plane += weights[N + j] * line;
        }
        total += DIMS == 3 ? weights[2 * N + k] * plane : plane;
    }
    samples[get_global_id(0)] = total;
}
