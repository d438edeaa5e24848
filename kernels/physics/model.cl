// What a turbulence model is given. Its file in kernels/models defines these four functions:
//
//   model_diffusion  returns the eddy viscosity, and sets each variable's whole diffusivity, both
//                    times the density;
//   model_source     the source of the density times each variable;
//   model_inflow     the variables, from a viscosity ratio and an intensity in percent, either of
//                    which is negative if it was not given. `gap` is as for a wall, and 0 for a
//                    first state;
//   model_wall       the variables on a wall, whose first solution point is about `gap` away. The
//                    friction velocity is 0 unless a wall model bridges the viscous sublayer.
#define MODEL_ROOM 2
#define TURBULENT_PRANDTL 0.9

// A symmetric tensor is stored as its lower triangle.
#define LOWER(a, b) ((a) > (b) ? (a) * ((a) + 1) / 2 + (b) : (b) * ((b) + 1) / 2 + (a))
#define CELL_ROWS (DETACHED * DIMS * (DIMS + 1) / 2)

// The molecular viscosity, the distance to a wall, and gradients. Row d of `velocity` has the
// derivatives along axis d. `cell` is as in a Closure.
typedef struct {
    T mu, distance, density[DIMS], velocity[DIMS][DIMS], variables[MODEL_ROOM][DIMS], cell[6];
} Surroundings;

// Twice the sum of the squares of the velocity gradient's symmetric part or, with a `sign` of -1,
// of its antisymmetric part: the square of the strain rate, or of the vorticity.
INLINE T squared_rate(const Surroundings* around, real sign) {
    T sum = SPLAT(0);
    FOR (d, DIMS)
        FOR (c, DIMS) {
            const T part = around->velocity[d][c] + sign * around->velocity[c][d];
            sum += part * part;
        }
    return REAL(0.5) * sum;
}
