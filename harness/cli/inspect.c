/* varve inspect: what a trace holds, for a terminal. */
#include "cli/cli.h"
#include "export/export.h"
#include "export/outline.h"
#include "no_memory.h"
#include "output/console.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { SPARK_WIDTH = 30, NAME_WIDTH = 28 };

/* An array over the whole trace. Its shape and its parts are those of its last state. */
typedef struct array_total {
    char name[256];
    char shape[80];
    const char *element;
    size_t parts, copies;
    uint64_t raw_bytes, stored_bytes; /* of all the copies */
} array_total;

typedef VARVE_LIST(array_total) array_totals;

static void print_name(const char *name) {
    fputs("  ", stdout);
    console_print_text(stdout, name);
    printf("%*s", strlen(name) < NAME_WIDTH ? NAME_WIDTH - (int)strlen(name) : 1, "");
}

static const char *size_text(uint64_t bytes, char text[32]) {
    static const char *const units[] = {"B", "kB", "MB", "GB", "TB"};
    double size = (double)bytes;
    size_t unit = 0;
    for (; size >= 999.5 && unit + 1 < VARVE_COUNT(units); unit++) {
        size /= 1000;
    }
    snprintf(text, 32, "%.3g %s", size, units[unit]);
    return text;
}

/* A span shows its highest value, unless its lowest is the farther from where the line was. */
static void print_sparkline(const export_outline *outline) {
    static const char *const bars[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    double last = outline->first;
    for (size_t i = 0; i < outline->spans; i++) {
        bool dips = fabs(outline->low[i] - last) > fabs(outline->high[i] - last);
        double value = dips ? outline->low[i] : outline->high[i];
        double fraction = (value - outline->least) / (outline->most - outline->least);
        fputs(isnan(value) ? " " : bars[(size_t)varve_clamp(fraction * 8, 0, 7)], stdout);
        last = isnan(value) ? last : value;
    }
    printf("%*s", SPARK_WIDTH - (int)outline->spans, "");
}

static varve_status print_header(trace_reader *reader, varve_error *error) {
    const trace_summary *summary = trace_reader_summary(reader);
    uint64_t hash = 0;
    if (summary->frames >= 0) {
        VARVE_TRY(trace_reader_hashes(reader, "world", (size_t)summary->frames, 1, &hash, error));
    }
    char size[32];
    console_print_text(stdout, summary->name);
    printf(": %s trace of format %d, %s\n",
           summary->complete ? "a complete" : "a partial (incomplete)", summary->format_version,
           size_text(summary->file_size, size));
    printf("  seed        %" PRIu64 "\n", summary->seed);
    if (summary->frames >= 0) {
        printf("  frames      %d at %g Hz (%g s)\n  last hash   %016" PRIx64 "\n", summary->frames,
               summary->tick_rate, summary->frames / summary->tick_rate, hash);
    }
    printf("  states      %zu", summary->states.count);
    for (size_t i = 0; i < summary->states.count; i++) {
        if (i < 4 || i + 1 == summary->states.count) {
            printf("%s%d", i == 0 ? ", at frames " : ", ", summary->states.items[i]);
        } else if (i == 4) {
            fputs(", ...", stdout);
        }
    }
    for (size_t i = 0; i < summary->subsystems.count; i++) {
        fputs(i == 0 ? "\n  subsystems  " : ", ", stdout);
        console_print_text(stdout, summary->subsystems.items[i].name);
        printf(" (behaviour %u)", summary->subsystems.items[i].behaviour);
    }
    for (size_t i = 0; i < summary->plugins.count; i++) {
        fputs(i == 0 ? "\n  plugins     " : ", ", stdout);
        console_print_text(stdout, summary->plugins.items[i]);
    }
    for (size_t i = 0; i < summary->assets.count; i++) {
        fputs(i == 0 ? "\n  assets      " : ", ", stdout);
        console_print_text(stdout, summary->assets.items[i]);
    }
    puts(summary->has_world_file ? "\n  started from a world file, which it holds" : "");
    return VARVE_OK;
}

static varve_status print_metrics(trace_reader *reader, varve_error *error) {
    const trace_summary *summary = trace_reader_summary(reader);
    for (size_t i = 0; i < summary->metrics.count && summary->frames >= 0; i++) {
        const trace_metric *metric = &summary->metrics.items[i];
        export_outline outline;
        VARVE_TRY(export_outline_metric(reader, metric->name, SPARK_WIDTH, &outline, error));
        if (i == 0) {
            printf("\n%-*s %11s %11s %11s\n", 2 + NAME_WIDTH + SPARK_WIDTH, "Metrics", "least",
                   "most", "last");
        }
        print_name(metric->name);
        print_sparkline(&outline);
        const double figures[] = {outline.least, outline.most, outline.last};
        for (size_t j = 0; j < VARVE_COUNT(figures); j++) {
            printf(" %11.*g", figures[j] == floor(figures[j]) ? 11 : 5, figures[j]);
        }
        fputs(metric->unit[0] != '\0' ? " " : "", stdout);
        console_print_text(stdout, metric->unit);
        putchar('\n');
    }
    return VARVE_OK;
}

static varve_status print_tallies(varve_memory *memory, trace_reader *reader, varve_error *error) {
    export_tallies tallies;
    VARVE_TRY(export_tally_trace(memory, reader, SPARK_WIDTH, &tallies, error));
    for (size_t i = 0; i < tallies.count; i++) {
        const export_tally *tally = &tallies.items[i];
        if (i == 0 || tally->is_command != tally[-1].is_command) {
            printf("\n%-*s %11s\n", 2 + NAME_WIDTH + SPARK_WIDTH,
                   tally->is_command ? "Commands" : "Events", "count");
        }
        print_name(tally->name);
        print_sparkline(&tally->outline);
        printf(" %11zu\n", tally->total);
    }
    return VARVE_OK;
}

/* ---- Arrays --------------------------------------------------------------------------------- */

/* The totals are kept in the order of their names. */
static array_total *find_total(varve_memory *memory, array_totals *totals, const varve_view *view) {
    array_total wanted = {0};
    snprintf(wanted.name, sizeof(wanted.name), "%s.%s", view->owner, view->array->name);
    size_t low = 0;
    for (size_t high = totals->count; low < high;) {
        size_t middle = (low + high) / 2;
        int order = strcmp(totals->items[middle].name, wanted.name);
        if (order == 0) {
            return &totals->items[middle];
        }
        low = order < 0 ? middle + 1 : low;
        high = order < 0 ? high : middle;
    }
    if (!VARVE_PUSH(memory, totals, wanted)) {
        return NULL;
    }
    memmove(totals->items + low + 1, totals->items + low,
            (totals->count - 1 - low) * sizeof(wanted));
    totals->items[low] = wanted;
    return &totals->items[low];
}

static void add_array(array_total *total, const trace_state *before, const varve_view *parts,
                      size_t count) {
    static const char *const elements[] = {"uint8", "int8",   "uint16", "int16",   "uint32",
                                           "int32", "uint64", "int64",  "float32", "float64"};
    total->element = elements[parts->array->element];
    total->parts = parts->part[0] != '\0' ? count : 0;
    char *end = total->shape;
    for (size_t axis = 0; axis < parts->rank; axis++) {
        end += sprintf(end, "%s%zu", axis > 0 ? " x " : "", parts->shape[axis]);
    }
    for (const varve_view *view = parts; view < parts + count; view++) {
        const varve_view *last =
            before != NULL ? scene_find(before, view->owner, view->array->name, view->part) : NULL;
        if (last == NULL || last->source_key != view->source_key) {
            total->copies++;
            total->raw_bytes +=
                varve_view_elements(view) * varve_element_size(view->array->element);
            total->stored_bytes += trace_view_stored_size(view);
        }
    }
}

static varve_status total_arrays(varve_memory *memory, trace_reader *reader, array_totals *totals,
                                 varve_error *error) {
    const trace_summary *summary = trace_reader_summary(reader);
    trace_state *before = NULL;
    varve_status status = VARVE_OK;
    for (size_t i = 0; i < summary->states.count && status == VARVE_OK; i++) {
        trace_state *state = NULL;
        status = trace_state_open(reader, summary->states.items[i], &state, error);
        for (size_t j = 0, count = 0; status == VARVE_OK && j < state->view_count; j += count) {
            count = export_part_count(state, j);
            array_total *total = find_total(memory, totals, &state->views[j]);
            if (total != NULL) {
                add_array(total, before, &state->views[j], count);
            } else {
                status = no_memory(error);
            }
        }
        trace_state_close(before);
        before = state;
    }
    trace_state_close(before);
    return status;
}

static varve_status print_arrays(varve_memory *memory, trace_reader *reader, varve_error *error) {
    array_totals totals = {0};
    VARVE_TRY(total_arrays(memory, reader, &totals, error));
    for (size_t i = 0; i < totals.count; i++) {
        array_total *total = &totals.items[i];
        if (i == 0) {
            printf("\n%-*s%-*s %11s %11s %11s\n", 2 + NAME_WIDTH, "Arrays", SPARK_WIDTH,
                   "as last recorded", "copies", "raw", "stored");
        }
        if (total->parts > 0) {
            snprintf(total->shape, sizeof(total->shape), "%zu part%s", total->parts,
                     total->parts > 1 ? "s" : "");
        }
        char raw[32];
        char stored[32];
        print_name(total->name);
        printf("%-8s%-*s %11zu %11s %11s\n", total->element, SPARK_WIDTH - 8, total->shape,
               total->copies, size_text(total->raw_bytes, raw),
               size_text(total->stored_bytes, stored));
    }
    return VARVE_OK;
}

static varve_status inspect(const cli_args *args, trace_reader *reader, varve_error *error) {
    if (cli_value(args, "scenario") != NULL) {
        puts(trace_reader_summary(reader)->scenario);
        return VARVE_OK;
    }
    VARVE_TRY(print_header(reader, error));
    VARVE_TRY(print_metrics(reader, error));
    VARVE_TRY(print_tallies(args->memory, reader, error));
    return print_arrays(args->memory, reader, error);
}

static int inspect_main(cli_args *args) {
    varve_error error;
    trace_reader *reader = NULL;
    varve_status status = trace_reader_open(args->operands[0], &reader, &error);
    if (status == VARVE_OK) {
        status = inspect(args, reader, &error);
    }
    trace_reader_close(reader);
    return status == VARVE_OK ? EXIT_PASSED : cli_fail(&error);
}

static const cli_option options[] = {
    {"scenario", NULL, "Print only the scenario that was run, as JSON"},
};

const cli_command cli_inspect_command = {
    .name = "inspect",
    .operands = "TRACE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Show what a trace holds",
    .description =
        "Prints the run's facts, its metrics as sparklines, the count of each command and\n"
        "event, and each array's shape and size. A partial trace can be inspected too.\n",
    .examples = "varve inspect run.h5\n"
                "varve inspect run.h5 --scenario > again.json\n",
    CLI_OPTIONS(options),
    .main = inspect_main,
};
