/* Random commands, drawn from the subsystems' own tables. */
#ifndef HARNESS_CHAOS_H
#define HARNESS_CHAOS_H

#include <varve/scenario.h>

/* Adds up to `count` commands to the end of the script. They depend on the scenario and its seed
 * alone, and each is one that the world accepts. */
varve_status chaos_add(varve_scenario *scenario, const varve_options *options, size_t count,
                       varve_error *error);

#endif
