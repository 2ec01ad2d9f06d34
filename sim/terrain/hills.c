/* Hills and mountains from fractional Brownian motion (octaves of value noise) in fixed point, and
 * the strata, ores and caves beneath them. */
#include "terrain/hills.h"

#include "platform/bits.h"
#include "platform/lanes.h"

/* Each layer draws from a stream of its own. */
enum { LAYER_HILLS = 0, LAYER_STRATA = 16, LAYER_ORES, LAYER_CAVES };

enum {
    OCTAVES = 5, /* of 512 blocks down to 32, so a chunk lies within one cell of each */
    WIDEST_SHIFT = 9,
    ONE = 4096,   /* of noise, and of the weights that blend it */
    STRATUM = 48, /* blocks thick */
    CAVE_WIDTH = 24 << 17,
};

static uint64_t noise_at(const terrain_hills *hills, int32_t layer, varve_ivec3 cell) {
    uint64_t place = (uint64_t)(cell.x & 0xffff) | (uint64_t)(cell.z & 0xffff) << 16 |
                     (uint64_t)(cell.y & 0xffff) << 32 | (uint64_t)layer << 48;
    return varve_mix(hills->seed, place);
}

terrain_hills terrain_hills_of(uint64_t seed, ibox face, int32_t ground, int32_t relief) {
    varve_ivec3 size = ibox_size(face);
    terrain_hills hills = {
        .seed = varve_mix(seed, 0), .face = face, .ground = ground, .relief = relief};
    hills.rim = terrain_clamp(terrain_min(size.x, size.z) / 8, 1, 4096);
    hills.peak = terrain_min(hills.rim * 3 / 4, (size.y - ground) * 3 / 4);
    hills.strata_top = ground - relief / 2 - 2 * TERRAIN_ROOF;
    hills.snow_line = ground + relief + hills.peak / 3;
    return hills;
}

/* ---- The surface ---------------------------------------------------------------------------- */

/* 3t^2 - 2t^3 of the way across a cell, which `base` is in and base + offset may be at the end of.
 */
static int32_t smoothstep(int32_t base, int32_t offset, int32_t shift) {
    int32_t t = ((base & ((1 << shift) - 1)) + offset) << (WIDEST_SHIFT - shift);
    return t * t * (3 * 512 - 2 * t) >> 15;
}

static int32_t lerp(int32_t a, int32_t b, int32_t weight) {
    return a + ((b - a) * weight >> 12);
}

static int32_t corner_noise(const terrain_hills *hills, int32_t octave, int32_t x, int32_t z) {
    return (int32_t)(noise_at(hills, LAYER_HILLS + octave, ivec3(x, 0, z)) >> 51) - ONE;
}

/* How far a column is into the mountains, from 0 to `rim`. */
static int32_t into_rim(const terrain_hills *hills, int32_t x, int32_t z) {
    int32_t to_edge = terrain_min(terrain_min(x - hills->face.low.x, hills->face.high.x - 1 - x),
                                  terrain_min(z - hills->face.low.z, hills->face.high.z - 1 - z));
    return terrain_clamp(hills->rim - to_edge, 0, hills->rim);
}

static int32_t height_of(const terrain_hills *hills, int32_t noise, int64_t into) {
    int64_t height = (int64_t)hills->ground * 256 + ((int64_t)noise * hills->relief >> 5);
    if (into > 0) {
        /* Ridged noise: 1 - |noise| / 2. */
        int64_t ridge = ONE - (noise < 0 ? -noise : noise) / 2;
        height += into * into * hills->peak * ridge / ((int64_t)hills->rim * hills->rim * 16);
    }
    return terrain_clamp((int32_t)height, 256, hills->face.high.y * 256);
}

/* The first `count` by `count` points of a lattice from (x, z), which stay within one chunk. */
static inline void fill_lattice(const terrain_hills *hills, int32_t x, int32_t z, int32_t count,
                                terrain_lattice *lattice) {
    int32_t noise[TERRAIN_LATTICE][TERRAIN_LATTICE] = {{0}};
    for (int32_t octave = 0; octave < OCTAVES; octave++) {
        int32_t shift = WIDEST_SHIFT - octave, corners[4], weights[TERRAIN_LATTICE];
        for (int32_t corner = 0; corner < 4; corner++) {
            corners[corner] = corner_noise(hills, octave, (x >> shift) + (corner & 1),
                                           (z >> shift) + (corner >> 1));
        }
        for (int32_t k = 0; k < count; k++) {
            weights[k] = smoothstep(z, 8 * k, shift);
        }
        for (int32_t i = 0; i < count; i++) {
            int32_t across = smoothstep(x, 8 * i, shift);
            int32_t front = lerp(corners[0], corners[1], across);
            int32_t back = lerp(corners[2], corners[3], across);
            for (int32_t k = 0; k < count; k++) {
                noise[k][i] += lerp(front, back, weights[k]) >> (octave + 1);
            }
        }
    }
    bool mountains = into_rim(hills, x, z) + into_rim(hills, x + 8 * count, z + 8 * count) > 0;
    for (int32_t k = 0; k < count; k++) {
        for (int32_t i = 0; i < count; i++) {
            lattice->heights[k][i] = height_of(
                hills, noise[k][i], mountains ? into_rim(hills, x + 8 * i, z + 8 * k) : 0);
        }
    }
}

