/* Stands between a world and its host's solids, and writes down what they answer in a step. */
#ifndef HARNESS_TAP_H
#define HARNESS_TAP_H

#include <stdio.h>

#include "scenario/answers.h"

enum { TAP_CACHE_SLOTS = 1 << 15 };

typedef struct tap {
    varve_solids solids; /* for the world, with the tap as their `self` */
    varve_solids host;
    void *host_self;
    varve_memory *memory;
    FILE *file;
    int32_t frame;
    bool stepping;
    uint32_t part_count;
    /* Direct-mapped caches, to write again only what has changed or been displaced. */
    struct {
        uint64_t query, answer;
    } answers[TAP_CACHE_SLOTS];
    struct {
        uint64_t hash;
        uint32_t number;
    } parts[TAP_CACHE_SLOTS];
    uint64_t changes; /* so far; a part is written again after each */
} tap;

/* `self` must be zeroed. A failure to write shows in the file's error flag, and a lack of memory in
 * the pool's. */
void tap_open(tap *self, varve_memory *memory, const varve_solids *host, void *host_self,
              FILE *file);

void tap_change(tap *self, varve_change change);

#endif
