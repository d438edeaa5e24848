// One work-item one of the ROWS of gathered fields, at one probe. `weights` has each probe's
// Lagrange polynomials along each axis.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void interpolate(
    global const real* restrict fields, global const int* restrict hosts,
    global const real* restrict weights, global real* restrict samples, int probes) {
    const size_t probe = get_global_id(0) / ROWS, row = get_global_id(0) % ROWS;
    if (probe >= probes) return;
    global const real* values = fields + ((size_t)hosts[probe] * ROWS + row) * POINTS;
    real total = 0;
    LOOP (point, POINTS) {
        real term = values[point];
        FOR (axis, DIMS) term *= weights[(probe * DIMS + axis) * N + place_on_line(axis, point)];
        total += term;
    }
    samples[get_global_id(0)] = total;
}
