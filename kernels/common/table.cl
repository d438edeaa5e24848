// Evaluates an expression's table() by linear interpolation. `samples` holds `count` arguments and
// then `count` values.
INLINE T look_up(global const real* samples, int count, T argument) {
    Lanes x;
    x.all = argument;
    LOOP (l, WIDTH) {
        int low = 0;
        for (int high = count - 1; high - low > 1;) {
            const int middle = (low + high) / 2;
            if (samples[middle] <= x.lane[l])
                low = middle;
            else
                high = middle;
        }
        const real along =
            clamp((x.lane[l] - samples[low]) / (samples[low + 1] - samples[low]), REAL(0), REAL(1));
        x.lane[l] =
            samples[count + low] + along * (samples[count + low + 1] - samples[count + low]);
    }
    return x.all;
}
