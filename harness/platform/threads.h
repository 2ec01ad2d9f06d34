/* The program's own threads. A world's are the library's business. */
#ifndef HARNESS_PLATFORM_THREADS_H
#define HARNESS_PLATFORM_THREADS_H

#include <stdbool.h>
#include <stddef.h>

/* Calls `work` once for each index, in any order, and on several threads if `threaded`. */
void os_parallel_for(size_t count, bool threaded, void (*work)(void *user, size_t index),
                     void *user);

/* Keeps idle threads from spinning for long. It may start the program again with `argv`, so it
 * comes before anything that has an effect. */
void os_bound_spinning(char **argv);

#endif
