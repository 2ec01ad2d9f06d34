/* Tells whether two scenarios are the same one. */
#ifndef HARNESS_FINGERPRINT_H
#define HARNESS_FINGERPRINT_H

#include <varve/scenario.h>

/* A hash of the document, less the top-level keys in `ignored` (which ends in NULL), and of the
 * files read so far. Layout, comments and the order of keys do not count. */
uint64_t fingerprint_of(varve_scenario *scenario, const char *const *ignored);

/* As a golden file has it: without the keys that change no hash. */
uint64_t fingerprint_for_golden(varve_scenario *scenario);

#endif
