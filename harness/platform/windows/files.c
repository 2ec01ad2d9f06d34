/* Files by their paths, on Windows. */
#include "platform/files.h"

#include "platform/windows/native.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static os_file_facts facts_of(HANDLE file) {
    BY_HANDLE_FILE_INFORMATION about;
    if (GetFileType(file) != FILE_TYPE_DISK || !GetFileInformationByHandle(file, &about)) {
        return (os_file_facts){.kind = OS_SPECIAL_FILE};
    }
    return (os_file_facts){
        .kind = about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? OS_FOLDER : OS_PLAIN_FILE,
        .size = (uint64_t)about.nFileSizeHigh << 32 | about.nFileSizeLow,
        .volume = about.dwVolumeSerialNumber,
        .index = (uint64_t)about.nFileIndexHigh << 32 | about.nFileIndexLow,
        .modified_ns = windows_ns(about.ftLastWriteTime),
    };
}

static HANDLE open_to_ask(const char *path) {
    return windows_open(path, 0, SHARE_ALL, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
}

os_file_facts os_examine(const char *path) {
    HANDLE file = open_to_ask(path);
    if (file == NULL) {
        return (os_file_facts){.kind = OS_MISSING};
    }
    os_file_facts facts = facts_of(file);
    CloseHandle(file);
    return facts;
}

bool os_real_path(const char *path, char real[OS_PATH_SIZE]) {
    HANDLE file = open_to_ask(path);
    if (file == NULL) {
        return false;
    }
    wchar_t wide[OS_PATH_SIZE];
    DWORD length = GetFinalPathNameByHandleW(file, wide, OS_PATH_SIZE, FILE_NAME_NORMALIZED);
    CloseHandle(file);
    /* Some drives, such as those in memory, cannot tell. */
    bool told = length > 0 && length < OS_PATH_SIZE;
    return windows_narrow_path(told ? wide : windows_path(path, wide), real, OS_PATH_SIZE);
}

size_t os_folder_length(const char *path) {
    size_t length = strlen(path);
    while (length > 0 && !strchr(length == 2 ? "/\\:" : "/\\", path[length - 1])) {
        length--;
    }
    return length;
}

bool os_is_absolute(const char *path) {
    return path[0] == '/' || path[0] == '\\' || (path[0] && path[1] == ':');
}

FILE *os_open_to_read(const char *path) {
    return windows_stream(windows_open(path, GENERIC_READ, SHARE_ALL, OPEN_EXISTING, 0), false);
}

FILE *os_open_to_write(const char *path) {
    return windows_stream(windows_open(path, GENERIC_WRITE, SHARE_ALL, CREATE_ALWAYS, 0), true);
}

bool os_input_open(os_input *input, const char *path) {
    HANDLE file = windows_open(path, GENERIC_READ, SHARE_ALL, OPEN_EXISTING, 0);
    *input = (os_input){(intptr_t)file, file ? facts_of(file).size : 0};
    return file != NULL;
}

void os_input_close(os_input input) {
    CloseHandle((HANDLE)input.handle);
}

bool os_input_read(os_input input, void *bytes, size_t capacity, size_t *size) {
    DWORD got = 0, wanted = capacity < 1 << 30 ? (DWORD)capacity : 1 << 30;
    bool read = windows_check(ReadFile((HANDLE)input.handle, bytes, wanted, &got, NULL) ||
                              GetLastError() == ERROR_BROKEN_PIPE);
    *size = got;
    return read;
}

/* A virus scanner or an indexer opens each new file for a moment, and no file that is open so can
 * be renamed. */
bool os_replace_file(const char *from, const char *to) {
    for (DWORD wait_ms = 1;
         !windows_check(MoveFileExW(WIDE(from), WIDE(to), MOVEFILE_REPLACE_EXISTING));
         wait_ms *= 2) {
        if ((errno != EACCES && errno != EBUSY) || wait_ms > 1000) {
            return false;
        }
        Sleep(wait_ms);
    }
    return true;
}

void os_remove_file(const char *path) {
    DeleteFileW(WIDE(path));
}

/* There are no streams in memory, but a temporary file stays in the cache. */
FILE *os_open_to_gather(os_gathered *gathered) {
    *gathered = (os_gathered){0};
    return windows_stream(windows_nameless_file(), true);
}

bool os_close_gathered(os_gathered *gathered, FILE *stream) {
    bool whole = fflush(stream) == 0 && !ferror(stream);
    size_t size = whole ? (size_t)_ftelli64(stream) : 0;
    rewind(stream);
    *gathered = (os_gathered){calloc(size + 1, 1), size};
    whole = whole && gathered->text && fread(gathered->text, 1, size, stream) == size;
    return fclose(stream) == 0 && whole;
}
