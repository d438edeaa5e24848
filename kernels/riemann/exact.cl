// Godunov's flux, from the exact solution of the Riemann problem, vacuum included
// (Toro, Riemann Solvers and Numerical Methods for Fluid Dynamics, chapter 4).
#define SOUND_EXPONENT ((GAMMA - 1) / (2 * GAMMA))
#define SHOCK_RATIO ((GAMMA - 1) / (GAMMA + 1))

// The drop in velocity, toward the contact, across a shock or a rarefaction that ends at pressure
// p. `slope` receives its derivative with respect to p.
INLINE T velocity_drop(const Flow* side, T sound, T p, T* slope) {
    const T inv_mass =
        rsqrt(REAL((GAMMA + 1) / 2) * (p + REAL(SHOCK_RATIO) * side->p)) * sqrt(side->inv_rho);
    const T shock = (p - side->p) * inv_mass;
    const T sound_ratio = pow(p / side->p, SPLAT(SOUND_EXPONENT));
    *slope = p > side->p ? inv_mass - REAL(0.5) * shock / (p + REAL(SHOCK_RATIO) * side->p)
                         : sound * sound_ratio / (REAL(GAMMA) * p);
    return p > side->p ? shock : REAL(2 / (GAMMA - 1)) * sound * (sound_ratio - REAL(1));
}

INLINE T star_pressure(const Flow* l, const Flow* r, T cl, T cr, T separation) {
    // The first guess is exact when both waves are rarefactions, and otherwise too high.
    const T least = fmin(l->p, r->p);
    const T spare = fmax(cl + cr - REAL((GAMMA - 1) / 2) * separation, SPLAT(0));
    const T ratio = spare / (cl * pow(least / l->p, SPLAT(SOUND_EXPONENT)) +
                             cr * pow(least / r->p, SPLAT(SOUND_EXPONENT)));
    const T too_high = REAL(2) * fmax(l->p, r->p) +
                       REAL(2 * GAMMA) * fmax(l->rho, r->rho) * separation * separation;
    T p = fmin(least * pow(ratio, SPLAT(1 / SOUND_EXPONENT)), too_high);

    // Newton's method. Each lane stops separately, so its result does not depend on the others.
    const real tolerance = sizeof(real) == 4 ? REAL(1e-4) : REAL(1e-8);
    T change = ratio > 1 ? SPLAT(1) : SPLAT(0);
    for (int iteration = 0; iteration < 40 && ANY(change > tolerance); ++iteration) {
        T slope_l, slope_r;
        const T miss =
            velocity_drop(l, cl, p, &slope_l) + velocity_drop(r, cr, p, &slope_r) + separation;
        const T next = change > tolerance ? fmax(p - miss / (slope_l + slope_r), least) : p;
        change = change > tolerance ? fabs(next - p) / next : change;
        p = next;
    }
    return p;
}

INLINE void riemann_flux(const T ul[VARS], const T ur[VARS], const T n[DIMS], T flux[VARS]) {
    Flow l, r;
    flow_of(ul, &l);
    flow_of(ur, &r);
    const T cl = sqrt(sound_speed_squared(&l)), cr = sqrt(sound_speed_squared(&r));
    const T vl = inner(l.v, n), vr = inner(r.v, n);
    const T p_star = star_pressure(&l, &r, cl, cr, vr - vl);
    T unused;
    const T star_l = vl - velocity_drop(&l, cl, p_star, &unused),
            star_r = vr + velocity_drop(&r, cr, p_star, &unused);

    // Mirror the problem, if need be, so that the face is left of the contact. The two star
    // velocities differ only when a vacuum opens between them.
    const T contact = REAL(0.5) * (star_l + star_r);
    const T side = contact >= 0 ? SPLAT(1) : SPLAT(-1);
    const T rho = side > 0 ? l.rho : r.rho, p = side > 0 ? l.p : r.p, sound = side > 0 ? cl : cr;
    const T vn = side > 0 ? vl : -vr, v_star = p_star > 0 ? side * contact
                                               : side > 0 ? star_l
                                                          : -star_r;

    const T rise = p_star / p, sound_star = sound * pow(rise, SPLAT(SOUND_EXPONENT));
    const T front = vn - sound * sqrt(REAL((GAMMA + 1) / (2 * GAMMA)) * fmax(rise, SPLAT(1)) +
                                      REAL(SOUND_EXPONENT));
    const T in_fan = rise <= 1 && v_star > sound_star ? SPLAT(1) : SPLAT(0);
    const T sound_here =
        in_fan > 0 ? fmax(REAL(2 / (GAMMA + 1)) * sound + REAL(SHOCK_RATIO) * vn, SPLAT(0))
                   : sound_star;
    const T density_ratio = rise > 1
                                ? (rise + REAL(SHOCK_RATIO)) / (REAL(SHOCK_RATIO) * rise + REAL(1))
                                : pow(sound_here / sound, SPLAT(2 / (GAMMA - 1)));

    Flow here;
    here.rho = front >= 0 ? rho : rho * density_ratio;
    here.p = front >= 0   ? p
             : in_fan > 0 ? REAL(1 / GAMMA) * here.rho * sound_here * sound_here
                          : p_star;
    const T gain = front >= 0 ? SPLAT(0) : side * ((in_fan > 0 ? sound_here : v_star) - vn);
    FOR (c, DIMS) here.v[c] = (side > 0 ? l.v[c] : r.v[c]) + gain * n[c];
    T u[VARS];
    state_of(here.rho, here.v, here.p, u);
    inviscid_flux(u, &here, n, flux);
}
