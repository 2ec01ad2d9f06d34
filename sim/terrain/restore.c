/* The edits in a snapshot: the fills, and then each region's key, its runs and its pages, whatever
 * store they came from. Loading applies only what differs from the edits as they stand, so that the
 * cache, the meshes and the world file keep the rest. */
#include "terrain/chunk.h"
#include "terrain/state.h"

varve_status terrain_edits_save(const terrain_blocks *blocks, terrain_bytes *out) {
    const terrain_edits *edits = &blocks->edits;
    VARVE_TRY(terrain_fills_write(&edits->fills, blocks->context->memory, out));
    for (size_t i = 0; i < edits->regions.count; i++) {
        const terrain_region *region = &edits->regions.items[i];
        uint64_t key = region->key;
        if (region->runs.count > 0) {
            VARVE_TRY(terrain_bytes_add(blocks->context->memory, out, &key, sizeof key));
            VARVE_TRY(terrain_region_write(edits, region, out));
        }
        for (size_t k = 0; k < region->runs.count; k++) {
            if (region->runs.items[k].type == TERRAIN_MIXED) {
                VARVE_TRY(terrain_observe_page(blocks, &region->runs.items[k], out));
            }
        }
    }
    return VARVE_OK;
}

typedef struct difference {
    terrain_run run;
    const uint8_t *page;
    size_t size;
    ibox changed; /* for a page: the blocks that differ */
} difference;

typedef struct loading {
    terrain_state *state;
    terrain_edits edits;
    VARVE_LIST(difference) gone, come;
} loading;

static bool has_run(const terrain_edits *edits, const terrain_run *run) {
    const terrain_run *own = terrain_edits_find(edits, run->first);
    return own != NULL && own->first == run->first && own->last == run->last &&
           own->type == run->type && own->checksum == run->checksum;
}

/* The blocks in which a chunk, as it stands, differs from the worker's own. */
static varve_status compare_chunk(terrain_blocks *blocks, varve_ivec3 chunk, ibox *changed) {
    terrain_worker *worker = blocks->workers;
    terrain_source source;
    blocks->reader.pages.count = 0;
    VARVE_TRY(terrain_resolve(blocks, &blocks->reader, chunk, &source));
    if (terrain_realise(blocks, &source, &worker->other) == NULL) {
        return VARVE_SYSTEM;
    }
    *changed =
        ibox_move(terrain_chunk_difference(&worker->own, &worker->other), terrain_corner_of(chunk));
    return VARVE_OK;
}

/* A new page is tried now: later it could only fail a step, or be saved into a world file. */
static varve_status read_run(loading *work, const terrain_run *run, terrain_cursor *cursor) {
    terrain_blocks *blocks = &work->state->blocks;
    difference found = {.run = *run};
    if (run->type == TERRAIN_MIXED) {
        found.size = terrain_take_number(cursor, TERRAIN_MAX_PAGE);
        found.page = terrain_take(cursor, found.size);
    }
    if (cursor->failed || has_run(&blocks->edits, run)) {
        return cursor->failed ? VARVE_BAD_INPUT : VARVE_OK;
    }
    terrain_chunk *scratch = &blocks->workers->own;
    if (run->type == TERRAIN_MIXED && (!terrain_page_decode(found.page, found.size, scratch) ||
                                       terrain_chunk_checksum(scratch) != run->checksum)) {
        return VARVE_BAD_INPUT;
    }
    VARVE_TRY(found.page ? compare_chunk(blocks, terrain_chunk_at(run->first), &found.changed)
                         : VARVE_OK);
    return VARVE_PUSH(blocks->context->memory, &work->come, found) ? VARVE_OK : VARVE_NO_MEMORY;
}

/* A page that gives way to another run needs no comparing: that one says what changes. */
static varve_status note_gone(loading *work, const terrain_run *run) {
    terrain_blocks *blocks = &work->state->blocks;
    difference old = {.run = *run};
    varve_ivec3 chunk = terrain_chunk_at(run->first);
    if (run->type == TERRAIN_MIXED && terrain_edits_find(&work->edits, run->first) == NULL) {
        terrain_source beneath = terrain_resolve_beneath(blocks, chunk);
        terrain_realise(blocks, &beneath, &blocks->workers->own);
        VARVE_TRY(compare_chunk(blocks, chunk, &old.changed));
    }
    return VARVE_PUSH(blocks->context->memory, &work->gone, old) ? VARVE_OK : VARVE_NO_MEMORY;
}

