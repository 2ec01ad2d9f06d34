/* Single rays against geometry, and each kernel's beams against single rays, on bare bitsets. */
#include "support.h"

#include "sediment/melt/beam.h"
#include "sediment/melt/occlusion.h"

#include <string.h>

typedef struct dice {
    uint64_t stream, drawn;
} dice;

static int32_t roll(dice *d, int32_t low, int32_t high) {
    return low + (int32_t)(varve_random(d->stream, d->drawn++) % (uint64_t)(high - low + 1));
}

static varve_ivec3 roll_voxel(dice *d, varve_ivec3 count) {
    varve_ivec3 at;
    at.x = roll(d, 0, count.x - 1);
    at.y = roll(d, 0, count.y - 1);
    at.z = roll(d, 0, count.z - 1);
    return at;
}

static sediment_chunk empty_chunk(varve_ivec3 count) {
    sediment_chunk chunk = {
        .memory = varve_memory_create(NULL),
        .count = count,
        .row_words = (size_t)(count.x + 63) / 64,
        .blocks = {(count.x + 15) / 16, (count.y + 15) / 16, (count.z + 15) / 16}};
    chunk.block_count = ibox_volume((ibox){.high = chunk.blocks});
    chunk.occupied = varve_alloc(chunk.memory, sediment_row(&chunk, 0, count.z), sizeof(uint64_t));
    assert_non_null(chunk.occupied);
    return chunk;
}

static void fill_cube(sediment_chunk *chunk, varve_ivec3 low, int32_t side) {
    for (int32_t i = 0; i < side * side * side; i++) {
        varve_ivec3 at = {low.x + i % side, low.y + i / side % side, low.z + i / side / side};
        if (sediment_inside(chunk, at.x, at.y, at.z) && !sediment_filled(chunk, at.x, at.y, at.z)) {
            sediment_flip_bit(chunk->occupied, sediment_bit_of(chunk, at));
        }
    }
}

/* Dust shows a voxel that a kernel skips or strays into, and the cubes give probes work. */
static sediment_chunk random_chunk(dice *d, varve_ivec3 count) {
    sediment_chunk chunk = empty_chunk(count);
    int32_t volume = count.x * count.y * count.z;
    for (int32_t specks = volume / roll(d, 25, 200) + 1; specks > 0; specks--) {
        fill_cube(&chunk, roll_voxel(d, count), 1);
    }
    for (int32_t cubes = roll(d, 0, volume / 4000); cubes > 0; cubes--) {
        varve_ivec3 low = roll_voxel(d, count);
        fill_cube(&chunk, low, roll(d, 2, 10));
    }
    return chunk;
}

/* Often on the lattice of half voxels, or on a diagonal, where rays tie. */
static sediment_lamp random_lamp(dice *d, varve_ivec3 count) {
    static const int32_t reaches[] = {0, 0, 3, 40, 400, 20000, 260000, 4000000};
    const int32_t sides[3] = {count.x, count.y, count.z};
    int32_t reach = reaches[roll(d, 0, VARVE_COUNT(reaches) - 1)];
    int32_t grain = roll(d, 0, 1) ? 1 : SEDIMENT_HALF_UNIT;
    bool diagonal = roll(d, 0, 2) == 0;
    sediment_lamp lamp = {0};
    for (int axis = 0; axis < 3; axis++) {
        int32_t away = diagonal ? reach * (2 * roll(d, 0, 1) - 1) : roll(d, -reach, reach);
        int32_t within = roll(d, 0, sides[axis] * SEDIMENT_UNIT) / grain * grain;
        lamp.at[axis] = (int64_t)away * SEDIMENT_UNIT + within;
    }
    return lamp;
}

/* Clips a segment, in fixed point, to a voxel grown by a margin. */
static bool segment_meets(const double from[3], const int64_t to[3], varve_ivec3 voxel,
                          double margin) {
    const int32_t low[3] = {voxel.x, voxel.y, voxel.z};
    double enter = 0, leave = 1;
    for (int axis = 0; axis < 3; axis++) {
        double along = (double)to[axis] - from[axis];
        along = along == 0 ? 1e-30 : along;
        double a = (low[axis] * SEDIMENT_UNIT - margin - from[axis]) / along;
        double b = ((low[axis] + 1) * SEDIMENT_UNIT + margin - from[axis]) / along;
        enter = varve_max(enter, varve_min(a, b));
        leave = varve_min(leave, varve_max(a, b));
    }
    return enter < leave;
}

