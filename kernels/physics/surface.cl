// The common solution and the flux at any boundary. A file in kernels/boundary gives the ghost
// state, which the Riemann solver sees, and the type's row in src/physics/boundaries.cpp gives the
// `traits`. With OWN_FLUX, that file's own_flux() then adds to the flux of surface_flux(), or
// replaces it.

// The velocity of a wall's frame, times `sign`. Its normal part is the face's own speed, even in
// the fixed frame, so that no facet lets mass through.
INLINE void frame_velocity(const T* extras, const T n[AREA_SIZE], T sign, T velocity[DIMS]) {
    const T shortfall = SWEEP(n) - inner(extras, n);
    FOR (c, DIMS) velocity[c] = sign * (extras[c] + shortfall * n[c]);
}

// The flow for ghost_state(), which at a wall is relative to the wall's frame.
INLINE void flow_beside(int traits, const T u[VARS], const T* extras, const T n[AREA_SIZE],
                        Flow* flow) {
    T seen[VARS];
    FOR (v, VARS) seen[v] = u[v];
    if (ROTATING && !(traits & OPEN)) {
        T back[DIMS];
        frame_velocity(extras, n, SPLAT(-1), back);
        boost(back, seen);
    }
    flow_of(seen, flow);
}

// About the height of the first solution point above a wall, in an element of this thickness.
INLINE T wall_gap(T thickness) {
    return thickness * REAL(1.0 / ((ORDER + 1) * (ORDER + 1)));
}

// Follows ghost_state(): makes the velocity absolute again, and adds the scalars. An open boundary
// that is not an inlet prescribes its scalars only where the flow enters.
INLINE void complete_ghost(int traits, const T u[VARS], const T* extras, const T n[AREA_SIZE],
                           T thickness, real mu, T ghost[VARS]) {
    if (ROTATING && !(traits & OPEN)) {
        T forth[DIMS];
        frame_velocity(extras, n, SPLAT(1), forth);
        boost(forth, ghost);
    }
    Flow flow;
    flow_of(u, &flow);
    const T inflow = !(traits & OPEN) || traits & INLET
                         ? SPLAT(1)
                         : inflow_weight(&flow, n, SPLAT(traits & BLENDED ? BLENDING_MACH : 0));
    T modelled[MODEL_ROOM];
    if (MODEL_VARS && GIVES_SCALAR(traits, MODEL(0))) {
        Flow outside;
        FOR (s, SCALARS) ghost[SCALAR(s)] = SPLAT(0);
        flow_of(ghost, &outside);
        if (traits & OPEN)
            model_inflow(&outside, viscosity_of(&outside, mu), wall_gap(thickness),
                         &GIVEN_SCALAR(extras, MODEL(0)), modelled);
        else
            model_wall(&outside, viscosity_of(&outside, mu), wall_gap(thickness), SPLAT(0),
                       modelled);
    }
    FOR (s, SCALARS) {
        const T given = s < PASSIVE_SCALARS ? GIVEN_SCALAR(extras, s) : modelled[s == MODEL(1)];
        ghost[SCALAR(s)] =
            ghost[0] *
            (GIVES_SCALAR(traits, s) ? between(flow.scalars[s], given, inflow) : flow.scalars[s]);
    }
}

// At a modelled wall the common solution is midway to the ghost state, which this gives the
// turbulence model's values for the `stress` of the wall's law.
INLINE void impose_wall_function(const T u[VARS], const T stress[DIMS], T thickness, real mu,
                                 T ghost[VARS]) {
    Flow flow;
    T values[MODEL_ROOM];
    flow_of(u, &flow);
    model_wall(&flow, viscosity_of(&flow, mu), wall_gap(thickness),
               sqrt(sqrt(inner(stress, stress)) * flow.inv_rho), values);
    FOR (m, MODEL_VARS) ghost[SCALAR(MODEL(m))] = 2 * u[0] * values[m] - u[SCALAR(MODEL(m))];
}

// An open end or a slip wall has a ghost state as its common solution, and no viscous flux to
// match. That is unstable where diffusion outruns sound, so there the common solution becomes the
// trace. neumann_weight() gives the trace's weight, which falls to 0 at these Reynolds numbers,
// based on the speed of sound and the element's depth over (p + 1)^2. A slip wall doubles the jump,
// and so needs a higher limit.
#define OPEN_END_REYNOLDS 0.4
#define SLIP_WALL_REYNOLDS 1.6
#define HARMLESS_SMOOTHING 0.005

// `smoothing` is the element's least level of the shocks' viscosity, which outruns sound at any
// Reynolds number.
INLINE T neumann_weight(int traits, const T u[VARS], T element_depth, real mu, T smoothing) {
    if (!VISCOUS || traits & (NO_SLIP | MEAN_STATE)) return SPLAT(0);
    if (traits & COUPLED || (SHOCK_VISCOSITY && mu == 0)) return SPLAT(1);
    Flow flow;
    flow_of(u, &flow);
    const T diffusivity = viscosity_of(&flow, mu) * flow.inv_rho + REAL(MOST_ARTIFICIAL_VISCOSITY);
    const T reynolds = sqrt(sound_speed_squared(&flow)) * element_depth /
                       (REAL((ORDER + 1) * (ORDER + 1)) * diffusivity);
    const real limit = traits & OPEN ? REAL(OPEN_END_REYNOLDS) : REAL(SLIP_WALL_REYNOLDS);
    const T weight = 1 - ramp(reynolds, REAL(0.6) * limit, limit);
    if (!SHOCK_VISCOSITY || !(traits & OPEN) || traits & (INLET | INNER_GRADIENT)) return weight;
    return fmax(weight, ramp(smoothing, REAL(0), REAL(HARMLESS_SMOOTHING)));
}

