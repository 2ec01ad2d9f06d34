/* A hash table from chunk keys to pointers. All zeros is an empty one. */
#ifndef TERRAIN_MAP_H
#define TERRAIN_MAP_H

#include <varve/subsystem.h>

typedef struct terrain_map_entry {
    uint32_t key;
    void *value; /* NULL where the entry is free */
} terrain_map_entry;

typedef struct terrain_map {
    terrain_map_entry *entries;
    size_t count, capacity;
} terrain_map;

void *terrain_map_find(const terrain_map *map, uint32_t key);

/* The key must not be there yet. False if memory ran out. */
bool terrain_map_add(varve_memory *memory, terrain_map *map, uint32_t key, void *value);

/* The key must be there. */
void terrain_map_remove(terrain_map *map, uint32_t key);

#endif
