// Adds the boundaries' fluxes to the own blocks of the nodes beside them. A work-item takes a node,
// whose edges run from its start to the next node's. `beside` has each one's node and start,
// `edges` has each edge's face and point, and `sizes` its quadrature weight and the reciprocal of
// its length.
kernel GROUP void add_boundary_edges(
    BOUNDARY_PARAMETERS, global const real* restrict accepted, global const int* restrict beside,
    global const int* restrict edges, global const real* restrict sizes,
    global const real* restrict scales, global const real* restrict records,
    global const int* restrict row_starts, global const int* restrict source_slopes,
    global int* restrict blocks, int nodes) {
    const size_t item = get_global_id(0);
    if (item >= nodes) return;
    const int node = beside[2 * item], row = node / PACK, lane = node % PACK;
    global const real* record = records + (size_t)node * RECORD_SIZE;
    const Closure closure = {mu, record[VARS], record[VARS + 1], record[VARS + 2]};
    for (int edge = beside[2 * item + 1]; edge < beside[2 * item + 3]; ++edge) {
        const size_t face = edges[2 * edge];
        real first[VARS];
        // The first round has the state itself, and each later one moves a variable.
        LOOP (round, VARS + 1) {
            BoundaryPoint at;
            real surface[VARS], gradient[DIMS][VARS], flux[VARS];
            FOR (v, VARS) at.u[v] = record[v] + (v == round - 1 ? DIFFERENCE * scales[v] : 0);
            apply_condition(points, face_table, parameters, tables, time, mu, closure.artificial,
                            face, edges[2 * edge + 1], &at);
            surface_state(at.traits, at.u, at.ghost, at.neumann_weight, surface);
            // The far side of an interface is held at this side's state.
            real held[VARS];
            FOR (v, VARS) held[v] = record[v];
            if (at.traits & MORTARED)
                FOR (v, VARS) surface[v] = REAL(0.5) * (at.u[v] + held[v]);
            two_point_gradient(at.u, surface, at.n, sizes[2 * edge + 1], gradient);
            condition_flux(&at, gradient, &closure, accepted, ENTRY(face, ELEMENT_OF), flux);
            if (at.traits & COUPLED) {
                real upwinded[VARS];
                jump_flux(at.u, held, at.n, upwinded);
                FOR (v, VARS) flux[v] += upwinded[v];
            }
            subtract_own_flux(at.u, at.n, flux);
            FOR (m, MODEL_VARS)
                FOR (d, DIMS)
                    FOR (v, VARS)
                        flux[SCALAR(MODEL(m))] -=
                            READ_NARROW(source_slopes, SLOPE_INDEX(row, lane, m, d, v)) * at.n[d] *
                            (surface[v] - at.u[v]) * scales[SCALAR(MODEL(m))] / scales[v];
            FOR (a, VARS) {
                if (round == 0) {
                    first[a] = flux[a];
                    continue;
                }
                const size_t i = BLOCK_INDEX(row_starts[row], lane, a, round - 1);
                WRITE_NARROW(blocks, i,
                             READ_NARROW(blocks, i) + sizes[2 * edge] * at.area *
                                                          (flux[a] - first[a]) /
                                                          (DIFFERENCE * scales[a]));
            }
        }
    }
}
