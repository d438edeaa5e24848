// The fluxes through a sliding or frozen interface, by mortars that are found anew in each stage
// (Zhang and Liang, J. Comput. Phys. 295, 2015). A team takes a face.
//
// Each side keeps the flux of its own trace, and adds the projection of what the common flux
// differs from that on its mortars. So a uniform flow stays uniform, and an error in a mortar's
// shape is felt only through the jump. The little that the two sides' totals then differ by is
// taken off over the whole surface, which makes it conserve exactly.

// The rows that are projected: the flux and then, for the traces of a viscous flow, the jump.
#define MOMENT_ROWS (VARS * (1 + VISCOUS))
// A face's integrals: of the outward flux, and of the pressure.
#define TOTALS (VARS + 1)

typedef struct {
    real bases[GROUP_SIZE][FACE_DIMS * LINE_MODES + 1], values[GROUP_SIZE][MOMENT_ROWS | 1];
    real moments[MOMENT_ROWS][MODES], weighted[TOTALS][MODES];
} MortarScratch;

#define FACE_PARAMETERS \
    global const int *face_table, global const int *own_table, global const real *geometry
#define MORTAR_PARAMETERS                                                                          \
    FACE_PARAMETERS, global const int *pieces, global const real *turns, global const real *quads, \
        global const real *modes
#define MORTAR_ARGUMENTS face_table, own_table, geometry, pieces, turns, quads, modes
#define OWN_ROW (own_table + OWN_ENTRIES * get_group_id(0))
#define IN_SLOT(which, v, q) faces[((size_t)own[which] * VARS + (v)) * own[ROW_LENGTH] + (q)]
// By columns: from a face's points to its modes, and from the modes' moments to its points.
#define MATRIX(face, which) (matrices + (2 * OF_FACE(face, KIND) + (which)) * MODES * MODES)
#define MODES_OF(buffer, face, v) (buffer + ((size_t)(face) * VARS + (v)) * MODES)

// Turns a vector about the AXIS, by Rodrigues's formula.
INLINE void turn_about_axis(real cosine, real sine, real vector[DIMS]) {
    if (!TURNS) return;
    real given[3] = {0, 0, 0}, along = 0;
    FOR (c, DIMS) along += AXIS[c] * (given[c] = vector[c]);
    FOR (c, DIMS)
        vector[c] = along * AXIS[c] + cosine * (given[c] - along * AXIS[c]) +
                    sine * (AXIS[(c + 1) % 3] * given[(c + 2) % 3] -
                            AXIS[(c + 2) % 3] * given[(c + 1) % 3]);
}

// Its columns beyond a face's own points or modes are zero.
INLINE real row_times(global const real* matrix, int row, SCRATCH const real* values) {
    real total = 0;
#pragma unroll 16
    for (int column = 0; column < MODES; ++column)
        total += matrix[column * MODES + row] * values[column];
    return total;
}

typedef struct {
    real firsts[VARS], changes[VARS][MODES];
} PackScratch;

// Writes the modes of what the faces' slots hold: the traces, or the inward flux through each
// point's area, as an outward one through unit area. A uniform value keeps its bits.
kernel GROUP void pack_faces(FACE_PARAMETERS, global const real* restrict faces,
                             global const real* restrict matrices, global real* restrict modes,
                             int is_flux) {
    DECLARE_SCRATCH(PackScratch, s);
    global const int* own = OWN_ROW;
    const int face = own[FACE];
#define PACKED(v, q) \
    (is_flux ? -IN_SLOT(TRACE_SLOT, v, q) / FACE_AT(face)->sizes[q] : IN_SLOT(TRACE_SLOT, v, q))
    TEAM_FOR (item, VARS * MODES) {
        const int v = item / MODES, q = item % MODES;
        const real first = PACKED(v, 0);
        s->changes[v][q] = q < OF_FACE(face, SIZE) ? PACKED(v, q) - first : 0;
        if (q == 0) s->firsts[v] = first;
    }
    BARRIER;
    TEAM_FOR (item, VARS * MODES) {
        const int v = item / MODES, mode = item % MODES;
        MODES_OF(modes, face, v)
        [mode] = row_times(MATRIX(face, 0), mode, s->changes[v]) + (mode == 0 ? s->firsts[v] : 0);
    }
}

INLINE void values_at(global const real* modes, int face, global const real* places,
                      Legendre* basis, real values[VARS]) {
    const real at[2] = {places[0], FACE_DIMS == 2 ? places[PIECE_POINTS] : 0};
    legendre_at(at, basis);
    FOR (v, VARS)
        values[v] = combined(MODES_OF(modes, face, v), basis->values[0], basis->values[1]);
}