static bool meets_filled(const sediment_chunk *chunk, const double from[3], const int64_t to[3],
                         varve_ivec3 own, double margin) {
    for (int32_t i = 0; i < (int32_t)sediment_voxel_count(chunk); i++) {
        varve_ivec3 n = chunk->count, at = {i % n.x, i / n.x % n.y, i / n.x / n.y};
        if (sediment_filled(chunk, at.x, at.y, at.z) && memcmp(&at, &own, sizeof at) != 0 &&
            segment_meets(from, to, at, margin)) {
            return true;
        }
    }
    return false;
}

static void a_ray_is_blocked_by_what_it_passes_through_and_by_nothing_it_misses(void **state) {
    (void)state;
    int verdicts[2] = {0};
    for (int round = 0; round < test_rounds(60); round++) {
        dice d = {varve_mix(1, (uint64_t)round), 0};
        sediment_chunk chunk = empty_chunk((varve_ivec3){9, 8, 7});
        for (int i = 0; i < 60; i++) {
            fill_cube(&chunk, roll_voxel(&d, chunk.count), 1);
        }
        for (int i = 0; i < 60; i++) {
            sediment_lamp lamp = random_lamp(&d, chunk.count);
            varve_ivec3 at = roll_voxel(&d, chunk.count);
            double from[3] = {at.x * 64 + 32, at.y * 64 + 32, at.z * 64 + 32};
            int axis = i % 3;
            int32_t facing = sediment_facing(&lamp, axis, (int32_t)from[axis] / 64);
            from[axis] += 32 * facing;
            if (facing != 0) {
                bool clear = sediment_ray_is_clear(&lamp, &chunk, at, axis, facing);
                assert_int_equal(meets_filled(&chunk, from, lamp.at, at, clear ? -1e-4 : 1e-4),
                                 !clear);
                verdicts[clear]++;
            }
        }
        varve_memory_destroy(chunk.memory);
    }
    assert_true(verdicts[0] > 0 && verdicts[1] > 0);
}

/* The ray leaves [0, 0, 0] along (2, 1, 1), and meets an edge at y = z = 1 as it gets to x = 2. */
static void a_tie_goes_to_x_then_y_then_z(void **state) {
    (void)state;
    const sediment_lamp lamp = {.at = {9 * 64, 4 * 64 + 32, 4 * 64 + 32}};
    for (int i = 1; i < 8; i++) {
        sediment_chunk chunk = empty_chunk((varve_ivec3){4, 4, 4});
        fill_cube(&chunk, (varve_ivec3){1 + (i & 1), i >> 1 & 1, i >> 2}, 1);
        bool on_the_way = i == 1 || i == 3 || i == 7;
        assert_int_equal(sediment_ray_is_clear(&lamp, &chunk, (varve_ivec3){0, 0, 0}, 0, 1),
                         !on_the_way);
        varve_memory_destroy(chunk.memory);
    }
}

static void build_surface(sediment_chunk *chunk) {
    assert_int_equal(sediment_surface_build(chunk), VARVE_OK);
    ibox *filled = &chunk->surface->filled;
    for (int32_t i = 0; i < (int32_t)sediment_voxel_count(chunk); i++) {
        varve_ivec3 n = chunk->count, at = {i % n.x, i / n.x % n.y, i / n.x / n.y};
        if (sediment_filled(chunk, at.x, at.y, at.z)) {
            *filled = ibox_empty(*filled) ? ibox_cell(at) : ibox_union(*filled, ibox_cell(at));
        }
    }
}

/* Takes every face with nothing across it, whether or not its own voxel is filled. */
static void trace_plainly(const sediment_lamp *lamp, const sediment_chunk *chunk, uint32_t block,
                          sediment_faces *open, sediment_faces *clear) {
    varve_ivec3 corner = sediment_block_corner(chunk, block);
    for (uint32_t face = 0; face < 3 * SEDIMENT_BLOCK_VOXELS; face++) {
        int axis = (int)(face >> 12);
        varve_ivec3 at = sediment_at_place(corner, face);
        int32_t facing = sediment_facing(lamp, axis, axis == 0 ? at.x : axis == 1 ? at.y : at.z);
        varve_ivec3 next = sediment_across(at, 2 * axis + (facing > 0));
        if (facing != 0 && sediment_inside(chunk, at.x, at.y, at.z) &&
            !sediment_filled(chunk, next.x, next.y, next.z)) {
            sediment_rows_add(&open->on[axis], face & 4095);
            if (sediment_ray_is_clear(lamp, chunk, at, axis, facing)) {
                sediment_rows_add(&clear->on[axis], face & 4095);
            }
        }
    }
}

