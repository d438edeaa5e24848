// Turns the momentum in the slots of rotationally periodic faces: a trace into the owner's frame,
// or a flux `back` into the neighbour's. A work-item takes one point of one face. `table` has each
// face's slot and the number of its rotation, and `rotations` has 3 x 3 matrices by rows.
kernel GROUP void rotate_slots(global real* restrict faces, global const int* restrict table,
                               global const real* restrict rotations, int first, int count,
                               int back) {
    const size_t face = first + get_global_id(0) / FACE_POINTS, q = get_global_id(0) % FACE_POINTS;
    if (face >= first + count) return;
    global real* momentum = faces + (size_t)table[2 * face] * SLOT_SIZE + FACE_POINTS + q;
    global const real* matrix = rotations + 9 * table[2 * face + 1];
    real given[DIMS];
    FOR (c, DIMS) given[c] = momentum[c * FACE_POINTS];
    FOR (row, DIMS) {
        real turned = 0;
        FOR (c, DIMS) turned += matrix[back ? 3 * c + row : 3 * row + c] * given[c];
        momentum[row * FACE_POINTS] = turned;
    }
}
