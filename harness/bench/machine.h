/* The machine that a benchmark runs on. */
#ifndef HARNESS_MACHINE_H
#define HARNESS_MACHINE_H

#include "bench/target.h"

/* Sets the keys of Google Benchmark's `context` that describe the machine and the build. */
void machine_describe(varve_value *context);

/* Whether the described processor's name or device-tree model has `cpu` in it. */
bool machine_matches(const varve_value *context, const char *cpu);

/* Keeps this process, and the threads and children that it starts later, to the target's cores. */
varve_status machine_pin(const target_keys *target, varve_error *error);

/* A varve_options clock. Use it from one thread. */
void machine_clock(void *user, uint64_t *wall, uint64_t *cpu);

#endif