// The common solution, on which the viscous flux is formed. `weight` is from neumann_weight().
INLINE void surface_state(int traits, const T u[VARS], const T ghost[VARS], T weight,
                          T surface[VARS]) {
    FOR (v, VARS) surface[v] = between(ghost[v], u[v], traits & MEAN_STATE ? SPLAT(0.5) : weight);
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

INLINE void remove_normal_mixing(int traits, const T u[VARS], const T n[DIMS],
                                 T gradient[DIMS][VARS]) {
    Flow flow;
    flow_of(u, &flow);
    FOR (s, SCALARS) {
        if (GIVES_SCALAR(traits, s)) continue;
        T slope[DIMS];
        FOR (d, DIMS) slope[d] = scalar_slope(&flow, gradient[d], s);
        const T normal = inner(slope, n);
        FOR (d, DIMS) gradient[d][SCALAR(s)] -= normal * n[d];
    }
}

// The primitive variables keep their gradients, so this changes only what artificial viscosity
// carries, which would otherwise take mass through the wall.
INLINE void remove_normal_density_slope(const T u[VARS], const T n[DIMS], T gradient[DIMS][VARS]) {
    T slope[DIMS];
    FOR (d, DIMS) slope[d] = gradient[d][0];
    const T normal = inner(slope, n) / u[0];
    FOR (d, DIMS)
        FOR (v, VARS) gradient[d][v] -= normal * n[d] * u[v];
}

// The inviscid flux through a wall or a symmetry plane. An isothermal wall's ghost state has
// another pressure, which would drive mass through the wall with any Riemann solver but Rusanov's.
// Only that solver keeps the pressure, which acts as PyFR's penalty on the temperature. The mass
// flux is only that of a prescribed normal velocity.
INLINE void wall_flux(const T u[VARS], const T ghost[VARS], const T n[AREA_SIZE], T flux[VARS]) {
    T mirror[VARS];
    FOR (v, VARS) mirror[v] = ghost[v];
    if (!RUSANOV)
        mirror[ENERGY] =
            u[ENERGY] + REAL(0.5) * (inner(ghost + 1, ghost + 1) - inner(u + 1, u + 1)) / u[0];
    upwind_flux(u, mirror, n, REAL(SOUND_FRACTION), flux);
    flux[0] = REAL(0.5) * (inner(u + 1, n) + inner(ghost + 1, n)) - u[0] * SWEEP(n);
    carry_scalars(u, ghost, flux);
}

// The outward flux along the unit normal n. `gradient` is modified. A side of an interface has only
// its own viscous flux.
INLINE void surface_flux(int traits, const T u[VARS], const T ghost[VARS], T weight,
                         T gradient[DIMS][VARS], const Closure* closure, const T n[AREA_SIZE],
                         T flux[VARS]) {
    if (traits & COUPLED) {
        FOR (v, VARS) flux[v] = SPLAT(0);
        if (VISCOUS && traits & MORTARED) add_face_diffusion(u, gradient, 0, closure, n, flux);
        return;
    }
    if (traits & OPEN) {
        upwind_flux(u, ghost, n, 1, flux);
    } else {
        wall_flux(u, ghost, n, flux);
    }
    if (!VISCOUS) return;
    T surface[VARS];
    surface_state(traits, u, ghost, weight, surface);
    if ((ARTIFICIAL_VISCOSITY || SHOCK_VISCOSITY) && traits & NO_SLIP)
        remove_normal_density_slope(surface, n, gradient);
    if (traits & ADIABATIC) remove_normal_heat_flux(surface, n, gradient);
    if (traits & NO_SLIP) remove_normal_mixing(traits, surface, n, gradient);
    if (traits & OPEN && traits & INNER_GRADIENT)
        FOR (d, DIMS)
            FOR (v, VARS) gradient[d][v] *= 1 - weight;
    if (traits & INNER_GRADIENT) add_face_diffusion(surface, gradient, 0, closure, n, flux);
    if (traits & OPEN) add_penalty(u, ghost, flux);
}

// The rest of the flux at a wall in a flow with a turbulence model. A penalty holds the trace to
// the wall's values, which speeds convergence at a leading edge. A modelled wall has no viscous
// flux of its own, but the turbulence model's variables still diffuse into it.
INLINE void add_turbulent_wall_flux(int traits, const T u[VARS], const T ghost[VARS], T thickness,
                                    T gradient[DIMS][VARS], const Closure* closure,
                                    const T n[AREA_SIZE], T flux[VARS]) {
    if (!MODEL_VARS || !(traits & (NO_SLIP | MODELLED))) return;
    T surface[VARS], diffused[VARS];
    Flow flow;
    surface_state(traits, u, ghost, SPLAT(0), surface);
    flow_of(surface, &flow);
    const T penalty = 2 * viscosity_of(&flow, closure->mu) * flow.inv_rho / wall_gap(thickness);
    if (traits & NO_SLIP) {
        FOR (c, DIMS) {
            const T traction = penalty * (u[c + 1] - surface[c + 1]);
            flux[c + 1] += traction;
            flux[ENERGY] += traction * flow.v[c];
        }
    }
    FOR (v, VARS) diffused[v] = SPLAT(0);
    if (traits & MODELLED) add_face_diffusion(surface, gradient, 0, closure, n, diffused);
    FOR (m, MODEL_VARS) {
        const int v = SCALAR(MODEL(m));
        flux[v] += diffused[v] + penalty * (u[v] - surface[v]);
    }
}
