/* The inside of a scenario: its document, and the files that it has read. */
#ifndef HARNESS_SCENARIO_H
#define HARNESS_SCENARIO_H

#include <varve/scenario.h>

#include <fenv.h>

typedef struct scenario_file {
    const char *name;
    const uint8_t *bytes;
    size_t size;
    varve_asset *asset; /* once it has been decoded */
} scenario_file;

struct varve_scenario {
    varve_memory *memory;
    varve_value *document;
    const char *path;
    VARVE_LIST(scenario_file) files;
    bool sealed; /* it has been supplied with its files */
};

/* Where on disk the file is that a scenario at `path` calls `name`. NULL if memory has run out. */
char *scenario_locate(varve_memory *memory, const char *path, const char *name);

/* Gives an error about the scenario's input its file and, from its path, its position. */
varve_status scenario_blame(const varve_scenario *scenario, varve_status status,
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
