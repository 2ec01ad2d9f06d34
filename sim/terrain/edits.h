/* The index of what has been edited, run-length encoded in key order. With the pages it is the
 * terrain's whole state. A chunk is what its run says, if it has one; or else the generator's
 * blocks under the fills, in order. */
#ifndef TERRAIN_EDITS_H
#define TERRAIN_EDITS_H

#include "terrain/fills.h"

enum {
    TERRAIN_UNTOUCHED = -2, /* as a run's type, takes chunks out of the index */
    TERRAIN_MAX_REGION_BYTES = TERRAIN_BLOCKS * 24,
};

/* Chunks of one region, with keys in a row and all of one type; or one chunk that is a page. */
typedef struct terrain_run {
    uint32_t first, last;
    int32_t type;      /* TERRAIN_MIXED for a page */
    bool loose;        /* the store has the page on its own, newer than in its group */
    uint64_t checksum; /* of a page's blocks */
    uint64_t stamp;    /* the world's, when the run was put */
} terrain_run;

typedef struct terrain_region {
    uint32_t key;
    bool unsaved;
    VARVE_LIST(terrain_run) runs; /* in order, and as long as they can be */
} terrain_region;

typedef struct terrain_edits {
    const varve_context *context;
    VARVE_LIST(terrain_region) regions; /* in order */
    terrain_fills fills;
    uint64_t run_hash;
    ibox built;          /* holds all that edits have made solid, and the origin */
    bool ranges_changed; /* a fill or a uniform run has */
} terrain_edits;

static inline terrain_edits terrain_no_edits(const varve_context *context) {
    return (terrain_edits){.context = context, .built = ibox_cell(ivec3(0, 0, 0))};
}

void terrain_edits_clear(terrain_edits *edits);

uint64_t terrain_edits_hash(terrain_edits *edits);

/* What `run_hash` should be. */
uint64_t terrain_edits_rehash(const terrain_edits *edits);

/* Works out the hash and the ranges afresh. */
void terrain_edits_refresh(terrain_edits *edits);

/* These are NULL if there is none, and valid until the index next changes. */
terrain_run *terrain_edits_find(const terrain_edits *edits, uint32_t key);
terrain_run *terrain_region_next(const terrain_region *region, uint64_t key); /* at or after */

ibox terrain_region_chunks(const terrain_region *region);

/* The chunks of a run from a key to the end of that row along x. */
static inline ibox terrain_run_row(const terrain_run *run, uint32_t key) {
    return ibox_inclusive(terrain_chunk_at(key),
                          terrain_chunk_at((key | 31) < run->last ? key | 31 : run->last));
}

varve_status terrain_edits_put(terrain_edits *edits, terrain_run run);

/* VARVE_BAD_INPUT if there are too many. */
varve_status terrain_edits_fill(terrain_edits *edits, varve_context *context, terrain_fill fill);

/* Gives `edits` the fills of `other`, which is left fit only to be cleared. */
void terrain_edits_swap_fills(terrain_edits *edits, terrain_edits *other);

/* The stored forms. Writing appends. Reading adds to the index, regions in order of key, and gives
 * VARVE_BAD_INPUT for bytes that are not such a form. */
varve_status terrain_region_write(const terrain_edits *edits, const terrain_region *region,
                                  terrain_bytes *out);
varve_status terrain_region_read(terrain_edits *edits, uint32_t key, terrain_cursor *cursor);
varve_status terrain_edits_read_fills(terrain_edits *edits, ibox face, terrain_cursor *cursor);

#endif
