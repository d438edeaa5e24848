// Assembles and factors the preconditioner's matrix: first-order finite volumes on the subcells,
// differenced from the scheme's own pointwise physics. A work-item takes WIDTH lanes.

INLINE void gather_records(global const real* records, global const int* neighbours,
                           T record[RECORD_SIZE]) {
    Lanes values[RECORD_SIZE];
    LOOP (l, WIDTH)
        FOR (i, RECORD_SIZE)
            values[i].lane[l] = records[(size_t)(neighbours[l] >> 1) * RECORD_SIZE + i];
    FOR (i, RECORD_SIZE) record[i] = values[i].all;
}

// The flux through unit area. `turn` takes the neighbour's momentum into this side's frame.
INLINE void edge_flux(const T own[VARS], const T given[VARS], T turn[DIMS][DIMS],
                      const Closure* closure, const T n[AREA_SIZE], T inverse_length,
                      T flux[VARS]) {
    T other[VARS], mean[VARS], gradient[DIMS][VARS];
    FOR (v, VARS) other[v] = given[v];
    if (HAS_ROTATIONS)
        FOR (c, DIMS) other[c + 1] = inner(turn[c], given + 1);
    jump_flux(own, other, n, flux);
    // So a uniform change has no effect, even where a thin, curved subcell does not quite close.
    subtract_own_flux(own, n, flux);
    if (!VISCOUS) return;
    FOR (v, VARS) mean[v] = REAL(0.5) * (own[v] + other[v]);
    two_point_gradient(own, other, n, inverse_length, gradient);
    add_face_diffusion(mean, gradient, 0, closure, n, flux);
}

// `rotations` starts with the identity.
INLINE void load_turn(global const real* rotations, global const real* numbers,
                      T turn[DIMS][DIMS]) {
    FOR (a, DIMS)
        FOR (b, DIMS) {
            Lanes entry;
            LOOP (l, WIDTH) entry.lane[l] = rotations[9 * (1 + (int)numbers[l]) + 3 * a + b];
            turn[a][b] = entry.all;
        }
}

kernel GROUP void assemble_rows(
    global const real* restrict records, global const int* restrict neighbours,
    global const real* restrict edges, global const real* restrict rotations,
    global const int* restrict row_starts, global const int* restrict source_slopes,
    global const real* restrict scales, global int* restrict blocks, int rows, real mu) {
    const int row = get_global_id(0) * WIDTH / PACK, lane = get_global_id(0) * WIDTH % PACK;
    if (row >= rows) return;
    const int first = row_starts[row];
#define EDGE(slot, k) (edges + ((size_t)(slot) * EDGE_ROWS + (k)) * PACK + lane)
    T own[RECORD_SIZE], diagonal[VARS][VARS];
    gather_records(records, neighbours + (size_t)first * PACK + lane, own);
    LOOP (b, VARS)
        FOR (a, VARS) diagonal[b][a] = READ_NARROW(blocks, BLOCK_INDEX(first, lane, a, b));
    for (int slot = first + LOWER_SLOT; slot < row_starts[row + 1]; ++slot) {
        T other[RECORD_SIZE], area[AREA_SIZE], n[AREA_SIZE], turn[DIMS][DIMS], unmoved[VARS];
        gather_records(records, neighbours + (size_t)slot * PACK + lane, other);
        FOR (c, AREA_SIZE) area[c] = READ(EDGE(slot, c), 0);
        if (HAS_ROTATIONS) load_turn(rotations, EDGE(slot, EDGE_ROTATION), turn);
        const T size = normalise(area, n), inverse_length = READ(EDGE(slot, INVERSE_LENGTH), 0);
        Closure closure;
        mean_closure(own, other, mu, &closure);
        // The first round has the two states themselves. Each later one moves a variable.
        LOOP (round, 2 * VARS + 1) {
            const int b = (round + VARS - 1) % VARS;
            const bool moves_own = round > VARS;
            T left[VARS], right[VARS], flux[VARS];
            FOR (v, VARS) {
                const real step = round > 0 && v == b ? DIFFERENCE * scales[v] : 0;
                left[v] = own[v] + (moves_own ? step : 0);
                right[v] = other[v] + (moves_own ? 0 : step);
            }
            edge_flux(left, right, turn, &closure, n, inverse_length, flux);
            if (round == 0) {
                FOR (a, VARS) unmoved[a] = flux[a];
                continue;
            }
            FOR (a, VARS) flux[a] = size * (flux[a] - unmoved[a]) / (DIFFERENCE * scales[a]);
            // The model's source feels this edge through the gradient, by Gauss's theorem.
            FOR (m, MODEL_VARS)
                FOR (d, DIMS)
                    flux[SCALAR(MODEL(m))] +=
                        (moves_own ? REAL(0.5) : REAL(-0.5)) * area[d] *
                        READ_NARROW(source_slopes, SLOPE_INDEX(row, lane, m, d, b));
            FOR (a, VARS) {
                const T entry = inverse_length > 0 ? flux[a] : SPLAT(0);
                if (moves_own)
                    diagonal[b][a] += entry;
                else
                    WRITE_NARROW(blocks, BLOCK_INDEX(slot, lane, a, b), entry);
            }
        }
    }
    const T is_node = READ(EDGE(first, INVERSE_LENGTH), 0);
    LOOP (b, VARS)
        FOR (a, VARS)
            WRITE_NARROW(blocks, BLOCK_INDEX(first, lane, a, b),
                         is_node > 0 ? diagonal[b][a] : SPLAT(a == b));
}