static varve_status find_differences(loading *work, terrain_cursor cursor) {
    const terrain_blocks *blocks = &work->state->blocks;
    terrain_edits *edits = &work->edits;
    VARVE_TRY(terrain_edits_read_fills(edits, blocks->face, &cursor));
    while (cursor.left > 0) {
        VARVE_TRY(terrain_region_read(edits, (uint32_t)terrain_take_word(&cursor), &cursor));
        const terrain_region *region = &edits->regions.items[edits->regions.count - 1];
        for (size_t i = 0; i < region->runs.count; i++) {
            VARVE_TRY(read_run(work, &region->runs.items[i], &cursor));
        }
    }
    for (size_t i = 0; i < blocks->edits.regions.count; i++) {
        const terrain_region *region = &blocks->edits.regions.items[i];
        for (size_t k = 0; k < region->runs.count; k++) {
            const terrain_run *run = &region->runs.items[k];
            VARVE_TRY(has_run(edits, run) ? VARVE_OK : note_gone(work, run));
        }
    }
    return VARVE_OK;
}

static varve_status outdate_box(terrain_state *state, ibox box) {
    box = ibox_intersection(box, state->blocks.face);
    terrain_discard(&state->blocks, terrain_chunks_of(box));
    return ibox_empty(box) ? VARVE_OK : terrain_outdate(state, box);
}

/* Puts a run into the index with a type, which may take it out. */
static varve_status put_run(terrain_state *state, const difference *found, int32_t type) {
    terrain_run run = found->run;
    if (run.type == TERRAIN_MIXED) {
        terrain_discard(&state->blocks, ibox_cell(terrain_chunk_at(run.first)));
        terrain_outdate_builds(state, ibox_cell(terrain_chunk_at(run.first)));
        VARVE_TRY(outdate_box(state, found->changed));
        VARVE_TRY(terrain_store_touch(state->blocks.store, run.first));
    }
    for (uint64_t key = run.first; run.type != TERRAIN_MIXED && key <= run.last;
         key = (key | 31) + 1) {
        VARVE_TRY(outdate_box(state, terrain_blocks_in(terrain_run_row(&run, (uint32_t)key))));
    }
    run.type = type;
    return terrain_edits_put(&state->blocks.edits, run);
}

static varve_status replace_fills(loading *work) {
    terrain_fills *own = &work->state->blocks.edits.fills, *given = &work->edits.fills;
    terrain_fills_pack(own);
    size_t alike = 0;
    while (alike < own->list.count && alike < given->list.count &&
           memcmp(&own->list.items[alike], &given->list.items[alike], sizeof(terrain_fill)) == 0) {
        alike++;
    }
    if (alike == own->list.count && alike == given->list.count) {
        return VARVE_OK;
    }
    /* The chunks that are dropped from the cache include edited ones, which must be kept. */
    VARVE_TRY(terrain_spill(&work->state->blocks));
    for (size_t i = alike; i < own->list.count; i++) {
        VARVE_TRY(outdate_box(work->state, terrain_fill_box(&own->list.items[i])));
    }
    for (size_t i = alike; i < given->list.count; i++) {
        VARVE_TRY(outdate_box(work->state, terrain_fill_box(&given->list.items[i])));
    }
    terrain_edits_swap_fills(&work->state->blocks.edits, &work->edits);
    return VARVE_OK;
}

static varve_status apply_differences(loading *work) {
    for (size_t i = 0; i < work->gone.count; i++) {
        VARVE_TRY(put_run(work->state, &work->gone.items[i], TERRAIN_UNTOUCHED));
    }
    for (size_t i = 0; i < work->come.count; i++) {
        const difference *found = &work->come.items[i];
        VARVE_TRY(put_run(work->state, found, found->run.type));
        VARVE_TRY(found->page ? terrain_store_put(work->state->blocks.store, found->run.first,
                                                  found->page, found->size)
                              : VARVE_OK);
    }
    return replace_fills(work);
}

varve_status terrain_edits_load(terrain_state *state, const terrain_bytes *bytes) {
    loading work = {.state = state, .edits = terrain_no_edits(state->context)};
    state->blocks.status = VARVE_OK;
    varve_status status = find_differences(&work, terrain_cursor_on(bytes));
    status = status == VARVE_OK ? apply_differences(&work) : status;
    terrain_edits_clear(&work.edits);
    varve_list_free(&work.gone);
    varve_list_free(&work.come);
    return status;
}
