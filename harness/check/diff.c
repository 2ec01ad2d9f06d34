/* The series say in which frame two traces part, and that frame's arrays say where. Recorded arrays
 * are compared even where the hashes agree, since a file may have been changed after its run. */
#include "check/diff.h"

#include "check/rerun.h"
#include "no_memory.h"

#include <stdarg.h>
#include <string.h>

typedef struct side {
    trace_reader *trace;
    const trace_summary *summary;
    bool narrowed; /* `record` left some arrays out */
    trace_state *state, *previous;
    rerun again;
    bool hopeless; /* simulating again was tried, and did not give this trace */
    view_list views;
    trace_fields fields;
    bool partial; /* those views are not all that there were */
} side;

typedef struct differ {
    varve_memory *memory;
    const varve_options *options;
    side sides[2];
    int32_t last; /* that both have */
    trace_diff *diff;
    varve_error *error;
} differ;

static VARVE_PRINTF(2, 3) void note(differ *d, const char *format, ...) {
    char text[8192];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    const char *kept = varve_alloc_text(d->memory, text);
    (void)(kept && VARVE_PUSH(d->memory, &d->diff->notes, kept));
}

/* The first frame from `frame` on whose state is recorded. */
static int32_t next_recorded(const side *s, int32_t frame) {
    size_t low = 0, high = s->summary->states.count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (s->summary->states.items[middle] < frame) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < s->summary->states.count ? s->summary->states.items[low] : DIFF_NEVER;
}

/* ---- Recorded states ------------------------------------------------------------------------ */

static varve_status open_state(differ *d, side *s, int32_t frame) {
    trace_state_close(s->previous);
    s->previous = s->state;
    s->state = NULL;
    s->views.count = 0;
    s->partial = s->narrowed;
    VARVE_TRY(trace_state_open(s->trace, frame, &s->state, d->error));
    for (size_t i = 0; i < s->state->view_count; i++) {
        if (!VARVE_PUSH(d->memory, &s->views, s->state->views[i])) {
            return no_memory(d->error);
        }
    }
    return VARVE_OK;
}

static bool is_same_copy(const side *s, const varve_view *like) {
    const char *array = like->array->name;
    const varve_view *now = scene_find(s->state, like->owner, array, like->part);
    const varve_view *before =
        s->previous ? scene_find(s->previous, like->owner, array, like->part) : NULL;
    return now && before && now->source_key == before->source_key;
}

/* Arrays that both traces only link to were found equal the last time. */
static void drop_unchanged(const differ *d, view_list *views) {
    size_t kept = 0;
    for (size_t i = 0; i < views->count; i++) {
        const varve_view *view = &views->items[i];
        if (!is_same_copy(&d->sides[0], view) || !is_same_copy(&d->sides[1], view)) {
            views->items[kept++] = *view;
        }
    }
    views->count = kept;
}

static varve_status compare_views(differ *d, int32_t frame) {
    side *a = &d->sides[0], *b = &d->sides[1];
    d->diff->cell_frame = frame;
    return cells_compare(&a->views, &b->views, a->partial || b->partial, &d->diff->cell, d->error);
}

/* Compares the states that both traces have from `first` to `last`, until one differs. */
static varve_status scan_recorded(differ *d, int32_t first, int32_t last) {
    side *a = &d->sides[0], *b = &d->sides[1];
    for (int i = 0; i < 2; i++) {
        trace_state_close(d->sides[i].state);
        d->sides[i].state = NULL;
    }
    for (int32_t frame = next_recorded(a, first); frame <= last && !d->diff->cell.found;
         frame = next_recorded(a, frame + 1)) {
        if (next_recorded(b, frame) == frame) {
            VARVE_TRY(open_state(d, a, frame));
            VARVE_TRY(open_state(d, b, frame));
            drop_unchanged(d, &a->views);
            drop_unchanged(d, &b->views);
            VARVE_TRY(compare_views(d, frame));
        }
    }
    return VARVE_OK;
}

/* ---- Simulating again ----------------------------------------------------------------------- */

