// No turbulence model.
INLINE T model_diffusion(const Flow* flow, const Surroundings* around,
                         T diffusivities[MODEL_ROOM]) {
    return SPLAT(0);
}
INLINE void model_source(const Flow* flow, const Surroundings* around, T sources[MODEL_ROOM]) {}
INLINE void model_inflow(const Flow* flow, T mu, T gap, const T given[MODEL_ROOM],
                         T values[MODEL_ROOM]) {}
INLINE void model_wall(const Flow* flow, T mu, T gap, T friction_velocity, T values[MODEL_ROOM]) {}
