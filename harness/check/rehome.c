/* Keeps a moved scenario's files within its reach. */
#include "check/rehome.h"

#include "platform/files.h"
#include "platform/folders.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

enum { ROUTE_SIZE = 4 * OS_PATH_SIZE };

static varve_status folder_of(const char *file, char folder[OS_PATH_SIZE + 1], varve_error *error) {
    return os_folder_of(file, folder)
               ? VARVE_OK
               : varve_error_set(error, VARVE_SYSTEM, "%s: %s", file, strerror(errno));
}

static void route_between(const char *from, const char *to, char route[ROUTE_SIZE]) {
    size_t shared = 0, length = 0;
    for (size_t i = 0; from[i] && from[i] == to[i]; i++) {
        shared = from[i] == '/' ? i + 1 : shared;
    }
    /* Folders on two drives share nothing, and no relative path joins them. */
    for (const char *c = from + shared; shared > 0 && *c; c++) {
        if (*c == '/') {
            length += (size_t)snprintf(route + length, ROUTE_SIZE - length, "../");
        }
    }
    snprintf(route + length, ROUTE_SIZE - length, "%s", to + shared);
}

static bool names_a_file(const varve_scenario *scenario, const char *text) {
    const char *name = NULL;
    const void *bytes = NULL;
    size_t size = 0;
    for (size_t i = 0; varve_scenario_file(scenario, i, &name, &bytes, &size); i++) {
        if (strcmp(name, text) == 0) {
            return true;
        }
    }
    return false;
}

static void reroute(const varve_scenario *scenario, varve_value *value, const char *route) {
    const char *text = varve_value_text(value);
    if (text && !os_is_absolute(text) && names_a_file(scenario, text)) {
        char moved[ROUTE_SIZE + OS_PATH_SIZE];
        snprintf(moved, sizeof moved, "%s%s", route, text);
        varve_set_text(value, "", moved);
    }
    for (varve_value *item = varve_value_first(value); item; item = varve_value_next(item)) {
        reroute(scenario, item, route);
    }
}

varve_status rehome_files(const varve_scenario *scenario, varve_value *document, const char *path,
                          varve_error *error) {
    const char *name = NULL;
    const void *bytes = NULL;
    size_t size = 0;
    if (!varve_scenario_file(scenario, 0, &name, &bytes, &size)) {
        return VARVE_OK;
    }
    char old[OS_PATH_SIZE + 1], new[OS_PATH_SIZE + 1], route[ROUTE_SIZE];
    VARVE_TRY(folder_of(varve_scenario_path(scenario), old, error));
    VARVE_TRY(folder_of(path, new, error));
    route_between(new, old, route);
    reroute(scenario, document, route);
    return varve_value_status(document, error);
}
