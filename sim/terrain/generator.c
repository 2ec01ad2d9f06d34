/* Generation in layers: the height of each column, soil on rock, then ores and caves. The reference
 * decides block by block; the tuned code works on whole columns. */
#include "terrain/generator.h"

#include "platform/bits.h"
#include "terrain/chunk.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

enum { SOIL = 4, BEDROCK = 2 }; /* the blocks of grass and dirt, and those below any cave */

static bool is_hills(const terrain_generator *generator) {
    return generator->params->generator == TERRAIN_HILLS;
}

/* ---- Heights -------------------------------------------------------------------------------- */

static int32_t pixel_height(const terrain_generator *generator, int32_t x, int32_t z) {
    const terrain_params *params = generator->params;
    const varve_asset *image = params->heightmap;
    size_t column = (size_t)terrain_clamp(x, 0, (int32_t)image->width - 1);
    size_t row = (size_t)terrain_clamp(z, 0, (int32_t)image->height - 1);
    double rise = params->relief * image->samples[row * image->width + column];
    return terrain_min(params->ground + (int32_t)((int64_t)rise >> image->depth), params->size.y);
}

int32_t terrain_height_after(const terrain_generator *generator, terrain_square *last, int32_t x,
                             int32_t z) {
    if (!ibox_contains(generator->face, ivec3(x, 0, z))) {
        return 0;
    }
    switch (generator->params->generator) {
    case TERRAIN_HILLS:
        return terrain_hills_height(&generator->hills, last, x, z);
    case TERRAIN_HEIGHTMAP:
        return pixel_height(generator, x, z);
    default:
        return generator->ground;
    }
}

int32_t terrain_height(const terrain_generator *generator, int32_t x, int32_t z) {
    return terrain_height_after(generator, &(terrain_square){0}, x, z);
}

static terrain_span widen(terrain_span span, int32_t height) {
    return (terrain_span){terrain_min(span.low, height), terrain_max(span.high, height)};
}

static varve_status measure_tiles(terrain_generator *generator, varve_memory *memory) {
    const varve_asset *image = generator->params->heightmap;
    generator->tiles_across = (int32_t)((image->width + 31) / 32);
    generator->tiles_down = (int32_t)((image->height + 31) / 32);
    size_t count = (size_t)generator->tiles_across * (size_t)generator->tiles_down;
    generator->tiles = varve_alloc(memory, count, sizeof *generator->tiles);
    if (generator->tiles == NULL) {
        return VARVE_NO_MEMORY;
    }
    for (size_t i = 0; i < count; i++) {
        generator->tiles[i].low = INT32_MAX;
    }
    for (int32_t z = 0; z < (int32_t)image->height; z++) {
        terrain_span *row = generator->tiles + (z >> 5) * generator->tiles_across;
        for (int32_t x = 0; x < (int32_t)image->width; x++) {
            row[x >> 5] = widen(row[x >> 5], pixel_height(generator, x, z));
            generator->ceiling = terrain_max(generator->ceiling, row[x >> 5].high);
        }
    }
    return VARVE_OK;
}

varve_status terrain_generator_init(terrain_generator *generator, varve_context *context,
                                    const terrain_params *params) {
    int32_t ground = terrain_min(params->ground, params->size.y);
    if (ground < params->ground) {
        varve_warn(context, "the ground, at %d, is lowered to the top of a face %d blocks high",
                   params->ground, ground);
    }
    *generator = (terrain_generator){.params = params,
                                     .face = terrain_face_of(params->size),
                                     .reference = context->kernel == VARVE_KERNEL_REFERENCE,
                                     .ground = ground,
                                     .ceiling = ground};
    if (is_hills(generator)) {
        generator->hills =
            terrain_hills_of(context->seed, generator->face, ground, (int32_t)params->relief);
        generator->ceiling = terrain_highest(generator, generator->face);
    }
    const varve_asset *image = params->heightmap;
    if (image == NULL) {
        return VARVE_OK;
    }
    if (image->width == 0 || image->width > TERRAIN_MAX_WIDTH || image->height == 0 ||
        image->height > TERRAIN_MAX_WIDTH || image->depth == 0 || image->depth > 16) {
        return varve_refuse(context, &params->heightmap,
                            "a heightmap has 1 to %d pixels a side and 1 to 16 bits a pixel",
                            TERRAIN_MAX_WIDTH);
    }
    return measure_tiles(generator, context->memory);
}

