/* A map from hashes, which are never 0, to indices. All zeros is an empty one. */
#ifndef CORE_MAP_H
#define CORE_MAP_H

#include <varve/memory.h>

typedef struct core_slot {
    uint64_t key;
    size_t index;
} core_slot;

typedef struct core_map {
    core_slot *slots;
    size_t capacity, count;
} core_map;

#define CORE_ABSENT SIZE_MAX

size_t core_map_find(const core_map *map, uint64_t key);
bool core_map_put(varve_memory *memory, core_map *map, uint64_t key, size_t index);
void core_map_clear(core_map *map);

#endif
