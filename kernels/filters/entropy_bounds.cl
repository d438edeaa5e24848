// The entropy filter's bound is the least entropy in an element and its neighbours at the previous
// stage. That minimum is exchanged in a slot's last row: to the owner with the trace, and back with
// the flux.

// Runs with `residual`. It moves the neighbours' minima from the element's own slots to `received`,
// and replaces them with the element's minimum. There is one work-item for each face point, since
// writing only part of a row is far slower.
kernel GROUP void exchange_entropy(global real* restrict faces, global const int* restrict links,
                                   global const real* restrict least,
                                   global real* restrict received, int first, int count) {
    const size_t side = get_global_id(0) / FACE_POINTS, q = get_global_id(0) % FACE_POINTS;
    if (side >= (size_t)count * FACES) return;
    const int element = first + side / FACES, face = side % FACES;
    const int link = own_link(links, element, face);
    real entropy = least[element];
    if (link >= 0 && !is_boundary(link)) {
        global real* sent = faces + slot_start(link) + SLOT_VALUES + q;
        const real own = entropy;
        if (q == 0) entropy = fmin(own, *sent);
        *sent = own;
    }
    if (q == 0) received[index_of(element, FACES, face, 1, 0)] = entropy;
}
