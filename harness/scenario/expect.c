/* Tests of metrics and of event counts, and the verdicts on a scenario's `expect`. */
#include "scenario/run.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "no_memory.h"
#include "text/text.h"

varve_status run_read_id(const varve_run *run, const varve_value *value, varve_id *id,
                         varve_error *error) {
    const char *name = varve_value_text(varve_value_find(value, "id"));
    *id = name ? varve_id_of(name) : 0;
    if (name == NULL || varve_name(varve_world_context(run->world), *id)[0]) {
        return VARVE_OK;
    }
    return run_find(run, VARVE_ALL_ENTITIES, value, "id", &(size_t){0}, error);
}

varve_status run_read_test(varve_run *run, const varve_value *value, run_test *test,
                           varve_error *error) {
    const keys_test *keys = &test->keys;
    VARVE_TRY(varve_record_read(run->memory, &keys_test_table, value, &test->keys, error));
    VARVE_TRY(keys->metric ? run_find(run, VARVE_ALL_METRICS, value, "metric", &test->index, error)
                           : run_find(run, VARVE_ALL_EVENTS, value, "event", &test->index, error));
    test->first = keys->frame >= 0 ? keys->frame : keys->from >= 0 ? keys->from : 0;
    test->last = keys->frame >= 0 ? keys->frame : keys->to >= 0 ? keys->to : INT32_MAX;
    return run_read_id(run, value, &test->id, error);
}

void run_test_bounds(const keys_test *test, double *least, double *most) {
    *least = test->min == KEYS_NO_BOUND ? -INFINITY : test->min;
    *most = test->max;
    if (test->equals != KEYS_NO_BOUND) {
        *least = varve_max(*least, test->equals - test->tolerance);
        *most = varve_min(*most, test->equals + test->tolerance);
    }
}

bool run_test_holds(const keys_test *test, double value) {
    double least, most;
    run_test_bounds(test, &least, &most);
    return value >= least && value <= most;
}

/* ---- Expectations ---------------------------------------------------------------------------- */

enum { DESCRIPTION_SIZE = 639 };

/* What does not fit is cut off. */
VARVE_PRINTF(2, 3) static void append(char text[DESCRIPTION_SIZE], const char *format, ...) {
    size_t length = strlen(text);
    va_list args;
    va_start(args, format);
    vsnprintf(text + length, DESCRIPTION_SIZE - length, format, args);
    va_end(args);
}

static void print_bound(char text[DESCRIPTION_SIZE], const char *words, double bound) {
    char digits[TEXT_NUMBER_SIZE];
    if (bound != KEYS_NO_BOUND) {
        append(text, " %s %s", words, text_from_number(bound, digits));
    }
}

static const char *describe(varve_memory *memory, const run_expect *expect) {
    const keys_test *keys = &expect->test.keys;
    char text[DESCRIPTION_SIZE] = "";
    append(text, "%s%s", keys->event ? "the count of " : "", expect->shown.subject);
    if (keys->id) {
        append(text, " for %s", keys->id);
    }
    if (expect->test.first == expect->test.last) {
        append(text, " at frame %d", expect->test.last);
    } else if (keys->from >= 0 || keys->to >= 0) {
        append(text, " in frames %d to %d", expect->test.first, expect->test.last);
    }
    append(text, "%s", expect->each_frame ? " always" : "");
    print_bound(text, "equals", keys->equals);
    print_bound(text, "within", keys->tolerance > 0 ? keys->tolerance : KEYS_NO_BOUND);
    bool equals = keys->equals != KEYS_NO_BOUND, min = keys->min != KEYS_NO_BOUND;
    print_bound(text, equals ? "and is at least" : "is at least", keys->min);
    print_bound(text, min ? "and at most" : equals ? "and is at most" : "is at most", keys->max);
    return varve_alloc_text(memory, text);
}

static varve_status refuse_if_late(const varve_run *run, const varve_value *value, int32_t end,
                                   varve_error *error) {
    static const char *const keys[] = {"frame", "from", "to"};
    for (size_t i = 0; i < VARVE_COUNT(keys); i++) {
        const varve_value *frame = varve_value_find(value, keys[i]);
        if (varve_value_number(frame) > end) {
            return varve_value_refuse(frame, error, "frame %.0f is past the last frame, %d",
                                      varve_value_number(frame), run->written_frames);
        }
    }
    return VARVE_OK;
}

/* The values for which run_test_holds is true. */
static varve_status read_expectation(varve_run *run, const varve_value *value, run_expect *expect,
                                     varve_error *error) {
    run_test *test = &expect->test;
    const keys_test *keys = &test->keys;
    int32_t end = run->frames > run->written_frames ? run->frames : run->written_frames;
    VARVE_TRY(run_read_test(run, value, test, error));
    VARVE_TRY(refuse_if_late(run, value, end, error));
    expect->each_frame = keys->always || (keys->metric && (keys->from >= 0 || keys->to >= 0));
    test->last = test->last < end ? test->last : end;
    test->first = keys->metric && !expect->each_frame ? test->last : test->first;

    /* What must hold in each frame can be judged on those that are run; nothing else can. */
    bool cut = expect->each_frame && test->first <= run->frames && test->last > run->frames;
    test->last = cut ? run->frames : test->last;
    bool skipped = test->last > run->frames;
    if (skipped) {
        run->skipped++;
    } else {
        varve_value *kept = varve_set_copy(run->resolved, "expect[]", value);
        if (cut && keys->to >= 0) {
            varve_set_number(kept, "to", test->last);
        }
    }
    if (keys->event) {
        varve_world_request_events(run->world, test->index);
    }
    /* From a copy, since finding the path of the original would walk the whole list. */
    varve_error place;
    varve_value_refuse(varve_set_copy(run->working, "place", varve_value_first(value)), &place,
                       "here");
    expect->shown = (varve_expectation){.size = sizeof expect->shown,
                                        .verdict = skipped ? VARVE_SKIPPED : VARVE_PENDING,
                                        .subject = keys->metric ? keys->metric : keys->event,
                                        .line = place.line,
                                        .column = place.column,
                                        .file = varve_value_file(value) ? varve_value_file(value)
                                                                        : run->scenario->path};
    run_test_bounds(keys, &expect->shown.least, &expect->shown.most);
    expect->shown.most = expect->shown.most == KEYS_NO_BOUND ? INFINITY : expect->shown.most;
    expect->shown.text = describe(run->memory, expect);
    return expect->shown.text ? varve_value_status(run->working, error) : no_memory(error);
}

varve_status run_read_expect(varve_run *run, const varve_value *list, varve_error *error) {
    if (!VARVE_RESIZE(run->memory, &run->expect, varve_value_count(list))) {
        return no_memory(error);
    }
    size_t index = 0;
    EACH_VALUE(value, list) {
        VARVE_TRY(read_expectation(run, value, &run->expect.items[index++], error));
    }
    return VARVE_OK;
}

const varve_expectation *varve_run_expectation(const varve_run *run, size_t index) {
    return index < run->expect.count ? &run->expect.items[index].shown : NULL;
}

bool varve_run_passed(const varve_run *run) {
    for (size_t i = 0; i < run->expect.count; i++) {
        if (run->expect.items[i].shown.verdict == VARVE_FAILED) {
            return false;
        }
    }
    return true;
}
