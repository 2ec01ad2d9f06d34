/* The column codec. Most columns of a landscape are one pattern of layers, the profile, slid up or
 * down; so a page holds the profile once, each column's level as the error of a prediction from
 * its neighbours, and runs of blocks, the patches, for whatever that leaves wrong. */
#include "terrain/page.h"

#include "platform/bits.h"
#include "terrain/bytes.h"
#include "terrain/chunk.h"

enum {
    MAX_EDGES = 4,  /* changes of type within a profile that the encoder tries */
    FAR_LEVEL = 15, /* in place of an error that four bits cannot hold */
    LIKE_LEFT = 0,  /* in place of a count of patches */
    LIKE_BEHIND = 1,
    FIRST_COUNT = 2,
};

/* Bit y is set where block y differs from the one below it. The block before the column is read. */
static uint32_t edges_of(const uint16_t *column) {
    return lanes_differ_u16x32(column, column - 1) & ~1U;
}

static void make_profile(terrain_profile *made, const uint16_t *column) {
    for (int32_t i = 0; i < 3 * TERRAIN_SIDE; i++) {
        made->strip[i] = column[terrain_clamp(i - TERRAIN_SIDE, 0, TERRAIN_SIDE - 1)];
    }
    made->edges = edges_of(made->strip + TERRAIN_SIDE);
    made->low = made->edges ? bits_lowest32(made->edges) : 0;
    made->high = made->edges ? TERRAIN_SIDE + bits_highest32(made->edges) : 0;
}

/* The level that puts an edge of the profile where the column has its highest. */
static int32_t level_of(const terrain_profile *layers, const uint16_t *column, uint32_t edges) {
    if (edges != 0) {
        int32_t y = bits_highest32(edges);
        for (uint32_t left = layers->edges; left != 0; left &= left - 1) {
            int32_t at = TERRAIN_SIDE + bits_lowest32(left);
            if (layers->strip[at] == column[y] && layers->strip[at - 1] == column[y - 1]) {
                return at - y;
            }
        }
    }
    return column[TERRAIN_SIDE - 1] == layers->strip[0] ? layers->low : layers->high;
}

/* LOCO-I's median edge detector: left + behind - diagonal, kept between left and behind. */
static int32_t predict_level(const terrain_profile *layers, const uint8_t *levels, size_t column) {
    if (column < TERRAIN_SIDE) {
        return column == 0 ? layers->low : levels[column - 1];
    }
    int32_t behind = levels[column - TERRAIN_SIDE];
    if (column % TERRAIN_SIDE == 0) {
        return behind;
    }
    int32_t left = levels[column - 1], plane = left + behind - levels[column - TERRAIN_SIDE - 1];
    return terrain_clamp(plane, terrain_min(left, behind), terrain_max(left, behind));
}

/* ---- Encoding ------------------------------------------------------------------------------- */

/* A chunk's columns as runs of equal ones, which are few but near the surface. */
typedef struct column_runs {
    const terrain_chunk *chunk;
    size_t count;
    uint16_t starts[TERRAIN_COLUMNS + 1];
    uint32_t edges[TERRAIN_COLUMNS]; /* of each run */
} column_runs;

static const uint16_t *column_of(const column_runs *runs, size_t run) {
    return (const uint16_t *)runs->chunk->blocks + runs->starts[run] * TERRAIN_SIDE;
}

static size_t length_of(const column_runs *runs, size_t run) {
    return (size_t)(runs->starts[run + 1] - runs->starts[run]);
}

static void find_runs(const terrain_chunk *chunk, column_runs *runs) {
    size_t count = 1;
    runs->starts[0] = 0;
    for (size_t i = 1; i < TERRAIN_COLUMNS; i++) {
        runs->starts[count] = (uint16_t)i;
        count += lanes_differ_u16x32(chunk->blocks[i], chunk->blocks[i - 1]) != 0;
    }
    runs->starts[count] = TERRAIN_COLUMNS;
    runs->chunk = chunk;
    runs->count = count;
    uint16_t first[TERRAIN_SIDE + 1] = {0};
    runs->edges[0] = edges_of(memcpy(first + 1, chunk->blocks[0], sizeof chunk->blocks[0]));
    for (size_t run = 1; run < count; run++) {
        runs->edges[run] = edges_of(column_of(runs, run));
    }
}

static uint64_t shape_of(const uint16_t *column, uint32_t edges) {
    uint64_t shape = edges ? edges >> bits_lowest32(edges) : 0;
    for (shape = shape * 65599 + column[0]; edges != 0; edges &= edges - 1) {
        shape = shape * 65599 + column[bits_lowest32(edges)];
    }
    return shape;
}

