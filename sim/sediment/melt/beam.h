/* Packet tracing, slab by slab, as in coherent grid traversal (Wald et al. 2006).
 *
 * The rays from a block to a lamp that run mostly along one axis, w, are a beam. They cross the
 * slabs of that axis in step, at most one voxel sideways in u and in v for each, and within a slab
 * they all fit in one window of 32 by 32 voxels. A window is a few vector registers, so a ray finds
 * its voxels by a shuffle and a shift, with no gather from memory. */
#ifndef SEDIMENT_MELT_BEAM_H
#define SEDIMENT_MELT_BEAM_H

#include "sediment/melt/surface.h"

/* A face is a number: its voxel's place, its axis at bit 12, and bit 16 + axis. */
static inline uint32_t sediment_face_tag(int axis) {
    return (uint32_t)axis << 12 | UINT32_C(1) << (16 + axis);
}

enum {
    SEDIMENT_STAGE = 16, /* the most slabs that rays cross before those that ended are dropped */
    /* Lists have room for whole vectors past their last item. */
    SEDIMENT_MAX_FACES = 3 * SEDIMENT_BLOCK_VOXELS + 16,
};

/* A beam along u or v. The low side of its window is at (start + slope * n) / 65536 in the chunk,
 * n slabs past the beam's front. */
typedef struct sediment_flank {
    int32_t corner, count; /* the block's, and the chunk's */
    int32_t start, slope;
} sediment_flank;

/* Slabs and rays are placed relative to the block's corner. */
typedef struct sediment_beam {
    int u, v, w;
    int32_t step;        /* along w: 1 or -1 */
    int32_t lamp[3];     /* along u, v and w, in fixed point, from the centre of the first voxel */
    int32_t from, to;    /* the rays start from voxels with from <= w < to */
    int32_t back, front; /* the first slabs that have any of the rays in them, and all */
    int32_t corner;      /* along w */
    sediment_flank flanks[2];
    const sediment_slabs *slabs;
} sediment_beam;

/* A worker's lists. */
typedef struct sediment_rays {
    uint32_t faces[SEDIMENT_MAX_FACES]; /* those that are in no beam yet */
    uint32_t alive[SEDIMENT_MAX_FACES]; /* those of the beam that are still on their way */
    uint32_t spare[SEDIMENT_MAX_FACES];
    uint32_t clear[SEDIMENT_MAX_FACES]; /* those that met nothing */
    size_t face_count, alive_count, clear_count;
} sediment_rays;

/* The cells, along u and v in the chunk, that a beam's rays are in as they enter a slab. */
typedef struct sediment_footprint {
    int32_t slab;
    int32_t low[2], high[2]; /* inclusive */
} sediment_footprint;

/* The fill that a block's voxels are to lose. It is all zeros between blocks. */
typedef struct sediment_tally {
    uint32_t losses[SEDIMENT_BLOCK_VOXELS];
    uint16_t touched[SEDIMENT_ROWS]; /* not 0 for a row that has a loss */
} sediment_tally;

/* A voxel's place in the low 16 bits, and the fill that it loses in the high ones. */
typedef uint32_t sediment_loss;

/* A block's voxels that light matters to: those that are filled, or next to grow. */
typedef struct sediment_exposure {
    sediment_rows subjects;
    sediment_rows open[6]; /* those with an empty voxel across a side; 2 * axis is the low one */
} sediment_exposure;

/* The loops that an instruction set speeds up. */
typedef struct sediment_kernel {
    void (*expose)(const sediment_chunk *chunk, uint32_t block, const sediment_rows *growing,
                   sediment_exposure *out);

    /* Lists the faces of a set for each of the first `count` axes, in any order. */
    size_t (*list)(const sediment_rows *const sets[], int count, uint32_t *out);

    /* Empties a tally into a list, in order, and returns its length. */
    size_t (*collect)(sediment_tally *tally, sediment_loss *out);

    /* Moves to `clear` the `faces` on an axis of the voxels in one layer across it. NULL, with the
     * next four, if rays are to be traced one by one. */
    void (*pass)(int axis, int32_t layer, sediment_rays *rays);

    /* Moves the beam's `faces`, or `all`, to `alive`. Returns a bit for each w at which one is. */
    uint32_t (*pick)(const sediment_beam *beam, bool all, sediment_rays *rays);

    /* Drops from `alive` some of the rays that are blocked, at a small part of the cost of marching
     * them. Bit n of `wanted` is the slab n strides past the beam's front. Returns those that
     * dropped a ray. */
    uint32_t (*probe)(const sediment_beam *beam, int32_t stride, uint32_t wanted,
                      sediment_rays *rays);

    /* Takes `alive` through some slabs, drops those that hit, and moves to `clear` those that have
     * left the chunk by a side. Returns where the rest are then. */
    sediment_footprint (*march)(const sediment_beam *beam, int32_t slab, int32_t count,
                                sediment_rays *rays);

    /* Looks at `count` slabs from a footprint on, within the pyramid from it to the lamp. Returns
     * how many come before the first that has a filled voxel there, and sets `busy` to how many
     * from that one on are worth marching. */
    int32_t (*scan)(const sediment_beam *beam, const sediment_footprint *footprint, int32_t count,
                    int32_t *busy);
} sediment_kernel;

extern const sediment_kernel sediment_avx2_kernel, sediment_avx512_kernel, sediment_neon_kernel;
const sediment_kernel *sediment_kernel_for(varve_kernel kernel);

/* Lists as `clear` those of a block's faces for which sediment_ray_is_clear, and returns how many
 * it traced. The voxel across each must be empty. */
size_t sediment_trace_faces(const sediment_kernel *kernel, const sediment_lamp *lamp,
                            const sediment_chunk *chunk, uint32_t block,
                            const sediment_rows *const faces[3], sediment_blockers *blockers,
                            sediment_rays *rays);

#endif
