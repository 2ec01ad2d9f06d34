/* Packs events and commands into rows, and appends them in batches. */
#include "trace/tables.h"

#include <stdio.h>
#include <string.h>

enum { BATCH_ROWS = 4096, MAX_COLUMNS = 2 + 3 * VARVE_MAX_FIELDS, NAME_SIZE = 256 };

struct trace_event_table {
    size_t event; /* its index in the world */
    const varve_table *fields;
    char path[NAME_SIZE];
    hid_t type;
    size_t row_size;
    size_t written;
    VARVE_LIST(uint8_t) waiting;
};

struct trace_command_row {
    int64_t frame;
    char *command, *id, *arguments;
};

/* ---- Events --------------------------------------------------------------------------------- */

/* The bytes of a field that is written as a name; 0 for one that is written as numbers. */
static size_t text_width(const trace_tables *tables, const varve_field *field) {
    size_t width = field->type == VARVE_ID ? tables->id_width : 0;
    for (size_t i = 0; field->choices != NULL && field->choices[i] != NULL; i++) {
        size_t length = strlen(field->choices[i]);
        width = length > width ? length : width;
    }
    return width;
}

static hid_t number_type(const varve_field *field) {
    return trace_format_element(varve_field_element(field));
}

static size_t stored_components(const varve_field *field) {
    return field->planar ? 2 : field->length;
}

typedef struct columns {
    const char *units[MAX_COLUMNS], *descriptions[MAX_COLUMNS];
    size_t count;
} columns;

static void add_column(trace_file *file, trace_event_table *table, columns *described,
                       const char *name, hid_t type, const char *unit, const char *help) {
    size_t offset = table->row_size;
    table->row_size += H5Tget_size(type);
    trace_file_check(file, H5Tset_size(table->type, table->row_size));
    trace_file_check(file, H5Tinsert(table->type, name, offset, type));
    described->units[described->count] = unit != NULL ? unit : "";
    described->descriptions[described->count++] = help != NULL ? help : "";
}

static void add_columns(trace_tables *tables, trace_event_table *table, columns *described) {
    static const char *const axes[] = {"_x", "_y", "_z"};
    trace_file *file = tables->file;
    hid_t id_type = trace_format_text(tables->id_width);
    add_column(file, table, described, "frame", H5T_STD_I32LE, "", "The frame that it happened in");
    add_column(file, table, described, "id", id_type, "", "The entity, or else the subsystem");
    trace_file_close(file, id_type);
    for (size_t i = 0; table->fields != NULL && i < table->fields->field_count; i++) {
        const varve_field *field = &table->fields->fields[i];
        size_t width = text_width(tables, field);
        hid_t type = width > 0 ? trace_format_text(width) : H5Tcopy(number_type(field));
        bool taken = strcmp(field->name, "frame") == 0 || strcmp(field->name, "id") == 0;
        for (size_t axis = 0; axis < stored_components(field); axis++) {
            char name[NAME_SIZE];
            snprintf(name, sizeof(name), "%s%s", field->name,
                     field->length > 1 ? axes[axis] : (taken ? "_" : ""));
            add_column(file, table, described, name, type, field->unit, field->help);
        }
        trace_file_close(file, type);
    }
}

static void add_event_table(trace_tables *tables, size_t event, const char *name) {
    trace_file *file = tables->file;
    const varve_event_type *type = varve_world_events(varve_run_world(tables->run), event)->type;
    if (!VARVE_PUSH(file->memory, &tables->events,
                    (trace_event_table){.event = event, .fields = type->table})) {
        return;
    }
    trace_event_table *table = &tables->events.items[tables->events.count - 1];
    snprintf(table->path, sizeof(table->path), "/events/%s", name);
    table->type = trace_file_check(file, H5Tcreate(H5T_COMPOUND, 1));
    columns described = {0};
    add_columns(tables, table, &described);
    /* A commit deflates the last chunk again, so only events that come in floods get large ones. */
    hid_t dataset =
        trace_file_column(file, table->path, table->type, type->on_request ? BATCH_ROWS : 512, true,
                          NULL, "", type->help);
    trace_file_attribute(file, dataset, "units", file->text, described.count, described.units);
    trace_file_attribute(file, dataset, "descriptions", file->text, described.count,
                         described.descriptions);
    trace_file_close(file, dataset);
}

