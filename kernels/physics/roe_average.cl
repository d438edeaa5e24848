// Roe's average of two states (J. Comput. Phys. 43, 1981), with its speeds along a unit normal.
typedef struct {
    T rho, v[DIMS], enthalpy, vn, sound, dv[DIMS];
} RoeAverage;

INLINE T enthalpy_of(const Flow* flow) {
    return (flow->energy + flow->p) * flow->inv_rho;
}

INLINE void roe_average(const Flow* l, const Flow* r, const T n[DIMS], RoeAverage* mean) {
    const T ratio = sqrt(r->rho * l->inv_rho);
    const T wl = REAL(1) / (REAL(1) + ratio), wr = ratio * wl;
    mean->rho = ratio * l->rho;
    FOR (c, DIMS) {
        mean->v[c] = wl * l->v[c] + wr * r->v[c];
        mean->dv[c] = r->v[c] - l->v[c];
    }
    mean->enthalpy = wl * enthalpy_of(l) + wr * enthalpy_of(r);
    mean->vn = inner(mean->v, n);
    // Written as a sum of positive terms, since enthalpy minus kinetic energy cancels near a
    // vacuum.
    mean->sound = sqrt(wl * sound_speed_squared(l) + wr * sound_speed_squared(r) +
                       REAL((GAMMA - 1) / 2) * wl * wr * inner(mean->dv, mean->dv));
}

// Einfeldt's bounds on the wave speeds (SIAM J. Numer. Anal. 25, 1988).
INLINE void wave_bounds(const Flow* l, const Flow* r, const T n[DIMS], T* slowest, T* fastest) {
    RoeAverage mean;
    roe_average(l, r, n, &mean);
    *slowest = fmin(mean.vn - mean.sound, inner(l->v, n) - sqrt(sound_speed_squared(l)));
    *fastest = fmax(mean.vn + mean.sound, inner(r->v, n) + sqrt(sound_speed_squared(r)));
}
