/* Random worlds give the reference's bits with every kernel, on any threads, and across a resume.
 */
#include "support.h"

enum { FRAMES = 14 };

typedef struct maker {
    uint64_t stream, drawn;
    varve_value *document;
    bool lattice; /* whether all is in whole and half voxels, so that rays tie */
} maker;

static double between(maker *m, double low, double high) {
    return varve_random_between(m->stream, m->drawn++, low, high);
}

static bool chance(maker *m, double probability) {
    return between(m, 0, 1) < probability;
}

static void set_vector(maker *m, varve_value *entity, const char *key, double low, double high) {
    double v[3];
    for (int axis = 0; axis < 3; axis++) {
        v[axis] = between(m, low, high);
        v[axis] = m->lattice ? ceil(v[axis] * 16) / 16 : v[axis];
    }
    varve_set_numbers(entity, key, v, 3);
}

static varve_value *add_entity(maker *m, const char *list, const char *id) {
    varve_value *entity = varve_set_kind(m->document, list, VARVE_OBJECT);
    varve_set_text(entity, "id", id);
    return entity;
}

static void set_shape(maker *m, varve_value *entity, double spread) {
    bool box = chance(m, 0.5);
    varve_set_text(entity, "shape", box ? "box" : "sphere");
    if (box) {
        set_vector(m, entity, "size", 0.2, 1.8);
    } else {
        varve_set_number(entity, "radius", between(m, 0.2, 1));
    }
    set_vector(m, entity, "position", -spread, spread);
}

static void add_chunk(maker *m, const char *id, double largest, double spread) {
    varve_value *chunk = add_entity(m, "sediment.chunks[]", id);
    bool hollowed = chance(m, 0.5);
    varve_set_number(chunk, "voxel_size", 0.125);
    set_vector(m, chunk, "size", largest / 4, largest);
    set_vector(m, chunk, "position", -spread, spread);
    if (!m->lattice) {
        set_vector(m, chunk, "rotation", -180, 180);
        varve_set_number(chunk, "scale", between(m, 0.7, 1.3));
    }
    varve_set_text(chunk, "start", hollowed ? "full" : "empty");
    for (int i = 0; i < 10; i++) {
        varve_value *shape = varve_set_kind(chunk, "sculpt[]", VARVE_OBJECT);
        varve_set_text(shape, "op", hollowed == chance(m, 0.85) ? "subtract" : "add");
        set_shape(m, shape, largest / 3);
    }
    varve_set_number(chunk, "sdf_band", 1);
    if (chance(m, 0.6)) {
        varve_set_number(chunk, "regrow_rate", between(m, 10, 70));
        varve_set_number(chunk, "regrow_delay", between(m, 0, 0.06));
    }
}

static void add_light(maker *m, const char *id) {
    varve_value *light = add_entity(m, "sediment.lights[]", id);
    double spread = chance(m, 0.4) ? 1.5 : 6;
    varve_set_number(light, "rate", between(m, 5, 60));
    varve_set_number(light, "range", spread * between(m, 0.7, 3));
    if (chance(m, 0.4)) {
        varve_set_text(light, "kind", "spot");
        varve_set_number(light, "angle", between(m, 10, 300));
        set_vector(m, light, "direction", -9, 9);
    }
    set_vector(m, light, "position", -spread, spread);
    /* One that moves stops before the end. */
    for (int key = chance(m, 0.5) ? 0 : 2; key < 2; key++) {
        varve_value *stop = varve_set_kind(light, "path[]", VARVE_OBJECT);
        varve_set_number(stop, "at", key * 8 / 60.0);
        set_vector(m, stop, "position", -spread, spread);
    }
}

static varve_value *add_command(maker *m, const char *name, const char *id) {
    varve_value *entry = varve_set_kind(m->document, "script[]", VARVE_OBJECT);
    varve_set_number(entry, "frame", floor(between(m, 1, FRAMES)));
    varve_set_text(entry, "do", name);
    if (id) {
        varve_set_text(entry, "id", id);
    }
    return entry;
}

static void add_surroundings(maker *m) {
    if (chance(m, 0.3)) {
        add_chunk(m, "other", 2, 2.5);
    }
    if (chance(m, 0.3)) {
        varve_value *web = add_entity(m, "sediment.webs[]", "web");
        varve_set_numbers(web, "size", (const double[]){3.3, 2.1}, 2);
        set_vector(m, web, "position", -2, 2);
        varve_set_number(web, "regrow_rate", 30);
        varve_set_number(web, "regrow_delay", 0);
    }
    if (chance(m, 0.3)) {
        set_shape(m, add_entity(m, "physics.solids[]", "wall"), 3);
    }
    if (chance(m, 0.3)) {
        varve_value *body = add_entity(m, "physics.bodies[]", "crate");
        set_shape(m, body, 2);
        varve_set_flag(body, "blocks_light", true);
    }
}

static varve_value *random_scenario(int round) {
    maker m = {varve_mix(3, (uint64_t)round), 0, varve_value_create(NULL), round % 2 == 0};
    varve_set_number(m.document, "frames", FRAMES);
    add_chunk(&m, "slab", round % 8 == 7 ? 7 : 4.2, 0.5);
    add_light(&m, "lamp");
    add_light(&m, "torch");
    add_light(&m, "candle");
    add_surroundings(&m);
    varve_set_flag(add_command(&m, "sediment.light", "lamp"), "on", false);
    varve_set_flag(add_command(&m, "sediment.light", "lamp"), "on", true);
    varve_set_number(add_command(&m, "sediment.light", "torch"), "rate", 25);
    set_vector(&m, add_command(&m, "sediment.freeze", NULL), "position", -1, 1);
    set_vector(&m, add_command(&m, "sediment.thaw", NULL), "position", -1, 1);
    if (chance(&m, 0.2)) {
        varve_set_number(add_command(&m, "sediment.edit", "slab"), "voxel_size", 0.2);
    }
    return m.document;
}

