/* The writer and the reader together, against the world that was recorded. */
#include "platform/folders.h"
#include "specimen.h"
#include "support.h"
#include "trace/reader.h"
#include "trace/writer.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const varve_subsystem *const plugins[] = {&specimen_subsystem};

typedef struct fixture {
    char folder[256], path[300], partial[320];
    varve_memory *memory;
    varve_options options;
    varve_scenario *scenario;
    varve_run *run;
} fixture;

static int set_up(void **state) {
    fixture *f = calloc(1, sizeof(*f));
    assert_true(os_make_scratch_folder(f->folder, sizeof f->folder));
    snprintf(f->path, sizeof(f->path), "%s/t.h5", f->folder);
    snprintf(f->partial, sizeof(f->partial), "%s.partial", f->path);
    f->memory = varve_memory_create(NULL);
    f->options = (varve_options){
        .size = sizeof(varve_options), .threads = 1, .plugins = plugins, .plugin_count = 1};
    *state = f;
    return 0;
}

static int tear_down(void **state) {
    fixture *f = *state;
    varve_run_destroy(f->run);
    varve_scenario_destroy(f->scenario);
    varve_memory_destroy(f->memory);
    unlink(f->path);
    unlink(f->partial);
    int left_behind = rmdir(f->folder);
    free(f);
    return left_behind;
}

static void start(fixture *f, int32_t frames, int every, int depth, int ticks) {
    varve_run_destroy(f->run);
    varve_scenario_destroy(f->scenario);
    varve_value *document = varve_value_create(NULL);
    varve_set_text(document, "seed", "18446744073709551615");
    varve_set_number(document, "frames", frames);
    varve_set_number(document, "record.every", every);
    varve_set_number(document, "test-specimen.depth", depth);
    varve_set_number(document, "test-specimen.ticks", ticks);
    assert_ok(varve_scenario_create(document, "specimen.json", &f->scenario, &test_error));
    varve_value_destroy(document);
    assert_ok(varve_run_create(f->scenario, &f->options, -1, &f->run, &test_error));
}

/* Records up to a frame, and leaves the writer open. */
static varve_status record_to(fixture *f, const varve_options *options, int32_t last,
                              trace_writer **writer) {
    VARVE_TRY(trace_writer_open(f->path, f->run, options, writer, &test_error));
    while (varve_run_frame(f->run) < last) {
        assert_ok(varve_run_step(f->run, &test_error));
        VARVE_TRY(trace_writer_frame(*writer, false, &test_error));
    }
    return VARVE_OK;
}

static void record(fixture *f, const varve_options *options) {
    trace_writer *writer = NULL;
    assert_ok(record_to(f, options, varve_run_frames(f->run), &writer));
    assert_ok(trace_writer_close(writer, &test_error));
}

static trace_reader *open_trace(const char *path) {
    trace_reader *reader = NULL;
    assert_ok(trace_reader_open(path, &reader, &test_error));
    return reader;
}

static uint64_t hash_of_file(fixture *f) {
    enum { ROOM = 4 << 20 };
    uint8_t *bytes = varve_alloc(f->memory, ROOM, 1);
    FILE *stream = fopen(f->path, "rb");
    assert_non_null(stream);
    size_t size = fread(bytes, 1, ROOM, stream);
    fclose(stream);
    assert_in_range(size, 1, ROOM - 1);
    return varve_hash(bytes, size, 0);
}

/* ---- What is recorded ----------------------------------------------------------------------- */

typedef struct comparison {
    fixture *f;
    trace_state *state;
    size_t views;
} comparison;

static bool compare_view(void *user, const varve_view *live) {
    comparison *c = user;
    const varve_view *kept = scene_find(c->state, live->owner, live->array->name, live->part);
    assert_non_null(kept);
    assert_int_equal(kept->rank, live->rank);
    assert_memory_equal(kept->shape, live->shape, sizeof(live->shape));
    assert_true(kept->array->element == live->array->element &&
                kept->array->role == live->array->role &&
                kept->array->derived == live->array->derived &&
                kept->array->colour == live->array->colour &&
                kept->array->palette_count == live->array->palette_count);
    assert_string_equal(kept->array->help, live->array->help);
    varve_vec3 miss = varve_sub(varve_view_place(kept, varve_v3(1, 2, 3)),
                                varve_view_place(live, varve_v3(1, 2, 3)));
    assert_true(varve_length(miss) == 0);

    size_t size = varve_view_elements(live) * varve_element_size(live->array->element);
    uint8_t *bytes = varve_alloc(c->f->memory, 2 * size + 8, 1);
    assert_true(varve_view_read(live, NULL, NULL, bytes));
    assert_ok(trace_view_read(kept, NULL, NULL, bytes + size, &test_error));
    assert_true(memcmp(bytes, bytes + size, size) == 0);
    varve_free(bytes);
    c->views++;
    return true;
}

