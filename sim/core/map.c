/* Open addressing, at most half full. */
#include "core/map.h"

#include <string.h>

static core_slot *slot_for(const core_map *map, uint64_t key) {
    size_t at = key & (map->capacity - 1);
    while (map->slots[at].key != 0 && map->slots[at].key != key) {
        at = (at + 1) & (map->capacity - 1);
    }
    return &map->slots[at];
}

size_t core_map_find(const core_map *map, uint64_t key) {
    const core_slot *slot = map->count ? slot_for(map, key) : NULL;
    return slot && slot->key ? slot->index : CORE_ABSENT;
}

static bool grow(varve_memory *memory, core_map *map) {
    core_map larger = {.capacity = map->capacity ? 2 * map->capacity : 32, .count = map->count};
    larger.slots = varve_alloc(memory, larger.capacity, sizeof *larger.slots);
    if (larger.slots == NULL) {
        return false;
    }
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->slots[i].key) {
            *slot_for(&larger, map->slots[i].key) = map->slots[i];
        }
    }
    varve_free(map->slots);
    *map = larger;
    return true;
}

bool core_map_put(varve_memory *memory, core_map *map, uint64_t key, size_t index) {
    if (2 * map->count >= map->capacity && !grow(memory, map)) {
        return false;
    }
    core_slot *slot = slot_for(map, key);
    map->count += slot->key == 0;
    *slot = (core_slot){key, index};
    return true;
}

void core_map_clear(core_map *map) {
    if (map->count) {
        memset(map->slots, 0, map->capacity * sizeof *map->slots);
    }
    map->count = 0;
}
