/* Runs work in child processes, side by side, so that a crash or a hang is a result like any other.
 * A world's threads do not survive a fork: the caller must never have stepped a world.
 *
 * On Windows a child runs the command again, as far as its first jobs_run. So a command has no
 * effects before that, gives one `user` to all its plans, and puts in `notes` whatever its children
 * read that has changed since. */
#ifndef HARNESS_JOBS_H
#define HARNESS_JOBS_H

#include "check/finding.h"

#include <stdio.h>

/* How a child shows its parent that it is alive, and where. Both calls take NULL. */
typedef struct job_pulse job_pulse;
void job_beat(job_pulse *pulse, int32_t frame);
void job_stage(job_pulse *pulse, const char *stage);

/* A copy of the plan's notes. */
const void *job_notes(const job_pulse *pulse);

typedef struct job_result {
    finding death; /* a crash, a hang or none */
    double seconds;
    /* What the child wrote, aligned for any type and followed by a zero. Trust it only if the child
     * did not die. */
    const void *bytes;
    size_t size;
} job_result;

/* For a child that starts by writing a finding: that, or else its death. */
static inline const finding *job_finding(const job_result *result) {
    return result->death.kind != FINDING_NONE ? &result->death : result->bytes;
}

/* In the child. It must write something to `out`. */
typedef void job_work(void *user, size_t index, job_pulse *pulse, FILE *out);

typedef struct job_plan {
    size_t count;
    uint32_t width; /* how many at once */
    double timeout; /* the seconds of processor time, or of idleness, allowed between two beats */
    void *user;
    job_work *work;
    /* In the parent, in the order of the indices. A failure ends the remaining jobs. */
    varve_status (*done)(void *user, size_t index, const job_result *result, varve_error *error);
    const void *notes; /* plain bytes, with no pointers */
    size_t notes_size;
} job_plan;

varve_status jobs_run(const job_plan *plan, varve_error *error);

/* Shares the processors out among `count` jobs. Either of `width` and `threads` may be 0, to be
 * chosen. */
void jobs_share(size_t count, uint32_t *width, uint32_t *threads);

#endif
