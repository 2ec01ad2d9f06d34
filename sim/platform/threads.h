/* Locks, threads, and the team of threads that runs parallel loops. */
#ifndef PLATFORM_THREADS_H
#define PLATFORM_THREADS_H

#include <pthread.h>
#include <stdint.h>

typedef pthread_mutex_t platform_mutex;
typedef pthread_cond_t platform_condition;

void platform_mutex_init(platform_mutex *mutex);
void platform_mutex_destroy(platform_mutex *mutex);
void platform_mutex_lock(platform_mutex *mutex);
void platform_mutex_unlock(platform_mutex *mutex);

void platform_condition_init(platform_condition *condition);
void platform_condition_destroy(platform_condition *condition);
void platform_condition_wait(platform_condition *condition, platform_mutex *locked);
void platform_condition_broadcast(platform_condition *condition);

/* It must stay where it is until it has been joined. */
typedef struct platform_thread {
    pthread_t handle;
    void (*run)(void *data);
    void *data;
} platform_thread;

/* Returns 0, or an errno value. */
int platform_thread_start(platform_thread *thread, void (*run)(void *data), void *data);
void platform_thread_join(platform_thread *thread);

/* How many threads a team has unless the host says otherwise. */
uint32_t platform_default_team_size(void);

/* Runs job(data, index) for each index below `count`, each on its own thread of a team of
 * `team_size`, and returns when all are done. */
void platform_run_team(uint32_t team_size, uint32_t count, void (*job)(void *data, uint32_t index),
                       void *data);

#endif
