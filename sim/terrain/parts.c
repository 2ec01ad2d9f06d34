/* The solid blocks within a box, merged greedily along y, x and then z. Blocks merge only while
 * each face of the result stays wholly open to the air or wholly buried, so nothing catches on a
 * seam. */
#include "platform/bits.h"
#include "terrain/query.h"

enum { LOW_X = 1, HIGH_X = 2, LOW_Y = 4, HIGH_Y = 8, LOW_Z = 16, HIGH_Z = 32, UNFIT = 64 };
enum { PADDED = TERRAIN_SIDE + 2, FEW_CHUNKS = 27 };

/* A part of one chunk, as columns with bit y + 1 for block y, and a border of one block. */
typedef struct window {
    ibox box;
    varve_ivec3 size;
    uint64_t solid[PADDED][PADDED];
    uint64_t left[PADDED][PADDED]; /* not given to the sink yet */
} window;

static ibox blocks_touching(const terrain_blocks *blocks, varve_bounds bounds) {
    varve_ivec3 above = terrain_block_of(varve_scale(bounds.low, -1));
    ibox box = ibox_inclusive(ivec3_sub(ivec3(-1, -1, -1), above), terrain_block_of(bounds.high));
    box.high.y = terrain_min(box.high.y, terrain_ceiling(blocks));
    return ibox_intersection(box, blocks->face);
}

static bool any_solid(const terrain_entry *entry, ibox box) {
    if (terrain_entry_uniform(entry)) {
        return entry->type != TERRAIN_AIR;
    }
    uint32_t any = 0;
    for (int32_t z = box.low.z; z < box.high.z; z++) {
        for (int32_t x = box.low.x; x < box.high.x; x++) {
            any |= entry->columns->solid[terrain_column_of(x, z)];
        }
    }
    return (any & terrain_box_bits(box)) != 0;
}

static void fill_window(terrain_blocks *blocks, window *part) {
    ibox padded = ibox_grow(part->box, 1), chunks = terrain_chunks_of(padded);
    part->size = ibox_size(part->box);
    for (int32_t z = 0; z < part->size.z + 2; z++) {
        for (int32_t x = 0; x < part->size.x + 2; x++) {
            part->solid[z][x] = 0;
        }
    }
    varve_ivec3 home = terrain_chunk_of(part->box.low);
    IBOX_EACH(chunk, chunks) {
        if ((chunk.x != home.x) + (chunk.y != home.y) + (chunk.z != home.z) > 1) {
            continue; /* it shares no face with the part */
        }
        const terrain_entry *entry = terrain_look_up(blocks, chunk);
        ibox piece = ibox_intersection(padded, terrain_blocks_of(chunk));
        uint32_t wanted = terrain_box_bits(piece);
        for (int32_t z = piece.low.z; z < piece.high.z; z++) {
            for (int32_t x = piece.low.x; x < piece.high.x; x++) {
                uint64_t bits =
                    (entry->columns->solid[terrain_column_of(x, z)] & wanted) >> (piece.low.y & 31);
                part->solid[z - padded.low.z][x - padded.low.x] |= bits
                                                                   << (piece.low.y - padded.low.y);
            }
        }
    }
    uint64_t inside = (uint64_t)terrain_bits_below(part->size.y) << 1;
    for (int32_t z = 1; z <= part->size.z; z++) {
        for (int32_t x = 1; x <= part->size.x; x++) {
            part->left[z][x] = part->solid[z][x] & inside;
        }
    }
}

static uint32_t side_of(uint64_t neighbour, uint64_t run, uint32_t face) {
    return (neighbour & run) == run ? face : (neighbour & run) == 0 ? 0 : UNFIT;
}

/* Which faces of a run of blocks in a column are buried; UNFIT if it cannot be part of a box. */
static uint32_t faces_of(const window *part, int32_t x, int32_t z, uint64_t run) {
    uint64_t ends = part->solid[z][x] & ~run;
    return ((part->left[z][x] & run) == run ? 0 : UNFIT) | (ends & run >> 1 ? LOW_Y : 0) |
           (ends & run << 1 ? HIGH_Y : 0) | side_of(part->solid[z][x - 1], run, LOW_X) |
           side_of(part->solid[z][x + 1], run, HIGH_X) |
           side_of(part->solid[z - 1][x], run, LOW_Z) | side_of(part->solid[z + 1][x], run, HIGH_Z);
}

/* Lengthens a row of runs along x as far as `most`, and returns the faces of the whole. */
static uint32_t extend_row(const window *part, int32_t x, int32_t z, uint64_t run, int32_t most,
                           int32_t *last) {
    uint32_t faces = faces_of(part, x, z, run);
    for (*last = x; *last < most; ++*last) {
        uint32_t next = faces_of(part, *last + 1, z, run);
        if (((next ^ faces) & ~(uint32_t)(LOW_X | HIGH_X)) != 0) {
            break;
        }
        faces = (faces & LOW_X) | (next & ~(uint32_t)LOW_X);
    }
    return faces;
}

