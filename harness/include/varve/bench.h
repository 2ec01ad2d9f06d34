/* libvarve-scenario: benchmarks in memory, for a machine that cannot run the varve program. Nothing
 * here touches a file or starts a process. */
#ifndef VARVE_BENCH_H
#define VARVE_BENCH_H

#include <varve/scenario.h>

/* Zero it, set `size`, and then what you need. */
typedef struct varve_bench_options {
    uint32_t size;
    uint32_t repeats; /* 0: three, or one if there is no clock */
    uint32_t warmups; /* runs before those, of which nothing is kept */
    bool brief;       /* leaves each frame's times out */
    const char *cpu;  /* the machine's name, in which a target's `cpu` is looked for */

    void *user;
    /* Before each step: the place to wait for the display, or to feed a watchdog. `repeat` counts
     * from 0, and is negative in a warm-up. */
    void (*before_frame)(void *user, const varve_run *run, int64_t repeat);
    /* The process's peak of memory in MiB, asked at the end of repeat 0. */
    double (*resident_mb)(void *user);
} varve_bench_options;

/* Measures scenarios as `varve bench` does, and makes the tree that its --out writes, which the
 * caller destroys. Times come from the `clock` of `options`; with none, only work is counted. The
 * tree's `context` may be given a `label`, a `commit` or a `host_name` afterwards. */
VARVE_API varve_status varve_bench(varve_scenario *const *scenarios, size_t count,
                                   const varve_options *options, const varve_bench_options *bench,
                                   varve_value **results, varve_error *error);

#endif
