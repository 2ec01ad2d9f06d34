/* Readies a scenario to be saved in another folder than the one that it came from. */
#ifndef HARNESS_REHOME_H
#define HARNESS_REHOME_H

#include <varve/scenario.h>

/* Rewrites the names of the scenario's files, within `document`, to be relative to the folder of
 * `path`, which must exist. */
varve_status rehome_files(const varve_scenario *scenario, varve_value *document, const char *path,
                          varve_error *error);

#endif
