/* Making a chunk, and the ways in which its voxels change. */
#ifndef SEDIMENT_FILL_H
#define SEDIMENT_FILL_H

#include "sediment/sediment.h"

/* How many voxels a length is cut into. It may be 0, or far too many. */
static inline double sediment_voxels_along(double length, double voxel_size) {
    /* The allowance makes 0.15 / 0.1 round as the 1.5 that was meant. */
    return floor(length / voxel_size + 0.5 + 1e-9);
}

/* The fill that a rate, in full voxels a second, gives or takes in one frame. */
static inline uint16_t sediment_fill_per_frame(const varve_context *context, double rate) {
    return (uint16_t)varve_min(ceil(SEDIMENT_FULL * rate / context->tick_rate), SEDIMENT_FULL);
}

/* Drops all that the chunk had, and sculpts it from its `def` and `ground`. */
varve_status sediment_chunk_make(varve_context *context, sediment_chunk *chunk);

/* Frees the chunk and all that it holds. */
void sediment_chunk_destroy(sediment_chunk *chunk);

/* Works out afresh what melting and the outputs keep, from the chunk's grids and bitsets. */
varve_status sediment_chunk_derive(sediment_state *state, sediment_chunk *chunk);

/* Works out the bitset, the counts and the stamps from `fill` and `frozen`. */
void sediment_chunk_recount(const varve_context *context, sediment_chunk *chunk);

/* Makes sure that there is a `frozen` grid. */
varve_status sediment_chunk_allow_freezing(sediment_chunk *chunk);

/* Freezes a voxel that is not frozen, or thaws one that is. */
void sediment_chunk_flip_frozen(const varve_context *context, sediment_chunk *chunk,
                                varve_ivec3 at);

/* Flips the voxels at some places from a block's corner in every record of which are filled.
 * Threads may do so in different blocks. */
void sediment_chunk_flip(sediment_chunk *chunk, varve_ivec3 corner, const uint32_t *places,
                         size_t count);

/* Enters in the books what happened to one block: the fill and the filled voxels that it gained,
 * negative for melting. The changes themselves are for the caller to list. */
void sediment_chunk_account(const varve_context *context, sediment_chunk *chunk, uint32_t block,
                            int64_t fill, int32_t voxels);

/* Forgets what this frame did. */
void sediment_chunk_end_frame(sediment_chunk *chunk);

/* Sets `sculpted` and `piece`. */
varve_status sediment_sculpt_chunk(sediment_chunk *chunk);

/* Gives the sink, in boxes that do not overlap, the voxels whose centres a shape holds. The shape
 * is placed relative to the chunk's centre, along its axes, where a voxel's edges are `spacing`. */
typedef void sediment_box_sink(void *user, ibox box);
void sediment_voxels_in(const sediment_chunk *chunk, varve_vec3 spacing, const varve_convex *shape,
                        sediment_box_sink *sink, void *user);

/* Freezes or thaws a sphere of the world in every chunk. */
varve_status sediment_set_frozen(sediment_state *state, varve_vec3 centre, double radius,
                                 bool frozen);

#endif