static size_t count_fits(const column_runs *runs, const terrain_profile *layers) {
    size_t fits = 0;
    for (size_t run = 0; run < runs->count; run++) {
        const uint16_t *column = column_of(runs, run);
        const uint16_t *fitted = layers->strip + level_of(layers, column, runs->edges[run]);
        fits += lanes_differ_u16x32(column, fitted) == 0 ? length_of(runs, run) : 0;
    }
    return fits;
}

/* A Boyer-Moore majority vote finds the commonest shape of each number of edges; the one that fits
 * most wins. */
static void choose_profile(const column_runs *runs, terrain_profile *best) {
    struct {
        const uint16_t *column;
        uint64_t shape;
        ptrdiff_t lead;
    } votes[MAX_EDGES + 1] = {{0}};
    for (size_t run = 0; run < runs->count; run++) {
        const uint16_t *column = column_of(runs, run);
        int count = bits_count32(runs->edges[run]);
        if (count > MAX_EDGES || (count > 0 && column[0] == column[TERRAIN_SIDE - 1])) {
            continue;
        }
        uint64_t shape = shape_of(column, runs->edges[run]);
        ptrdiff_t weight = (ptrdiff_t)length_of(runs, run);
        votes[count].lead += votes[count].column && votes[count].shape == shape ? weight : -weight;
        if (votes[count].lead < 0) {
            votes[count].column = column;
            votes[count].shape = shape;
            votes[count].lead = -votes[count].lead;
        }
    }
    make_profile(best, (const uint16_t[TERRAIN_SIDE]){TERRAIN_AIR});
    size_t most = 0;
    for (size_t count = 0; count <= MAX_EDGES; count++) {
        if (votes[count].column != NULL) {
            terrain_profile tried;
            make_profile(&tried, votes[count].column);
            size_t fits = count_fits(runs, &tried);
            if (fits > most) {
                most = fits;
                *best = tried;
            }
        }
    }
}

static uint8_t *put_profile(uint8_t *at, const terrain_profile *layers) {
    at = terrain_put_number(at, layers->edges);
    for (uint32_t starts = layers->edges | 1; starts != 0; starts &= starts - 1) {
        at = terrain_put_number(at, layers->strip[TERRAIN_SIDE + bits_lowest32(starts)]);
    }
    return at;
}

/* Errors are zigzag coded. Two share a byte, as the compressor cannot spend under a bit on one. */
static uint8_t *put_levels(uint8_t *at, const terrain_profile *layers, const uint8_t *levels) {
    uint8_t *errors = memset(at, 0, TERRAIN_COLUMNS / 2);
    at += TERRAIN_COLUMNS / 2;
    for (size_t row = 0; row < TERRAIN_COLUMNS; row += TERRAIN_SIDE) {
        /* A row that repeats the one behind has no errors. */
        if (row > 0 && memcmp(levels + row, levels + row - TERRAIN_SIDE, TERRAIN_SIDE) == 0) {
            continue;
        }
        for (size_t i = row; i < row + TERRAIN_SIDE; i++) {
            int32_t error = levels[i] - predict_level(layers, levels, i);
            int32_t code = terrain_min(error < 0 ? -2 * error - 1 : 2 * error, FAR_LEVEL);
            errors[i / 2] |= (uint8_t)(code << (i % 2 * 4));
            if (code == FAR_LEVEL) {
                *at++ = levels[i];
            }
        }
    }
    return at;
}

static bool patched_alike(const terrain_chunk *chunk, const uint32_t *wrong, size_t a, size_t b) {
    return wrong[a] == wrong[b] &&
           (lanes_differ_u16x32(chunk->blocks[a], chunk->blocks[b]) & wrong[a]) == 0;
}

static uint8_t *put_patches(uint8_t *at, const uint16_t *column, uint32_t edges, uint32_t wrong) {
    uint32_t starts = wrong & (edges | ~(wrong << 1));
    uint64_t ends = (uint64_t)edges | ~(uint64_t)wrong;
    *at++ = (uint8_t)(FIRST_COUNT + bits_count32(starts) - 1);
    for (; starts != 0; starts &= starts - 1) {
        int y = bits_lowest32(starts);
        *at++ = (uint8_t)y;
        *at++ = (uint8_t)bits_lowest64(ends >> (y + 1));
        at = terrain_put_number(at, column[y]);
    }
    return at;
}

