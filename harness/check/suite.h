/* Finds the scenarios that some files and folders stand for. */
#ifndef HARNESS_SUITE_H
#define HARNESS_SUITE_H

#include <varve/memory.h>

/* A folder that holds a file of this name is left out, unless it is named itself. */
#define SUITE_SKIP_FILE ".nocheck"

typedef struct suite_entry {
    const char *path;
    const char *stem; /* the file's name without ".json" */
} suite_entry;

typedef VARVE_LIST(suite_entry) suite;

/* Each file once, and each folder's *.json in the order of their names, at any depth. Refuses a
 * path that holds none, and two files with one stem, which would share a golden file. */
varve_status suite_find(varve_memory *memory, char *const *paths, size_t count, suite *found,
                        varve_error *error);

#endif
