/* "ID.KEY=VALUE": changes one key of a scenario's document. */
#include "no_memory.h"
#include "scenario/scenario.h"

#include <string.h>

/* The first object with the id, depth first. */
static varve_value *find_entity(varve_value *value, varve_nearest *nearest) {
    const char *id = varve_value_text(varve_value_find(value, "id"));
    if (id && strcmp(id, nearest->wanted) == 0) {
        return value;
    }
    if (id) {
        varve_nearest_offer(nearest, id);
    }
    varve_value *found = NULL;
    for (varve_value *child = varve_value_first(value); child && !found;
         child = varve_value_next(child)) {
        found = find_entity(child, nearest);
    }
    return found;
}

static varve_value *find_owner(varve_value *document, varve_nearest *nearest) {
    if (strcmp(nearest->wanted, "world") == 0) {
        return document;
    }
    varve_nearest_offer(nearest, "world");
    varve_value *found = NULL;
    for (varve_value *top = varve_value_first(document); top && !found;
         top = varve_value_next(top)) {
        if (varve_value_kind(top) == VARVE_OBJECT && varve_value_key(top)) {
            varve_nearest_offer(nearest, varve_value_key(top));
            found = strcmp(varve_value_key(top), nearest->wanted) ? find_entity(top, nearest) : top;
        }
    }
    /* An entity that no subsystem lists is added by the script. */
    for (varve_value *entry = varve_value_first(varve_value_find(document, "script"));
         entry && !found; entry = varve_value_next(entry)) {
        const char *command = varve_value_text(varve_value_find(entry, "do"));
        found = command && strstr(command, ".add") ? find_entity(entry, nearest) : NULL;
    }
    return found;
}

/* An error in a value that was set must not point at a place in the file. */
static void forget_positions(varve_value *value) {
    varve_value_set_file(value, "");
    varve_value_set_position(value, 0, 0);
    for (varve_value *child = varve_value_first(value); child; child = varve_value_next(child)) {
        forget_positions(child);
    }
}

static varve_status set_key(varve_value *owner, bool top, const char *key, const char *text,
                            varve_error *error) {
    varve_value *parsed = NULL;
    if (!(top && strcmp(key, "seed") == 0)) {
        varve_status status = varve_json_parse(text, strlen(text), NULL, &parsed, error);
        if (status == VARVE_NO_MEMORY ||
            (status != VARVE_OK && text[0] && strchr("[{\"", text[0]))) {
            return status;
        }
    }
    if (top && (strcmp(key, "frames") == 0 || strcmp(key, "duration") == 0)) {
        varve_value_remove(varve_value_find(owner, key[0] == 'f' ? "duration" : "frames"));
    }
    forget_positions(parsed ? varve_set_copy(owner, key, parsed)
                            : varve_set_text(owner, key, text));
    varve_value_destroy(parsed);
    return varve_value_status(owner, error);
}

varve_status varve_scenario_set(varve_scenario *scenario, const char *assignment,
                                varve_error *error) {
    VARVE_TRY(scenario_merge_includes(scenario, error));
    char *id = varve_alloc_text(scenario->memory, assignment);
    if (id == NULL) {
        return no_memory(error);
    }
    char *dot = strchr(id, '.'), *equals = strchr(id, '=');
    if (!dot || !equals || dot == id || equals <= dot + 1) {
        return varve_error_set(error, VARVE_BAD_INPUT, "cannot set \"%s\": write ID.KEY=VALUE",
                               assignment);
    }
    *dot = *equals = 0;
    varve_nearest nearest = {.wanted = id};
    varve_value *owner = find_owner(scenario->document, &nearest);
    if (owner == NULL) {
        return varve_error_set(error, VARVE_BAD_INPUT, "cannot set \"%s\": %s has no \"%s\"%s",
                               assignment, scenario->path, id,
                               varve_nearest_hint(&nearest, (char[VARVE_HINT_SIZE]){0}));
    }
    varve_error cause;
    varve_status status = set_key(owner, owner == scenario->document, dot + 1, equals + 1, &cause);
    return status == VARVE_OK
               ? VARVE_OK
               : varve_error_set(error, status, "in \"%s\": %s", assignment, cause.message);
}