// Gauss-Jordan elimination with partial pivoting. It leaves the inverse of the left half of `rows`,
// times the rest, in that rest.
INLINE void eliminate(T rows[VARS][3 * VARS]) {
    LOOP (k, VARS) {
        for (int r = k + 1; r < VARS; ++r) {
            const T excess = fabs(rows[r][k]) - fabs(rows[k][k]);
            LOOP (c, 3 * VARS) {
                const T upper = rows[k][c], lower = rows[r][c];
                rows[k][c] = excess > 0 ? lower : upper;
                rows[r][c] = excess > 0 ? upper : lower;
            }
        }
        const T inverse = 1 / rows[k][k];
        LOOP (c, 3 * VARS) rows[k][c] *= inverse;
        LOOP (r, VARS) {
            const T factor = r == k ? SPLAT(0) : rows[r][k];
            LOOP (c, 3 * VARS) rows[r][c] -= factor * rows[k][c];
        }
    }
}

// Thomas's algorithm along each line. A node's own block becomes its pivot's inverse, and its upper
// block is multiplied by that.
kernel GROUP void factor_lines(global const int* restrict pack_starts,
                               global const int* restrict row_starts, global int* restrict blocks,
                               int packs) {
    const int pack = get_global_id(0) * WIDTH / PACK, lane = get_global_id(0) * WIDTH % PACK;
    if (pack >= packs) return;
    T upper[VARS][VARS];
    LOOP (i, VARS * VARS) upper[i / VARS][i % VARS] = 0;
    for (int row = pack_starts[pack]; row < pack_starts[pack + 1]; ++row) {
        const int first = row_starts[row];
        T rows[VARS][3 * VARS];
        LOOP (a, VARS)
            LOOP (b, VARS) {
                T pivot = READ_NARROW(blocks, BLOCK_INDEX(first, lane, a, b));
                FOR (c, VARS)
                    pivot -= READ_NARROW(blocks, BLOCK_INDEX(first + LOWER_SLOT, lane, a, c)) *
                             upper[c][b];
                rows[a][b] = pivot;
                rows[a][VARS + b] = SPLAT(a == b);
                rows[a][2 * VARS + b] =
                    READ_NARROW(blocks, BLOCK_INDEX(first + UPPER_SLOT, lane, a, b));
            }
        eliminate(rows);
        LOOP (a, VARS)
            LOOP (b, VARS) {
                WRITE_NARROW(blocks, BLOCK_INDEX(first, lane, a, b), rows[a][VARS + b]);
                upper[a][b] = rows[a][2 * VARS + b];
                WRITE_NARROW(blocks, BLOCK_INDEX(first + UPPER_SLOT, lane, a, b), upper[a][b]);
            }
    }
}
