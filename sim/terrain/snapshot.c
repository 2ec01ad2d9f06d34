/* The terrain's authoritative state: hashing, saving and loading it. */
#include "terrain/state.h"

enum { PROBES_SECTION, EDITS_SECTION };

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
        report(state, terrain_edits_save(&state->blocks, &bytes));
    }
    varve_visit_list(visitor, "edits", VARVE_U8, 1, &bytes);
    if (still_loading(visitor) && loading) {
        report(state, terrain_edits_load(state, &bytes));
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
    ibox beyond = ibox_covers(state->blocks.chunks, cube) ? (ibox){0} : cube;
    IBOX_EACH(chunk, beyond) {
        sound = sound && (viewer->shells == 0 || ibox_contains(state->blocks.chunks, chunk) ||
                          !viewer->shown.items[ibox_index(cube, chunk)]);
    }
    return sound;
}

static void visit_viewer(terrain_viewer *viewer, varve_visitor *visitor) {
    bool hashing = varve_visiting(visitor) == VARVE_HASHING;
    varve_visit_scope(visitor, hashing ? viewer->def.id : 0);
    /* A path may be long, and it shows in where the viewer is. */
    terrain_viewer_def pathless = viewer->def;
    pathless.motion.path.count = 0;
    varve_visit_record(visitor, "viewer", &terrain_viewer_table,
                       hashing ? &pathless : &viewer->def);
    varve_visit_values(visitor, "centre", VARVE_I32, &viewer->centre, 3);
    varve_visit_values(visitor, "radius", VARVE_I32, &viewer->radius, 1);
    varve_visit_values(visitor, "shells", VARVE_I32, &viewer->shells, 1);
    varve_visit_list(visitor, "shown", VARVE_U8, 1, &viewer->shown);
    varve_visit_scope(visitor, 0);
}

static void visit_viewers(terrain_state *state, varve_visitor *visitor) {
    bool loading = varve_visiting(visitor) == VARVE_LOADING;
    size_t count = state->viewers.count;
    terrain_viewers loaded = {0};
    if (!varve_visit_count(visitor, "viewers", &count, TERRAIN_MAX_VIEWERS) ||
        (loading && !VARVE_RESIZE(state->context->memory, &loaded, count))) {
        return;
    }
    bool sound = true;
    for (size_t i = 0; i < count; i++) {
        visit_viewer(loading ? &loaded.items[i] : &state->viewers.items[i], visitor);
        sound = sound && (!loading || viewer_is_sound(state, &loaded.items[i]));
    }
    if (loading) {
        report(state, sound ? terrain_viewers_exchange(state, &loaded) : VARVE_BAD_INPUT);
    }
    for (size_t i = 0; i < loaded.count; i++) {
        terrain_viewer_free(&loaded.items[i]);
    }
    varve_list_free(&loaded);
}

static void visit_probes(terrain_state *state, varve_visitor *visitor) {
    bool loading = varve_visiting(visitor) == VARVE_LOADING;
    size_t count = state->probes.count;
    terrain_probes loaded = {0};
    if (!varve_visit_count(visitor, "probes", &count, TERRAIN_MAX_PROBES) ||
        (loading && !VARVE_RESIZE(state->context->memory, &loaded, count))) {
        return;
    }
    for (size_t i = 0; i < count; i++) {
        varve_visit_record(visitor, "probe", &terrain_probe_table,
                           loading ? &loaded.items[i].def : &state->probes.items[i].def);
    }
    if (loading) {
        report(state, terrain_probes_exchange(state, &loaded));
    }
    for (size_t i = 0; i < loaded.count; i++) {
        varve_free(loaded.items[i].tallies);
    }
    varve_list_free(&loaded);
}

/* The description has the layers' names, but not their versions. */
static void visit_layers(terrain_state *state, varve_visitor *visitor) {
    uint64_t hash = state->blocks.layers.hash;
    if (hash != 0) {
        varve_visit_values(visitor, "layers", VARVE_U64, &hash, 1);
    }
    if (hash != state->blocks.layers.hash) {
        varve_fail(state->context, VARVE_BAD_INPUT,
                   "the snapshot was made with another version of a terrain layer");
    }
}

void terrain_visit(void *self, varve_visitor *visitor) {
    terrain_state *state = self;
    varve_visit_values(visitor, "written", VARVE_U64, &state->written, 1);
    visit_viewers(state, visitor);
    if (varve_visiting(visitor) == VARVE_HASHING) {
        varve_visit_hash(visitor, "edits", terrain_edits_hash(&state->blocks.edits));
        varve_visit_hash(visitor, "layers", state->blocks.layers.hash);
        varve_visit_hash(visitor, "probes", state->probe_hash);
        varve_visit_hash(visitor, "rings", state->ring_hash);
        varve_visit_hash(visitor, "meshes", state->meshes.hash);
    } else {
        visit_layers(state, visitor);
        if (varve_visit_begin(visitor, PROBES_SECTION)) {
            visit_probes(state, visitor);
            varve_visit_end(visitor, PROBES_SECTION);
        }
        if (varve_visit_begin(visitor, EDITS_SECTION)) {
            visit_edits(state, visitor);
            varve_visit_end(visitor, EDITS_SECTION);
        }
    }
}
