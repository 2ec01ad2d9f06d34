/* Tracing many rays at once.
 *
 * The rays from a block to a lamp that run mostly along one axis, w, are a beam. They cross the
 * slabs of that axis in step, at most one voxel sideways in u and in v for each, and within a slab
 * they all fit in one window of 32 by 32 voxels. A window is a few vector registers, so a ray finds
 * its voxels by a shuffle and a shift, and never waits for memory. */
#ifndef SEDIMENT_MELT_BEAM_H
#define SEDIMENT_MELT_BEAM_H

#include "sediment/melt/surface.h"

/* A face is a number: its voxel's place, its axis at bit 12, and bit 16 + axis. */
static inline uint32_t sediment_face_tag(int axis) {
    return (uint32_t)axis << 12 | UINT32_C(1) << (16 + axis);
}

enum {
    SEDIMENT_STAGE = 12, /* the most slabs that rays cross before those that ended are dropped */
    /* Lists have room for whole vectors past their last item. */
    SEDIMENT_MAX_FACES = 3 * SEDIMENT_BLOCK_VOXELS + 16,
};

/* Coordinates are relative to the block's corner. */
typedef struct sediment_beam {
    int u, v, w;
    int32_t step;     /* along w: 1 or -1 */
    int32_t lamp[3];  /* along u, v and w, in fixed point, from the centre of the first voxel */
    int32_t from, to; /* the rays start from voxels with from <= w < to */
    int32_t low[2];   /* the chunk's bounds along u and v */
    int32_t high[2];
} sediment_beam;

/* A window wraps around: a voxel's bit is its u modulo 32. It is made from two strips. */
typedef struct sediment_slab_window {
    const uint32_t *first, *second;
    uint32_t from_first; /* a mask */
    int32_t low_v;
} sediment_slab_window;

typedef struct sediment_stage {
    int32_t first_slab;
    int32_t count;
    sediment_slab_window windows[SEDIMENT_STAGE];
} sediment_stage;

/* A worker's lists. */
typedef struct sediment_rays {
    uint32_t faces[SEDIMENT_MAX_FACES]; /* all that are to be traced */
    uint32_t alive[SEDIMENT_MAX_FACES]; /* those of the beam that are still on their way */
    uint32_t cells[SEDIMENT_MAX_FACES]; /* where they are: u and v, as two int16_t */
    uint32_t clear[SEDIMENT_MAX_FACES]; /* those that met nothing */
    size_t face_count, alive_count, clear_count;
} sediment_rays;

/* The loops that an instruction set speeds up. */
typedef struct sediment_kernel {
    /* Writes tag + place for each bit, and returns how many. */
    size_t (*list)(const sediment_rows *bits, uint32_t tag, uint32_t *out);

    /* Sets `alive` to the beam's faces. Returns a bit for each w at which one is. NULL, with the
     * next, if rays are to be traced one by one. */
    uint32_t (*pick)(const sediment_beam *beam, sediment_rays *rays);

    /* Takes `alive` through some slabs, drops those that hit, and moves to `clear` those that have
     * left the chunk by a side. */
    void (*march)(const sediment_beam *beam, const sediment_stage *stage, sediment_rays *rays);
} sediment_kernel;

extern const sediment_kernel sediment_avx2_kernel, sediment_avx512_kernel, sediment_neon_kernel;
const sediment_kernel *sediment_kernel_for(varve_kernel kernel);

/* Lists a block's `faces` in `rays`, and those for which sediment_ray_is_clear. The voxel across
 * each must be empty. */
void sediment_trace_faces(const sediment_kernel *kernel, const sediment_lamp *lamp,
                          const sediment_chunk *chunk, uint32_t block, const sediment_rows faces[3],
                          sediment_rays *rays);

#endif
