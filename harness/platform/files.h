/* Files by their paths, which are UTF-8 with slashes. A call that fails leaves its cause in errno.
 */
#ifndef HARNESS_PLATFORM_FILES_H
#define HARNESS_PLATFORM_FILES_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum { OS_PATH_SIZE = 4096 };

typedef enum os_file_kind {
    OS_MISSING, /* or out of reach: errno says which */
    OS_PLAIN_FILE,
    OS_FOLDER,
    OS_SPECIAL_FILE, /* a device, a pipe or a socket */
} os_file_kind;

typedef struct os_file_facts {
    os_file_kind kind;
    uint64_t size;
    uint64_t volume, index; /* together they tell one file from another */
    uint64_t modified_ns;
} os_file_facts;

/* What a path leads to, through any links. All zero if that is nothing. */
os_file_facts os_examine(const char *path);

static inline bool os_exists(const char *path) {
    return os_examine(path).kind != OS_MISSING;
}

/* Whether something is there that is not a plain file, and so may block a reader or never end. */
static inline bool os_is_irregular(const char *path) {
    os_file_kind kind = os_examine(path).kind;
    return kind != OS_MISSING && kind != OS_PLAIN_FILE;
}

/* Whether a file starts with these few bytes. */
bool os_starts_with(const char *path, const char *magic);

/* How much of a path names its folder, the last slash included. Windows has backslashes too. */
size_t os_folder_length(const char *path);
bool os_is_absolute(const char *path);

/* Whether two paths, either of which may be NULL, lead to one file. */
bool os_same_file(const char *one, const char *other);

/* The absolute path of an existing file, with no links in it. */
bool os_real_path(const char *path, char real[OS_PATH_SIZE]);

/* Binary streams that other programs do not inherit. */
FILE *os_open_to_read(const char *path);
FILE *os_open_to_write(const char *path);

/* A file that is read from start to end. Unlike a stream, it needs no memory. */
typedef struct os_input {
    intptr_t handle;
    uint64_t size; /* when it was opened; 0 for anything but a plain file */
} os_input;

bool os_input_open(os_input *input, const char *path);
void os_input_close(os_input input);

/* Waits for at least one byte. `size` is 0 at the end. */
bool os_input_read(os_input input, void *bytes, size_t capacity, size_t *size);

/* Renames a file over any that is at `to`, so that a reader finds either the old or the new. */
bool os_replace_file(const char *from, const char *to);

/* Never removes a folder. */
void os_remove_file(const char *path);

/* A stream that gathers its text in memory. Once it is closed, the caller frees `text`. */
typedef struct os_gathered {
    char *text;
    size_t size;
} os_gathered;

FILE *os_open_to_gather(os_gathered *gathered);
bool os_close_gathered(os_gathered *gathered, FILE *stream);

#endif
