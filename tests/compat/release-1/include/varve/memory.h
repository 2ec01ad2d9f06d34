/* Pools, which own what is allocated from them, and growable lists. */
#ifndef VARVE_MEMORY_H
#define VARVE_MEMORY_H

#include <varve/base.h>

/* A host's allocator. It is called from any thread, and returns memory aligned as malloc's. */
typedef struct varve_allocator {
    uint32_t size;
    void *user;
    void *(*allocate)(void *user, size_t bytes);
    void (*release)(void *user, void *block, size_t bytes);
} varve_allocator;

/* Destroying a pool frees all that is left in it and in its children, so no error path has to.
 * Pools are safe to use from several threads. */
typedef struct varve_memory varve_memory;

/* `allocator` may be NULL, for malloc. These two return NULL when memory has run out. */
VARVE_API varve_memory *varve_memory_create(const varve_allocator *allocator);
VARVE_API varve_memory *varve_memory_child(varve_memory *parent);
VARVE_API void varve_memory_destroy(varve_memory *memory);

/* Bytes held by a pool and its children: now, and at most so far. */
VARVE_API size_t varve_memory_used(const varve_memory *memory);
VARVE_API size_t varve_memory_peak(const varve_memory *memory);

/* Whether any allocation from the pool or its children has failed. */
VARVE_API bool varve_memory_failed(const varve_memory *memory);

/* Zeroed memory, or NULL on failure; a count of 0 is no failure. A block of 4 KiB or more is
 * aligned to 64 bytes. */
VARVE_API void *varve_alloc(varve_memory *memory, size_t count, size_t item_size);
VARVE_API char *varve_alloc_text(varve_memory *memory, const char *text);

/* Frees a block before its pool ends. Takes NULL. */
VARVE_API void varve_free(const void *block);

/* A list of `type`. All zeros is an empty one. */
#define VARVE_LIST(type)                                                                           \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count, capacity;                                                                    \
    }

/* Makes room for `count` items in the VARVE_LIST at `list`. On failure the list is unchanged. */
VARVE_API bool varve_list_reserve(varve_memory *memory, void *list, size_t count, size_t item_size);

/* Sets the count, and zeroes the items that this adds. */
VARVE_API bool varve_list_resize(varve_memory *memory, void *list, size_t count, size_t item_size);

/* Frees the items and leaves the list empty. */
VARVE_API void varve_list_free(void *list);

/* These take a pointer to a list, evaluate it more than once, and are false on failure. */
#define VARVE_RESERVE(memory, list, wanted)                                                        \
    ((wanted) <= (list)->capacity ||                                                               \
     varve_list_reserve(memory, list, wanted, sizeof(__typeof__(*(list)->items))))
#define VARVE_RESIZE(memory, list, wanted)                                                         \
    varve_list_resize(memory, list, wanted, sizeof(__typeof__(*(list)->items)))
#define VARVE_PUSH(memory, list, ...)                                                              \
    (VARVE_RESERVE(memory, list, (list)->count + 1)                                                \
         ? ((list)->items[(list)->count] = (__VA_ARGS__), (list)->count++, true)                   \
         : false)

#endif
