/* Says where two traces part, to people and as JSON. */
#include "cli/differences.h"

#include "check/diff.h"
#include "no_memory.h"
#include "output/console.h"
#include "text/text.h"

#include <stdarg.h>
#include <string.h>

typedef struct report {
    trace_diff diff;
    const trace_summary *summaries[2];
    const char *const *labels;
} report;

/* ---- Text ----------------------------------------------------------------------------------- */

/* Everything in a trace is somebody's text, so whole lines are escaped. */
static VARVE_PRINTF(1, 2) void say(const char *format, ...) {
    char line[8192];
    va_list args;
    va_start(args, format);
    vsnprintf(line, sizeof line, format, args);
    va_end(args);
    console_print_text(stdout, line);
    putchar('\n');
}

static void say_values(const report *r, const diff_entry *entry) {
    for (int side = 0; side < 2; side++) {
        char number[TEXT_NUMBER_SIZE];
        trace_cell value = entry->values[side];
        say("    %s: %s", r->labels[side],
            !entry->present[side] ? "no such row in this frame"
            : value.text          ? value.text
                                  : text_from_number(value.number, number));
    }
}

static void say_cell(const report *r) {
    const cell_difference *cell = &r->diff.cell;
    char name[CELL_NAME_SIZE];
    if (r->diff.cell_frame != r->diff.frame) {
        say("  an array is first seen to differ in frame %d", r->diff.cell_frame);
    }
    const char *kind = cell->derived ? "derived" : "authoritative";
    if (cell->count == cell->total && cell->a.present != cell->b.present) {
        /* Its first cell would be a false lead: an edited chunk of terrain appears whole. */
        cell_difference whole = *cell;
        whole.rank = 0;
        say("  %s array %s: only %s has its %zu cells", kind, cells_name(&whole, name),
            r->labels[cell->b.present], cell->total);
        return;
    }
    say("  %s array %s: %zu of %zu cells differ", kind, cells_name(cell, name), cell->count,
        cell->total);
    say("    %s: %s", r->labels[0], cell->a.text);
    say("    %s: %s", r->labels[1], cell->b.text);
    if (cell->grid) {
        say("    the index is [z][y][x], and the cell's centre is at (%.10g, %.10g, %.10g)",
            cell->position.x, cell->position.y, cell->position.z);
    }
}

static void say_fields(const report *r) {
    const field_differences *fields = &r->diff.fields;
    if (fields->count > 0 && r->diff.field_frame != r->diff.frame) {
        say("  the state is next recorded in frame %d", r->diff.field_frame);
    }
    for (size_t i = 0; i < fields->count && i < FIELDS_MOST_KEPT; i++) {
        char name[FIELDS_NAME_SIZE];
        say("  state of %s", fields_name(&fields->first[i], name));
        for (int side = 0; side < 2; side++) {
            say("    %s: %s", r->labels[side], fields->first[i].texts[side]);
        }
    }
    if (fields->count > FIELDS_MOST_KEPT) {
        say("  and %zu more fields", fields->count - FIELDS_MOST_KEPT);
    }
}

static void say_commands(const report *r) {
    bool later = r->diff.cell.found && r->diff.cell_frame != r->diff.frame;
    say("  the last command before %s:", later ? "that array differs" : "it");
    for (int side = 0; side < 2; side++) {
        const trace_cell *row = (later ? r->diff.cell_commands : r->diff.commands)[side];
        if (row) {
            say("    %s: frame %.0f, %s %s", r->labels[side], row[TRACE_COMMAND_FRAME].number,
                row[TRACE_COMMAND_NAME].text, row[TRACE_COMMAND_ARGUMENTS].text);
        } else {
            say("    %s: none", r->labels[side]);
        }
    }
}

