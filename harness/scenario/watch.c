/* Tests start and end by a sorted timeline, and events are counted once for all who read them. An
 * entry with `when` watches one test that fails, as a SAT solver's clause watches a literal: it
 * waits in a heap until the value passes that test's bound. */
#include "scenario/watch.h"

#include <assert.h>
#include <stdlib.h>

#include "no_memory.h"
#include "scenario/heap.h"
#include "scenario/run.h"

static int compare(uint64_t a, uint64_t b) {
    return (a > b) - (a < b);
}

static int by_what_is_read(const void *left, const void *right) {
    const watch_source *a = left, *b = right;
    return a->is_event != b->is_event ? compare(a->is_event, b->is_event)
           : a->index != b->index     ? compare(a->index, b->index)
                                      : compare(a->id, b->id);
}

static int by_frame(const void *left, const void *right) {
    const watch_moment *a = left, *b = right;
    return a->frame != b->frame ? compare((uint64_t)a->frame, (uint64_t)b->frame)
                                : compare(a->what, b->what);
}

static watch_source *find_source(const watch *w, watch_source key) {
    return w->sources.count
               ? bsearch(&key, w->sources.items, w->sources.count, sizeof key, by_what_is_read)
               : NULL;
}

static watch_source key_of_test(const run_test *test) {
    bool is_event = test->keys.event != NULL;
    return (watch_source){
        .is_event = is_event, .index = test->index, .id = is_event ? test->id : 0};
}

static watch_source key_of_event(size_t event, varve_id id) {
    return (watch_source){.is_event = true, .index = event, .id = id};
}

/* ---- Setting up ------------------------------------------------------------------------------ */

static bool add_moment(varve_run *run, watch_moment moment) {
    return VARVE_PUSH(run->memory, &run->watch.moments, moment) &&
           VARVE_PUSH(run->memory, &run->watch.sources, key_of_test(moment.test));
}

static bool list_tests(varve_run *run) {
    bool room = true;
    for (size_t i = 0; room && i < run->script.count; i++) {
        run_entry *entry = &run->script.items[i];
        room = !entry->keys.upon.event || VARVE_PUSH(run->memory, &run->watch.sources,
                                                     key_of_event(entry->event, entry->event_id));
        for (size_t j = 0; room && j < entry->when.count; j++) {
            run_test *test = &entry->when.items[j];
            room = add_moment(run, (watch_moment){test->first, WATCH_CONDITION_OPENS, i, test});
        }
    }
    for (size_t i = 0; room && i < run->expect.count; i++) {
        run_test *test = &run->expect.items[i].test;
        room = add_moment(run, (watch_moment){test->first, WATCH_EXPECTATION_OPENS, i, test}) &&
               add_moment(run, (watch_moment){test->last, WATCH_EXPECTATION_ENDS, i, test});
    }
    return room;
}

static void sort_and_merge_sources(watch *w) {
    qsort(w->sources.items, w->sources.count, sizeof(watch_source), by_what_is_read);
    size_t kept = 1;
    for (size_t i = 1; i < w->sources.count; i++) {
        if (by_what_is_read(&w->sources.items[kept - 1], &w->sources.items[i]) != 0) {
            w->sources.items[kept++] = w->sources.items[i];
        }
    }
    w->sources.count = kept;
}

varve_status watch_create(varve_run *run, varve_error *error) {
    watch *w = &run->watch;
    if (!list_tests(run)) {
        return no_memory(error);
    }
    if (w->sources.count) {
        sort_and_merge_sources(w);
    }
    if (w->moments.count) {
        qsort(w->moments.items, w->moments.count, sizeof(watch_moment), by_frame);
    }
    for (size_t i = 0; i < w->moments.count; i++) {
        w->moments.items[i].test->source = find_source(w, key_of_test(w->moments.items[i].test));
    }
    bool room = VARVE_RESERVE(run->memory, &w->polled, w->sources.count) &&
                VARVE_RESERVE(run->memory, &w->counted, w->sources.count) &&
                VARVE_RESERVE(run->memory, &w->woken, run->script.count) &&
                VARVE_RESERVE(run->memory, &w->active, run->expect.count);
    for (size_t i = 0; room && i < run->script.count; i++) {
        const run_entry *entry = &run->script.items[i];
        if (entry->keys.upon.event) {
            watch_source *source = find_source(w, key_of_event(entry->event, entry->event_id));
            room = VARVE_PUSH(run->memory, &source->upon, i);
        }
    }
    return room ? VARVE_OK : no_memory(error);
}

