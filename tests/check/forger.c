/* forger PLUGIN SCENARIO: puts wild floats and doubles at every byte of a snapshot, and seals it
 * again. Each forgery must be refused and change nothing, or give a world that runs on soundly.
 * Prints how many were refused. */
#include "support.h"

#include "platform/library.h"

#include <varve/varve.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

enum { FRAME = 70, STEPS = 2, SEAL = sizeof(uint64_t) };

static const float floats[] = {NAN, INFINITY, 3e38F, -9e11F};
static const double doubles[] = {NAN, -1e300};

typedef struct original {
    varve_run *run;
    void *bytes;
    uint8_t *forged;
    size_t size;
    uint64_t hash;
} original;

static bool is_refused(const original *from, size_t at, const void *number, size_t size) {
    varve_world *world = varve_run_world(from->run);
    memcpy(from->forged, from->bytes, from->size);
    memcpy(from->forged + at, number, size);
    uint64_t checksum = varve_hash(from->forged, from->size - SEAL, 0);
    memcpy(from->forged + from->size - SEAL, &checksum, SEAL);
    if (varve_world_restore(world, from->forged, from->size, &test_error) != VARVE_OK) {
        assert_true(test_hash(from->run) == from->hash);
        return true;
    }
    for (int step = 0; step < STEPS; step++) {
        assert_ok(varve_world_step(world, &test_error));
    }
    for (size_t i = 0; i < varve_world_count(world, VARVE_ALL_METRICS); i++) {
        assert_true(isfinite(varve_world_value(world, VARVE_ALL_METRICS, i)));
    }
    assert_ok(varve_world_restore(world, from->bytes, from->size, &test_error));
    return false;
}

static void forge(void **state) {
    char **arguments = *state;
    os_function *entry = NULL;
    assert_null(os_load_function(arguments[1], "varve_plugin", &entry));
    const varve_subsystem *plugin = ((const varve_subsystem *(*)(uint32_t *))entry)(&(uint32_t){0});
    varve_options options = {
        .size = sizeof options, .threads = 1, .plugins = &plugin, .plugin_count = 1};
    varve_memory *memory = varve_memory_create(NULL);
    original from = {.run = test_run_file(&options, arguments[2])};
    test_run_to(from.run, FRAME);
    assert_ok(varve_world_snapshot(varve_run_world(from.run), memory, &from.bytes, &from.size,
                                   &test_error));
    from.hash = test_hash(from.run);
    from.forged = varve_alloc(memory, from.size, 1);
    size_t refused = 0;
    /* Past the header, which is the core's to judge. */
    for (size_t at = 3 * SEAL; at + sizeof(double) + SEAL <= from.size; at++) {
        for (size_t i = 0; i < VARVE_COUNT(floats); i++) {
            refused += is_refused(&from, at, &floats[i], sizeof(float));
        }
        for (size_t i = 0; i < VARVE_COUNT(doubles); i++) {
            refused += is_refused(&from, at, &doubles[i], sizeof(double));
        }
    }
    printf("%zu refused\n", refused);
    varve_memory_destroy(memory);
    test_end(from.run);
}

int main(int count, char **arguments) {
    const struct CMUnitTest tests[] = {cmocka_unit_test_prestate(forge, arguments)};
    return count == 3 ? cmocka_run_group_tests(tests, NULL, NULL) : 2;
}
