// Each element's Closure, in a buffer that only the cases with one are given.
INLINE size_t closure_index(int element, int row) {
    return index_of(element, 2, row, 1, 0);
}

#if HAS_CLOSURE
#define CLOSURE_PARAMETER , global const real* restrict closures
#define CLOSURE_OF(element)                               \
    ((Closure){READ(closures, closure_index(element, 0)), \
               READ(closures, closure_index(element, 1))})
#else
#define CLOSURE_PARAMETER
#define CLOSURE_OF(element) ((Closure){SPLAT(0), SPLAT(0)})
#endif
