/* Locks and threads, on Windows. */
#include "platform/threads.h"

#include "platform/bits.h"

#include <errno.h>
#include <process.h>
#include <windows.h>

_Static_assert(sizeof(platform_mutex) == sizeof(SRWLOCK), "a mutex holds an SRWLOCK");
_Static_assert(sizeof(platform_condition) == sizeof(CONDITION_VARIABLE), "and so for a condition");

void platform_mutex_init(platform_mutex *mutex) {
    InitializeSRWLock((SRWLOCK *)mutex);
}

void platform_mutex_destroy(platform_mutex *mutex) {
    (void)mutex;
}

void platform_mutex_lock(platform_mutex *mutex) {
    AcquireSRWLockExclusive((SRWLOCK *)mutex);
}

void platform_mutex_unlock(platform_mutex *mutex) {
    ReleaseSRWLockExclusive((SRWLOCK *)mutex);
}

void platform_condition_init(platform_condition *condition) {
    InitializeConditionVariable((CONDITION_VARIABLE *)condition);
}

void platform_condition_destroy(platform_condition *condition) {
    (void)condition;
}

void platform_condition_wait(platform_condition *condition, platform_mutex *locked) {
    SleepConditionVariableSRW((CONDITION_VARIABLE *)condition, (SRWLOCK *)locked, INFINITE, 0);
}

void platform_condition_signal(platform_condition *condition) {
    WakeConditionVariable((CONDITION_VARIABLE *)condition);
}

void platform_condition_broadcast(platform_condition *condition) {
    WakeAllConditionVariable((CONDITION_VARIABLE *)condition);
}

static unsigned __stdcall enter_thread(void *data) {
    const platform_thread *thread = data;
    thread->run(thread->data);
    return 0;
}

int platform_thread_start(platform_thread *thread, void (*run)(void *data), void *data) {
    thread->run = run;
    thread->data = data;
    thread->handle = (HANDLE)_beginthreadex(NULL, PLATFORM_STACK_BYTES, enter_thread, thread,
                                            STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return thread->handle ? 0 : errno;
}

void platform_thread_join(platform_thread *thread) {
    WaitForSingleObject(thread->handle, INFINITE);
    CloseHandle(thread->handle);
}

/* The mask is 0 for a process that spans several groups of 64 processors. */
uint32_t platform_usable_processors(void) {
    DWORD_PTR allowed = 0, all = 0;
    GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
    return allowed ? (uint32_t)bits_count64(allowed)
                   : GetActiveProcessorCount(ALL_PROCESSOR_GROUPS);
}
