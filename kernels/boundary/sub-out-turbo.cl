// A subsonic outflow whose pressure follows the flow; see src/physics/turbomachine_outlet.cpp.
// given: p; the pressure at the hub, which is negative to take p and zero until it is known; the
// hub's radius, 1 over the span, and five terms of the rise along it; the point's radius; the time,
// and the element's length.
INLINE void ghost_state(const Flow* flow, const T n[AREA_SIZE], const T* given, T ghost[VARS]) {
    const T span = (given[9] - given[2]) * given[3];
    T rise = SPLAT(0);
    FOR (k, 5) rise = (rise + given[8 - k]) * span;
    const T level = given[1] < 0 ? given[0] : given[1];
    outflow_ghost(flow, n, level > 0 ? level + rise : flow->p, given[11], ghost);
}
