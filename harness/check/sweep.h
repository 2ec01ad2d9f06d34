/* The results of a sweep, or of one shard of it, and the JSON file that holds them. Nothing in them
 * depends on the machine or on how the seeds were shared out. */
#ifndef HARNESS_SWEEP_H
#define HARNESS_SWEEP_H

#include "check/finding.h"

#include <varve/scenario.h>

#include <stdio.h>

/* A sweep with no grid is still written as version 1. The limit is on seeds times cells. */
enum { SWEEP_FORMAT = 2, SWEEP_MAX_SEEDS = 1000000 };

/* One --vary: an ID.KEY, and its values as they were written. */
typedef struct sweep_axis {
    const char *key;
    VARVE_LIST(const char *) values;
} sweep_axis;

typedef struct sweep_run {
    uint64_t seed;
    size_t cell; /* of the grid, which has one cell if nothing is varied */
    uint64_t hash;
    const double *values; /* each metric's last; NULL, with no hash, if the run did not finish */
    finding_kind failure;
    int32_t frame;
    const char *message;
    const char *file; /* the name of the scenario that reproduces the failure */
} sweep_run;

typedef struct sweep_results {
    const char *name;
    uint64_t scenario; /* a fingerprint of it and of the subsystems' behaviour versions */
    int32_t frames;
    int32_t chaos; /* commands added to each run */
    bool verify;
    uint64_t first_seed, last_seed;
    int32_t shard, shards; /* from 1 */
    VARVE_LIST(const char *) metrics;
    VARVE_LIST(sweep_axis) axes;
    VARVE_LIST(sweep_run) runs; /* by cell, and then by seed */
} sweep_results;

/* A shard takes every nth run, so that slow stretches are shared out evenly. */
size_t sweep_share(const sweep_results *results);
sweep_run sweep_run_at(const sweep_results *results, size_t index); /* its seed and cell */
size_t sweep_failures(const sweep_results *results);

/* An axis is read from ID.KEY=A,B,C. */
varve_status sweep_add_axis(varve_memory *memory, sweep_results *results, const char *text,
                            varve_error *error);
bool sweep_is_within_limit(const sweep_results *results);
size_t sweep_cell_count(const sweep_results *results);
const char *sweep_value(const sweep_results *results, size_t cell, size_t axis);
bool sweep_value_number(const char *value, double *number);
varve_status sweep_set_cell(varve_memory *memory, const sweep_results *results, size_t cell,
                            varve_scenario *scenario, varve_error *error);

/* The results cut down to the runs of one cell, of which `first` is the first. */
sweep_results sweep_cell_from(const sweep_results *results, size_t first);

/* Reads digits as a 64-bit number. Returns what follows them, or NULL. */
const char *sweep_parse_seed(const char *text, uint64_t *seed);

/* Over the runs that finished. Percentiles are values that occurred: the nearest by rank. */
enum { SWEEP_STATS = 7 };
extern const char *const sweep_stat_names[SWEEP_STATS];
bool sweep_spread(const sweep_results *results, size_t metric, double stats[SWEEP_STATS]);

void sweep_write(const sweep_results *results, varve_value *root);

/* The metrics that differ between seeds come first. */
varve_status sweep_write_csv(varve_memory *memory, const sweep_results *results, FILE *stream,
                             varve_error *error);

/* What `results` points to is from `memory`. */
varve_status sweep_read(varve_memory *memory, const varve_value *root, sweep_results *results,
                        varve_error *error);

/* Joins all the shards of one sweep, given in any order. `files` names them in errors. */
varve_status sweep_merge(varve_memory *memory, const sweep_results *shards, char *const *files,
                         size_t count, sweep_results *whole, varve_error *error);

#endif
