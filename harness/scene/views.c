/* Finding and reading a frame's views. */
#include "scene/views.h"

#include <stdlib.h>
#include <string.h>

static int compare_names(const void *names, const void *item) {
    const char *const *wanted = names;
    const varve_view *view = item;
    int order = strcmp(wanted[0], view->owner);
    order = order != 0 ? order : strcmp(wanted[1], view->array->name);
    return order != 0 ? order : strcmp(wanted[2], view->part);
}

static int compare_views(const void *left, const void *right) {
    const varve_view *view = left;
    return compare_names((const char *const[]){view->owner, view->array->name, view->part}, right);
}

void scene_sort_views(varve_view *views, size_t count) {
    if (count > 1) {
        qsort(views, count, sizeof *views, compare_views);
    }
}

const varve_view *scene_find(const scene_views *scene, const char *owner, const char *array,
                             const char *part) {
    const char *const names[] = {owner, array, part};
    return scene->view_count > 0
               ? bsearch(names, scene->views, scene->view_count, sizeof(varve_view), compare_names)
               : NULL;
}

varve_status scene_read(const varve_view *view, const size_t low[], const size_t high[], void *out,
                        varve_error *error) {
    return varve_view_read(view, low, high, out)
               ? VARVE_OK
               : varve_error_set(error, VARVE_BAD_INPUT,
                                 "%s.%s cannot be read: the trace or the world file is damaged",
                                 view->owner, view->array->name);
}
