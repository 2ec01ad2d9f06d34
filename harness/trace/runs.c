/* Deflate (RFC 1950 and 1951) with only literals and repeats of the last byte, in one block whose
 * Huffman code is always the same: one bit for the longest repeat, and 9 or 10 for all else. */
#include "trace/runs.h"

#include <libdeflate.h>
#include <string.h>

enum {
    END_OF_BLOCK = 256,
    LONGEST_SYMBOL = 285,
    LONGEST_REPEAT = 258,
    /* The 285 other symbols fill half of the code exactly if this many have 10 bits. */
    LONG_CODES = 58,
    FIRST_LONG = 100, /* literals in the middle of the range, which are the rarest */
};

typedef struct bit_stream {
    uint8_t *out;
    size_t size, room; /* `size` goes on counting past `room` */
    uint32_t bits;
    unsigned count;
} bit_stream;

static void put_bits(bit_stream *stream, unsigned value, unsigned count) {
    stream->bits |= value << stream->count;
    for (stream->count += count; stream->count >= 8; stream->count -= 8) {
        if (stream->size < stream->room) {
            stream->out[stream->size] = (uint8_t)stream->bits;
        }
        stream->size++;
        stream->bits >>= 8;
    }
}

/* Huffman codes go most significant bit first, unlike all other numbers. */
static void put_code(bit_stream *stream, unsigned code, unsigned length) {
    unsigned reversed = 0;
    for (unsigned i = 0; i < length; i++) {
        reversed = reversed << 1 | (code >> i & 1);
    }
    put_bits(stream, reversed, length);
}

/* Canonical codes count up in the order of length, and then of symbol. */
static void put_symbol(bit_stream *stream, unsigned symbol) {
    if (symbol >= FIRST_LONG && symbol < FIRST_LONG + LONG_CODES) {
        put_code(stream, 1024 - LONG_CODES + symbol - FIRST_LONG, 10);
    } else {
        put_code(stream, 256 + symbol - (symbol > FIRST_LONG ? LONG_CODES : 0), 9);
    }
}

/* The code for code lengths has two bits each for 1, 9, 10 and 16, which repeats the last. */
static void put_lengths(bit_stream *stream, unsigned length, unsigned count) {
    for (unsigned done = 0; done < count;) {
        unsigned repeat = done == 0 ? 0 : count - done < 6 ? count - done : 6;
        if (repeat >= 3) {
            put_code(stream, 3, 2);
            put_bits(stream, repeat - 3, 2);
        } else {
            put_code(stream, length == 1 ? 0 : length - 8, 2);
        }
        done += repeat >= 3 ? repeat : 1;
    }
}

static void put_header(bit_stream *stream) {
    static const uint8_t order[] = {16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1};
    put_bits(stream, 0x0178, 16);                  /* zlib, with a window of 32 KiB */
    put_bits(stream, 5, 3);                        /* the last block, with a code of its own */
    put_bits(stream, LONGEST_SYMBOL + 1 - 257, 5); /* every literal and length */
    put_bits(stream, 1, 5);                        /* two distances, of which 1 is used */
    put_bits(stream, VARVE_COUNT(order) - 4, 4);
    for (size_t i = 0; i < VARVE_COUNT(order); i++) {
        bool used = order[i] == 1 || order[i] == 9 || order[i] == 10 || order[i] == 16;
        put_bits(stream, used ? 2 : 0, 3);
    }
    put_lengths(stream, 9, FIRST_LONG);
    put_lengths(stream, 10, LONG_CODES);
    put_lengths(stream, 9, LONGEST_SYMBOL - FIRST_LONG - LONG_CODES);
    put_lengths(stream, 1, 3);
}

/* From 3 to 257 bytes. Past the first eight, each four symbols take one more extra bit. */
static void put_repeat(bit_stream *stream, unsigned length) {
    unsigned beyond = length - 3;
    unsigned extra = 0;
    while (beyond >> extra >= 8) {
        extra++;
    }
    put_symbol(stream, END_OF_BLOCK + 1 + 4 * extra + (beyond >> extra));
    put_bits(stream, beyond & ((1U << extra) - 1), extra + 1); /* and the distance's one bit */
}

static size_t run_length(const uint8_t *bytes, size_t size) {
    const uint64_t pattern = bytes[0] * UINT64_C(0x0101010101010101);
    size_t length = 1;
    while (length + sizeof(pattern) <= size &&
           memcmp(bytes + length, &pattern, sizeof(pattern)) == 0) {
        length += sizeof(pattern);
    }
    while (length < size && bytes[length] == bytes[0]) {
        length++;
    }
    return length;
}

size_t trace_deflate_runs(const uint8_t *bytes, size_t size, uint8_t *out, size_t room) {
    bit_stream stream = {.out = out, .room = room};
    put_header(&stream);
    for (size_t at = 0; at < size;) {
        if (stream.size > room) {
            return 0;
        }
        size_t repeats = run_length(bytes + at, size - at) - 1;
        put_symbol(&stream, bytes[at++]);
        for (; repeats >= LONGEST_REPEAT; repeats -= LONGEST_REPEAT, at += LONGEST_REPEAT) {
            put_bits(&stream, 0, 2);
        }
        if (repeats >= 3) {
            put_repeat(&stream, (unsigned)repeats);
            at += repeats;
        }
    }
    put_symbol(&stream, END_OF_BLOCK);
    put_bits(&stream, 0, (8 - stream.count) % 8);
    uint32_t checksum = libdeflate_adler32(1, bytes, size);
    for (int shift = 24; shift >= 0; shift -= 8) {
        put_bits(&stream, checksum >> shift & 255, 8);
    }
    return stream.size <= room ? stream.size : 0;
}