/* ---- Events ---------------------------------------------------------------------------------- */

static bool count_event(varve_run *run, size_t event, size_t row, varve_id id) {
    watch *w = &run->watch;
    watch_source *source = find_source(w, key_of_event(event, id));
    if (source == NULL) {
        return true;
    }
    if (source->in_frame++ == 0) {
        w->counted.items[w->counted.count++] = (size_t)(source - w->sources.items);
    }
    source->total++;
    w->work += 1 + source->upon.count;
    bool room = true;
    for (size_t i = 0; room && i < source->upon.count; i++) {
        room = run_set_off(run, source->upon.items[i], varve_world_events(run->world, event), row);
    }
    return room;
}

/* An event is counted for all, for its own entity, and for its `other` party. */
static bool count_events(varve_run *run) {
    watch *w = &run->watch;
    while (w->counted.count) {
        w->sources.items[w->counted.items[--w->counted.count]].in_frame = 0;
    }
    bool room = true;
    bool any = w->sources.count && w->sources.items[w->sources.count - 1].is_event;
    for (size_t event = 0; any && event < varve_world_count(run->world, VARVE_ALL_EVENTS);
         event++) {
        const varve_events *events = varve_world_events(run->world, event);
        const varve_table *table = events->type->table;
        const varve_field *field = events->count ? keys_field(table, "other") : NULL;
        for (size_t row = 0; room && row < events->count; row++) {
            varve_id own = events->ids[row], other = 0;
            if (field && field->type == VARVE_ID) {
                memcpy(&other,
                       (const char *)events->rows + row * table->record_size + field->offset,
                       sizeof other);
            }
            room = count_event(run, event, row, 0) && count_event(run, event, row, own) &&
                   (other == 0 || other == own || count_event(run, event, row, other));
        }
    }
    return room;
}

static double level_of(const varve_run *run, const watch_source *source) {
    return source->is_event ? (double)source->total
                            : varve_world_value(run->world, VARVE_ALL_METRICS, source->index);
}

/* The metric, or the count within the test's range so far. */
static double observe(const varve_run *run, const run_test *test) {
    return test->keys.event && test->keys.always ? (double)test->source->in_frame
                                                 : level_of(run, test->source) - (double)test->base;
}

/* ---- The timeline and expectations ----------------------------------------------------------- */

/* Returns whether the expectation is still open. */
static bool judge(varve_run *run, run_expect *expect) {
    run->watch.work++;
    if (expect->shown.verdict != VARVE_PENDING) {
        return false;
    }
    double value = observe(run, &expect->test);
    bool holds = run_test_holds(&expect->test.keys, value);
    if (holds && run->frame < expect->test.last) {
        return true;
    }
    expect->shown.verdict = holds ? VARVE_PASSED : VARVE_FAILED;
    expect->shown.frame = run->frame;
    expect->shown.found = value;
    return false;
}

/* `counted` is how many of the events so far lie within the test's range. */
static void open_test(varve_run *run, const watch_moment *moment, int64_t counted) {
    watch *w = &run->watch;
    moment->test->base = moment->test->keys.event ? moment->test->source->total - counted : 0;
    if (moment->what == WATCH_CONDITION_OPENS) {
        run_entry *entry = &run->script.items[moment->owner];
        if (++entry->open_tests == entry->when.count && !entry->fired) {
            w->woken.items[w->woken.count++] = moment->owner;
        }
    } else if (run->expect.items[moment->owner].each_frame) {
        w->active.items[w->active.count++] = moment->owner;
    }
}

static const watch_moment *take_moment(watch *w, int32_t frame) {
    bool due = w->next_moment < w->moments.count && w->moments.items[w->next_moment].frame <= frame;
    return due ? &w->moments.items[w->next_moment++] : NULL;
}

static void follow_timeline(varve_run *run) {
    watch *w = &run->watch;
    for (const watch_moment *moment; (moment = take_moment(w, run->frame));) {
        if (moment->what != WATCH_EXPECTATION_ENDS) {
            open_test(run, moment, moment->test->source->in_frame);
        } else if (moment->test->first <= moment->test->last) {
            judge(run, &run->expect.items[moment->owner]);
        }
    }
    for (size_t i = w->active.count; i-- > 0;) {
        if (!judge(run, &run->expect.items[w->active.items[i]])) {
            w->active.items[i] = w->active.items[--w->active.count];
        }
    }
}