static void every_frame_reads_back_as_the_world_showed_it(void **state) {
    fixture *f = *state;
    start(f, 12, 1, 40, 2);
    record(f, &f->options);
    start(f, 12, 1, 40, 2);
    trace_reader *reader = open_trace(f->path);
    const trace_summary *summary = trace_reader_summary(reader);
    assert_true(summary->complete && summary->frames == 12 && summary->seed == UINT64_MAX);
    assert_int_equal(summary->states.count, 13);
    assert_string_equal(summary->plugins.items[0], "test-specimen");
    assert_int_equal(summary->subsystems.items[0].behaviour, 7);
    for (int32_t frame = 0; frame <= 12; frame++) {
        assert_ok(varve_run_step(f->run, &test_error));
        comparison c = {.f = f};
        assert_ok(trace_state_open(reader, frame, &c.state, &test_error));
        assert_true(varve_world_views(varve_run_world(f->run), compare_view, &c));
        assert_int_equal(c.views, c.state->view_count);
        trace_state_close(c.state);

        uint64_t live = 0;
        uint64_t kept = 0;
        double square = 0;
        assert_ok(varve_world_hash(varve_run_world(f->run), &live, NULL, &test_error));
        assert_ok(trace_reader_hashes(reader, "world", (size_t)frame, 1, &kept, &test_error));
        assert_ok(trace_reader_metric(reader, "test-specimen.square", (size_t)frame, 1, &square,
                                      &test_error));
        assert_true(live == kept && square == frame * frame);
    }
    trace_reader_close(reader);
}

static uint64_t copy_at(trace_reader *reader, int32_t frame, const char *array, const char *part) {
    trace_state *state = NULL;
    assert_ok(trace_state_open(reader, frame, &state, &test_error));
    const varve_view *view = scene_find(state, "test-specimen", array, part);
    assert_non_null(view);
    uint64_t key = view->source_key;
    trace_state_close(state);
    return key;
}

static void only_what_changed_is_stored_again(void **state) {
    fixture *f = *state;
    start(f, 8, 1, 40, 0);
    record(f, NULL);
    trace_reader *reader = open_trace(f->path);
    for (int32_t frame = 1; frame <= 8; frame++) {
        const struct {
            const char *array, *part;
            bool changes;
        } cases[] = {{"block", "", frame % 2 == 0}, {"kind", "t2", frame == 5},
                     {"kind", "t1", false},         {"tiles", "t0", frame == 7},
                     {"drops", "", true},           {"shapes", "", false}};
        for (size_t i = 0; i < VARVE_COUNT(cases); i++) {
            assert_int_equal(copy_at(reader, frame, cases[i].array, cases[i].part) !=
                                 copy_at(reader, frame - 1, cases[i].array, cases[i].part),
                             cases[i].changes);
        }
    }
    trace_reader_close(reader);
}

static void stamps_change_no_byte(void **state) {
    fixture *f = *state;
    uint64_t hashes[3];
    for (uint32_t i = 0; i < 3; i++) {
        f->options.kernel = i == 0 ? VARVE_KERNEL_REFERENCE : VARVE_KERNEL_SCALAR;
        f->options.threads = i == 2 ? 2 : 1;
        start(f, 20, 1, 40, 2);
        record(f, &f->options);
        hashes[i] = hash_of_file(f);
    }
    assert_true(hashes[0] == hashes[1] && hashes[0] == hashes[2]);
}

static bool check_tick(void *user, const trace_cell *row) {
    static const char *const moods[] = {"calm", "=1+1", "<b>\"a\",b</b>"};
    int *serial = user;
    int frame = *serial / 500 + 1;
    assert_true(row[0].number == frame && row[2].number == frame % 2 && row[4].number == *serial);
    assert_true(row[6].number == frame && row[7].number == -frame && row[8].number == 0.5);
    assert_string_equal(row[1].text, "test-specimen");
    assert_string_equal(row[3].text, moods[*serial % 3]);
    assert_string_equal(row[5].text, "test-specimen");
    (*serial)++;
    return true;
}

static void events_keep_their_order_across_batches_and_commits(void **state) {
    fixture *f = *state;
    start(f, 40, 100, 1, 500);
    record(f, NULL);
    trace_reader *reader = open_trace(f->path);
    const trace_table *table = &trace_reader_summary(reader)->events.items[0];
    assert_string_equal(table->columns[6].name, "point_x");
    assert_string_equal(table->columns[6].unit, "m");
    int rows = 0;
    assert_ok(trace_reader_each_row(reader, table, check_tick, &rows, &test_error));
    assert_int_equal(rows, 40 * 500);
    trace_reader_close(reader);
}

