// Applies the laws of the wall, and leaves their values in the point data of the modelled walls. A
// work-item takes one point. Its row of `rows` has these entries, the last of which is its place
// among the `samples`.
enum { WALL_FACE, WALL_POINT, WALL_SAMPLE, WALL_ENTRIES };

kernel GROUP void wall_model(global real* points, global const int* restrict face_table,
                             global const real* restrict parameters,
                             global const real* restrict tables, global const int* restrict rows,
                             global const real* restrict heights,
                             global const real* restrict samples, int count, real time, real mu) {
    const size_t which = get_global_id(0);
    if (which >= count) return;
    global const int* row = rows + WALL_ENTRIES * which;
    const size_t face = row[WALL_FACE];
    BoundaryPoint at;
    FOR (v, VARS) at.u[v] = samples[(size_t)row[WALL_SAMPLE] * VARS + v];
    find_ghost(points, face_table, parameters, tables, time, mu, 0, face, row[WALL_POINT], &at);
    real wall[VARS], law[LAW_VALUES];
    surface_state(NO_SLIP, at.u, at.ghost, 0, wall);
    apply_wall_laws(at.u, wall, at.n, heights[which], mu, law);
    FOR (i, LAW_VALUES)
        points[ENTRY(face, FIRST_DATUM) + row[WALL_POINT] * LAW_VALUES + i] = law[i];
}
