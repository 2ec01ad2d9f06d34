/* Which golden file is whose. A scenario's is STEM.golden, or has the scenario's last folders
 * before that if another has its stem. One that exists keeps its name, whatever is checked with it.
 */
#ifndef HARNESS_CHECK_OWNERS_H
#define HARNESS_CHECK_OWNERS_H

#include "suite/suite.h"

typedef VARVE_LIST(const char *) golden_names; /* as in "cave/idle" */

typedef struct owners {
    varve_memory *memory;
    const char *folder; /* of the golden files */
    /* Whether a golden file was written from a scenario. Asked only where two could own it. */
    bool (*was_written_from)(void *user, const char *path, const suite_entry *entry);
    void *user;
} owners;

enum { OWNERS_PATH_SIZE = 8400 };
const char *owners_path(const owners *self, const char *name, char path[OWNERS_PATH_SIZE]);

/* A name for each of the scenarios. First adds to them each included file that has a golden. */
varve_status owners_assign(const owners *self, suite_files *found, golden_names *names,
                           varve_error *error);

/* The golden files that are not `names`, nor those of scenarios that were left out. */
varve_status owners_find_orphans(const owners *self, const suite_files *found,
                                 const golden_names *names, golden_names *orphans,
                                 varve_error *error);

#endif
