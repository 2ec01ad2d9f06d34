/* Measures a scenario as the command's flags and its target ask. */
#include "bench/bench.h"

#include "output/console.h"
#include "platform/clock.h"
#include "platform/machine.h"

#include <string.h>

/* What the measuring code calls back with. */
typedef struct watcher {
    const bench *suite;
    const bench_subject *subject;
    double due; /* the time of the last tick; 0 before a run's first */
} watcher;

static bool has_budget(void *user, const char *metric) {
    const target_keys *target = &((const watcher *)user)->suite->target.keys;
    for (size_t i = 0; i < target->budgets.count; i++) {
        if (target->budgets.items[i].metric &&
            strcmp(target->budgets.items[i].metric, metric) == 0) {
            return true;
        }
    }
    return false;
}

/* With --pace, a frame waits for its tick, as a game's does. One that is late moves the rest. */
static void wait_for_tick(const bench *suite, const varve_run *run, double *due) {
    if (!suite->paced || varve_run_frame(run) < 0) {
        *due = 0;
        return;
    }
    double now = os_seconds();
    *due = (*due > 0 ? *due : now) + 1 / varve_world_context(varve_run_world(run))->tick_rate;
    *due = varve_max(*due, now);
    os_sleep_ms((uint32_t)ceil((*due - now) * 1000));
}

static void before_frame(void *user, const varve_run *run, int64_t repeat) {
    watcher *self = user;
    size_t length = (size_t)self->subject->frames + 1, frame = (size_t)varve_run_frame(run) + 1;
    size_t warmups = (size_t)self->suite->target.keys.warmup;
    console_progress(self->subject->name, ((size_t)repeat + warmups) * length + frame,
                     ((size_t)self->suite->repeats + warmups) * length);
    if (repeat == 0 && frame == 0) {
        os_reset_peak_memory();
    }
    wait_for_tick(self->suite, run, &self->due);
}

static double resident_mb(void *user) {
    (void)user;
    return os_peak_memory_mb();
}

static measure_plan plan_for(watcher *self) {
    const bench *suite = self->suite;
    return (measure_plan){.memory = suite->memory,
                          .options = suite->options,
                          .bench = {.repeats = (uint32_t)suite->repeats,
                                    .warmups = (uint32_t)suite->target.keys.warmup,
                                    .brief = cli_value(suite->args, "brief") != NULL,
                                    .user = self,
                                    .before_frame = before_frame,
                                    .resident_mb = resident_mb},
                          .frames = suite->args->frames,
                          .wants_metric = has_budget,
                          .results = suite->results};
}

varve_status bench_prepare(bench *suite, bench_subject *subject, varve_error *error) {
    measure_plan plan = plan_for(&(watcher){suite, subject, 0});
    VARVE_TRY(cli_load(suite->args, subject->file, &subject->scenario, error));
    VARVE_TRY(measure_prepare(&plan, subject, error));
    return cli_guard_scenario(suite->args, subject->scenario, error);
}

varve_status bench_measure(bench *suite, bench_subject *subject, varve_error *error) {
    measure_plan plan = plan_for(&(watcher){suite, subject, 0});
    varve_status status = measure_subject(&plan, subject, error);
    console_progress(subject->name, 1, 1);
    return status;
}

varve_status bench_run_once(bench *suite, bench_subject *subject, double *mean_ms,
                            varve_error *error) {
    varve_options options = suite->options;
    options.warn = NULL;
    options.progress = NULL;
    varve_run *run;
    VARVE_TRY(varve_run_create(subject->scenario, &options, suite->args->frames, &run, error));
    varve_status status = VARVE_OK;
    double due = 0;
    *mean_ms = 0;
    for (int32_t frame = 0; frame <= subject->frames && status == VARVE_OK; frame++) {
        wait_for_tick(suite, run, &due);
        status = varve_run_step(run, error);
        if (status == VARVE_OK && frame > 0) {
            *mean_ms += varve_world_value(varve_run_world(run), VARVE_ALL_TIMERS, BENCH_FRAME) /
                        subject->frames;
        }
    }
    varve_run_destroy(run);
    return status;
}