/* An octave along the edge of a cell whose z, in cells, is `row`. */
static inline int32_t edge_noise(const terrain_hills *hills, int32_t octave, int32_t x,
                                 int32_t row) {
    int32_t shift = WIDEST_SHIFT - octave, left = corner_noise(hills, octave, x >> shift, row);
    if ((x & ((1 << shift) - 1)) == 0) {
        return left;
    }
    return lerp(left, corner_noise(hills, octave, (x >> shift) + 1, row), smoothstep(x, 0, shift));
}

/* One point of the lattice. The far rings' points mostly lie on the corners or the edges of the
 * octaves' cells, so the corners that have no weight are left out. */
static int32_t lattice_point(const terrain_hills *hills, int32_t x, int32_t z) {
    int32_t noise = 0;
    for (int32_t octave = 0; octave < OCTAVES; octave++) {
        int32_t shift = WIDEST_SHIFT - octave, value = edge_noise(hills, octave, x, z >> shift);
        if ((z & ((1 << shift) - 1)) != 0) {
            value = lerp(value, edge_noise(hills, octave, x, (z >> shift) + 1),
                         smoothstep(z, 0, shift));
        }
        noise += value >> (octave + 1);
    }
    return height_of(hills, noise, into_rim(hills, x, z));
}

static int32_t lerp_eighths(int32_t a, int32_t b, int32_t eighths) {
    return a * (8 - eighths) + b * eighths;
}

int32_t terrain_hills_height(const terrain_hills *hills, terrain_square *last, int32_t x,
                             int32_t z) {
    if (!last->known || last->x != (x & ~7) || last->z != (z & ~7)) {
        if (((x | z) & 7) == 0) {
            return lattice_point(hills, x, z) >> 8;
        }
        last->known = true;
        last->x = x & ~7;
        last->z = z & ~7;
        fill_lattice(hills, last->x, last->z, 2, &last->corners);
    }
    const int32_t *front = last->corners.heights[0], *back = last->corners.heights[1];
    return lerp_eighths(lerp_eighths(front[0], back[0], z & 7),
                        lerp_eighths(front[1], back[1], z & 7), x & 7) >>
           14;
}

void terrain_hills_lattice(const terrain_hills *hills, varve_ivec3 chunk,
                           terrain_lattice *lattice) {
    fill_lattice(hills, chunk.x * TERRAIN_SIDE, chunk.z * TERRAIN_SIDE, TERRAIN_LATTICE, lattice);
}

void terrain_lattice_row(const terrain_lattice *lattice, int32_t z, int32_t *heights) {
    const int32_t *front = lattice->heights[z >> 3], *back = lattice->heights[(z >> 3) + 1];
    for (int32_t cell = 0; cell < TERRAIN_LATTICE - 1; cell++) {
        int32_t left = lerp_eighths(front[cell], back[cell], z & 7);
        int32_t right = lerp_eighths(front[cell + 1], back[cell + 1], z & 7);
        for (int32_t x = 0; x < 8; x++) {
            heights[cell * 8 + x] = lerp_eighths(left, right, x) >> 14;
        }
    }
}

