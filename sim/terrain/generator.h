/* The blocks that no model and no edit has touched: a pure function of the settings and the seed,
 * which any thread may call. */
#ifndef TERRAIN_GENERATOR_H
#define TERRAIN_GENERATOR_H

#include "terrain/hills.h"
#include "terrain/params.h"

/* It goes up if a generator ever gives other blocks, so that older worlds are refused. */
enum { TERRAIN_GENERATOR_VERSION = 1 };

typedef struct terrain_span {
    int32_t low, high;
} terrain_span;

typedef struct terrain_generator {
    const terrain_params *params;
    ibox face;
    bool reference;
    int32_t ground;  /* no higher than the face */
    int32_t ceiling; /* no column is higher */
    terrain_hills hills;
    terrain_span *tiles; /* the heights within each 32 by 32 pixels of a heightmap */
    int32_t tiles_across, tiles_down;
} terrain_generator;

varve_status terrain_generator_init(terrain_generator *generator, varve_context *context,
                                    const terrain_params *params);

/* The settings that the blocks depend on, as lines of "name value". */
void terrain_generator_describe(const terrain_generator *generator, uint64_t seed, char *text,
                                size_t capacity);

/* The blocks in a column, caves included; 0 beyond the face. Its top TERRAIN_ROOF are solid. */
int32_t terrain_height(const terrain_generator *generator, int32_t x, int32_t z);

/* The same, and quicker beside the column that `last` was last used for. It starts as zeros. */
int32_t terrain_height_after(const terrain_generator *generator, terrain_square *last, int32_t x,
                             int32_t z);

/* No column within a box is higher than this. */
int32_t terrain_highest(const terrain_generator *generator, ibox box);

/* No column of the face is lower than this. */
int32_t terrain_lowest(const terrain_generator *generator);

/* Close bounds on the heights of the columns that pass through a chunk of the face. */
terrain_span terrain_chunk_span(const terrain_generator *generator, varve_ivec3 chunk);

/* The type of the top block of a column, where that is at `y`. */
uint16_t terrain_surface_type(const terrain_generator *generator, int32_t y);

/* The column in which a player starts. */
varve_ivec2 terrain_spawn(const terrain_generator *generator);

/* A chunk's one type, if that is cheap to tell, or else TERRAIN_MIXED. */
int32_t terrain_generated_type(const terrain_generator *generator, varve_ivec3 chunk);

void terrain_generate(const terrain_generator *generator, varve_ivec3 chunk, terrain_chunk *out);

/* Only the bits of `solid` that lie in a part of the chunk. The others are left meaningless. */
void terrain_generate_solid(const terrain_generator *generator, varve_ivec3 chunk, ibox part,
                            uint32_t *solid);

/* The rest of a chunk whose `solid` is all there. */
void terrain_generate_types(const terrain_generator *generator, varve_ivec3 chunk,
                            terrain_chunk *out);

#endif
