/* Files by their paths, on POSIX. */
#include "platform/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef __APPLE__
#define st_mtim st_mtimespec
#endif

_Static_assert(OS_PATH_SIZE >= PATH_MAX, "realpath writes up to PATH_MAX bytes");

os_file_facts os_examine(const char *path) {
    struct stat facts;
    if (stat(path, &facts) != 0) {
        return (os_file_facts){OS_MISSING, 0, 0, 0, 0};
    }
    return (os_file_facts){
        .kind = S_ISREG(facts.st_mode)   ? OS_PLAIN_FILE
                : S_ISDIR(facts.st_mode) ? OS_FOLDER
                                         : OS_SPECIAL_FILE,
        .size = (uint64_t)facts.st_size,
        .volume = (uint64_t)facts.st_dev,
        .index = facts.st_ino,
        .modified_ns =
            (uint64_t)facts.st_mtim.tv_sec * 1000000000 + (uint64_t)facts.st_mtim.tv_nsec,
    };
}

size_t os_folder_length(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? (size_t)(slash + 1 - path) : 0;
}

bool os_is_absolute(const char *path) {
    return path[0] == '/';
}

bool os_real_path(const char *path, char real[OS_PATH_SIZE]) {
    return realpath(path, real) != NULL;
}

FILE *os_open_to_read(const char *path) {
    return fopen(path, "re");
}

FILE *os_open_to_write(const char *path) {
    return fopen(path, "we");
}

bool os_input_open(os_input *input, const char *path) {
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    struct stat facts;
    bool plain = descriptor >= 0 && fstat(descriptor, &facts) == 0 && S_ISREG(facts.st_mode);
    *input = (os_input){descriptor, plain ? (uint64_t)facts.st_size : 0};
    return descriptor >= 0;
}

void os_input_close(os_input input) {
    close((int)input.handle);
}

bool os_input_read(os_input input, void *bytes, size_t capacity, size_t *size) {
    ssize_t got;
    do {
        got = read((int)input.handle, bytes, capacity);
    } while (got < 0 && errno == EINTR);
    *size = got > 0 ? (size_t)got : 0;
    return got >= 0;
}

bool os_replace_file(const char *from, const char *to) {
    return rename(from, to) == 0;
}

void os_remove_file(const char *path) {
    unlink(path);
}

FILE *os_open_to_gather(os_gathered *gathered) {
    *gathered = (os_gathered){0};
    return open_memstream(&gathered->text, &gathered->size);
}

bool os_close_gathered(os_gathered *gathered, FILE *stream) {
    (void)gathered;
    return fclose(stream) == 0;
}
