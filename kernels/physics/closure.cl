// The diffusion at a point. `mu` is as for viscosity_of(). `artificial` is the shock-capturing
// diffusivity of every conservative variable, and `subgrid` is Vreman's constant times the filter
// width squared. A turbulence model needs the `distance` to a wall. `spacings` is the lower
// triangle of a tensor, which gives the points' spacing along any direction. In a rotating frame,
// the frame's three components of velocity come before it. For detached eddies, `cell` is
// such a tensor of the element, which gives the square of that spacing.
#define FIRST_SPACING (ROTATING ? 3 : 0)
#define SPACINGS (FIRST_SPACING + DIMS * (DIMS + 1) / 2)

typedef struct {
    real mu;
    T artificial, subgrid, distance, spacings[9], cell[6];
} Closure;
