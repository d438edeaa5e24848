// Newtonian stress with Stokes's hypothesis, and Fourier's and Fick's laws. MIXING has the
// reciprocals of each scalar's molecular and turbulent Schmidt numbers.
typedef struct {
    T stress[DIMS][DIMS], conduction[DIMS];  // Conduction is k grad T, or minus the heat flux.
    T mixing[SCALAR_ROOM][DIMS];             // Minus each scalar's diffusive flux.
} Diffusion;

// `mu` is the viscosity, or that at Sutherland's reference temperature. It is an argument of the
// kernels, so that a new Reynolds number compiles nothing.
INLINE T viscosity_of(const Flow* flow, real mu) {
    if (!SUTHERLAND) return SPLAT(mu);
    // Ahead of a strong shock, a trace may pass through a negative pressure as Newton's method
    // goes.
    const T cp_t =
        REAL(GAMMA / (GAMMA - 1)) * (SHOCK_VISCOSITY ? fabs(flow->p) : flow->p) * flow->inv_rho;
    const T ratio = cp_t * REAL(1 / CP_T_REF);
    return mu * REAL(CP_T_REF + CP_T_S) * ratio * sqrt(ratio) / (cp_t + REAL(CP_T_S));
}

// Vreman's eddy viscosity (Phys. Fluids 16, 2004) without its coefficient, for the velocity
// gradient scale*dv. His invariant is the sum of the squares of the 2 x 2 minors, all of which
// vanish in a parallel shear flow.
INLINE T vreman_rate(T dv[DIMS][DIMS + 1], T scale) {
    T gradient[DIMS][DIMS], minors = SPLAT(0), squares = SPLAT(0);
    FOR (d, DIMS) {
        FOR (c, DIMS) gradient[d][c] = scale * dv[d][c];
        squares += inner(gradient[d], gradient[d]);
    }
    FOR (d, DIMS == 2 ? 1 : 3)
        FOR (c, DIMS == 2 ? 1 : 3) {
            const int e = (d + 1) % DIMS, f = (c + 1) % DIMS;
            const T product = gradient[d][c] * gradient[e][f] - gradient[d][f] * gradient[e][c];
            minors += product * product;
        }
    return squares > 0 ? sqrt(minors / squares) : SPLAT(0);
}

// Row d of the physical gradient. `slopes` and `metric` are as for diffusion_of().
INLINE void slope_along(int d, T slopes[DIMS][VARS], const Metric* metric, T slope[VARS]) {
    FOR (v, VARS) {
        slope[v] = metric ? SPLAT(0) : slopes[d][v];
        if (metric)
            FOR (a, DIMS) slope[v] += metric->inv_jacobian * metric->areas[a][d] * slopes[a][v];
    }
}

INLINE void surroundings_of(const Flow* flow, T slopes[DIMS][VARS], const Metric* metric,
                            const Closure* closure, Surroundings* out) {
    out->mu = viscosity_of(flow, closure->mu);
    out->distance = closure->distance;
    FOR (i, CELL_ROWS) out->cell[i] = closure->cell[i];
    FOR (d, DIMS) {
        T slope[VARS];
        slope_along(d, slopes, metric, slope);
        out->density[d] = slope[0];
        primitive_slopes(flow, slope, out->velocity[d]);
        FOR (c, DIMS) out->velocity[d][c] *= flow->inv_rho;
        FOR (m, MODEL_VARS)
            out->variables[m][d] = flow->inv_rho * scalar_slope(flow, slope, MODEL(m));
    }
}

// `slopes` are derivatives along the reference axes or, if `metric` is null, the physical gradient.
// A null `closure` leaves out the subgrid and Reynolds stresses.
INLINE void diffusion_of(const Flow* flow, T slopes[DIMS][VARS], const Metric* metric, real mu,
                         const Closure* closure, Diffusion* out) {
    const T scale = metric ? metric->inv_jacobian : SPLAT(1);
    T nu = viscosity_of(flow, mu) * flow->inv_rho * scale;
    T dv[DIMS][DIMS + 1];  // The derivatives of the velocity, then of the internal energy.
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
    T conductivity = REAL(GAMMA / PRANDTL) * nu, diffusivities[SCALAR_ROOM];
    FOR (s, SCALARS) diffusivities[s] = MIXING[2 * s] * nu;
    if (VREMAN && closure) {
        const T eddy = closure->subgrid * vreman_rate(dv, flow->inv_rho * scale) * scale;
        nu += eddy;
        conductivity += REAL(GAMMA / SUBGRID_PRANDTL) * eddy;
        FOR (s, SCALARS) diffusivities[s] += MIXING[2 * s + 1] * eddy;
    }
    if (MODEL_VARS && closure) {
        Surroundings around;
        T modelled[MODEL_ROOM];
        surroundings_of(flow, slopes, metric, closure, &around);
        const T eddy = model_diffusion(flow, &around, modelled) * flow->inv_rho * scale;
        nu += eddy;
        conductivity += REAL(GAMMA / TURBULENT_PRANDTL) * eddy;
        FOR (s, PASSIVE_SCALARS) diffusivities[s] += MIXING[2 * s + 1] * eddy;
        FOR (m, MODEL_VARS) diffusivities[MODEL(m)] = modelled[m] * flow->inv_rho * scale;
    }
    FOR (s, SCALARS) {
        T along[DIMS];
        FOR (a, DIMS) along[a] = diffusivities[s] * scalar_slope(flow, slopes[a], s);
        FOR (d, DIMS) {
            out->mixing[s][d] = metric ? metric->areas[0][d] * along[0] : along[d];
            if (metric)
                FOR (a, DIMS - 1) out->mixing[s][d] += metric->areas[a + 1][d] * along[a + 1];
        }
    }
    FOR (d, DIMS) out->conduction[d] = conductivity * dv[d][DIMS];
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
    FOR (s, SCALARS) flux[SCALAR(s)] -= inner(diffusion->mixing[s], n);
}

INLINE void add_artificial_flux(const Flow* flow, T slopes[DIMS][VARS], const Metric* metric,
                                const Closure* closure, const T n[DIMS], T flux[VARS]) {
    if (SHOCK_VISCOSITY) {
        T gradient[DIMS][VARS];
        FOR (d, DIMS) slope_along(d, slopes, metric, gradient[d]);
        add_shock_flux(flow, gradient, closure, n, flux);
    }
    if (!ARTIFICIAL_VISCOSITY) return;
    FOR (a, DIMS) {
        const T along = metric ? metric->inv_jacobian * inner(metric->areas[a], n) : n[a];
        FOR (v, VARS) flux[v] -= closure->artificial * along * slopes[a][v];
    }
}
