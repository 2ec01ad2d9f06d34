/* The terrain subsystem: one face of a planet, in blocks of a metre. */
#include "terrain/query.h"
#include "terrain/state.h"

static varve_status timed(terrain_state *state, size_t timer,
                          varve_status (*phase)(terrain_state *state)) {
    varve_timer_start(state->context, timer);
    varve_status status = phase(state);
    varve_timer_stop(state->context, timer);
    return status;
}

static varve_status settle(terrain_state *state) {
    VARVE_TRY(terrain_settle(&state->blocks));
    terrain_ranges_update(state);
    return VARVE_OK;
}

static varve_status stream(terrain_state *state) {
    VARVE_TRY(terrain_age(&state->blocks));
    terrain_prefetch_blocks(state);
    return terrain_viewers_step(state);
}

/* Brings all that is derived up to date. */
static varve_status derive(terrain_state *state) {
    VARVE_TRY(timed(state, TERRAIN_TIMER_MESH, terrain_viewers_mesh));
    VARVE_TRY(timed(state, TERRAIN_TIMER_PROBE, terrain_probes_update));
    varve_context *context = state->context;
    varve_set_metric(context, 0, TERRAIN_METRIC_EDITS, (double)state->written);
    varve_set_metric(context, 0, TERRAIN_METRIC_RESIDENT, (double)state->blocks.resident.count);
    varve_set_metric(context, 0, TERRAIN_METRIC_GENERATED, (double)state->blocks.generated);
    return state->blocks.status;
}

static varve_status step(void *state) {
    VARVE_TRY(timed(state, TERRAIN_TIMER_EDIT, settle));
    VARVE_TRY(timed(state, TERRAIN_TIMER_STREAM, stream));
    return derive(state);
}

static varve_status start(void *state) {
    VARVE_TRY(timed(state, TERRAIN_TIMER_EDIT, settle));
    VARVE_TRY(timed(state, TERRAIN_TIMER_STREAM, terrain_viewers_start));
    return derive(state);
}

static varve_status create(varve_context *context, const void *given, void **self) {
    const terrain_params *params = given;
    terrain_state *state = *self = varve_alloc(context->memory, 1, sizeof *state);
    if (state == NULL) {
        return VARVE_NO_MEMORY;
    }
    state->context = context;
    state->params = params;
    state->id = varve_id_of("terrain");
    state->meshes.blocks = &state->blocks;
    state->ranges = varve_alloc(context->memory, 1, sizeof *state->ranges);
    if (state->ranges == NULL) {
        return VARVE_NO_MEMORY;
    }
    state->ranges->stamp = context->stamp;
    VARVE_TRY(terrain_blocks_open(&state->blocks, context, params));
    for (size_t i = 0; i < params->viewers.count; i++) {
        VARVE_TRY(terrain_viewer_add(state, &params->viewers.items[i]));
    }
    for (size_t i = 0; i < params->probes.count; i++) {
        VARVE_TRY(terrain_probe_add(state, &params->probes.items[i]));
    }
    varve_ivec2 spawn = terrain_spawn(&state->blocks.generator);
    varve_set_metric(context, 0, TERRAIN_METRIC_SPAWN_X, spawn.x + 0.5);
    varve_set_metric(context, 0, TERRAIN_METRIC_SPAWN_Y,
                     terrain_surface(&state->blocks, spawn.x, spawn.y));
    varve_set_metric(context, 0, TERRAIN_METRIC_SPAWN_Z, spawn.y + 0.5);
    return state->blocks.status;
}

static varve_status rebuild(void *self) {
    terrain_state *state = self;
    VARVE_TRY(terrain_spill(&state->blocks));
    terrain_discard(&state->blocks, state->blocks.chunks);
    terrain_edits_refresh(&state->blocks.edits);
    terrain_ranges_update(state);
    terrain_outlines_forget(&state->outlines, state->blocks.chunks);
    VARVE_TRY(terrain_viewers_rebuild(state));
    VARVE_TRY(terrain_probes_rebuild(state));
    return derive(state);
}

static varve_status restored(void *state) {
    terrain_ranges_update(state);
    return derive(state);
}

static varve_status check(const void *self) {
    const terrain_state *state = self;
    if (state->blocks.edits.run_hash != terrain_edits_rehash(&state->blocks.edits)) {
        return varve_fail(state->context, VARVE_BROKEN, "the hash of the edits is out of date");
    }
    VARVE_TRY(terrain_cache_check(&state->blocks));
    return terrain_viewers_check(state);
}

static varve_status finish(void *self) {
    terrain_state *state = self;
    bool kept = state->context->store != NULL && state->context->store_writable;
    return kept ? terrain_save(&state->blocks, false) : VARVE_OK;
}

