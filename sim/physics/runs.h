/* A parallel loop for the passes of a step, which go over the same data one after another. */
#ifndef PHYSICS_RUNS_H
#define PHYSICS_RUNS_H

#include <varve/subsystem.h>

/* As varve_parallel, but each worker starts on its own run of the indices, and only then helps with
 * the others'. So it mostly meets what it left in its cache in the last pass, and in order. */
void physics_parallel_runs(varve_context *context, size_t count, varve_task *task, void *user);

#endif
