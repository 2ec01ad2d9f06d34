/* Says where two worlds of one scenario differ. */
#ifndef HARNESS_CONTRAST_H
#define HARNESS_CONTRAST_H

#include "check/finding.h"

/* Adds lines to the message: the first cell, or else field, and the first metric in which `world`
 * is not as `standard`, and the terms of the hash that differ. */
varve_status contrast_state(varve_world *standard, varve_world *world, finding *found,
                            varve_error *error);

/* Adds a line for each counter that differs. */
void contrast_counters(const varve_world *standard, const varve_world *world, finding *found);

#endif
