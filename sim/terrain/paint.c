/* Filling boxes, baking chunks and saving. */
#include "terrain/blocks.h"

#include <assert.h>

/* A fill beyond either of these is kept as a box, and costs nothing where nothing was edited. */
enum { MOST_CHUNKS = 4096, MOST_CUT_CHUNKS = 256 };

/* The chunks that a box of blocks covers wholly. */
static ibox chunks_within(ibox box) {
    return (ibox){terrain_chunk_of(ivec3_offset(box.low, TERRAIN_SIDE - 1)),
                  terrain_chunk_of(box.high)};
}

static varve_status paint_part(terrain_blocks *blocks, varve_ivec3 chunk, ibox box, uint16_t type) {
    terrain_accessor accessor = {.blocks = blocks};
    ibox part = ibox_intersection(box, terrain_blocks_of(chunk));
    for (int32_t z = part.low.z; z < part.high.z; z++) {
        for (int32_t x = part.low.x; x < part.high.x; x++) {
            uint16_t *column = terrain_open(&accessor, ivec3(x, part.low.y, z));
            if (column == NULL) {
                return blocks->status;
            }
            for (int32_t y = part.low.y & 31; y <= ((part.high.y - 1) & 31); y++) {
                column[y] = type;
            }
        }
    }
    return VARVE_OK;
}

/* Gives one type to the chunks from `chunk` along x, to the end of `within` or of the region. */
static varve_status replace_row(terrain_blocks *blocks, varve_ivec3 *chunk, ibox within,
                                int32_t type) {
    varve_ivec3 first = *chunk;
    chunk->x = terrain_min(within.high.x - 1, chunk->x | 31);
    terrain_run run = {
        .first = terrain_key_of(first), .last = terrain_key_of(*chunk), .type = type};
    for (uint64_t key = run.first; key <= run.last; key++) {
        const terrain_run *old = terrain_edits_find(&blocks->edits, (uint32_t)key);
        if (old != NULL && old->type == TERRAIN_MIXED) {
            VARVE_TRY(terrain_store_touch(blocks->store, old->first));
        }
    }
    terrain_discard(blocks, ibox_inclusive(first, *chunk));
    return terrain_edits_put(&blocks->edits, run);
}

static varve_status paint_chunks(terrain_blocks *blocks, ibox box, uint16_t type) {
    ibox chunks = terrain_chunks_of(box), within = chunks_within(box);
    IBOX_EACH(chunk, chunks) {
        VARVE_TRY(ibox_contains(within, chunk) ? replace_row(blocks, &chunk, within, type)
                                               : paint_part(blocks, chunk, box, type));
    }
    return VARVE_OK;
}

/* Runs hide the fills beneath them, so those that a new fill reaches must give way or take it. */
static varve_status paint_runs(terrain_blocks *blocks, const terrain_region *region, ibox box,
                               uint16_t type) {
    ibox chunks = terrain_chunks_of(box), within = chunks_within(box);
    const terrain_run *run;
    for (uint64_t key = 0; (run = terrain_region_next(region, key)) != NULL;) {
        varve_ivec3 chunk = terrain_chunk_at(key > run->first ? (uint32_t)key : run->first);
        if (ibox_contains(within, chunk)) {
            VARVE_TRY(replace_row(blocks, &chunk, within, TERRAIN_UNTOUCHED));
        } else if (ibox_contains(chunks, chunk) && run->type != type) {
            VARVE_TRY(paint_part(blocks, chunk, box, type));
        }
        key = (uint64_t)terrain_key_of(chunk) + 1;
    }
    return VARVE_OK;
}

static varve_status paint_range(terrain_blocks *blocks, ibox box, uint16_t type) {
    VARVE_TRY(terrain_settle(blocks));
    varve_status status = terrain_edits_fill(&blocks->edits, blocks->context,
                                             (terrain_fill){box.low, ibox_last(box), type});
    if (status == VARVE_BAD_INPUT) {
        return varve_refuse(blocks->context, NULL, "a world holds at most %d large fills",
                            TERRAIN_MAX_FILLS);
    }
    VARVE_TRY(status);
    ibox chunks = terrain_chunks_of(box);
    for (size_t i = 0; i < blocks->edits.regions.count; i++) {
        const terrain_region *region = &blocks->edits.regions.items[i];
        if (ibox_overlaps(terrain_region_chunks(region), chunks)) {
            VARVE_TRY(paint_runs(blocks, region, box, type));
        }
    }
    /* What the cache has of the chunks without runs is now out of date. */
    for (size_t i = blocks->resident.count; i-- > 0;) {
        uint32_t key = blocks->resident.items[i]->key;
        varve_ivec3 chunk = terrain_chunk_at(key);
        if (ibox_contains(chunks, chunk) && terrain_edits_find(&blocks->edits, key) == NULL) {
            terrain_discard(blocks, ibox_cell(chunk));
        }
    }
    memset(blocks->entries, 0, TERRAIN_ENTRIES * sizeof *blocks->entries);
    return VARVE_OK;
}

