/* JSON Schemas (draft 7, which editors know best) of scenarios and targets. */
#include "manual/manual.h"

#include <string.h>

#include "bench/target.h"
#include "scenario/keys.h"

static void describe_table(const varve_table *table, bool partial, varve_value *schema);

static varve_value *add_property(varve_value *schema, const char *key) {
    return varve_set_kind(varve_value_append(varve_value_find(schema, "properties"), key), "",
                          VARVE_OBJECT);
}

bool manual_default(const varve_table *table, const varve_field *field, varve_value *value) {
    if (!varve_field_has_default(field)) {
        return false;
    }
    varve_memory *memory = varve_memory_create(NULL);
    void *record = memory ? varve_alloc(memory, 1, table->record_size) : NULL;
    varve_value *defaults = varve_value_create(NULL);
    if (record) {
        varve_table alone = *table;
        alone.fields = field;
        alone.field_count = 1;
        varve_record_init(&alone, record);
        varve_record_write(&alone, record, defaults);
    }
    varve_set_copy(value, "", varve_value_first(defaults));
    varve_value_destroy(defaults);
    varve_memory_destroy(memory);
    return true;
}

static void describe_number(const varve_field *field, varve_value *schema) {
    if (field->length > 1) {
        varve_set_text(schema, "type", "array");
        varve_set_number(schema, "minItems", field->planar ? 2 : field->length);
        varve_set_number(schema, "maxItems", field->planar ? 2 : field->length);
        schema = varve_set_kind(schema, "items", VARVE_OBJECT);
    }
    varve_set_text(schema, "type", field->type == VARVE_REAL ? "number" : "integer");
    if (field->min < field->max) {
        varve_set_number(schema, "minimum", field->min);
        varve_set_number(schema, "maximum", field->max);
    }
}

static void describe_item(const varve_field *field, varve_value *schema) {
    if (field->type == VARVE_RECORD) {
        describe_table(field->table, false, schema);
    } else if (field->choices) {
        for (const char *const *choice = field->choices; *choice; choice++) {
            varve_set_text(schema, "enum[]", *choice);
        }
    } else if (field->type == VARVE_BOOL) {
        varve_set_text(schema, "type", "boolean");
    } else if (field->type <= VARVE_REAL) {
        describe_number(field, schema);
    } else if (field->refers && !field->required && !field->list) {
        varve_set_text(schema, "type[]", "string");
        varve_set_text(schema, "type[]", "null");
    } else {
        varve_set_text(schema, "type", "string");
    }
    if (field->type == VARVE_ID) {
        varve_set_text(schema, "pattern", "^[A-Za-z_][A-Za-z0-9_-]*$");
    }
}

static void describe_field(const varve_field *field, varve_value *schema) {
    char text[512];
    snprintf(text, sizeof text, field->unit ? "%s (%s)" : "%s", field->help ? field->help : "",
             field->unit);
    varve_set_text(schema, "description", text);
    if (field->list) {
        varve_set_text(schema, "type", "array");
        if (field->min_count) {
            varve_set_number(schema, "minItems", (double)field->min_count);
        }
        if (field->max_count) {
            varve_set_number(schema, "maxItems", (double)field->max_count);
        }
        schema = varve_set_kind(schema, "items", VARVE_OBJECT);
    }
    describe_item(field, schema);
}

/* Adds a table's keys to an object's schema. With `partial`, only `id` is required. */
static void describe_table(const varve_table *table, bool partial, varve_value *schema) {
    if (!varve_value_find(schema, "properties")) {
        varve_set_text(schema, "type", "object");
        varve_set_flag(schema, "additionalProperties", false);
        varve_set_kind(schema, "properties", VARVE_OBJECT);
    }
    for (size_t i = 0; table && i < table->field_count; i++) {
        const varve_field *field = &table->fields[i];
        varve_value *property = add_property(schema, field->name);
        describe_field(field, property);
        if (!partial && varve_field_has_default(field)) {
            manual_default(table, field, varve_set_kind(property, "default", VARVE_NULL));
        }
        if (partial ? strcmp(field->name, "id") == 0 : field->required) {
            varve_set_text(schema, "required[]", field->name);
        }
    }
}