/* Stops soon after the page that starts at `out` has grown too large. */
static uint8_t *put_all_patches(uint8_t *at, const uint8_t *out, const column_runs *runs,
                                const terrain_profile *layers, const uint8_t *levels) {
    const terrain_chunk *chunk = runs->chunk;
    uint32_t wrong[TERRAIN_COLUMNS];
    for (size_t run = 0, i = 0, next = 0; run < runs->count; run++) {
        for (; i < runs->starts[run + 1] && at - out < TERRAIN_MAX_PAGE; i++) {
            bool repeats = i > runs->starts[run] && levels[i] == levels[i - 1];
            wrong[i] = repeats ? wrong[i - 1]
                               : lanes_differ_u16x32(chunk->blocks[i], layers->strip + levels[i]);
            if (wrong[i] == 0) {
                continue;
            }
            at = terrain_put_number(at, (uint32_t)(i - next));
            next = i + 1;
            if (repeats || (i >= 1 && patched_alike(chunk, wrong, i, i - 1))) {
                *at++ = LIKE_LEFT;
            } else if (i >= TERRAIN_SIDE && patched_alike(chunk, wrong, i, i - TERRAIN_SIDE)) {
                *at++ = LIKE_BEHIND;
            } else {
                at = put_patches(at, chunk->blocks[i], runs->edges[run], wrong[i]);
            }
        }
    }
    return at;
}

static void find_levels(const column_runs *runs, const terrain_profile *layers, uint8_t *levels) {
    for (size_t run = 0; run < runs->count; run++) {
        memset(levels + runs->starts[run], level_of(layers, column_of(runs, run), runs->edges[run]),
               length_of(runs, run));
    }
}

void terrain_page_levels(const terrain_chunk *chunk, const terrain_profile *profile,
                         uint8_t *levels) {
    column_runs runs;
    find_runs(chunk, &runs);
    find_levels(&runs, profile, levels);
}

size_t terrain_page_encode_tied(const terrain_chunk *chunk, const terrain_profile *profile,
                                const uint8_t *levels, uint8_t *out) {
    column_runs runs;
    find_runs(chunk, &runs);
    out[0] = TERRAIN_CODEC_TIED;
    uint8_t *at = put_all_patches(put_profile(out + 1, profile), out, &runs, profile, levels);
    return at - out < TERRAIN_MAX_PAGE - TERRAIN_MAX_LEVEL_BYTES ? (size_t)(at - out) : SIZE_MAX;
}

size_t terrain_page_untie(const uint8_t *bytes, size_t size, const terrain_profile *profile,
                          const uint8_t *levels, uint8_t *out) {
    memcpy(out, bytes, profile->end);
    out[0] = TERRAIN_CODEC_COLUMNS;
    uint8_t *at = put_levels(out + profile->end, profile, levels);
    memcpy(at, bytes + profile->end, size - profile->end);
    return (size_t)(at - out) + size - profile->end;
}

size_t terrain_page_encode(const terrain_chunk *chunk, uint8_t *out) {
    column_runs runs;
    uint8_t levels[TERRAIN_COLUMNS];
    terrain_profile layers;
    find_runs(chunk, &runs);
    choose_profile(&runs, &layers);
    find_levels(&runs, &layers, levels);
    out[0] = TERRAIN_CODEC_COLUMNS;
    uint8_t *at = put_profile(out + 1, &layers);
    if (layers.edges != 0) {
        at = put_levels(at, &layers, levels);
    }
    at = put_all_patches(at, out, &runs, &layers, levels);
    if (at - out < TERRAIN_MAX_PAGE) {
        return (size_t)(at - out);
    }
    out[0] = TERRAIN_CODEC_RAW;
    memcpy(out + 1, chunk->blocks, sizeof chunk->blocks);
    return TERRAIN_MAX_PAGE;
}

/* ---- Decoding ------------------------------------------------------------------------------- */

static void take_profile(terrain_cursor *cursor, terrain_profile *layers) {
    uint32_t starts = terrain_take_number(cursor, UINT32_MAX) | 1;
    uint16_t column[TERRAIN_SIDE];
    for (int y = 0; y < TERRAIN_SIDE; y++) {
        column[y] =
            starts >> y & 1 ? (uint16_t)terrain_take_number(cursor, UINT16_MAX) : column[y - 1];
    }
    make_profile(layers, column);
}

bool terrain_page_profile(const uint8_t *bytes, size_t size, terrain_profile *profile) {
    if (size == 0 || (bytes[0] != TERRAIN_CODEC_COLUMNS && bytes[0] != TERRAIN_CODEC_TIED)) {
        return false;
    }
    terrain_cursor cursor = {bytes + 1, size - 1, false};
    take_profile(&cursor, profile);
    profile->end = size - cursor.left;
    return !cursor.failed;
}

