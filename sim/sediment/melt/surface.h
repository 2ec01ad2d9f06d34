/* What the tuned melt keeps of a chunk from frame to frame. No result depends on any of it. */
#ifndef SEDIMENT_MELT_SURFACE_H
#define SEDIMENT_MELT_SURFACE_H

#include "sediment/melt/shade.h"

/* A window is this many voxels square: a uint32_t for each of its rows. */
enum { SEDIMENT_WINDOW = 32 };

/* The filled voxels again, as slabs across one axis, w. Of the other two, u is the earlier in the
 * order x, y, z. A slab is strips of 32 bits along u; a strip has a word for each v, and a window's
 * worth of zeros before and after. */
typedef struct sediment_slabs {
    uint32_t *words;
    int32_t strips;
    size_t strip_stride, slab_stride;
} sediment_slabs;

static inline int sediment_u_axis(int w) {
    return w == 0 ? 1 : 0;
}

static inline int sediment_v_axis(int w) {
    return w == 2 ? 1 : 2;
}

/* Where v is 0 in a strip. */
static inline size_t sediment_strip(const sediment_slabs *slabs, int32_t w, int32_t strip) {
    return SEDIMENT_WINDOW + (size_t)w * slabs->slab_stride + (size_t)strip * slabs->strip_stride;
}

/* One lamp on one block. */
typedef struct sediment_lit_patch {
    uint32_t block;
    bool all_reached;
    bool world_near;
    bool any;        /* if not, its faces are unset and stand for zeros */
    uint64_t traced; /* the surface's `changes` when they were complete, or 0 */
} sediment_lit_patch;

/* A set of a block's faces that are turned to one lamp, by their axis. */
typedef struct sediment_faces {
    sediment_rows on[3];
} sediment_faces;

/* Where a block's rays to a lamp were stopped when they were last traced, which is where to look
 * first, since lamps move and sediment melts only a little in a frame. Start with all zeros. */
typedef struct sediment_blockers {
    uint16_t probes;     /* a bit for each probe that stopped a ray */
    bool probes_suffice; /* few rays that got past those were stopped later */
    bool dark;           /* all were stopped */
    uint8_t turn;        /* counts the searches for more, each of which takes a part of the way */
    uint8_t axis;        /* 1 + the axis of a slab that occluded the whole block, or 0 */
    int16_t slab;
} sediment_blockers;

/* One light on the chunk. */
typedef struct sediment_sight {
    sediment_lamp lamp;
    uint64_t growths;
    sediment_shade shade;
    VARVE_LIST(sediment_lit_patch) patches;
    sediment_blockers *blockers; /* for each block */
    uint32_t *patch_index;       /* for each block: one more than its place in `patches`, or 0 */

    /* For each patch, the faces whose rays the chunk itself lets pass. They are kept if they have
     * yet to be shaded, or if the lamp stays put: until something grows, clear rays stay clear. */
    bool keeps;
    VARVE_LIST(sediment_faces) clear;
} sediment_sight;

typedef struct sediment_surface {
    sediment_slabs slabs[3];
    ibox filled;                       /* around every filled voxel, when a frame's melt begins */
    uint64_t changes;                  /* goes up whenever a voxel is emptied or filled */
    uint64_t growths;                  /* whenever one is filled */
    VARVE_LIST(sediment_sight) sights; /* one for each of the chunk's lamps */
    uint64_t *wanted;                  /* a bit for each block, while a frame's work is listed */
} sediment_surface;

/* Makes the chunk's `surface` afresh from its bitset. */
varve_status sediment_surface_build(sediment_chunk *chunk);

void sediment_surface_flip(sediment_surface *surface, varve_ivec3 corner, const uint32_t *places,
                           size_t count);

/* NULL unless the light shines on the block in this frame. */
static inline sediment_lit_patch *sediment_patch_of(const sediment_sight *sight, uint32_t block) {
    return sight->patch_index[block] ? &sight->patches.items[sight->patch_index[block] - 1] : NULL;
}

static inline sediment_faces *sediment_clear_faces(const sediment_sight *sight, uint32_t block) {
    return &sight->clear.items[sight->patch_index[block] - 1];
}

#endif
