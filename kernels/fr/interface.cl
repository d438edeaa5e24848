// The fluxes through a sliding or frozen interface, by mortars that are found anew in each stage
// (Zhang and Liang, J. Comput. Phys. 295, 2015). A team takes a face.
//
// Each side keeps the flux of its own trace, and adds the projection of what the common flux
// differs from that on its mortars. So a uniform flow stays uniform, and an error in a mortar's
// shape is felt only through the jump. The little that the two sides' totals then differ by is
// taken off over the whole surface, which makes it conserve exactly.

enum { INVISCID_PASS, VISCOUS_PASS, COVERAGE_PASS };
// The inviscid pass has the flux and then, in viscous flow, the jump.
#define MOMENT_ROWS (VARS * (1 + VISCOUS))
// A face's integrals: of the outward flux, its area vector, its area and the pressure on it.
enum { TOTAL_VECTOR = VARS, TOTAL_AREA = VARS + DIMS, TOTAL_PRESSURE, TOTALS };

typedef struct {
    real weights[GROUP_SIZE], bases[FACE_DIMS][LINE_MODES][GROUP_SIZE],
        values[MOMENT_ROWS][GROUP_SIZE];
    real moments[MOMENT_ROWS][MODES], pressures[MODES];
} MortarScratch;

#define OWN_ROW (own_table + OWN_ENTRIES * get_group_id(0))
#define IN_SLOT(which, v, q) faces[((size_t)own[which] * VARS + (v)) * own[ROW_LENGTH] + (q)]
// By columns: from a face's points to its modes, and from the modes' moments to its points.
#define MATRIX(face, which) (matrices + (2 * OF_FACE(face, KIND) + (which)) * MODES * MODES)
#define MODES_OF(buffer, face, v) (buffer + ((size_t)(face) * VARS + (v)) * MODES)

INLINE real area_at(global const InterfaceFace* face, int q) {
    real square = 0;
    FOR (c, DIMS) square += face->areas[c][q] * face->areas[c][q];
    return sqrt(square);
}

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

// Writes the modes of what the faces' slots hold: the traces, or the inward flux through each
// point's area, as an outward one through unit area.
kernel GROUP void pack_faces(global const real* restrict faces,
                             global const int* restrict face_table,
                             global const int* restrict own_table,
                             global const real* restrict geometry,
                             global const real* restrict matrices, global real* restrict modes,
                             int is_flux) {
    global const int* own = OWN_ROW;
    const int face = own[FACE];
    TEAM_FOR (item, VARS * MODES) {
        const int v = item / MODES, mode = item % MODES;
        real first = 0, total = 0;
        LOOP (q, OF_FACE(face, SIZE)) {
            const real value =
                IN_SLOT(TRACE_SLOT, v, q) * (is_flux ? -1 / area_at(FACE_AT(face), q) : 1);
            if (q == 0) first = value;
            total += MATRIX(face, 0)[q * MODES + mode] * (value - first);
        }
        // Adding zero makes a zero's sign the same as after the ranks' exchange.
        MODES_OF(modes, face, v)[mode] = total + (mode == 0 ? first + 0 : 0) + 0;
    }
}

