/* A hash map from 64-bit keys to indices, or to pointers: open addressing with linear probing, at
 * most half full. All zeros is an empty one. The order of its slots must never reach a result.
 *
 * For a wider key, such as a point, look up its hash and compare the item that is found. If that is
 * another's, go on with hash_map_next_key. */
#ifndef CONTAINERS_HASH_MAP_H
#define CONTAINERS_HASH_MAP_H

#include <varve/memory.h>

typedef struct hash_map_slot {
    uint64_t key;
    uintptr_t value; /* a pointer, or an index + 1; 0 where the slot is free */
} hash_map_slot;

typedef struct hash_map {
    hash_map_slot *slots;
    size_t count;
    size_t capacity;  /* a power of two */
    size_t allocated; /* more than that only after hash_map_restart */
} hash_map;

#define HASH_MAP_ABSENT SIZE_MAX

/* Fibonacci hashing (Knuth 6.4), after folding the high half in, so that keys need not be mixed. */
static inline size_t hash_map_home(const hash_map *map, uint64_t key) {
    uint64_t folded = key ^ (key >> 32) * UINT64_C(0x85ebca6b);
    return (size_t)(folded * UINT64_C(0x9e3779b97f4a7c15) >> 32) & (map->capacity - 1);
}

/* The key's slot, or the free one that it would take. The map must have slots. */
static inline hash_map_slot *hash_map_probe(const hash_map *map, uint64_t key) {
    size_t at = hash_map_home(map, key);
    while (map->slots[at].value != 0 && map->slots[at].key != key) {
        at = (at + 1) & (map->capacity - 1);
    }
    return &map->slots[at];
}

/* The key's index, or HASH_MAP_ABSENT. */
static inline size_t hash_map_find(const hash_map *map, uint64_t key) {
    return map->count ? hash_map_probe(map, key)->value - 1 : HASH_MAP_ABSENT;
}

/* The key's pointer, or NULL. */
static inline void *hash_map_find_pointer(const hash_map *map, uint64_t key) {
    return map->count ? (void *)hash_map_probe(map, key)->value : NULL;
}

static inline uint64_t hash_map_next_key(uint64_t key) {
    return varve_mix(key, 0);
}

/* These add a key, or replace its value. They are false, and change nothing, if memory ran out. */
bool hash_map_put(varve_memory *memory, hash_map *map, uint64_t key, size_t index);
bool hash_map_put_pointer(varve_memory *memory, hash_map *map, uint64_t key, void *pointer);

/* After this, the map takes `count` keys in all without allocating. */
bool hash_map_reserve(varve_memory *memory, hash_map *map, size_t count);

/* Empties the map, and uses only as many of its slots as `count` keys need. A map that is reserved
 * for the worst case then stays in the cache, and its spare pages are never touched. */
void hash_map_restart(hash_map *map, size_t count);

/* Does nothing for a key that is not there. */
void hash_map_remove(hash_map *map, uint64_t key);

/* Both leave it empty; the first keeps its slots. */
void hash_map_clear(hash_map *map);
void hash_map_free(hash_map *map);

#endif
