/* Reduces metrics, events and commands to spans of frames, reading them in batches. */
#include "export/outline.h"

#include "export/export.h"
#include "no_memory.h"

#include <string.h>

static void start_outline(export_outline *outline, size_t frames, size_t spans) {
    outline->frames = frames;
    outline->spans = frames < spans ? frames : spans;
    outline->first = outline->last = outline->least = outline->most = NAN;
    for (size_t i = 0; i < EXPORT_MOST_SPANS; i++) {
        outline->low[i] = outline->high[i] = NAN;
    }
}

/* The span that holds a frame. */
static size_t span_of(const export_outline *outline, double frame) {
    if (outline->frames == 0) {
        return 0;
    }
    return (size_t)varve_clamp(frame, 0, (double)(outline->frames - 1)) * outline->spans /
           outline->frames;
}

static void add_value(export_outline *outline, size_t frame, double value) {
    if (!isfinite(value)) {
        return;
    }
    size_t span = span_of(outline, (double)frame);
    outline->low[span] = fmin(outline->low[span], value);
    outline->high[span] = fmax(outline->high[span], value);
    outline->least = fmin(outline->least, value);
    outline->most = fmax(outline->most, value);
    outline->first = isnan(outline->first) ? value : outline->first;
    outline->last = value;
}

varve_status export_outline_metric(trace_reader *reader, const char *name, size_t spans,
                                   export_outline *outline, varve_error *error) {
    double values[8192];
    size_t frames = (size_t)trace_reader_summary(reader)->frames + 1;
    start_outline(outline, frames, spans);
    for (size_t first = 0; first < frames; first += VARVE_COUNT(values)) {
        size_t count = frames - first < VARVE_COUNT(values) ? frames - first : VARVE_COUNT(values);
        VARVE_TRY(trace_reader_metric(reader, name, first, count, values, error));
        for (size_t i = 0; i < count; i++) {
            add_value(outline, first + i, values[i]);
        }
    }
    return VARVE_OK;
}

typedef struct counting {
    varve_memory *memory;
    export_tallies *tallies;
    size_t frames, spans;
} counting;

static bool add_tally(counting *count, const char *name, bool is_command) {
    const char *copy = varve_alloc_text(count->memory, name);
    if (copy == NULL || !VARVE_RESIZE(count->memory, count->tallies, count->tallies->count + 1)) {
        return false;
    }
    export_tally *tally = &count->tallies->items[count->tallies->count - 1];
    *tally = (export_tally){.name = copy, .is_command = is_command};
    start_outline(&tally->outline, count->frames, count->spans);
    return true;
}

static void count_one(export_tally *tally, double frame) {
    export_outline *outline = &tally->outline;
    double *count = &outline->high[span_of(outline, frame)];
    *count = isnan(*count) ? 1 : *count + 1;
    outline->most = fmax(outline->most, *count);
    outline->least = 0;
    tally->total++;
}

static bool count_event(void *user, const trace_cell *row) {
    export_tallies *tallies = ((counting *)user)->tallies;
    count_one(&tallies->items[tallies->count - 1], row[0].number);
    return true;
}

static bool count_command(void *user, const trace_cell *row) {
    export_tallies *tallies = ((counting *)user)->tallies;
    const char *name = row[TRACE_COMMAND_NAME].text;
    size_t index = 0;
    while (index < tallies->count && strcmp(tallies->items[index].name, name) != 0) {
        index++;
    }
    if (index == tallies->count && !add_tally(user, name, true)) {
        return false;
    }
    count_one(&tallies->items[index], row[TRACE_COMMAND_FRAME].number);
    return true;
}

varve_status export_tally_trace(varve_memory *memory, trace_reader *reader, size_t spans,
                                export_tallies *tallies, varve_error *error) {
    const trace_summary *summary = trace_reader_summary(reader);
    *tallies = (export_tallies){0};
    counting count = {memory, tallies, (size_t)summary->frames + 1, spans};
    VARVE_TRY(trace_reader_each_row(reader, &summary->commands, count_command, &count, error));
    for (size_t i = 0; i < summary->events.count; i++) {
        const trace_table *table = &summary->events.items[i];
        if (add_tally(&count, table->name, false)) {
            VARVE_TRY(trace_reader_each_row(reader, table, count_event, &count, error));
        }
    }
    return varve_memory_failed(memory) ? no_memory(error) : VARVE_OK;
}
