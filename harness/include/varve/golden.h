/* libvarve-scenario: goldens in memory. A golden is what a run did, frame by frame, as the text
 * that `varve check` keeps in STEM.golden. Nothing here touches a file. */
#ifndef VARVE_GOLDEN_H
#define VARVE_GOLDEN_H

#include <varve/scenario.h>

typedef struct varve_golden varve_golden;

/* Plays a run that has not been stepped to its end, and checks the invariants there. */
VARVE_API varve_status varve_golden_record(varve_run *run, varve_golden **golden,
                                           varve_error *error);

/* The same for a host that does the stepping: add each frame of one world, from frame 0, and finish
 * while it is at the last; more may be added, and it finished again. `scenario` is the one that
 * plays it, and has read its files. */
VARVE_API varve_status varve_golden_create(varve_golden **golden, varve_error *error);
VARVE_API varve_status varve_golden_add_frame(varve_golden *golden, varve_world *world,
                                              varve_error *error);
VARVE_API varve_status varve_golden_finish(varve_golden *golden, const varve_world *world,
                                           varve_scenario *scenario, varve_error *error);

/* Takes NULL. */
VARVE_API void varve_golden_destroy(varve_golden *golden);

/* `file` names the text in errors. */
VARVE_API varve_status varve_golden_parse(const void *bytes, size_t size, const char *file,
                                          varve_golden **golden, varve_error *error);

/* The text is from `memory`; NULL if that has run out. */
VARVE_API char *varve_golden_text(varve_memory *memory, const varve_golden *golden);

/* Whether a run did as expected. With `cut_short`, it may have ended early. If it did not, `frame`
 * is the first that is wrong, and `report` has lines that say how; they are from `memory`, and NULL
 * if that has run out. */
VARVE_API bool varve_golden_agrees(const varve_golden *expected, const varve_golden *found,
                                   bool cut_short, varve_memory *memory, char **report,
                                   int32_t *frame);

#endif
