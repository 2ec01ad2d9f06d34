/* A binary range coder with no carries: the interval is two 32-bit ends, and a byte leaves once
 * they agree in it. One struct serves both ways, so that a model is written once. */
#ifndef TERRAIN_RANGE_CODER_H
#define TERRAIN_RANGE_CODER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { RANGE_CODER_CERTAIN = 1 << 16 };

typedef struct range_coder {
    uint32_t low, high, code;
    const uint8_t *in; /* NULL while encoding */
    uint8_t *out;
    size_t at, size; /* past `size`, bytes are dropped or read as zeros */
} range_coder;

static inline range_coder range_coder_encoding(uint8_t *out, size_t room) {
    return (range_coder){.high = UINT32_MAX, .out = out, .size = room};
}

static inline range_coder range_coder_decoding(const uint8_t *in, size_t size) {
    range_coder coder = {.high = UINT32_MAX, .in = in, .size = size};
    for (; coder.at < 4; coder.at++) {
        coder.code = coder.code << 8 | (coder.at < size ? in[coder.at] : 0);
    }
    return coder;
}

/* Writes `bit`, or reads one, and returns it. `chance` of a 1 is strictly between 0 and certain. */
static inline bool range_coder_bit(range_coder *coder, uint32_t chance, bool bit) {
    uint32_t middle = coder->low + (uint32_t)((uint64_t)(coder->high - coder->low) * chance >> 16);
    bit = coder->in != NULL ? coder->code <= middle : bit;
    coder->high = bit ? middle : coder->high;
    coder->low = bit ? coder->low : middle + 1;
    for (; (coder->low ^ coder->high) >> 24 == 0; coder->at++) {
        bool within = coder->at < coder->size;
        if (coder->in != NULL) {
            coder->code = coder->code << 8 | (within ? coder->in[coder->at] : 0);
        } else if (within) {
            coder->out[coder->at] = (uint8_t)(coder->low >> 24);
        }
        coder->low <<= 8;
        coder->high = coder->high << 8 | 255;
    }
    return bit;
}

/* `count` bits at even odds, highest first. */
static inline uint32_t range_coder_bits(range_coder *coder, int count, uint32_t bits) {
    uint32_t result = 0;
    while (count-- > 0) {
        result = result << 1 | range_coder_bit(coder, RANGE_CODER_CERTAIN / 2, bits >> count & 1);
    }
    return result;
}

/* Ends an encoding, and returns its size, or 0 if it did not fit. */
static inline size_t range_coder_finish(range_coder *coder) {
    if (coder->at >= coder->size) {
        return 0;
    }
    coder->out[coder->at] = (uint8_t)(coder->high >> 24);
    return coder->at + 1;
}

#endif