/* Moves every `required` in a schema to the same place in `rules`. False if it has none. */
static bool move_required(varve_value *schema, varve_value *rules) {
    varve_value *required = varve_value_find(schema, "required");
    varve_value *items = varve_value_find(schema, "items");
    bool any = items && move_required(items, varve_set_kind(rules, "items", VARVE_OBJECT));
    if (required) {
        varve_set_copy(rules, "required", required);
        varve_value_remove(required);
    }
    varve_set_kind(rules, "properties", VARVE_OBJECT);
    for (varve_value *key = varve_value_first(varve_value_find(schema, "properties")); key;
         key = varve_value_next(key)) {
        varve_value *own = add_property(rules, varve_value_key(key));
        if (move_required(key, own)) {
            any = true;
        } else {
            varve_value_remove(own);
        }
    }
    return any || required;
}

static void describe_command(const char *subsystem, const varve_command_type *command,
                             varve_value *entry) {
    char name[256];
    snprintf(name, sizeof name, "%s.%s", subsystem, command->name);
    varve_set_text(entry, "properties.do.enum[]", name);
    varve_value *rule = varve_set_kind(entry, "allOf[]", VARVE_OBJECT);
    varve_set_text(rule, "if.properties.do.const", name);
    varve_set_text(rule, "if.required[]", "do");
    varve_value *keys = varve_set_kind(rule, "then", VARVE_OBJECT);
    varve_set_text(keys, "description", command->help);
    describe_table(command->table, command->patches, keys);
    for (const varve_value *shared = varve_value_first(varve_value_find(entry, "properties"));
         shared; shared = varve_value_next(shared)) {
        add_property(keys, varve_value_key(shared));
    }
    /* With `upon`, the event may give the position. */
    for (varve_value *key = varve_value_first(varve_value_find(keys, "required")); key;
         key = varve_value_next(key)) {
        if (varve_value_text(key) && strcmp(varve_value_text(key), "position") == 0) {
            varve_value_remove(key);
            varve_set_text(keys, "anyOf[].required[]", "position");
            varve_set_text(keys, "anyOf[].required[]", "upon");
        }
    }
}

static varve_value *add_list(varve_value *schema, const char *key, const char *help) {
    varve_value *list = add_property(schema, key);
    varve_set_text(list, "description", help);
    varve_set_text(list, "type", "array");
    return varve_set_kind(list, "items", VARVE_OBJECT);
}

static void start_schema(varve_value *schema, const char *title) {
    varve_set_text(schema, "$schema", "http://json-schema.org/draft-07/schema#");
    varve_set_text(schema, "title", title);
}

void manual_scenario_schema(const cli_args *args, varve_value *schema) {
    static const char test[] = "#/definitions/test";
    start_schema(schema, "Varve scenario");
    describe_table(&keys_header_table, false, schema);
    describe_table(varve_world_table(), false, schema);
    varve_value *seed = add_property(schema, "seed");
    varve_set_text(seed, "description", KEYS_SEED_HELP);
    varve_set_text(seed, "type[]", "integer");
    varve_set_text(seed, "type[]", "string");

    varve_set_text(add_list(schema, "expect", KEYS_EXPECT_HELP), "$ref", test);
    describe_table(&keys_test_table, false,
                   varve_set_kind(schema, "definitions.test", VARVE_OBJECT));

    varve_value *entry = add_list(schema, "script", KEYS_SCRIPT_HELP);
    describe_table(&keys_entry_table, false, entry);
    varve_value_remove(varve_value_find(entry, "additionalProperties"));
    varve_value *when = add_property(entry, "when");
    varve_set_text(when, "description", KEYS_WHEN_HELP);
    varve_set_text(when, "anyOf[0].$ref", test);
    varve_set_text(when, "anyOf[1].type", "array");
    varve_set_text(when, "anyOf[1].items.$ref", test);

    /* An included file may give the keys that are required. */
    varve_set_text(schema, "if.required[]", "include");
    varve_value *alone = varve_set_kind(schema, "else", VARVE_OBJECT);
    varve_set_kind(alone, "properties", VARVE_OBJECT);
    const varve_subsystem *subsystem;
    for (size_t i = 0; (subsystem = varve_options_subsystem(&args->options, i)); i++) {
        varve_value *own = add_property(schema, subsystem->name);
        varve_set_text(own, "description", subsystem->help);
        describe_table(subsystem->params, false, own);
        move_required(own, add_property(alone, subsystem->name));
        for (size_t j = 0; j < subsystem->command_count; j++) {
            describe_command(subsystem->name, &subsystem->commands[j], entry);
        }
    }
}

void manual_target_schema(varve_value *schema) {
    start_schema(schema, "Varve target");
    describe_table(&target_table, false, schema);
}
