/* Hills and mountains from octaves of value noise, and the strata, ores and caves beneath them. */
#include "hills.h"

/* Each layer draws from a stream of its own. */
enum { LAYER_HILLS = 0, LAYER_STRATA = 16, LAYER_ORES, LAYER_CAVES };

enum {
    OCTAVES = 5, /* of 512 blocks down to 32, so a chunk lies within one cell of each */
    WIDEST_SHIFT = 9,
    ONE = 4096,   /* of noise, and of the weights that blend it */
    STRATUM = 48, /* blocks thick */
    CAVE_WIDTH = 24 << 17,
};

typedef struct octaves {
    int32_t corners[OCTAVES][4];
} octaves;

static uint64_t noise_at(const terrain_hills *hills, int32_t layer, varve_ivec3 cell) {
    uint64_t place = (uint64_t)(cell.x & 0xffff) | (uint64_t)(cell.z & 0xffff) << 16 |
                     (uint64_t)(cell.y & 0xffff) << 32 | (uint64_t)layer << 48;
    return varve_mix(hills->seed, place);
}

terrain_hills terrain_hills_of(uint64_t seed, terrain_box face, int32_t ground, int32_t relief) {
    varve_ivec3 size = terrain_box_size(face);
    terrain_hills hills = {
        .seed = varve_mix(seed, 0), .face = face, .ground = ground, .relief = relief};
    hills.rim = terrain_clamp(terrain_min(size.x, size.z) / 8, 1, 4096);
    hills.peak = terrain_min(hills.rim * 3 / 4, (size.y - ground) * 3 / 4);
    hills.strata_top = ground - relief / 2 - 2 * TERRAIN_ROOF;
    hills.snow_line = ground + relief + hills.peak / 3;
    return hills;
}

/* ---- The surface ---------------------------------------------------------------------------- */

static void find_octaves(const terrain_hills *hills, int32_t x, int32_t z, octaves *found) {
    for (int32_t octave = 0; octave < OCTAVES; octave++) {
        int32_t shift = WIDEST_SHIFT - octave;
        for (int32_t corner = 0; corner < 4; corner++) {
            varve_ivec3 cell = {(x >> shift) + (corner & 1), 0, (z >> shift) + (corner >> 1)};
            found->corners[octave][corner] =
                (int32_t)(noise_at(hills, LAYER_HILLS + octave, cell) >> 51) - ONE;
        }
    }
}

/* Smoothstep of the way across a cell, which `base` is in and base + offset may be at the end of.
 */
static int32_t ease(int32_t base, int32_t offset, int32_t shift) {
    int32_t t = ((base & ((1 << shift) - 1)) + offset) << (WIDEST_SHIFT - shift);
    return t * t * (3 * 512 - 2 * t) >> 15;
}

static int32_t blend(int32_t a, int32_t b, int32_t weight) {
    return a + ((b - a) * weight >> 12);
}

/* How far a column is into the mountains, from 0 to `rim`. */
static int32_t into_rim(const terrain_hills *hills, int32_t x, int32_t z) {
    int32_t to_edge = terrain_min(terrain_min(x - hills->face.low.x, hills->face.high.x - x),
                                  terrain_min(z - hills->face.low.z, hills->face.high.z - z));
    return terrain_clamp(hills->rim - to_edge, 0, hills->rim);
}

static int32_t lattice_height(const terrain_hills *hills, const octaves *found, varve_ivec2 base,
                              int32_t dx, int32_t dz) {
    int32_t sum = 0;
    for (int32_t octave = 0; octave < OCTAVES; octave++) {
        const int32_t *corners = found->corners[octave];
        int32_t u = ease(base.x, dx, WIDEST_SHIFT - octave);
        int32_t v = ease(base.y, dz, WIDEST_SHIFT - octave);
        sum += blend(blend(corners[0], corners[1], u), blend(corners[2], corners[3], u), v) >>
               (octave + 1);
    }
    int64_t height = (int64_t)hills->ground * 256 + ((int64_t)sum * hills->relief >> 5);
    int64_t into = into_rim(hills, base.x + dx, base.y + dz);
    if (into > 0) {
        /* Folding the noise at zero makes ridges. */
        int64_t ridge = ONE - (sum < 0 ? -sum : sum) / 2;
        height += into * into * hills->peak * ridge / ((int64_t)hills->rim * hills->rim * 16);
    }
    return terrain_clamp((int32_t)height, 256, (hills->face.high.y + 1) * 256);
}

