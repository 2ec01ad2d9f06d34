/* The reference of every key, command and output, as Markdown. */
#include "manual/manual.h"

#include <string.h>

#include "bench/target.h"
#include "scenario/keys.h"

/* A table that several places share is printed once, under its first name. */
typedef struct printed_table {
    const varve_table *table;
    const char *name;
} printed_table;

typedef struct reference {
    varve_memory *memory;
    varve_value *scratch;
    VARVE_LIST(printed_table) printed;
} reference;

static const char *or_nothing(const char *text) {
    return text ? text : "";
}

static void print_type(const varve_field *field) {
    static const char *const names[] = {"true or false", "integer", "integer", "number", "id",
                                        "text",          "file",    "object"};
    printf("%s", field->list ? "list of " : "");
    for (const char *const *choice = field->choices; choice && *choice; choice++) {
        printf("%s`%s`", choice == field->choices ? "" : ", ", *choice);
    }
    uint32_t length = field->planar ? 2 : field->length;
    if (length > 1) {
        printf("%u %ss", length, names[field->type]);
    } else if (!field->choices) {
        printf("%s", names[field->type]);
    }
    if (field->unit && field->unit[0]) {
        printf(" (%s)", field->unit);
    }
}

static void print_field(reference *out, const varve_table *table, const varve_field *field) {
    printf("| `%s` | ", field->name);
    print_type(field);
    printf(" | ");
    if (manual_default(table, field, out->scratch)) {
        printf("%s", or_nothing(varve_json_text(out->memory, out->scratch, false)));
    }
    printf("%s | ", field->required ? "required" : "");
    bool bounded = field->min < field->max && field->max < 1e300;
    if (bounded) {
        printf("%.10g to %.10g", field->min, field->max);
    }
    if (field->list && field->max_count) {
        printf("%sup to %zu items", bounded ? "; " : "", field->max_count);
    }
    printf(" | %s |\n", or_nothing(field->help));
}

static void print_rows(reference *out, const varve_table *table) {
    for (size_t i = 0; i < table->field_count; i++) {
        print_field(out, table, &table->fields[i]);
    }
}

static void print_head(void) {
    puts("\n| Key | Type | Default | Range | Meaning |\n|---|---|---|---|---|");
}

static void print_keys(reference *out, const char *name, const varve_table *table);

static void print_nested(reference *out, const char *name, const varve_table *table) {
    for (size_t i = 0; i < table->field_count; i++) {
        const varve_field *field = &table->fields[i];
        if (field->type == VARVE_RECORD) {
            char inner[256];
            snprintf(inner, sizeof inner, "%s%s%s", name, name[0] ? "." : "", field->name);
            printf("\n#### `%s`\n", inner);
            print_keys(out, inner, field->table);
        }
    }
}

static void print_keys(reference *out, const char *name, const varve_table *table) {
    if (table == NULL || table->field_count == 0) {
        puts("\nIt has no keys.");
        return;
    }
    for (size_t i = 0; i < out->printed.count; i++) {
        if (out->printed.items[i].table == table) {
            printf("\nIt has the keys of `%s`.\n", or_nothing(out->printed.items[i].name));
            return;
        }
    }
    (void)VARVE_PUSH(out->memory, &out->printed,
                     (printed_table){table, varve_alloc_text(out->memory, name)});
    print_head();
    print_rows(out, table);
    print_nested(out, name, table);
}

static void print_scenario(reference *out) {
    puts("\n## Scenario");
    print_head();
    print_rows(out, &keys_header_table);
    puts("| `seed` | integer or text | 0 | | " KEYS_SEED_HELP " |");
    print_rows(out, varve_world_table());
    puts("| `script` | list of object | | | " KEYS_SCRIPT_HELP " |");
    puts("| `expect` | list of object | | | " KEYS_EXPECT_HELP " |");
    print_nested(out, "", &keys_header_table);
    puts("\n#### `script`");
    print_head();
    print_rows(out, &keys_entry_table);
    puts("| `when` | object, or list of them | | | " KEYS_WHEN_HELP " |");
    print_nested(out, "script", &keys_entry_table);
    puts("\n#### `expect`");
    print_keys(out, "expect", &keys_test_table);
}

