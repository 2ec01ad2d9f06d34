/* Reading a struct that starts with its `size`, and so may come from other headers than ours. */
#ifndef CORE_SIZED_H
#define CORE_SIZED_H

#include <varve/base.h>

#include <string.h>

/* The size of a struct whose last member is `member`. */
#define CORE_SIZE_UP_TO(type, member)                                                              \
    ((offsetof(type, member) + sizeof(((type *)0)->member) + _Alignof(type) - 1) /                 \
     _Alignof(type) * _Alignof(type))

static inline uint32_t core_size_of(const void *sized) {
    uint32_t size;
    memcpy(&size, sized, sizeof size);
    return size;
}

/* Copies a struct of `given_size` bytes into one of `size`. The members that it lacks are zero. */
static inline void *core_widen(void *wide, size_t size, const void *given, size_t given_size) {
    size_t shared = given_size < size ? given_size : size;
    memcpy(wide, given, shared);
    memset((char *)wide + shared, 0, size - shared);
    return memcpy(wide, &(uint32_t){(uint32_t)size}, sizeof(uint32_t));
}

/* Outside a descriptor `size` may have been left 0, which means that of version 1. */
static inline size_t core_size_or(const void *sized, size_t first_size) {
    return core_size_of(sized) ? core_size_of(sized) : first_size;
}

#endif
