// In a rotating frame the unknown is the absolute velocity, so the flux through a surface that
// moves with the mesh loses the state times the volume swept.
INLINE void subtract_swept(const T u[VARS], const T area[AREA_SIZE], T flux[VARS]) {
    if (ROTATING)
        FOR (v, VARS) flux[v] -= SWEEP(area) * u[v];
}

// Subtracts the inviscid flux of one state through an area.
INLINE void subtract_own_flux(const T u[VARS], const T n[AREA_SIZE], T flux[VARS]) {
    Flow flow;
    T own[VARS];
    flow_of(u, &flow);
    inviscid_flux(u, &flow, n, own);
    FOR (s, SCALARS) own[SCALAR(s)] = own[0] * flow.scalars[s];
    subtract_swept(u, n, own);
    FOR (v, VARS) flux[v] -= own[v];
}

// The flux at a point along each of DIMS directions, which may have any length. With a split form
// it is only the viscous flux. `slopes` and `metric` are as for diffusion_of().
INLINE void volume_flux(const T u[VARS], T slopes[DIMS][VARS], const Metric* metric,
                        const Closure* closure, T directions[DIMS][AREA_SIZE], T flux[DIMS][VARS]) {
    Flow flow;
    flow_of(u, &flow);
    Diffusion diffusion;
    if (VISCOUS) diffusion_of(&flow, slopes, metric, closure->mu, closure, &diffusion);
    if (SPLIT_FORM) {
        FOR (a, DIMS) {
            FOR (v, VARS) flux[a][v] = 0;
            if (VISCOUS) add_viscous_flux(&flow, &diffusion, directions[a], flux[a]);
            add_artificial_flux(&flow, slopes, metric, closure, directions[a], flux[a]);
        }
        return;
    }
    if (!VISCOUS) {
        FOR (a, DIMS) {
            inviscid_flux(u, &flow, directions[a], flux[a]);
            FOR (s, SCALARS) flux[a][SCALAR(s)] = flux[a][0] * flow.scalars[s];
            subtract_swept(u, directions[a], flux[a]);
        }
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
        FOR (s, SCALARS) tensor[SCALAR(s)][d] = u[d + 1] * flow.scalars[s] - diffusion.mixing[s][d];
    }
    FOR (a, DIMS) {
        FOR (v, VARS) flux[a][v] = inner(tensor[v], directions[a]);
        subtract_swept(u, directions[a], flux[a]);
        add_artificial_flux(&flow, slopes, metric, closure, directions[a], flux[a]);
    }
}

// Returns the length of `area`, and sets n to its unit vector.
INLINE T normalise(const T area[AREA_SIZE], T n[AREA_SIZE]) {
    const T square = inner(area, area), inverse = rsqrt(square);
    FOR (c, AREA_SIZE) n[c] = inverse * area[c];
    return square * inverse;
}

INLINE void add_face_diffusion(const T u[VARS], T slopes[DIMS][VARS], const Metric* metric,
                               const Closure* closure, const T n[DIMS], T flux[VARS]) {
    Flow flow;
    Diffusion diffusion;
    flow_of(u, &flow);
    diffusion_of(&flow, slopes, metric, closure->mu, closure, &diffusion);
    add_viscous_flux(&flow, &diffusion, n, flux);
    add_artificial_flux(&flow, slopes, metric, closure, n, flux);
}

// The mass flux carries each scalar from upwind, so a uniform one stays uniform (Larrouturou,
// J. Comput. Phys. 95, 1991).
INLINE void carry_scalars(const T left[VARS], const T right[VARS], T flux[VARS]) {
    FOR (s, SCALARS)
        flux[SCALAR(s)] = flux[0] * (flux[0] > 0 ? left[SCALAR(s)] * (REAL(1) / left[0])
                                                 : right[SCALAR(s)] * (REAL(1) / right[0]));
}

INLINE void chosen_flux(const T left[VARS], const T right[VARS], const T n[DIMS],
                        real sound_fraction, T flux[VARS]) {
    if (sound_fraction < 1)
        roe_flux(left, right, n, sound_fraction, flux);
    else
        riemann_flux(left, right, n, flux);
}

// The Riemann problem is solved in the frame of the face. `sound_fraction` is SOUND_FRACTION or, at
// an open boundary, 1: its ghost state is made of true sound waves, and slowed ones are unstable
// there.
INLINE void upwind_flux(const T left[VARS], const T right[VARS], const T n[AREA_SIZE],
                        real sound_fraction, T flux[VARS]) {
    if (ROTATING) {
        T l[VARS], r[VARS], forth[DIMS], back[DIMS];
        FOR (c, DIMS) forth[c] = SWEEP(n) * n[c];
        FOR (c, DIMS) back[c] = -forth[c];
        FOR (v, VARS) l[v] = left[v];
        FOR (v, VARS) r[v] = right[v];
        boost(back, l);
        boost(back, r);
        chosen_flux(l, r, n, sound_fraction, flux);
        boost(forth, flux);
    } else {
        chosen_flux(left, right, n, sound_fraction, flux);
    }
    carry_scalars(left, right, flux);
}

// The part of a face's flux that needs no gradient: the Riemann flux and the LDG penalty
// (Cockburn and Shu, SIAM J. Numer. Anal. 35, 1998).
INLINE void jump_flux(const T own[VARS], const T other[VARS], const T n[AREA_SIZE], T flux[VARS]) {
    upwind_flux(own, other, n, REAL(SOUND_FRACTION), flux);
    if (VISCOUS) add_penalty(own, other, flux);
}

// One side's share of the outward common flux: the jump flux plus its own viscous flux, weighted.
INLINE void face_flux(const T own[VARS], const T other[VARS], T slopes[DIMS][VARS],
                      const Metric* metric, const Closure* closure, const T area[AREA_SIZE],
                      T weight, T flux[VARS]) {
    T n[AREA_SIZE];
    const T scale = weight * normalise(area, n);
    jump_flux(own, other, n, flux);
    if (VISCOUS) add_face_diffusion(own, slopes, metric, closure, n, flux);
    FOR (v, VARS) flux[v] *= scale;
}
