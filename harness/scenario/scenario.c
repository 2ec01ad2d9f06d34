/* A scenario's document and its files. */
#include "scenario/scenario.h"

#include <stdio.h>
#include <string.h>

#include "assets/assets.h"
#include "no_memory.h"
#include "platform/files.h"
#include "scenario/keys.h"
#include "text/text.h"

/* Takes over the document, even if it fails. */
static varve_status adopt(varve_value *document, const char *file, varve_scenario **scenario,
                          varve_error *error) {
    varve_memory *memory = varve_memory_create(NULL);
    varve_scenario *made = memory ? varve_alloc(memory, 1, sizeof *made) : NULL;
    const char *path = made ? varve_alloc_text(memory, file ? file : "scenario") : NULL;
    varve_status status = varve_value_status(path ? document : NULL, error);
    if (path == NULL || status != VARVE_OK) {
        varve_value_destroy(document);
        varve_memory_destroy(memory);
        return status;
    }
    *made = (varve_scenario){.memory = memory, .document = document, .path = path};
    *scenario = made;
    return VARVE_OK;
}

varve_status varve_scenario_load(const char *file, varve_scenario **scenario, varve_error *error) {
    *scenario = NULL;
    varve_value *document;
    VARVE_TRY(varve_json_load(file, &document, error));
    VARVE_TRY(adopt(document, file, scenario, error));
    varve_status status = scenario_merge_includes(*scenario, error);
    if (status != VARVE_OK) {
        varve_scenario_destroy(*scenario);
        *scenario = NULL;
    }
    return status;
}

varve_status varve_scenario_create(const varve_value *document, const char *file,
                                   varve_scenario **scenario, varve_error *error) {
    *scenario = NULL;
    VARVE_TRY(varve_value_status(document, error));
    varve_value *copy = varve_value_create(NULL);
    varve_set_copy(copy, "", document);
    return adopt(copy, file, scenario, error);
}

void varve_scenario_destroy(varve_scenario *scenario) {
    if (scenario) {
        varve_value_destroy(scenario->document);
        varve_memory_destroy(scenario->memory);
    }
}

const char *varve_scenario_path(const varve_scenario *scenario) {
    return scenario->path;
}

varve_value *varve_scenario_document(varve_scenario *scenario) {
    return scenario->document;
}

varve_status scenario_check_version(const varve_value *document, varve_error *error) {
    const varve_value *version = varve_value_find(document, "version");
    if (varve_value_number(version) > KEYS_VERSION) {
        return varve_value_refuse(version, error,
                                  "version %g needs a later Varve: %s reads up to %d",
                                  varve_value_number(version), varve_version(), KEYS_VERSION);
    }
    return VARVE_OK;
}

varve_status scenario_blame(const varve_scenario *scenario, varve_status status,
                            varve_error *error) {
    if (status != VARVE_BAD_INPUT || error == NULL) {
        return status;
    }
    /* A key that was left to its default has no position, but something around it has. */
    char path[sizeof error->path];
    memcpy(path, error->path, sizeof path);
    for (size_t length = strlen(path); error->line == 0 && length > 0; path[--length] = 0) {
        varve_error placed;
        if (strchr(".[", error->path[length])) {
            varve_value_refuse(varve_value_find(scenario->document, path), &placed, "here");
            error->line = placed.line;
            error->column = placed.column;
            text_blame_file(error, status, placed.line ? placed.file : NULL);
        }
    }
    return text_blame_file(error, status, scenario->path);
}

/* ---- Files ----------------------------------------------------------------------------------- */

static scenario_file *find_file(const varve_scenario *scenario, const char *name) {
    for (size_t i = 0; i < scenario->files.count; i++) {
        if (strcmp(scenario->files.items[i].name, name) == 0) {
            return &scenario->files.items[i];
        }
    }
    return NULL;
}

static varve_status keep_file(varve_scenario *scenario, const char *name, const uint8_t *bytes,
                              size_t size, varve_error *error) {
    scenario_file file = {varve_alloc_text(scenario->memory, name), bytes, size};
    return file.name && VARVE_PUSH(scenario->memory, &scenario->files, file) ? VARVE_OK
                                                                             : no_memory(error);
}

varve_status varve_scenario_supply(varve_scenario *scenario, const char *name, const void *bytes,
                                   size_t size, varve_error *error) {
    scenario->sealed = true;
    if (name == NULL) {
        return VARVE_OK;
    }
    if (find_file(scenario, name)) {
        return varve_error_set(error, VARVE_BAD_INPUT, "the scenario already has \"%s\"", name);
    }
    uint8_t *copy = varve_alloc(scenario->memory, size + 1, 1);
    if (copy == NULL) {
        return no_memory(error);
    }
    return keep_file(scenario, name, size ? memcpy(copy, bytes, size) : copy, size, error);
}

bool varve_scenario_file(const varve_scenario *scenario, size_t index, const char **name,
                         const void **bytes, size_t *size) {
    if (index >= scenario->files.count) {
        return false;
    }
    *name = scenario->files.items[index].name;
    *bytes = scenario->files.items[index].bytes;
    *size = scenario->files.items[index].size;
    return true;
}