static void print_quantities(const char *heading, const char *owner, const varve_quantity *rows,
                             size_t count) {
    if (count) {
        printf("\n| %s | Unit | Meaning |\n|---|---|---|\n", heading);
    }
    for (const varve_quantity *row = rows; row && row < rows + count; row++) {
        printf("| `%s.%s`", row->of ? "ID" : owner, row->name);
        for (const char *kind = row->of; kind && *kind; kind += strspn(kind, " ")) {
            size_t length = strcspn(kind, " "), prefix = strcspn(kind, ".") + 1;
            prefix = prefix < length ? prefix : 0;
            printf("%s%.*s", kind == row->of ? ": " : ", ", (int)(length - prefix), kind + prefix);
            kind += length;
        }
        printf(" | %s | %s%s |\n", or_nothing(row->unit), or_nothing(row->help),
               row->cache ? ". Not hashed, and not allowed in `when`" : "");
    }
}

static void print_events(const varve_subsystem *subsystem) {
    if (subsystem->event_count) {
        puts("\n| Event | Meaning | Columns after `frame` and `id` |\n|---|---|---|");
    }
    for (size_t i = 0; i < subsystem->event_count; i++) {
        const varve_event_type *event = &subsystem->events[i];
        printf("| `%s.%s` | %s%s | ", subsystem->name, event->name, or_nothing(event->help),
               event->on_request ? ". Only if `record` names it" : "");
        for (size_t j = 0; event->table && j < event->table->field_count; j++) {
            const varve_field *field = &event->table->fields[j];
            printf("%s`%s`: %s", j ? "<br>" : "", field->name, or_nothing(field->help));
        }
        puts(" |");
    }
}

static void print_arrays(const varve_subsystem *subsystem) {
    static const char *const elements[] = {"uint8", "int8",   "uint16", "int16",   "uint32",
                                           "int32", "uint64", "int64",  "float32", "float64"};
    static const char *const roles[] = {"plain",  "grid",    "voxels",   "points",
                                        "boxes",  "strands", "polygons", "cells",
                                        "shapes", "indexed", "instances"};
    if (subsystem->array_count) {
        puts("\n| Array | Type | Role | Unit | Meaning |\n|---|---|---|---|---|");
    }
    for (size_t i = 0; i < subsystem->array_count; i++) {
        const varve_array *array = &subsystem->arrays[i];
        printf("| `%s` | %s | %s%s | %s | %s |\n", array->name,
               elements[array->element % VARVE_COUNT(elements)],
               roles[array->role % VARVE_COUNT(roles)], array->derived ? ", derived" : "",
               or_nothing(array->unit), or_nothing(array->help));
    }
}

static void print_subsystem(reference *out, const varve_subsystem *subsystem) {
    printf("\n## %s\n\n%s. Behaviour version %u.\n\n### Keys\n", subsystem->name,
           or_nothing(subsystem->help), subsystem->behaviour);
    print_keys(out, subsystem->name, subsystem->params);
    printf("%s", subsystem->command_count ? "\n### Commands\n" : "");
    for (size_t i = 0; i < subsystem->command_count; i++) {
        const varve_command_type *command = &subsystem->commands[i];
        char name[256];
        snprintf(name, sizeof name, "%s.%s", subsystem->name, command->name);
        printf("\n#### `%s`\n\n%s.%s\n", name, or_nothing(command->help),
               command->patches ? " Only `id` is required." : "");
        print_keys(out, name, command->table);
    }
    puts("\n### Outputs");
    print_quantities("Metric", subsystem->name, subsystem->metrics, subsystem->metric_count);
    print_events(subsystem);
    print_arrays(subsystem);
    print_quantities("Timer", subsystem->name, subsystem->timers, subsystem->timer_count);
    print_quantities("Counter", subsystem->name, subsystem->counters, subsystem->counter_count);
}

varve_status manual_print_reference(const cli_args *args, varve_error *error) {
    reference out = {.memory = args->memory, .scratch = varve_value_create(NULL)};
    printf("# Reference\n\n`varve schema --format markdown` writes this page from the tables in "
           "the code.\n\n"
           "[Scenario](#scenario)");
    for (size_t i = 0; varve_options_subsystem(&args->options, i); i++) {
        printf(" · [%s](#%s)", varve_options_subsystem(&args->options, i)->name,
               varve_options_subsystem(&args->options, i)->name);
    }
    puts(" · [Target](#target)");
    print_scenario(&out);
    for (size_t i = 0; varve_options_subsystem(&args->options, i); i++) {
        print_subsystem(&out, varve_options_subsystem(&args->options, i));
    }
    puts("\n## Target");
    print_keys(&out, "", &target_table);
    varve_status status =
        varve_value_status(varve_memory_failed(out.memory) ? NULL : out.scratch, error);
    varve_value_destroy(out.scratch);
    return status;
}
