// How the preconditioner's matrix is stored; see SubcellGraph. A pack is PACK lines side by side,
// and a row is one node of each. A row has consecutive slots, each with a block for every lane.
enum { OWN_SLOT, LOWER_SLOT, UPPER_SLOT, FIRST_OUTER_SLOT };

// A node's record has its state and then its Closure.
#define RECORD_SIZE (VARS + CLOSURE_VALUES)
// A slot's geometry has its edge's area vector, the reciprocal of its length, and the number of
// its rotation or -1. The node's own slot has 1 in that length's place, unless it is padding.
enum { INVERSE_LENGTH = AREA_SIZE, EDGE_ROTATION, EDGE_ROWS };

// Blocks are narrow, and are for scaled variables.
#define BLOCK_INDEX(slot, lane, a, b) ((((size_t)(slot) * VARS + (a)) * VARS + (b)) * PACK + (lane))
// The derivative of a turbulence model's source m by the slope of variable v along axis d.
#define SLOPE_INDEX(row, lane, m, d, v) \
    (((((size_t)(row) * MODEL_VARS + (m)) * DIMS + (d)) * VARS + (v)) * PACK + (lane))
#define VALUE_INDEX(row, lane, v) (((size_t)(row) * VARS + (v)) * PACK + (lane))

// The step of a finite difference, as a fraction of a variable's scale.
#define DIFFERENCE REAL(1e-7)
