/* Runs a scenario several times, and keeps what each frame cost. */
#include "measure/measure.h"

#include <stdio.h>

#include "no_memory.h"

enum { MOST_COMMANDS = 100000, MOST_METRICS = 256 };

/* The results may be judged later by any target, so they get every metric, unless those are many.
 */
static varve_status list_metrics(const measure_plan *plan, bench_subject *subject,
                                 const varve_world *world, varve_error *error) {
    size_t count = varve_world_count(world, VARVE_ALL_METRICS);
    for (size_t i = 0; i < count; i++) {
        const char *name = varve_world_name(world, VARVE_ALL_METRICS, i);
        if (count <= MOST_METRICS || !varve_world_quantity(world, VARVE_ALL_METRICS, i)->of ||
            (plan->wants_metric && plan->wants_metric(plan->bench.user, name))) {
            bench_range range = {varve_alloc_text(plan->memory, name), INFINITY, -INFINITY};
            if (!range.name || !VARVE_PUSH(plan->memory, &subject->metrics, range)) {
                return no_memory(error);
            }
        }
    }
    return VARVE_OK;
}

static varve_status list_series(const measure_plan *plan, bench_subject *subject,
                                const varve_world *world, varve_error *error) {
    size_t timers = plan->options.clock ? varve_world_count(world, VARVE_ALL_TIMERS) : 0;
    size_t counters = varve_world_count(world, VARVE_ALL_COUNTERS) + 1; /* and the script's */
    if (!VARVE_RESIZE(plan->memory, &subject->timers, timers) ||
        !VARVE_RESIZE(plan->memory, &subject->counters, counters)) {
        return no_memory(error);
    }
    for (size_t i = 0; i < timers + counters; i++) {
        bool timer = i < timers;
        bench_series *series =
            timer ? &subject->timers.items[i] : &subject->counters.items[i - timers];
        const char *name = timer ? varve_world_name(world, VARVE_ALL_TIMERS, i)
                           : i + 1 < timers + counters
                               ? varve_world_name(world, VARVE_ALL_COUNTERS, i - timers)
                               : "script.looks";
        series->name = varve_alloc_text(plan->memory, name);
        series->values = varve_alloc(plan->memory, (size_t)subject->frames + 1, sizeof(double));
        if (!series->name || !series->values) {
            return no_memory(error);
        }
    }
    subject->frame_cpu = varve_alloc(plan->memory, (size_t)subject->frames + 1, sizeof(double));
    return subject->frame_cpu ? list_metrics(plan, subject, world, error) : no_memory(error);
}

varve_status measure_prepare(const measure_plan *plan, bench_subject *subject, varve_error *error) {
    varve_options options = plan->options;
    options.warn = NULL;
    varve_run *run;
    VARVE_TRY(varve_run_create(subject->scenario, &options, plan->frames, &run, error));
    subject->name = subject->own_name = varve_alloc_text(plan->memory, varve_run_name(run));
    subject->frames = varve_run_frames(run);
    varve_status status =
        subject->name ? list_series(plan, subject, varve_run_world(run), error) : no_memory(error);
    varve_run_destroy(run);
    return status;
}

varve_status measure_settle_options(varve_options *options, varve_value *results,
                                    varve_error *error) {
    varve_value *nothing = varve_value_create(NULL);
    varve_world *world;
    varve_status status = varve_world_create(nothing, options, &world, error);
    if (status == VARVE_OK) {
        options->kernel = varve_world_context(world)->kernel;
        options->threads = varve_world_context(world)->workers;
    }
    if (status == VARVE_OK && results) {
        varve_set_text(results, "context.kernel", varve_kernel_name(options->kernel));
        varve_set_number(results, "context.threads", options->threads);
    }
    varve_world_destroy(world);
    varve_value_destroy(nothing);
    return status;
}

/* ---- One repetition -------------------------------------------------------------------------- */

typedef struct repetition {
    int64_t number; /* negative for a warm-up */
    double *wall;   /* [timer][frame] */
    double *cpu;    /* summed by timer */
} repetition;

/* Work is the same in every repetition, so only the first notes it. */
static bool note_work(const measure_plan *plan, bench_subject *subject, const varve_run *run) {
    const varve_world *world = varve_run_world(run);
    int32_t frame = varve_run_frame(run);
    size_t last = subject->counters.count - 1;
    for (size_t i = 0; i < last; i++) {
        subject->counters.items[i].values[frame] = varve_world_value(world, VARVE_ALL_COUNTERS, i);
    }
    subject->counters.items[last].values[frame] = (double)(varve_run_work(run) - subject->looks);
    subject->looks = varve_run_work(run);
    for (size_t i = 0, index = 0; i < subject->metrics.count; i++) {
        bench_range *range = &subject->metrics.items[i];
        if (varve_world_find(world, VARVE_ALL_METRICS, range->name, &index, NULL) != VARVE_OK) {
            continue; /* its entity has been forgotten */
        }
        double value = varve_world_value(world, VARVE_ALL_METRICS, index);
        bool lost = isnan(value) || isnan(range->min); /* and NaN meets no budget */
        range->min = lost ? NAN : varve_min(range->min, value);
        range->max = lost ? NAN : varve_max(range->max, value);
    }
    const varve_value *command;
    for (size_t i = 0;
         (command = varve_run_command(run, i)) && subject->commands.count < MOST_COMMANDS; i++) {
        bench_command kept = {
            frame, varve_alloc_text(plan->memory, varve_value_text(varve_value_first(command))),
            varve_json_text(plan->memory, command, false)};
        if (!kept.name || !kept.json || !VARVE_PUSH(plan->memory, &subject->commands, kept)) {
            return false;
        }
    }
    return true;
}

