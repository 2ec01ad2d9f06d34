/* What a rollback costs: a snapshot and a restore, beside the eight frames that they undo. A
 * scenario is rolled back at forty places along its length, in one run on one thread. It fails if
 * on average they take over 0.5 ms more than those frames.
 *
 *     peer_rollback SCENARIO...
 */
#include "output/console.h"
#include "platform/clock.h"

#include <varve/scenario.h>

enum { UNDONE = 8, PLACES = 40, MOST_FRAMES = 1000, TRIES = 3 };

typedef struct cost {
    double snapshot, frames, restore; /* ms */
    size_t bytes;
} cost;

static double now(void) {
    return os_seconds() * 1e3;
}

static varve_status step_by(varve_run *run, int32_t frames, varve_error *error) {
    for (int32_t i = 0; i < frames; i++) {
        VARVE_TRY(varve_run_step(run, error));
    }
    return VARVE_OK;
}

/* Each part is taken at its quickest of a few tries. */
static varve_status roll_back(varve_run *run, varve_memory *memory, cost *best,
                              varve_error *error) {
    *best = (cost){INFINITY, INFINITY, INFINITY, 0};
    for (int i = 0; i < TRIES; i++) {
        void *bytes;
        double start = now();
        VARVE_TRY(varve_run_snapshot(run, memory, &bytes, &best->bytes, error));
        double saved = now();
        VARVE_TRY(step_by(run, UNDONE, error));
        double stepped = now();
        VARVE_TRY(varve_run_restore(run, bytes, best->bytes, error));
        best->restore = varve_min(best->restore, now() - stepped);
        best->frames = varve_min(best->frames, stepped - saved);
        best->snapshot = varve_min(best->snapshot, saved - start);
        varve_free(bytes);
    }
    return VARVE_OK;
}

static varve_status measure(varve_run *run, varve_memory *memory, bool *within,
                            varve_error *error) {
    int32_t length = varve_run_frames(run) < MOST_FRAMES ? varve_run_frames(run) : MOST_FRAMES;
    int32_t stride = (length - UNDONE) / PLACES > 1 ? (length - UNDONE) / PLACES : 1;
    cost sum = {0};
    int places = 0, over = 0;
    VARVE_TRY(varve_run_step(run, error));
    while (varve_run_frame(run) + stride + UNDONE <= length) {
        cost here;
        VARVE_TRY(step_by(run, stride, error));
        VARVE_TRY(roll_back(run, memory, &here, error));
        sum = (cost){sum.snapshot + here.snapshot, sum.frames + here.frames,
                     sum.restore + here.restore, here.bytes > sum.bytes ? here.bytes : sum.bytes};
        over += here.snapshot + here.restore > here.frames + 0.5;
        places++;
    }
    printf("%-16s %9.3f %9.3f %9.3f %9.0f %6d of %d\n", varve_run_name(run), sum.snapshot / places,
           sum.restore / places, sum.frames / places, (double)sum.bytes / 1024, over, places);
    *within = *within && sum.snapshot + sum.restore <= sum.frames + 0.5 * places;
    return VARVE_OK;
}

int main(int argc, char **argv) {
    varve_options options = {.size = sizeof options, .threads = 1};
    varve_memory *memory = varve_memory_create(NULL);
    varve_error error;
    bool within = true;
    varve_status status = VARVE_OK;
    printf("%-16s %9s %9s %9s %9s  %s\n", "mean ms", "snapshot", "restore", "8 frames", "most KiB",
           "over those frames + 0.5 ms");
    for (int i = 1; i < argc && status == VARVE_OK; i++) {
        varve_scenario *scenario;
        varve_run *run = NULL;
        status = varve_scenario_load(argv[i], &scenario, &error);
        status = status ? status : varve_run_create(scenario, &options, -1, &run, &error);
        status = status ? status : measure(run, memory, &within, &error);
        varve_run_destroy(run);
        varve_scenario_destroy(scenario);
    }
    varve_memory_destroy(memory);
    if (status != VARVE_OK) {
        console_note("%s", varve_error_text(&error, (char[sizeof error]){0}, sizeof error));
    }
    return status != VARVE_OK || !within;
}