static void destroy(void *self) {
    terrain_state *state = self;
    terrain_blocks_close(&state->blocks);
}

/* ---- As a solid ----------------------------------------------------------------------------- */

static void cast(void *self, uint32_t mask, const varve_ray *rays, varve_hit *hits, size_t count) {
    (void)mask;
    terrain_state *state = self;
    terrain_cast_all(&state->blocks, state->id, rays, hits, count, false);
    varve_count(state->context, TERRAIN_COUNTER_RAYS, count);
}

static void try_cast(void *self, uint32_t mask, const varve_ray *rays, varve_hit *hits,
                     size_t count) {
    (void)mask;
    terrain_state *state = self;
    terrain_cast_all(&state->blocks, state->id, rays, hits, count, true);
    varve_count(state->context, TERRAIN_COUNTER_RAYS, count);
}

static bool gather(void *self, uint32_t mask, varve_bounds box, varve_part_sink *sink, void *user) {
    (void)mask;
    terrain_state *state = self;
    return terrain_gather(&state->blocks, state->id, box, sink, user);
}

static bool any_near(void *self, uint32_t mask, varve_bounds box) {
    (void)mask;
    return terrain_near(&((terrain_state *)self)->blocks, box);
}

static double ground(void *self, double x, double z) {
    return terrain_surface(&((terrain_state *)self)->blocks, terrain_floor(x), terrain_floor(z));
}

static const varve_solids solids = {.size = sizeof(varve_solids),
                                    .mask = VARVE_BLOCKS_LIGHT | VARVE_BLOCKS_MOTION,
                                    .cast = cast,
                                    .gather = gather,
                                    .near = any_near,
                                    .ground = ground,
                                    .try_cast = try_cast};

/* ---- The descriptor ------------------------------------------------------------------------- */

static const varve_field edited_fields[] = {
    {VARVE_FIELD(varve_terrain_edited, position), .unit = "m", .help = "The middle of the box"},
    {VARVE_FIELD(varve_terrain_edited, min), .unit = "m", .help = "Its lowest block"},
    {VARVE_FIELD(varve_terrain_edited, max), .unit = "m", .help = "Its highest block"},
    {VARVE_FIELD(varve_terrain_edited, type), .help = "The type written, or -1 for a model"},
    {VARVE_FIELD(varve_terrain_edited, blocks), .help = "How many blocks were written"},
};

static const varve_field chunk_fields[] = {
    {VARVE_FIELD(varve_terrain_chunk, position), .unit = "m", .help = "The middle of the chunk"},
    {VARVE_FIELD(varve_terrain_chunk, chunk), .unit = "chunks",
     .help = "Its lowest block's coordinates over 32"},
};

static const varve_table edited_table = {VARVE_TABLE(varve_terrain_edited, edited_fields)};
static const varve_table chunk_table = {VARVE_TABLE(varve_terrain_chunk, chunk_fields)};

static const varve_event_type events[] = {
    [TERRAIN_EVENT_EDITED] = {VARVE_EVENT("edited"), .table = &edited_table,
                              .help = "A command wrote blocks"},
    [TERRAIN_EVENT_SHOWN] = {VARVE_EVENT("shown"), .table = &chunk_table,
                             .help = "A viewer began to show a chunk"},
    [TERRAIN_EVENT_UNLOADED] = {VARVE_EVENT("unloaded"), .table = &chunk_table,
                                .help = "A viewer stopped showing a chunk"},
};

static const varve_quantity metrics[] = {
    [TERRAIN_METRIC_TYPE] = {VARVE_QUANTITY("type"), .of = "terrain.probe",
                             .help = "The type of its block"},
    [TERRAIN_METRIC_SOLID] = {VARVE_QUANTITY("solid"), .of = "terrain.probe", .unit = "blocks",
                              .help = "The blocks in its box that are not air"},
    [TERRAIN_METRIC_CHUNKS] = {VARVE_QUANTITY("chunks"), .of = "terrain.viewer", .unit = "chunks",
                               .help = "The chunks that it shows"},
    [TERRAIN_METRIC_BLOCKS] = {VARVE_QUANTITY("blocks"), .of = "terrain.model", .unit = "blocks",
                               .help = "The blocks that it stamped"},
    [TERRAIN_METRIC_FACES] = {VARVE_QUANTITY("faces"),
                              .help = "Block faces next to air in shown chunks, before merging"},
    [TERRAIN_METRIC_QUADS] = {VARVE_QUANTITY("quads"),
                              .help = "The quads that those faces are merged into"},
    [TERRAIN_METRIC_LOD_QUADS] = {VARVE_QUANTITY("lod_quads"),
                                  .help = "The quads of all viewers' far rings"},
    [TERRAIN_METRIC_EDITS] = {VARVE_QUANTITY("edits"), .unit = "blocks",
                              .help = "Blocks written by commands so far in this run"},
    [TERRAIN_METRIC_SPAWN_X] = {VARVE_QUANTITY("spawn_x"), .unit = "m",
                                .help = "The x of the spawn point"},
    [TERRAIN_METRIC_SPAWN_Y] = {VARVE_QUANTITY("spawn_y"), .unit = "m",
                                .help = "The height of the surface there when the run began"},
    [TERRAIN_METRIC_SPAWN_Z] = {VARVE_QUANTITY("spawn_z"), .unit = "m",
                                .help = "The z of the spawn point"},
    [TERRAIN_METRIC_RESIDENT] = {VARVE_QUANTITY("resident"), .unit = "chunks", .cache = true,
                                 .help = "Chunks of block data in the cache"},
    [TERRAIN_METRIC_GENERATED] = {VARVE_QUANTITY("generated"), .unit = "chunks", .cache = true,
                                  .help = "Chunks asked of the generator so far"},
};

