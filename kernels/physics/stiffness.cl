// The rates that limit the time step at a point. Each is a sum over the reference axes, whose
// wavenumbers are k.
typedef struct {
    T waves;      // |v.k| + c|k|, with v relative to the mesh
    T penalty;    // 2 tau |k|
    T diffusion;  // The greatest diffusivity, times k.k
} Rates;

INLINE T eddy_viscosity(const T u[VARS], T gradient[DIMS][VARS], const Closure* closure) {
    Flow flow;
    flow_of(u, &flow);
    if (MODEL_VARS) {
        Surroundings around;
        T diffusivities[MODEL_ROOM];
        surroundings_of(&flow, gradient, 0, closure, &around);
        T most = model_diffusion(&flow, &around, diffusivities);
        FOR (m, MODEL_VARS) most = fmax(most, REAL(0.5) * diffusivities[m]);
        return most * flow.inv_rho;
    }
    T dv[DIMS][DIMS + 1];
    FOR (d, DIMS) primitive_slopes(&flow, gradient[d], dv[d]);
    return closure->subgrid * vreman_rate(dv, flow.inv_rho);
}

// How fast the turbulence model's source relaxes its own variables, by differences.
INLINE T model_reaction_rate(const T u[VARS], T gradient[DIMS][VARS], const Closure* closure) {
    Flow flow;
    Surroundings around;
    T scales[VARS], sources[MODEL_ROOM], moved[MODEL_ROOM], rate = SPLAT(0);
    flow_of(u, &flow);
    variable_scales(u, closure->mu, scales);
    surroundings_of(&flow, gradient, 0, closure, &around);
    model_source(&flow, &around, sources);
    FOR (m, MODEL_VARS) {
        Flow other = flow;
        const T change =
            REAL(1e-3) * fabs(u[SCALAR(MODEL(m))]) + REAL(1e-6) * scales[SCALAR(MODEL(m))];
        other.scalars[MODEL(m)] += change * flow.inv_rho;
        model_source(&other, &around, moved);
        rate = fmax(rate, fabs(moved[m] - sources[m]) / change);
    }
    return rate;
}

// An eddy viscosity grows with the gradient, so a disturbance meets up to twice its value.
INLINE void rates_of(const T u[VARS], const Metric* metric, real mu, T eddy, Rates* rates) {
    Flow flow;
    flow_of(u, &flow);
    T advection = SPLAT(0), sizes = SPLAT(0), squares = SPLAT(0);
    FOR (a, DIMS) {
        T k[AREA_SIZE];
        FOR (c, AREA_SIZE) k[c] = metric->inv_jacobian * metric->areas[a][c];
        advection += fabs(inner(flow.v, k) - SWEEP(k));
        sizes += sqrt(inner(k, k));
        squares += inner(k, k);
    }
    rates->waves = advection + sqrt(sound_speed_squared(&flow)) * sizes;
    rates->penalty = 2 * penalty_between(u, u) * sizes;
    real molecular = fmax(REAL(4.0 / 3), REAL(GAMMA / PRANDTL)),
         turbulent = fmax(REAL(8.0 / 3), REAL(GAMMA / SUBGRID_PRANDTL));
    FOR (s, SCALARS) {
        molecular = fmax(molecular, MIXING[2 * s]);
        turbulent = fmax(turbulent, MIXING[2 * s + 1]);
    }
    rates->diffusion = squares * (REAL(MOST_ARTIFICIAL_VISCOSITY) + turbulent * eddy +
                                  molecular * viscosity_of(&flow, mu) * flow.inv_rho);
}