void terrain_hills_span(const terrain_hills *hills, ibox box, int32_t *low, int32_t *high) {
    box = ibox_grow(box, 8);
    bool mountains = into_rim(hills, box.low.x, box.low.z) > 0 ||
                     into_rim(hills, box.high.x - 1, box.high.z - 1) > 0;
    int32_t top = hills->face.high.y;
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
    return rocks[noise_at(hills, LAYER_STRATA, ivec3(0, y / STRATUM, 0)) >> 62];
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
        veins[i].part = terrain_part_of(ibox_inclusive(low, ivec3_add(low, reach)), ivec3(0, 0, 0));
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

/* In a cave each field is strictly between these. */
static const int32_t floors[TERRAIN_CAVE_FIELDS] = {-CAVE_WIDTH, -CAVE_WIDTH, 0};
static const int32_t ceilings[TERRAIN_CAVE_FIELDS] = {CAVE_WIDTH, CAVE_WIDTH, 1 << 30};

static bool field_allows(int32_t field, int32_t low, int32_t high) {
    return high > floors[field] && low < ceilings[field];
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

bool terrain_caves_near(const terrain_caves *caves, ibox part) {
    varve_ivec3 last = ibox_last(part);
    for (int32_t field = 0; field < TERRAIN_CAVE_FIELDS; field++) {
        int32_t low = INT32_MAX, high = INT32_MIN;
        for (int32_t i = 0; i < 8; i++) {
            varve_ivec3 corner = {i & 1 ? last.x : part.low.x, i & 4 ? last.y : part.low.y,
                                  i & 2 ? last.z : part.low.z};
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

/* Narrows the heights at which a row's columns may be hollow. Floats only rule columns out, with a
 * margin far above their rounding, so they have no say in any block. */
static void narrow(int32_t field, varve_ivec2 start, varve_ivec2 slope, ibox part,
                   float *restrict lows, float *restrict highs) {
    float floor = (float)(floors[field] - 1024), ceiling = (float)(ceilings[field] + 1024);
    for (int32_t x = part.low.x; x < part.high.x; x++) {
        float value = (float)start.x + (float)start.y * (float)x;
        float run = 1 / ((float)slope.x + (float)slope.y * (float)x + 0.25F);
        float a = (floor - value) * run, b = (ceiling - value) * run;
        float low = a < b ? a : b, high = a > b ? a : b;
        lows[x] = lows[x] > low ? lows[x] : low;
        highs[x] = highs[x] < high ? highs[x] : high;
    }
}

/* A field is at its least and its most in the corners of a row. */
static bool row_allows(int32_t field, varve_ivec2 start, varve_ivec2 slope, ibox part) {
    int32_t low = INT32_MAX, high = INT32_MIN;
    for (int32_t i = 0; i < 4; i++) {
        int32_t x = i & 1 ? part.high.x - 1 : part.low.x, y = i & 2 ? part.high.y - 1 : part.low.y;
        int32_t value = start.x + start.y * x + (slope.x + slope.y * x) * y;
        low = terrain_min(low, value);
        high = terrain_max(high, value);
    }
    return field_allows(field, low, high);
}

/* Along a row a field is start + slope * y, and each of those is its .x + .y * x. */
static void carve_row(const terrain_caves *caves, ibox part, int32_t z, uint32_t *solid) {
    varve_ivec2 starts[TERRAIN_CAVE_FIELDS], slopes[TERRAIN_CAVE_FIELDS];
    for (int32_t field = 0; field < TERRAIN_CAVE_FIELDS; field++) {
        int32_t bottom = field_end(caves, field, 0, 0, z), top = field_end(caves, field, 1, 0, z);
        int32_t step = field_end(caves, field, 0, 1, z) - bottom;
        starts[field] = (varve_ivec2){32 * bottom, 32 * step};
        slopes[field] = (varve_ivec2){top - bottom, field_end(caves, field, 1, 1, z) - top - step};
        if (!row_allows(field, starts[field], slopes[field], part)) {
            return;
        }
    }
    float lows[TERRAIN_SIDE], highs[TERRAIN_SIDE];
    for (size_t x = 0; x < TERRAIN_SIDE; x++) {
        lows[x] = (float)part.low.y;
        highs[x] = (float)(part.high.y - 1);
    }
    for (int32_t field = 0; field < TERRAIN_CAVE_FIELDS; field++) {
        narrow(field, starts[field], slopes[field], part, lows, highs);
    }
    uint32_t possible[TERRAIN_SIDE];
    for (size_t x = 0; x < TERRAIN_SIDE; x++) {
        possible[x] = lows[x] <= highs[x];
    }
    uint32_t left = terrain_bits(part.low.x, part.high.x - 1) & lanes_nonzero_u32x32(possible);
    for (; left != 0; left &= left - 1) {
        int32_t x = bits_lowest32(left);
        uint32_t hollow = UINT32_MAX;
        for (int32_t field = 0; field < TERRAIN_CAVE_FIELDS; field++) {
            int32_t start = starts[field].x + starts[field].y * x;
            int32_t slope = slopes[field].x + slopes[field].y * x;
            hollow &= bits_above(start, slope, floors[field]) &
                      bits_above(-start, -slope, -ceilings[field]);
        }
        solid[terrain_column_of(x, z)] &= ~hollow;
    }
}

void terrain_caves_carve(const terrain_caves *caves, ibox part, uint32_t *solid) {
    enum { STRIP = 8 };
    if (!terrain_caves_near(caves, part)) {
        return;
    }
    for (ibox strip = part; strip.low.z < part.high.z; strip.low.z += STRIP) {
        strip.high.z = terrain_min(strip.low.z + STRIP, part.high.z);
        bool hollow = terrain_caves_near(caves, strip);
        for (int32_t z = strip.low.z; z < strip.high.z && hollow; z++) {
            carve_row(caves, part, z, solid);
        }
    }
}
