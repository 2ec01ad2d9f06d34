/* The views of one frame, of a live world or of a trace. */
#ifndef HARNESS_SCENE_VIEWS_H
#define HARNESS_SCENE_VIEWS_H

#include <varve/memory.h>
#include <varve/view.h>

typedef struct scene_views {
    int32_t frame;
    const varve_view *views; /* in the order of owner, array and part */
    size_t view_count;
} scene_views;

void scene_sort_views(varve_view *views, size_t count);

/* NULL if there is none. */
const varve_view *scene_find(const scene_views *scene, const char *owner, const char *array,
                             const char *part);

/* varve_view_read, with an error that names the view. */
varve_status scene_read(const varve_view *view, const size_t low[], const size_t high[], void *out,
                        varve_error *error);

#endif
