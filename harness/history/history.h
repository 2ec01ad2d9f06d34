/* Benchmark results over commits: a line for each timer or counter on each machine, and the places
 * where its level shifted. */
#ifndef HARNESS_HISTORY_HISTORY_H
#define HARNESS_HISTORY_HISTORY_H

#include "statistics/shifts.h"

#include <varve/memory.h>
#include <varve/value.h>

/* One file of results. Texts that it lacks are "". */
typedef struct history_run {
    const char *file;
    const varve_value *results; /* as bench_load_results leaves them */
    const char *date, *commit, *label;
    size_t machine; /* in `machines` */
    size_t place;   /* along the axis, from 0: runs of one commit share one */
} history_run;

typedef struct history_line {
    const char *scenario, *name;
    bool counter; /* its total, or else a timer's mean in ms, in the quickest repetition */
    size_t machine;
    VARVE_LIST(size_t) runs; /* in `runs`, ascending */
    VARVE_LIST(double) values;
    VARVE_LIST(statistics_shift) shifts; /* `at` is an index of those two */
} history_line;

typedef struct history {
    VARVE_LIST(history_run) runs;      /* by their commit's first date, and then by date and file */
    VARVE_LIST(const char *) machines; /* as in "Apple M2, 8 processors, neon, 4 threads" */
    VARVE_LIST(history_line) lines;    /* by scenario, timers first, by name, and by machine */
    size_t place_count;
} history;

/* It borrows from the results. */
varve_status history_build(varve_memory *memory, const varve_value *const *results,
                           const char *const *files, size_t count, history *past,
                           varve_error *error);

/* A run's commit, shortened, and its label; or else its file. Returns `text`. */
enum { HISTORY_TITLE_SIZE = 256 };
const char *history_title(const history_run *run, char text[HISTORY_TITLE_SIZE]);

/* Which other results a shift may be at, or "" if there is no doubt. Returns `text`. */
enum { HISTORY_DOUBT_SIZE = 2 * HISTORY_TITLE_SIZE + 64 };
const char *history_doubt(const history *past, const history_line *line, statistics_shift shift,
                          char text[HISTORY_DOUBT_SIZE]);

/* A line for each shift, on stdout. */
void history_print_shifts(const history *past);

#endif
