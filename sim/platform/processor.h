/* The floating-point mode, which a host may have changed on any thread. */
#ifndef PLATFORM_PROCESSOR_H
#define PLATFORM_PROCESSOR_H

#include <stdint.h>

/* Sets round to nearest, with no flushing to zero and no traps. Returns the mode to go back to. */
uint64_t platform_float_enter(void);
void platform_float_leave(uint64_t mode);

#endif
