/* What changes a hash map. */
#include "containers/hash_map.h"

#include <assert.h>
#include <string.h>

bool hash_map_reserve(varve_memory *memory, hash_map *map, size_t count) {
    if (count <= map->capacity / 2) {
        return true;
    }
    hash_map larger = {.count = map->count, .capacity = 32};
    while (larger.capacity / 2 < count && larger.capacity <= SIZE_MAX / 2) {
        larger.capacity *= 2;
    }
    larger.allocated = larger.capacity;
    larger.slots = varve_alloc(memory, larger.capacity, sizeof *larger.slots);
    if (larger.slots == NULL) {
        return false;
    }
    for (size_t i = 0; i < map->capacity; i++) {
        if (map->slots[i].value != 0) {
            *hash_map_probe(&larger, map->slots[i].key) = map->slots[i];
        }
    }
    varve_free(map->slots);
    *map = larger;
    return true;
}

static bool put(varve_memory *memory, hash_map *map, hash_map_slot entry) {
    assert(entry.value != 0);
    hash_map_slot *slot = map->capacity ? hash_map_probe(map, entry.key) : NULL;
    bool adds = slot == NULL || slot->value == 0;
    if (slot == NULL || (adds && map->count == map->capacity / 2)) {
        if (!hash_map_reserve(memory, map, map->count + 1)) {
            return false;
        }
        slot = hash_map_probe(map, entry.key);
    }
    map->count += adds;
    *slot = entry;
    return true;
}

bool hash_map_put(varve_memory *memory, hash_map *map, uint64_t key, size_t index) {
    return put(memory, map, (hash_map_slot){key, index + 1});
}

bool hash_map_put_pointer(varve_memory *memory, hash_map *map, uint64_t key, void *pointer) {
    return put(memory, map, (hash_map_slot){key, (uintptr_t)pointer});
}

/* Backward-shift deletion (Knuth 6.4, algorithm R), which leaves no tombstones. */
void hash_map_remove(hash_map *map, uint64_t key) {
    const hash_map_slot *slot = map->count ? hash_map_probe(map, key) : NULL;
    if (slot == NULL || slot->value == 0) {
        return;
    }
    size_t mask = map->capacity - 1, gap = (size_t)(slot - map->slots);
    for (size_t at = (gap + 1) & mask; map->slots[at].value != 0; at = (at + 1) & mask) {
        size_t from_home = (at - hash_map_home(map, map->slots[at].key)) & mask;
        if (from_home >= ((at - gap) & mask)) {
            map->slots[gap] = map->slots[at];
            gap = at;
        }
    }
    map->slots[gap].value = 0;
    map->count--;
}

void hash_map_clear(hash_map *map) {
    if (map->count) {
        memset(map->slots, 0, map->capacity * sizeof *map->slots);
    }
    map->count = 0;
}

void hash_map_restart(hash_map *map, size_t count) {
    hash_map_clear(map);
    map->capacity = map->allocated;
    while (map->capacity > 32 && map->capacity / 4 >= count) {
        map->capacity /= 2;
    }
}

void hash_map_free(hash_map *map) {
    varve_free(map->slots);
    *map = (hash_map){0};
}
