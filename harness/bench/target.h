/* A target: a machine, and what it may spend. */
#ifndef HARNESS_TARGET_H
#define HARNESS_TARGET_H

#include "statistics/statistics.h"

#include <varve/table.h>

/* A limit that is left out is this. */
#define TARGET_NO_LIMIT 1e308

typedef struct target_budget {
    const char *scenario;
    const char *timer, *counter, *metric;
    int32_t stat;
    double max_ms, max, min, memory_mb;
    const char *description;
} target_budget;

typedef struct target_keys {
    const char *schema;
    int32_t version;
    const char *name, *description, *cpu;
    int32_t threads;
    int32_t kernel;
    VARVE_LIST(int32_t) cores;
    int32_t warmup;
    VARVE_LIST(target_budget) budgets;
} target_keys;

extern const varve_table target_table;

typedef struct bench_target {
    target_keys keys;
    const char *file;
    varve_value *document; /* for the positions of errors; the caller destroys it */
} bench_target;

/* The names of the targets that are built in, ending in NULL. */
extern const char *const target_shipped[];

/* `name` is one of those, or a file. */
varve_status target_load(varve_memory *memory, const char *name, bench_target *target,
                         varve_error *error);

#endif
