/* Finds the subsystems that a world may have, and refuses a plugin's descriptor that the core could
 * not walk safely. */
#include "core/world.h"

enum { DEEPEST_TABLE = 16 };

const varve_subsystem *core_descriptor(const varve_options *options, size_t index) {
    size_t builtin = 0;
    while (varve_builtin(builtin)) {
        builtin++;
    }
    if (index < builtin) {
        return varve_builtin(index);
    }
    return index - builtin < options->plugin_count ? options->plugins[index - builtin] : NULL;
}

/* Every kind of row starts with its size and then its name. */
static bool rows_fit(const void *rows, size_t count, size_t row_size) {
    for (size_t i = 0; i < count; i++) {
        struct {
            uint32_t size;
            const char *name;
        } head;
        memcpy(&head, (const char *)rows + i * row_size, sizeof head);
        if (head.size != row_size || head.name == NULL) {
            return false;
        }
    }
    return true;
}

static bool table_fits(const varve_table *table, int depth) {
    if (table == NULL) {
        return true;
    }
    if (table->size != sizeof *table || table->field_count > VARVE_MAX_FIELDS ||
        depth > DEEPEST_TABLE ||
        !rows_fit(table->fields, table->field_count, sizeof(varve_field))) {
        return false;
    }
    for (size_t i = 0; i < table->field_count; i++) {
        const varve_field *field = &table->fields[i];
        if (field->type == VARVE_RECORD &&
            (field->table == NULL || !table_fits(field->table, depth + 1) ||
             field->table->record_size != field->item_size)) {
            return false;
        }
    }
    return true;
}

static bool tables_fit(const varve_subsystem *plugin) {
    bool fit = table_fits(plugin->params, 0) &&
               rows_fit(plugin->commands, plugin->command_count, sizeof(varve_command_type)) &&
               rows_fit(plugin->events, plugin->event_count, sizeof(varve_event_type)) &&
               rows_fit(plugin->metrics, plugin->metric_count, sizeof(varve_quantity)) &&
               rows_fit(plugin->timers, plugin->timer_count, sizeof(varve_quantity)) &&
               rows_fit(plugin->counters, plugin->counter_count, sizeof(varve_quantity)) &&
               rows_fit(plugin->arrays, plugin->array_count, sizeof(varve_array));
    for (size_t i = 0; fit && i < plugin->command_count; i++) {
        fit = plugin->commands[i].apply && table_fits(plugin->commands[i].table, 0);
    }
    for (size_t i = 0; fit && i < plugin->event_count; i++) {
        fit = table_fits(plugin->events[i].table, 0);
    }
    return fit;
}

static const char *fault_of(const varve_subsystem *plugin) {
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    if (!strchr(plugin->name, '-') || plugin->name[strspn(plugin->name, letters)]) {
        return "its name must have a hyphen, and otherwise only letters, digits and _";
    }
    if (!plugin->params || !plugin->create || !plugin->step || !plugin->visit) {
        return "it needs params, create, step and visit";
    }
    if (!tables_fit(plugin)) {
        return "a row of its tables is incomplete, or was built against another version of Varve";
    }
    return NULL;
}

varve_status core_check_plugins(const varve_options *options, varve_error *error) {
    for (size_t i = 0; i < options->plugin_count; i++) {
        const varve_subsystem *plugin = options->plugins[i];
        if (plugin == NULL || !rows_fit(plugin, 1, sizeof *plugin)) {
            return varve_error_set(error, VARVE_BAD_INPUT,
                                   "a plugin was built against another version of Varve than %s",
                                   varve_version());
        }
        const char *fault = fault_of(plugin);
        for (size_t j = 0; j < i; j++) {
            if (strcmp(options->plugins[j]->name, plugin->name) == 0) {
                fault = "it is loaded twice";
            }
        }
        if (fault) {
            return varve_error_set(error, VARVE_BAD_INPUT, "the plugin \"%s\" is refused: %s",
                                   plugin->name, fault);
        }
    }
    return VARVE_OK;
}
