// The equilibrium wall model. The flow slips along a modelled wall, and laws of the wall give the
// fluxes through it from a sample of the flow at some height.

// The indices of the laws' results at a point. WALL_STRESS acts on the wall, and WALL_WORK is its
// power. The heat flux into the wall is CONDUCTANCE times the excess of RECOVERY over the wall's cp
// T. The scalars' fluxes into the wall come last.
#define WALL_STRESS 0
#define WALL_WORK DIMS
#define CONDUCTANCE (DIMS + 1)
#define RECOVERY (DIMS + 2)
#define SCALAR_FLUX(s) (DIMS + 3 + (s))
#define LAW_VALUES SCALAR_FLUX(SCALARS)

// Reichardt's profile (ZAMM 31, 1951), fitted to the log law u+ = ln(y+)/0.41 + 5.2.
#define KARMAN REAL(0.41)
#define BUFFER_RISE REAL(7.3746)

INLINE T u_plus_at(T y, T* slope) {
    const T slow = expm1(y * REAL(-1.0 / 11)), fast = exp(y * REAL(-1.0 / 3));
    *slope = 1 / (1 + KARMAN * y) + BUFFER_RISE / 11 * (slow + 1 - fast + y * fast * REAL(1.0 / 3));
    return log1p(KARMAN * y) * (1 / KARMAN) - BUFFER_RISE * (slow + y * fast * REAL(1.0 / 11));
}

// Solves y+ u+(y+) = Re by Newton's method, from the power law of Werner and Wengle.
INLINE T y_plus_at(T reynolds) {
    T y = fmax(sqrt(reynolds), exp(REAL(0.875) * log(reynolds * REAL(1 / 8.3))));
    FOR (iteration, 4) {
        T slope;
        const T u = u_plus_at(y, &slope);
        y -= (y * u - reynolds) / (u + y * slope);
    }
    return y;
}

// Kader's profile of temperature or concentration (Int. J. Heat Mass Transfer 24, 1981). Returns
// y+/T+, and sets the weight of its conductive sublayer.
INLINE T kader_ratio(T y, real prandtl, T* sublayer) {
    const T peclet = prandtl * y, square = peclet * peclet;
    const T blend = REAL(0.01) * square * square / (1 + 5 * prandtl * prandtl * peclet);
    const real root = REAL(3.85) * cbrt(prandtl) - REAL(1.3);
    const T log_layer = REAL(2.12) * log(prandtl * (1 + y)) + root * root;
    *sublayer = exp(-blend);
    return y / (peclet * *sublayer + log_layer * exp(-1 / fmax(blend, REAL(1e-3))));
}

// `wall` is the common solution of a no-slip wall beside `sample`. The fluid's properties are taken
// at the mean of their temperatures. Returns the sample's y+.
INLINE T apply_wall_laws(const T sample[VARS], const T wall[VARS], const T n[DIMS], T height,
                         real mu, T law[LAW_VALUES]) {
    Flow above, at_wall, film;
    flow_of(sample, &above);
    flow_of(wall, &at_wall);
    film.p = above.p;
    film.inv_rho = REAL(0.5) * (above.inv_rho + at_wall.inv_rho * at_wall.p / above.p);
    T slip[DIMS];
    FOR (c, DIMS) slip[c] = above.v[c] - at_wall.v[c];
    const T normal = inner(slip, n);
    FOR (c, DIMS) slip[c] -= normal * n[c];

    const T laminar = viscosity_of(&film, mu) / height, square = inner(slip, slip);
    const T reynolds = fmax(sqrt(square) / (film.inv_rho * laminar), REAL(1e-12));
    const T y = y_plus_at(reynolds);
    FOR (c, DIMS) law[WALL_STRESS + c] = laminar * (y * y / reynolds) * slip[c];
    law[WALL_WORK] = inner(law + WALL_STRESS, at_wall.v);

    // The recovery factor is Pr in Couette flow, and its cube root in a turbulent layer.
    T sublayer;
    law[CONDUCTANCE] = laminar * kader_ratio(y, REAL(PRANDTL), &sublayer);
    const T factor = sublayer * REAL(PRANDTL) + (1 - sublayer) * cbrt(REAL(PRANDTL));
    law[RECOVERY] =
        REAL(GAMMA / (GAMMA - 1)) * above.p * above.inv_rho + REAL(0.5) * factor * square;
    FOR (s, SCALARS)
        law[SCALAR_FLUX(s)] = s >= PASSIVE_SCALARS
                                  ? SPLAT(0)
                                  : laminar * kader_ratio(y, 1 / MIXING[2 * s], &sublayer) *
                                        (above.scalars[s] - at_wall.scalars[s]);
    return y;
}

// Turns a no-slip wall's ghost state into one that mirrors the normal velocity alone.
INLINE void let_slip(const T u[VARS], const T n[DIMS], T ghost[VARS]) {
    const T change = (inner(ghost + 1, n) - inner(u + 1, n)) / u[0];
    T velocity[DIMS];
    FOR (c, DIMS) velocity[c] = change * n[c];
    FOR (v, VARS) ghost[v] = u[v];
    boost(velocity, ghost);
}

// `heat` is the flux into the fluid, from the wall's own modelled_heat().
INLINE void add_modelled_flux(const T law[LAW_VALUES], T heat, T flux[VARS]) {
    FOR (c, DIMS) flux[c + 1] += law[WALL_STRESS + c];
    flux[ENERGY] += law[WALL_WORK] - heat;
    FOR (s, SCALARS) flux[SCALAR(s)] += law[SCALAR_FLUX(s)];
}
