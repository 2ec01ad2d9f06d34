/* Streaming: which chunks each viewer shows, shell by shell. */
#include "terrain/state.h"

#include <assert.h>

static ibox cube_of(const terrain_viewer *viewer) {
    return ibox_around(viewer->centre, viewer->radius);
}

static void announce(terrain_state *state, size_t event, varve_id viewer, varve_ivec3 chunk) {
    varve_vec3 corner = ivec3_point(terrain_corner_of(chunk));
    varve_terrain_chunk row = {varve_add(corner, varve_v3(16, 16, 16)), chunk};
    varve_emit(state->context, event, viewer, &row);
}

static void unload(terrain_state *state, terrain_viewer *viewer, varve_ivec3 chunk) {
    assert(viewer->count > 0);
    terrain_meshes_hide(&state->meshes, chunk);
    announce(state, TERRAIN_EVENT_UNLOADED, viewer->def.id, chunk);
    viewer->count--;
}

int32_t terrain_viewer_rings(const terrain_state *state, const terrain_viewer *viewer) {
    return viewer->def.lod_levels >= 0 ? viewer->def.lod_levels : state->params->lod_levels;
}

/* ---- Coming and going ----------------------------------------------------------------------- */

varve_status terrain_viewer_add(terrain_state *state, const terrain_viewer_def *def) {
    varve_memory *memory = state->context->memory;
    if (state->viewers.count == TERRAIN_MAX_VIEWERS) {
        return varve_refuse(state->context, NULL, "there may be at most %d viewers",
                            TERRAIN_MAX_VIEWERS);
    }
    terrain_viewer viewer = {0};
    VARVE_TRY(varve_record_copy(memory, &terrain_viewer_table, &viewer.def, def));
    varve_set_metric(state->context, def->id, TERRAIN_METRIC_CHUNKS, 0);
    return VARVE_PUSH(memory, &state->viewers, viewer) ? VARVE_OK : VARVE_NO_MEMORY;
}

terrain_viewer *terrain_viewer_find(const terrain_state *state, varve_id id) {
    for (size_t i = 0; i < state->viewers.count; i++) {
        if (state->viewers.items[i].def.id == id) {
            return &state->viewers.items[i];
        }
    }
    return NULL;
}

static void free_rings(terrain_viewer *viewer, int32_t first) {
    for (int32_t level = first; level < TERRAIN_MAX_RINGS; level++) {
        if (viewer->rings[level].cells > 0) {
            terrain_ring_free(&viewer->rings[level]);
        }
    }
}

void terrain_viewer_free(terrain_viewer *viewer) {
    varve_record_free(&terrain_viewer_table, &viewer->def);
    varve_list_free(&viewer->shown);
    varve_list_free(&viewer->spare);
    free_rings(viewer, 0);
}

void terrain_viewer_remove(terrain_state *state, terrain_viewer *viewer) {
    ibox cube = cube_of(viewer);
    size_t index = 0;
    IBOX_EACH(chunk, cube) {
        if (viewer->shells > 0 && viewer->shown.items[index++]) {
            unload(state, viewer, chunk);
        }
    }
    terrain_viewer_free(viewer);
    const terrain_viewer *end = state->viewers.items + --state->viewers.count;
    memmove(viewer, viewer + 1, (size_t)(end - viewer) * sizeof *viewer);
    terrain_meshes_end_hiding(&state->meshes);
}

/* ---- A frame -------------------------------------------------------------------------------- */

/* Keeps what is still in range, unloads the rest, and starts again from the middle. */
static varve_status recentre(terrain_state *state, terrain_viewer *viewer, varve_ivec3 centre,
                             int32_t radius) {
    ibox before = cube_of(viewer), after = ibox_around(centre, radius);
    viewer->spare.count = 0;
    if (!VARVE_RESIZE(state->context->memory, &viewer->spare, ibox_volume(after)) ||
        !VARVE_RESERVE(state->context->memory, &viewer->shown, viewer->spare.count)) {
        return VARVE_NO_MEMORY;
    }
    size_t index = 0;
    IBOX_EACH(chunk, before) {
        if (viewer->shells == 0 || !viewer->shown.items[index++]) {
            continue;
        }
        if (ibox_contains(after, chunk)) {
            viewer->spare.items[ibox_index(after, chunk)] = 1;
        } else {
            unload(state, viewer, chunk);
        }
    }
    viewer->shown.count = viewer->spare.count;
    memcpy(viewer->shown.items, viewer->spare.items, viewer->spare.count);
    viewer->centre = centre;
    viewer->radius = radius;
    viewer->shells = 0;
    viewer->rings[0].trimmed = false;
    terrain_meshes_end_hiding(&state->meshes);
    return VARVE_OK;
}