static void print_text(const report *r) {
    const trace_diff *diff = &r->diff;
    if (diff->frame == DIFF_NEVER) {
        say("No difference, from frame 0 to frame %d.", r->summaries[0]->frames);
        return;
    }
    say("First difference in frame %d", diff->frame);
    if (diff->length_only) {
        say("  they agree until then, but %s ends at frame %d and %s at frame %d", r->labels[0],
            r->summaries[0]->frames, r->labels[1], r->summaries[1]->frames);
        return;
    }
    for (size_t i = 0; i < diff->subsystems.count; i++) {
        say("  the hash of %s differs", diff->subsystems.items[i]);
    }
    say_fields(r);
    if (diff->cell.found) {
        say_cell(r);
    }
    if (diff->event.frame != DIFF_NEVER) {
        say("  event %s, row %zu, %s", diff->event.name, diff->event.row,
            diff->event.column ? diff->event.column : "id");
        say_values(r, &diff->event);
    }
    if (diff->metric.frame != DIFF_NEVER) {
        say("  metric %s", diff->metric.name);
        say_values(r, &diff->metric);
    }
    say_commands(r);
    for (size_t i = 0; i < diff->notes.count; i++) {
        say("  note: %s", diff->notes.items[i]);
    }
}

/* ---- JSON ----------------------------------------------------------------------------------- */

static const char *const side_keys[] = {"a", "b"};

static void set_values(varve_value *object, const diff_entry *entry) {
    for (int side = 0; side < 2; side++) {
        if (!entry->present[side]) {
            varve_set_kind(object, side_keys[side], VARVE_NULL);
        } else if (entry->values[side].text) {
            varve_set_text(object, side_keys[side], entry->values[side].text);
        } else {
            varve_set_number(object, side_keys[side], entry->values[side].number);
        }
    }
}

static void set_cell(varve_value *root, const trace_diff *diff) {
    const cell_difference *cell = &diff->cell;
    varve_set_text(root, "id", cell->owner);
    varve_set_text(root, "array", cell->array);
    varve_value *index = varve_set_kind(root, "index", VARVE_SEQUENCE);
    for (uint32_t axis = 0; axis < cell->rank; axis++) {
        varve_set_number(index, "[]", (double)cell->index[axis]);
    }
    const cell_value *values[] = {&cell->a, &cell->b};
    for (int side = 0; side < 2; side++) {
        if (values[side]->present && fabs(values[side]->number) < 0x1p53) {
            varve_set_number(root, side_keys[side], values[side]->number);
        } else if (values[side]->present) {
            varve_set_text(root, side_keys[side], values[side]->text);
        }
    }
    varve_set_number(root, "count", (double)cell->count);
    varve_set_number(root, "array_frame", diff->cell_frame);
    varve_set_flag(root, "derived", cell->derived);
    if (cell->part[0]) {
        varve_set_text(root, "part", cell->part);
    }
    if (cell->placement) {
        varve_set_text(root, "attribute", cell->placement);
    }
    if (cell->grid) {
        varve_set_vector(root, "position", cell->position.x, cell->position.y, cell->position.z);
    }
}

static void set_field(varve_value *object, const field_difference *field, const char *name_key) {
    varve_set_text(object, "id", field->owner[0] ? field->owner : field->subsystem);
    varve_set_text(object, name_key, field->name);
    varve_value *index = varve_set_kind(object, "index", VARVE_SEQUENCE);
    for (uint32_t axis = 0; axis < field->rank; axis++) {
        varve_set_number(index, "[]", (double)field->index[axis]);
    }
    for (int side = 0; side < 2; side++) {
        if (!field->is_text && fabs(field->numbers[side]) < 0x1p53) {
            varve_set_number(object, side_keys[side], field->numbers[side]);
        } else {
            varve_set_text(object, side_keys[side], field->texts[side]);
        }
    }
}

static void set_fields(varve_value *root, const trace_diff *diff) {
    for (size_t i = 0; i < diff->fields.count && i < FIELDS_MOST_KEPT; i++) {
        varve_value *row = varve_set_kind(root, "fields[]", VARVE_OBJECT);
        varve_set_number(row, "frame", diff->field_frame);
        varve_set_text(row, "subsystem", diff->fields.first[i].subsystem);
        varve_set_number(row, "item", diff->fields.first[i].item);
        set_field(row, &diff->fields.first[i], "name");
    }
}