static const varve_quantity timers[] = {
    [TERRAIN_TIMER_EDIT] = {VARVE_QUANTITY("edit"), .help = "Writing blocks and indexing them"},
    [TERRAIN_TIMER_STREAM] = {VARVE_QUANTITY("stream"),
                              .help = "Moving viewers, ageing the cache and prefetching blocks"},
    [TERRAIN_TIMER_MESH] = {VARVE_QUANTITY("mesh"),
                            .help = "Making meshes and rings, with the blocks that they need"},
    [TERRAIN_TIMER_PROBE] = {VARVE_QUANTITY("probe"), .help = "Counting the probes' blocks"},
    [TERRAIN_TIMER_STORE] = {VARVE_QUANTITY("store"), .help = "Baking and saving"},
};

static const varve_quantity counters[] = {
    [TERRAIN_COUNTER_RAW_BYTES] = {VARVE_QUANTITY("raw_bytes"), .unit = "B",
                                   .help = "The chunks packed for the store, at two bytes a block"},
    [TERRAIN_COUNTER_STORED_BYTES] = {VARVE_QUANTITY("stored_bytes"), .unit = "B",
                                      .help = "The compressed bytes that were made of them"},
    [TERRAIN_COUNTER_GENERATED] = {VARVE_QUANTITY("chunks_generated"),
                                   .help = "Chunks asked of the generator"},
    [TERRAIN_COUNTER_DECODED] = {VARVE_QUANTITY("chunks_decoded"),
                                 .help = "Chunks asked of the store"},
    [TERRAIN_COUNTER_MESHED] = {VARVE_QUANTITY("chunks_meshed"), .help = "Chunks meshed"},
    [TERRAIN_COUNTER_MISSES] = {VARVE_QUANTITY("chunks_loaded"),
                                .help = "Chunks of block data brought into the cache"},
    [TERRAIN_COUNTER_PREFETCHED] = {VARVE_QUANTITY("chunks_prefetched"),
                                    .help = "Chunks meshed or loaded before they were needed"},
    [TERRAIN_COUNTER_EVICTED] = {VARVE_QUANTITY("chunks_evicted"),
                                 .help = "Chunks of block data dropped from the cache"},
    [TERRAIN_COUNTER_RAYS] = {VARVE_QUANTITY("rays"), .help = "Rays cast at the blocks"},
    [TERRAIN_COUNTER_PROBES] = {VARVE_QUANTITY("probes_visited"),
                                .help = "Probes that were told of an edit, or counted again"},
    [TERRAIN_COUNTER_FILLS] = {VARVE_QUANTITY("fills_visited"),
                               .help = "Large fills that were added, or compared with a new one"},
};

extern const varve_subsystem varve_terrain_subsystem;

const varve_subsystem varve_terrain_subsystem = {
    VARVE_SUBSYSTEM("terrain"),
    .help = "One face of a planet in blocks of a metre, generated, streamed, edited and saved",
    .stage = VARVE_STREAM,
    .behaviour = 1,
    .params = &terrain_params_table,
    VARVE_COMMANDS(terrain_commands),
    VARVE_EVENTS(events),
    VARVE_METRICS(metrics),
    VARVE_ARRAYS(terrain_arrays),
    VARVE_TIMERS(timers),
    VARVE_COUNTERS(counters),
    .solids = &solids,
    .create = create,
    .start = start,
    .step = step,
    .visit = terrain_visit,
    .rebuild = rebuild,
    .restored = restored,
    .publish = terrain_publish,
    .check = check,
    .finish = finish,
    .destroy = destroy,
};