static void compare_kernels(const sediment_lamp *lamp, const sediment_chunk *chunk, uint32_t block,
                            sediment_rays *rays) {
    sediment_faces open = {0}, expected = {0};
    trace_plainly(lamp, chunk, block, &open, &expected);
    for (varve_kernel kernel = VARVE_KERNEL_SCALAR; varve_kernel_name(kernel); kernel++) {
        if (!varve_kernel_available(kernel)) {
            continue;
        }
        sediment_faces found = {0};
        sediment_blockers blockers = {.probes_suffice = lamp->at[0] % 3 == 0};
        const sediment_rows *const faces[3] = {&open.on[0], &open.on[1], &open.on[2]};
        sediment_trace_faces(sediment_kernel_for(kernel), lamp, chunk, block, faces, &blockers,
                             rays);
        for (size_t i = 0; i < rays->clear_count; i++) {
            sediment_rows_add(&found.on[rays->clear[i] >> 12 & 3], rays->clear[i] & 4095);
        }
        if (memcmp(&found, &expected, sizeof found) != 0) {
            fail_msg("%s differs in block %u, with the lamp at %lld %lld %lld",
                     varve_kernel_name(kernel), block, (long long)lamp->at[0],
                     (long long)lamp->at[1], (long long)lamp->at[2]);
        }
    }
}

static void every_kernel_clears_exactly_the_rays_that_are_clear_one_by_one(void **state) {
    (void)state;
    for (int round = 0; round < test_rounds(12); round++) {
        dice d = {varve_mix(2, (uint64_t)round), 0};
        int32_t sides[3];
        for (int axis = 0; axis < 3; axis++) {
            sides[axis] = round % 6 == axis ? roll(&d, 150, 1024)
                          : round % 6 < 3   ? roll(&d, 1, 36)
                                            : roll(&d, 30, 90);
        }
        sediment_chunk chunk = random_chunk(&d, (varve_ivec3){sides[0], sides[1], sides[2]});
        sediment_rays *rays = varve_alloc(chunk.memory, 1, sizeof *rays);
        assert_non_null(rays);
        build_surface(&chunk);
        for (int i = 0; i < 12; i++) {
            sediment_lamp lamp = random_lamp(&d, chunk.count);
            compare_kernels(&lamp, &chunk, (uint32_t)roll(&d, 0, (int32_t)chunk.block_count - 1),
                            rays);
        }
        varve_memory_destroy(chunk.memory);
    }
}

/* These are the beams that spread the widest. */
static void beams_near_a_diagonal_stay_within_their_window(void **state) {
    (void)state;
    dice d = {4, 0};
    sediment_chunk chunk = empty_chunk((varve_ivec3){112, 112, 16});
    for (int i = 0; i < 1500; i++) {
        fill_cube(&chunk, roll_voxel(&d, chunk.count), 1);
    }
    sediment_rays *rays = varve_alloc(chunk.memory, 1, sizeof *rays);
    assert_non_null(rays);
    build_surface(&chunk);
    for (int round = 0; round < test_rounds(16); round++) {
        sediment_lamp lamp = {.at = {0, 0, 500}};
        lamp.at[0] = (round & 1 ? 1 : -1) * roll(&d, 930000, 1000000);
        lamp.at[1] = (round & 2 ? 1 : -1) * roll(&d, 930000, 1000000);
        compare_kernels(&lamp, &chunk, sediment_block_of(&chunk, 48, 48, 0), rays);
    }
    varve_memory_destroy(chunk.memory);
}

