// What all boundaries share. A file in kernels/boundary gives the ghost state, which the Riemann
// solver sees, and the type's row in src/physics/boundaries.cpp gives the `traits`. With OWN_FLUX,
// that file's own_flux() then adds to the flux of surface_flux(), or replaces it.

// The common solution, on which the viscous flux is formed.
INLINE void surface_state(int traits, const T u[VARS], const T ghost[VARS], T surface[VARS]) {
    FOR (v, VARS) surface[v] = traits & MEAN_STATE ? REAL(0.5) * (u[v] + ghost[v]) : ghost[v];
    if (!(traits & NO_SLIP)) return;
    // The ghost velocity mirrors the inner one about the wall's.
    Flow flow;
    flow_of(ghost, &flow);
    FOR (c, DIMS) flow.v[c] = REAL(0.5) * (u[c + 1] + ghost[c + 1]) * flow.inv_rho;
    state_of(flow.rho, flow.v, flow.p, surface);
}

INLINE void remove_normal_heat_flux(const T u[VARS], const T n[DIMS], T gradient[DIMS][VARS]) {
    Flow flow;
    flow_of(u, &flow);
    T energy_slope[DIMS], velocity_slope[DIMS];
    FOR (d, DIMS) energy_slope[d] = primitive_slopes(&flow, gradient[d], velocity_slope);
    const T normal = inner(energy_slope, n);
    FOR (d, DIMS) gradient[d][ENERGY] -= normal * n[d];
}

// The flux out along the unit normal n. It changes `gradient`.
INLINE void surface_flux(int traits, const T u[VARS], const T ghost[VARS], T gradient[DIMS][VARS],
                         const Closure* closure, const T n[DIMS], T flux[VARS]) {
    riemann_flux(u, ghost, n, flux);
    if (!VISCOUS) return;
    T surface[VARS];
    surface_state(traits, u, ghost, surface);
    if (traits & ADIABATIC) remove_normal_heat_flux(surface, n, gradient);
    if (traits & INNER_GRADIENT) add_face_diffusion(surface, gradient, 0, closure, n, flux);
    if (traits & OPEN)
        FOR (v, VARS) flux[v] += REAL(LDG_TAU) * (u[v] - ghost[v]);
}
