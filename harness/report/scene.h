/* The recorded states that a page keeps of one run or two. */
#ifndef HARNESS_REPORT_SCENE_H
#define HARNESS_REPORT_SCENE_H

#include "export/picture.h"
#include "report/items.h"
#include "report/runs.h"

typedef VARVE_LIST(size_t) scene_indices;

typedef struct scene_state {
    int32_t frame;
    bool has[2];            /* whether each run recorded it */
    scene_indices shown[2]; /* items, ascending */
    scene_indices marks[2];
    varve_bounds focus;
} scene_state;

typedef struct scene {
    runs_part *part;
    export_framing framing;
    item_names names;
    VARVE_LIST(item) items;
    page_index known; /* items, by the stored arrays that they were made from */
    page_index told;  /* what has been listed as left out */
    VARVE_LIST(scene_state) states;
    size_t read;       /* numbers, in all */
    varve_value *data; /* a Scene */
} scene;

/* ---- scene_state.c --------------------------------------------------------------------------- */

void scene_gather_names(scene *self);
varve_status scene_keep_state(scene *self, int32_t frame, varve_error *error);

/* ---- scene_focus.c --------------------------------------------------------------------------- */

/* Sets each state's `focus`. The states are in the order of their frames. */
void scene_find_action(scene *self);

/* After that: the frame of the state in which the most has changed, if anything ever does. */
int32_t scene_busiest_frame(const scene *self, int32_t otherwise);

#endif
