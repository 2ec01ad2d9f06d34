/* The page codec, and the index of runs. */
#include "rig.h"

static terrain_chunk original, decoded;
static uint8_t page[TERRAIN_PAGE_ROOM];

static size_t round_trip(void) {
    size_t size = terrain_page_encode(&original, page);
    assert_in_range(size, 1, TERRAIN_MAX_PAGE);
    assert_true(terrain_page_decode(page, size, &decoded));
    assert_true(memcmp(&original, &decoded, sizeof original) == 0);
    return size;
}

/* Grass on dirt on stone, at heights that wander by up to `rough` a column. */
static void make_landscape(uint64_t *stream, int32_t rough) {
    int32_t height = rig_random(stream, -4, 38);
    terrain_chunk_clear(&original, TERRAIN_AIR);
    for (size_t column = 0; column < TERRAIN_COLUMNS; column++) {
        height = terrain_clamp(height + rig_random(stream, -rough, rough), -8, 44);
        for (int32_t y = 0; y < terrain_min(height, TERRAIN_SIDE); y++) {
            uint16_t soil = y == height - 1 ? TERRAIN_GRASS : TERRAIN_DIRT;
            terrain_chunk_set(&original, column, y, y < height - 4 ? TERRAIN_STONE : soil);
        }
    }
}

static void any_chunk_survives_a_round_trip(void **state) {
    (void)state;
    for (int round = 0; round < test_rounds(200); round++) {
        uint64_t stream = (uint64_t)round;
        make_landscape(&stream, round % 4 == 0 ? 30 : round % 4);
        for (int32_t boxes = rig_random(&stream, 0, round % 7 * 9); boxes > 0; boxes--) {
            varve_ivec3 corner = rig_place(&stream, TERRAIN_WHOLE);
            ibox box = ibox_between(corner, rig_place(&stream, TERRAIN_WHOLE));
            terrain_chunk_paint(&original, box,
                                (uint16_t)rig_random(&stream, 0, boxes % 2 ? 3 : 65535));
        }
        round_trip();
    }
}

static void a_landscape_takes_half_a_byte_a_column(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < 20; seed++) {
        terrain_chunk_clear(&original, TERRAIN_AIR);
        for (int32_t column = 0; column < TERRAIN_COLUMNS; column++) {
            /* A slope that leaves the chunk through its floor and its ceiling. */
            int32_t height = column % 32 + column / 64 - (int32_t)seed % 8;
            for (int32_t y = 0; y < terrain_min(height, TERRAIN_SIDE); y++) {
                terrain_chunk_set(&original, (size_t)column, y, y < height - 3 ? 1 : 2);
            }
        }
        assert_in_range(round_trip(), 1, TERRAIN_COLUMNS / 2 + 16);
    }
}

static void noise_falls_back_to_raw_blocks(void **state) {
    (void)state;
    for (size_t i = 0; i < TERRAIN_BLOCKS; i++) {
        terrain_chunk_set(&original, i / 32, (int32_t)(i % 32), (uint16_t)varve_mix(1, i));
    }
    assert_int_equal(round_trip(), TERRAIN_MAX_PAGE);
    assert_int_equal(page[0], TERRAIN_CODEC_RAW);
}

static void a_page_cut_short_or_of_another_codec_is_never_the_same_chunk(void **state) {
    (void)state;
    uint64_t stream = 9;
    make_landscape(&stream, 2);
    terrain_chunk_paint(&original, ibox_inclusive(ivec3(3, 0, 3), ivec3(9, 31, 5)), 700);
    size_t size = round_trip();
    for (size_t cut = 0; cut < size; cut++) {
        assert_true(!terrain_page_decode(page, cut, &decoded) ||
                    terrain_chunk_checksum(&decoded) != terrain_chunk_checksum(&original));
    }
    page[0] = TERRAIN_CODEC_COLUMNS + 1;
    assert_false(terrain_page_decode(page, size, &decoded));
}

