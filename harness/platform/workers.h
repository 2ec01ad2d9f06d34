/* Copies of this process that each do one piece of work, and may crash or hang doing it. Each has a
 * slot, a stream to its parent and a little memory that both can see. None outlives the parent.
 *
 * Where there is no fork, a copy is made by running the same command line again, in silence, as far
 * as its first call of os_worker_take_over. What has changed since must be in its orders. */
#ifndef HARNESS_PLATFORM_WORKERS_H
#define HARNESS_PLATFORM_WORKERS_H

#include "platform/process.h"

#include <varve/memory.h>

typedef struct os_workers os_workers;

/* NULL if memory has run out. Every slot must be free before they are destroyed. */
os_workers *os_workers_create(varve_memory *memory, size_t slots, size_t shared_size);
void os_workers_destroy(os_workers *workers);

/* A slot's `shared_size` bytes, which start as zeros and outlast its workers. */
void *os_worker_shared(const os_workers *workers, size_t slot);

typedef void os_work(void *user, const void *orders, void *shared, FILE *out);

/* Call it before starting any worker. In a copy that is being made, it does the work and exits. */
void os_worker_take_over(os_work *work, void *user);

/* The slot must be free. `orders` are `size` plain bytes. */
varve_status os_worker_start(os_workers *workers, size_t slot, os_work *work, void *user,
                             const void *orders, size_t size, varve_error *error);
bool os_worker_is_busy(const os_workers *workers, size_t slot);

/* Waits until some worker has news, which is more bytes or their end, or until the time is up. */
void os_workers_wait(os_workers *workers, int ms);
bool os_worker_has_news(const os_workers *workers, size_t slot);

/* Takes some of what a worker with news has written. False once there will be no more. */
bool os_worker_read(os_workers *workers, size_t slot, void *bytes, size_t capacity, size_t *size);

/* The processor time that it has used, or 0 if that is gone with it. */
double os_worker_seconds(const os_workers *workers, size_t slot);

void os_worker_kill(os_workers *workers, size_t slot);

/* Waits for the worker to end, and frees its slot. */
os_ending os_worker_reap(os_workers *workers, size_t slot);

#endif
