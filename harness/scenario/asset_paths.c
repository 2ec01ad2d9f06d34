/* An included file names assets relative to itself, and the merged document relative to the
 * scenario. The subsystems' tables tell which strings are such names. */
#include "scenario/scenario.h"

#include <string.h>

#include "no_memory.h"
#include "scenario/keys.h"
#include "text/text.h"

static bool place_asset(varve_scenario *scenario, varve_value *value) {
    const char *file = varve_value_file(value), *name = varve_value_text(value);
    for (size_t i = 0; file && name && i < scenario->includes.count; i++) {
        const scenario_include *include = &scenario->includes.items[i];
        if (strcmp(include->path, file) == 0) {
            char *placed = scenario_locate(scenario->memory, include->name, name);
            varve_set_text(value, "", placed ? placed : name);
            varve_free(placed);
            return placed != NULL;
        }
    }
    return true;
}

static bool place_in_record(varve_scenario *scenario, const varve_table *table,
                            varve_value *record) {
    bool whole = true;
    EACH_VALUE(member, varve_value_kind(record) == VARVE_OBJECT ? record : NULL) {
        const varve_field *field = keys_field(table, varve_value_key(member));
        if (field == NULL || (field->type != VARVE_ASSET && field->type != VARVE_RECORD)) {
            continue;
        }
        for (varve_value *item = field->list ? varve_value_first(member) : member; item && whole;
             item = field->list ? varve_value_next(item) : NULL) {
            whole = field->type == VARVE_ASSET ? place_asset(scenario, item)
                                               : place_in_record(scenario, field->table, item);
        }
    }
    return whole;
}

static bool place_in_subsystem(varve_scenario *scenario, const varve_subsystem *subsystem) {
    bool whole = place_in_record(scenario, subsystem->params,
                                 varve_value_find(scenario->document, subsystem->name));
    EACH_VALUE(entry, varve_value_find(scenario->document, "script")) {
        for (size_t i = 0; whole && i < subsystem->command_count; i++) {
            const varve_command_type *type = &subsystem->commands[i];
            if (text_is_dotted(text_at(entry, "do"), subsystem->name, type->name)) {
                whole = place_in_record(scenario, type->table, entry);
            }
        }
    }
    return whole;
}

static bool is_placed(const varve_scenario *scenario, varve_id subsystem) {
    for (size_t i = 0; i < scenario->placed.count; i++) {
        if (scenario->placed.items[i] == subsystem) {
            return true;
        }
    }
    return false;
}

varve_status scenario_place_assets(varve_scenario *scenario, const varve_options *options,
                                   varve_error *error) {
    if (scenario->includes.count && scenario->placed.count == 0 &&
        !place_asset(scenario, varve_value_find(scenario->document, "host_solids"))) {
        return no_memory(error);
    }
    const varve_subsystem *subsystem;
    for (size_t i = 0;
         scenario->includes.count && (subsystem = varve_options_subsystem(options, i)); i++) {
        varve_id id = varve_id_of(subsystem->name);
        if (!is_placed(scenario, id) && !(VARVE_PUSH(scenario->memory, &scenario->placed, id) &&
                                          place_in_subsystem(scenario, subsystem))) {
            return no_memory(error);
        }
    }
    return varve_value_status(scenario->document, error);
}
