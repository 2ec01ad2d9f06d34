/* Files on POSIX systems. */
#include "platform/file.h"

#include <errno.h>
#include <sys/stat.h>

int file_inspect(const char *path, file_facts *facts) {
    struct stat about;
    *facts = (file_facts){0};
    if (stat(path, &about) != 0) {
        return errno;
    }
    *facts = (file_facts){S_ISREG(about.st_mode), (uint64_t)about.st_size};
    return 0;
}

bool file_path_is_absolute(const char *path) {
    return path[0] == '/';
}
