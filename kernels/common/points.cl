// Helpers for kernels that give each solution point one work-item, on any device.

// Consecutive work-items take consecutive addresses.
INLINE int element_of_item(void) {
    return get_global_id(0) / (LANES * POINTS) * LANES + get_global_id(0) % LANES;
}
INLINE int point_of_item(void) {
    return get_global_id(0) / LANES % POINTS;
}

INLINE void metric_at(global const real* geometry, int curved_start, int element, int point,
                      Metric* metric) {
    const bool curved = element >= curved_start;
    FOR (a, DIMS)
        FOR (c, DIMS)
            metric->areas[a][c] =
                geometry[metric_index(curved, curved_start, element, a * DIMS + c, point)];
    metric->inv_jacobian =
        geometry[metric_index(curved, curved_start, element, DIMS * DIMS, point)];
}
