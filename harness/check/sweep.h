/* The results of a sweep, or of one shard of it, and the JSON file that holds them. Nothing in them
 * depends on the machine or on how the seeds were shared out. */
#ifndef HARNESS_SWEEP_H
#define HARNESS_SWEEP_H

#include "check/finding.h"

#include <stdio.h>

enum { SWEEP_FORMAT = 1, SWEEP_MAX_SEEDS = 1000000 };

typedef struct sweep_run {
    uint64_t seed;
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
    VARVE_LIST(sweep_run) runs; /* by seed */
} sweep_results;

/* A shard takes every nth seed, so that slow stretches of seeds are shared out evenly. */
size_t sweep_share(const sweep_results *results);
uint64_t sweep_seed(const sweep_results *results, size_t index);
size_t sweep_failures(const sweep_results *results);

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
