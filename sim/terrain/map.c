/* Open addressing with linear probing, at most half full. */
#include "terrain/map.h"

static size_t home_of(const terrain_map *map, uint32_t key) {
    return (size_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 36) & (map->capacity - 1);
}

/* The key's entry, or the free one that it would take. */
static size_t place_of(const terrain_map *map, uint32_t key) {
    size_t at = home_of(map, key);
    while (map->entries[at].value != NULL && map->entries[at].key != key) {
        at = (at + 1) & (map->capacity - 1);
    }
    return at;
}

void *terrain_map_find(const terrain_map *map, uint32_t key) {
    return map->count == 0 ? NULL : map->entries[place_of(map, key)].value;
}

static bool grow(varve_memory *memory, terrain_map *map) {
    terrain_map larger = {.count = map->count, .capacity = map->capacity ? map->capacity * 2 : 64};
    larger.entries = varve_alloc(memory, larger.capacity, sizeof *larger.entries);
    if (larger.entries == NULL) {
        return false;
    }
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->entries[i].value != NULL) {
            larger.entries[place_of(&larger, map->entries[i].key)] = map->entries[i];
        }
    }
    varve_free(map->entries);
    *map = larger;
    return true;
}

bool terrain_map_add(varve_memory *memory, terrain_map *map, uint32_t key, void *value) {
    if (map->count * 2 >= map->capacity && !grow(memory, map)) {
        return false;
    }
    map->entries[place_of(map, key)] = (terrain_map_entry){key, value};
    map->count++;
    return true;
}

/* Later entries move back into the gap, so that a long flight leaves no tombstones. */
void terrain_map_remove(terrain_map *map, uint32_t key) {
    size_t mask = map->capacity - 1, gap = place_of(map, key);
    for (size_t at = (gap + 1) & mask; map->entries[at].value != NULL; at = (at + 1) & mask) {
        if (((at - home_of(map, map->entries[at].key)) & mask) >= ((at - gap) & mask)) {
            map->entries[gap] = map->entries[at];
            gap = at;
        }
    }
    map->entries[gap].value = NULL;
    map->count--;
}