void terrain_generator_describe(const terrain_generator *generator, uint64_t seed, char *text,
                                size_t capacity) {
    const terrain_params *params = generator->params;
    const varve_asset *image = params->heightmap;
    char own[128] = "";
    if (is_hills(generator)) {
        snprintf(own, sizeof own, "relief %d\nseed %" PRIu64 "\n", generator->hills.relief, seed);
    } else if (image != NULL) {
        /* No %g: its decimal point depends on the host's locale. */
        size_t bytes = (size_t)image->width * image->height * sizeof *image->samples;
        uint64_t hash = varve_hash(image->samples, bytes, varve_mix(image->width, image->depth));
        snprintf(own, sizeof own, "relief %d\nheightmap %016" PRIx64 "\n", (int32_t)params->relief,
                 varve_hash(&params->relief, sizeof params->relief, hash));
    }
    snprintf(text, capacity, "generator %s\nversion %d\nsize %d %d %d\nground %d\n%s",
             terrain_generator_names[params->generator], TERRAIN_GENERATOR_VERSION, params->size.x,
             params->size.y, params->size.z, params->ground, own);
}

int32_t terrain_highest(const terrain_generator *generator, ibox box) {
    if (!is_hills(generator)) {
        return generator->ceiling;
    }
    terrain_span span;
    terrain_hills_span(&generator->hills, box, &span.low, &span.high);
    return span.high;
}

int32_t terrain_lowest(const terrain_generator *generator) {
    terrain_span span = {generator->ground, generator->ground};
    if (is_hills(generator)) {
        terrain_hills_span(&generator->hills, generator->face, &span.low, &span.high);
    }
    return span.low;
}

/* The flattest of a few places near the middle. */
varve_ivec2 terrain_spawn(const terrain_generator *generator) {
    varve_ivec2 best = {0, 0};
    varve_ivec3 size = generator->params->size;
    uint32_t reach = (uint32_t)terrain_min(256, terrain_min(size.x, size.z) / 4);
    int32_t least = INT32_MAX;
    for (uint64_t i = 0; i < 16 && is_hills(generator) && reach > 0; i++) {
        uint64_t bits = varve_mix(~generator->hills.seed, i);
        varve_ivec2 at = {(int32_t)(bits % (2 * reach)) - (int32_t)reach,
                          (int32_t)((bits >> 32) % (2 * reach)) - (int32_t)reach};
        terrain_span span = {INT32_MAX, 0};
        for (int32_t corner = 0; corner < 4; corner++) {
            span = widen(span, terrain_height(generator, at.x + (corner & 1 ? 4 : -4),
                                              at.y + (corner & 2 ? 4 : -4)));
        }
        if (span.high - span.low < least) {
            least = span.high - span.low;
            best = at;
        }
    }
    return best;
}

/* ---- The surface over one chunk ------------------------------------------------------------- */

typedef struct surface {
    const terrain_generator *generator;
    varve_ivec3 corner;
    bool at_edge;
    bool distant; /* so far above or below the chunk that any height within `span` will do */
    terrain_span span;
    terrain_lattice lattice;
} surface;

static bool is_distant(const surface *over) {
    return over->span.high <= over->corner.y ||
           over->span.low - TERRAIN_ROOF >= over->corner.y + TERRAIN_SIDE;
}

static void survey(const terrain_generator *generator, varve_ivec3 chunk, surface *over) {
    ibox blocks = terrain_blocks_of(chunk);
    over->generator = generator;
    over->corner = blocks.low;
    over->span = (terrain_span){generator->ground, generator->ground};
    if (generator->tiles != NULL) {
        int32_t row = terrain_clamp(chunk.z, 0, generator->tiles_down - 1);
        over->span = generator->tiles[row * generator->tiles_across +
                                      terrain_clamp(chunk.x, 0, generator->tiles_across - 1)];
    } else if (is_hills(generator)) {
        terrain_hills_span(&generator->hills, blocks, &over->span.low, &over->span.high);
    }
    if (is_hills(generator) && !is_distant(over)) {
        terrain_hills_lattice(&generator->hills, chunk, &over->lattice);
        over->span = (terrain_span){INT32_MAX, 0};
        for (size_t z = 0; z < TERRAIN_LATTICE; z++) {
            for (size_t x = 0; x < TERRAIN_LATTICE; x++) {
                over->span = widen(over->span, over->lattice.heights[z][x] >> 8);
            }
        }
    }
    over->distant = is_distant(over) || over->span.low == over->span.high;
    blocks.low.y = 0;
    blocks.high.y = 1;
    over->at_edge = !ibox_covers(generator->face, blocks);
}

/* The heights of the columns at `z`, above the chunk's floor. */
static void row_heights(const surface *over, int32_t z, int32_t *heights) {
    const terrain_generator *generator = over->generator;
    varve_ivec3 corner = over->corner;
    if (over->distant) {
        for (int32_t x = 0; x < TERRAIN_SIDE; x++) {
            heights[x] = over->span.high;
        }
    } else if (is_hills(generator)) {
        terrain_lattice_row(&over->lattice, z, heights);
    } else {
        for (int32_t x = 0; x < TERRAIN_SIDE; x++) {
            heights[x] = pixel_height(generator, corner.x + x, corner.z + z);
        }
    }
    for (int32_t x = 0; x < TERRAIN_SIDE && over->at_edge; x++) {
        if (!ibox_contains(generator->face, ivec3(corner.x + x, 0, corner.z + z))) {
            heights[x] = 0;
        }
    }
    for (int32_t x = 0; x < TERRAIN_SIDE; x++) {
        heights[x] -= corner.y;
    }
}

