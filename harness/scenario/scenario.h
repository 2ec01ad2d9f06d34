/* The inside of a scenario: its document, and the files that it has read. */
#ifndef HARNESS_SCENARIO_H
#define HARNESS_SCENARIO_H

#include <varve/scenario.h>

#include <fenv.h>

#include "each_value.h"

enum { SCENARIO_LARGEST_FILE = 512 << 20 };

typedef struct scenario_file {
    const char *name;
    const uint8_t *bytes;
    size_t size;
} scenario_file;

typedef struct scenario_include {
    const char *path; /* to open it by */
    const char *name; /* relative to the scenario */
} scenario_include;

struct varve_scenario {
    varve_memory *memory;
    varve_value *document;
    const char *path;
    VARVE_LIST(scenario_file) files;
    VARVE_LIST(scenario_include) includes;
    VARVE_LIST(varve_id) placed;      /* the subsystems that scenario_place_assets has done */
    bool sealed;                      /* it has been supplied with its files */
    VARVE_LIST(varve_asset *) assets; /* those that have been decoded */
};

/* Where on disk the file is that a scenario at `path` calls `name`. NULL if memory has run out. */
char *scenario_locate(varve_memory *memory, const char *path, const char *name);

/* One of the scenario's files, which is read unless it has been, or has been supplied. */
varve_status scenario_file_bytes(varve_scenario *scenario, const char *name, const uint8_t **bytes,
                                 size_t *size, varve_error *error);

/* Copies a host's options, which may be NULL or lack members. */
varve_status scenario_take_options(const varve_options *given, varve_options *own,
                                   varve_error *error);

/* Gives an error about the scenario's input its file and, from its path, its position. */
varve_status scenario_blame(const varve_scenario *scenario, varve_status status,
                            varve_error *error);

/* Refuses a document of a later format. Call it first, because that may have keys which this
 * version would call misspelt. */
varve_status scenario_check_version(const varve_value *document, varve_error *error);

/* Replaces the document's `include`, if it has one, with what those files hold. */
varve_status scenario_merge_includes(varve_scenario *scenario, varve_error *error);

/* Makes the names of assets from included files relative to the scenario, once for each subsystem
 * that the options have. */
varve_status scenario_place_assets(varve_scenario *scenario, const varve_options *options,
                                   varve_error *error);

/* A host's rounding mode must not change what a number reads as. Returns the mode for fesetenv to
 * put back. */
static inline fenv_t scenario_enter_plain_maths(void) {
    fenv_t host;
    fegetenv(&host);
    fesetenv(FE_DFL_ENV);
    return host;
}

#endif
