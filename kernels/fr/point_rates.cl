// The rates that limit the step at a point, summed over the shape's directions.
INLINE void point_rates(const real u[VARS], const Metric* metric, real mu, real eddy, Rates* sum) {
    sum->waves = sum->penalty = sum->diffusion = 0;
    FOR (set, DIRECTION_SETS) {
        Metric directions;
        Rates rates;
        direction_set(metric, set, &directions);
        rates_of(u, &directions, mu, eddy, &rates);
        sum->waves += rates.waves;
        sum->penalty += rates.penalty;
        sum->diffusion += REAL(DIFFUSION_WEIGHT) * rates.diffusion;
    }
}
