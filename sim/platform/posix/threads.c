/* Locks and threads, on POSIX. */
#include "platform/threads.h"

#include "platform/posix/processors.h"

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

void platform_condition_signal(platform_condition *condition) {
    pthread_cond_signal(condition);
}

void platform_condition_broadcast(platform_condition *condition) {
    pthread_cond_broadcast(condition);
}

static void *enter_thread(void *data) {
    const platform_thread *thread = data;
    processors_leave_openmp_place();
    thread->run(thread->data);
    return NULL;
}

int platform_thread_start(platform_thread *thread, void (*run)(void *data), void *data) {
    thread->run = run;
    thread->data = data;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, PLATFORM_STACK_BYTES);
    int failure = pthread_create(&thread->handle, &attributes, enter_thread, thread);
    pthread_attr_destroy(&attributes);
    return failure;
}

void platform_thread_join(platform_thread *thread) {
    pthread_join(thread->handle, NULL);
}
