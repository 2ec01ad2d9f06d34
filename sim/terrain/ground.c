/* The tops of columns, found without loading a chunk where nothing is edited. */
#include "terrain/query.h"

#include "platform/bits.h"

static int32_t top_over(ibox box, int32_t x, int32_t z) {
    return ibox_contains(box, ivec3(x, box.high.y - 1, z)) ? box.high.y - 1 : -1;
}

/* A pristine column needs only its height, so scattered rays do not churn the cache. */
int32_t terrain_highest_solid(terrain_blocks *blocks, int32_t x, int32_t z, int32_t high,
                              int32_t low) {
    if (!ibox_contains(blocks->face, ivec3(x, 0, z))) {
        return -1;
    }
    int32_t height = terrain_height_after(&blocks->generator, &blocks->square, x, z);
    int32_t added =
        terrain_max(top_over(blocks->edits.built, x, z), top_over(blocks->overlaid, x, z));
    int32_t y = terrain_min(high, terrain_max(height - 1, added));
    for (; y >= terrain_max(low, 0); y = (y & ~31) - 1) {
        varve_ivec3 chunk = terrain_chunk_of(ivec3(x, y, z));
        if (!terrain_has_entry(blocks, ivec3(x, y, z)) && terrain_pristine(blocks, chunk)) {
            if (height <= (y & ~31)) {
                continue;
            }
            if (y >= height - TERRAIN_ROOF) {
                y = terrain_min(y, height - 1);
                break;
            }
        }
        uint32_t bits = terrain_look_up(blocks, chunk)->columns->solid[terrain_column_of(x, z)] &
                        terrain_bits(0, y & 31);
        if (bits != 0) {
            y = (y & ~31) + bits_highest32(bits);
            break;
        }
    }
    return y >= low ? terrain_max(y, -1) : -1;
}

int32_t terrain_surface(terrain_blocks *blocks, int32_t x, int32_t z) {
    return terrain_highest_solid(blocks, x, z, TERRAIN_MAX_HEIGHT, 0) + 1;
}

static int32_t natural_height(terrain_blocks *blocks, int32_t x, int32_t z, int32_t height) {
    varve_ivec3 chunk = terrain_chunk_of(ivec3(x, top_over(blocks->layers.reach, x, z), z));
    for (; chunk.y >= 0 && (chunk.y + 1) * TERRAIN_SIDE > height; chunk.y--) {
        if (terrain_layers_touch(&blocks->layers, chunk)) {
            if (!blocks->layered.known || !ivec3_equal(blocks->layered.chunk, chunk)) {
                terrain_layers_generate(&blocks->layers, chunk, &blocks->workers->other);
                memcpy(blocks->layered.solid, blocks->workers->other.solid,
                       sizeof blocks->layered.solid);
                blocks->layered.chunk = chunk;
                blocks->layered.known = true;
            }
            uint32_t solid = blocks->layered.solid[terrain_column_of(x, z)];
            if (solid != 0) {
                return terrain_max(height, chunk.y * TERRAIN_SIDE + bits_highest32(solid) + 1);
            }
        }
    }
    return height;
}

terrain_top terrain_top_of(terrain_blocks *blocks, int32_t x, int32_t z, bool natural,
                           int32_t highest) {
    int32_t height = terrain_height_after(&blocks->generator, &blocks->square, x, z);
    int32_t added =
        terrain_max(top_over(blocks->edits.built, x, z), top_over(blocks->overlaid, x, z));
    if (added < height && height > 0 && height - 1 <= highest &&
        terrain_pristine(blocks, terrain_chunk_of(ivec3(x, height - 1, z)))) {
        return (terrain_top){(int16_t)height, terrain_surface_type(&blocks->generator, height - 1)};
    }
    highest = natural ? terrain_min(highest, natural_height(blocks, x, z, height) - 1) : highest;
    varve_ivec3 top = {x, terrain_highest_solid(blocks, x, z, highest, 0), z};
    bool plain =
        top.y == height - 1 && top.y >= 0 && terrain_pristine(blocks, terrain_chunk_of(top));
    return (terrain_top){(int16_t)(top.y + 1),
                         plain ? terrain_surface_type(&blocks->generator, top.y)
                               : terrain_read(&(terrain_accessor){.blocks = blocks}, top)};
}
