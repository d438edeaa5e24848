// For kernels that take one solution point of WIDTH elements at a time, on any device.
#define ELEMENT_OF_ITEM(item) \
    ((int)((item) * WIDTH / (LANES * POINTS) * LANES + (item) * WIDTH % LANES))
#define POINT_OF_ITEM(item) ((int)((item) * WIDTH / LANES % POINTS))
#define ROW_OF_ITEM(item, v) index_of(ELEMENT_OF_ITEM(item), VARS, v, POINTS, POINT_OF_ITEM(item))

#define ITEM_ELEMENT ELEMENT_OF_ITEM(get_global_id(0))
#define ITEM_POINT POINT_OF_ITEM(get_global_id(0))
#define ITEM_ROW(v) ROW_OF_ITEM(get_global_id(0), v)
