/* Clocks, on POSIX. */
#include "platform/clock.h"

#include <time.h>

static uint64_t nanoseconds(clockid_t clock) {
    struct timespec time = {0};
    clock_gettime(clock, &time);
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_nsec;
}

uint64_t os_wall_ns(void) {
    return nanoseconds(CLOCK_MONOTONIC);
}

uint64_t os_processor_ns(void) {
    return nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
}

void os_sleep_ms(uint32_t ms) {
    nanosleep(&(struct timespec){.tv_sec = ms / 1000, .tv_nsec = ms % 1000 * 1000000L}, NULL);
}