static int32_t between(int32_t a, int32_t b, int32_t eighths) {
    return a * (8 - eighths) + b * eighths;
}

int32_t terrain_hills_height(const terrain_hills *hills, int32_t x, int32_t z) {
    octaves found;
    find_octaves(hills, x, z, &found);
    varve_ivec2 base = {x & ~7, z & ~7};
    int32_t ends[2];
    for (int32_t i = 0; i < 2; i++) {
        ends[i] = between(lattice_height(hills, &found, base, 8 * i, 0),
                          lattice_height(hills, &found, base, 8 * i, 8), z & 7);
    }
    return between(ends[0], ends[1], x & 7) >> 14;
}

void terrain_hills_lattice(const terrain_hills *hills, varve_ivec3 chunk,
                           terrain_lattice *lattice) {
    varve_ivec2 base = {chunk.x * TERRAIN_SIDE, chunk.z * TERRAIN_SIDE};
    octaves found;
    find_octaves(hills, base.x, base.y, &found);
    for (int32_t z = 0; z < TERRAIN_LATTICE; z++) {
        for (int32_t x = 0; x < TERRAIN_LATTICE; x++) {
            lattice->heights[z][x] = lattice_height(hills, &found, base, 8 * x, 8 * z);
        }
    }
}

void terrain_lattice_row(const terrain_lattice *lattice, int32_t z, int32_t *heights) {
    const int32_t *near = lattice->heights[z >> 3], *far = lattice->heights[(z >> 3) + 1];
    for (int32_t cell = 0; cell < TERRAIN_LATTICE - 1; cell++) {
        int32_t left = between(near[cell], far[cell], z & 7);
        int32_t right = between(near[cell + 1], far[cell + 1], z & 7);
        for (int32_t x = 0; x < 8; x++) {
            heights[cell * 8 + x] = between(left, right, x) >> 14;
        }
    }
}

void terrain_hills_span(const terrain_hills *hills, terrain_box box, int32_t *low, int32_t *high) {
    box = terrain_box_grow(box, 8);
    bool mountains =
        into_rim(hills, box.low.x, box.low.z) > 0 || into_rim(hills, box.high.x, box.high.z) > 0;
    int32_t top = hills->face.high.y + 1;
    *low = terrain_clamp(hills->ground - hills->relief / 2 - 1, 1, top);
    *high = terrain_min(hills->ground + hills->relief / 2 + 1 + (mountains ? hills->peak : 0), top);
}

/* ---- Rock ----------------------------------------------------------------------------------- */

uint16_t terrain_hills_stratum(const terrain_hills *hills, int32_t y) {
    static const uint16_t rocks[] = {TERRAIN_STONE, TERRAIN_LIMESTONE, TERRAIN_GRANITE,
                                     TERRAIN_BASALT};
    if (y >= hills->strata_top) {
        return TERRAIN_STONE;
    }
    return rocks[noise_at(hills, LAYER_STRATA, terrain_at(0, y / STRATUM, 0)) >> 62];
}

size_t terrain_hills_veins(const terrain_hills *hills, varve_ivec3 chunk, terrain_vein *veins) {
    static const size_t counts[] = {0, 0, 1, TERRAIN_MAX_VEINS};
    uint64_t stream = noise_at(hills, LAYER_ORES, chunk);
    size_t count = counts[stream >> 62];
    int32_t depth = hills->ground - chunk.y * TERRAIN_SIDE;
    for (size_t i = 0; i < count; i++) {
        int32_t bits = (int32_t)(varve_mix(stream, i) >> 34);
        varve_ivec3 low = {bits & 31, bits >> 5 & 31, bits >> 10 & 31};
        varve_ivec3 reach = {bits >> 15 & 3, 1 + (bits >> 17 & 1), bits >> 18 & 3};
        veins[i].part =
            terrain_part_of((terrain_box){low, terrain_add(low, reach)}, terrain_at(0, 0, 0));
        /* The deeper the chunk, the richer its ore may be. */
        int32_t richness = (bits >> 20 & 255) + terrain_clamp(depth / 8, 0, 64);
        veins[i].ore = richness < 160 ? TERRAIN_COAL : richness < 272 ? TERRAIN_IRON : TERRAIN_GOLD;
    }
    return count;
}

