/* Writing and reading the numbers of stored formats. A number is an unsigned LEB128 varint: seven
 * bits a byte, lowest first, with the top bit set on all but the last. A word is eight bytes,
 * little-endian. */
#ifndef TERRAIN_BYTES_H
#define TERRAIN_BYTES_H

#include "platform/compiler.h"

#include <varve/subsystem.h>

#include <string.h>

enum { TERRAIN_NUMBER_BYTES = 5 }; /* at most */

typedef VARVE_LIST(uint8_t) terrain_bytes;

/* Once `failed`, a cursor gives only zeros, so a reader may test it once at the end. */
typedef struct terrain_cursor {
    const uint8_t *at;
    size_t left;
    bool failed;
} terrain_cursor;

static inline uint8_t *terrain_put_number(uint8_t *at, uint32_t number) {
    for (; number > 127; number >>= 7) {
        *at++ = (uint8_t)(number | 128);
    }
    *at++ = (uint8_t)number;
    return at;
}

static inline uint8_t *terrain_put_word(uint8_t *at, uint64_t word) {
    memcpy(at, &word, sizeof word);
    return at + sizeof word;
}

/* Where to write up to `most` more bytes, or NULL. terrain_bytes_end says how many were. */
static inline uint8_t *terrain_bytes_room(varve_memory *memory, terrain_bytes *bytes, size_t most) {
    return VARVE_RESERVE(memory, bytes, bytes->count + most + 1) ? bytes->items + bytes->count
                                                                 : NULL;
}

static inline void terrain_bytes_end(terrain_bytes *bytes, const uint8_t *end) {
    bytes->count = (size_t)(end - bytes->items);
}

static inline varve_status terrain_bytes_add(varve_memory *memory, terrain_bytes *bytes,
                                             const void *more, size_t size) {
    uint8_t *at = terrain_bytes_room(memory, bytes, size);
    if (at == NULL) {
        return VARVE_NO_MEMORY;
    }
    if (size > 0) {
        memcpy(at, more, size);
    }
    bytes->count += size;
    return VARVE_OK;
}

static inline terrain_cursor terrain_cursor_on(const terrain_bytes *bytes) {
    return (terrain_cursor){bytes->items, bytes->count, false};
}

static inline const uint8_t *terrain_take(terrain_cursor *cursor, size_t size) {
    if (cursor->failed || size > cursor->left || cursor->at == NULL) {
        cursor->failed = true;
        return NULL;
    }
    cursor->at += size;
    cursor->left -= size;
    return cursor->at - size;
}

/* A number above `most` fails the cursor. */
static inline uint32_t terrain_take_number(terrain_cursor *cursor, uint32_t most) {
    uint64_t number = 0;
    for (int shift = 0; shift < 7 * TERRAIN_NUMBER_BYTES; shift += 7) {
        const uint8_t *byte = terrain_take(cursor, 1);
        if (byte == NULL) {
            break;
        }
        number |= (uint64_t)(*byte & 127) << shift;
        if (*byte < 128 && number <= most) {
            return (uint32_t)number;
        }
        if (*byte < 128) {
            break;
        }
    }
    cursor->failed = true;
    return 0;
}

static inline uint64_t terrain_take_word(terrain_cursor *cursor) {
    uint64_t word = 0;
    const uint8_t *bytes = terrain_take(cursor, sizeof word);
    if (bytes != NULL) {
        memcpy(&word, bytes, sizeof word);
    }
    return word;
}

#endif
