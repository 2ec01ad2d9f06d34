/* libvarve-scenario: records a live world as a scenario, so that play becomes a test.
 *
 * A recorder owns a world. Give it its commands, changes and steps through the calls here, and read
 * it as any other. It cannot be restored to an earlier frame. */
#ifndef VARVE_RECORDER_H
#define VARVE_RECORDER_H

#include <varve/scenario.h>

typedef struct varve_recorder varve_recorder;

/* As varve_world_create. `journal` is the path of a scenario that is brought up to date before each
 * step, so after a crash it plays the frame that crashed. The answers of the options' `solids` go
 * beside it, in STEM.solids. The names of assets must lead from its folder to their files. */
VARVE_API varve_status varve_recorder_create(const varve_value *description,
                                             const varve_options *options, const char *journal,
                                             varve_recorder **recorder, varve_error *error);

/* Destroys the world too, and leaves the files. Takes NULL. */
VARVE_API void varve_recorder_destroy(varve_recorder *recorder);

VARVE_API varve_world *varve_recorder_world(const varve_recorder *recorder);

/* As varve_world_command and varve_world_changed. */
VARVE_API varve_status varve_recorder_command(varve_recorder *recorder, const char *name,
                                              const varve_value *args, varve_error *error);
VARVE_API varve_status varve_recorder_changed(varve_recorder *recorder, varve_change change,
                                              varve_error *error);

/* Starts the world when first called, and after that steps it. Once a step has failed, so does
 * every later one. */
VARVE_API varve_status varve_recorder_step(varve_recorder *recorder, varve_error *error);

/* Writes the play so far as `scenario`, with its STEM.solids if there is one, and its golden as
 * `golden`. Recording goes on. */
VARVE_API varve_status varve_recorder_save(varve_recorder *recorder, const char *scenario,
                                           const char *golden, varve_error *error);

#endif
