/* Between Windows's UTF-16, handles and error codes, and the harness's UTF-8, streams and errno. */
#ifndef HARNESS_PLATFORM_WINDOWS_NATIVE_H
#define HARNESS_PLATFORM_WINDOWS_NATIVE_H

#include "platform/files.h"

#include <windows.h>

enum { SHARE_ALL = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE };

/* The whole path, in the form that may pass MAX_PATH if it has to. One that does not fit becomes
 * empty, which every call refuses. Returns `wide`. */
const wchar_t *windows_path(const char *path, wchar_t wide[OS_PATH_SIZE]);
#define WIDE(path) windows_path(path, (wchar_t[OS_PATH_SIZE]){0})

/* The other way, with slashes. False, with errno set, if it does not fit. */
bool windows_narrow_path(const wchar_t *wide, char *path, size_t capacity);

/* The errno for the last error. */
int windows_errno(void);

/* Passes on whether a call succeeded, and sets errno if it did not. */
bool windows_check(BOOL succeeded);

/* CreateFile, but NULL and errno for a failure. */
HANDLE windows_open(const char *path, DWORD access, DWORD sharing, DWORD disposition, DWORD flags);

/* A binary stream that owns the handle. Takes NULL, and may give it. */
FILE *windows_stream(HANDLE file, bool writing);

/* A file to read and write, which is gone once its last handle is closed; or NULL. */
HANDLE windows_nameless_file(void);

/* FILETIME counts in hundreds of nanoseconds. */
static inline uint64_t windows_ns(FILETIME time) {
    return ((uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime) * 100;
}

#endif
