// Helpers for the non-reflecting inlets and outlets. The sound wave that enters is the change of p
// - rho c v.n.
// A point's `wave` is a pressure and a normal velocity that together have its present amplitude.
// With a pressure of zero, the amplitude is the trace's own.

// The target that an end's file in kernels/boundary sets for the incoming wave; see
// kernels/fr/boundary_waves.cl.
typedef struct {
    T excess;      // How far the flow is from its target, as a pressure that the wave should lose.
    T speed;       // A normal velocity whose changes pass straight into the wave.
    T transverse;  // 1 where vortices leave, and otherwise 0.
} EndGoal;

// The rise in pressure that gives the trace this incoming wave, and keeps its outgoing ones.
INLINE T incoming_rise(const Flow* flow, const T n[DIMS], const T wave[2]) {
    const T gap = wave[0] - flow->p - impedance_of(flow) * (wave[1] - inner(flow->v, n));
    return wave[0] > 0 ? fmax(REAL(0.5) * gap, REAL(-0.5) * flow->p) : SPLAT(0);
}