/* In the last region, where keys end. */
static void runs_agree_with_a_plain_array_and_hash_alike_in_any_order(void **state) {
    (void)state;
    enum { SPAN = 300 };
    const uint32_t base = UINT32_MAX - SPAN + 1;
    varve_context context = {.memory = varve_memory_create(NULL)};
    terrain_edits edits = {.context = &context}, direct = edits;
    int32_t types[SPAN];
    for (size_t i = 0; i < SPAN; i++) {
        types[i] = TERRAIN_UNTOUCHED;
    }
    uint64_t stream = 4;
    for (int round = 0; round < test_rounds(500); round++) {
        int32_t type = rig_random(&stream, TERRAIN_UNTOUCHED, 1);
        int32_t first = rig_random(&stream, 0, SPAN - 1);
        int32_t last = terrain_min(first + rig_random(&stream, 0, 20), SPAN - 1);
        last = type == TERRAIN_MIXED ? first : last;
        terrain_run run = {
            .first = base + (uint32_t)first, .last = base + (uint32_t)last, .type = type};
        assert_ok(terrain_edits_put(&edits, run));
        for (int32_t i = first; i <= last; i++) {
            types[i] = type;
        }
        terrain_edits_clear(&direct);
        for (uint32_t i = 0; i < SPAN; i++) {
            const terrain_run *found = terrain_edits_find(&edits, base + i);
            assert_int_equal(found ? found->type : TERRAIN_UNTOUCHED, types[i]);
            run = (terrain_run){.first = base + i, .last = base + i, .type = types[i]};
            assert_ok(terrain_edits_put(&direct, run));
        }
        assert_int_equal(terrain_edits_hash(&edits), terrain_edits_rehash(&direct));
    }
    varve_memory_destroy(context.memory);
}

static void fills_are_those_that_no_later_one_covers_in_their_order(void **state) {
    (void)state;
    enum { FILLS = 600 };
    varve_run *run = test_run(NULL, "{'frames': 1, 'terrain': {}}");
    terrain_fills fills = {0};
    terrain_fill plain[FILLS];
    size_t count = 0;
    uint64_t stream = 5;
    ibox space = ibox_cube(ivec3(0, 0, 0), 12);
    for (int32_t i = 0; i < FILLS; i++) {
        ibox box = ibox_between(rig_place(&stream, space), rig_place(&stream, space));
        box = i % 200 == 199 ? ibox_grow(space, -1) : box;
        size_t kept = 0;
        for (size_t k = 0; k < count; k++) {
            plain[kept] = plain[k];
            kept += !ibox_covers(box, terrain_fill_box(&plain[k]));
        }
        plain[kept] = (terrain_fill){box.low, ibox_last(box), i};
        count = kept + 1;
        assert_ok(terrain_fills_add(&fills, rig_state(run)->context, plain[kept]));

        terrain_fill_walk walk;
        box = ibox_between(rig_place(&stream, space), rig_place(&stream, space));
        terrain_fill_walk_begin(&walk, &fills, box);
        for (size_t k = 0; k < count; k++) {
            if (ibox_overlaps(box, terrain_fill_box(&plain[k]))) {
                assert_memory_equal(terrain_fill_walk_next(&walk), &plain[k], sizeof *plain);
            }
        }
        assert_null(terrain_fill_walk_next(&walk));
        if (i % 70 == 0) {
            assert_int_equal(terrain_fills_hash(&fills),
                             varve_hash(plain, count * sizeof *plain, 0));
        }
    }
    test_end(run);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_chunk_survives_a_round_trip),
        cmocka_unit_test(fills_are_those_that_no_later_one_covers_in_their_order),
        cmocka_unit_test(a_landscape_takes_half_a_byte_a_column),
        cmocka_unit_test(noise_falls_back_to_raw_blocks),
        cmocka_unit_test(a_page_cut_short_or_of_another_codec_is_never_the_same_chunk),
        cmocka_unit_test(runs_agree_with_a_plain_array_and_hash_alike_in_any_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
