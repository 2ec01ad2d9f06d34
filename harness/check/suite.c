/* Walks folders for scenarios. */
#include "check/suite.h"

#include "no_memory.h"
#include "platform/files.h"
#include "platform/folders.h"
#include "text/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

typedef struct walk {
    varve_memory *memory;
    suite *found;
    VARVE_LIST(os_file_facts) seen; /* folders and files, since links may lead to one twice */
    size_t met;                     /* scenarios, and what was seen before */
    varve_error *error;
} walk;

static varve_status visit(walk *self, const char *path, bool named);

static size_t stem_length(const char *name) {
    size_t length = strlen(name);
    return length > 5 && text_has_extension(name, ".json") ? length - 5 : length;
}

static varve_status add_file(walk *self, const char *path) {
    const char *slash = strrchr(path, '/');
    char *stem = varve_alloc_text(self->memory, slash ? slash + 1 : path);
    suite_entry entry = {varve_alloc_text(self->memory, path), stem};
    if (!stem || !entry.path) {
        return VARVE_NO_MEMORY;
    }
    stem[stem_length(stem)] = '\0';
    for (size_t i = 0; i < self->found->count; i++) {
        if (strcmp(self->found->items[i].stem, stem) == 0) {
            return varve_error_set(self->error, VARVE_BAD_INPUT,
                                   "%s and %s would share a golden file: rename one, or check "
                                   "them apart with different --golden folders",
                                   self->found->items[i].path, path);
        }
    }
    self->met++;
    return VARVE_PUSH(self->memory, self->found, entry) ? VARVE_OK : VARVE_NO_MEMORY;
}

static varve_status add_folder(walk *self, const char *folder) {
    os_names names = {0};
    if (!os_list_folder(self->memory, folder, &names)) {
        return errno == ENOMEM ? VARVE_NO_MEMORY
                               : varve_error_set(self->error, VARVE_BAD_INPUT, "%s: %s", folder,
                                                 strerror(errno));
    }
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    for (size_t i = 0; i < names.count; i++) {
        char path[OS_PATH_SIZE];
        snprintf(path, sizeof path, "%s%s%s", folder, slash, names.items[i]);
        VARVE_TRY(visit(self, path, false));
    }
    return VARVE_OK;
}

static bool is_skipped(const char *folder) {
    char marker[OS_PATH_SIZE + sizeof SUITE_SKIP_FILE];
    snprintf(marker, sizeof marker, "%s/%s", folder, SUITE_SKIP_FILE);
    return os_exists(marker);
}

static varve_status visit(walk *self, const char *path, bool named) {
    bool wanted = named || stem_length(path) < strlen(path);
    os_file_facts info = os_examine(path);
    if (info.kind == OS_MISSING) {
        return wanted
                   ? varve_error_set(self->error, VARVE_BAD_INPUT, "%s: %s", path, strerror(errno))
                   : VARVE_OK;
    }
    bool folder = info.kind == OS_FOLDER;
    if (folder ? !named && is_skipped(path) : !wanted) {
        return VARVE_OK;
    }
    for (size_t i = 0; i < self->seen.count; i++) {
        const os_file_facts *seen = &self->seen.items[i];
        if (seen->volume == info.volume && seen->index == info.index) {
            self->met++;
            return VARVE_OK;
        }
    }
    if (!VARVE_PUSH(self->memory, &self->seen, info)) {
        return VARVE_NO_MEMORY;
    }
    return folder ? add_folder(self, path) : add_file(self, path);
}

varve_status suite_find(varve_memory *memory, char *const *paths, size_t count, suite *found,
                        varve_error *error) {
    walk self = {.memory = memory, .found = found, .error = error};
    for (size_t i = 0; i < count; i++) {
        self.met = 0;
        varve_status status = visit(&self, paths[i], true);
        if (status == VARVE_OK && (self.met == 0 || found->count == 0)) {
            return varve_error_set(error, VARVE_BAD_INPUT, "%s holds no scenarios (*.json)",
                                   paths[i]);
        }
        VARVE_TRY(status == VARVE_NO_MEMORY ? no_memory(error) : status);
    }
    varve_list_free(&self.seen);
    return VARVE_OK;
}
