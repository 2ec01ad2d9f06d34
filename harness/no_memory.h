/* The error for an allocation that failed. */
#ifndef HARNESS_NO_MEMORY_H
#define HARNESS_NO_MEMORY_H

#include <varve/base.h>

/* The status is spelt out, so that the compiler knows that it is not VARVE_OK. */
static inline varve_status no_memory(varve_error *error) {
    varve_error_set(error, VARVE_NO_MEMORY, "out of memory");
    return VARVE_NO_MEMORY;
}

#endif
