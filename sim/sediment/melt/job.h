/* The tuned melt's unit of work: every lamp on one block. Jobs share no memory that they write. */
#ifndef SEDIMENT_MELT_JOB_H
#define SEDIMENT_MELT_JOB_H

#include "sediment/melt/beam.h"

typedef struct sediment_job {
    sediment_chunk *chunk;
    uint32_t block;
    bool needs_world; /* some of its patches are still to be shaded by the world's solids */
    uint32_t rays;

    sediment_rows melting; /* filled and lit */
    uint32_t melting_count;
    size_t first_change; /* where they go in the chunk's list */

    uint32_t fill_lost;
    uint32_t emptied;
} sediment_job;

typedef VARVE_LIST(sediment_job) sediment_jobs;

/* Brings a chunk's sights up to date, and adds a job for each block that may be lit, in order. */
varve_status sediment_plan_jobs(const sediment_state *state, sediment_chunk *chunk,
                                sediment_jobs *jobs);

/* Finds what is lit. Any thread may do this, unless it leaves `needs_world` set: then the thread
 * that steps the world must finish it with the next. */
void sediment_light_job(const sediment_kernel *kernel, sediment_job *job, sediment_rays *rays);
void sediment_shade_job(varve_context *context, sediment_job *job);

/* Takes the fill, once every job of every chunk has been lit. */
void sediment_drain_job(const sediment_kernel *kernel, sediment_job *job, sediment_rays *scratch);

#endif
