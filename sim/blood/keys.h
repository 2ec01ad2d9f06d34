/* A set of 64-bit keys with a fixed capacity, which numbers them in the order that they came. */
#ifndef VARVE_BLOOD_KEYS_H
#define VARVE_BLOOD_KEYS_H

#include <varve/subsystem.h>

#define BLOOD_NO_KEY UINT32_MAX

typedef struct blood_keys {
    uint64_t *keys;
    size_t count;
    uint32_t *slots; /* open addressing; only the first mask + 1 are in use, to stay in the cache */
    uint32_t mask;
} blood_keys;

bool blood_keys_create(blood_keys *set, varve_memory *memory, size_t capacity);

/* Adds a key that is not there, to a set that has room. */
uint32_t blood_keys_add(blood_keys *set, uint64_t key);

/* Makes the set good again after `keys` or `count` have been written. */
void blood_keys_reindex(blood_keys *set);

/* In place, since qsort may allocate. */
void blood_sort_keys(uint64_t *keys, size_t count);

static inline uint32_t blood_keys_home(const blood_keys *set, uint64_t key) {
    uint64_t folded = key ^ (key >> 32) * UINT64_C(0x85ebca6b);
    return (uint32_t)(folded * UINT64_C(0x9e3779b97f4a7c15) >> 36) & set->mask;
}

/* The key's number, or BLOOD_NO_KEY. */
static inline uint32_t blood_keys_find(const blood_keys *set, uint64_t key) {
    uint32_t slot = blood_keys_home(set, key);
    while (set->slots[slot] != BLOOD_NO_KEY && set->keys[set->slots[slot]] != key) {
        slot = (slot + 1) & set->mask;
    }
    return set->slots[slot];
}

#endif
