// What all boundaries share. A file in kernels/boundary gives the outer state, which the Riemann
// solver sees; the type's row in src/physics/boundaries.cpp gives the `traits`.

// The common solution, on which the viscous flux is formed.
INLINE void surface_state(int traits, const T u[VARS], const T outer[VARS], T surface[VARS]) {
    FOR (v, VARS) surface[v] = traits & MIRROR ? REAL(0.5) * (u[v] + outer[v]) : outer[v];
    if (!(traits & NO_SLIP)) return;
    // The outer velocity mirrors the inner one about the wall's.
    Flow flow;
    flow_of(outer, &flow);
    FOR (c, DIMS) flow.v[c] = REAL(0.5) * (u[c + 1] + outer[c + 1]) * flow.inv_rho;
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

// In the mean of the viscous flux and its mirror image, only the normal stress is left.
INLINE void add_mirrored_diffusion(const T u[VARS], T gradient[DIMS][VARS], const Closure* closure,
                                   const T n[DIMS], T flux[VARS]) {
    T viscous[VARS];
    FOR (v, VARS) viscous[v] = SPLAT(0);
    add_face_diffusion(u, gradient, 0, closure, n, viscous);
    const T normal = inner(viscous + 1, n);
    FOR (c, DIMS) flux[c + 1] += normal * n[c];
}

// The flux out along the unit normal n. It changes `gradient`.
INLINE void surface_flux(int traits, const T u[VARS], const T outer[VARS], T gradient[DIMS][VARS],
                         const Closure* closure, const T n[DIMS], T flux[VARS]) {
    riemann_flux(u, outer, n, flux);
    if (!VISCOUS) return;
    T surface[VARS];
    surface_state(traits, u, outer, surface);
    if (traits & ADIABATIC) remove_normal_heat_flux(surface, n, gradient);
    if (traits & MIRROR) {
        add_mirrored_diffusion(u, gradient, closure, n, flux);
    } else if (traits & INNER_GRADIENT) {
        add_face_diffusion(surface, gradient, 0, closure, n, flux);
    }
    if (traits & OPEN)
        FOR (v, VARS) flux[v] += REAL(LDG_TAU) * (u[v] - outer[v]);
}