static void note_times(bench_subject *subject, const varve_run *run, const repetition *turn) {
    const varve_world *world = varve_run_world(run);
    size_t frame = (size_t)varve_run_frame(run), length = (size_t)subject->frames + 1;
    for (size_t i = 0; i < subject->timers.count; i++) {
        double ms = varve_world_value(world, VARVE_ALL_TIMERS, i);
        double *least = &subject->timers.items[i].values[frame];
        turn->wall[i * length + frame] = ms;
        *least = turn->number == 0 ? ms : varve_min(*least, ms);
        bool counts = (frame == 0) == (i == BENCH_SETUP);
        turn->cpu[i] = (frame ? turn->cpu[i] : 0) +
                       (counts ? varve_world_value(world, VARVE_ALL_CPU_TIMERS, i) : 0);
    }
    if (subject->timers.count && frame > 0) {
        double wall = turn->wall[BENCH_FRAME * length + frame];
        double cpu = varve_world_value(world, VARVE_ALL_CPU_TIMERS, BENCH_FRAME);
        double *least = &subject->frame_cpu[frame];
        *least = turn->number == 0 ? cpu : varve_min(*least, cpu);
        subject->wall_ms += wall;
        subject->waited_ms += varve_max(wall - cpu, 0);
        subject->timed_runs = (size_t)turn->number + 1;
    }
}

static varve_status play(const measure_plan *plan, bench_subject *subject, varve_run *run,
                         const repetition *turn, varve_error *error) {
    const varve_bench_options *bench = &plan->bench;
    for (int32_t frame = 0; frame <= subject->frames; frame++) {
        if (bench->before_frame) {
            bench->before_frame(bench->user, run, turn->number);
        }
        VARVE_TRY(varve_run_step(run, error));
        if (turn->number >= 0) {
            note_times(subject, run, turn);
        }
        if (turn->number == 0 && !note_work(plan, subject, run)) {
            return no_memory(error);
        }
    }
    if (turn->number != 0) {
        return VARVE_OK;
    }
    varve_world *world = varve_run_world(run);
    subject->resident_mb = bench->resident_mb ? bench->resident_mb(bench->user) : 0;
    subject->allocated_mb =
        (double)varve_memory_peak(varve_world_context(world)->memory) / (1 << 20);
    if (!varve_run_passed(run) && plan->options.warn) {
        char warning[1024];
        snprintf(warning, sizeof warning,
                 "%s fails its expectations, so it may not do what it was written to",
                 subject->name);
        plan->options.warn(plan->options.user, warning);
    }
    return varve_world_hash(world, &subject->hash, NULL, error);
}

/* Sorts `values`, which start at frame 0. */
static void summarise(double *values, int32_t frames, bool setup, double stats[TIME_STATS]) {
    statistics_summarise(values + !setup, setup ? 1 : (size_t)frames, stats);
}

static varve_status repeat_once(const measure_plan *plan, bench_subject *subject,
                                const repetition *turn, varve_error *error) {
    varve_options options = plan->options;
    options.warn = turn->number == 0 ? options.warn : NULL;
    options.progress = NULL;
    varve_run *run;
    VARVE_TRY(varve_run_create(subject->scenario, &options, plan->frames, &run, error));
    varve_status status = play(plan, subject, run, turn, error);
    varve_run_destroy(run);
    for (size_t i = 0; status == VARVE_OK && turn->number >= 0 && i < subject->timers.count; i++) {
        double stats[TIME_STATS];
        summarise(turn->wall + i * ((size_t)subject->frames + 1), subject->frames, i == BENCH_SETUP,
                  stats);
        double frames = i == BENCH_SETUP || subject->frames == 0 ? 1 : subject->frames;
        measure_add_repetition(plan, subject, i, turn->number, stats, turn->cpu[i] / frames);
    }
    return status;
}

static void summarise_series(bench_series *series, int32_t frames, bool setup, double *scratch) {
    for (int32_t frame = 0; frame <= frames; frame++) {
        series->total += scratch[frame] = series->values[frame];
    }
    summarise(scratch, frames, setup, series->stats);
}

varve_status measure_subject(const measure_plan *plan, bench_subject *subject, varve_error *error) {
    size_t length = (size_t)subject->frames + 1;
    repetition turn = {
        .number = -(int64_t)plan->bench.warmups,
        .wall = varve_alloc(plan->memory, length, (subject->timers.count + 1) * sizeof(double)),
        .cpu = varve_alloc(plan->memory, subject->timers.count, sizeof(double))};
    if (!turn.wall || !turn.cpu) {
        return no_memory(error);
    }
    for (; turn.number < plan->bench.repeats; turn.number++) {
        VARVE_TRY(repeat_once(plan, subject, &turn, error));
    }
    for (size_t i = 0; i < subject->timers.count; i++) {
        summarise_series(&subject->timers.items[i], subject->frames, i == BENCH_SETUP, turn.wall);
    }
    for (size_t i = 0; i < subject->counters.count; i++) {
        summarise_series(&subject->counters.items[i], subject->frames, false, turn.wall);
    }
    varve_free(turn.wall);
    measure_add_summary(plan, subject);
    measure_add_hitches(plan, subject);
    return VARVE_OK;
}