/* ---- How it ends ---------------------------------------------------------------------------- */

static void an_early_close_records_the_last_state(void **state) {
    fixture *f = *state;
    start(f, 100, 30, 1, 0);
    trace_writer *writer = NULL;
    assert_ok(record_to(f, NULL, 7, &writer));
    assert_ok(trace_writer_close(writer, &test_error));
    trace_reader *reader = open_trace(f->path);
    const trace_summary *summary = trace_reader_summary(reader);
    assert_true(summary->complete && summary->frames == 7 && summary->states.count == 2);
    assert_int_equal(summary->states.items[1], 7);
    assert_int_not_equal(access(f->partial, F_OK), 0);
    trace_reader_close(reader);
}

static void an_abandoned_trace_leaves_the_earlier_one_alone(void **state) {
    fixture *f = *state;
    start(f, 2, 1, 1, 0);
    record(f, NULL);
    uint64_t before = hash_of_file(f);
    start(f, 100, 2, 1, 1);
    trace_writer *writer = NULL;
    assert_ok(record_to(f, NULL, 5, &writer));
    trace_writer_abandon(writer);
    assert_true(hash_of_file(f) == before);
    trace_reader *reader = open_trace(f->partial);
    const trace_summary *summary = trace_reader_summary(reader);
    assert_true(!summary->complete && summary->frames == 5 && summary->events.items[0].rows == 5);
    trace_reader_close(reader);
}

static void two_writers_cannot_share_a_name(void **state) {
    fixture *f = *state;
    start(f, 2, 1, 1, 0);
    trace_writer *first = NULL;
    trace_writer *second = NULL;
    assert_ok(record_to(f, NULL, 2, &first));
    assert_int_equal(trace_writer_open(f->path, f->run, NULL, &second, &test_error), VARVE_SYSTEM);
    assert_non_null(strstr(test_error.message, "another run"));
    assert_ok(trace_writer_close(first, &test_error));
    trace_reader_close(open_trace(f->path));
}

/* ---- Memory --------------------------------------------------------------------------------- */

typedef struct meter {
    size_t used, peak, calls, failing_call;
} meter;

static void *allocate(void *user, size_t bytes) {
    meter *m = user;
    if (++m->calls == m->failing_call) {
        return NULL;
    }
    m->used += bytes;
    m->peak = m->used > m->peak ? m->used : m->peak;
    return malloc(bytes);
}

static void release(void *user, void *block, size_t bytes) {
    ((meter *)user)->used -= bytes;
    free(block);
}

static size_t peak_of(fixture *f, int32_t frames, int every, int depth) {
    meter m = {0};
    const varve_allocator allocator = {sizeof(allocator), &m, allocate, release};
    start(f, frames, every, depth, 0);
    record(f, &(varve_options){.size = sizeof(varve_options), .allocator = &allocator});
    assert_int_equal(m.used, 0);
    return m.peak;
}

static void a_large_lazy_grid_is_never_held_whole(void **state) {
    /* The grid is 5 MB. */
    assert_in_range(peak_of(*state, 1, 1, 1024), 1, 1500000);
}

static void every_failed_allocation_is_reported(void **state) {
    fixture *f = *state;
    size_t failures = 0;
    varve_status status = VARVE_NO_MEMORY;
    for (size_t call = 1; status != VARVE_OK; call += test_rounds(1) > 1 ? 1 : 5) {
        meter m = {.failing_call = call};
        const varve_allocator allocator = {sizeof(allocator), &m, allocate, release};
        start(f, 1, 1, 1, 1);
        trace_writer *writer = NULL;
        status =
            record_to(f, &(varve_options){.size = sizeof(varve_options), .allocator = &allocator},
                      1, &writer);
        if (status == VARVE_OK) {
            status = trace_writer_close(writer, &test_error);
        } else {
            trace_writer_abandon(writer);
        }
        assert_int_equal(status, m.calls >= call ? VARVE_NO_MEMORY : VARVE_OK);
        assert_int_equal(access(f->path, F_OK) == 0, status == VARVE_OK);
        assert_int_equal(m.used, 0);
        failures += status != VARVE_OK;
    }
    assert_true(failures > 10);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_frame_reads_back_as_the_world_showed_it),
        TEST(only_what_changed_is_stored_again),
        TEST(stamps_change_no_byte),
        TEST(events_keep_their_order_across_batches_and_commits),
        TEST(an_early_close_records_the_last_state),
        TEST(an_abandoned_trace_leaves_the_earlier_one_alone),
        TEST(two_writers_cannot_share_a_name),
        TEST(a_large_lazy_grid_is_never_held_whole),
        TEST(every_failed_allocation_is_reported),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
