// Harten's entropy fix.
INLINE T smoothed_size(T speed) {
    const real width = REAL(0.001);
    return fabs(speed) < width ? (speed * speed + width * width) * (REAL(0.5) / width)
                               : fabs(speed);
}

// The damping of sound by Turkel's preconditioning (Guillard and Viozat, Comput. Fluids 28, 1999),
// which slows it to a `sound_fraction` of its speed, or more in a faster flow. Roe's own damps the
// normal velocity at the speed of sound, so its error in the pressure grows as 1/M. Returns the
// damping of the density, and sets that of the normal momentum.
INLINE T slowed_damping(const RoeAverage* mean, T dp, T dvn, real sound_fraction, T* of_momentum) {
    const T square = mean->sound * mean->sound, vn = mean->vn;
    const T slowing =
        fmin(inner(mean->v, mean->v) / square + sound_fraction * sound_fraction, SPLAT(1));
    const T drift = REAL(0.5) * (1 + slowing) * vn, lag = vn - drift;
    const T sound = sqrt(lag * lag + slowing * square);
    const T slow = smoothed_size(drift - sound), fast = smoothed_size(drift + sound);
    const T upwind = (fast - slow) / (2 * sound), even = REAL(0.5) * (fast + slow) - upwind * drift;
    *of_momentum = (even + upwind * vn) * mean->rho * dvn + upwind * dp;
    return (even / slowing + upwind * vn) * dp / square + upwind * mean->rho * dvn;
}

// Roe (J. Comput. Phys. 43, 1981). With a `sound_fraction` of 1 it is his own flux.
INLINE void roe_flux(const T ul[VARS], const T ur[VARS], const T n[DIMS], real sound_fraction,
                     T flux[VARS]) {
    Flow l, r;
    flow_of(ul, &l);
    flow_of(ur, &r);
    RoeAverage mean;
    roe_average(&l, &r, n, &mean);
    const T dvn = inner(mean.dv, n), inv_sound = REAL(1) / mean.sound;
    const T compression = (r.p - l.p) * inv_sound * inv_sound, impulse = mean.rho * dvn * inv_sound;

    // Each wave's strength times the magnitude of its speed.
    const T slow = REAL(0.5) * (compression - impulse) * smoothed_size(mean.vn - mean.sound);
    const T fast = REAL(0.5) * (compression + impulse) * smoothed_size(mean.vn + mean.sound);
    const T entropy = (r.rho - l.rho - compression) * fabs(mean.vn);
    const T shear = mean.rho * fabs(mean.vn);
    T acoustic = slow + fast, along_normal = (fast - slow) * mean.sound - shear * dvn;
    if (sound_fraction < 1) {
        acoustic = slowed_damping(&mean, r.p - l.p, dvn, sound_fraction, &along_normal);
        along_normal -= shear * dvn;
    }

    T damping[VARS], fr[VARS];
    damping[0] = acoustic + entropy;
    FOR (c, DIMS)
        damping[c + 1] = damping[0] * mean.v[c] + along_normal * n[c] + shear * mean.dv[c];
    damping[ENERGY] = acoustic * mean.enthalpy + along_normal * mean.vn +
                      REAL(0.5) * entropy * inner(mean.v, mean.v) + shear * inner(mean.v, mean.dv);

    inviscid_flux(ul, &l, n, flux);
    inviscid_flux(ur, &r, n, fr);
    FOR (v, FLOW_VARS) flux[v] = REAL(0.5) * (flux[v] + fr[v] - damping[v]);
}
