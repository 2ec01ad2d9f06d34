/* A file that is read and written at any address, and kept whole through a kill or a full disk.
 * Calls that return an int return an errno, or 0. */
#ifndef HARNESS_PLATFORM_DISK_H
#define HARNESS_PLATFORM_DISK_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* All zero when it is closed. */
typedef struct os_disk_file {
    bool open;
    intptr_t handle;
} os_disk_file;

/* Never waits for a pipe's writer. `size` is 0 for anything but a plain file. */
int os_disk_open(os_disk_file *file, const char *path, uint64_t *size);

/* Opens or makes a file, though not through a link, and keeps other writers from it until it is
 * closed. Readers may still open it. `taken` says that another writer has it already. */
int os_disk_claim(os_disk_file *file, const char *path, bool *taken);
bool os_disk_is_claimed(const char *path);

void os_disk_close(os_disk_file *file);

/* What lies past the end, or cannot be read, comes back as zeros. */
int os_disk_read(os_disk_file file, uint64_t address, size_t size, void *bytes);
int os_disk_write(os_disk_file file, uint64_t address, size_t size, const void *bytes);

/* Gives a range its room, so that writing it cannot find the disk full. */
int os_disk_reserve(os_disk_file file, uint64_t address, uint64_t size);
int os_disk_resize(os_disk_file file, uint64_t size);

/* Returns once the bytes would survive a loss of power. */
int os_disk_flush(os_disk_file file);

/* Runs `write` to its end even if this process is killed meanwhile. It may only call
 * os_disk_write, and may be run twice. */
int os_disk_unkillably(int (*write)(const void *user), const void *user);

#endif
