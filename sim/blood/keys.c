/* The set of keys. */
#include "blood/keys.h"

#include <string.h>

/* At most a quarter of the slots are taken, so that most searches end at the first. */
static size_t slots_for(size_t count) {
    size_t slots = 64;
    while (slots < 4 * count) {
        slots *= 2;
    }
    return slots;
}

bool blood_keys_create(blood_keys *set, varve_memory *memory, size_t capacity) {
    set->keys = varve_alloc(memory, capacity, sizeof(uint64_t));
    set->slots = varve_alloc(memory, slots_for(capacity), sizeof(uint32_t));
    if (!set->keys || !set->slots) {
        return false;
    }
    blood_keys_reindex(set);
    return true;
}

static void take_slot(blood_keys *set, uint32_t number) {
    uint32_t slot = blood_keys_home(set, set->keys[number]);
    while (set->slots[slot] != BLOOD_NO_KEY) {
        slot = (slot + 1) & set->mask;
    }
    set->slots[slot] = number;
}

void blood_keys_reindex(blood_keys *set) {
    size_t slots = slots_for(set->count);
    set->mask = (uint32_t)(slots - 1);
    memset(set->slots, 0xff, slots * sizeof(uint32_t));
    for (uint32_t number = 0; number < set->count; number++) {
        take_slot(set, number);
    }
}

uint32_t blood_keys_add(blood_keys *set, uint64_t key) {
    uint32_t number = (uint32_t)set->count++;
    set->keys[number] = key;
    if (4 * set->count > (size_t)set->mask + 1) {
        blood_keys_reindex(set);
    } else {
        take_slot(set, number);
    }
    return number;
}

static void sink(uint64_t *heap, size_t count, size_t at) {
    uint64_t key = heap[at];
    for (size_t child = 2 * at + 1; child < count; child = 2 * at + 1) {
        child += child + 1 < count && heap[child + 1] > heap[child];
        if (heap[child] <= key) {
            break;
        }
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = key;
}

void blood_sort_keys(uint64_t *keys, size_t count) {
    for (size_t at = count / 2; at-- > 0;) {
        sink(keys, count, at);
    }
    for (size_t end = count; end-- > 1;) {
        uint64_t largest = keys[0];
        keys[0] = keys[end];
        keys[end] = largest;
        sink(keys, end, 0);
    }
}