char *scenario_locate(varve_memory *memory, const char *path, const char *name) {
    size_t folder = os_is_absolute(name) ? 0 : os_folder_length(path);
    size_t size = folder + strlen(name) + 1;
    char *located = varve_alloc(memory, size, 1);
    if (located == NULL) {
        return NULL;
    }
    snprintf(located, size, "%.*s%s", (int)folder, path, name);
    for (char *c = located + folder; *c; c++) {
        *c = *c == '\\' ? '/' : *c; /* as it was written on Windows */
    }
    return located;
}

static varve_status read_file(varve_scenario *scenario, const char *name, varve_error *error) {
    if (scenario->sealed) {
        return varve_error_set(error, VARVE_BAD_INPUT, "\"%s\" is not among the scenario's files",
                               name);
    }
    char *path = scenario_locate(scenario->memory, scenario->path, name);
    if (path == NULL) {
        return no_memory(error);
    }
    if (os_is_irregular(path)) {
        return varve_error_set(error, VARVE_BAD_INPUT, "%s is not a plain file", path);
    }
    uint8_t *bytes;
    size_t size;
    VARVE_TRY(text_read_file(scenario->memory, path, SCENARIO_LARGEST_FILE, &bytes, &size, error));
    if (text_starts_caseless((const char *)bytes, "version https://git-lfs.")) {
        return varve_error_set(
            error, VARVE_BAD_INPUT,
            "%s is only a Git LFS pointer: fetch the file with git lfs pull, or in "
            "a GitHub workflow give the checkout \"lfs: true\"",
            path);
    }
    return keep_file(scenario, name, bytes, size, error);
}

/* A file that is being decoded. */
typedef struct decoding {
    varve_scenario *scenario;
    const char *name;
} decoding;

varve_status scenario_file_bytes(varve_scenario *scenario, const char *name, const uint8_t **bytes,
                                 size_t *size, varve_error *error) {
    if (!find_file(scenario, name)) {
        VARVE_TRY(read_file(scenario, name, error));
    }
    *bytes = find_file(scenario, name)->bytes;
    *size = find_file(scenario, name)->size;
    return VARVE_OK;
}

/* What a file refers to is one of the scenario's files too, so that a trace holds it. */
static varve_status read_beside(void *user, const char *path, const uint8_t **bytes, size_t *size,
                                varve_error *error) {
    const decoding *from = user;
    size_t folder = strlen(from->name);
    while (folder > 0 && !strchr("/\\", from->name[folder - 1])) {
        folder--;
    }
    char *name = varve_alloc(from->scenario->memory, folder + strlen(path) + 1, 1);
    if (name == NULL) {
        return no_memory(error);
    }
    memcpy(name, from->name, folder);
    memcpy(name + folder, path, strlen(path) + 1);
    return scenario_file_bytes(from->scenario, name, bytes, size, error);
}

static varve_status decode_asset(varve_scenario *scenario, varve_memory *memory, varve_asset *asset,
                                 varve_error *error) {
    char *name = varve_alloc_text(memory, asset->name);
    if (name == NULL) {
        return VARVE_NO_MEMORY;
    }
    decoding from = {scenario, name};
    asset_file file = {.terminated = true, .read_beside = read_beside, .user = &from};
    file.node = asset->kind == VARVE_ASSET_MESH ? asset_node_of(name) : NULL;
    if (file.node) {
        name[file.node - 1 - name] = 0;
    }
    asset_decoder *decode;
    /* By its whole path, so that a command which converts it can be pasted. */
    char *path = scenario_locate(memory, scenario->path, name);
    VARVE_TRY(path ? asset_decoder_for(asset->kind, path, &decode, error) : VARVE_NO_MEMORY);
    varve_free(path);
    VARVE_TRY(scenario_file_bytes(scenario, name, &file.bytes, &file.size, error));
    fenv_t host = scenario_enter_plain_maths();
    varve_status status = decode(memory, &file, asset, error);
    fesetenv(&host);
    return text_blame_file(error, status, name);
}

varve_status varve_scenario_asset(void *scenario, varve_asset_kind kind, const char *name,
                                  const varve_asset **asset, varve_error *error) {
    varve_scenario *own = scenario;
    for (size_t i = 0; i < own->assets.count; i++) {
        if (own->assets.items[i]->kind == kind && strcmp(own->assets.items[i]->name, name) == 0) {
            *asset = own->assets.items[i];
            return VARVE_OK;
        }
    }
    varve_memory *memory = varve_memory_child(own->memory);
    varve_asset *made = memory ? varve_alloc(memory, 1, sizeof *made) : NULL;
    varve_status status = VARVE_NO_MEMORY;
    if (made && VARVE_RESERVE(own->memory, &own->assets, own->assets.count + 1)) {
        *made = (varve_asset){sizeof *made, kind, .name = varve_alloc_text(memory, name)};
        status = made->name ? decode_asset(own, memory, made, error) : status;
    }
    if (status != VARVE_OK) {
        varve_memory_destroy(memory);
        return status == VARVE_NO_MEMORY ? no_memory(error) : status;
    }
    *asset = own->assets.items[own->assets.count++] = made;
    return VARVE_OK;
}