// What a side gains at one point of a mortar, beyond what its own trace or viscous flux gives.
INLINE void mortar_terms(bool is_viscous, global const InterfaceFace* face, real own_weight,
                         const Legendre* basis, const real own[VARS], const real other[VARS],
                         real terms[MOMENT_ROWS]) {
    if (is_viscous) {
        FOR (v, VARS) terms[v] = (own_weight - 1) * (own[v] + other[v]);
        return;
    }
    real area[AREA_SIZE], n[AREA_SIZE];
    FOR (c, AREA_SIZE) area[c] = combined(face->area_modes[c], basis->values[0], basis->values[1]);
    normalise(area, n);
    jump_flux(own, other, n, terms);
    subtract_own_flux(own, n, terms);
    FOR (v, VISCOUS * VARS) terms[VARS + v] = own_weight * (other[v] - own[v]);
    // Beside a shock, a trace may be unphysical between its own points.
    if (unphysical(own) + unphysical(other) > 0)
        FOR (v, VARS) terms[v] = 0;
}

// Leaves the integrals of the terms against each mode, in the face's own coordinates.
INLINE void integrate_mortars(bool is_viscous, MORTAR_PARAMETERS, SCRATCH MortarScratch* s) {
    global const int* own = OWN_ROW;
    const int face = own[FACE], lane = get_local_id(0), rows = is_viscous ? VARS : MOMENT_ROWS;
    int points = 0, done = 0;
    for (int k = 0; k < own[PIECES]; ++k)
        points += PIECE_POINTS * pieces[PIECE_ENTRIES * (own[FIRST_PIECE] + k) + QUADS];
    do {
        if (done + lane < points) {
            const int q = (done + lane) % PIECE_POINTS;
            int piece = own[FIRST_PIECE], quad = (done + lane) / PIECE_POINTS;
            while (quad >= pieces[PIECE_ENTRIES * piece + QUADS])
                quad -= pieces[PIECE_ENTRIES * piece++ + QUADS];
            global const MortarQuad* mortar = QUAD_OF(piece, quad);
            Legendre basis;
            real here[VARS], beyond[VARS], terms[MOMENT_ROWS];
            values_at(modes, pieces[PIECE_ENTRIES * piece + OTHER_FACE], mortar->other[0] + q,
                      &basis, beyond);
            turn_about_axis(turns[2 * piece], turns[2 * piece + 1], beyond + 1);
            values_at(modes, face, mortar->own[0] + q, &basis, here);
            mortar_terms(is_viscous, FACE_AT(face),
                         OF_FACE(face, SIDE) ? REAL(RIGHT_WEIGHT) : REAL(LEFT_WEIGHT), &basis, here,
                         beyond, terms);
            FOR (a, FACE_DIMS)
                FOR (i, LINE_MODES) s->bases[lane][a * LINE_MODES + i] = basis.values[a][i];
            FOR (row, MOMENT_ROWS)
                if (row < rows) s->values[lane][row] = mortar->weights[q] * terms[row];
        }
        BARRIER;
        // A work-item takes a row's modes along the first axis.
        TEAM_FOR (item, rows * MODES / LINE_MODES) {
            const int row = item % rows, j = item / rows, count = min(points - done, GROUP_SIZE);
            real totals[LINE_MODES];
            FOR (i, LINE_MODES) totals[i] = done > 0 ? s->moments[row][j * LINE_MODES + i] : 0;
#pragma unroll 4
            for (int k = 0; k < count; ++k) {
                const real value =
                    s->values[k][row] * (FACE_DIMS == 2 ? s->bases[k][LINE_MODES + j] : 1);
                FOR (i, LINE_MODES) totals[i] += value * s->bases[k][i];
            }
            FOR (i, LINE_MODES) s->moments[row][j * LINE_MODES + i] = totals[i];
        }
        BARRIER;
    } while ((done += GROUP_SIZE) < points);
}

// `totals` has each of TOTALS for all `count` faces in turn.
INLINE void write_totals(SCRATCH const MortarScratch* s, int rows, int face, int size,
                         global real* totals, int count) {
    BARRIER;
    TEAM_FOR (row, rows) {
        real total = 0;
        for (int q = 0; q < size; ++q) total += s->weighted[row][q];
        totals[(size_t)row * count + face] = total;
    }
}

// Before `residual`: gives it the common solution, and keeps the outward inviscid `fluxes`.
kernel GROUP void couple_traces(MORTAR_PARAMETERS, global real* restrict faces,
                                global const real* restrict matrices, global real* restrict fluxes,
                                global real* restrict totals, int count) {
    DECLARE_SCRATCH(MortarScratch, s);
    integrate_mortars(false, MORTAR_ARGUMENTS, s);
    global const int* own = OWN_ROW;
    const int face = own[FACE], size = OF_FACE(face, SIZE);
    global const InterfaceFace* its = FACE_AT(face);
    TEAM_FOR (item, MOMENT_ROWS * MODES) {
        const int row = item / MODES, q = item % MODES;
        const real change = row_times(MATRIX(face, 1), q, s->moments[row]);
        if (row < VARS)
            s->weighted[row][q] = change;
        else if (q < size)
            IN_SLOT(OWNED_SLOT, row - VARS, q) = IN_SLOT(TRACE_SLOT, row - VARS, q) + change;
    }
    BARRIER;
    TEAM_FOR (q, size) {
        real u[VARS], area[AREA_SIZE], inward[VARS];
        FOR (c, AREA_SIZE) area[c] = its->areas[c][q];
        FOR (v, VARS) u[v] = IN_SLOT(TRACE_SLOT, v, q);
        FOR (v, VARS) inward[v] = -its->sizes[q] * s->weighted[v][q];
        subtract_own_flux(u, area, inward);
        FOR (v, VARS) MODES_OF(fluxes, get_group_id(0), v)[q] = -inward[v];
        FOR (v, VARS) s->weighted[v][q] = -its->weights[q] * inward[v];
        Flow flow;
        flow_of(u, &flow);
        s->weighted[VARS][q] = its->weights[q] * its->sizes[q] * flow.p;
    }
    write_totals(s, TOTALS, face, size, totals, count);
}