/* Goes two frames on, and then back. */
static void take_a_detour(varve_run *run) {
    varve_memory *memory = varve_memory_create(NULL);
    void *bytes = NULL;
    size_t size = 0;
    assert_ok(varve_run_snapshot(run, memory, &bytes, &size, &test_error));
    test_run_to(run, varve_run_frame(run) + 2);
    assert_ok(varve_run_restore(run, bytes, size, &test_error));
    varve_memory_destroy(memory);
}

static void follow(varve_run *run, const uint64_t hashes[FRAMES], int32_t detour, int round) {
    for (int32_t frame = 1; frame <= FRAMES; frame++) {
        test_run_to(run, frame);
        if (frame == detour) {
            take_a_detour(run);
        }
        if (test_hash(run) != hashes[frame - 1]) {
            fail_msg("round %d differs at frame %d with %s", round, frame,
                     varve_kernel_name(varve_world_context(varve_run_world(run))->kernel));
        }
    }
    assert_ok(varve_world_check(varve_run_world(run), &test_error));
    test_end(run);
}

static void every_kernel_melts_random_worlds_as_the_reference_does(void **state) {
    (void)state;
    double melted = 0;
    for (int round = 0; round < test_rounds(12); round++) {
        varve_value *document = random_scenario(round);
        varve_run *reference = test_run_value(TEST_OPTIONS(VARVE_KERNEL_REFERENCE, 1), document);
        uint64_t hashes[FRAMES];
        for (int32_t frame = 1; frame <= FRAMES; frame++) {
            test_run_to(reference, frame);
            hashes[frame - 1] = test_hash(reference);
        }
        melted += test_metric(reference, "slab.melted");
        test_end(reference);
        for (varve_kernel kernel = VARVE_KERNEL_SCALAR; varve_kernel_name(kernel); kernel++) {
            if (varve_kernel_available(kernel)) {
                uint32_t threads = 1 + (uint32_t)round % 3;
                int32_t detour = kernel == VARVE_KERNEL_SCALAR ? 1 + round % (FRAMES - 2) : 0;
                follow(test_run_value(TEST_OPTIONS(kernel, threads), document), hashes, detour,
                       round);
            }
        }
        varve_value_destroy(document);
    }
    assert_true(melted > 0);
}

/* 64 by 48 by 48 voxels, with a cave: enough blocks to share between threads. */
static varve_run *start_block(uint32_t threads) {
    return test_run(TEST_OPTIONS(VARVE_KERNEL_AUTO, threads),
                    "{'frames': 9, 'sediment': {'chunks': [{'id': 'slab', 'size': [6.4, 4.8, 4.8], "
                    "'sculpt': [{'op': 'subtract', 'shape': 'sphere', 'radius': 1}]}], 'lights': ["
                    "{'id': 'lamp', 'position': [5, 4, 6], 'rate': 15, 'range': 20}, "
                    "{'id': 'torch', 'position': [-5, -4, -6], 'rate': 15, 'range': 20}]}}");
}

static void threads_change_neither_the_bits_nor_the_work(void **state) {
    (void)state;
    varve_run *one = start_block(1), *three = start_block(3);
    for (int32_t frame = 1; frame <= 6; frame++) {
        test_run_to(one, frame);
        test_run_to(three, frame);
        assert_int_equal(test_hash(one), test_hash(three));
        assert_near(test_counter(one, "sediment.rays"), test_counter(three, "sediment.rays"), 0);
    }
    test_end(one);
    test_end(three);
}

static void still_lights_trace_nothing_until_a_voxel_is_gone(void **state) {
    (void)state;
    varve_run *run = start_block(1);
    test_run_to(run, 4);
    assert_near(test_counter(run, "sediment.rays"), 0, 0);
    /* The edges that both lights reach went in frame 2. The rest of the outer layer goes now. */
    int layer = 64 * 48 * 48 - 62 * 46 * 46, under_one = 64 * 48 * 48 - 63 * 47 * 47;
    assert_near(test_counter(run, "sediment.changes"), layer - (2 * under_one - layer), 0);
    test_run_to(run, 5);
    assert_true(test_counter(run, "sediment.rays") > 0);
    test_end(run);
}

static void a_solid_block_melts_once_those_before_it_are_gone(void **state) {
    (void)state;
    for (int sign = -1; sign <= 1; sign += 2) {
        varve_run *run = test_run(
            NULL,
            "{'frames': 20, 'sediment': {'chunks': [{'id': 'slab', 'size': [3.2, 3.2, 3.2]}], "
            "'lights': [{'id': 'lamp', 'position': [%d, %d, %d], 'rate': 60, 'range': 30}]}}",
            9 * sign, 8 * sign, 7 * sign);
        for (int32_t side = 31; side >= 12; side--) {
            test_run_to(run, 32 - side);
            assert_near(test_metric(run, "slab.filled"), side * side * side, 0);
        }
        test_end(run);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kernel_melts_random_worlds_as_the_reference_does),
        cmocka_unit_test(threads_change_neither_the_bits_nor_the_work),
        cmocka_unit_test(still_lights_trace_nothing_until_a_voxel_is_gone),
        cmocka_unit_test(a_solid_block_melts_once_those_before_it_are_gone),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