static varve_status catch_up(const differ *d, side *s, int32_t frame, varve_error *why) {
    if (!s->again.run) {
        VARVE_TRY(rerun_open(&s->again, s->trace, d->options, why));
    }
    while (varve_run_frame(s->again.run) < frame) {
        bool same = false;
        VARVE_TRY(rerun_step(&s->again, s->trace, &same, why));
        if (!same) {
            return varve_error_set(why, VARVE_BROKEN, "this build gives other bits from frame %d",
                                   varve_run_frame(s->again.run));
        }
    }
    return VARVE_OK;
}

/* Sets s->views to a frame's arrays, if there is any way to them. */
static varve_status fetch_views(differ *d, side *s, int32_t frame, bool *fetched) {
    bool recorded = next_recorded(s, frame) == frame, fresh = !s->again.run;
    *fetched = true;
    if (!s->hopeless && (!recorded || s->narrowed)) {
        varve_error why;
        char text[sizeof why];
        s->hopeless = catch_up(d, s, frame, &why) != VARVE_OK;
        if (s->hopeless) {
            note(d,
                 "%s has not recorded %sthe state of frame %d, and cannot be simulated again: %s",
                 s->summary->path, recorded ? "all of " : "", frame,
                 varve_error_text(&why, text, sizeof text));
        } else {
            if (fresh) {
                note(d, "%s was simulated again, for states that it has not recorded",
                     s->summary->path);
            }
            s->partial = false;
            bool gathered = cells_gather(d->memory, varve_run_world(s->again.run), &s->views);
            return gathered ? VARVE_OK : no_memory(d->error);
        }
    }
    *fetched = recorded;
    return recorded ? open_state(d, s, frame) : VARVE_OK;
}

static varve_status compare_frame(differ *d, int32_t frame, bool *compared) {
    VARVE_TRY(fetch_views(d, &d->sides[0], frame, compared));
    if (*compared) {
        VARVE_TRY(fetch_views(d, &d->sides[1], frame, compared));
    }
    return *compared ? compare_views(d, frame) : VARVE_OK;
}

/* A difference may start in state that no array shows, such as a light's rate, and reach the arrays
 * later. The recorded states bound that frame, and simulating finds it. */
static varve_status follow_up(differ *d, bool can_simulate) {
    trace_diff *diff = d->diff;
    VARVE_TRY(scan_recorded(d, diff->frame + 1, d->last));
    cell_difference recorded = diff->cell;
    int32_t bound = diff->cell_frame;
    bool blind = d->sides[0].narrowed || d->sides[1].narrowed;
    int32_t end = recorded.found ? bound : blind ? d->last + 1 : 0;
    diff->cell.found = false;
    for (int32_t frame = diff->frame + 1; frame < end && can_simulate && !diff->cell.found;
         frame++) {
        VARVE_TRY(compare_frame(d, frame, &can_simulate));
    }
    if (!diff->cell.found) {
        diff->cell = recorded;
        diff->cell_frame = bound;
    }
    return VARVE_OK;
}

/* ---- Visited state -------------------------------------------------------------------------- */

/* Leaves s->fields empty if there is no way to them. A run has them whole, and a trace briefly. */
static varve_status fetch_fields(differ *d, side *s, int32_t frame, bool whole) {
    s->fields.count = 0;
    if (next_recorded(s, frame) == frame) {
        VARVE_TRY(trace_reader_fields(s->trace, frame, d->memory, &s->fields, d->error));
    }
    if (s->hopeless || (s->fields.count > 0 && !whole)) {
        return VARVE_OK;
    }
    varve_error why;
    s->hopeless = catch_up(d, s, frame, &why) != VARVE_OK;
    return s->hopeless ? VARVE_OK
                       : trace_fields_pack(d->memory, varve_run_world(s->again.run), false,
                                           &s->fields, d->error);
}

static varve_status compare_fields(differ *d, int32_t frame, bool whole) {
    VARVE_TRY(fetch_fields(d, &d->sides[0], frame, whole));
    VARVE_TRY(fetch_fields(d, &d->sides[1], frame, whole));
    d->diff->field_frame = frame;
    fields_compare(&d->sides[0].fields, &d->sides[1].fields, &d->diff->fields);
    return VARVE_OK;
}

/* In the first frame that differs or, for a trace that this build cannot simulate again, in the
 * next that both have recorded. */