/* ---- Caves ---------------------------------------------------------------------------------- */

/* A cave follows the line on which two fields of noise are both zero, for as long as a third is
 * positive. The fields are trilinear in cells of 64 by 32 by 64 blocks. */

void terrain_hills_caves(const terrain_hills *hills, varve_ivec3 chunk, terrain_caves *caves) {
    caves->corner = terrain_corner_of(chunk);
    for (int32_t i = 0; i < 8; i++) {
        varve_ivec3 cell = {(chunk.x >> 1) + (i & 1), chunk.y + (i >> 2),
                            (chunk.z >> 1) + (i >> 1 & 1)};
        uint64_t bits = noise_at(hills, LAYER_CAVES, cell);
        for (int32_t field = 0; field < TERRAIN_CAVE_FIELDS; field++) {
            caves->noise[field][i >> 2][i & 3] = (int32_t)(bits >> 16 * field & 1023) - 512;
        }
    }
}

/* A field at the bottom (`level` 0) or the top of a column. */
static int32_t field_end(const terrain_caves *caves, int32_t field, int32_t level, int32_t x,
                         int32_t z) {
    const int32_t *corners = caves->noise[field][level];
    int32_t u = (caves->corner.x & 63) + x, v = (caves->corner.z & 63) + z;
    return (corners[0] * (64 - u) + corners[1] * u) * (64 - v) +
           (corners[2] * (64 - u) + corners[3] * u) * v;
}

static int32_t field_at(const terrain_caves *caves, int32_t field, varve_ivec3 block) {
    return field_end(caves, field, 0, block.x, block.z) * (32 - block.y) +
           field_end(caves, field, 1, block.x, block.z) * block.y;
}

/* Whether any value from `low` to `high` is one that the field has in a cave. */
static bool field_allows(int32_t field, int32_t low, int32_t high) {
    return field == TERRAIN_CAVE_FIELDS - 1 ? high > 0 : high > -CAVE_WIDTH && low < CAVE_WIDTH;
}

bool terrain_caves_hold(const terrain_caves *caves, varve_ivec3 block) {
    for (int32_t field = 0; field < TERRAIN_CAVE_FIELDS; field++) {
        int32_t value = field_at(caves, field, block);
        if (!field_allows(field, value, value)) {
            return false;
        }
    }
    return true;
}

bool terrain_caves_near(const terrain_caves *caves, terrain_box part) {
    for (int32_t field = 0; field < TERRAIN_CAVE_FIELDS; field++) {
        int32_t low = INT32_MAX, high = INT32_MIN;
        for (int32_t i = 0; i < 8; i++) {
            varve_ivec3 corner = {i & 1 ? part.high.x : part.low.x,
                                  i & 4 ? part.high.y : part.low.y,
                                  i & 2 ? part.high.z : part.low.z};
            int32_t value = field_at(caves, field, corner);
            low = terrain_min(low, value);
            high = terrain_max(high, value);
        }
        if (!field_allows(field, low, high)) {
            return false;
        }
    }
    return true;
}

/* The y at which start + slope * y is above `floor`, as bits. */
static uint32_t bits_above(int32_t start, int32_t slope, int32_t floor) {
    bool bottom = start > floor, top = start + 31 * slope > floor;
    if (bottom == top) {
        return bottom ? UINT32_MAX : 0;
    }
    return top ? ~terrain_bits_below((floor - start) / slope + 1)
               : terrain_bits_below((start - floor - 1) / -slope + 1);
}

uint32_t terrain_caves_column(const terrain_caves *caves, int32_t x, int32_t z) {
    uint32_t bits = UINT32_MAX;
    for (int32_t field = 0; field < TERRAIN_CAVE_FIELDS && bits != 0; field++) {
        int32_t bottom = field_end(caves, field, 0, x, z);
        int32_t start = 32 * bottom, slope = field_end(caves, field, 1, x, z) - bottom;
        bits &= field == TERRAIN_CAVE_FIELDS - 1 ? bits_above(start, slope, 0)
                                                 : bits_above(start, slope, -CAVE_WIDTH) &
                                                       bits_above(-start, -slope, -CAVE_WIDTH);
    }
    return bits;
}
