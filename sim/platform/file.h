/* What the operating system knows of a file. */
#ifndef PLATFORM_FILE_H
#define PLATFORM_FILE_H

#include <stdbool.h>
#include <stdint.h>

typedef struct file_facts {
    bool regular; /* not a folder, a device or a pipe */
    uint64_t size;
} file_facts;

/* Follows links. Returns 0, or the errno that says why not: ENOENT if there is no such file. */
int file_inspect(const char *path, file_facts *facts);

bool file_path_is_absolute(const char *path);

#endif
