/* Looks for a slab that hides a whole block from a lamp. */
#include "sediment/melt/occlusion.h"

/* A search tries slabs this far apart, and the next search the ones after those. */
enum { STRIDE = 12 };

/* Around a cross-section, in voxels: for rounding, and for rays that run along an edge. */
#define MARGIN 0.01

/* The pyramid from a block to a lamp, seen along an axis w. */
typedef struct shaft {
    const sediment_slabs *slabs;
    int32_t step;
    int32_t first, count; /* the slabs that lie wholly between the two, within the chunk */
    /* Along u and v, where it enters the nth of those: sides[0] + n * slopes[0] to the same of 1.
     */
    double sides[2][2], slopes[2][2];
    int32_t limits[2];
} shaft;

/* False if there are no such slabs. */
static bool find_shaft(const sediment_lamp *lamp, const sediment_chunk *chunk, varve_ivec3 at,
                       int w, shaft *out) {
    const int32_t corner[3] = {at.x, at.y, at.z};
    const int32_t count[3] = {chunk->count.x, chunk->count.y, chunk->count.z};
    const double to[3] = {lamp->grid.x - at.x, lamp->grid.y - at.y, lamp->grid.z - at.z};
    bool up = to[w] > 0;
    double depth = up ? to[w] - VARVE_BLOCK : -to[w]; /* from the block's near side */
    out->slabs = &chunk->surface->slabs[w];
    out->step = up ? 1 : -1;
    out->first = up ? corner[w] + VARVE_BLOCK : corner[w] - 1;
    out->count = (int32_t)varve_min(depth, up ? count[w] - out->first : corner[w]);
    if (out->count <= 0) {
        return false;
    }
    for (int i = 0; i < 2; i++) {
        int axis = i == 0 ? sediment_u_axis(w) : sediment_v_axis(w);
        out->limits[i] = count[axis];
        for (int high = 0; high < 2; high++) {
            /* Of the block's two edges on a side, the far one is the outer if rays lean outwards.
             */
            double across = to[axis] - high * VARVE_BLOCK;
            double behind = (across > 0) == high ? VARVE_BLOCK : 0;
            out->slopes[i][high] = across / (depth + behind);
            out->sides[i][high] = corner[axis] + (high ? VARVE_BLOCK + MARGIN : -MARGIN) +
                                  behind * out->slopes[i][high];
        }
    }
    return true;
}

typedef enum section { FILLED, PIERCED, OUTSIDE } section;

static section section_of(const shaft *s, int32_t n) {
    int32_t low[2], high[2];
    for (int i = 0; i < 2; i++) {
        double from = s->sides[i][0] + n * s->slopes[i][0],
               to = s->sides[i][1] + n * s->slopes[i][1];
        if (from < 0 || to >= s->limits[i]) {
            return OUTSIDE;
        }
        low[i] = (int32_t)from;
        high[i] = (int32_t)to;
    }
    for (int32_t strip = low[0] >> 5; strip <= high[0] >> 5; strip++) {
        const uint32_t *rows =
            s->slabs->words + sediment_strip(s->slabs, s->first + n * s->step, strip);
        uint32_t wanted = (strip == low[0] >> 5 ? UINT32_MAX << (low[0] & 31) : UINT32_MAX) &
                          (strip == high[0] >> 5 ? UINT32_MAX >> (~high[0] & 31) : UINT32_MAX);
        uint32_t filled = rows[low[1]] & rows[high[1]];
        if (wanted & ~filled) {
            return PIERCED;
        }
        for (int32_t v = low[1] + 1; v < high[1]; v++) {
            filled &= rows[v];
        }
        if (wanted & ~filled) {
            return PIERCED;
        }
    }
    return FILLED;
}

bool sediment_is_occluded(const sediment_lamp *lamp, const sediment_chunk *chunk, uint32_t block,
                          sediment_blockers *blockers) {
    if (!blockers->dark) {
        return false;
    }
    varve_ivec3 corner = sediment_block_corner(chunk, block);
    shaft s;
    if (blockers->axis && find_shaft(lamp, chunk, corner, blockers->axis - 1, &s) &&
        blockers->slab < s.count && section_of(&s, blockers->slab) == FILLED) {
        return true;
    }
    blockers->axis = 0;
    for (int w = 0; w < 3; w++) {
        int32_t count = find_shaft(lamp, chunk, corner, w, &s) ? s.count : 0;
        section found = PIERCED;
        for (int32_t n = blockers->turn * 5 % STRIDE; n < count && found == PIERCED; n += STRIDE) {
            found = section_of(&s, n);
            blockers->slab = (int16_t)n;
        }
        if (found == FILLED) {
            blockers->axis = (uint8_t)(w + 1);
            return true;
        }
    }
    return false;
}
