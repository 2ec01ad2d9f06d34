/* The tuned melt's unit of work: every lamp on one block. Jobs share no memory that they write. */
#ifndef SEDIMENT_MELT_JOB_H
#define SEDIMENT_MELT_JOB_H

#include "sediment/melt/beam.h"

typedef struct sediment_job {
    sediment_chunk *chunk;
    uint32_t block;
    bool unanswered; /* varve_try_cast left some of its rays to the stepping thread */
    bool failed;     /* for want of memory */
    uint32_t rays;

    VARVE_LIST(sediment_loss) losses; /* of the voxels that are filled and lit, in order */
    size_t first_change;              /* where they go in the chunk's list */

    uint32_t fill_lost;
    uint32_t emptied;
} sediment_job;

/* Jobs past `used` are kept for the memory of their lists. */
typedef struct sediment_jobs {
    VARVE_LIST(sediment_job) list;
    size_t used;
} sediment_jobs;

typedef struct sediment_worker {
    varve_memory *memory;
    const sediment_kernel *kernel;
    sediment_world world;
    sediment_rays rays;
    sediment_tally tally;
} sediment_worker;

/* Brings a chunk's sights up to date, and adds a job for each block that may be lit, in order. */
varve_status sediment_plan_jobs(const sediment_state *state, sediment_chunk *chunk,
                                sediment_jobs *jobs);

/* Lists a job's losses. Any thread may do this, but if the job is left `unanswered` the thread that
 * steps the world must then finish it with the next. */
void sediment_light_job(sediment_worker *worker, sediment_job *job);
void sediment_list_losses(sediment_worker *worker, sediment_job *job);

/* Takes the fill, once every job of every chunk has been lit. */
void sediment_drain_job(sediment_worker *worker, sediment_job *job);

#endif