/* ---- Conditions ------------------------------------------------------------------------------ */

static bool is_lower(const void *a, const void *b) {
    return ((const watch_threshold *)a)->level < ((const watch_threshold *)b)->level;
}

static void wake_up_to(watch *w, watch_heap *heap, double level) {
    while (heap->count && heap->items[0].level <= level) {
        assert(w->woken.count < w->woken.capacity);
        w->woken.items[w->woken.count++] = heap->items[0].entry;
        heap_pop(heap->items, --heap->count, sizeof(watch_threshold), is_lower);
    }
}

static void wake_entries(varve_run *run) {
    watch *w = &run->watch;
    for (size_t i = 0; i < w->counted.count; i++) {
        watch_source *source = &w->sources.items[w->counted.items[i]];
        wake_up_to(w, &source->rising, level_of(run, source));
    }
    w->work += w->polled.count;
    for (size_t i = w->polled.count; i-- > 0;) {
        watch_source *source = &w->sources.items[w->polled.items[i]];
        wake_up_to(w, &source->rising, level_of(run, source));
        wake_up_to(w, &source->falling, -level_of(run, source));
        source->polled = source->rising.count + source->falling.count > 0;
        if (!source->polled) {
            w->polled.items[i] = w->polled.items[--w->polled.count];
        }
    }
}

static bool wait_for(varve_run *run, size_t entry, const run_test *test, double value) {
    watch *w = &run->watch;
    watch_source *source = test->source;
    double least, most;
    run_test_bounds(&test->keys, &least, &most);
    watch_heap *heap = value > most ? &source->falling : &source->rising;
    watch_threshold threshold = {value > most ? -most : least + (double)test->base, entry};
    if (!VARVE_RESERVE(run->memory, heap, heap->count + 1)) {
        return false;
    }
    heap_push(heap->items, heap->count++, sizeof threshold, &threshold, is_lower);
    if (!source->is_event && !source->polled) {
        source->polled = true;
        w->polled.items[w->polled.count++] = (size_t)(source - w->sources.items);
    }
    return true;
}

/* Sets the entry off, or leaves it waiting; or drops it if one of its tests has ended. */
static bool try_entry(varve_run *run, size_t index) {
    run_entry *entry = &run->script.items[index];
    for (size_t i = 0; i < entry->when.count; i++) {
        const run_test *test = &entry->when.items[i];
        double value = observe(run, test);
        run->watch.work++;
        if (run->frame > test->last) {
            return true;
        }
        if (!run_test_holds(&test->keys, value)) {
            return wait_for(run, index, test, value);
        }
    }
    entry->fired = true;
    return run_set_off(run, index, NULL, 0);
}

varve_status watch_frame(varve_run *run, varve_error *error) {
    watch *w = &run->watch;
    bool room = count_events(run);
    follow_timeline(run);
    wake_entries(run);
    while (room && w->woken.count) {
        room = try_entry(run, w->woken.items[--w->woken.count]);
    }
    return room ? run_check_agenda(run, error) : no_memory(error);
}

/* ---- Snapshots ------------------------------------------------------------------------------- */

void watch_store_counts(varve_run *run) {
    for (size_t i = 0; i < run->watch.moments.count; i++) {
        run_test *test = run->watch.moments.items[i].test;
        bool counting = test->keys.event && !test->keys.always && test->first <= run->frame &&
                        run->frame < test->last;
        test->count = counting ? (uint64_t)(test->source->total - test->base) : 0;
    }
}

void watch_resume(varve_run *run) {
    watch *w = &run->watch;
    w->next_moment = w->polled.count = w->counted.count = w->woken.count = w->active.count = 0;
    for (size_t i = 0; i < w->sources.count; i++) {
        watch_source *source = &w->sources.items[i];
        source->total = source->in_frame = 0;
        source->rising.count = source->falling.count = 0;
        source->polled = false;
    }
    for (size_t i = 0; i < run->script.count; i++) {
        run->script.items[i].open_tests = 0;
    }
    for (const watch_moment *moment; (moment = take_moment(w, run->frame));) {
        if (moment->what != WATCH_EXPECTATION_ENDS) {
            open_test(run, moment, (int64_t)(moment->test->count & UINT64_MAX >> 11));
        }
    }
}

uint64_t varve_run_work(const varve_run *run) {
    return run->watch.work;
}