/* The shells within this one are all shown already. With a budget, it may take several frames. */
static varve_status show_shell(terrain_state *state, terrain_viewer *viewer) {
    ibox cube = cube_of(viewer);
    ibox shell =
        ibox_intersection(ibox_around(viewer->centre, viewer->shells), state->blocks.chunks);
    int32_t left = viewer->def.budget > 0 ? viewer->def.budget : INT32_MAX;
    for (int32_t y = shell.low.y; y < shell.high.y && !ibox_empty(shell); y++) {
        for (int32_t z = shell.low.z; z < shell.high.z; z++) {
            varve_ivec3 chunk = {shell.low.x, y, z};
            uint8_t *shown = &viewer->shown.items[ibox_index(cube, chunk)];
            for (; chunk.x < shell.high.x; chunk.x++, shown++) {
                if (!*shown) {
                    if (left-- == 0) {
                        return VARVE_OK;
                    }
                    viewer->rings[0].trimmed = false;
                    VARVE_TRY(terrain_meshes_show(&state->meshes, chunk));
                    announce(state, TERRAIN_EVENT_SHOWN, viewer->def.id, chunk);
                    viewer->count++;
                    *shown = 1;
                }
            }
        }
    }
    viewer->shells++;
    viewer->rings[0].trimmed &= !state->params->lod_builds;
    return VARVE_OK;
}

static varve_status step_viewer(terrain_state *state, terrain_viewer *viewer) {
    varve_vec3 position = viewer->position;
    bool found = varve_locate(state->context, &viewer->def.motion, &position, NULL);
    if (!found && viewer->shells == 0) {
        return VARVE_OK;
    }
    varve_ivec3 centre = found ? terrain_chunk_of(terrain_block_of(position)) : viewer->centre;
    int32_t radius = terrain_viewer_radius(&viewer->def);
    if (viewer->shells == 0 || !ivec3_equal(centre, viewer->centre) || radius != viewer->radius) {
        VARVE_TRY(recentre(state, viewer, centre, radius));
    }
    if (viewer->shells <= radius) {
        VARVE_TRY(show_shell(state, viewer));
    }
    varve_set_metric(state->context, viewer->def.id, TERRAIN_METRIC_CHUNKS, (double)viewer->count);

    varve_vec3 moved = varve_sub(position, viewer->position);
    bool steady = found && viewer->located;
    viewer->position = position;
    viewer->located = found;
    return steady ? terrain_prefetch_meshes(state, viewer, moved) : VARVE_OK;
}

varve_status terrain_viewers_step(terrain_state *state) {
    for (size_t i = 0; i < state->viewers.count; i++) {
        VARVE_TRY(step_viewer(state, &state->viewers.items[i]));
    }
    return VARVE_OK;
}

/* Nothing is shown yet, but set-up is the time to make the meshes that the first frames need. */
varve_status terrain_viewers_start(terrain_state *state) {
    for (size_t i = 0; i < state->viewers.count; i++) {
        terrain_viewer *viewer = &state->viewers.items[i];
        viewer->located =
            varve_locate(state->context, &viewer->def.motion, &viewer->position, NULL);
        if (!viewer->located) {
            continue;
        }
        ibox cube = ibox_around(terrain_chunk_of(terrain_block_of(viewer->position)),
                                terrain_viewer_radius(&viewer->def));
        ibox chunks = ibox_intersection(cube, state->blocks.chunks);
        IBOX_EACH(chunk, chunks) {
            VARVE_TRY(terrain_meshes_prepare(&state->meshes, chunk));
        }
        int32_t levels = terrain_viewer_rings(state, viewer);
        VARVE_TRY(terrain_rings_lay(&state->blocks, viewer->rings, levels, cube));
        for (int32_t level = 1; level < levels; level++) {
            VARVE_TRY(
                terrain_ring_trim(&state->blocks, &state->outlines, &viewer->rings[level], NULL));
        }
    }
    return VARVE_OK;
}

varve_status terrain_viewers_mesh(terrain_state *state) {
    VARVE_TRY(terrain_meshes_build(&state->meshes));
    ibox kept[TERRAIN_MAX_VIEWERS];
    size_t count = 0, quads = 0;
    state->ring_hash = 0;
    for (size_t i = 0; i < state->viewers.count; i++) {
        terrain_viewer *viewer = &state->viewers.items[i];
        if (viewer->shells == 0) {
            continue;
        }
        int32_t levels = terrain_viewer_rings(state, viewer);
        VARVE_TRY(terrain_rings_lay(&state->blocks, viewer->rings, levels, cube_of(viewer)));
        free_rings(viewer, levels);
        terrain_shown shown = {cube_of(viewer), viewer->shown.items,
                               ibox_around(viewer->centre, viewer->shells - 1)};
        for (int32_t level = 0; level < levels; level++) {
            terrain_ring *ring = &viewer->rings[level];
            VARVE_TRY(terrain_ring_trim(&state->blocks, &state->outlines, ring,
                                        level == 0 ? &shown : NULL));
            /* Without lod_builds, the hash is that of releases that had no seams and no types. */
            state->ring_hash +=
                varve_mix(viewer->def.id, ring->hash + (ring->natural ? ring->trim_hash : 0));
            quads += ring->ground.types.count;
        }
        kept[count++] = ibox_grow(cube_of(viewer), 1);
    }
    terrain_meshes_trim(&state->meshes, kept, count);
    varve_set_metric(state->context, 0, TERRAIN_METRIC_FACES, (double)state->meshes.faces);
    varve_set_metric(state->context, 0, TERRAIN_METRIC_QUADS, (double)state->meshes.quads);
    varve_set_metric(state->context, 0, TERRAIN_METRIC_LOD_QUADS, (double)quads);
    return VARVE_OK;
}