varve_status terrain_paint(terrain_blocks *blocks, ibox box, uint16_t type) {
    assert(!ibox_empty(box) && ibox_covers(blocks->face, box));
    if (ivec3_equal(box.low, ibox_last(box))) {
        return terrain_write(&(terrain_accessor){.blocks = blocks}, box.low, type);
    }
    uint64_t count = ibox_volume(terrain_chunks_of(box));
    bool large = count > MOST_CHUNKS || count - ibox_volume(chunks_within(box)) > MOST_CUT_CHUNKS;
    return large ? paint_range(blocks, box, type) : paint_chunks(blocks, box, type);
}

/* ---- Baking --------------------------------------------------------------------------------- */

typedef struct bake_item {
    terrain_source source;
    terrain_run run;
    terrain_bytes page;
} bake_item;

typedef struct bake_batch {
    terrain_blocks *blocks;
    bake_item items[TERRAIN_BATCH];
    size_t count;
} bake_batch;

static varve_status bake_one(void *user, size_t index, terrain_worker *worker) {
    bake_batch *batch = user;
    bake_item *item = &batch->items[index];
    uint32_t key = terrain_key_of(item->source.chunk);
    item->run = (terrain_run){
        .first = key, .last = key, .type = terrain_source_type(batch->blocks, &item->source)};
    if (item->run.type != TERRAIN_MIXED) {
        return VARVE_OK;
    }
    const terrain_chunk *chunk = terrain_realise(batch->blocks, &item->source, &worker->own);
    item->run.type = terrain_chunk_type(chunk);
    if (item->run.type != TERRAIN_MIXED) {
        return VARVE_OK;
    }
    item->run.checksum = terrain_chunk_checksum(chunk);
    item->page.count = 0;
    return terrain_bytes_add(batch->blocks->context->memory, &item->page, worker->page,
                             terrain_page_encode(chunk, worker->page));
}

static varve_status flush_batch(bake_batch *batch) {
    terrain_blocks *blocks = batch->blocks;
    VARVE_TRY(terrain_run_jobs(blocks, batch->count, bake_one, batch));
    for (size_t i = 0; i < batch->count; i++) {
        const bake_item *item = &batch->items[i];
        VARVE_TRY(terrain_edits_put(&blocks->edits, item->run));
        VARVE_TRY(item->run.type == TERRAIN_MIXED
                      ? terrain_store_put(blocks->store, item->run.first, item->page.items,
                                          item->page.count)
                      : terrain_store_touch(blocks->store, item->run.first));
    }
    batch->count = 0;
    return VARVE_OK;
}

static varve_status bake_chunks(bake_batch *batch, ibox chunks) {
    terrain_blocks *blocks = batch->blocks;
    IBOX_EACH(chunk, chunks) {
        if (terrain_edits_find(&blocks->edits, terrain_key_of(chunk)) == NULL) {
            VARVE_TRY(terrain_resolve_work(blocks, chunk, &batch->items[batch->count++].source));
        }
        if (batch->count == TERRAIN_BATCH) {
            VARVE_TRY(flush_batch(batch));
            varve_progress(blocks->context, "Baking", ibox_index(chunks, chunk),
                           ibox_volume(chunks));
        }
    }
    return flush_batch(batch);
}

static varve_status pack(terrain_blocks *blocks) {
    VARVE_TRY(terrain_spill(blocks));
    return terrain_store_pack(blocks->store, &blocks->reader);
}

varve_status terrain_bake(terrain_blocks *blocks, ibox box) {
    bake_batch *batch = varve_alloc(blocks->context->memory, 1, sizeof *batch);
    if (batch == NULL) {
        return VARVE_NO_MEMORY;
    }
    batch->blocks = blocks;
    varve_status status = bake_chunks(batch, terrain_chunks_of(box));
    for (size_t i = 0; i < TERRAIN_BATCH; i++) {
        varve_list_free(&batch->items[i].page);
    }
    varve_free(batch);
    VARVE_TRY(status);
    return pack(blocks);
}

varve_status terrain_save(terrain_blocks *blocks, bool compact) {
    for (size_t i = 0; compact && i < blocks->edits.regions.count; i++) {
        const terrain_region *region = &blocks->edits.regions.items[i];
        for (size_t k = 0; k < region->runs.count; k++) {
            const terrain_run *run = &region->runs.items[k];
            VARVE_TRY(run->type == TERRAIN_MIXED ? terrain_store_touch(blocks->store, run->first)
                                                 : VARVE_OK);
        }
    }
    VARVE_TRY(pack(blocks));
    return terrain_file_save(blocks->store, compact);
}
