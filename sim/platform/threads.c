/* Threads by POSIX, and teams by OpenMP. */
#include "platform/threads.h"

#include <assert.h>
#include <omp.h>

void platform_mutex_init(platform_mutex *mutex) {
    pthread_mutex_init(mutex, NULL);
}

void platform_mutex_destroy(platform_mutex *mutex) {
    pthread_mutex_destroy(mutex);
}

void platform_mutex_lock(platform_mutex *mutex) {
    pthread_mutex_lock(mutex);
}

void platform_mutex_unlock(platform_mutex *mutex) {
    pthread_mutex_unlock(mutex);
}

void platform_condition_init(platform_condition *condition) {
    pthread_cond_init(condition, NULL);
}

void platform_condition_destroy(platform_condition *condition) {
    pthread_cond_destroy(condition);
}

void platform_condition_wait(platform_condition *condition, platform_mutex *locked) {
    pthread_cond_wait(condition, locked);
}

void platform_condition_broadcast(platform_condition *condition) {
    pthread_cond_broadcast(condition);
}

static void *enter_thread(void *data) {
    const platform_thread *thread = data;
    thread->run(thread->data);
    return NULL;
}

int platform_thread_start(platform_thread *thread, void (*run)(void *data), void *data) {
    thread->run = run;
    thread->data = data;
    return pthread_create(&thread->handle, NULL, enter_thread, thread);
}

void platform_thread_join(platform_thread *thread) {
    pthread_join(thread->handle, NULL);
}

uint32_t platform_default_team_size(void) {
    return (uint32_t)omp_get_max_threads();
}

void platform_run_team(uint32_t team_size, uint32_t count, void (*job)(void *data, uint32_t index),
                       void *data) {
    assert(count <= team_size);
    /* A team of one size throughout: libgomp ends the threads that a smaller one leaves out. */
#pragma omp parallel for schedule(static, 1) num_threads(team_size)
    for (uint32_t index = 0; index < count; index++) {
        job(data, index);
    }
}
