/* The subsystems that a world may have. A plugin's descriptor is brought to the library's layout
 * once, so that nothing else needs to know which headers it was built against; and it is refused if
 * the core could not walk it safely. Only what differs is copied. */
#include "core/sized.h"
#include "core/world.h"

#include <varve/terrain.h>

enum { DEEPEST_TABLE = 16 };

const varve_subsystem *varve_options_subsystem(const varve_options *options, size_t index) {
    size_t builtin = 0;
    while (varve_builtin(builtin)) {
        builtin++;
    }
    if (index < builtin) {
        return varve_builtin(index);
    }
    return index - builtin < options->plugin_count ? options->plugins[index - builtin] : NULL;
}

typedef struct upgrade {
    varve_memory *memory;
    const char *plugin;
    hash_map tables; /* from those given to their upgrades, so that a shared table stays shared */
    varve_error *error;
} upgrade;

/* What every kind of row starts with. */
typedef struct row_head {
    uint32_t size;
    const char *name;
} row_head;

static varve_status refuse(const upgrade *up, const char *what, const char *name,
                           const char *fault) {
    return varve_error_set(up->error, VARVE_BAD_INPUT,
                           "the plugin \"%s\" is refused: its %s \"%s\" %s", up->plugin, what, name,
                           fault);
}

/* Points *rows at a copy with rows of `row_size`, which the caller may change. */
static varve_status copy_rows(upgrade *up, const void **rows, size_t count, size_t row_size) {
    char *copy = varve_alloc(up->memory, count, row_size);
    if (copy == NULL) {
        return core_no_memory(up->error);
    }
    for (size_t i = 0; i < count; i++) {
        core_widen(copy + i * row_size, row_size, varve_row(*rows, i), core_size_of(*rows));
    }
    *rows = copy;
    return VARVE_OK;
}

/* `pointer` is the address of the member that points to the rows. */
static varve_status upgrade_rows(upgrade *up, const char *what, void *pointer, size_t count,
                                 size_t row_size) {
    const void *rows;
    memcpy(&rows, pointer, sizeof rows);
    if (count == 0) {
        return VARVE_OK;
    }
    size_t size = rows ? core_size_of(rows) : 0;
    for (size_t i = 0; i < count; i++) {
        row_head head = {0};
        if (size >= sizeof head) {
            memcpy(&head, varve_row(rows, i), sizeof head);
        }
        if (head.size != size || head.name == NULL) {
            return varve_error_set(up->error, VARVE_BAD_INPUT,
                                   "the plugin \"%s\" is refused: its %s at index %zu has no size "
                                   "or no name",
                                   up->plugin, what, i);
        }
        if (size > row_size) {
            return refuse(up, what, head.name, "was built against a later version of Varve");
        }
    }
    if (size < row_size) {
        VARVE_TRY(copy_rows(up, &rows, count, row_size));
        memcpy(pointer, &rows, sizeof rows);
    }
    return VARVE_OK;
}

#define UPGRADE_ROWS(up, what, rows, count)                                                        \
    upgrade_rows(up, what, &(rows), count, sizeof(VARVE_TYPEOF(*(rows))))

/* ---- Tables ---------------------------------------------------------------------------------- */

static varve_status upgrade_table(upgrade *up, const char *owner, const varve_table **table,
                                  int depth);

static const varve_table **table_of(const void *rows, size_t index, size_t offset) {
    return (const varve_table **)((char *)varve_row(rows, index) + offset);
}

/* Upgrades the table that each row has at `offset`, in a copy of the rows if any table changes. */
static varve_status upgrade_tables_of(upgrade *up, void *pointer, size_t count, size_t offset,
                                      int depth) {
    const void *rows;
    memcpy(&rows, pointer, sizeof rows);
    bool copied = false;
    for (size_t i = 0; i < count; i++) {
        row_head head;
        memcpy(&head, varve_row(rows, i), sizeof head);
        const varve_table *given = *table_of(rows, i, offset);
        const varve_table *table = given;
        VARVE_TRY(upgrade_table(up, head.name, &table, depth));
        if (table == given) {
            continue;
        }
        if (!copied) {
            VARVE_TRY(copy_rows(up, &rows, count, head.size));
            memcpy(pointer, &rows, sizeof rows);
            copied = true;
        }
        *table_of(rows, i, offset) = table;
    }
    return VARVE_OK;
}

