/* Locks and threads. */
#ifndef PLATFORM_THREADS_H
#define PLATFORM_THREADS_H

#include <stdint.h>

#ifdef _WIN32
/* An SRWLOCK and a CONDITION_VARIABLE, without windows.h and its macros. */
typedef void *platform_mutex, *platform_condition, *platform_thread_handle;
#else
#include <pthread.h>
typedef pthread_mutex_t platform_mutex;
typedef pthread_cond_t platform_condition;
typedef pthread_t platform_thread_handle;
#endif

void platform_mutex_init(platform_mutex *mutex);
void platform_mutex_destroy(platform_mutex *mutex);
void platform_mutex_lock(platform_mutex *mutex);
void platform_mutex_unlock(platform_mutex *mutex);

void platform_condition_init(platform_condition *condition);
void platform_condition_destroy(platform_condition *condition);
void platform_condition_wait(platform_condition *condition, platform_mutex *locked);
void platform_condition_signal(platform_condition *condition);
void platform_condition_broadcast(platform_condition *condition);

/* Linux's default. macOS and Windows would give far less. */
enum { PLATFORM_STACK_BYTES = 8 << 20 };

/* It must stay where it is until it has been joined. */
typedef struct platform_thread {
    platform_thread_handle handle;
    void (*run)(void *data);
    void *data;
} platform_thread;

/* Returns 0, or an errno value. */
int platform_thread_start(platform_thread *thread, void (*run)(void *data), void *data);
void platform_thread_join(platform_thread *thread);

/* How many threads can run at once: the processors that this process may use, or fewer if it has a
 * quota of processor time. At least 1. */
uint32_t platform_usable_processors(void);

#endif
