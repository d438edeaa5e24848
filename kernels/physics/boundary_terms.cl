// Helpers that the boundary conditions have in common.

// A point's `extras` are the velocity of the rotating frame, and then any scalars that it is given.
// In place of a turbulence model's variables, they have what model_inflow() is given.
#define GIVES_SCALAR(traits, s) ((traits) & (FIRST_SCALAR << (s)))
#define GIVEN_SCALAR(extras, s) (extras)[3 + (s)]

// Linear interpolation, in a form that is exact at weights of 0 and 1.
INLINE T between(T from, T to, T weight) {
    return (1 - weight) * from + weight * to;
}

// Rises linearly from 0 where x is `start` to 1 where it is `end`, and is constant beyond them.
INLINE T ramp(T x, real start, real end) {
    return fmax(fmin((x - start) / (end - start), SPLAT(1)), SPLAT(0));
}
