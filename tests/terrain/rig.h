/* What the terrain's tests share: a plain map of blocks, and a way in to the subsystem's state. */
#ifndef TESTS_TERRAIN_RIG_H
#define TESTS_TERRAIN_RIG_H

#include "support.h"
#include "terrain/state.h"

/* Blocks as [z][y][x]. Beyond its box all is air. */
typedef struct rig_map {
    ibox box;
    uint16_t *blocks;
} rig_map;

/* A copy of a probe's array. Free its `blocks`. */
rig_map rig_read(const varve_run *run, const char *probe);

uint16_t *rig_cell(const rig_map *map, varve_ivec3 at);
uint16_t rig_block(const rig_map *map, varve_ivec3 at);

/* Queues terrain.fill. */
void rig_fill(varve_run *run, ibox box, int type);

void rig_step(varve_run *run);
terrain_state *rig_state(const varve_run *run);

/* The next number of a stream, from `low` to `high`; and the same for each axis of a box. */
int32_t rig_random(uint64_t *stream, int32_t low, int32_t high);
varve_ivec3 rig_place(uint64_t *stream, ibox box);

#endif