/* A probe of a ray at the near side of its window wraps round to the far side. */
static void what_is_at_the_far_side_of_a_window_blocks_no_ray(void **state) {
    (void)state;
    dice d = {5, 0};
    sediment_chunk chunk = empty_chunk((varve_ivec3){96, 4, 96});
    for (int32_t x = 0; x < 96; x += 2) {
        for (int32_t z = 40; z < 96; z += 2) {
            fill_cube(&chunk, (varve_ivec3){x, 1, z + x / 8 < 94 ? z + x / 8 : 94}, 2);
        }
    }
    sediment_rays *rays = varve_alloc(chunk.memory, 1, sizeof *rays);
    assert_non_null(rays);
    build_surface(&chunk);
    for (int round = 0; round < test_rounds(16); round++) {
        sediment_lamp lamp = {.at = {64000 + 3 * roll(&d, 0, 99) + 1, 130, roll(&d, 2000, 9000)}};
        compare_kernels(&lamp, &chunk, sediment_block_of(&chunk, 0, 0, 16), rays);
    }
    varve_memory_destroy(chunk.memory);
}

/* Leaves nothing else in the chunk. */
static void lay_wall(sediment_chunk *chunk, ibox wall) {
    memset(chunk->occupied, 0, sediment_row(chunk, 0, chunk->count.z) * sizeof *chunk->occupied);
    for (varve_ivec3 at = wall.low; at.z < wall.high.z; at.z++) {
        for (at.y = wall.low.y; at.y < wall.high.y; at.y++) {
            for (at.x = wall.low.x; at.x < wall.high.x; at.x++) {
                fill_cube(chunk, at, 1);
            }
        }
    }
    assert_int_equal(sediment_surface_build(chunk), VARVE_OK);
}

static bool is_occluded(const sediment_lamp *lamp, const sediment_chunk *chunk, uint32_t block) {
    sediment_blockers blockers = {.dark = true};
    while (blockers.turn < 16 && !sediment_is_occluded(lamp, chunk, block, &blockers)) {
        blockers.turn++;
    }
    return blockers.turn < 16;
}

/* A wall one voxel thick shrinks, a side at a time, for as long as it is said to hide the block. */
static void an_occluded_block_has_no_clear_ray(void **state) {
    (void)state;
    int occluded = 0, rounds = test_rounds(12);
    for (int round = 0; round < rounds; round++) {
        dice d = {varve_mix(6, (uint64_t)round), 0};
        sediment_chunk chunk = empty_chunk((varve_ivec3){48, 48, 48});
        uint32_t block = sediment_block_of(&chunk, 16, 16, 16);
        int w = round % 3, way = round / 3 % 2 ? 1 : -1;
        int32_t at[3] = {roll(&d, -20, 68), roll(&d, -20, 68), roll(&d, -20, 68)};
        at[w] = 24 + way * roll(&d, 40, 160);
        sediment_lamp lamp = {.at = {at[0] * 64, at[1] * 64, at[2] * 64},
                              .grid = varve_v3(at[0], at[1], at[2])};
        ibox wall = {.high = chunk.count};
        *ibox_face(&wall, 2 * w) = 24 + way * roll(&d, 9, 20);
        *ibox_face(&wall, 2 * w + 1) = *ibox_face(&wall, 2 * w) + 1;
        lay_wall(&chunk, wall);
        for (int side = 0; side < 6; side++) {
            for (ibox less = wall;
                 side / 2 != w && !ibox_empty(less) && is_occluded(&lamp, &chunk, block);) {
                wall = less;
                *ibox_face(&less, side) += side % 2 ? -1 : 1;
                lay_wall(&chunk, less);
            }
            lay_wall(&chunk, wall);
        }
        if (is_occluded(&lamp, &chunk, block)) {
            sediment_faces open = {0}, clear = {0}, none = {0};
            trace_plainly(&lamp, &chunk, block, &open, &clear);
            assert_memory_equal(&clear, &none, sizeof none);
            occluded++;
        }
        varve_memory_destroy(chunk.memory);
    }
    assert_true(occluded > rounds / 2);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_ray_is_blocked_by_what_it_passes_through_and_by_nothing_it_misses),
        cmocka_unit_test(a_tie_goes_to_x_then_y_then_z),
        cmocka_unit_test(every_kernel_clears_exactly_the_rays_that_are_clear_one_by_one),
        cmocka_unit_test(beams_near_a_diagonal_stay_within_their_window),
        cmocka_unit_test(what_is_at_the_far_side_of_a_window_blocks_no_ray),
        cmocka_unit_test(an_occluded_block_has_no_clear_ray),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
