/* A team of threads for fork-join loops, of which a frame may run hundreds. */
#ifndef PLATFORM_TEAM_H
#define PLATFORM_TEAM_H

#include <varve/memory.h>

typedef struct team team;
typedef void team_job(void *data, uint32_t index);

/* `size` counts the caller. No thread starts until a job needs it. NULL if memory has run out. */
team *team_create(varve_memory *memory, uint32_t size);

/* Ends the threads. Takes NULL. */
void team_destroy(team *self);

/* Runs job(data, index) for each index below `count`, which is from 1 to the team's size, and
 * returns when all are done. Jobs must not wait for one another: the caller runs those that no
 * other thread has taken, and all of them if it is in a job itself. */
void team_run(team *self, uint32_t count, team_job *job, void *data);

#endif
