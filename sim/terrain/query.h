/* The terrain as a solid, by direct look-up. Beyond the face all is air. */
#ifndef TERRAIN_QUERY_H
#define TERRAIN_QUERY_H

#include "terrain/blocks.h"

typedef struct terrain_hit {
    double t;
    varve_ivec3 block;
    varve_ivec3 normal; /* zero for a ray that starts inside */
} terrain_hit;

/* The first solid block on a ray, if it is met no later than `limit`. */
bool terrain_cast(terrain_blocks *blocks, const varve_ray *ray, double limit, terrain_hit *hit);

/* The highest solid block of a column from `high` down to `low`, or -1. */
int32_t terrain_highest_solid(terrain_blocks *blocks, int32_t x, int32_t z, int32_t high,
                              int32_t low);

/* The height of the top of a column's highest solid block, or 0 if it has none. */
int32_t terrain_surface(terrain_blocks *blocks, int32_t x, int32_t z);

typedef struct terrain_top {
    int16_t height;
    uint16_t type;
} terrain_top;

/* The same with its type, of the blocks up to `highest`. With `natural`, what stands on the ground
 * that the generator and its layers made does not count. */
terrain_top terrain_top_of(terrain_blocks *blocks, int32_t x, int32_t z, bool natural,
                           int32_t highest);

/* As the callbacks of varve_solids; `read_only` makes the first its `try_cast`. */
void terrain_cast_all(terrain_blocks *blocks, varve_id id, const varve_ray *rays, varve_hit *hits,
                      size_t count, bool read_only);
bool terrain_gather(terrain_blocks *blocks, varve_id id, varve_bounds box, varve_part_sink *sink,
                    void *user);
bool terrain_near(terrain_blocks *blocks, varve_bounds box);

#endif
