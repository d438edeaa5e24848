// The loop structure for CPUs: a work-item takes a block of elements, one in each lane of T, so
// there are no barriers. Lanes may differ in which faces have slots. A lane without one adds
// zeros, so an element's bits do not depend on the rest of its block.

typedef Lanes Surface[VARS][FACE_POINTS];

#define CACHE_LINE 64

// Prefetches one point's portion of the `bytes` that the next block will need. A prefetch cannot
// fault, so it may run past the end. PoCL ignores OpenCL's own prefetch().
INLINE void fetch_ahead(global const void* start, int bytes, int point) {
#if defined(__x86_64__) || defined(__aarch64__)
    FOR (i, (bytes / POINTS + CACHE_LINE - 1) / CACHE_LINE)
        __builtin_prefetch((global const char*)start + point * (bytes / POINTS) + i * CACHE_LINE, 0,
                           2);
#endif
}

// One face's links, for each lane of a block.
typedef struct {
    int link[LANES];
    bool any;
    int orientation;  // The orientation common to all the lanes' slots, or -1 if they differ.
} FaceLinks;

INLINE void load_links(global const int* links, int element, int face, bool own, FaceLinks* out) {
    out->any = false;
    out->orientation = 0;
    LOOP (l, LANES) {
        const int link = out->link[l] = face_link(links, element + l, face, own);
        if (link < 0) continue;
        if (!own)
            out->orientation =
                !out->any || out->orientation == orientation_of(link) ? orientation_of(link) : -1;
        out->any = true;
    }
}

// A slot's values are consecutive, so squares of LANES values of LANES slots can be transposed in
// registers. The last square overlaps the one before it.
typedef T __attribute__((aligned(sizeof(real)))) Unaligned;
#define SQUARES ((SLOT_VALUES + LANES - 1) / LANES)

INLINE void transpose(T rows[LANES]) {
    FOR (pass, LANES == 2 ? 1 : LANES == 4 ? 2 : LANES == 8 ? 3 : 4) {
        T next[LANES];
        FOR (i, LANES / 2) {
            next[i] = (T)(rows[2 * i].even, rows[2 * i + 1].even);
            next[i + LANES / 2] = (T)(rows[2 * i].odd, rows[2 * i + 1].odd);
        }
        FOR (i, LANES) rows[i] = next[i];
    }
}

// Where a Surface holds the values at face point q, once gathered or before they are scattered.
INLINE int surface_point(const FaceLinks* links, int q) {
    return ORIENTED[(SLOT_VALUES < LANES ? 0 : max(links->orientation, 0)) * FACE_POINTS + q];
}

INLINE void gather(global const real* faces, const FaceLinks* links, bool reorient, Surface out) {
    if (SLOT_VALUES >= LANES && links->orientation >= 0) {
        LOOP (square, SQUARES) {
            const int start = min(square * LANES, SLOT_VALUES - LANES);
            T rows[LANES];
            FOR (l, LANES)
                rows[l] =
                    links->link[l] < 0
                        ? SPLAT(0)
                        : *(global const Unaligned*)(faces + slot_start(links->link[l]) + start);
            transpose(rows);
            FOR (i, LANES) ((Lanes*)out)[start + i].all = rows[i];
        }
        return;
    }
    LOOP (l, LANES) {
        const int link = links->link[l];
        if (link < 0) {
            LOOP (q, FACE_POINTS)
                FOR (v, VARS) out[v][q].lane[l] = 0;
            continue;
        }
        global const real* slot = faces + slot_start(link);
        constant uchar* order = ORIENTED + (reorient ? orientation_of(link) : 0) * FACE_POINTS;
        LOOP (q, FACE_POINTS)
            FOR (v, VARS) out[v][q].lane[l] = slot[v * FACE_POINTS + order[q]];
    }
}

INLINE void scatter(global real* faces, const FaceLinks* links, bool reorient, Surface in) {
    if (SLOT_VALUES >= LANES && links->orientation >= 0) {
        LOOP (square, SQUARES) {
            const int start = min(square * LANES, SLOT_VALUES - LANES);
            T rows[LANES];
            FOR (i, LANES) rows[i] = ((Lanes*)in)[start + i].all;
            transpose(rows);
            FOR (l, LANES)
                if (links->link[l] >= 0)
                    *(global Unaligned*)(faces + slot_start(links->link[l]) + start) = rows[l];
        }
        return;
    }
    LOOP (l, LANES) {
        const int link = links->link[l];
        if (link < 0) continue;
        global real* slot = faces + slot_start(link);
        constant uchar* order = ORIENTED + (reorient ? orientation_of(link) : 0) * FACE_POINTS;
        LOOP (q, FACE_POINTS)
            FOR (v, VARS) slot[v * FACE_POINTS + order[q]] = in[v][q].lane[l];
    }
}
