/* The cells that a block's faces touch, found in rows of bits. The cell at x lies between the
 * voxels at x and x + 1. */
#ifndef SEDIMENT_SMOOTH_CELLS_LANES_H
#define SEDIMENT_SMOOTH_CELLS_LANES_H

#include "platform/lanes.h"
#include "sediment/smooth/smooth.h"

_Static_assert((int)LANES <= (int)SMOOTH_SPARE, "a list has room for one more vector");

/* As lanes_append, for a list of 16-bit items. */
static inline size_t append_shorts(uint16_t *end, uint_lanes values, uint32_t wanted) {
    lanes_store_u16(end, lanes_compress(values, wanted));
    return lanes_count(wanted);
}

/* A bit for each of 32 levels that is negative. */
static inline uint32_t signs_of(const int16_t *levels) {
    uint16_t signs[32];
    for (size_t i = 0; i < 32; i += SHORT_LANES) {
        short_lanes_store(signs + i, short_lanes_load(levels + i) >> 15);
    }
    return lanes_nonzero_u16x32(signs);
}

/* The voxels that are inside: all around some rows, and the block's own in them. */
typedef struct inside_rows {
    uint32_t all[SMOOTH_LAYER], own[SMOOTH_LAYER];
} inside_rows;

static void find_inside(const int16_t *level, ibox rows, inside_rows *inside) {
    memset(inside, 0, sizeof *inside);
    for (int32_t z = rows.low.z - 1; z <= rows.high.z; z++) {
        uint32_t own = z >= rows.low.z && z < rows.high.z ? 0xffffU << SMOOTH_HALO : 0;
        int32_t first = z * SMOOTH_SIDE + rows.low.y - 1, last = z * SMOOTH_SIDE + rows.high.y;
        for (int32_t row = first; row <= last; row++) {
            inside->all[row] = signs_of(level + row * SMOOTH_SIDE);
            inside->own[row] = inside->all[row] & own;
        }
        inside->own[first] = inside->own[last] = 0;
    }
}

/* For LANES rows, the cells with an edge from an own voxel that is inside to one that is not. */
static inline uint_lanes cells_in(const inside_rows *inside, size_t row) {
    const size_t corners[4] = {row, row + 1, row + SMOOTH_SIDE, row + SMOOTH_SIDE + 1};
    uint_lanes along_x = lanes_splat(0), across = lanes_splat(0);
    for (int i = 0; i < 4; i++) {
        uint_lanes own = lanes_load(inside->own + corners[i]),
                   all = lanes_load(inside->all + corners[i]);
        along_x |= (own & ~(all >> 1)) | (own >> 1 & ~all);
        across |= own & ~(lanes_load(inside->all + corners[i ^ 1]) &
                          lanes_load(inside->all + corners[i ^ 2]));
    }
    return along_x | across | across >> 1;
}

static void list_cells(const uint32_t *rows, size_t row_count, smooth_net *net) {
    size_t count = 0;
    uint32_t heights = 0; /* a bit for each y */
    for (size_t i = 0; i < row_count; i++) {
        uint32_t row = rows[i], bits = net->set.rows[row];
        heights |= 1U << row % SMOOTH_SIDE;
        net->set.before[row] = (uint16_t)count;
        for (uint32_t x = 1; x <= VARVE_BLOCK; x += LANES) {
            count += append_shorts(net->cells + count, lanes_iota() + (row * SMOOTH_SIDE + x),
                                   bits >> x & lanes_first(LANES));
        }
        net->cells[count] = (uint16_t)(row * SMOOTH_SIDE + VARVE_BLOCK + 1);
        count += bits >> (VARVE_BLOCK + 1);
    }
    net->cell_count = count;
    if (count > 0) {
        /* Lanes past the end repeat the first cell. */
        lanes_store_u16(net->cells + count, lanes_splat(net->cells[0]));
        ibox corners = {{0, bits_lowest32(heights), (int32_t)rows[0] / SMOOTH_SIDE},
                        {SMOOTH_SIDE, bits_highest32(heights) + 2,
                         (int32_t)rows[row_count - 1] / SMOOTH_SIDE + 2}};
        net->rows = ibox_intersection(corners, SMOOTH_OWN);
    }
}

static void find_cells(const smooth_window *window, ibox rows, smooth_net *net) {
    inside_rows inside;
    find_inside(window->level, rows, &inside);
    memset(&net->set, 0, sizeof net->set);
    uint32_t listed[SMOOTH_LAYER];
    size_t count = 0, end = (size_t)rows.high.z * SMOOTH_SIDE;
    for (size_t row = (size_t)(rows.low.z - 1) * SMOOTH_SIDE; row < end; row += LANES) {
        uint_lanes cells = cells_in(&inside, row);
        lanes_store(net->set.rows + row, cells);
        count += lanes_append(listed + count, lanes_iota() + (uint32_t)row,
                              lanes_bits(lanes_greater(cells, lanes_splat(0))));
    }
    list_cells(listed, count, net);
}

#endif
