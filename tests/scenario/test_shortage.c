/* Fails each call to malloc in turn, whether ours or that of cJSON, libpng, SQLite or zstd. The
 * result must be "out of memory", or else just what it would have been. A sanitizer finds leaks. */
#include "support.h"

#ifndef __GLIBC__
int main(void) {
    return 77; /* skipped: only glibc lets a program come before every library's malloc */
}
#else
#include <png.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* These come before any library's malloc, and pass on to a sanitizer's or else to glibc's. They
 * are first called before the sanitizer is ready. */
#define EARLY __attribute__((no_sanitize("address", "thread", "undefined")))
void *sanitizer_realloc(void *, size_t) __asm__("__interceptor_realloc") __attribute__((weak));
void *sanitizer_calloc(size_t, size_t) __asm__("__interceptor_calloc") __attribute__((weak));
void *sanitizer_malloc(size_t) __asm__("__interceptor_malloc") __attribute__((weak));
void *glibc_realloc(void *, size_t) __asm__("__libc_realloc");
void *glibc_calloc(size_t, size_t) __asm__("__libc_calloc");
void *glibc_malloc(size_t) __asm__("__libc_malloc");

static volatile size_t calls, fail_at;

EARLY static bool fails(void) {
    return fail_at && ++calls == fail_at;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
EARLY void *malloc(size_t size) {
    return fails() ? NULL : (sanitizer_malloc ? sanitizer_malloc : glibc_malloc)(size);
}

EARLY void *calloc(size_t count, size_t size) {
    return fails() ? NULL : (sanitizer_calloc ? sanitizer_calloc : glibc_calloc)(count, size);
}

EARLY void *realloc(void *block, size_t size) {
    return fails() ? NULL : (sanitizer_realloc ? sanitizer_realloc : glibc_realloc)(block, size);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* A job adds what it has read or computed to a hash. */
typedef varve_status job(uint64_t *hash);

static varve_status attempt(job *work, size_t at, uint64_t *hash) {
    *hash = calls = 0;
    fail_at = at;
    varve_status status = work(hash);
    fail_at = 0;
    return status;
}

/* About `samples` of the calls; with enough VARVE_ROUNDS, each of them. */
static void fail_in_turn(job *work, int samples) {
    uint64_t expected, hash;
    assert_ok(attempt(work, SIZE_MAX, &expected));
    size_t total = calls, stride = 1 + total / (size_t)test_rounds(samples), reported = 0;
    for (size_t at = 1; at <= total; at += stride) {
        varve_status status = attempt(work, at, &hash);
        reported += status == VARVE_NO_MEMORY;
        if (status == VARVE_OK ? hash != expected
                               : status != VARVE_NO_MEMORY || test_error.status != status) {
            fail_msg("allocation %zu of %zu gave status %d: %s", at, total, status,
                     status ? test_error.message : "another result");
        }
    }
    assert_true(reported > 0);
}

/* ---- Reading --------------------------------------------------------------------------------- */

static varve_status resolve(varve_scenario *scenario, uint64_t *hash) {
    varve_run *run;
    VARVE_TRY(varve_scenario_set(scenario, "eye.position=[1, 2.5, 3]", &test_error));
    VARVE_TRY(varve_run_create(scenario, NULL, -1, &run, &test_error));
    varve_memory *memory = varve_memory_create(NULL);
    const char *text = memory ? varve_json_text(memory, varve_run_resolved(run), true) : NULL;
    varve_status status = text ? VARVE_OK : varve_value_status(NULL, &test_error);
    *hash = text ? varve_id_of(text) : 0;
    varve_memory_destroy(memory);
    varve_run_destroy(run);
    return status;
}

static uint8_t picture[256];
static size_t picture_size = sizeof picture;

static varve_status decode(varve_scenario *scenario, uint64_t *hash) {
    static const char *const meshes[] = {
        "../fuzz/corpus/obj/two-shells.obj", "../fuzz/corpus/obj/open-ell.obj",
        "../fuzz/corpus/stl/ascii.stl", "../fuzz/corpus/stl/binary.stl"};
    const varve_asset *asset;
    for (size_t i = 0; i < VARVE_COUNT(meshes); i++) {
        VARVE_TRY(varve_scenario_asset(scenario, VARVE_ASSET_MESH, meshes[i], &asset, &test_error));
        *hash = varve_hash(asset->vertices, asset->vertex_count * sizeof(varve_vec3), *hash);
        *hash = varve_hash(asset->triangles, asset->triangle_count * 3 * sizeof(uint32_t), *hash);
    }
    VARVE_TRY(varve_scenario_asset(scenario, VARVE_ASSET_VOXELS, "../fuzz/corpus/vox/scene.vox",
                                   &asset, &test_error));
    *hash = varve_hash(asset->voxels, asset->voxel_count * sizeof(varve_voxel), *hash);
    VARVE_TRY(varve_scenario_supply(scenario, "a.png", picture, picture_size, &test_error));
    VARVE_TRY(varve_scenario_asset(scenario, VARVE_ASSET_IMAGE, "a.png", &asset, &test_error));
    *hash = varve_hash(asset->samples, sizeof(uint16_t) * asset->width * asset->height, *hash);
    return VARVE_OK;
}

static varve_status with_scenario(varve_status (*use)(varve_scenario *, uint64_t *),
                                  uint64_t *hash) {
    varve_scenario *scenario;
    VARVE_TRY(
        varve_scenario_load(test_source("tests/conformance/terrain.json"), &scenario, &test_error));
    varve_status status = use(scenario, hash);
    varve_scenario_destroy(scenario);
    return status;
}

static varve_status read_scenario(uint64_t *hash) {
    return with_scenario(resolve, hash);
}

static varve_status read_assets(uint64_t *hash) {
    return with_scenario(decode, hash);
}

static void a_scenario_is_read_whole_or_memory_is_blamed(void **state) {
    (void)state;
    fail_in_turn(read_scenario, 300);
}

static void assets_are_read_whole_or_memory_is_blamed(void **state) {
    (void)state;
    png_image image = {.version = PNG_IMAGE_VERSION, .width = 3, .height = 2};
    assert_true(png_image_write_to_memory(&image, picture, &picture_size, 0, "height", 0, NULL));
    fail_in_turn(read_assets, 1000);
}

/* ---- The terrain's store --------------------------------------------------------------------- */

static char store[] = "/tmp/varve-shortage-XXXXXX";

static varve_status play(varve_run *run, uint64_t *hash) {
    while (varve_run_frame(run) < varve_run_frames(run)) {
        VARVE_TRY(varve_run_step(run, &test_error));
    }
    VARVE_TRY(varve_world_hash(varve_run_world(run), hash, NULL, &test_error));
    return varve_world_finish(varve_run_world(run), &test_error);
}

static varve_status play_in_store(const char *text, uint64_t *hash) {
    varve_options options = {
        .size = sizeof options, .threads = 1, .store = store, .store_writable = true};
    varve_value *document;
    varve_scenario *scenario;
    varve_run *run = NULL;
    VARVE_TRY(varve_json_parse(text, strlen(text), "test.json", &document, &test_error));
    varve_status status = varve_scenario_create(document, "test.json", &scenario, &test_error);
    status = status ? status : varve_run_create(scenario, &options, -1, &run, &test_error);
    status = status ? status : play(run, hash);
    varve_run_destroy(run);
    varve_scenario_destroy(scenario);
    varve_value_destroy(document);
    return status;
}

#define FLAT                                                                                       \
    "{\"frames\": 1, \"terrain\": {\"size\": [64, 64, 64], \"generator\": \"flat\", \"ground\": 9"

static varve_status save_and_reopen(uint64_t *hash) {
    unlink(store);
    VARVE_TRY(play_in_store(FLAT "}, \"script\": [{\"frame\": 1, \"do\": \"terrain.set\", "
                                 "\"block\": [1, 20, 1], \"type\": 3}]}",
                            hash));
    return play_in_store(FLAT ", \"probes\": [{\"id\": \"spot\", \"block\": [1, 20, 1]}]}}", hash);
}

static void a_world_file_is_saved_and_read_whole_or_memory_is_blamed(void **state) {
    (void)state;
    assert_int_equal(close(mkstemp(store)), 0);
    fail_in_turn(save_and_reopen, 60);
    unlink(store);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_scenario_is_read_whole_or_memory_is_blamed),
        cmocka_unit_test(assets_are_read_whole_or_memory_is_blamed),
        cmocka_unit_test(a_world_file_is_saved_and_read_whole_or_memory_is_blamed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#endif