/* Points *kept at `given` if that is the same as `wide`, and otherwise at a copy of `wide`. */
static varve_status keep(upgrade *up, const void *wide, const void *given, const void **kept) {
    size_t size = core_size_of(wide);
    *kept = given;
    if (core_size_of(given) == size && memcmp(wide, given, size) == 0) {
        return VARVE_OK;
    }
    *kept = wide;
    return copy_rows(up, kept, 1, size);
}

static varve_status upgrade_table(upgrade *up, const char *owner, const varve_table **table,
                                  int depth) {
    const varve_table *given = *table;
    const void *kept = hash_map_find_pointer(&up->tables, (uintptr_t)given);
    if (given == NULL || kept) {
        *table = kept;
        return VARVE_OK;
    }
    varve_table wide;
    if (given->size < CORE_SIZE_UP_TO(varve_table, field_count) || given->size > sizeof wide) {
        return refuse(up, "table for", owner, "has no size, or that of a later version of Varve");
    }
    core_widen(&wide, sizeof wide, given, given->size);
    if (wide.field_count > VARVE_MAX_FIELDS || depth > DEEPEST_TABLE) {
        return refuse(up, "table for", owner, "has over 64 fields, or is nested over 16 deep");
    }
    VARVE_TRY(UPGRADE_ROWS(up, "field", wide.fields, wide.field_count));
    VARVE_TRY(upgrade_tables_of(up, &wide.fields, wide.field_count, offsetof(varve_field, table),
                                depth + 1));
    for (size_t i = 0; i < wide.field_count; i++) {
        const varve_field *field = &wide.fields[i];
        if (field->type <= VARVE_REAL && (field->length < 1 || field->length > 3)) {
            return refuse(up, "field", field->name, "is a vector of more than 3 numbers");
        }
        if (field->type == VARVE_RECORD &&
            (field->table == NULL || field->table->record_size != field->item_size)) {
            return refuse(up, "field", field->name,
                          "is of no type that a table can hold, and has no table of its size");
        }
    }
    VARVE_TRY(keep(up, &wide, given, &kept));
    *table = kept;
    return hash_map_put_pointer(up->memory, &up->tables, (uintptr_t)given, (void *)kept)
               ? VARVE_OK
               : core_no_memory(up->error);
}

/* ---- Descriptors ----------------------------------------------------------------------------- */

static varve_status upgrade_members(upgrade *up, varve_subsystem *plugin) {
    VARVE_TRY(upgrade_table(up, "params", &plugin->params, 0));
    VARVE_TRY(UPGRADE_ROWS(up, "command", plugin->commands, plugin->command_count));
    VARVE_TRY(UPGRADE_ROWS(up, "event", plugin->events, plugin->event_count));
    VARVE_TRY(UPGRADE_ROWS(up, "metric", plugin->metrics, plugin->metric_count));
    VARVE_TRY(UPGRADE_ROWS(up, "timer", plugin->timers, plugin->timer_count));
    VARVE_TRY(UPGRADE_ROWS(up, "counter", plugin->counters, plugin->counter_count));
    VARVE_TRY(UPGRADE_ROWS(up, "array", plugin->arrays, plugin->array_count));
    VARVE_TRY(UPGRADE_ROWS(up, "layer", plugin->layers, plugin->layer_count));
    for (size_t i = 0; i < plugin->command_count; i++) {
        if (plugin->commands[i].apply == NULL) {
            return refuse(up, "command", plugin->commands[i].name, "has no apply");
        }
    }
    VARVE_TRY(upgrade_tables_of(up, &plugin->commands, plugin->command_count,
                                offsetof(varve_command_type, table), 0));
    return upgrade_tables_of(up, &plugin->events, plugin->event_count,
                             offsetof(varve_event_type, table), 0);
}

