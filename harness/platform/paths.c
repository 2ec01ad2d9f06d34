/* What every system does alike with paths. */
#include "platform/folders.h"

#include <assert.h>
#include <string.h>

bool os_same_file(const char *one, const char *other) {
    if (one == NULL || other == NULL) {
        return false;
    }
    os_file_facts first = os_examine(one), second = os_examine(other);
    return strcmp(one, other) == 0 ||
           (first.kind != OS_MISSING && second.kind != OS_MISSING &&
            first.volume == second.volume && first.index == second.index);
}

bool os_starts_with(const char *path, const char *magic) {
    char start[16];
    size_t size = strlen(magic);
    assert(size <= sizeof start);
    FILE *file = os_open_to_read(path);
    bool read = file && fread(start, 1, size, file) == size;
    if (file) {
        fclose(file);
    }
    return read && memcmp(start, magic, size) == 0;
}

bool os_folder_of(const char *file, char folder[OS_PATH_SIZE + 1]) {
    char named[OS_PATH_SIZE];
    snprintf(named, sizeof named, "%.*s.", (int)os_folder_length(file), file);
    if (!os_real_path(named, folder)) {
        return false;
    }
    size_t length = strlen(folder);
    if (folder[length - 1] != '/') {
        memcpy(folder + length, "/", 2);
    }
    return true;
}
