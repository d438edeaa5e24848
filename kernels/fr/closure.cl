// Each element's modelled diffusion, in a buffer that only the cases with some are given. Its rows
// are the artificial viscosity, the subgrid coefficient, any `cell`, and then what the case needs
// of a Closure at each site where physics is evaluated; see ClosureRows.
#define SITE_ROWS ((MODEL_VARS > 0) + SHOCK_VISCOSITY * SPACINGS)
#define POINT_SITE(point) (point)
#define VOLUME_SITE(point) (FIRST_VOLUME_SITE + (point))
#define FACE_SITE(face, q) (FIRST_FACE_SITE + (face) * FACE_SITES + (q))

INLINE size_t closure_index(int element, int row) {
    return index_of(element, CLOSURE_ROWS, row, 1, 0);
}

typedef struct {
    T artificial, subgrid;
    global const real* rows;
    real mu;
} ElementClosure;

// Oclgrind cannot inline a function that returns a structure.
INLINE void closure_at(const ElementClosure* element, int site, Closure* out) {
    const int first = 2 + CELL_ROWS + site * SITE_ROWS;
    out->mu = element->mu;
    out->artificial = element->artificial;
    out->subgrid = element->subgrid;
    FOR (i, CELL_ROWS) out->cell[i] = READ(element->rows, (2 + i) * LANES);
    out->distance = MODEL_VARS ? READ(element->rows, first * LANES) : SPLAT(0);
    FOR (i, SHOCK_VISCOSITY * SPACINGS)
        out->spacings[i] = READ(element->rows, (first + (MODEL_VARS > 0) + i) * LANES);
}

#if HAS_CLOSURE
#define CLOSURE_PARAMETER , real mu, global const real *closures
#define CLOSURE_ARGUMENT , mu, closures
#define CLOSURE_OF(element)                                      \
    ((ElementClosure){READ(closures, closure_index(element, 0)), \
                      READ(closures, closure_index(element, 1)), \
                      closures + closure_index(element, 0), mu})
#else
#define CLOSURE_PARAMETER , real mu
#define CLOSURE_ARGUMENT , mu
#define CLOSURE_OF(element) ((ElementClosure){SPLAT(0), SPLAT(0), 0, mu})
#endif

// The turbulence model's source at a solution point. `slopes` and `metric` are as for
// diffusion_of().
INLINE void model_source_at(const T u[VARS], T slopes[DIMS][VARS], const Metric* metric,
                            const ElementClosure* element, int point, T sources[MODEL_ROOM]) {
    Flow flow;
    Surroundings around;
    Closure closure;
    closure_at(element, POINT_SITE(point), &closure);
    flow_of(u, &flow);
    surroundings_of(&flow, slopes, metric, &closure, &around);
    model_source(&flow, &around, sources);
}
