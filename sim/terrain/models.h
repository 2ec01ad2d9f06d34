/* Voxel models, placed on the face and sorted by chunk. */
#ifndef TERRAIN_MODELS_H
#define TERRAIN_MODELS_H

#include "terrain/generator.h"

enum { TERRAIN_MAX_MODEL_BLOCKS = 1 << 26 };

/* One number a block, so that sorting orders them: the chunk's key, then 16 bits for the block's
 * column and y, then 16 for its type. No block appears twice. */
typedef VARVE_LIST(uint64_t) terrain_stamp;

static inline uint32_t terrain_stamp_key(uint64_t block) {
    return (uint32_t)(block >> 32);
}

static inline varve_ivec3 terrain_stamp_place(uint64_t block) {
    int32_t place = (int32_t)(block >> 16 & 0xffff);
    return ivec3_add(terrain_corner_of(terrain_chunk_at(terrain_stamp_key(block))),
                     ivec3(place >> 5 & 31, place & 31, place >> 10));
}

/* Appends the blocks of a model that fall within the face, in order, and warns of any others.
 * `lift` is added to its height. */
varve_status terrain_model_place(varve_context *context, const terrain_model_def *def, double lift,
                                 ibox face, terrain_stamp *stamp);

/* The generator's last layer. */
typedef struct terrain_models {
    terrain_stamp stamp;
    ibox bounds;
} terrain_models;

varve_status terrain_models_init(terrain_models *models, varve_context *context,
                                 const terrain_generator *generator);

/* The index of a chunk's first block, or the stamp's count if it has none there. */
size_t terrain_stamp_find(const terrain_stamp *stamp, uint32_t key);

/* The index of the first block of the next chunk, or the stamp's count. */
size_t terrain_stamp_next(const terrain_stamp *stamp, size_t index);

/* Writes the blocks from `first` to the end of that chunk. */
void terrain_stamp_paint(const terrain_stamp *stamp, size_t first, terrain_chunk *chunk);

/* The smallest box around a stamp, which is empty if that is. */
ibox terrain_stamp_bounds(const terrain_stamp *stamp);

#endif
