/* The terrain's authoritative state. A snapshot holds every edit, whatever store it came from: the
 * fills, and then each region's key, its runs and its pages. */
#include "terrain/chunk.h"
#include "terrain/page.h"
#include "terrain/state.h"

static varve_status write_edits(const terrain_blocks *blocks, terrain_bytes *out) {
    const terrain_edits *edits = &blocks->edits;
    VARVE_TRY(terrain_fills_write(edits, out));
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

/* A page is tried now: later it could only fail a step, or be saved into a world file. */
static varve_status read_page(terrain_blocks *blocks, const terrain_run *run,
                              terrain_cursor *cursor, terrain_chunk *scratch) {
    size_t size = terrain_take_number(cursor, TERRAIN_MAX_PAGE);
    const uint8_t *page = terrain_take(cursor, size);
    if (page == NULL || !terrain_page_decode(page, size, scratch) ||
        terrain_chunk_checksum(scratch) != run->checksum) {
        return VARVE_BAD_INPUT;
    }
    return terrain_store_put(blocks->store, run->first, page, size);
}

static varve_status read_edits(terrain_blocks *blocks, terrain_cursor cursor,
                               terrain_chunk *scratch) {
    terrain_edits *edits = &blocks->edits;
    terrain_discard(blocks, blocks->chunks);
    terrain_edits_clear(edits);
    blocks->status = VARVE_OK;
    VARVE_TRY(terrain_store_forget(blocks->store));
    VARVE_TRY(terrain_fills_read(edits, blocks->face, &cursor));
    while (cursor.left > 0) {
        VARVE_TRY(terrain_region_read(edits, (uint32_t)terrain_take_word(&cursor), &cursor));
        const terrain_region *region = &edits->regions.items[edits->regions.count - 1];
        for (size_t i = 0; i < region->runs.count; i++) {
            const terrain_run *run = &region->runs.items[i];
            if (run->type == TERRAIN_MIXED) {
                VARVE_TRY(read_page(blocks, run, &cursor, scratch));
            }
        }
    }
    return VARVE_OK;
}

static void report(terrain_state *state, varve_status status) {
    if (status != VARVE_OK) {
        varve_fail(state->context, status, "%s",
                   status == VARVE_NO_MEMORY ? "out of memory"
                                             : "the snapshot's terrain is not sound");
    }
}

/* False once loading has failed. */
static bool still_loading(varve_visitor *visitor) {
    return varve_visit_count(visitor, "end", &(size_t){0}, 0);
}

static void visit_edits(terrain_state *state, varve_visitor *visitor) {
    terrain_bytes bytes = {0};
    bool loading = varve_visiting(visitor) == VARVE_LOADING;
    if (!loading) {
        report(state, write_edits(&state->blocks, &bytes));
    }
    varve_visit_list(visitor, "edits", VARVE_U8, 1, &bytes);
    if (still_loading(visitor) && loading) {
        terrain_chunk *scratch = varve_alloc(state->context->memory, 1, sizeof *scratch);
        report(state, scratch ? read_edits(&state->blocks, terrain_cursor_on(&bytes), scratch)
                              : VARVE_NO_MEMORY);
        varve_free(scratch);
    }
    varve_list_free(&bytes);
}

/* ---- Viewers and probes --------------------------------------------------------------------- */

static bool viewer_is_sound(const terrain_state *state, const terrain_viewer *viewer) {
    if (viewer->radius < 0 || viewer->radius > TERRAIN_MAX_RADIUS || viewer->shells < 0 ||
        viewer->shells > viewer->radius + 1 ||
        !ibox_contains(ibox_around(ivec3(0, 0, 0), 1 << 19), viewer->centre)) {
        return false;
    }
    ibox cube = ibox_around(viewer->centre, viewer->radius);
    bool sound = viewer->shown.count == (viewer->shells > 0 ? ibox_volume(cube) : 0);
    IBOX_EACH(chunk, cube) {
        sound = sound && (viewer->shells == 0 || ibox_contains(state->blocks.chunks, chunk) ||
                          !viewer->shown.items[ibox_index(cube, chunk)]);
    }
    return sound;
}

static void visit_viewers(terrain_state *state, varve_visitor *visitor) {
    varve_visit mode = varve_visiting(visitor);
    size_t count = state->viewers.count;
    if (!varve_visit_count(visitor, "viewers", &count, TERRAIN_MAX_VIEWERS)) {
        return;
    }
    while (mode == VARVE_LOADING && state->viewers.count > 0) {
        terrain_viewer_free(&state->viewers.items[--state->viewers.count]);
    }
    if (mode == VARVE_LOADING && !VARVE_RESIZE(state->context->memory, &state->viewers, count)) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        terrain_viewer *viewer = &state->viewers.items[i];
        varve_visit_scope(visitor, mode == VARVE_HASHING ? viewer->def.id : 0);
        /* A path may be long, and it shows in where the viewer is. */
        terrain_viewer_def pathless = viewer->def;
        pathless.motion.path.count = 0;
        varve_visit_record(visitor, "viewer", &terrain_viewer_table,
                           mode == VARVE_HASHING ? &pathless : &viewer->def);
        varve_visit_values(visitor, "centre", VARVE_I32, &viewer->centre, 3);
        varve_visit_values(visitor, "radius", VARVE_I32, &viewer->radius, 1);
        varve_visit_values(visitor, "shells", VARVE_I32, &viewer->shells, 1);
        varve_visit_list(visitor, "shown", VARVE_U8, 1, &viewer->shown);
        if (mode == VARVE_LOADING && !viewer_is_sound(state, viewer)) {
            report(state, VARVE_BAD_INPUT);
        }
    }
    varve_visit_scope(visitor, 0);
}

static void visit_probes(terrain_state *state, varve_visitor *visitor) {
    size_t count = state->probes.count;
    if (!varve_visit_count(visitor, "probes", &count, TERRAIN_MAX_PROBES)) {
        return;
    }
    if (varve_visiting(visitor) == VARVE_LOADING) {
        while (state->probes.count > 0) {
            varve_free(state->probes.items[--state->probes.count].tallies);
        }
        if (!VARVE_RESIZE(state->context->memory, &state->probes, count)) {
            return;
        }
    }
    for (size_t i = 0; i < count; i++) {
        varve_visit_record(visitor, "probe", &terrain_probe_table, &state->probes.items[i].def);
    }
}

void terrain_visit(void *self, varve_visitor *visitor) {
    terrain_state *state = self;
    varve_visit_values(visitor, "written", VARVE_U64, &state->written, 1);
    visit_viewers(state, visitor);
    if (varve_visiting(visitor) == VARVE_HASHING) {
        varve_visit_hash(visitor, "edits", terrain_edits_hash(&state->blocks.edits));
        varve_visit_hash(visitor, "probes", state->probe_hash);
        varve_visit_hash(visitor, "rings", state->ring_hash);
        varve_visit_hash(visitor, "meshes", state->meshes.hash);
    } else {
        visit_probes(state, visitor);
        visit_edits(state, visitor);
    }
}
