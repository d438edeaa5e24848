// The entropy filter's bound is the least entropy that an element or any neighbour had a stage
// before. It travels in a slot's last row: with the trace to the owner, and with the flux back.

// One work-item an element, beside `residual`. `least` becomes the bound, but for the neighbours
// that own the faces.
kernel __attribute__((reqd_work_group_size(GROUP_SIZE, 1, 1))) void share_entropy(
    global real* restrict faces, global const int* restrict links, global real* restrict least,
    int first, int count) {
    if (get_global_id(0) >= count) return;
    const int element = first + get_global_id(0);
    const real own = least[element];
    real bound = own;
    FOR (face, FACES) {
        const int link = own_link(links, element, face);
        if (link < 0 || is_boundary(link)) continue;
        global real* entropy = faces + slot_start(link) + SLOT_VALUES;
        bound = fmin(bound, *entropy);
        *entropy = own;
    }
    least[element] = bound;
}
