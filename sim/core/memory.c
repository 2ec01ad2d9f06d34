/* Pools and lists. A pool links every block that it hands out, so that it can free them all. */
#include <varve/memory.h>

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

#include "core/list.h"
#include "platform/bits.h"
#include "platform/compiler.h"
#include "platform/sanitizer.h"
#include "platform/threads.h"

enum { LARGE_BLOCK = 4096 };

/* Stands just before the bytes of a block. */
typedef struct header {
    _Alignas(16) varve_memory *pool;
    struct header *previous, *next;
    void *start;
    size_t bytes;
} header;

struct varve_memory {
    varve_allocator allocator;
    varve_memory *parent;
    platform_mutex lock; /* of `blocks`, `children`, and the children's links */
    header *blocks;
    varve_memory *children, *previous, *next;
    atomic_size_t used, peak;
    atomic_bool failed;
};

static void *take_zeroed(const varve_allocator *allocator, size_t bytes) {
    if (allocator->allocate == NULL) {
        return calloc(1, bytes);
    }
    void *block = allocator->allocate(allocator->user, bytes);
    return block ? memset(block, 0, bytes) : NULL;
}

static void give_back(const varve_allocator *allocator, void *block, size_t bytes) {
    ASAN_UNPOISON_MEMORY_REGION(block, bytes);
    if (allocator->allocate == NULL) {
        free(block);
    } else if (allocator->release) {
        allocator->release(allocator->user, block, bytes);
    }
}

static void *fail(varve_memory *memory) {
    for (; memory; memory = memory->parent) {
        memory->failed = true;
    }
    return NULL;
}

varve_memory *varve_memory_create(const varve_allocator *allocator) {
    varve_allocator own = {0};
    if (allocator) {
        memcpy(&own, allocator, allocator->size < sizeof own ? allocator->size : sizeof own);
    }
    varve_memory *memory = take_zeroed(&own, sizeof *memory);
    if (memory) {
        memory->allocator = own;
        platform_mutex_init(&memory->lock);
    }
    return memory;
}

varve_memory *varve_memory_child(varve_memory *parent) {
    varve_memory *child = varve_memory_create(&parent->allocator);
    if (child == NULL) {
        return fail(parent);
    }
    child->parent = parent;
    platform_mutex_lock(&parent->lock);
    child->next = parent->children;
    if (child->next) {
        child->next->previous = child;
    }
    parent->children = child;
    platform_mutex_unlock(&parent->lock);
    return child;
}

void varve_memory_destroy(varve_memory *memory) {
    if (memory == NULL) {
        return;
    }
    while (memory->children) {
        varve_memory_destroy(memory->children);
    }
    for (header *block = memory->blocks, *next; block; block = next) {
        next = block->next;
        give_back(&memory->allocator, block->start, block->bytes);
    }
    varve_memory *parent = memory->parent;
    for (varve_memory *above = parent; above; above = above->parent) {
        above->used -= memory->used;
    }
    if (parent) {
        platform_mutex_lock(&parent->lock);
        *(memory->previous ? &memory->previous->next : &parent->children) = memory->next;
        if (memory->next) {
            memory->next->previous = memory->previous;
        }
        platform_mutex_unlock(&parent->lock);
    }
    platform_mutex_destroy(&memory->lock);
    varve_allocator allocator = memory->allocator;
    give_back(&allocator, memory, sizeof *memory);
}

size_t varve_memory_used(const varve_memory *memory) {
    return memory->used;
}

size_t varve_memory_peak(const varve_memory *memory) {
    return memory->peak;
}

bool varve_memory_failed(const varve_memory *memory) {
    return memory->failed;
}

static void account(varve_memory *memory, size_t bytes) {
    for (; memory; memory = memory->parent) {
        size_t used = atomic_fetch_add(&memory->used, bytes) + bytes;
        size_t peak = memory->peak;
        while (peak < used && !atomic_compare_exchange_weak(&memory->peak, &peak, used)) {
        }
    }
}

void *varve_alloc(varve_memory *memory, size_t count, size_t item_size) {
    size_t size;
    if (!checked_multiply(count, item_size, &size) || size > PTRDIFF_MAX / 2) {
        return fail(memory);
    }
    size_t slack = size >= LARGE_BLOCK ? CACHE_LINE : 0;
    size_t bytes = sizeof(header) + slack + size;
    char *start = take_zeroed(&memory->allocator, bytes);
    if (start == NULL) {
        return fail(memory);
    }
    char *data = start + sizeof(header);
    if (slack) {
        data += -(uintptr_t)data % CACHE_LINE;
        ASAN_POISON_MEMORY_REGION(data + size, (size_t)(start + bytes - data) - size);
    }
    header *block = (header *)data - 1;
    *block = (header){.pool = memory, .start = start, .bytes = bytes};
    platform_mutex_lock(&memory->lock);
    block->next = memory->blocks;
    if (block->next) {
        block->next->previous = block;
    }
    memory->blocks = block;
    platform_mutex_unlock(&memory->lock);
    account(memory, bytes);
    return data;
}

char *varve_alloc_text(varve_memory *memory, const char *text) {
    size_t size = strlen(text) + 1;
    char *copy = varve_alloc(memory, size, 1);
    return copy ? memcpy(copy, text, size) : NULL;
}

void varve_free(const void *block) {
    if (block == NULL) {
        return;
    }
    const header *head = (const header *)block - 1;
    varve_memory *pool = head->pool;
    platform_mutex_lock(&pool->lock);
    *(head->previous ? &head->previous->next : &pool->blocks) = head->next;
    if (head->next) {
        head->next->previous = head->previous;
    }
    platform_mutex_unlock(&pool->lock);
    for (varve_memory *above = pool; above; above = above->parent) {
        above->used -= head->bytes;
    }
    give_back(&pool->allocator, head->start, head->bytes);
}

bool varve_list_reserve(varve_memory *memory, void *list, size_t count, size_t item_size) {
    core_list old = core_list_get(list);
    if (count <= old.capacity) {
        return true;
    }
    size_t capacity = old.capacity + old.capacity / 2 + (old.capacity ? 4 : 0);
    capacity = count > capacity ? count : capacity;
    char *items = varve_alloc(memory, capacity, item_size);
    if (items == NULL) {
        return false;
    }
    if (old.count) {
        memcpy(items, old.items, old.count * item_size);
    }
    varve_free(old.items);
    core_list_set(list, (core_list){items, old.count, capacity});
    return true;
}

bool varve_list_resize(varve_memory *memory, void *list, size_t count, size_t item_size) {
    bool fresh = count > core_list_get(list).capacity;
    if (!varve_list_reserve(memory, list, count, item_size)) {
        return false;
    }
    core_list now = core_list_get(list);
    if (count > now.count && !fresh) {
        memset(now.items + now.count * item_size, 0, (count - now.count) * item_size);
    }
    now.count = count;
    core_list_set(list, now);
    return true;
}

void varve_list_free(void *list) {
    varve_free(core_list_get(list).items);
    core_list_set(list, (core_list){0});
}