static bool is_hyphenated(const char *name) {
    static const char letters[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-";
    return strchr(name, '-') && !name[strspn(name, letters)];
}

static const char *fault_of(const varve_subsystem *plugin) {
    if (!is_hyphenated(plugin->name)) {
        return "its name must have a hyphen, and otherwise only letters, digits and _";
    }
    if (!plugin->params || !plugin->create || !plugin->step || !plugin->visit) {
        return "it needs params, create, step and visit";
    }
    return NULL;
}

/* ---- Layers of terrain ----------------------------------------------------------------------- */

static const varve_layer *find_layer(const varve_subsystem *const *plugins, size_t count,
                                     const char *name) {
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < plugins[i]->layer_count; k++) {
            if (strcmp(plugins[i]->layers[k].name, name) == 0) {
                return &plugins[i]->layers[k];
            }
        }
    }
    return NULL;
}

const varve_layer *varve_find_layer(const varve_context *context, const char *name) {
    const varve_options *options = &core_instance_of(context)->world->options;
    return find_layer(options->plugins, options->plugin_count, name);
}

/* Those of the last of `count` plugins. */
static varve_status check_layers(const upgrade *up, const varve_subsystem *const *plugins,
                                 size_t count) {
    for (size_t i = 0; i < plugins[count - 1]->layer_count; i++) {
        const varve_layer *layer = &plugins[count - 1]->layers[i];
        if (!is_hyphenated(layer->name) || strlen(layer->name) > 48) {
            return refuse(up, "layer", layer->name,
                          "needs a name of up to 48 letters, digits and _, with a hyphen");
        }
        if (layer->version == 0 || layer->generate == NULL) {
            return refuse(up, "layer", layer->name, "needs a version from 1, and generate");
        }
        if (find_layer(plugins, count, layer->name) != layer) {
            return refuse(up, "layer", layer->name, "has a name that is taken");
        }
    }
    return VARVE_OK;
}

static varve_status create_nothing(varve_context *context, const void *params, void **state) {
    (void)params;
    *state = context;
    return VARVE_OK;
}

static varve_status step_nothing(void *state) {
    (void)state;
    return VARVE_OK;
}

static void visit_nothing(void *state, varve_visitor *visitor) {
    (void)state;
    (void)visitor;
}

/* A plugin that has only layers is a subsystem with no keys, which does nothing. */
static varve_subsystem *complete(varve_subsystem *plugin) {
    static const varve_table no_keys = {.size = sizeof(varve_table), .record_size = 1};
    if (plugin->layer_count > 0 && !plugin->params && !plugin->create && !plugin->step &&
        !plugin->visit) {
        plugin->help = plugin->help ? plugin->help : "Layers for the terrain";
        plugin->params = &no_keys;
        plugin->create = create_nothing;
        plugin->step = step_nothing;
        plugin->visit = visit_nothing;
    }
    return plugin;
}

/* ---- Plugins --------------------------------------------------------------------------------- */

static varve_status upgrade_plugin(upgrade *up, const varve_subsystem **plugins, size_t index) {
    const varve_subsystem *given = plugins[index];
    varve_subsystem wide;
    if (!given || given->size < sizeof(row_head) || given->size > sizeof wide || !given->name) {
        return varve_error_set(up->error, VARVE_BAD_INPUT,
                               "a plugin has no size or no name, or was built against another "
                               "version of Varve, later than %s",
                               varve_version());
    }
    const char *fault = fault_of(complete(core_widen(&wide, sizeof wide, given, given->size)));
    for (size_t i = 0; i < index; i++) {
        fault = strcmp(plugins[i]->name, wide.name) == 0 ? "it is loaded twice" : fault;
    }
    if (fault) {
        return varve_error_set(up->error, VARVE_BAD_INPUT, "the plugin \"%s\" is refused: %s",
                               wide.name, fault);
    }
    up->plugin = wide.name;
    const void *kept;
    VARVE_TRY(upgrade_members(up, &wide));
    VARVE_TRY(keep(up, &wide, given, &kept));
    plugins[index] = kept;
    return check_layers(up, plugins, index + 1);
}

varve_status varve_upgrade_plugins(varve_memory *memory, const varve_subsystem **plugins,
                                   size_t count, varve_error *error) {
    upgrade up = {.memory = memory, .error = error};
    varve_status status = VARVE_OK;
    for (size_t i = 0; i < count && status == VARVE_OK; i++) {
        status = upgrade_plugin(&up, plugins, i);
    }
    hash_map_free(&up.tables);
    return status;
}
