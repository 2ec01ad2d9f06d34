/* The large fills: boxes too large to write chunk by chunk, in the order in which they were made,
 * and a tree that finds them by place. All zeros is none. */
#ifndef TERRAIN_FILLS_H
#define TERRAIN_FILLS_H

#include "geometry/bvh.h"
#include "terrain/bytes.h"
#include "terrain/grid.h"

enum { TERRAIN_MAX_FILLS = 65536, TERRAIN_MAX_FILL_BYTES = TERRAIN_MAX_FILLS * 24 };

/* These bytes are hashed, so they are frozen. */
typedef struct terrain_fill {
    varve_ivec3 first, last;
    int32_t type;
} terrain_fill;

static inline ibox terrain_fill_box(const terrain_fill *fill) {
    return ibox_inclusive(fill->first, fill->last);
}

typedef struct terrain_fills {
    VARVE_LIST(terrain_fill) list; /* one that a later fill covers leaves a gap, of type -1 */
    size_t gaps;
    bvh tree;      /* of the rest */
    uint64_t hash; /* 0 until it is asked for */
} terrain_fills;

static inline bool terrain_fill_is_gap(const terrain_fill *fill) {
    return fill->type < 0;
}

void terrain_fills_free(terrain_fills *fills);

/* Adds a fill on top, and forgets those that it hides. VARVE_BAD_INPUT if there are too many. */
varve_status terrain_fills_add(terrain_fills *fills, varve_context *context, terrain_fill fill);

/* Closes the gaps, which changes no answer. */
void terrain_fills_pack(terrain_fills *fills);

uint64_t terrain_fills_hash(terrain_fills *fills);

/* The next fill that overlaps a box, in no set order, or NULL. Start `cursor` at 0. */
const terrain_fill *terrain_fills_next(const terrain_fills *fills, ibox box, uint32_t *cursor);

/* The same in order, for any thread. The places that were found are bits, so that needs no sort. */
typedef struct terrain_fill_walk {
    const terrain_fills *fills;
    size_t word, words;
    uint64_t found[2 * TERRAIN_MAX_FILLS / 64];
} terrain_fill_walk;

void terrain_fill_walk_begin(terrain_fill_walk *walk, const terrain_fills *fills, ibox box);
const terrain_fill *terrain_fill_walk_next(terrain_fill_walk *walk);

/* The stored form. Writing appends. Reading gives VARVE_BAD_INPUT for bytes that are not one. */
varve_status terrain_fills_write(const terrain_fills *fills, varve_memory *memory,
                                 terrain_bytes *out);
varve_status terrain_fills_read(terrain_fills *fills, varve_memory *memory, ibox face,
                                terrain_cursor *cursor);

#endif
