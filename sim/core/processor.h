/* The floating-point mode, which a host may have changed on any thread. */
#ifndef CORE_PROCESSOR_H
#define CORE_PROCESSOR_H

#include <stdint.h>

/* Sets round to nearest, with no flushing to zero and no traps. Returns the mode to go back to. */
uint64_t core_float_enter(void);
void core_float_leave(uint64_t mode);

#endif
