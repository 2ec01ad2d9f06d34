/* Adding, finding and writing down the large fills. */
#include "terrain/fills.h"

#include "platform/bits.h"
#include "terrain/params.h"

#include <assert.h>

void terrain_fills_free(terrain_fills *fills) {
    varve_list_free(&fills->list);
    bvh_free(&fills->tree);
    *fills = (terrain_fills){0};
}

/* ---- Finding -------------------------------------------------------------------------------- */

const terrain_fill *terrain_fills_next(const terrain_fills *fills, ibox box, uint32_t *cursor) {
    if (*cursor >= fills->tree.nodes.count || ibox_empty(box)) {
        return NULL;
    }
    varve_bounds centres = ibox_centres(box);
    uint32_t place = bvh_next(&fills->tree, &centres, cursor);
    return place == BVH_NONE ? NULL : &fills->list.items[place];
}

void terrain_fill_walk_begin(terrain_fill_walk *walk, const terrain_fills *fills, ibox box) {
    walk->fills = fills;
    walk->word = 0;
    walk->words = (fills->list.count + 63) / 64;
    assert(walk->words <= VARVE_COUNT(walk->found));
    memset(walk->found, 0, walk->words * sizeof *walk->found);
    uint32_t cursor = 0;
    for (const terrain_fill *fill; (fill = terrain_fills_next(fills, box, &cursor)) != NULL;) {
        size_t place = (size_t)(fill - fills->list.items);
        walk->found[place / 64] |= UINT64_C(1) << place % 64;
    }
}

const terrain_fill *terrain_fill_walk_next(terrain_fill_walk *walk) {
    for (; walk->word < walk->words; walk->word++) {
        uint64_t bits = walk->found[walk->word];
        if (bits != 0) {
            walk->found[walk->word] = bits & (bits - 1);
            return &walk->fills->list.items[walk->word * 64 + (size_t)bits_lowest64(bits)];
        }
    }
    return NULL;
}

/* ---- Adding --------------------------------------------------------------------------------- */

void terrain_fills_pack(terrain_fills *fills) {
    uint32_t kept = 0;
    for (uint32_t place = 0; fills->gaps > 0 && place < fills->list.count; place++) {
        if (!terrain_fill_is_gap(&fills->list.items[place])) {
            bvh_renumber(&fills->tree, place, kept);
            fills->list.items[kept++] = fills->list.items[place];
        }
    }
    fills->list.count -= fills->gaps;
    fills->gaps = 0;
}

static varve_status append(terrain_fills *fills, varve_memory *memory, terrain_fill fill) {
    size_t place = fills->list.count;
    if (!bvh_reserve(&fills->tree, memory, BVH_EDITABLE, place + 1) ||
        !VARVE_PUSH(memory, &fills->list, fill)) {
        return VARVE_NO_MEMORY;
    }
    bvh_insert(&fills->tree, (uint32_t)place, ibox_centres(terrain_fill_box(&fill)));
    fills->hash = 0;
    return VARVE_OK;
}

varve_status terrain_fills_add(terrain_fills *fills, varve_context *context, terrain_fill fill) {
    terrain_fill_walk walk;
    terrain_fill_walk_begin(&walk, fills, terrain_fill_box(&fill));
    uint64_t visited = 1;
    for (const terrain_fill *under; (under = terrain_fill_walk_next(&walk)) != NULL; visited++) {
        if (ibox_covers(terrain_fill_box(&fill), terrain_fill_box(under))) {
            uint32_t place = (uint32_t)(under - fills->list.items);
            bvh_remove(&fills->tree, place);
            fills->list.items[place].type = -1;
            fills->gaps++;
        }
    }
    varve_count(context, TERRAIN_COUNTER_FILLS, visited);
    if (2 * fills->gaps >= fills->list.count) {
        terrain_fills_pack(fills);
    }
    return fills->list.count - fills->gaps < TERRAIN_MAX_FILLS
               ? append(fills, context->memory, fill)
               : VARVE_BAD_INPUT;
}

uint64_t terrain_fills_hash(terrain_fills *fills) {
    if (fills->hash == 0 && fills->list.count > 0) {
        terrain_fills_pack(fills);
        fills->hash = varve_hash(fills->list.items, fills->list.count * sizeof(terrain_fill), 0);
    }
    return fills->hash;
}

/* ---- The stored form ------------------------------------------------------------------------ */

static uint8_t *put_block(uint8_t *at, varve_ivec3 block) {
    at = terrain_put_number(at, (uint32_t)(block.x + TERRAIN_MAX_WIDTH / 2));
    at = terrain_put_number(at, (uint32_t)block.y);
    return terrain_put_number(at, (uint32_t)(block.z + TERRAIN_MAX_WIDTH / 2));
}

static varve_ivec3 take_block(terrain_cursor *cursor) {
    varve_ivec3 block;
    block.x = (int32_t)terrain_take_number(cursor, TERRAIN_MAX_WIDTH) - TERRAIN_MAX_WIDTH / 2;
    block.y = (int32_t)terrain_take_number(cursor, TERRAIN_MAX_HEIGHT);
    block.z = (int32_t)terrain_take_number(cursor, TERRAIN_MAX_WIDTH) - TERRAIN_MAX_WIDTH / 2;
    return block;
}

varve_status terrain_fills_write(const terrain_fills *fills, varve_memory *memory,
                                 terrain_bytes *out) {
    size_t count = fills->list.count - fills->gaps;
    uint8_t *at = terrain_bytes_room(memory, out, TERRAIN_NUMBER_BYTES + count * 24);
    if (at == NULL) {
        return VARVE_NO_MEMORY;
    }
    at = terrain_put_number(at, (uint32_t)count);
    for (size_t i = 0; i < fills->list.count; i++) {
        const terrain_fill *fill = &fills->list.items[i];
        if (!terrain_fill_is_gap(fill)) {
            at = put_block(put_block(at, fill->first), fill->last);
            at = terrain_put_number(at, (uint32_t)fill->type);
        }
    }
    terrain_bytes_end(out, at);
    return VARVE_OK;
}

varve_status terrain_fills_read(terrain_fills *fills, varve_memory *memory, ibox face,
                                terrain_cursor *cursor) {
    for (uint32_t left = terrain_take_number(cursor, TERRAIN_MAX_FILLS); left > 0; left--) {
        terrain_fill fill;
        fill.first = take_block(cursor);
        fill.last = take_block(cursor);
        fill.type = (int32_t)terrain_take_number(cursor, UINT16_MAX);
        ibox box = terrain_fill_box(&fill);
        if (cursor->failed || ibox_empty(box) || !ibox_covers(face, box)) {
            return VARVE_BAD_INPUT;
        }
        VARVE_TRY(append(fills, memory, fill));
    }
    return cursor->failed ? VARVE_BAD_INPUT : VARVE_OK;
}