/* With no cell to show, an event's row, a metric or a field stands in its place. */
static void set_entries(varve_value *root, const trace_diff *diff) {
    if (diff->event.frame != DIFF_NEVER) {
        varve_set_text(root, "event.name", diff->event.name);
        varve_set_number(root, "event.row", (double)diff->event.row);
        varve_set_text(root, "event.column", diff->event.column ? diff->event.column : "id");
        set_values(varve_value_find(root, "event"), &diff->event);
    }
    if (diff->metric.frame != DIFF_NEVER) {
        varve_set_text(root, "metric.name", diff->metric.name);
        set_values(varve_value_find(root, "metric"), &diff->metric);
    }
    if (diff->cell.found) {
        set_cell(root, diff);
    } else if (diff->event.frame != DIFF_NEVER) {
        varve_set_text(root, "id", diff->event.id ? diff->event.id : "");
        varve_set_text(root, "array", diff->event.name);
        varve_set_number(varve_set_kind(root, "index", VARVE_SEQUENCE), "[]",
                         (double)diff->event.row);
        set_values(root, &diff->event);
    } else if (diff->metric.frame != DIFF_NEVER) {
        char owner[256];
        snprintf(owner, sizeof owner, "%.*s", (int)strcspn(diff->metric.name, "."),
                 diff->metric.name);
        varve_set_text(root, "id", owner);
        set_values(root, &diff->metric);
    } else if (diff->fields.count > 0) {
        set_field(root, &diff->fields.first[0], "array");
    }
    set_fields(root, diff);
}

static void set_commands(varve_value *commands, const trace_diff *diff) {
    for (int side = 0; side < 2; side++) {
        const trace_cell *row = diff->commands[side];
        varve_value *command =
            varve_set_kind(commands, side_keys[side], row ? VARVE_OBJECT : VARVE_NULL);
        if (row) {
            const char *text = row[TRACE_COMMAND_ARGUMENTS].text;
            varve_value *arguments = NULL;
            varve_set_number(command, "frame", row[TRACE_COMMAND_FRAME].number);
            varve_set_text(command, "do", row[TRACE_COMMAND_NAME].text);
            if (varve_json_parse(text, strlen(text), "", &arguments, NULL) == VARVE_OK) {
                varve_set_copy(command, "arguments", arguments);
            }
            varve_value_destroy(arguments);
        }
    }
}

static varve_status print_json(const report *r, varve_error *error) {
    const trace_diff *diff = &r->diff;
    varve_value *root = varve_value_create(NULL);
    if (!root) {
        return no_memory(error);
    }
    varve_set_flag(root, "same", diff->frame == DIFF_NEVER);
    static const char *const always[] = {"frame", "id", "array", "index", "a", "b"};
    for (size_t i = 0; i < VARVE_COUNT(always); i++) {
        varve_set_kind(root, always[i], VARVE_NULL);
    }
    if (diff->frame != DIFF_NEVER) {
        varve_set_number(root, "frame", diff->frame);
        set_entries(root, diff);
        set_commands(varve_set_kind(root, "last_command", VARVE_OBJECT), diff);
    }
    varve_set_number(root, "frames.a", r->summaries[0]->frames);
    varve_set_number(root, "frames.b", r->summaries[1]->frames);
    varve_value *subsystems = varve_set_kind(root, "subsystems", VARVE_SEQUENCE);
    for (size_t i = 0; i < diff->subsystems.count; i++) {
        varve_set_text(subsystems, "[]", diff->subsystems.items[i]);
    }
    varve_value *notes = varve_set_kind(root, "notes", VARVE_SEQUENCE);
    for (size_t i = 0; i < diff->notes.count; i++) {
        varve_set_text(notes, "[]", diff->notes.items[i]);
    }
    varve_status status = console_print_json(root, error);
    varve_value_destroy(root);
    return status;
}

static varve_status compare(const cli_args *args, const char *const paths[2],
                            trace_reader *traces[2], report *r, varve_error *error) {
    for (int side = 0; side < 2; side++) {
        VARVE_TRY(trace_reader_open(paths[side], &traces[side], error));
        r->summaries[side] = trace_reader_summary(traces[side]);
    }
    VARVE_TRY(diff_traces(args->memory, traces, &args->options, &r->diff, error));
    if (cli_value(args, "json")) {
        return print_json(r, error);
    }
    print_text(r);
    return VARVE_OK;
}

int cli_report_differences(const cli_args *args, const char *const paths[2],
                           const char *const labels[2]) {
    trace_reader *traces[2] = {NULL, NULL};
    report r = {.labels = labels};
    varve_error error;
    varve_status status = compare(args, paths, traces, &r, &error);
    trace_reader_close(traces[0]);
    trace_reader_close(traces[1]);
    if (status != VARVE_OK) {
        return cli_fail(&error);
    }
    return r.diff.frame == DIFF_NEVER ? EXIT_PASSED : EXIT_FAILED;
}
