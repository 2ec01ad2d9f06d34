/* The output folder. A run that fails leaves an earlier one's files as they were. */
#include "each_value.h"
#include "fracture/fracture.h"
#include "output/file.h"
#include "platform/files.h"

#include <varve/scenario.h>

#include <string.h>

static const char *path_of(const fracture_folder *folder, const char *name,
                           char path[OS_PATH_SIZE]) {
    snprintf(path, OS_PATH_SIZE, "%s/%s", folder->path, name);
    return path;
}

varve_status fracture_open(fracture_folder *folder, const char *name, output_file *output,
                           varve_error *error) {
    char path[OS_PATH_SIZE];
    if (folder->path[0] == 0 || strlen(folder->path) + strlen(name) + 32 > OS_PATH_SIZE) {
        return varve_error_set(error, VARVE_BAD_INPUT, "the folder's name is empty or too long");
    }
    return output_batch_open(&folder->files, output, path_of(folder, name, path), error);
}

/* The manifest may have been edited, so only a name that this program could have given is taken. */
static void remove_listed(const fracture_folder *folder, const varve_value *entry,
                          const char *key) {
    const char *name = varve_value_text(varve_value_find(entry, key));
    const char *slash = name ? strchr(name, '/') : NULL;
    if (slash ? slash > name && name[0] != '.' && strncmp(slash, "/shard_", 7) == 0 &&
                    (strcmp(slash + 7 + strspn(slash + 7, "0123456789_piece"), ".obj") == 0 ||
                     strcmp(slash + 1, FRACTURE_MATERIALS) == 0)
              : name && strcmp(name, FRACTURE_GLB) == 0) {
        char path[OS_PATH_SIZE];
        if (!output_is_protected(path_of(folder, name, path))) {
            os_remove_file(path);
        }
    }
}

static void remove_earlier(const fracture_folder *folder) {
    char path[OS_PATH_SIZE];
    varve_value *manifest = NULL;
    if (varve_json_load(path_of(folder, FRACTURE_MANIFEST, path), &manifest, NULL)) {
        return;
    }
    remove_listed(folder, manifest, "file");
    EACH_VALUE(formation, varve_value_find(manifest, "formations")) {
        remove_listed(folder, formation, "materials");
        EACH_VALUE(shard, varve_value_find(formation, "shards")) {
            remove_listed(folder, shard, "file");
            EACH_VALUE(piece, varve_value_find(shard, "pieces")) {
                remove_listed(folder, piece, "file");
            }
        }
    }
    varve_value_destroy(manifest);
}

varve_status fracture_commit(fracture_folder *folder, varve_error *error) {
    remove_earlier(folder);
    return output_batch_commit(&folder->files, error);
}
