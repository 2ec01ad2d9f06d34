/* Finds the frames that stand out in every repeat, with the phase, the work and the commands that
 * explain them. */
#include "measure/measure.h"

#include <string.h>

enum { MOST_HITCHES = 3 };

/* A hitch takes twice the median, and at least this much longer. */
static const double least_excess_ms = 0.05;

static double excess(const bench_series *series, int32_t frame) {
    return series->values[frame] - series->stats[STAT_P50];
}

/* The share of the time with no thread running that makes a machine busy, and the least of it. */
static const double busy_share = 0.05, least_busy_ms = 1;

/* How long a frame had no thread running, even at its quickest. */
static double least_wait(const bench_subject *subject, int32_t frame) {
    return varve_max(subject->timers.items[BENCH_FRAME].values[frame] - subject->frame_cpu[frame],
                     0);
}

/* A wait that comes back in every run, as for a disk, may be the scenario's own. */
double bench_lost_ms(const bench_subject *subject) {
    double lost = subject->waited_ms;
    for (int32_t frame = 1; frame <= subject->frames && subject->timed_runs > 1; frame++) {
        lost -= least_wait(subject, frame) * (double)subject->timed_runs;
    }
    return lost;
}

bool bench_was_busy(const bench_subject *subject) {
    return bench_lost_ms(subject) > varve_max(busy_share * subject->wall_ms, least_busy_ms);
}

static bool has_waited(const bench_subject *subject, int32_t frame) {
    return least_wait(subject, frame) >
           varve_max(0.25 * subject->timers.items[BENCH_FRAME].values[frame], least_excess_ms);
}

bool bench_was_disturbed(const bench_subject *subject) {
    bool waited = false;
    for (int32_t frame = 1; frame <= subject->frames && subject->timed_runs > 0; frame++) {
        waited = waited || has_waited(subject, frame);
    }
    return waited && bench_was_busy(subject);
}

/* On a busy machine a frame may be held up in every run by chance. It then counts only if it would
 * be a hitch by its processor time alone. */
static bool is_hitch(const bench_subject *subject, int32_t frame, bool busy) {
    const bench_series *whole = &subject->timers.items[BENCH_FRAME];
    double least = varve_max(whole->stats[STAT_P50], least_excess_ms);
    return excess(whole, frame) - (busy ? least_wait(subject, frame) : 0) >= least;
}

/* The subsystem that gained the most, or its phase if that explains half of the gain. */
static const bench_series *culprit_of(const bench_subject *subject, int32_t frame) {
    const bench_series *subsystem = NULL, *phase = NULL;
    for (size_t i = BENCH_FRAME + 1; i < subject->timers.count; i++) {
        const bench_series *timer = &subject->timers.items[i];
        const bench_series **worst = strchr(timer->name, '.') ? &phase : &subsystem;
        *worst = *worst && excess(*worst, frame) >= excess(timer, frame) ? *worst : timer;
    }
    if (phase && 2 * excess(phase, frame) >= excess(subsystem, frame)) {
        return phase;
    }
    return subsystem ? subsystem : &subject->timers.items[BENCH_FRAME];
}

static void add_causes(const bench_subject *subject, int32_t frame, varve_value *row) {
    varve_value *counters = varve_set_kind(row, "counters", VARVE_OBJECT);
    for (size_t i = 0; i < subject->counters.count; i++) {
        const bench_series *counter = &subject->counters.items[i];
        if (counter->values[frame] > 1.5 * counter->stats[STAT_P50]) {
            varve_set_number(varve_value_append(counters, counter->name), "",
                             counter->values[frame]);
        }
    }
    varve_value *commands = varve_set_kind(row, "commands", VARVE_SEQUENCE);
    for (size_t i = 0; i < subject->commands.count; i++) {
        const bench_command *command = &subject->commands.items[i];
        if (command->frame == frame) {
            varve_set_text(commands, "[]", command->name);
        }
    }
}

void measure_add_hitches(const measure_plan *plan, const bench_subject *subject) {
    bool busy = bench_was_busy(subject);
    if (subject->timers.count == 0 || plan->bench.repeats < 2) {
        return;
    }
    const bench_series *whole = &subject->timers.items[BENCH_FRAME];
    double median = whole->stats[STAT_P50], ceiling = INFINITY;
    for (int rank = 0; rank < MOST_HITCHES; rank++) {
        int32_t worst = 0;
        for (int32_t frame = 1; frame <= subject->frames; frame++) {
            double ms = whole->values[frame];
            if (ms < ceiling && is_hitch(subject, frame, busy) &&
                (worst == 0 || ms > whole->values[worst])) {
                worst = frame;
            }
        }
        if (worst == 0) {
            return;
        }
        ceiling = whole->values[worst];
        const bench_series *culprit = culprit_of(subject, worst);
        varve_value *row = measure_add_row(plan->results, "hitches", subject);
        varve_set_number(row, "frame", worst);
        varve_set_number(row, "ms", ceiling);
        varve_set_number(row, "median_ms", median);
        varve_set_text(row, "phase", culprit->name);
        varve_set_number(row, "phase_excess_ms", excess(culprit, worst));
        add_causes(subject, worst, row);
    }
}