static uint8_t *pack_bytes(uint8_t *at, const void *bytes, size_t size) {
    memcpy(at, bytes, size);
    return at + size;
}

static uint8_t *pack_text(trace_file *file, uint8_t *at, size_t width, const char *text) {
    size_t length = strlen(text);
    if (length > width) {
        trace_file_fail(file, VARVE_BAD_INPUT,
                        "the id \"%s\" is longer than any that was known when the trace began",
                        text);
        length = width;
    }
    memset(pack_bytes(at, text, length), 0, width - length);
    return at + width;
}

static const char *choice_name(const varve_field *field, int32_t choice) {
    for (int32_t i = 0; field->choices[i] != NULL; i++) {
        if (i == choice) {
            return field->choices[i];
        }
    }
    return "";
}

static void pack_fields(const trace_tables *tables, const varve_table *fields,
                        const uint8_t *record, uint8_t *at) {
    const varve_context *context = varve_world_context(varve_run_world(tables->run));
    for (size_t i = 0; i < fields->field_count; i++) {
        const varve_field *field = &fields->fields[i];
        const void *member = record + field->offset;
        if (field->type == VARVE_ID) {
            at = pack_text(tables->file, at, tables->id_width,
                           varve_name(context, *(const varve_id *)member));
        } else if (field->choices != NULL) {
            at = pack_text(tables->file, at, text_width(tables, field),
                           choice_name(field, *(const int32_t *)member));
        } else {
            at =
                pack_bytes(at, member, field->item_size / field->length * stored_components(field));
        }
    }
}

static void flush_events(trace_file *file, trace_event_table *table) {
    size_t rows = table->waiting.count / table->row_size;
    trace_file_append(file, table->path, table->type, table->written, rows, table->waiting.items);
    table->written += rows;
    table->waiting.count = 0;
}

static void record_events(trace_tables *tables, trace_event_table *table) {
    trace_file *file = tables->file;
    varve_world *world = varve_run_world(tables->run);
    const varve_context *context = varve_world_context(world);
    const varve_events *events = varve_world_events(world, table->event);
    for (size_t i = 0; i < events->count; i++) {
        if (!VARVE_RESERVE(file->memory, &table->waiting, table->waiting.count + table->row_size)) {
            return;
        }
        uint8_t *at = table->waiting.items + table->waiting.count;
        table->waiting.count += table->row_size;
        at = pack_bytes(at, &context->frame, sizeof(context->frame));
        at = pack_text(file, at, tables->id_width, varve_name(context, events->ids[i]));
        if (table->fields != NULL) {
            const uint8_t *record = (const uint8_t *)events->rows + i * table->fields->record_size;
            pack_fields(tables, table->fields, record, at);
        }
        /* A batch ends where a chunk does, so that no chunk is deflated twice for it. */
        if ((table->written + table->waiting.count / table->row_size) % BATCH_ROWS == 0) {
            flush_events(file, table);
        }
    }
}

static size_t longest_name(const varve_world *world, varve_catalogue catalogue, size_t longest) {
    for (size_t i = 0; i < varve_world_count(world, catalogue); i++) {
        size_t length = strlen(varve_world_name(world, catalogue, i));
        longest = length > longest ? length : longest;
    }
    return longest;
}

static bool wants_event(const trace_tables *tables, const char *name) {
    char subsystem[NAME_SIZE];
    int length = (int)strcspn(name, ".");
    snprintf(subsystem, sizeof(subsystem), "%.*s", length, name);
    return varve_run_records(tables->run, subsystem, subsystem, name + length + 1);
}

/* ---- Commands ------------------------------------------------------------------------------- */

