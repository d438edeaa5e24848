// The Ffowcs Williams-Hawkings integral over a fixed surface in a uniform stream;
// docs/reference/numerics.md has the formulas. Each point has 1 + DIMS sources, a mass flux and a
// force, with its area in them.
#define SOURCES (1 + DIMS)

enum { AMBIENT_RHO, AMBIENT_P, AMBIENT_C, INTERVAL, STREAM };
// Positions are from the surface's centre.
enum { POINT_AT = 0, POINT_AREA = 3, POINT_IS_SOLID = 6, POINT_IS_VISCOUS, POINT_ENTRIES };
enum {
    OBSERVER_AT = 0,
    OBSERVER_RADIUS = 3,
    OBSERVER_DELAY,
    OBSERVER_SCALE,
    OBSERVER_MIDDLE,
    OBSERVER_HALF_SPAN,
    OBSERVER_ENTRIES
};

// Writes each point's sources into one of its KEPT slots.
kernel GROUP void take_sources(global const real* restrict samples,
                               global const real* restrict points,
                               global const real* restrict medium, global real* restrict history,
                               int slot, int count, real mu) {
    const size_t q = get_global_id(0);
    if (q >= count) return;
    global const real* point = points + q * POINT_ENTRIES;
    real u[VARS], gradient[DIMS][VARS], area[DIMS], stream[DIMS], force[DIMS];
    gathered_state(samples + q * GATHERED_ROWS, 1, u, gradient);
    FOR (c, DIMS) area[c] = point[POINT_AREA + c];
    FOR (c, DIMS) stream[c] = medium[STREAM + c];
    Flow flow;
    flow_of(u, &flow);
    const real excess = flow.p - medium[AMBIENT_P];
    // The density of sound alone, so that hot spots which cross the surface make none.
    const real rho = medium[AMBIENT_RHO] + excess / (medium[AMBIENT_C] * medium[AMBIENT_C]);
    const real through = point[POINT_IS_SOLID] != 0 ? 0 : rho * inner(flow.v, area);
    const real mass = through - medium[AMBIENT_RHO] * inner(stream, area);
    FOR (c, DIMS)
        force[c] = excess * area[c] + through * (flow.v[c] - stream[c]) - mass * stream[c];
    if (USES_GRADIENT && point[POINT_IS_VISCOUS] != 0) {
        Diffusion diffusion;
        diffusion_of(&flow, gradient, 0, mu, 0, &diffusion);
        FOR (c, DIMS) force[c] -= inner(diffusion.stress[c], area);
    }
    history[q * SOURCES * KEPT + slot] = mass;
    FOR (c, DIMS) history[(q * SOURCES + 1 + c) * KEPT + slot] = force[c];
}

// Turns the slots of one source into a polynomial in the time through an interval, from 0 to 1.
kernel GROUP void fit_sources(global const real* restrict history,
                              global const real* restrict weights,
                              global real* restrict polynomials, int count) {
    const size_t first = get_global_id(0) * KEPT;
    if (get_global_id(0) >= count) return;
    FOR (power, KEPT) {
        // Differences keep the round-off in a large mean out of the slope.
        real term = power == 0 ? history[first] : 0;
        FOR (slot, KEPT)
            term += weights[power * KEPT + slot] * (history[first + slot] - history[first]);
        polynomials[first + power] = term;
    }
}

// A work-item takes one observer and a chunk of the points. In each interval of time, a point
// reaches one of the observer's times, whose bin it adds to. The bins are in fixed point, so their
// sums do not depend on the order of the points.
kernel GROUP void propagate(global const real* restrict polynomials,
                            global const real* restrict points,
                            global const real* restrict observers,
                            global const real* restrict medium, global int* restrict words,
                            int count, int chunks, int observer_count, int window) {
    const size_t chunk = get_global_id(0) / observer_count,
                 which = get_global_id(0) % observer_count;
    if (chunk >= chunks) return;
    global const real* observer = observers + which * OBSERVER_ENTRIES;
    global ulong* bins = (global ulong*)words + chunk * window * CHANNELS * observer_count + which;
    for (size_t i = 0; i < window * CHANNELS; ++i) bins[i * observer_count] = 0;
    const real sound = medium[AMBIENT_C], interval = medium[INTERVAL];
    real mach[DIMS], at[DIMS];
    FOR (c, DIMS) mach[c] = medium[STREAM + c] / sound;
    FOR (c, DIMS) at[c] = observer[OBSERVER_AT + c];
    const real beta2 = 1 - inner(mach, mach), slowness = 1 / (sound * beta2);

    for (size_t q = chunk * count / chunks; q < (chunk + 1) * count / chunks; ++q) {
        real y[DIMS], r[DIMS], both[DIMS], outward[DIMS];
        FOR (c, DIMS) y[c] = points[q * POINT_ENTRIES + POINT_AT + c];
        FOR (c, DIMS) r[c] = at[c] - y[c];
        FOR (c, DIMS) both[c] = r[c] + at[c];
        const real along = inner(mach, r), upstream = inner(mach, y);
        const real radius = sqrt(along * along + beta2 * inner(r, r)), inverse = 1 / radius;
        FOR (c, DIMS) outward[c] = (along * mach[c] + beta2 * r[c]) * inverse;
        // The radius less the centre's, in a form that keeps its digits for a distant observer.
        const real further = -(upstream * inner(mach, both) + beta2 * inner(y, both)) /
                             (radius + observer[OBSERVER_RADIUS]);
        const real delay = observer[OBSERVER_DELAY] + (further + upstream) * (slowness / interval);
        const int bin = clamp((int)ceil(delay), 0, window - 1);
        const real time = bin - delay;

        real value[SOURCES], rate[SOURCES];
        FOR (s, SOURCES) {
            global const real* terms = polynomials + (q * SOURCES + s) * KEPT;
            value[s] = rate[s] = 0;
            FOR (k, KEPT) {
                rate[s] = rate[s] * time + value[s];
                value[s] = value[s] * time + terms[KEPT - 1 - k];
            }
        }
        real heard[CHANNELS];
#if DIMS == 3
        const real far = rate[0] + (inner(rate + 1, outward) - inner(rate + 1, mach)) * slowness;
        heard[0] = (far / interval + inner(value + 1, outward) * inverse) * inverse;
#else
        // The host convolves each channel with the Green's function of one radius. A point is
        // shared among those by interpolation in the logarithm of its own.
        const real place = log(radius / observer[OBSERVER_MIDDLE]) / observer[OBSERVER_HALF_SPAN];
        FOR (k, CHANNELS / 2) {
            real weight = exp(REAL(0.5) * observer[OBSERVER_HALF_SPAN] * (RADII[k] - place));
            FOR (other, CHANNELS / 2)
                if (other != k) weight *= (place - RADII[other]) / (RADII[k] - RADII[other]);
            heard[2 * k] = weight * (value[0] - inner(value + 1, mach) * slowness);
            heard[2 * k + 1] = weight * inner(value + 1, outward) * slowness;
        }
#endif
        FOR (k, CHANNELS)
            bins[((size_t)bin * CHANNELS + k) * observer_count] +=
                (ulong)convert_long_sat(heard[k] * observer[OBSERVER_SCALE]);
    }
}

kernel GROUP void add_chunks(global const int* restrict words, global int* restrict totals,
                             int count, int chunks) {
    const size_t i = get_global_id(0);
    if (i >= count) return;
    ulong total = 0;
    for (size_t chunk = 0; chunk < chunks; ++chunk)
        total += ((global const ulong*)words)[chunk * count + i];
    ((global ulong*)totals)[i] = total;
}
