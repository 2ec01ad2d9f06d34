/* Folders, and scratch space. A call that fails leaves its cause in errno. */
#ifndef HARNESS_PLATFORM_FOLDERS_H
#define HARNESS_PLATFORM_FOLDERS_H

#include "platform/files.h"

#include <varve/memory.h>

/* Makes a folder and those above it. On failure `failed` is the one that could not be made. */
bool os_make_folders(const char *folder, char failed[OS_PATH_SIZE]);

/* The real folder of a file, which need not exist itself. It ends in a slash. */
bool os_folder_of(const char *file, char folder[OS_PATH_SIZE + 1]);

/* The names in a folder that do not start with a full stop, in the order of their bytes. */
typedef VARVE_LIST(const char *) os_names;
bool os_list_folder(varve_memory *memory, const char *folder, os_names *names);

/* TMPDIR, or else the system's folder for temporary files. */
const char *os_temporary_folder(void);

/* Make an empty file or folder in it, under a new name, for this user alone. */
bool os_make_scratch_file(char *path, size_t capacity);
bool os_make_scratch_folder(char *path, size_t capacity);

/* The folder must be empty. */
void os_remove_folder(const char *path);

#endif
