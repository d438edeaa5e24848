// Menter's SST model of 2003 (Menter, Kuntz and Langtry), without k in the stress. Its variables
// are k and the logarithm of omega, which keeps omega positive and a polynomial can follow to the
// wall (Bassi and others, Comput. Fluids 34, 2005).
#define SST_BETA_STAR 0.09
#define SST_BETA_1 0.075
#define SST_BETA_2 0.0828
#define SST_A1 0.31
#define SST_SIGMA_OMEGA_2 0.856
// k may fall below zero where it is not resolved. The model then sees a small positive value, at
// about this viscosity ratio, so that production can start again.
#define SST_LEAST_RATIO 1e-3

// `size` is the magnitude of k, `limit` is k over the kinematic eddy viscosity, and `cross` the
// cross-diffusion of ln(omega).
typedef struct {
    T k, size, omega, strain_squared, cross, f1, limit;
} SstTerms;

INLINE T sst_blend(const SstTerms* terms, real inner_value, real outer_value) {
    return outer_value + terms->f1 * (inner_value - outer_value);
}

INLINE T sst_tanh(T x) {
    const T decay = exp(-2 * fmin(x, SPLAT(20)));
    return (1 - decay) / (1 + decay);
}

INLINE void sst_terms(const Flow* flow, const Surroundings* around, SstTerms* out) {
    const T nu = around->mu * flow->inv_rho, omega = exp(flow->scalars[MODEL(1)]);
    const T least = REAL(SST_LEAST_RATIO) * nu * omega, ratio = flow->scalars[MODEL(0)] / least;
    const T root = sqrt(ratio * ratio + 1), sum = fabs(ratio) + root;
    const T k = REAL(0.5) * least * (ratio > 0 ? sum : 1 / sum);
    const T cross = REAL(2 * SST_SIGMA_OMEGA_2) * inner(around->variables[0], around->variables[1]);
    const T reciprocal = 1 / (omega * around->distance);
    const T turbulent = REAL(1 / SST_BETA_STAR) * sqrt(k) * reciprocal;
    const T viscous = 500 * nu * reciprocal / around->distance;
    const T free_stream = REAL(4 * SST_SIGMA_OMEGA_2) * k * reciprocal * reciprocal /
                          fmax(cross / (omega * omega), SPLAT(1e-10));
    // The sublayer's term is outside the minimum, or an unresolved k would switch F1 off there.
    const T first = fmin(fmax(fmin(turbulent, free_stream), viscous), SPLAT(10));
    const T second = fmin(fmax(2 * turbulent, viscous), SPLAT(10));
    out->k = k;
    out->omega = omega;
    out->size = least * root;
    // At a layer's edge, a negative cross-diffusion would drive omega to nothing ever faster.
    const T drain = fmin(cross / (omega * omega), SPLAT(0));
    out->cross = cross / omega * rsqrt(1 + drain * drain);
    out->strain_squared = squared_rate(around, 1);
    out->f1 = sst_tanh(first * first * first * first);
    out->limit =
        fmax(omega, REAL(1 / SST_A1) * sqrt(out->strain_squared) * sst_tanh(second * second));
}

INLINE T sst_diffusion(const Flow* flow, const Surroundings* around, const SstTerms* terms,
                       T diffusivities[MODEL_ROOM]) {
    // As in the negative SA model, a variable that has fallen below zero still diffuses.
    const T mixing = flow->rho * terms->size / terms->limit;
    diffusivities[0] = around->mu + sst_blend(terms, REAL(0.85), REAL(1)) * mixing;
    diffusivities[1] = around->mu + sst_blend(terms, REAL(0.5), REAL(SST_SIGMA_OMEGA_2)) * mixing;
    return flow->rho * terms->k / terms->limit;
}

INLINE T model_diffusion(const Flow* flow, const Surroundings* around,
                         T diffusivities[MODEL_ROOM]) {
    SstTerms terms;
    sst_terms(flow, around, &terms);
    return sst_diffusion(flow, around, &terms, diffusivities);
}

INLINE void model_source(const Flow* flow, const Surroundings* around, T sources[MODEL_ROOM]) {
    SstTerms terms;
    T diffusivities[MODEL_ROOM];
    sst_terms(flow, around, &terms);
    const T eddy = sst_diffusion(flow, around, &terms, diffusivities);
    // The limited production, over the eddy viscosity.
    const T production =
        fmin(terms.strain_squared, REAL(10 * SST_BETA_STAR) * terms.omega * terms.limit);
    sources[0] =
        eddy * production - REAL(SST_BETA_STAR) * flow->rho * terms.omega * flow->scalars[MODEL(0)];
    sources[1] =
        flow->rho * (sst_blend(&terms, REAL(5.0 / 9), REAL(0.44)) * production / terms.omega -
                     sst_blend(&terms, REAL(SST_BETA_1), REAL(SST_BETA_2)) * terms.omega +
                     (1 - terms.f1) * terms.cross) +
        diffusivities[1] * inner(around->variables[1], around->variables[1]);
}

// By default k is 9e-9 times the square of the speed of sound, and the viscosity ratio is 0.009.
// Both variables may decay far sooner than a far field's element can follow. They then enter with
// the values that they would have one point downstream.
INLINE void model_inflow(const Flow* flow, T mu, T gap, const T given[MODEL_ROOM],
                         T values[MODEL_ROOM]) {
    const T sound_squared = sound_speed_squared(flow);
    const T k = given[1] < 0 ? REAL(9e-9) * sound_squared
                             : REAL(1.5e-4) * given[1] * given[1] * inner(flow->v, flow->v);
    const T ratio = given[0] < 0 ? SPLAT(0.009) : fmax(given[0], SPLAT(1e-6));
    values[0] = fmax(k, REAL(1e-12) * sound_squared);
    const T omega = flow->rho * values[0] / (mu * ratio);
    const T length = REAL(SST_BETA_2 * (ORDER + 1)) * omega * gap;
    const T decay = REAL(0.5) * log(1 + length * length /
                                            (inner(flow->v, flow->v) + REAL(1e-6) * sound_squared));
    values[0] *= exp(REAL(-SST_BETA_STAR / SST_BETA_2) * decay);
    values[1] = log(omega) - decay;
}

// Omega has its value in the sublayer, or in the log layer, at the height of the gap. A greater one
// makes the polynomial overshoot, and the friction too low. k has its value in the log layer,
// damped as the sublayer is resolved.
INLINE void model_wall(const Flow* flow, T mu, T gap, T friction_velocity, T values[MODEL_ROOM]) {
    const T viscous = REAL(6 / SST_BETA_1) * mu * flow->inv_rho / (gap * gap);
    const T ratio = friction_velocity / (REAL(0.3 * 0.41) * gap * viscous);
    const T weight = ratio * ratio / (1 + ratio * ratio);
    values[0] = REAL(1 / 0.3) * friction_velocity * friction_velocity * weight;
    values[1] = log(viscous * sqrt(1 + ratio * ratio));
}
