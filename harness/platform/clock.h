/* Clocks. */
#ifndef HARNESS_PLATFORM_CLOCK_H
#define HARNESS_PLATFORM_CLOCK_H

#include <stdint.h>

/* Since some moment in the past; it never runs backwards. */
uint64_t os_wall_ns(void);

static inline double os_seconds(void) {
    return (double)os_wall_ns() * 1e-9;
}

/* The processor time of all this process's threads. It may cost a system call. */
uint64_t os_processor_ns(void);

/* An interrupt may cut it short. */
void os_sleep_ms(uint32_t ms);

#endif
