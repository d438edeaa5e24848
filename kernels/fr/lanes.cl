// The loop structure for CPUs: a work-item takes a block of elements, one in each lane of T, so
// there are no barriers. Lanes may differ in which faces have slots. A lane without one adds
// zeros, so an element's bits do not depend on the rest of its block.
#define GROUP __attribute__((reqd_work_group_size(1, 1, 1)))

typedef Lanes Surface[VARS][FACE_POINTS];

#define CACHE_LINE 64

// Asks for one point's share of `bytes` that the next block will need. A prefetch cannot fault, so
// it may run past the end. PoCL ignores OpenCL's own prefetch().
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
} FaceLinks;

INLINE void load_links(global const int* links, int element, int face, bool own, FaceLinks* out) {
    out->any = false;
    LOOP (l, LANES) {
        out->link[l] = face_link(links, element + l, face, own);
        out->any |= out->link[l] >= 0;
    }
}

INLINE void gather(global const real* faces, const FaceLinks* links, bool reorient, Surface out) {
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
    LOOP (l, LANES) {
        const int link = links->link[l];
        if (link < 0) continue;
        global real* slot = faces + slot_start(link);
        constant uchar* order = ORIENTED + (reorient ? orientation_of(link) : 0) * FACE_POINTS;
        LOOP (q, FACE_POINTS)
            FOR (v, VARS) slot[v * FACE_POINTS + order[q]] = in[v][q].lane[l];
    }
}