/* ---- Loading -------------------------------------------------------------------------------- */

static bool shows(const terrain_viewer *viewer, varve_ivec3 chunk) {
    ibox cube = cube_of(viewer);
    return viewer->shells > 0 && ibox_contains(cube, chunk) &&
           viewer->shown.items[ibox_index(cube, chunk)];
}

static bool shows_the_same(const terrain_viewer *a, const terrain_viewer *b) {
    return a->shells > 0 && b->shells > 0 && a->radius == b->radius &&
           ivec3_equal(a->centre, b->centre) &&
           memcmp(a->shown.items, b->shown.items, a->shown.count) == 0;
}

/* What both show is struck from the old viewer, which is left with what it must let go. */
static varve_status take_over(terrain_state *state, terrain_viewer *viewer, terrain_viewer *old) {
    memcpy(viewer->rings, old->rings, sizeof viewer->rings);
    memset(old->rings, 0, sizeof old->rings);
    bool same = shows_the_same(viewer, old);
    viewer->rings[0].trimmed &=
        same && (viewer->shells == old->shells || !state->params->lod_builds);
    if (same) {
        viewer->count = old->count;
        old->shells = 0;
        return VARVE_OK;
    }
    ibox cube = viewer->shells > 0 ? cube_of(viewer) : (ibox){0};
    const uint8_t *shown = viewer->shown.items;
    IBOX_EACH(chunk, cube) {
        if (*shown++ == 0) {
            continue;
        }
        viewer->count++;
        if (shows(old, chunk)) {
            old->shown.items[ibox_index(cube_of(old), chunk)] = 0;
        } else {
            VARVE_TRY(terrain_meshes_show(&state->meshes, chunk));
        }
    }
    return VARVE_OK;
}

varve_status terrain_viewers_exchange(terrain_state *state, terrain_viewers *loaded) {
    for (size_t i = 0; i < loaded->count; i++) {
        terrain_viewer *old = terrain_viewer_find(state, loaded->items[i].def.id), none = {0};
        VARVE_TRY(take_over(state, &loaded->items[i], old != NULL ? old : &none));
    }
    for (size_t i = 0; i < state->viewers.count; i++) {
        terrain_viewer *old = &state->viewers.items[i];
        ibox cube = old->shells > 0 ? cube_of(old) : (ibox){0};
        const uint8_t *shown = old->shown.items;
        IBOX_EACH(chunk, cube) {
            if (*shown++) {
                terrain_meshes_hide(&state->meshes, chunk);
            }
        }
        if (old->shells > 0) {
            terrain_meshes_end_hiding(&state->meshes);
        }
    }
    terrain_viewers before = state->viewers;
    state->viewers = *loaded;
    *loaded = before;
    return VARVE_OK;
}

/* ---- Proof ---------------------------------------------------------------------------------- */

varve_status terrain_viewers_rebuild(terrain_state *state) {
    terrain_meshes_clear(&state->meshes);
    for (size_t i = 0; i < state->viewers.count; i++) {
        terrain_viewer *viewer = &state->viewers.items[i];
        free_rings(viewer, 0);
        memset(viewer->leads, 0, sizeof viewer->leads);
        viewer->count = 0;
        ibox cube = cube_of(viewer);
        ibox chunks = ibox_intersection(cube, state->blocks.chunks);
        IBOX_EACH(chunk, chunks) {
            if (viewer->shells > 0 && viewer->shown.items[ibox_index(cube, chunk)]) {
                VARVE_TRY(terrain_meshes_show(&state->meshes, chunk));
                viewer->count++;
            }
        }
    }
    return VARVE_OK;
}

varve_status terrain_viewers_check(const terrain_state *state) {
    for (size_t i = 0; i < state->viewers.count; i++) {
        const terrain_viewer *viewer = &state->viewers.items[i];
        ibox cube = cube_of(viewer);
        ibox due = ibox_around(viewer->centre, viewer->shells - 1);
        due = ibox_intersection(due, state->blocks.chunks);
        IBOX_EACH(chunk, due) {
            const terrain_mesh *mesh =
                hash_map_find_pointer(&state->meshes.by_key, terrain_key_of(chunk));
            if (!viewer->shown.items[ibox_index(cube, chunk)] || mesh == NULL || !mesh->built ||
                mesh->viewers == 0) {
                return varve_fail(state->context, VARVE_BROKEN,
                                  "%s has no mesh for chunk (%d, %d, %d), within its shells",
                                  varve_name(state->context, viewer->def.id), chunk.x, chunk.y,
                                  chunk.z);
            }
        }
    }
    return VARVE_OK;
}
