/* Keeping the index of edits in order, hashed, and writing it down. */
#include "terrain/edits.h"

#include "containers/search.h"

#include <assert.h>

static uint64_t run_term(const terrain_run *run) {
    uint64_t place = varve_mix(run->first, run->last - run->first);
    return varve_mix(varve_mix(place, (uint64_t)run->type + 1), run->checksum);
}

uint64_t terrain_edits_hash(terrain_edits *edits) {
    return edits->run_hash + terrain_fills_hash(&edits->fills);
}

uint64_t terrain_edits_rehash(const terrain_edits *edits) {
    uint64_t hash = 0;
    for (size_t i = 0; i < edits->regions.count; i++) {
        const terrain_region *region = &edits->regions.items[i];
        for (size_t k = 0; k < region->runs.count; k++) {
            hash += run_term(&region->runs.items[k]);
        }
    }
    return hash;
}

void terrain_edits_refresh(terrain_edits *edits) {
    edits->fills.hash = 0;
    edits->run_hash = terrain_edits_rehash(edits);
    edits->ranges_changed = true;
}

void terrain_edits_clear(terrain_edits *edits) {
    for (size_t i = 0; i < edits->regions.count; i++) {
        varve_list_free(&edits->regions.items[i].runs);
    }
    varve_list_free(&edits->regions);
    terrain_fills_free(&edits->fills);
    *edits = terrain_no_edits(edits->context);
    edits->ranges_changed = true;
}

static void note_built(terrain_edits *edits, ibox box) {
    edits->built = ibox_union(edits->built, box);
}

/* ---- Runs ----------------------------------------------------------------------------------- */

static uint64_t region_key(const void *region) {
    return ((const terrain_region *)region)->key;
}

static uint64_t run_end(const void *run) {
    return ((const terrain_run *)run)->last;
}

terrain_run *terrain_region_next(const terrain_region *region, uint64_t key) {
    size_t at = SEARCH_LIST(&region->runs, run_end, key);
    return at < region->runs.count ? &region->runs.items[at] : NULL;
}

terrain_run *terrain_edits_find(const terrain_edits *edits, uint32_t key) {
    size_t at = SEARCH_LIST(&edits->regions, region_key, key >> TERRAIN_REGION_SHIFT);
    if (at == edits->regions.count) {
        return NULL;
    }
    terrain_run *run = terrain_region_next(&edits->regions.items[at], key);
    return run != NULL && run->first <= key ? run : NULL;
}

ibox terrain_region_chunks(const terrain_region *region) {
    return ibox_cube(terrain_chunk_at(region->key << TERRAIN_REGION_SHIFT), TERRAIN_SIDE);
}

static terrain_region *open_region(terrain_edits *edits, uint32_t key) {
    size_t at = SEARCH_LIST(&edits->regions, region_key, key), count = edits->regions.count;
    if (at == count || edits->regions.items[at].key != key) {
        if (!VARVE_RESIZE(edits->context->memory, &edits->regions, count + 1)) {
            return NULL;
        }
        terrain_region *regions = edits->regions.items;
        memmove(regions + at + 1, regions + at, (count - at) * sizeof *regions);
        regions[at] = (terrain_region){.key = key};
    }
    return &edits->regions.items[at];
}

/* Appends a piece to those that will replace some runs, or lengthens the last. */
static size_t add_piece(terrain_run *pieces, size_t count, terrain_run piece) {
    if (count > 0 && piece.type != TERRAIN_MIXED && pieces[count - 1].type == piece.type &&
        pieces[count - 1].last + 1 == piece.first) {
        pieces[count - 1].last = piece.last;
        return count;
    }
    pieces[count] = piece;
    return count + (piece.type != TERRAIN_UNTOUCHED);
}

varve_status terrain_edits_put(terrain_edits *edits, terrain_run run) {
    assert(run.first <= run.last && (run.first ^ run.last) >> TERRAIN_REGION_SHIFT == 0);
    assert(run.type != TERRAIN_MIXED || run.first == run.last);
    terrain_region *region = open_region(edits, run.first >> TERRAIN_REGION_SHIFT);
    if (region == NULL ||
        !VARVE_RESERVE(edits->context->memory, &region->runs, region->runs.count + 2)) {
        return VARVE_NO_MEMORY;
    }
    /* The runs that it overlaps or touches give way to at most three. */
    terrain_run *runs = region->runs.items, pieces[3];
    size_t begin = SEARCH_LIST(&region->runs, run_end, run.first - (run.first > 0));
    size_t end = begin, count = 0;
    for (; end < region->runs.count && runs[end].first <= (int64_t)run.last + 1; end++) {
        edits->run_hash -= run_term(&runs[end]);
        edits->ranges_changed |=
            runs[end].type >= 0 && runs[end].first <= run.last && runs[end].last >= run.first;
    }
    if (begin < end && runs[begin].first < run.first) {
        pieces[count] = runs[begin];
        pieces[count++].last = run.first - 1;
    }
    run.stamp = edits->context->stamp;
    count = add_piece(pieces, count, run);
    if (begin < end && runs[end - 1].last > run.last) {
        terrain_run rest = runs[end - 1];
        rest.first = run.last + 1;
        count = add_piece(pieces, count, rest);
    }
    if (begin + count != end) {
        memmove(runs + begin + count, runs + end, (region->runs.count - end) * sizeof *runs);
    }
    for (size_t i = 0; i < count; i++) {
        runs[begin + i] = pieces[i];
        edits->run_hash += run_term(&pieces[i]);
    }
    region->runs.count = region->runs.count - (end - begin) + count;
    region->unsaved = true;
    edits->ranges_changed |= run.type >= 0;
    if (run.type != TERRAIN_AIR && run.type != TERRAIN_UNTOUCHED) {
        /* A run of more than one row may reach anywhere across its region. */
        uint32_t layer = run.first >> 5 != run.last >> 5 ? 1023 : 0;
        note_built(edits, terrain_blocks_in(ibox_inclusive(terrain_chunk_at(run.first & ~layer),
                                                           terrain_chunk_at(run.last | layer))));
    }
    return VARVE_OK;
}

