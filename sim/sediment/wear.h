/* A chunk's wear: how its voxels differ from what was sculpted. A snapshot holds only that. */
#ifndef SEDIMENT_WEAR_H
#define SEDIMENT_WEAR_H

#include "sediment/sediment.h"

/* Saves the blocks that are worn, or brings the chunk to what was saved. Loading lists the voxels
 * that it changes, as a frame does. `key` is the chunk's own, for the snapshot's sections. */
varve_status sediment_wear_visit(varve_context *context, sediment_chunk *chunk, uint64_t key,
                                 varve_visitor *visitor);

#endif
