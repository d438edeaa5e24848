// The flux at a point along each of DIMS directions, which may have any length. With a split form
// it is only the viscous flux. `slopes` and `metric` are as for diffusion_of().
INLINE void volume_flux(const T u[VARS], T slopes[DIMS][VARS], const Metric* metric,
                        const Closure* closure, T directions[DIMS][DIMS], T flux[DIMS][VARS]) {
    Flow flow;
    flow_of(u, &flow);
    Diffusion diffusion;
    if (VISCOUS) diffusion_of(&flow, slopes, metric, closure, &diffusion);
    if (SPLIT_FORM) {
        FOR (a, DIMS) {
            FOR (v, VARS) flux[a][v] = 0;
            if (VISCOUS) add_viscous_flux(&flow, &diffusion, directions[a], flux[a]);
            add_artificial_flux(slopes, metric, closure, directions[a], flux[a]);
        }
        return;
    }
    if (!VISCOUS) {
        FOR (a, DIMS) inviscid_flux(u, &flow, directions[a], flux[a]);
        return;
    }
    // The momentum flux is symmetric, so forming the whole flux tensor first saves work.
    T tensor[VARS][DIMS];
    FOR (d, DIMS) {
        tensor[0][d] = u[d + 1];
        FOR (c, DIMS) {
            const int low = c < d ? c : d, high = c + d - low;
            tensor[c + 1][d] = u[low + 1] * flow.v[high] - (c == d ? diffusion.stress[d][d] - flow.p
                                                                   : diffusion.stress[low][high]);
        }
        tensor[ENERGY][d] = (u[ENERGY] + flow.p) * flow.v[d] - diffusion.conduction[d];
        FOR (c, DIMS) tensor[ENERGY][d] -= flow.v[c] * diffusion.stress[d][c];
    }
    FOR (a, DIMS) {
        FOR (v, VARS) flux[a][v] = inner(tensor[v], directions[a]);
        add_artificial_flux(slopes, metric, closure, directions[a], flux[a]);
    }
}

// Returns the length of `area`, and sets n to its unit vector.
INLINE T normalise(const T area[DIMS], T n[DIMS]) {
    const T square = inner(area, area), inverse = rsqrt(square);
    FOR (c, DIMS) n[c] = inverse * area[c];
    return square * inverse;
}

INLINE void add_face_diffusion(const T u[VARS], T slopes[DIMS][VARS], const Metric* metric,
                               const Closure* closure, const T n[DIMS], T flux[VARS]) {
    Flow flow;
    Diffusion diffusion;
    flow_of(u, &flow);
    diffusion_of(&flow, slopes, metric, closure, &diffusion);
    add_viscous_flux(&flow, &diffusion, n, flux);
    add_artificial_flux(slopes, metric, closure, n, flux);
}

// The part of a face's flux that needs no gradient: the Riemann flux and the LDG penalty
// (Cockburn and Shu, SIAM J. Numer. Anal. 35, 1998).
INLINE void jump_flux(const T own[VARS], const T other[VARS], const T n[DIMS], T flux[VARS]) {
    riemann_flux(own, other, n, flux);
    if (VISCOUS)
        FOR (v, VARS) flux[v] += REAL(LDG_TAU) * (own[v] - other[v]);
}

// One side's share of the outward common flux: the jump flux plus its own viscous flux, weighted.
INLINE void face_flux(const T own[VARS], const T other[VARS], T slopes[DIMS][VARS],
                      const Metric* metric, const Closure* closure, const T area[DIMS], T weight,
                      T flux[VARS]) {
    T n[DIMS];
    const T scale = weight * normalise(area, n);
    jump_flux(own, other, n, flux);
    if (VISCOUS) add_face_diffusion(own, slopes, metric, closure, n, flux);
    FOR (v, VARS) flux[v] *= scale;
}