/* Takes the largest box that starts with the lowest block left in a column. */
static ibox take_box(window *part, int32_t x, int32_t z, uint32_t *buried) {
    int32_t y = bits_lowest64(part->left[z][x]);
    uint64_t stops = ~part->left[z][x];
    const uint64_t sides[] = {part->solid[z][x - 1], part->solid[z][x + 1], part->solid[z - 1][x],
                              part->solid[z + 1][x]};
    for (size_t i = 0; i < VARVE_COUNT(sides); i++) {
        stops |= sides[i] ^ sides[i] << 1;
    }
    int32_t last_y = y + bits_lowest64(stops >> (y + 1)), last_x, last_z = z;
    uint64_t run = (UINT64_C(2) << last_y) - (UINT64_C(1) << y);
    *buried = extend_row(part, x, z, run, part->size.x, &last_x);
    for (int32_t reached; last_z < part->size.z; last_z++) {
        uint32_t next = extend_row(part, x, last_z + 1, run, last_x, &reached);
        if (reached != last_x || ((next ^ *buried) & ~(uint32_t)(LOW_Z | HIGH_Z)) != 0) {
            break;
        }
        *buried = (*buried & LOW_Z) | (next & ~(uint32_t)LOW_Z);
    }
    for (int32_t row = z; row <= last_z; row++) {
        for (int32_t column = x; column <= last_x; column++) {
            part->left[row][column] &= ~run;
        }
    }
    varve_ivec3 origin = ivec3_sub(part->box.low, ivec3(1, 1, 1));
    return ibox_move(ibox_inclusive(ivec3(x, y, z), ivec3(last_x, last_y, last_z)), origin);
}

static bool give_boxes(window *part, varve_id id, varve_part_sink *sink, void *user) {
    for (int32_t z = 1; z <= part->size.z; z++) {
        for (int32_t x = 1; x <= part->size.x; x++) {
            while (part->left[z][x] != 0) {
                varve_part found = {.id = id};
                ibox box = take_box(part, x, z, &found.buried);
                found.shape = varve_convex_box(ibox_bounds(box));
                found.part = terrain_block_number(box.low);
                if (!sink(user, &found)) {
                    return false;
                }
            }
        }
    }
    return true;
}

bool terrain_gather(terrain_blocks *blocks, varve_id id, varve_bounds box, varve_part_sink *sink,
                    void *user) {
    ibox wanted = blocks_touching(blocks, box), chunks = terrain_chunks_of(wanted);
    window part;
    IBOX_EACH(chunk, chunks) {
        part.box = ibox_intersection(wanted, terrain_blocks_of(chunk));
        if (any_solid(terrain_look_up(blocks, chunk), part.box)) {
            fill_window(blocks, &part);
            if (!give_boxes(&part, id, sink, user)) {
                return false;
            }
        }
    }
    return true;
}

/* ---- Whether anything is near --------------------------------------------------------------- */

static bool runs_near(const terrain_region *region, ibox chunks) {
    ibox shared = ibox_intersection(terrain_region_chunks(region), chunks);
    if (ibox_empty(shared) || region->runs.count == 0) {
        return false;
    }
    const terrain_run *run = terrain_region_next(region, terrain_key_of(shared.low));
    const terrain_run *end = region->runs.items + region->runs.count;
    while (run != NULL && run < end && run->type == TERRAIN_AIR) {
        run++;
    }
    return run != NULL && run < end && run->first <= terrain_key_of(ibox_last(shared));
}

/* The ceiling depends on the edits that have been undone too, so it has no say in the answer. */
bool terrain_near(terrain_blocks *blocks, varve_bounds box) {
    ibox wanted = blocks_touching(blocks, box);
    if (ibox_empty(wanted)) {
        return false;
    }
    ibox chunks = terrain_chunks_of(wanted), unbounded = chunks;
    unbounded.high.y = (terrain_floor(box.high.y) >> 5) + 1;
    unbounded = ibox_intersection(unbounded, blocks->chunks);
    if (ibox_volume(unbounded) <= FEW_CHUNKS) {
        IBOX_EACH(chunk, chunks) {
            if (any_solid(terrain_look_up(blocks, chunk),
                          ibox_intersection(wanted, terrain_blocks_of(chunk)))) {
                return true;
            }
        }
        return false;
    }
    bool found = wanted.low.y < terrain_highest(&blocks->generator, wanted) ||
                 ibox_overlaps(wanted, blocks->overlaid);
    const terrain_fill *fill;
    uint32_t cursor = 0;
    while (!found && (fill = terrain_fills_next(&blocks->edits.fills, wanted, &cursor)) != NULL) {
        found = fill->type != TERRAIN_AIR;
    }
    for (size_t i = 0; i < blocks->edits.regions.count && !found; i++) {
        found = runs_near(&blocks->edits.regions.items[i], unbounded);
    }
    return found;
}
