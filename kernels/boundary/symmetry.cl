// A symmetry plane: the ghost state is the interior state's mirror image.
INLINE void ghost_state(const Flow* flow, const T n[DIMS], const T* given, T ghost[VARS]) {
    const T vn = inner(flow->v, n);
    T v[DIMS];
    FOR (c, DIMS) v[c] = flow->v[c] - REAL(2) * vn * n[c];
    state_of(flow->rho, v, flow->p, ghost);
}

// In the mean of the viscous flux and its mirror image, only the normal stress is left.
INLINE void own_flux(const T u[VARS], const T ghost[VARS], T gradient[DIMS][VARS],
                     const Closure* closure, const T n[AREA_SIZE], const T* given, T flux[VARS]) {
    if (!VISCOUS) return;
    T viscous[VARS];
    FOR (v, VARS) viscous[v] = SPLAT(0);
    add_face_diffusion(u, gradient, 0, closure, n, viscous);
    const T normal = inner(viscous + 1, n);
    FOR (c, DIMS) flux[c + 1] += normal * n[c];
    if (ROTATING) flux[ENERGY] += normal * SWEEP(n);
    add_penalty(u, ghost, flux);
}
