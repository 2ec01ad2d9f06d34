/* The coder of height fields: round trips, and its size against entropies that are known. */
#include "rig.h"

#include "terrain/heights.h"

static terrain_heights given, found;
static uint8_t bytes[1 << 16];

static size_t round_trip(void) {
    found = given;
    size_t size = terrain_heights_encode(&found, bytes, sizeof bytes);
    assert_true(size > 0);
    terrain_heights_decode(&found, bytes, size);
    assert_int_equal(found.present, given.present);
    for (size_t i = 0; i < TERRAIN_TILE * TERRAIN_TILE; i++) {
        size_t x = i % TERRAIN_TILE, z = i / TERRAIN_TILE;
        assert_true(found.at[z][x] == given.at[z][x] ||
                    !(given.present >> (x / 32 + z / 32 * 4) & 1));
    }
    return size;
}

static void slopes_cliffs_and_noise_come_back_with_any_squares_missing(void **state) {
    (void)state;
    for (int round = 0; round < test_rounds(24); round++) {
        uint64_t stream = (uint64_t)round;
        given.present = round % 2 ? (uint16_t)rig_random(&stream, 0, 65535) : 65535;
        int32_t noise = (1 << round % 9) - 1, slope = rig_random(&stream, -40, 40);
        for (int32_t i = 0; i < TERRAIN_TILE * TERRAIN_TILE; i++) {
            int32_t x = i % TERRAIN_TILE, z = i / TERRAIN_TILE;
            given.at[z][x] = (uint8_t)((x * slope + z * z / 9) / 8 + rig_random(&stream, 0, noise));
        }
        size_t size = round_trip();
        assert_int_equal(terrain_heights_encode(&found, bytes, size - 1), 0);
    }
}

/* A fair coin on a plane holds one bit a column. A plane holds none. */
static void the_size_is_near_the_entropy(void **state) {
    (void)state;
    uint64_t stream = 1;
    given.present = 65535;
    for (int32_t coin = 0; coin < 2; coin++) {
        for (int32_t i = 0; i < TERRAIN_TILE * TERRAIN_TILE; i++) {
            int32_t x = i % TERRAIN_TILE, z = i / TERRAIN_TILE;
            given.at[z][x] = (uint8_t)(x + z / 2 + rig_random(&stream, 0, coin));
        }
        double bits = 8.0 * (double)round_trip() / (TERRAIN_TILE * TERRAIN_TILE);
        assert_true(bits >= coin && bits < coin * 1.3 + 0.1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(slopes_cliffs_and_noise_come_back_with_any_squares_missing),
        cmocka_unit_test(the_size_is_near_the_entropy),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
