/* Draws plants as fronds, skinned to their bones as an engine would, alike asleep and awake. */
#ifndef HARNESS_SCENE_FRONDS_H
#define HARNESS_SCENE_FRONDS_H

#include "scene/geometry.h"

/* Whether a view is the vegetation's `plants` or `joints`, with all that fronds need beside it. */
bool scene_has_fronds(const scene_views *state, const varve_view *view);

/* For `plants`, those that are static; for `joints`, those that are dynamic. A plant has less
 * detail where it is small: `sample` is the width of a sample one metre from `eye`. */
varve_status scene_fronds(varve_memory *memory, const scene_views *state, const varve_view *view,
                          varve_vec3 eye, double sample, scene_piece_sink *sink, void *user,
                          varve_error *error);

#endif