static uint16_t rock_at(const terrain_generator *generator, int32_t y) {
    return is_hills(generator) ? terrain_hills_stratum(&generator->hills, y) : TERRAIN_STONE;
}

static uint16_t turf_at(const terrain_generator *generator, int32_t y) {
    return is_hills(generator) && y > generator->hills.snow_line ? TERRAIN_SNOW : TERRAIN_GRASS;
}

static int32_t soil_of(const terrain_generator *generator) {
    return generator->params->generator == TERRAIN_FLAT ? 0 : SOIL;
}

uint16_t terrain_surface_type(const terrain_generator *generator, int32_t y) {
    return soil_of(generator) > 0 ? turf_at(generator, y) : TERRAIN_STONE;
}

terrain_span terrain_chunk_span(const terrain_generator *generator, varve_ivec3 chunk) {
    /* A survey looks closely only at the level of the ground. */
    surface over;
    survey(generator, ivec3(chunk.x, (terrain_lowest(generator) - 1) >> 5, chunk.z), &over);
    return over.span;
}

int32_t terrain_generated_type(const terrain_generator *generator, varve_ivec3 chunk) {
    surface over;
    survey(generator, chunk, &over);
    int32_t floor = over.corner.y;
    if (over.span.high <= floor) {
        return TERRAIN_AIR;
    }
    if (over.at_edge || over.span.low - soil_of(generator) < floor + TERRAIN_SIDE) {
        return TERRAIN_MIXED;
    }
    if (!is_hills(generator)) {
        return TERRAIN_STONE;
    }
    terrain_vein veins[TERRAIN_MAX_VEINS];
    if (terrain_hills_veins(&generator->hills, chunk, veins) > 0) {
        return TERRAIN_MIXED;
    }
    uint16_t rock = rock_at(generator, floor);
    for (int32_t y = 1; y < TERRAIN_SIDE; y++) {
        if (rock_at(generator, floor + y) != rock) {
            return TERRAIN_MIXED;
        }
    }
    terrain_caves caves;
    terrain_hills_caves(&generator->hills, chunk, &caves);
    return terrain_caves_near(&caves, TERRAIN_WHOLE) ? TERRAIN_MIXED : rock;
}

/* ---- The reference -------------------------------------------------------------------------- */

static void solid_by_block(const terrain_generator *generator, varve_ivec3 chunk, ibox part,
                           uint32_t *solid) {
    varve_ivec3 corner = terrain_corner_of(chunk);
    terrain_caves caves;
    terrain_hills_caves(&generator->hills, chunk, &caves);
    for (int32_t z = part.low.z; z < part.high.z; z++) {
        for (int32_t x = part.low.x; x < part.high.x; x++) {
            int32_t height = terrain_height(generator, corner.x + x, corner.z + z);
            uint32_t bits = 0;
            for (int32_t y = part.low.y; y < part.high.y && corner.y + y < height; y++) {
                bool hollow = is_hills(generator) && corner.y + y >= BEDROCK &&
                              corner.y + y < height - TERRAIN_ROOF &&
                              terrain_caves_hold(&caves, ivec3(x, y, z));
                bits |= (uint32_t)!hollow << y;
            }
            solid[terrain_column_of(x, z)] = bits;
        }
    }
}

static void types_by_block(const terrain_generator *generator, varve_ivec3 chunk,
                           terrain_chunk *out) {
    varve_ivec3 corner = terrain_corner_of(chunk);
    terrain_vein veins[TERRAIN_MAX_VEINS];
    size_t count = is_hills(generator) ? terrain_hills_veins(&generator->hills, chunk, veins) : 0;
    for (int32_t column = 0; column < TERRAIN_COLUMNS; column++) {
        int32_t x = column & 31, z = column >> 5;
        int32_t height = terrain_height(generator, corner.x + x, corner.z + z);
        for (int32_t y = 0; y < TERRAIN_SIDE; y++) {
            int32_t depth = height - 1 - (corner.y + y);
            uint16_t *block = &out->blocks[column][y];
            if ((out->solid[column] >> y & 1) == 0) {
                *block = TERRAIN_AIR;
            } else if (depth < soil_of(generator)) {
                *block = depth == 0 ? turf_at(generator, corner.y + y) : TERRAIN_DIRT;
            } else {
                *block = rock_at(generator, corner.y + y);
                for (size_t i = 0; i < count; i++) {
                    *block = ibox_contains(veins[i].part, ivec3(x, y, z)) ? veins[i].ore : *block;
                }
            }
        }
    }
}