static varve_status search_fields(differ *d) {
    side *a = &d->sides[0], *b = &d->sides[1];
    const field_differences *found = &d->diff->fields;
    VARVE_TRY(compare_fields(d, d->diff->frame, false));
    if (found->count == 0 || found->first[0].only_hashed) {
        VARVE_TRY(compare_fields(d, d->diff->frame, true));
    }
    for (int32_t frame = next_recorded(a, d->diff->frame + 1);
         frame <= d->last && (a->fields.count == 0 || b->fields.count == 0);
         frame = next_recorded(a, frame + 1)) {
        VARVE_TRY(trace_reader_fields(a->trace, frame, d->memory, &a->fields, d->error));
        VARVE_TRY(trace_reader_fields(b->trace, frame, d->memory, &b->fields, d->error));
        d->diff->field_frame = frame;
    }
    fields_compare(&a->fields, &b->fields, &d->diff->fields);
    return VARVE_OK;
}

/* ---- The whole ------------------------------------------------------------------------------ */

static void note_versions(differ *d) {
    const trace_summary *a = d->sides[0].summary, *b = d->sides[1].summary;
    for (size_t i = 0; i < a->subsystems.count; i++) {
        for (size_t j = 0; j < b->subsystems.count; j++) {
            trace_subsystem one = a->subsystems.items[i], other = b->subsystems.items[j];
            if (strcmp(one.name, other.name) == 0 && one.behaviour != other.behaviour) {
                note(d, "the behaviour versions of %s differ: %u and %u", one.name, one.behaviour,
                     other.behaviour);
            }
        }
    }
}

static varve_status search(differ *d, trace_reader *const traces[2]) {
    trace_diff *diff = d->diff;
    VARVE_TRY(diff_series(d->memory, traces, d->last, diff, d->error));
    VARVE_TRY(scan_recorded(d, 0, diff->frame <= d->last ? diff->frame - 1 : d->last));
    if (diff->cell.found) {
        diff->frame = diff->cell_frame;
        diff->subsystems.count = 0;
        diff->event.frame = diff->metric.frame = DIFF_NEVER;
    } else if (diff->frame != DIFF_NEVER) {
        bool compared = false;
        VARVE_TRY(compare_frame(d, diff->frame, &compared));
        if (!diff->cell.found && diff->subsystems.count > 0) {
            VARVE_TRY(search_fields(d));
        }
        if (!diff->cell.found && diff->event.frame == DIFF_NEVER) {
            VARVE_TRY(follow_up(d, compared));
        }
    } else if (d->sides[0].summary->frames != d->sides[1].summary->frames) {
        diff->frame = d->last + 1;
        diff->length_only = true;
    }
    if (diff->frame != DIFF_NEVER && !diff->length_only) {
        note_versions(d);
        for (int i = 0; i < 2; i++) {
            VARVE_TRY(
                diff_last_command(d->memory, traces[i], diff->frame, &diff->commands[i], d->error));
            VARVE_TRY(diff->cell.found ? diff_last_command(d->memory, traces[i], diff->cell_frame,
                                                           &diff->cell_commands[i], d->error)
                                       : VARVE_OK);
        }
    }
    return varve_memory_failed(d->memory) ? no_memory(d->error) : VARVE_OK;
}

static bool is_narrowed(const trace_summary *summary) {
    varve_value *scenario = NULL;
    varve_json_parse(summary->scenario, strlen(summary->scenario), summary->path, &scenario, NULL);
    bool narrowed = varve_value_find(scenario, "record.only");
    varve_value_destroy(scenario);
    return narrowed;
}

varve_status diff_traces(varve_memory *memory, trace_reader *const traces[2],
                         const varve_options *options, trace_diff *diff, varve_error *error) {
    *diff = (trace_diff){0};
    differ d = {memory, options, .last = DIFF_NEVER, .diff = diff, .error = error};
    for (int i = 0; i < 2; i++) {
        side *s = &d.sides[i];
        s->trace = traces[i];
        s->summary = trace_reader_summary(traces[i]);
        s->narrowed = is_narrowed(s->summary);
        d.last = s->summary->frames < d.last ? s->summary->frames : d.last;
    }
    varve_status status = search(&d, traces);
    for (int i = 0; i < 2; i++) {
        trace_state_close(d.sides[i].state);
        trace_state_close(d.sides[i].previous);
        rerun_close(&d.sides[i].again);
    }
    return status;
}