static bool take_levels(terrain_cursor *cursor, const terrain_profile *layers, uint8_t *levels) {
    const uint8_t *errors = terrain_take(cursor, TERRAIN_COLUMNS / 2);
    static const uint8_t no_errors[TERRAIN_SIDE / 2] = {0};
    for (size_t i = 0; i < TERRAIN_COLUMNS && !cursor->failed; i++) {
        if (i > 0 && i % TERRAIN_SIDE == 0 &&
            memcmp(errors + i / 2, no_errors, sizeof no_errors) == 0) {
            memcpy(levels + i, levels + i - TERRAIN_SIDE, TERRAIN_SIDE);
            i += TERRAIN_SIDE - 1;
            continue;
        }
        int32_t code = errors[i / 2] >> (i % 2 * 4) & 15;
        int32_t level = code == FAR_LEVEL
                            ? (int32_t)terrain_take_number(cursor, 127)
                            : predict_level(layers, levels, i) + ((code >> 1) ^ -(code & 1));
        if (level < layers->low || level > layers->high) {
            return false;
        }
        levels[i] = (uint8_t)level;
    }
    return !cursor->failed;
}

/* Applies a column's patches, and notes in `patched` which blocks they wrote. */
static bool take_patches(terrain_cursor *cursor, terrain_chunk *chunk, uint32_t *patched,
                         size_t column) {
    uint16_t *blocks = chunk->blocks[column];
    uint32_t count = terrain_take_number(cursor, FIRST_COUNT + TERRAIN_SIDE - 1);
    if (count < FIRST_COUNT) {
        size_t back = count == LIKE_LEFT ? 1 : TERRAIN_SIDE;
        if (column < back) {
            return false;
        }
        patched[column] = patched[column - back];
        for (uint32_t left = patched[column]; left != 0; left &= left - 1) {
            blocks[bits_lowest32(left)] = chunk->blocks[column - back][bits_lowest32(left)];
        }
    }
    for (uint32_t i = FIRST_COUNT; i <= count; i++) {
        uint32_t low = terrain_take_number(cursor, TERRAIN_SIDE - 1);
        uint32_t high = low + terrain_take_number(cursor, TERRAIN_SIDE - 1 - low);
        uint16_t type = (uint16_t)terrain_take_number(cursor, UINT16_MAX);
        for (uint32_t y = low; y <= high; y++) {
            blocks[y] = type;
        }
        patched[column] |= terrain_bits((int32_t)low, (int32_t)high);
    }
    chunk->solid[column] = lanes_nonzero_u16x32(blocks);
    return !cursor->failed;
}

static bool decode_columns(terrain_cursor *cursor, terrain_chunk *chunk) {
    terrain_profile layers;
    uint8_t levels[TERRAIN_COLUMNS] = {0};
    take_profile(cursor, &layers);
    if (cursor->failed || (layers.edges != 0 && !take_levels(cursor, &layers, levels))) {
        return false;
    }
    uint32_t solid[2 * TERRAIN_SIDE + 1];
    for (int32_t level = layers.low; level <= layers.high; level++) {
        solid[level] = lanes_nonzero_u16x32(layers.strip + level);
    }
    for (size_t i = 0; i < TERRAIN_COLUMNS; i++) {
        memcpy(chunk->blocks[i], layers.strip + levels[i], sizeof chunk->blocks[i]);
        chunk->solid[i] = solid[levels[i]];
    }
    uint32_t patched[TERRAIN_COLUMNS] = {0};
    for (size_t column = 0; cursor->left > 0; column++) {
        column += terrain_take_number(cursor, TERRAIN_COLUMNS);
        if (column >= TERRAIN_COLUMNS || !take_patches(cursor, chunk, patched, column)) {
            return false;
        }
    }
    return true;
}

bool terrain_page_decode(const uint8_t *bytes, size_t size, terrain_chunk *chunk) {
    if (size == TERRAIN_MAX_PAGE && bytes[0] == TERRAIN_CODEC_RAW) {
        memcpy(chunk->blocks, bytes + 1, sizeof chunk->blocks);
        for (size_t i = 0; i < TERRAIN_COLUMNS; i++) {
            chunk->solid[i] = lanes_nonzero_u16x32(chunk->blocks[i]);
        }
        return true;
    }
    if (size == 0 || bytes[0] != TERRAIN_CODEC_COLUMNS) {
        return false;
    }
    terrain_cursor cursor = {bytes + 1, size - 1, false};
    return decode_columns(&cursor, chunk);
}
