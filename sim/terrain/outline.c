/* A chunk's built blocks, those that the generator and its layers left as air, as a pyramid of
 * boxes. */
#include "terrain/builds.h"

#include "platform/bits.h"

enum { FINEST = 4, CUBES = TERRAIN_SIDE / FINEST, MOST_BOXES = 512 + 64 + 8 + 1 };

/* Stands in the map for a chunk with nothing built. */
static terrain_outline bare;

typedef struct pyramid {
    terrain_range cubes[CUBES][CUBES][CUBES]; /* [y][z][x] at the grain in hand; zeros if empty */
    terrain_range boxes[MOST_BOXES];
    size_t count;
} pyramid;

/* What is seen from afar is mostly the top, so that gives the type. */
static void include(terrain_range *cube, terrain_range part) {
    bool first = ibox_empty(cube->box);
    cube->type = first || part.box.high.y > cube->box.high.y ? part.type : cube->type;
    cube->box = first ? part.box : ibox_union(cube->box, part.box);
}

static bool find_cubes(const terrain_chunk *chunk, const terrain_chunk *natural, pyramid *work) {
    bool any = false;
    for (int32_t i = 0; i < TERRAIN_COLUMNS; i++) {
        int32_t x = i & 31, z = i >> 5;
        for (uint32_t built = chunk->solid[i] & ~natural->solid[i]; built != 0; any = true) {
            int32_t low = bits_lowest32(built);
            uint32_t within = built & 15U << (low & ~3);
            int32_t top = bits_highest32(within);
            include(&work->cubes[low / FINEST][z / FINEST][x / FINEST],
                    (terrain_range){{{x, low, z}, {x + 1, top + 1, z + 1}}, chunk->blocks[i][top]});
            built &= ~within;
        }
    }
    return any;
}

static void add_merging(pyramid *work, size_t first, terrain_range range) {
    for (size_t i = work->count; i-- > first;) {
        ibox other = work->boxes[i].box, both = ibox_union(other, range.box);
        if (work->boxes[i].type == range.type &&
            ibox_volume(both) == ibox_volume(other) + ibox_volume(range.box)) {
            work->boxes[i] = work->boxes[--work->count];
            range.box = both;
            i = work->count;
        }
    }
    work->boxes[work->count++] = range;
}

/* Lists the cubes of a grain, and leaves those of the next in their place. */
static void take_grain(pyramid *work, int32_t side) {
    size_t first = work->count;
    ibox all = ibox_cube(ivec3(0, 0, 0), side);
    IBOX_EACH(at, all) {
        terrain_range cube = work->cubes[at.y][at.z][at.x];
        work->cubes[at.y][at.z][at.x] = (terrain_range){0};
        if (!ibox_empty(cube.box)) {
            add_merging(work, first, cube);
            include(&work->cubes[at.y / 2][at.z / 2][at.x / 2], cube);
        }
    }
}

static terrain_outline *make_outline(varve_memory *memory, const terrain_chunk *chunk,
                                     const terrain_chunk *natural) {
    pyramid work = {0};
    if (!find_cubes(chunk, natural, &work)) {
        return &bare;
    }
    uint16_t starts[TERRAIN_GRAINS + 1] = {0};
    for (int32_t grain = 0; grain < TERRAIN_GRAINS; grain++) {
        take_grain(&work, CUBES >> grain);
        starts[grain + 1] = (uint16_t)work.count;
    }
    terrain_outline *outline =
        varve_alloc(memory, 1, sizeof *outline + work.count * sizeof outline->boxes[0]);
    for (size_t i = 0; outline != NULL && i < work.count; i++) {
        ibox box = work.boxes[i].box;
        outline->boxes[i] = (struct terrain_small_box){
            {(uint8_t)box.low.x, (uint8_t)box.low.y, (uint8_t)box.low.z},
            {(uint8_t)box.high.x, (uint8_t)box.high.y, (uint8_t)box.high.z},
            (uint16_t)work.boxes[i].type};
    }
    return outline != NULL ? memcpy(outline, starts, sizeof starts) : NULL;
}

varve_status terrain_outline_of(terrain_blocks *blocks, terrain_outlines *outlines,
                                varve_ivec3 chunk, const terrain_outline **outline) {
    terrain_outline *found = hash_map_find_pointer(outlines, terrain_key_of(chunk));
    if (found == NULL) {
        terrain_source source;
        terrain_worker *worker = blocks->workers;
        blocks->reader.pages.count = 0;
        VARVE_TRY(terrain_resolve_work(blocks, chunk, &source));
        if (terrain_realise(blocks, &source, &worker->own) == NULL) {
            return VARVE_SYSTEM;
        }
        terrain_layers_generate(&blocks->layers, chunk, &worker->other);
        found = make_outline(blocks->context->memory, &worker->own, &worker->other);
        if (found == NULL || !hash_map_put_pointer(blocks->context->memory, outlines,
                                                   terrain_key_of(chunk), found)) {
            return VARVE_NO_MEMORY;
        }
    }
    *outline = found == &bare ? NULL : found;
    return VARVE_OK;
}

static void forget(terrain_outlines *outlines, uint64_t key) {
    terrain_outline *outline = hash_map_find_pointer(outlines, key);
    varve_free(outline == &bare ? NULL : outline);
    hash_map_remove(outlines, key);
}

void terrain_outlines_forget(terrain_outlines *outlines, ibox chunks) {
    if (ibox_volume(chunks) < outlines->capacity) {
        IBOX_EACH(chunk, chunks) {
            forget(outlines, terrain_key_of(chunk));
        }
        return;
    }
    /* Removing an entry may move another into its slot. */
    for (size_t i = 0; i < outlines->capacity; i++) {
        const hash_map_slot *slot = &outlines->slots[i];
        while (slot->value != 0 && ibox_contains(chunks, terrain_chunk_at((uint32_t)slot->key))) {
            forget(outlines, slot->key);
        }
    }
}