varve_status terrain_region_write(const terrain_edits *edits, const terrain_region *region,
                                  terrain_bytes *out) {
    size_t count = region->runs.count;
    uint8_t *at =
        terrain_bytes_room(edits->context->memory, out, TERRAIN_NUMBER_BYTES + count * 24);
    if (at == NULL) {
        return VARVE_NO_MEMORY;
    }
    at = terrain_put_number(at, (uint32_t)count);
    uint32_t next = region->key << TERRAIN_REGION_SHIFT;
    for (size_t i = 0; i < count; i++) {
        const terrain_run *run = &region->runs.items[i];
        at = terrain_put_number(at, run->first - next);
        at = terrain_put_number(at, run->last - run->first);
        at = terrain_put_number(at, (uint32_t)(run->type + 1));
        next = run->last + 1;
    }
    /* Checksums come last, where they do not break up the patterns that the compressor finds. */
    for (size_t i = 0; i < count; i++) {
        if (region->runs.items[i].type == TERRAIN_MIXED) {
            at = terrain_put_word(at, region->runs.items[i].checksum);
        }
    }
    terrain_bytes_end(out, at);
    return VARVE_OK;
}

varve_status terrain_region_read(terrain_edits *edits, uint32_t key, terrain_cursor *cursor) {
    size_t known = edits->regions.count;
    uint32_t count = terrain_take_number(cursor, TERRAIN_BLOCKS);
    if (count == 0 || key > UINT32_MAX >> TERRAIN_REGION_SHIFT ||
        (known > 0 && edits->regions.items[known - 1].key >= key)) {
        return VARVE_BAD_INPUT;
    }
    terrain_cursor shapes = *cursor;
    for (uint32_t i = 0; i < 3 * count; i++) {
        terrain_take_number(cursor, UINT32_MAX);
    }
    uint32_t base = key << TERRAIN_REGION_SHIFT;
    for (uint32_t i = 0, next = 0; i < count; i++) {
        uint32_t first = next + terrain_take_number(&shapes, TERRAIN_BLOCKS);
        uint32_t last = first + terrain_take_number(&shapes, TERRAIN_BLOCKS);
        terrain_run run = {.first = base + first, .last = base + last};
        run.type = (int32_t)terrain_take_number(&shapes, UINT16_MAX + 1) - 1;
        run.checksum = run.type == TERRAIN_MIXED ? terrain_take_word(cursor) : 0;
        if (shapes.failed || cursor->failed || last >= TERRAIN_BLOCKS ||
            (run.type == TERRAIN_MIXED && first != last)) {
            return VARVE_BAD_INPUT;
        }
        VARVE_TRY(terrain_edits_put(edits, run));
        next = last + 1;
    }
    edits->regions.items[known].unsaved = false;
    return VARVE_OK;
}

/* ---- Fills ---------------------------------------------------------------------------------- */

static void note_fill(terrain_edits *edits, const terrain_fill *fill) {
    if (fill->type > TERRAIN_AIR) {
        note_built(edits, terrain_fill_box(fill));
    }
    edits->ranges_changed = true;
}

varve_status terrain_edits_fill(terrain_edits *edits, varve_context *context, terrain_fill fill) {
    VARVE_TRY(terrain_fills_add(&edits->fills, context, fill));
    note_fill(edits, &fill);
    return VARVE_OK;
}

varve_status terrain_edits_read_fills(terrain_edits *edits, ibox face, terrain_cursor *cursor) {
    VARVE_TRY(terrain_fills_read(&edits->fills, edits->context->memory, face, cursor));
    for (size_t i = 0; i < edits->fills.list.count; i++) {
        note_fill(edits, &edits->fills.list.items[i]);
    }
    return VARVE_OK;
}

void terrain_edits_swap_fills(terrain_edits *edits, terrain_edits *other) {
    terrain_fills before = edits->fills;
    edits->fills = other->fills;
    other->fills = before;
    edits->ranges_changed = true;
    note_built(edits, other->built);
}
