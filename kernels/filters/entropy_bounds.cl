// The entropy filter's bound is the least entropy that an element or any neighbour had a stage
// before. It travels in a slot's last row: with the trace to the owner, and with the flux back.

// Beside `residual`: moves what the own slots brought to `received`, and puts the element's least
// in its place. A work-item takes a face point, since writing part of a row is far slower.
kernel GROUP void share_entropy(global real* restrict faces, global const int* restrict links,
                                global const real* restrict least, global real* restrict received,
                                int first, int count) {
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
