/* A global heap collection is a header and then objects. Each object has an index, a count of
 * references, the reserved bytes and a length; then its text, padded to eight bytes. */
#include "trace/heaps.h"

#include <varve/maths.h>

#include <string.h>

enum { HEADER = 16, RESERVED_AT = 4, LENGTH_AT = 8 };

static uint64_t number_at(const uint8_t *bytes, size_t size) {
    uint64_t number = 0;
    memcpy(&number, bytes, size);
    return number;
}

uint64_t trace_heap_size(const uint8_t *bytes, size_t size) {
    return size >= HEADER && memcmp(bytes, "GCOL\1\0\0\0", 8) == 0 ? number_at(bytes + LENGTH_AT, 8)
                                                                   : 0;
}

/* Never 0. */
static uint32_t checksum_of(const uint8_t *object, size_t length) {
    return (uint32_t)varve_hash(object + HEADER, length, varve_mix(number_at(object, 2), length)) |
           1;
}

/* In a sound heap the objects are numbered upward, and the free space, numbered 0, is all the rest.
 * With `sealed` it writes the checksums there, and without it checks them. */
static bool walk(const uint8_t *heap, size_t size, uint8_t *sealed) {
    for (uint64_t at = HEADER, last = 0; at + HEADER <= size;) {
        uint64_t number = number_at(heap + at, 2), length = number_at(heap + at + LENGTH_AT, 8);
        if (number == 0) {
            return length == size - at;
        }
        if (number <= last || length > size - at - HEADER) {
            return false;
        }
        uint32_t checksum = checksum_of(heap + at, (size_t)length);
        uint64_t stored = number_at(heap + at + RESERVED_AT, 4);
        if (sealed) {
            memcpy(sealed + at + RESERVED_AT, &checksum, sizeof checksum);
        } else if (stored != 0 && stored != checksum) {
            return false;
        }
        at += HEADER + (length + 7) / 8 * 8;
        last = number;
    }
    return true;
}

void trace_heap_seal(uint8_t *heap, size_t size) {
    walk(heap, size, heap);
}

bool trace_heap_is_sound(const uint8_t *heap, size_t size) {
    return size >= HEADER && walk(heap, size, NULL);
}
