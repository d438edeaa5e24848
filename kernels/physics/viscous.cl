// The area vectors of the reference axes, and the reciprocal of the Jacobian.
typedef struct {
    T areas[DIMS][DIMS], inv_jacobian;
} Metric;

// Newtonian stress with Stokes's hypothesis, and Fourier's law.
typedef struct {
    T stress[DIMS][DIMS], conduction[DIMS];  // Conduction is k grad T, against the flow of heat.
} Diffusion;

INLINE T viscosity_of(const Flow* flow) {
    if (!SUTHERLAND) return SPLAT(MU);
    const T cp_t = REAL(GAMMA / (GAMMA - 1)) * flow->p * flow->inv_rho;
    const T ratio = cp_t * REAL(1 / CP_T_REF);
    return REAL(MU * (CP_T_REF + CP_T_S)) * ratio * sqrt(ratio) / (cp_t + REAL(CP_T_S));
}

// From the slopes of the conservative variables in one direction, rho times those of the velocity
// and, returned, of the internal energy.
INLINE T primitive_slopes(const Flow* flow, const T slope[VARS], T velocity_slope[DIMS]) {
    FOR (c, DIMS) velocity_slope[c] = slope[c + 1] - flow->v[c] * slope[0];
    return slope[ENERGY] - flow->energy * flow->inv_rho * slope[0] - inner(flow->v, velocity_slope);
}

// `slopes` are along the reference axes of `metric` or, if that is null, are the gradient.
INLINE void diffusion_of(const Flow* flow, T slopes[DIMS][VARS], const Metric* metric,
                         Diffusion* out) {
    const T nu = viscosity_of(flow) * flow->inv_rho * (metric ? metric->inv_jacobian : SPLAT(1));
    T dv[DIMS][DIMS + 1];  // The velocity's slopes, and then the internal energy's.
    FOR (d, DIMS) dv[d][DIMS] = primitive_slopes(flow, slopes[d], dv[d]);
    if (metric)
        FOR (c, DIMS + 1) {
            T along[DIMS];
            FOR (a, DIMS) along[a] = dv[a][c];
            FOR (d, DIMS) {
                dv[d][c] = metric->areas[0][d] * along[0];
                FOR (a, DIMS - 1) dv[d][c] += metric->areas[a + 1][d] * along[a + 1];
            }
        }
    FOR (d, DIMS) out->conduction[d] = REAL(GAMMA / PRANDTL) * nu * dv[d][DIMS];
    T dilatation = dv[0][0];
    FOR (d, DIMS - 1) dilatation += dv[d + 1][d + 1];
    FOR (d, DIMS)
        FOR (c, DIMS) {
            out->stress[d][c] = c == d ? (nu + nu) * (dv[d][d] - REAL(1.0 / 3.0) * dilatation)
                                       : nu * (dv[d][c] + dv[c][d]);
        }
}

// Adds the viscous flux along n, which need not be of unit length.
INLINE void add_viscous_flux(const Flow* flow, const Diffusion* diffusion, const T n[DIMS],
                             T flux[VARS]) {
    FOR (c, DIMS) {
        const T traction = inner(diffusion->stress[c], n);
        flux[c + 1] -= traction;
        flux[ENERGY] -= flow->v[c] * traction;
        flux[ENERGY] -= diffusion->conduction[c] * n[c];
    }
}
