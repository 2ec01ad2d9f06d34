/* The output folder. A run that fails leaves an earlier one's files as they were. */
#include "fracture/fracture.h"
#include "no_memory.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { PATH_SIZE = 4096 };

static const char *path_of(const fracture_folder *folder, const char *name, bool temporary,
                           char path[PATH_SIZE]) {
    snprintf(path, PATH_SIZE, temporary ? "%s/%s.%ld.tmp" : "%s/%s", folder->path, name,
             (long)getpid());
    return path;
}

static varve_status cannot_write(const fracture_folder *folder, const char *name,
                                 varve_error *error) {
    return varve_error_set(error, VARVE_SYSTEM, "cannot write %s/%s: %s", folder->path, name,
                           strerror(errno));
}

varve_status fracture_open(fracture_folder *folder, const char *name, FILE **stream,
                           varve_error *error) {
    char path[PATH_SIZE];
    if (folder->path[0] == 0 || strlen(folder->path) + strlen(name) + 32 > PATH_SIZE) {
        return varve_error_set(error, VARVE_BAD_INPUT, "the folder's name is empty or too long");
    }
    const char *kept = varve_alloc_text(folder->memory, name);
    if (!kept || !VARVE_PUSH(folder->memory, &folder->written, kept)) {
        return no_memory(error);
    }
    *stream = fopen(path_of(folder, name, true, path), "we");
    if (*stream == NULL) {
        *strrchr(path, '/') = 0;
        VARVE_TRY(cli_make_folders(path, error));
        *stream = fopen(path_of(folder, name, true, path), "we");
    }
    return *stream ? VARVE_OK : cannot_write(folder, name, error);
}

varve_status fracture_close(fracture_folder *folder, FILE *stream, varve_error *error) {
    bool whole = !ferror(stream);
    if (fclose(stream) != 0 || !whole) {
        return cannot_write(folder, folder->written.items[folder->written.count - 1], error);
    }
    return VARVE_OK;
}

/* The manifest may have been edited, so only a name that this program could have given is taken. */
static void remove_listed(const fracture_folder *folder, const varve_value *entry) {
    const char *name = varve_value_text(varve_value_find(entry, "file"));
    const char *slash = name ? strchr(name, '/') : NULL;
    if (slash && slash > name && name[0] != '.' && strncmp(slash, "/shard_", 7) == 0 &&
        strcmp(slash + 7 + strspn(slash + 7, "0123456789_piece"), ".obj") == 0) {
        char path[PATH_SIZE];
        unlink(path_of(folder, name, false, path));
    }
}

#define EACH(item, parent, key)                                                                    \
    for (const varve_value *(item) = varve_value_first(varve_value_find(parent, key)); (item);     \
         (item) = varve_value_next(item))

static void remove_earlier(const fracture_folder *folder) {
    char path[PATH_SIZE];
    varve_value *manifest = NULL;
    if (varve_json_load(path_of(folder, FRACTURE_MANIFEST, false, path), &manifest, NULL)) {
        return;
    }
    EACH(formation, manifest, "formations") {
        EACH(shard, formation, "shards") {
            remove_listed(folder, shard);
            EACH(piece, shard, "pieces") {
                remove_listed(folder, piece);
            }
        }
    }
    varve_value_destroy(manifest);
}

varve_status fracture_commit(fracture_folder *folder, varve_error *error) {
    remove_earlier(folder);
    for (size_t i = 0; i < folder->written.count; i++) {
        char from[PATH_SIZE];
        char to[PATH_SIZE];
        const char *name = folder->written.items[i];
        if (rename(path_of(folder, name, true, from), path_of(folder, name, false, to)) != 0) {
            return cannot_write(folder, name, error);
        }
    }
    folder->written.count = 0;
    return VARVE_OK;
}

void fracture_discard(fracture_folder *folder) {
    for (size_t i = 0; i < folder->written.count; i++) {
        char path[PATH_SIZE];
        unlink(path_of(folder, folder->written.items[i], true, path));
    }
    folder->written.count = 0;
}
