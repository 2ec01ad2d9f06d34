/* Walks folders for scenarios. */
#include "check/suite.h"

#include "no_memory.h"

#include <dirent.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PATH_SIZE = 4096 };

typedef struct walk {
    varve_memory *memory;
    suite *found;
    VARVE_LIST(struct stat) seen; /* folders and files, since links may lead to one twice */
    size_t met;                   /* scenarios, and what was seen before */
    varve_error *error;
} walk;

static varve_status visit(walk *self, const char *path, bool named);

static size_t stem_length(const char *name) {
    size_t length = strlen(name);
    return length > 5 && strcasecmp(name + length - 5, ".json") == 0 ? length - 5 : length;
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

static int by_name(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

static varve_status add_folder(walk *self, const char *folder) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, by_name);
    if (count < 0) {
        return varve_error_set(self->error, VARVE_BAD_INPUT, "%s: %s", folder, strerror(errno));
    }
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    varve_status status = VARVE_OK;
    for (int i = 0; i < count; i++) {
        char path[PATH_SIZE];
        snprintf(path, sizeof path, "%s%s%s", folder, slash, entries[i]->d_name);
        if (status == VARVE_OK && entries[i]->d_name[0] != '.') {
            status = visit(self, path, false);
        }
        free(entries[i]);
    }
    free(entries);
    return status;
}

static bool is_skipped(const char *folder) {
    char marker[PATH_SIZE + sizeof SUITE_SKIP_FILE];
    snprintf(marker, sizeof marker, "%s/%s", folder, SUITE_SKIP_FILE);
    return access(marker, F_OK) == 0;
}

static varve_status visit(walk *self, const char *path, bool named) {
    bool wanted = named || stem_length(path) < strlen(path);
    struct stat info;
    if (stat(path, &info) != 0) {
        return wanted
                   ? varve_error_set(self->error, VARVE_BAD_INPUT, "%s: %s", path, strerror(errno))
                   : VARVE_OK;
    }
    bool folder = S_ISDIR(info.st_mode);
    if (folder ? !named && is_skipped(path) : !wanted) {
        return VARVE_OK;
    }
    for (size_t i = 0; i < self->seen.count; i++) {
        const struct stat *seen = &self->seen.items[i];
        if (seen->st_dev == info.st_dev && seen->st_ino == info.st_ino) {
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
