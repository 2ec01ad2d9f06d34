/* Finds the scenarios that some files and folders stand for. */
#ifndef HARNESS_SUITE_SUITE_H
#define HARNESS_SUITE_SUITE_H

#include <varve/memory.h>

/* A folder that holds a file of this name is left out, unless it is named itself. */
#define SUITE_SKIP_FILE ".nocheck"

typedef struct suite_entry {
    const char *path;
    const char *stem;   /* the file's name without ".json" */
    const char *folder; /* the real one, ending in a slash */
    const char *reason; /* why it is passed over, as in "a target"; else NULL */
    bool named;         /* it was an operand itself */
    bool included;      /* it is passed over because a scenario includes it */
} suite_entry;

typedef VARVE_LIST(suite_entry) suite_entries;

typedef struct suite_files {
    suite_entries scenarios, passed_over;
    suite_entries left_out; /* those in folders with SUITE_SKIP_FILE */
} suite_files;

/* Each file once, and each folder's *.json in the order of their names, at any depth. Of a folder's
 * files, targets, schemas, results and what the scenarios include are passed over. Refuses a path
 * that holds no scenario. */
varve_status suite_find(varve_memory *memory, char *const *paths, size_t count, suite_files *found,
                        varve_error *error);

/* The last `depth` of an entry's folders, as in "cave/", or NULL if it has fewer. */
const char *suite_qualifier(const suite_entry *entry, size_t depth);

/* How many of `entry`'s folders lie below the one that holds both. They tell two of one name apart.
 */
size_t suite_depth_apart(const suite_entry *entry, const suite_entry *other);

#endif
