/* Folders and scratch space, on POSIX. */
#include "platform/folders.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool os_make_folders(const char *folder, char failed[OS_PATH_SIZE]) {
    snprintf(failed, OS_PATH_SIZE, "%s/", folder);
    for (char *slash = strchr(failed + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        if (mkdir(failed, 0777) != 0 && os_examine(failed).kind != OS_FOLDER) {
            return false;
        }
        *slash = '/';
    }
    return true;
}

static int is_visible(const struct dirent *entry) {
    return entry->d_name[0] != '.';
}

static int by_name(const struct dirent **a, const struct dirent **b) {
    return strcmp((*a)->d_name, (*b)->d_name);
}

bool os_list_folder(varve_memory *memory, const char *folder, os_names *names) {
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, is_visible, by_name);
    if (count < 0) {
        return false;
    }
    bool kept = true;
    for (int i = 0; i < count; i++) {
        const char *name = varve_alloc_text(memory, entries[i]->d_name);
        kept = kept && name && VARVE_PUSH(memory, names, name);
        free(entries[i]);
    }
    free(entries);
    errno = kept ? 0 : ENOMEM;
    return kept;
}

const char *os_temporary_folder(void) {
    const char *folder = getenv("TMPDIR");
    return folder && folder[0] ? folder : P_tmpdir;
}

static char *scratch_pattern(char *path, size_t capacity) {
    snprintf(path, capacity, "%s/varve-XXXXXX", os_temporary_folder());
    return path;
}

bool os_make_scratch_file(char *path, size_t capacity) {
    int descriptor = mkstemp(scratch_pattern(path, capacity));
    if (descriptor >= 0) {
        close(descriptor);
    }
    return descriptor >= 0;
}

bool os_make_scratch_folder(char *path, size_t capacity) {
    return mkdtemp(scratch_pattern(path, capacity)) != NULL;
}

void os_remove_folder(const char *path) {
    rmdir(path);
}
