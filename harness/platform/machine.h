/* The machine, the build, and this process's share of them. */
#ifndef HARNESS_PLATFORM_MACHINE_H
#define HARNESS_PLATFORM_MACHINE_H

#include <varve/base.h>

enum { OS_FACT_SIZE = 256, OS_MOST_CACHES = 16 };

typedef struct os_cache {
    char type[OS_FACT_SIZE];
    double level, bytes;
    int sharing; /* how many processors use it */
} os_cache;

/* What the system does not tell is empty or 0. */
typedef struct os_machine {
    char host[OS_FACT_SIZE], cpu[OS_FACT_SIZE], board[OS_FACT_SIZE];
    char governor[OS_FACT_SIZE]; /* the policy that sets the processor's speed */
    bool speed_varies;
    double mhz, max_mhz;
    long processors;
    os_cache caches[OS_MOST_CACHES];
    size_t cache_count;
    double loads[3]; /* over 1, 5 and 15 minutes */
    size_t load_count;
    const char *compiler;
    bool optimised;
} os_machine;

void os_describe_machine(os_machine *machine);

/* The part of that which each system does in its own way. */
void os_describe_system(os_machine *machine);

/* How many processors this process may use, within varve_default_threads(); at least 1. */
uint32_t os_usable_processors(void);
bool os_may_use_processor(size_t processor);

/* Keeps this process, and the threads and children that it starts later, to these. Sets errno. */
bool os_pin(const int32_t *processors, size_t count);

/* The most resident memory, in MiB, since the last reset. */
void os_reset_peak_memory(void);
double os_peak_memory_mb(void);

#endif
