// The preconditioner's work on a block's solution points. `nodes` has each point's node, or -1.

#define NODE_OF_ITEM nodes[index_of(element_of_item(), 1, 0, POINTS, point_of_item())]

// The user's source terms, over the variables of fr/stage.cl, and the turbulence model's.
INLINE void all_sources(const real u[VARS], real gradient[DIMS][VARS],
                        const ElementClosure* closure, real variables[4 + VARS + 1],
                        global const real* tables, real sources[VARS]) {
    real modelled[MODEL_ROOM];
    FOR (v, VARS) sources[v] = 0;
    FOR (v, VARS) variables[4 + v] = u[v];
    source_values(variables, tables, sources);
    if (MODEL_VARS) model_source_at(u, gradient, 0, closure, point_of_item(), modelled);
    FOR (m, MODEL_VARS) sources[SCALAR(MODEL(m))] += modelled[m];
}

// Writes each node's record, and starts its own block with the time terms and the sources.
// The sources see the scheme's own gradient.
kernel GROUP void begin_nodes(global const real* restrict state, global const real* restrict faces,
                              global const int* restrict links,
                              global const real* restrict geometry,
                              global const real* restrict positions,
                              global const real* restrict tables, global const real* restrict steps,
                              global const real* restrict scales, global const int* restrict nodes,
                              global const int* restrict row_starts, global real* restrict records,
                              global int* restrict blocks, global int* restrict source_slopes,
                              int elements, int curved_start, real inverse_step,
                              real time CLOSURE_PARAMETER) {
    const int element = element_of_item(), point = point_of_item();
    if (element >= elements || NODE_OF_ITEM < 0) return;
    const int node = NODE_OF_ITEM, row = node / PACK, lane = node % PACK;
    const ElementClosure of_element = CLOSURE_OF(element);
    Closure closure;
    closure_at(&of_element, POINT_SITE(point), &closure);
    real u[VARS], gradient[DIMS][VARS], variables[4 + VARS + 1] = {0, 0, 0, time};
    global real* record = records + (size_t)node * RECORD_SIZE;
    FOR (v, VARS) record[v] = u[v] = state[index_of_variable(v)];
    record[VARS + 1] = closure.subgrid;
    record[VARS + 2] = closure.distance;
    // If any zone turns, the records of one at rest have room for a frame's velocity too.
    FOR (i, CLOSURE_VALUES - 3)
        record[VARS + 3 + i] =
            i < SPARE_SPACINGS ? 0 : closure.spacings[max(0, i - SPARE_SPACINGS)];
    if (USES_POSITION)
        FOR (c, DIMS) variables[c] = positions[index_of(element, DIMS, c, POINTS, point)];
    Metric metric;
    metric_at(geometry, curved_start, element, point, &metric);
    if (MODEL_VARS || SHOCK_VISCOSITY) {
        slopes_at(state, faces, links, geometry, element, point, gradient);
        to_physical(&metric, gradient);
    }
    Flow flow;
    flow_of(u, &flow);
    // Two points along a shock cannot see its compression.
    record[VARS] = SHOCK_VISCOSITY ? shock_level(&flow, gradient, &closure) : closure.artificial;

    const real weight = steps[index_of_variable(0)];
    const real shift = steps[index_of_variable(1)] + weight * inverse_step;
    real sources[VARS], moved[VARS];
    all_sources(u, gradient, &of_element, variables, tables, sources);
    LOOP (b, VARS) {
        real other[VARS];
        FOR (v, VARS) other[v] = u[v] + (v == b ? DIFFERENCE * scales[v] : 0);
        all_sources(other, gradient, &of_element, variables, tables, moved);
        FOR (a, VARS)
            WRITE_NARROW(blocks, BLOCK_INDEX(row_starts[row], lane, a, b),
                         weight * ((a == b ? shift : 0) -
                                   weight * (moved[a] - sources[a]) / (DIFFERENCE * scales[a])));
    }
    const real step = DIFFERENCE * fmax(1 / closure.distance, rootn(metric.inv_jacobian, DIMS));
    LOOP (i, MODEL_VARS ? DIMS * VARS : 0) {
        const int d = i / VARS, b = i % VARS;
        real other[DIMS][VARS];
        FOR (c, DIMS)
            FOR (v, VARS) other[c][v] = gradient[c][v] + (c == d && v == b ? step * scales[v] : 0);
        all_sources(u, other, &of_element, variables, tables, moved);
        FOR (m, MODEL_VARS) {
            const int a = SCALAR(MODEL(m));
            WRITE_NARROW(source_slopes, SLOPE_INDEX(row, lane, m, d, b),
                         (moved[a] - sources[a]) / (step * scales[a]));
        }
    }
}

// The matrix's rows are integrals over subcells, so a residual gets its weight once more.
kernel GROUP void load_nodes(global const real* restrict residual,
                             global const real* restrict steps, global const int* restrict nodes,
                             global real* restrict right_side, int elements) {
    if (element_of_item() >= elements || NODE_OF_ITEM < 0) return;
    const int node = NODE_OF_ITEM;
    FOR (v, VARS)
        right_side[VALUE_INDEX(node / PACK, node % PACK, v)] =
            steps[index_of_variable(0)] * residual[index_of_variable(v)];
}

kernel GROUP void unload_nodes(global const real* restrict answers,
                               global const int* restrict nodes, global real* restrict change,
                               int elements, int first) {
    if (element_of_item() >= elements) return;
    const int node = NODE_OF_ITEM;
    FOR (v, VARS)
        change[index_of_variable(v)] = node < 0 ? 0 : answers[(size_t)(first + node) * VARS + v];
}
