// Measures memory bandwidth. Each work-item copies RUN consecutive vectors.
kernel void copy(global const real* restrict source, global real* restrict target) {
    LOOP (i, RUN)
        ((global T*)target)[get_global_id(0) * RUN + i] =
            ((global const T*)source)[get_global_id(0) * RUN + i];
}
