/* Files on Windows. Paths are UTF-8. */
#include "platform/file.h"

#include <errno.h>
#include <windows.h>

enum { PATH_SIZE = 4096 };

int file_inspect(const char *path, file_facts *facts) {
    *facts = (file_facts){0};
    wchar_t wide[PATH_SIZE];
    if (!MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, PATH_SIZE)) {
        return ENAMETOOLONG;
    }
    HANDLE file = CreateFileW(wide, 0, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, NULL,
                              OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS, NULL);
    if (file == INVALID_HANDLE_VALUE) {
        DWORD cause = GetLastError();
        return cause == ERROR_FILE_NOT_FOUND || cause == ERROR_PATH_NOT_FOUND ? ENOENT : EACCES;
    }
    BY_HANDLE_FILE_INFORMATION about;
    if (GetFileType(file) == FILE_TYPE_DISK && GetFileInformationByHandle(file, &about)) {
        *facts = (file_facts){.regular = !(about.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY),
                              .size = (uint64_t)about.nFileSizeHigh << 32 | about.nFileSizeLow};
    }
    CloseHandle(file);
    return 0;
}

bool file_path_is_absolute(const char *path) {
    return path[0] == '/' || path[0] == '\\' || (path[0] && path[1] == ':');
}