/* ---- By columns ----------------------------------------------------------------------------- */

void terrain_generate_solid(const terrain_generator *generator, varve_ivec3 chunk, ibox part,
                            uint32_t *solid) {
    if (generator->reference) {
        solid_by_block(generator, chunk, part, solid);
        return;
    }
    surface over;
    survey(generator, chunk, &over);
    int32_t floor = over.corner.y;
    memset(solid + terrain_column_of(0, part.low.z), over.span.high > floor ? 0xff : 0,
           (size_t)(part.high.z - part.low.z) * TERRAIN_SIDE * sizeof *solid);
    if (is_hills(generator) && floor + part.low.y < over.span.high - TERRAIN_ROOF) {
        terrain_caves caves;
        terrain_hills_caves(&generator->hills, chunk, &caves);
        terrain_caves_carve(&caves, part, solid);
    }
    bool deep = floor + part.high.y <= over.span.low - TERRAIN_ROOF;
    if ((deep || is_distant(&over)) && !over.at_edge && floor > 0) {
        return;
    }
    uint32_t bedrock = terrain_bits_below(BEDROCK - floor);
    for (int32_t z = part.low.z; z < part.high.z; z++) {
        int32_t heights[TERRAIN_SIDE];
        row_heights(&over, z, heights);
        for (int32_t x = part.low.x; x < part.high.x; x++) {
            uint32_t *bits = &solid[terrain_column_of(x, z)];
            *bits = (*bits | bedrock | ~terrain_bits_below(heights[x] - TERRAIN_ROOF)) &
                    terrain_bits_below(heights[x]);
        }
    }
}

static void lay_veins(const terrain_generator *generator, varve_ivec3 chunk, terrain_chunk *out) {
    terrain_vein veins[TERRAIN_MAX_VEINS];
    size_t count = terrain_hills_veins(&generator->hills, chunk, veins);
    for (size_t i = 0; i < count; i++) {
        IBOX_EACH(at, veins[i].part) {
            uint16_t *block = &out->blocks[terrain_column_of(at.x, at.z)][at.y];
            if (*block == TERRAIN_STONE || *block >= TERRAIN_LIMESTONE) {
                *block = veins[i].ore;
            }
        }
    }
}

void terrain_generate_types(const terrain_generator *generator, varve_ivec3 chunk,
                            terrain_chunk *out) {
    if (generator->reference) {
        types_by_block(generator, chunk, out);
        return;
    }
    surface over;
    survey(generator, chunk, &over);

    /* A column depends only on its height, but for caves and ores, so each is made once. */
    uint16_t rock[TERRAIN_SIDE], columns[TERRAIN_SIDE + SOIL + 1][TERRAIN_SIDE];
    for (int32_t y = 0; y < TERRAIN_SIDE; y++) {
        rock[y] = rock_at(generator, over.corner.y + y);
    }
    int32_t lowest = over.at_edge ? 0 : over.span.low - over.corner.y;
    int32_t highest = terrain_clamp(over.span.high - over.corner.y, 0, TERRAIN_SIDE + SOIL);
    for (int32_t height = terrain_clamp(lowest, 0, highest); height <= highest; height++) {
        uint16_t turf = turf_at(generator, over.corner.y + height - 1);
        int32_t soil = height - soil_of(generator);
        for (int32_t y = 0; y < TERRAIN_SIDE; y++) {
            uint16_t above = y >= height ? TERRAIN_AIR : y == height - 1 ? turf : TERRAIN_DIRT;
            columns[height][y] = y < soil ? rock[y] : above;
        }
    }
    for (int32_t z = 0; z < TERRAIN_SIDE; z++) {
        int32_t heights[TERRAIN_SIDE];
        row_heights(&over, z, heights);
        for (int32_t x = 0; x < TERRAIN_SIDE; x++) {
            size_t column = terrain_column_of(x, z);
            int32_t height = terrain_clamp(heights[x], 0, TERRAIN_SIDE + SOIL);
            memcpy(out->blocks[column], columns[height], sizeof columns[0]);
            uint32_t hollow = terrain_bits_below(height) & ~out->solid[column];
            for (; hollow != 0; hollow &= hollow - 1) {
                out->blocks[column][bits_lowest32(hollow)] = TERRAIN_AIR;
            }
        }
    }
    if (is_hills(generator)) {
        lay_veins(generator, chunk, out);
    }
}

void terrain_generate(const terrain_generator *generator, varve_ivec3 chunk, terrain_chunk *out) {
    terrain_generate_solid(generator, chunk, TERRAIN_WHOLE, out->solid);
    terrain_generate_types(generator, chunk, out);
}