// What a side gains at one point of a mortar, beyond what its own trace or viscous flux gives.
INLINE void mortar_terms(int pass, global const InterfaceFace* face, real own_weight,
                         const Legendre* basis, const real own[VARS], const real other[VARS],
                         real terms[MOMENT_ROWS]) {
    if (pass == VISCOUS_PASS) {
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

// Leaves the integrals of a pass's terms against each mode, in the face's own coordinates.
INLINE void integrate_mortars(int pass, PIECE_PARAMETERS, global const real* modes,
                              SCRATCH MortarScratch* s) {
    global const int* own = OWN_ROW;
    const int face = own[FACE], lane = get_local_id(0);
    const int rows = pass == INVISCID_PASS ? MOMENT_ROWS : pass == VISCOUS_PASS ? VARS : 1;
    const Window window = window_of(PIECE_ARGUMENTS, own);
    TEAM_FOR (i, rows * MODES) s->moments[i / MODES][i % MODES] = 0;
    Piece piece;
    int round = 0;
    do {
        const int item = round / MOST_QUADS * GROUP_SIZE + lane;
        real place[2], weight = 0;
        if (item < window.count * PIECE_POINTS) {
            if (round % MOST_QUADS == 0)
                find_piece(PIECE_ARGUMENTS, own, &window, item / PIECE_POINTS, &piece);
            weight = point_of_piece(&piece, round % MOST_QUADS, item % PIECE_POINTS, place);
        }
        if (weight > 0) {
            Legendre basis;
            real theirs[2], here[VARS], beyond[VARS], terms[MOMENT_ROWS] = {1};
            if (pass != COVERAGE_PASS) {
                moved_in_chart(&piece, -1, place, theirs);
                find_in_face(&FACE_AT(piece.other)->charts[piece.chart], theirs, &basis);
                FOR (v, VARS)
                    beyond[v] =
                        combined(MODES_OF(modes, piece.other, v), basis.values[0], basis.values[1]);
                turn_about_axis(piece.cosine, piece.sine, beyond + 1);
            }
            weight /= find_in_face(&FACE_AT(face)->charts[piece.chart], place, &basis);
            if (pass != COVERAGE_PASS) {
                FOR (v, VARS)
                    here[v] = combined(MODES_OF(modes, face, v), basis.values[0], basis.values[1]);
                mortar_terms(pass, FACE_AT(face),
                             OF_FACE(face, SIDE) ? REAL(RIGHT_WEIGHT) : REAL(LEFT_WEIGHT), &basis,
                             here, beyond, terms);
            }
            FOR (a, FACE_DIMS)
                FOR (i, LINE_MODES) s->bases[a][i][lane] = basis.values[a][i];
            FOR (row, MOMENT_ROWS) s->values[row][lane] = row < rows ? weight * terms[row] : 0;
        }
        s->weights[lane] = weight;
        BARRIER;
        TEAM_FOR (i, rows * MODES) {
            const int row = i / MODES, mode = i % MODES;
            real total = 0;
            for (int k = 0; k < GROUP_SIZE; ++k)
                if (s->weights[k] > 0)
                    total += s->values[row][k] * s->bases[0][mode % LINE_MODES][k] *
                             (FACE_DIMS == 2 ? s->bases[FACE_DIMS - 1][mode / LINE_MODES][k] : 1);
            s->moments[row][mode] += total;
        }
        BARRIER;
    } while (++round % MOST_QUADS > 0 ||
             round / MOST_QUADS * GROUP_SIZE < window.count * PIECE_POINTS);
}

INLINE real projected(global const real* matrix, SCRATCH const real* moments, int q) {
    real total = 0;
    LOOP (mode, MODES) total += matrix[mode * MODES + q] * moments[mode];
    return total;
}

// `totals` has each of TOTALS for all `count` faces in turn, along side 1's axes.
INLINE void write_flux_totals(PIECE_PARAMETERS, global const real* fluxes, global real* totals,
                              int count) {
    const int face = OWN_ROW[FACE];
    const real turn = OF_FACE(face, SIDE) ? 0 : angle;
    global const InterfaceFace* its = FACE_AT(face);
    barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
    TEAM_FOR (item, 1) {
        real sums[TOTAL_PRESSURE] = {0};
        LOOP (q, OF_FACE(face, SIZE)) {
            FOR (v, VARS) sums[v] += its->weights[q] * MODES_OF(fluxes, get_group_id(0), v)[q];
            FOR (c, DIMS) sums[TOTAL_VECTOR + c] += its->weights[q] * its->areas[c][q];
            sums[TOTAL_AREA] += its->weights[q] * area_at(its, q);
        }
        turn_about_axis(cos(turn), sin(turn), sums + 1);
        turn_about_axis(cos(turn), sin(turn), sums + TOTAL_VECTOR);
        FOR (i, TOTAL_PRESSURE) totals[(size_t)i * count + face] = sums[i];
    }
}

// Before `residual`: gives it the common solution, and keeps the outward inviscid `fluxes`.
kernel GROUP void couple_traces(PIECE_PARAMETERS, global real* restrict faces,
                                global const real* restrict matrices,
                                global const real* restrict modes, global real* fluxes,
                                global real* restrict totals, int count) {
    DECLARE_SCRATCH(MortarScratch, s);
    integrate_mortars(INVISCID_PASS, PIECE_ARGUMENTS, modes, s);
    global const int* own = OWN_ROW;
    const int face = own[FACE], size = OF_FACE(face, SIZE);
    global const InterfaceFace* its = FACE_AT(face);
    TEAM_FOR (item, VISCOUS * VARS * size) {
        const int v = item / size, q = item % size;
        IN_SLOT(OWNED_SLOT, v, q) = IN_SLOT(TRACE_SLOT, v, q) +
                                    projected(MATRIX(face, 1), s->moments[VISCOUS * VARS + v], q);
    }
    TEAM_FOR (q, size) {
        real u[VARS], area[AREA_SIZE], inward[VARS];
        const real scale = area_at(its, q);
        FOR (c, AREA_SIZE) area[c] = its->areas[c][q];
        FOR (v, VARS) u[v] = IN_SLOT(TRACE_SLOT, v, q);
        FOR (v, VARS) inward[v] = -scale * projected(MATRIX(face, 1), s->moments[v], q);
        subtract_own_flux(u, area, inward);
        FOR (v, VARS) MODES_OF(fluxes, get_group_id(0), v)[q] = -inward[v];
        Flow flow;
        flow_of(u, &flow);
        s->pressures[q] = its->weights[q] * scale * flow.p;
    }
    BARRIER;
    TEAM_FOR (item, 1) {
        real total = 0;
        LOOP (q, size) total += s->pressures[q];
        totals[(size_t)TOTAL_PRESSURE * count + face] = total;
    }
#if !VISCOUS
    write_flux_totals(PIECE_ARGUMENTS, fluxes, totals, count);
#endif
}

#if VISCOUS
// After the boundaries' fluxes: adds the two sides' viscous ones, with their LDG weights.
kernel GROUP void couple_diffusion(PIECE_PARAMETERS, global const real* restrict faces,
                                   global const real* restrict matrices,
                                   global const real* restrict modes, global real* fluxes,
                                   global real* restrict totals, int count) {
    DECLARE_SCRATCH(MortarScratch, s);
    integrate_mortars(VISCOUS_PASS, PIECE_ARGUMENTS, modes, s);
    global const int* own = OWN_ROW;
    const int face = own[FACE], size = OF_FACE(face, SIZE);
    TEAM_FOR (item, VARS * size) {
        const int v = item / size, q = item % size;
        MODES_OF(fluxes, get_group_id(0), v)
        [q] += area_at(FACE_AT(face), q) * projected(MATRIX(face, 1), s->moments[v], q) -
               IN_SLOT(TRACE_SLOT, v, q);
    }
    write_flux_totals(PIECE_ARGUMENTS, fluxes, totals, count);
}
#endif

// The area of a face that the other side covers, in its own coordinates.
kernel GROUP void measure_coverage(PIECE_PARAMETERS, global real* restrict covered) {
    DECLARE_SCRATCH(MortarScratch, s);
    integrate_mortars(COVERAGE_PASS, PIECE_ARGUMENTS, geometry, s);
    TEAM_FOR (item, 1) covered[get_group_id(0)] = s->moments[0][0];
}

typedef struct {
    real partial[TOTALS][GROUP_SIZE], sums[TOTALS];
} LeakScratch;

// Writes the inward fluxes for `update`, less the leak. Every team sums that for itself, which is
// sooner than another launch. Where facets leave one side a rim that the other lacks, the pressure
// on it is no leak. A sector's momentum is kept only along the axis.
kernel GROUP void settle_fluxes(global real* restrict faces, global const int* restrict face_table,
                                global const int* restrict own_table,
                                global const real* restrict geometry,
                                global const real* restrict fluxes,
                                global const real* restrict totals, int count, int own_count,
                                real angle) {
    DECLARE_SCRATCH(LeakScratch, s);
    real leak[TOTALS] = {0};
    for (int face = get_local_id(0); face < count; face += GROUP_SIZE)
        FOR (i, TOTALS) leak[i] += totals[(size_t)i * count + face];
    FOR (i, TOTALS) s->partial[i][get_local_id(0)] = leak[i];
    BARRIER;
    TEAM_FOR (i, TOTALS) {
        real total = 0;
        LOOP (k, GROUP_SIZE) total += s->partial[i][k];
        s->sums[i] = total;
    }
    BARRIER;
    const real area = s->sums[TOTAL_AREA];
    FOR (v, VARS) leak[v] = s->sums[v] / area;
    FOR (c, DIMS) leak[1 + c] -= s->sums[TOTAL_PRESSURE] / area * s->sums[TOTAL_VECTOR + c] / area;
    if (IS_SECTOR) turn_about_axis(0, 0, leak + 1);
    real turned[VARS];
    FOR (v, VARS) turned[v] = leak[v];
    turn_about_axis(cos(angle), -sin(angle), turned + 1);
    for (int item = get_global_id(0); item < own_count * MODES; item += get_global_size(0)) {
        global const int* own = own_table + OWN_ENTRIES * (item / MODES);
        const int face = own[FACE], q = item % MODES;
        if (q >= OF_FACE(face, SIZE)) continue;
        const real scale = area_at(FACE_AT(face), q);
        FOR (v, VARS)
            IN_SLOT(TRACE_SLOT, v, q) = scale * (OF_FACE(face, SIDE) ? leak[v] : turned[v]) -
                                        MODES_OF(fluxes, item / MODES, v)[q];
    }
}