#if VISCOUS
// After the boundaries' fluxes: adds the two sides' viscous ones, with their LDG weights.
kernel GROUP void couple_diffusion(MORTAR_PARAMETERS, global const real* restrict faces,
                                   global const real* restrict matrices,
                                   global real* restrict fluxes, global real* restrict totals,
                                   int count) {
    DECLARE_SCRATCH(MortarScratch, s);
    integrate_mortars(true, MORTAR_ARGUMENTS, s);
    global const int* own = OWN_ROW;
    const int face = own[FACE], size = OF_FACE(face, SIZE);
    TEAM_FOR (item, VARS * MODES) {
        const int v = item / MODES, q = item % MODES;
        if (q >= size) continue;
        global real* flux = MODES_OF(fluxes, get_group_id(0), v) + q;
        *flux += FACE_AT(face)->sizes[q] * row_times(MATRIX(face, 1), q, s->moments[v]) -
                 IN_SLOT(TRACE_SLOT, v, q);
        s->weighted[v][q] = FACE_AT(face)->weights[q] * *flux;
    }
    write_totals(s, VARS, face, size, totals, count);
}
#endif

typedef struct {
    real partial[LEAK_TEAM][TOTALS | 1], sums[TOTALS];
} LeakScratch;

// Writes the inward fluxes for `update`, less the leak. Every team sums that for itself, which is
// sooner than another launch. Vectors are summed along side 1's axes, into which the `cosine` and
// the `sine` turn side 0's.
//
// Where facets leave one side a rim that the other lacks, the pressure on it is no leak. `rims` has
// each side's area vector, and then the area of both. A sector's momentum is kept only along the
// axis.
kernel __attribute__((reqd_work_group_size(LEAK_TEAM, 1, 1))) void settle_fluxes(
    FACE_PARAMETERS, global real* restrict faces, global const real* restrict fluxes,
    global const real* restrict totals, global const real* restrict rims, int count, int own_count,
    real cosine, real sine) {
    DECLARE_SCRATCH(LeakScratch, s);
    real leak[TOTALS] = {0}, first_side[DIMS] = {0};
#pragma unroll 4
    for (int face = get_local_id(0); face < count; face += LEAK_TEAM) {
        const bool is_first = OF_FACE(face, SIDE) == 0;
        FOR (i, TOTALS) {
            const real total = totals[(size_t)i * count + face];
            const bool is_turned = is_first && i > 0 && i <= DIMS;
            if (i > 0 && i <= DIMS) first_side[i - 1] += is_turned ? total : 0;
            leak[i] += is_turned ? 0 : total;
        }
    }
    turn_about_axis(cosine, sine, first_side);
    FOR (c, DIMS) leak[1 + c] += first_side[c];
    FOR (i, TOTALS) s->partial[get_local_id(0)][i] = leak[i];
    BARRIER;
    for (int i = get_local_id(0); i < TOTALS; i += LEAK_TEAM) {
        real total = 0;
#pragma unroll 32
        for (int k = 0; k < LEAK_TEAM; ++k) total += s->partial[k][i];
        s->sums[i] = total / rims[6];
    }
    BARRIER;
    FOR (v, VARS) leak[v] = s->sums[v];
    FOR (c, DIMS) first_side[c] = rims[c];
    turn_about_axis(cosine, sine, first_side);
    FOR (c, DIMS) leak[1 + c] -= s->sums[VARS] * (first_side[c] + rims[3 + c]) / rims[6];
    if (IS_SECTOR) turn_about_axis(0, 0, leak + 1);
    real turned[VARS];
    FOR (v, VARS) turned[v] = leak[v];
    turn_about_axis(cosine, -sine, turned + 1);
    for (int item = get_global_id(0); item < own_count * MODES; item += get_global_size(0)) {
        global const int* own = own_table + OWN_ENTRIES * (item / MODES);
        const int face = own[FACE], q = item % MODES;
        if (q >= OF_FACE(face, SIZE)) continue;
        FOR (v, VARS)
            IN_SLOT(TRACE_SLOT, v, q) =
                FACE_AT(face)->sizes[q] * (OF_FACE(face, SIDE) ? leak[v] : turned[v]) -
                MODES_OF(fluxes, item / MODES, v)[q];
    }
}
