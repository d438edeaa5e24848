// The whole flux at a point, along each of DIMS directions of any length.
INLINE void volume_flux(const T u[VARS], T gradient[DIMS][VARS], T directions[DIMS][DIMS],
                        T flux[DIMS][VARS]) {
    Flow flow;
    Diffusion diffusion;
    flow_of(u, &flow);
    if (VISCOUS) diffusion_of(&flow, gradient, &diffusion);
    FOR (a, DIMS) {
        inviscid_flux(u, &flow, directions[a], flux[a]);
        if (VISCOUS) add_viscous_flux(&flow, &diffusion, directions[a], flux[a]);
    }
}

// Returns the length of `area`, and makes n its direction.
INLINE T normalise(const T area[DIMS], T n[DIMS]) {
    const T square = inner(area, area), inverse = rsqrt(square);
    FOR (c, DIMS) n[c] = inverse * area[c];
    return square * inverse;
}

INLINE void add_face_diffusion(const T u[VARS], T gradient[DIMS][VARS], const T n[DIMS],
                               T flux[VARS]) {
    Flow flow;
    Diffusion diffusion;
    flow_of(u, &flow);
    diffusion_of(&flow, gradient, &diffusion);
    add_viscous_flux(&flow, &diffusion, n, flux);
}

// One side's share of the flux out through a face: the Riemann flux, its own viscous flux, and
// the LDG penalty (Cockburn and Shu, SIAM J. Numer. Anal. 35, 1998).
INLINE void face_flux(const T own[VARS], const T other[VARS], T gradient[DIMS][VARS],
                      const T area[DIMS], T weight, T flux[VARS]) {
    T n[DIMS];
    const T scale = weight * normalise(area, n);
    riemann_flux(own, other, n, flux);
    if (VISCOUS) {
        add_face_diffusion(own, gradient, n, flux);
        FOR (v, VARS) flux[v] += REAL(LDG_TAU) * (own[v] - other[v]);
    }
    FOR (v, VARS) flux[v] *= scale;
}
