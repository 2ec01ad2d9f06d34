/* Folders and scratch space, on Windows. */
#include "platform/folders.h"

#include "platform/clock.h"
#include "platform/windows/native.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* From the deepest that exists, since a drive or a network share cannot be made. */
bool os_make_folders(const char *folder, char failed[OS_PATH_SIZE]) {
    if (folder[0] == 0 || os_examine(folder).kind == OS_FOLDER) {
        return true;
    }
    char above[OS_PATH_SIZE];
    size_t length = os_folder_length(folder);
    snprintf(above, sizeof above, "%.*s", length ? (int)length - 1 : 0, folder);
    if (!os_make_folders(above, failed)) {
        return false;
    }
    snprintf(failed, OS_PATH_SIZE, "%s", folder);
    int cause = CreateDirectoryW(WIDE(folder), NULL) ? 0 : windows_errno();
    bool made = os_examine(folder).kind == OS_FOLDER;
    errno = cause;
    return made;
}

static int by_name(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool os_list_folder(varve_memory *memory, const char *folder, os_names *names) {
    char text[OS_PATH_SIZE];
    snprintf(text, sizeof text, "%s/*", folder);
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(WIDE(text), &entry);
    if (!windows_check(search != INVALID_HANDLE_VALUE)) {
        return false;
    }
    size_t first = names->count;
    bool kept = true;
    do {
        if (entry.cFileName[0] != '.' && windows_narrow_path(entry.cFileName, text, sizeof text)) {
            const char *name = varve_alloc_text(memory, text);
            kept = name && VARVE_PUSH(memory, names, name);
        }
    } while (kept && FindNextFileW(search, &entry));
    FindClose(search);
    if (names->count > first) {
        qsort(names->items + first, names->count - first, sizeof *names->items, by_name);
    }
    errno = kept ? 0 : ENOMEM;
    return kept;
}

const char *os_temporary_folder(void) {
    static char folder[OS_PATH_SIZE];
    wchar_t wide[MAX_PATH + 1];
    if (!GetTempPathW(MAX_PATH + 1, wide) || !windows_narrow_path(wide, folder, sizeof folder)) {
        return ".";
    }
    folder[strlen(folder) - 1] = 0; /* its slash */
    return folder;
}

static bool make_new_file(const char *path) {
    HANDLE file = windows_open(path, GENERIC_WRITE, SHARE_ALL, CREATE_NEW, 0);
    return file && CloseHandle(file);
}

static bool make_new_folder(const char *path) {
    return windows_check(CreateDirectoryW(WIDE(path), NULL));
}

/* Each user has a temporary folder of their own. */
static bool make_scratch(char *path, size_t capacity, bool (*make)(const char *path)) {
    bool made;
    do {
        snprintf(path, capacity, "%s/varve-%08" PRIx32, os_temporary_folder(),
                 (uint32_t)varve_mix(GetCurrentProcessId(), os_wall_ns()));
        made = make(path);
    } while (!made && errno == EEXIST && strlen(path) + 1 < capacity);
    return made;
}

bool os_make_scratch_file(char *path, size_t capacity) {
    return make_scratch(path, capacity, make_new_file);
}

bool os_make_scratch_folder(char *path, size_t capacity) {
    return make_scratch(path, capacity, make_new_folder);
}

void os_remove_folder(const char *path) {
    RemoveDirectoryW(WIDE(path));
}
