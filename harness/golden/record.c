/* Makes a golden of a world, frame by frame. */
#include "golden/golden.h"

#include "golden/fingerprint.h"
#include "no_memory.h"

varve_status varve_golden_create(varve_golden **golden, varve_error *error) {
    varve_memory *memory = varve_memory_create(NULL);
    *golden = memory ? varve_alloc(memory, 1, sizeof **golden) : NULL;
    if (*golden == NULL) {
        varve_memory_destroy(memory);
        return no_memory(error);
    }
    **golden = (varve_golden){.memory = memory, .frames = -1};
    return VARVE_OK;
}

void varve_golden_destroy(varve_golden *golden) {
    varve_memory_destroy(golden ? golden->memory : NULL);
}

bool golden_mark_frame(varve_memory *memory, golden_track *track, int32_t frame, uint32_t digest) {
    size_t count = track->marks.count;
    return (count > 0 && track->marks.items[count - 1].digest == digest) ||
           VARVE_PUSH(memory, &track->marks, (golden_mark){frame, digest});
}

static void start_tracks(varve_golden *golden, const varve_world *world) {
    size_t count = varve_world_count(world, VARVE_ALL_SUBSYSTEMS);
    golden->hashes = varve_alloc(golden->memory, count, sizeof *golden->hashes);
    golden->event_counts = varve_alloc(golden->memory, varve_world_count(world, VARVE_ALL_EVENTS),
                                       sizeof *golden->event_counts);
    for (size_t i = 0; i < count; i++) {
        const varve_subsystem *subsystem = varve_world_subsystem(world, i);
        golden_track track = {.name = varve_alloc_text(golden->memory, subsystem->name),
                              .behaviour = subsystem->behaviour};
        (void)VARVE_PUSH(golden->memory, &golden->tracks, track);
    }
}

varve_status varve_golden_add_frame(varve_golden *golden, varve_world *world, varve_error *error) {
    int32_t frame = (int32_t)varve_world_context(world)->frame;
    if (frame != golden->frames + 1 || (frame > 0 && golden->world != world)) {
        return varve_error_set(error, VARVE_BAD_INPUT,
                               "a golden takes each frame of one world once, from frame 0");
    }
    if (frame == 0) {
        golden->world = world;
        start_tracks(golden, world);
    }
    if (varve_memory_failed(golden->memory)) {
        return no_memory(error);
    }
    golden->frames = frame;
    VARVE_TRY(varve_world_hash(world, &golden->hash, golden->hashes, error));
    for (size_t i = 0; i < golden->tracks.count; i++) {
        golden_track *track = &golden->tracks.items[i];
        track->chain = varve_mix(track->chain, golden->hashes[i]);
        if (!golden_mark_frame(golden->memory, track, frame,
                               (uint32_t)(golden->hashes[i] >> (64 - GOLDEN_DIGEST_BITS)))) {
            return no_memory(error);
        }
    }
    for (size_t i = 0; i < varve_world_count(world, VARVE_ALL_EVENTS); i++) {
        golden->event_counts[i] += varve_world_events(world, i)->count;
    }
    return VARVE_OK;
}

static void add_total(varve_golden *golden, bool event, const char *name, double value) {
    golden_total total = {event, varve_alloc_text(golden->memory, name), value};
    (void)(total.name && VARVE_PUSH(golden->memory, &golden->totals, total));
}

varve_status varve_golden_finish(varve_golden *golden, const varve_world *world,
                                 varve_scenario *scenario, varve_error *error) {
    if (golden->world != world) {
        return varve_error_set(error, VARVE_BAD_INPUT,
                               "a golden is finished with the world whose frames it took");
    }
    while (golden->totals.count) {
        varve_free(golden->totals.items[--golden->totals.count].name);
    }
    golden->scenario = fingerprint_for_golden(scenario);
    for (size_t i = 0; i < varve_world_count(world, VARVE_ALL_METRICS); i++) {
        bool vacant = varve_world_name(world, VARVE_ALL_METRICS, i)[0] == 0;
        if (!vacant && !varve_world_quantity(world, VARVE_ALL_METRICS, i)->cache) {
            add_total(golden, false, varve_world_name(world, VARVE_ALL_METRICS, i),
                      varve_world_value(world, VARVE_ALL_METRICS, i));
        }
    }
    for (size_t i = 0; golden->frames >= 0 && i < varve_world_count(world, VARVE_ALL_EVENTS); i++) {
        if (!varve_world_events(world, i)->type->on_request) {
            add_total(golden, true, varve_world_name(world, VARVE_ALL_EVENTS, i),
                      (double)golden->event_counts[i]);
        }
    }
    return varve_memory_failed(golden->memory) ? no_memory(error) : VARVE_OK;
}

static varve_status play(varve_run *run, varve_golden *golden, golden_watcher *watch, void *user,
                         varve_error *error) {
    varve_world *world = varve_run_world(run);
    for (int32_t frame = 0; frame <= varve_run_frames(run); frame++) {
        if (watch) {
            watch(user, frame);
        }
        VARVE_TRY(varve_run_step(run, error));
        VARVE_TRY(varve_golden_add_frame(golden, world, error));
    }
    VARVE_TRY(varve_golden_finish(golden, world, varve_run_scenario(run), error));
    return varve_world_check(world, error);
}

varve_status golden_record(varve_run *run, golden_watcher *watch, void *user, varve_golden **golden,
                           varve_error *error) {
    VARVE_TRY(varve_golden_create(golden, error));
    varve_status status = play(run, *golden, watch, user, error);
    if (status != VARVE_OK) {
        varve_golden_destroy(*golden);
        *golden = NULL;
    }
    return status;
}

varve_status varve_golden_record(varve_run *run, varve_golden **golden, varve_error *error) {
    return golden_record(run, NULL, NULL, golden, error);
}
