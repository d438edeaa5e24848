// An ideal gas. The files in physics, riemann and boundary are pointwise, and are compiled as C++
// too. T may be a vector with one element in each lane, so they select with ?: and never branch on
// a value.
#define ENERGY (DIMS + 1)
// The density times each passive scalar follows the flow's own variables.
#define FLOW_VARS (DIMS + 2)
#define SCALARS (VARS - FLOW_VARS)
#define SCALAR(s) (FLOW_VARS + (s))
// A turbulence model's variables are the last of the scalars, so the flow carries them.
#define MODEL(m) (PASSIVE_SCALARS + (m))
#define SCALAR_ROOM (SCALARS + 1)  // An array may not be empty.
#define SWEEP(area) (ROTATING ? (area)[AREA_SIZE - 1] : SPLAT(0))

INLINE T inner(const T a[DIMS], const T b[DIMS]) {
    T total = a[0] * b[0];
    FOR (c, DIMS - 1) total += a[c + 1] * b[c + 1];
    return total;
}

typedef struct {
    T rho, inv_rho, v[DIMS], p, energy, scalars[SCALAR_ROOM];
} Flow;

// The area vectors of the reference axes, and the reciprocal of the Jacobian.
typedef struct {
    T areas[DIMS][AREA_SIZE], inv_jacobian;
} Metric;

INLINE void flow_of(const T u[VARS], Flow* flow) {
    flow->rho = u[0];
    flow->inv_rho = REAL(1) / u[0];
    FOR (c, DIMS) flow->v[c] = u[c + 1] * flow->inv_rho;
    flow->energy = u[ENERGY];
    flow->p = REAL(GAMMA - 1) * (u[ENERGY] - REAL(0.5) * inner(u + 1, flow->v));
    FOR (s, SCALARS) flow->scalars[s] = u[SCALAR(s)] * flow->inv_rho;
}

// Adds a velocity to a state, or to the frame in which a flux was found.
INLINE void boost(const T velocity[DIMS], T u[VARS]) {
    u[ENERGY] += inner(u + 1, velocity) + REAL(0.5) * u[0] * inner(velocity, velocity);
    FOR (c, DIMS) u[c + 1] += u[0] * velocity[c];
}

// Takes the derivatives of the conservative variables in one direction. Sets `velocity_slope` to
// rho times the velocity's derivative, and returns rho times that of the specific internal energy.
INLINE T primitive_slopes(const Flow* flow, const T slope[VARS], T velocity_slope[DIMS]) {
    FOR (c, DIMS) velocity_slope[c] = slope[c + 1] - flow->v[c] * slope[0];
    return slope[ENERGY] - flow->energy * flow->inv_rho * slope[0] - inner(flow->v, velocity_slope);
}

// Returns rho times a scalar's derivative, given the conservative variables' derivatives.
INLINE T scalar_slope(const Flow* flow, const T slope[VARS], int s) {
    return slope[SCALAR(s)] - flow->scalars[s] * slope[0];
}

INLINE T sound_speed_squared(const Flow* flow) {
    return REAL(GAMMA) * flow->p * flow->inv_rho;
}

// p/rho^gamma, which increases with the specific entropy.
INLINE T entropy_of(const Flow* flow) {
    return flow->p * exp(REAL(-GAMMA) * log(flow->rho));
}

// Returns 1 where the state is not finite, or its density or pressure is not positive.
INLINE T unphysical(const T u[VARS]) {
    T rho_times_heat = u[0] * u[ENERGY] - REAL(0.5) * inner(u + 1, u + 1);
    FOR (s, SCALARS) rho_times_heat = fabs(u[SCALAR(s)]) < INFINITY ? rho_times_heat : SPLAT(0);
    return u[0] > 0 && rho_times_heat > 0 && rho_times_heat < INFINITY ? SPLAT(0) : SPLAT(1);
}

// A typical size for each conservative variable: the density, the momentum at about the speed of
// sound, the internal energy, and a scalar of about 1 or more. A turbulence model's
// MODEL_SCALES weigh the viscosity `mu`, the density and the internal energy, for each of its
// variables.
INLINE void variable_scales(const T u[VARS], real mu, T scales[VARS]) {
    scales[0] = u[0];
    scales[ENERGY] = u[ENERGY] - REAL(0.5) * inner(u + 1, u + 1) / u[0];
    FOR (c, DIMS) scales[c + 1] = sqrt(u[0] * scales[ENERGY]);
    FOR (s, SCALARS) scales[SCALAR(s)] = u[0] + fabs(u[SCALAR(s)]);
    FOR (m, MODEL_VARS)
        scales[SCALAR(MODEL(m))] = MODEL_SCALES[3 * m] * mu + MODEL_SCALES[3 * m + 1] * u[0] +
                                   MODEL_SCALES[3 * m + 2] * scales[ENERGY];
}

// This and inviscid_flux() leave out the scalars.
INLINE void state_of(T rho, const T v[DIMS], T p, T u[VARS]) {
    u[0] = rho;
    FOR (c, DIMS) u[c + 1] = rho * v[c];
    u[ENERGY] = REAL(1 / (GAMMA - 1)) * p + REAL(0.5) * rho * inner(v, v);
}

// The inviscid flux along n, which need not be of unit length.
INLINE void inviscid_flux(const T u[VARS], const Flow* flow, const T n[DIMS], T flux[VARS]) {
    const T vn = inner(flow->v, n);
    flux[0] = u[0] * vn;
    FOR (c, DIMS) flux[c + 1] = u[c + 1] * vn + flow->p * n[c];
    flux[ENERGY] = (u[ENERGY] + flow->p) * vn;
}
