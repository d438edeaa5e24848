// The negative Spalart-Allmaras model (Allmaras, Johnson and Spalart, ICCFD7-1902, 2012). Its
// variable is nu~, which decays harmlessly wherever it is below zero.
#define SA_CB1 0.1355
#define SA_CB2 0.622
#define SA_SIGMA (2.0 / 3)
#define SA_KAPPA_SQUARED (0.41 * 0.41)
#define SA_CW1 (SA_CB1 / SA_KAPPA_SQUARED + (1 + SA_CB2) / SA_SIGMA)
#define SA_CV1_CUBED (7.1 * 7.1 * 7.1)
#define SA_CT3 1.2

INLINE T sa_chi(const Flow* flow, const Surroundings* around) {
    return flow->rho * flow->scalars[MODEL(0)] / around->mu;
}

INLINE T sa_fv1(T chi) {
    const T cube = chi > 0 ? chi * chi * chi : SPLAT(0);
    return cube / (cube + REAL(SA_CV1_CUBED));
}

INLINE T model_diffusion(const Flow* flow, const Surroundings* around,
                         T diffusivities[MODEL_ROOM]) {
    const T chi = sa_chi(flow, around), cube = chi < 0 ? chi * chi * chi : SPLAT(0);
    diffusivities[0] = REAL(1 / SA_SIGMA) * around->mu * (1 + chi * (16 + cube) / (16 - cube));
    return around->mu * chi * sa_fv1(chi);
}

INLINE T sa_fv2(T chi) {
    return 1 - chi / (1 + chi * sa_fv1(chi));
}

INLINE T sa_ft2(T chi) {
    return REAL(SA_CT3) * exp(REAL(-0.5) * fmin(chi * chi, SPLAT(100)));
}

// The length that stands for the distance to a wall, where eddies are resolved.
INLINE T sa_detached_length(const Flow* flow, const Surroundings* around, T chi) {
    const T fv1 = sa_fv1(chi), ft2 = sa_ft2(chi), damped = fv1 * (1 - ft2);
    const T full = 1 - REAL(SA_CB1 / (SA_CW1 * SA_KAPPA_SQUARED * 0.424)) *
                           (ft2 + (1 - ft2) * sa_fv2(fmax(chi, SPLAT(0))));
    const T correction = 100 * damped > full ? sqrt(full / damped) : SPLAT(10);
    return detached_length(around, around->distance, around->mu * flow->inv_rho * (1 + chi * fv1),
                           correction);
}

// Production less destruction, over nu~, where that is positive. `near` is nu~ over d^2.
INLINE T sa_growth(T chi, T vorticity, T near) {
    const T excess = REAL(1 / SA_KAPPA_SQUARED) * near * sa_fv2(chi);
    const T modified =
        vorticity + (excess < REAL(-0.7) * vorticity
                         ? vorticity * (REAL(0.49) * vorticity + REAL(0.9) * excess) /
                               (REAL(-0.5) * vorticity - excess)
                         : excess);
    const T length = REAL(1 / SA_KAPPA_SQUARED) * near;
    const T r = length < 10 * modified ? length / modified : SPLAT(10);
    const T r3 = r * r * r, g = r + REAL(0.3) * (r3 * r3 - r), g3 = g * g * g;
    const T fw = g * sqrt(cbrt(65 / (g3 * g3 + 64)));
    const T ft2 = sa_ft2(chi);
    return REAL(SA_CB1) * (1 - ft2) * modified -
           (REAL(SA_CW1) * fw - REAL(SA_CB1 / SA_KAPPA_SQUARED) * ft2) * near;
}

INLINE void model_source(const Flow* flow, const Surroundings* around, T sources[MODEL_ROOM]) {
    const T nu = flow->scalars[MODEL(0)], chi = sa_chi(flow, around);
    const T vorticity = sqrt(squared_rate(around, -1));
    const T length = DETACHED ? sa_detached_length(flow, around, chi) : around->distance;
    const T near = nu / (length * length);
    const T growth = nu < 0 ? REAL(SA_CB1 * (1 - SA_CT3)) * vorticity + REAL(SA_CW1) * near
                            : sa_growth(chi, vorticity, near);
    T diffusivities[MODEL_ROOM];
    model_diffusion(flow, around, diffusivities);
    const T* slope = around->variables[0];
    sources[0] = flow->rho * (growth * nu + REAL(SA_CB2 / SA_SIGMA) * inner(slope, slope)) -
                 diffusivities[0] * flow->inv_rho * inner(around->density, slope);
}

// Solves chi fv1(chi) = ratio by Newton's method, from above. By default chi is 3.
INLINE void model_inflow(const Flow* flow, T mu, T gap, const T given[MODEL_ROOM],
                         T values[MODEL_ROOM]) {
    const T ratio = given[0] > 0 ? given[0] : SPLAT(1);
    T chi = ratio + sqrt(sqrt(REAL(SA_CV1_CUBED) * ratio));
    FOR (iteration, 5)
        chi -= (chi * chi * chi * (chi - ratio) - REAL(SA_CV1_CUBED) * ratio) /
               (chi * chi * (4 * chi - 3 * ratio));
    values[0] = mu * flow->inv_rho * (given[0] > 0 ? chi : given[0] < 0 ? SPLAT(3) : SPLAT(0));
}

// nu~ rises linearly from the wall through the sublayer and the log layer alike.
INLINE void model_wall(const Flow* flow, T mu, T gap, T friction_velocity, T values[MODEL_ROOM]) {
    values[0] = SPLAT(0);
}
