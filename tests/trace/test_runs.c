/* The shortcut for runs, against libdeflate's decoder. */
#include "support.h"
#include "trace/runs.h"

#include <libdeflate.h>
#include <string.h>

enum { SIZE = 8192 };

static uint8_t bytes[SIZE], packed[2 * SIZE], unpacked[SIZE];

static size_t round_trip(size_t size) {
    size_t stored = trace_deflate_runs(bytes, size, packed, sizeof(packed));
    struct libdeflate_decompressor *decoder = libdeflate_alloc_decompressor();
    enum libdeflate_result result =
        libdeflate_zlib_decompress(decoder, packed, stored, unpacked, size, NULL);
    libdeflate_free_decompressor(decoder);
    assert_int_equal(result, LIBDEFLATE_SUCCESS);
    assert_true(memcmp(bytes, unpacked, size) == 0);
    return stored;
}

static void every_byte_and_every_length_decode(void **state) {
    (void)state;
    for (size_t length = 0; length < 800; length++) {
        memset(bytes, (int)(length % 256), length);
        assert_in_range(round_trip(length), 1, 56);
    }
}

static void mixed_runs_decode_and_stay_within_their_room(void **state) {
    (void)state;
    for (uint64_t round = 0; round < (uint64_t)test_rounds(40); round++) {
        for (size_t at = 0, length = 0; at < SIZE; at += length) {
            uint64_t random = varve_random(round, at);
            length = 1 + (random >> 16) % (1U << (random >> 8) % 11);
            length = length < SIZE - at ? length : SIZE - at;
            memset(bytes + at, (int)(random & 255), length);
        }
        size_t stored = round_trip(SIZE);
        assert_int_equal(trace_deflate_runs(bytes, SIZE, packed, stored), stored);
        packed[stored - 1] = packed[stored / 2] = 0x5a;
        assert_int_equal(trace_deflate_runs(bytes, SIZE, packed, stored / 2), 0);
        assert_int_equal(packed[stored / 2], 0x5a);
        assert_int_equal(trace_deflate_runs(bytes, SIZE, packed, stored - 1), 0);
        assert_int_equal(packed[stored - 1], 0x5a);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_byte_and_every_length_decode),
        cmocka_unit_test(mixed_runs_decode_and_stay_within_their_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