static void add_command_table(trace_tables *tables) {
    trace_file *file = tables->file;
    hid_t type = trace_file_check(file, H5Tcreate(H5T_COMPOUND, sizeof(trace_command_row)));
    tables->command_type = type;
    trace_file_check(file,
                     H5Tinsert(type, "frame", HOFFSET(trace_command_row, frame), H5T_STD_I64LE));
    trace_file_check(file,
                     H5Tinsert(type, "command", HOFFSET(trace_command_row, command), file->text));
    trace_file_check(file, H5Tinsert(type, "id", HOFFSET(trace_command_row, id), file->text));
    trace_file_check(
        file, H5Tinsert(type, "arguments", HOFFSET(trace_command_row, arguments), file->text));
    trace_file_close(file, trace_file_column(file, "/commands", type, 32, false, NULL, "",
                                             "Every command, with its arguments as JSON"));
}

static void flush_commands(trace_tables *tables) {
    trace_file_append(tables->file, "/commands", tables->command_type, tables->commands_written,
                      tables->commands.count, tables->commands.items);
    for (size_t i = 0; i < tables->commands.count; i++) {
        varve_free(tables->commands.items[i].command);
        varve_free(tables->commands.items[i].id);
        varve_free(tables->commands.items[i].arguments);
    }
    tables->commands_written += tables->commands.count;
    tables->commands.count = 0;
}

static void record_command(trace_tables *tables, const varve_value *command) {
    varve_memory *memory = tables->file->memory;
    const char *id = varve_value_text(varve_value_find(command, "id"));
    varve_value *tree = varve_value_create(NULL);
    varve_value *arguments = varve_set_copy(tree, "arguments", command);
    varve_value_remove(varve_value_find(arguments, "do"));
    trace_command_row row = {
        .frame = varve_run_frame(tables->run),
        .command = varve_alloc_text(memory, varve_value_text(varve_value_find(command, "do"))),
        .id = varve_alloc_text(memory, id != NULL ? id : ""),
        .arguments = arguments != NULL ? varve_json_text(memory, arguments, false) : NULL,
    };
    varve_value_destroy(tree);
    if (row.arguments == NULL || !VARVE_PUSH(memory, &tables->commands, row)) {
        trace_file_fail(tables->file, VARVE_NO_MEMORY, "out of memory while recording a command");
    } else if (tables->commands.count == BATCH_ROWS) {
        flush_commands(tables);
    }
}

/* ---- Both ----------------------------------------------------------------------------------- */

void trace_tables_open(trace_tables *tables, trace_file *file, varve_run *run) {
    varve_world *world = varve_run_world(run);
    *tables = (trace_tables){.file = file, .run = run};
    tables->id_width =
        longest_name(world, VARVE_ALL_ENTITIES, longest_name(world, VARVE_ALL_SUBSYSTEMS, 1));
    for (size_t i = 0; i < varve_world_count(world, VARVE_ALL_EVENTS); i++) {
        const char *name = varve_world_name(world, VARVE_ALL_EVENTS, i);
        if (wants_event(tables, name)) {
            add_event_table(tables, i, name);
        }
    }
    add_command_table(tables);
}

void trace_tables_frame(trace_tables *tables) {
    for (size_t i = 0; i < tables->events.count; i++) {
        record_events(tables, &tables->events.items[i]);
    }
    const varve_value *command = NULL;
    for (size_t i = 0; (command = varve_run_command(tables->run, i)) != NULL; i++) {
        record_command(tables, command);
    }
}

void trace_tables_flush(trace_tables *tables) {
    for (size_t i = 0; i < tables->events.count; i++) {
        flush_events(tables->file, &tables->events.items[i]);
    }
    flush_commands(tables);
}

void trace_tables_release(trace_tables *tables) {
    for (size_t i = 0; i < tables->events.count; i++) {
        trace_format_close(tables->events.items[i].type);
    }
    trace_format_close(tables->command_type);
}
