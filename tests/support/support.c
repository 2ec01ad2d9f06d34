/* What the C tests share. */
#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

varve_error test_error;

void test_near(double found, double expected, double tolerance, const char *what, const char *file,
               int line) {
    if (!(fabs(found - expected) <= tolerance)) {
        print_error("%s is %.17g, not %.17g within %g\n", what, found, expected, tolerance);
        _fail(file, line);
    }
}

void test_status(varve_status found, varve_status expected, const char *words, const char *file,
                 int line) {
    char text[sizeof test_error] = "";
    if (found != VARVE_OK) {
        varve_error_text(&test_error, text, sizeof text);
    }
    if (found != expected || !strstr(text, words)) {
        print_error("expected status %d \"%s\", found status %d \"%s\"\n", expected, words, found,
                    text);
        _fail(file, line);
    }
}

void *test_find_bytes(void *bytes, size_t size, const void *wanted, size_t wanted_size) {
    for (size_t at = 0; at + wanted_size <= size; at++) {
        if (memcmp((char *)bytes + at, wanted, wanted_size) == 0) {
            return (char *)bytes + at;
        }
    }
    return NULL;
}

int test_rounds(int rounds) {
    const char *factor = getenv("VARVE_ROUNDS");
    return (int)varve_clamp(rounds * (factor ? strtod(factor, NULL) : 1), rounds, 1e9);
}

const char *test_source(const char *path) {
    static char whole[4096];
    snprintf(whole, sizeof whole, "%s/%s", SOURCE_ROOT, path);
    return whole;
}

static varve_status parse(varve_value **value, const char *format, va_list args) {
    char *text;
    assert_true(vasprintf(&text, format, args) >= 0);
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\'')) {
        *quote = '"';
    }
    varve_status status = varve_json_parse(text, strlen(text), "test.json", value, &test_error);
    free(text);
    return status;
}

/* Takes over the scenario. */
static varve_status start(varve_scenario *scenario, const varve_options *options, varve_run **run) {
    varve_status status = varve_run_create(
        scenario, options ? options : TEST_OPTIONS(VARVE_KERNEL_AUTO, 1), -1, run, &test_error);
    if (status == VARVE_OK) {
        status = varve_run_step(*run, &test_error);
    }
    if (status != VARVE_OK) {
        varve_run_destroy(*run);
        varve_scenario_destroy(scenario);
    }
    return status;
}

varve_run *test_run_file(const varve_options *options, const char *path) {
    varve_scenario *scenario;
    varve_run *run;
    assert_ok(varve_scenario_load(path, &scenario, &test_error));
    assert_ok(start(scenario, options, &run));
    return run;
}

varve_run *test_run_value(const varve_options *options, const varve_value *document) {
    varve_scenario *scenario;
    varve_run *run;
    assert_ok(varve_scenario_create(document, "test.json", &scenario, &test_error));
    assert_ok(start(scenario, options, &run));
    return run;
}

static varve_status start_text(const varve_options *options, varve_run **run, const char *format,
                               va_list args) {
    varve_value *document;
    varve_scenario *scenario;
    VARVE_TRY(parse(&document, format, args));
    assert_ok(varve_scenario_create(document, "test.json", &scenario, &test_error));
    varve_value_destroy(document);
    return start(scenario, options, run);
}

varve_run *test_run(const varve_options *options, const char *format, ...) {
    varve_run *run = NULL;
    va_list args;
    va_start(args, format);
    varve_status status = start_text(options, &run, format, args);
    va_end(args);
    assert_ok(status);
    return run;
}

varve_status test_try(const varve_options *options, const char *format, ...) {
    varve_run *run = NULL;
    va_list args;
    va_start(args, format);
    varve_status status = start_text(options, &run, format, args);
    va_end(args);
    if (status == VARVE_OK) {
        test_end(run);
    }
    return status;
}

void test_end(varve_run *run) {
    varve_scenario *scenario = varve_run_scenario(run);
    varve_run_destroy(run);
    varve_scenario_destroy(scenario);
}

void test_run_to(varve_run *run, int32_t frame) {
    while (varve_run_frame(run) < frame) {
        assert_ok(varve_run_step(run, &test_error));
    }
}

void test_command(varve_run *run, const char *name, const char *format, ...) {
    varve_value *value;
    va_list args;
    va_start(args, format);
    varve_status status = parse(&value, format, args);
    va_end(args);
    assert_ok(status);
    assert_ok(varve_world_command(varve_run_world(run), name, value, &test_error));
    varve_value_destroy(value);
}

static size_t find(const varve_run *run, varve_catalogue catalogue, const char *name) {
    size_t index = 0;
    assert_ok(varve_world_find(varve_run_world(run), catalogue, name, &index, &test_error));
    return index;
}

double test_metric(const varve_run *run, const char *name) {
    return varve_world_value(varve_run_world(run), VARVE_ALL_METRICS,
                             find(run, VARVE_ALL_METRICS, name));
}

double test_counter(const varve_run *run, const char *name) {
    return varve_world_value(varve_run_world(run), VARVE_ALL_COUNTERS,
                             find(run, VARVE_ALL_COUNTERS, name));
}

uint64_t test_event_total(const varve_run *run, const char *name) {
    return varve_run_event_total(run, find(run, VARVE_ALL_EVENTS, name));
}

uint64_t test_hash(varve_run *run) {
    uint64_t hash = 0;
    assert_ok(varve_world_hash(varve_run_world(run), &hash, NULL, &test_error));
    return hash;
}

varve_view test_view(const varve_run *run, const char *owner, const char *array) {
    varve_view view = {.size = sizeof view};
    assert_ok(varve_world_view(varve_run_world(run), owner, array, &view, &test_error));
    return view;
}

static void *allocate(void *user, size_t bytes) {
    test_allocator *counting = user;
    if (++counting->allocations == counting->fail_at) {
        return NULL;
    }
    counting->live_bytes += bytes;
    return malloc(bytes);
}

static void release(void *user, void *block, size_t bytes) {
    ((test_allocator *)user)->live_bytes -= bytes;
    free(block);
}

void test_allocator_init(test_allocator *counting) {
    *counting =
        (test_allocator){.allocator = {sizeof(varve_allocator), counting, allocate, release}};
}
