/* Paths, errors and handles, on Windows. */
#include "platform/windows/native.h"

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <string.h>
#include <wchar.h>

const wchar_t *windows_path(const char *path, wchar_t wide[OS_PATH_SIZE]) {
    enum { ROOM = OS_PATH_SIZE - 8, LONGEST_PLAIN = MAX_PATH - 13 /* a folder's limit */ };
    wchar_t given[ROOM], whole[ROOM];
    DWORD length = MultiByteToWideChar(CP_UTF8, 0, path, -1, given, ROOM)
                       ? GetFullPathNameW(given, ROOM, whole, NULL)
                       : 0;
    wide[0] = 0;
    if (length > 0 && length < ROOM) {
        bool plain = length <= LONGEST_PLAIN || whole[2] == '?';
        bool network = !plain && whole[0] == '\\';
        wcscat(wide, plain ? L"" : network ? L"\\\\?\\UNC" : L"\\\\?\\");
        wcscat(wide, whole + network);
    }
    return wide;
}

bool windows_narrow_path(const wchar_t *wide, char *path, size_t capacity) {
    bool network = wcsncmp(wide, L"\\\\?\\UNC\\", 8) == 0;
    wide += network ? 6 : wcsncmp(wide, L"\\\\?\\", 4) == 0 ? 4 : 0;
    if (!WideCharToMultiByte(CP_UTF8, 0, wide, -1, path, (int)capacity, NULL, NULL)) {
        errno = ENAMETOOLONG;
        return false;
    }
    for (char *c = path; *c; c++) {
        *c = *c == '\\' || (network && c == path) ? '/' : *c;
    }
    return true;
}

int windows_errno(void) {
    switch (GetLastError()) {
    case ERROR_FILE_NOT_FOUND:
    case ERROR_PATH_NOT_FOUND:
    case ERROR_INVALID_DRIVE:
    case ERROR_BAD_NETPATH:
        return ENOENT;
    case ERROR_ACCESS_DENIED:
    case ERROR_WRITE_PROTECT:
        return EACCES;
    case ERROR_SHARING_VIOLATION:
    case ERROR_LOCK_VIOLATION:
        return EBUSY;
    case ERROR_FILE_EXISTS:
    case ERROR_ALREADY_EXISTS:
        return EEXIST;
    case ERROR_DISK_FULL:
    case ERROR_HANDLE_DISK_FULL:
        return ENOSPC;
    case ERROR_NOT_ENOUGH_MEMORY:
    case ERROR_OUTOFMEMORY:
    case ERROR_COMMITMENT_LIMIT:
        return ENOMEM;
    case ERROR_DIRECTORY:
        return ENOTDIR;
    case ERROR_FILENAME_EXCED_RANGE:
        return ENAMETOOLONG;
    case ERROR_BAD_EXE_FORMAT:
        return ENOEXEC;
    case ERROR_INVALID_NAME:
    case ERROR_INVALID_PARAMETER:
        return EINVAL;
    default:
        return EIO;
    }
}

bool windows_check(BOOL succeeded) {
    if (!succeeded) {
        errno = windows_errno();
    }
    return succeeded;
}

HANDLE windows_open(const char *path, DWORD access, DWORD sharing, DWORD disposition, DWORD flags) {
    HANDLE file = CreateFileW(WIDE(path), access, sharing, NULL, disposition, flags, NULL);
    if (windows_check(file != INVALID_HANDLE_VALUE)) {
        return file;
    }
    DWORD cause = GetLastError(), attributes = GetFileAttributesW(WIDE(path));
    if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY)) {
        errno = EISDIR;
    }
    SetLastError(cause);
    return NULL;
}

FILE *windows_stream(HANDLE file, bool writing) {
    if (file == NULL) {
        return NULL;
    }
    int descriptor = _open_osfhandle((intptr_t)file, _O_BINARY | (writing ? _O_RDWR : _O_RDONLY));
    FILE *stream = descriptor >= 0 ? _fdopen(descriptor, writing ? "w+b" : "rb") : NULL;
    if (descriptor < 0) {
        CloseHandle(file);
    } else if (stream == NULL) {
        _close(descriptor);
    }
    return stream;
}

HANDLE windows_nameless_file(void) {
    wchar_t folder[MAX_PATH + 1], name[MAX_PATH + 1];
    if (!windows_check(GetTempPathW(MAX_PATH + 1, folder) &&
                       GetTempFileNameW(folder, L"var", 0, name))) {
        return NULL;
    }
    HANDLE file = CreateFileW(name, GENERIC_READ | GENERIC_WRITE, SHARE_ALL, NULL, CREATE_ALWAYS,
                              FILE_ATTRIBUTE_TEMPORARY | FILE_FLAG_DELETE_ON_CLOSE, NULL);
    return windows_check(file != INVALID_HANDLE_VALUE) ? file : NULL;
}
