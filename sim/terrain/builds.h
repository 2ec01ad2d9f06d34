/* What players and models have built on the generated ground, as few boxes, for the far rings. */
#ifndef TERRAIN_BUILDS_H
#define TERRAIN_BUILDS_H

#include "terrain/blocks.h"

typedef struct terrain_range {
    ibox box;
    int32_t type;
} terrain_range;

typedef VARVE_LIST(terrain_range) terrain_ranges;

/* The chunks that a viewer shows. */
typedef struct terrain_shown {
    ibox cube;
    const uint8_t *flags; /* by ibox_index */
    ibox whole;           /* all of these are shown */
} terrain_shown;

static inline bool terrain_is_shown(const terrain_shown *shown, varve_ivec3 chunk) {
    return ibox_contains(shown->cube, chunk) && shown->flags[ibox_index(shown->cube, chunk)];
}

/* ---- One chunk (outline.c) ------------------------------------------------------------------ */

enum { TERRAIN_GRAINS = 4 }; /* of 4, 8, 16 and 32 blocks */

/* For each grain, the tightest box around the built blocks in each cube of that size, with those
 * that line up merged. */
typedef struct terrain_outline {
    uint16_t starts[TERRAIN_GRAINS + 1];
    struct terrain_small_box {
        uint8_t low[3], high[3];
        uint16_t type;
    } boxes[];
} terrain_outline;

/* Outlines by chunk key, each kept until its chunk is edited. */
typedef hash_map terrain_outlines;

/* Gives NULL for a chunk with nothing built in it. */
varve_status terrain_outline_of(terrain_blocks *blocks, terrain_outlines *outlines,
                                varve_ivec3 chunk, const terrain_outline **outline);
void terrain_outlines_forget(terrain_outlines *outlines, ibox chunks);

/* ---- A ring (builds.c) ---------------------------------------------------------------------- */

typedef struct terrain_site {
    ibox area, hole;            /* blocks */
    const terrain_shown *shown; /* in place of the hole, for the first ring */
    int32_t grain;              /* a power of two, from 4 */
} terrain_site;

/* Replaces `out` with the builds of a site. Those shorter than a quarter of the grain are left out.
 */
varve_status terrain_builds_find(terrain_blocks *blocks, terrain_outlines *outlines,
                                 const terrain_site *site, terrain_ranges *out);

#endif
