/* Looks up the corners of an indexed mesh's triangles. */
#include "scene/indexed.h"

#include "no_memory.h"

#include <stdio.h>
#include <string.h>

enum { WIDTH = 6 };

static void store(double *out, varve_vec3 v) {
    out[0] = v.x;
    out[1] = v.y;
    out[2] = v.z;
}

const varve_view *scene_vertices_of(const scene_views *state, const varve_view *indices) {
    char name[256];
    snprintf(name, sizeof name, "%s_vertices", indices->array->name);
    return scene_find(state, indices->owner, name, indices->part);
}

varve_status scene_read_vertices(varve_memory *memory, const scene_views *state,
                                 const varve_view *indices, scene_vertices *vertices,
                                 varve_error *error) {
    const varve_view *view = scene_vertices_of(state, indices);
    size_t width = view != NULL && view->rank == 2 ? view->shape[1] : 0;
    *vertices = (scene_vertices){.has_normals = width == WIDTH};
    if (width != 3 && width != WIDTH) {
        return VARVE_OK;
    }
    size_t count = view->shape[0];
    /* Room for the placed rows, for the rows as doubles, and for them as they are stored. */
    double *placed = vertices->values = varve_alloc(memory, count, 3 * WIDTH * sizeof(double));
    if (placed == NULL) {
        return no_memory(error);
    }
    double *rows = placed + count * WIDTH;
    VARVE_TRY(scene_read_rows(view, 0, count, rows, rows + count * WIDTH, error));
    scene_placement placement = scene_placement_of(indices);
    varve_axes axes = varve_rotation(indices->rotation);
    for (size_t i = 0; i < count; i++, rows += width, placed += WIDTH) {
        store(placed, scene_place(&placement, varve_v3(rows[0], rows[1], rows[2])));
        if (vertices->has_normals) {
            store(placed + 3, varve_rotate(&axes, varve_v3(rows[3], rows[4], rows[5])));
        }
    }
    vertices->count = count;
    return VARVE_OK;
}

bool scene_triangle_of(const scene_vertices *vertices, const double indices[3],
                       scene_piece *piece) {
    double sum = 0;
    for (size_t i = 0; i < 3; i++) {
        if (!(indices[i] >= 0 && indices[i] < (double)vertices->count)) {
            return false;
        }
        const double *row = vertices->values + (size_t)indices[i] * WIDTH;
        piece->corners[i] = varve_v3(row[0], row[1], row[2]);
        piece->normals[i] = varve_v3(row[3], row[4], row[5]);
        for (size_t k = 0; k < WIDTH; k++) {
            sum += fabs(row[k]);
        }
    }
    piece->smooth = vertices->has_normals;
    return sum < 1e30;
}

/* A state's views are sorted, so those of one owner lie together. */
bool scene_has_mesh(const scene_views *state, const varve_view *grid) {
    const varve_view *view = grid;
    while (view > state->views && strcmp(view[-1].owner, grid->owner) == 0) {
        view--;
    }
    for (; view < state->views + state->view_count && strcmp(view->owner, grid->owner) == 0;
         view++) {
        if (view->array->role == VARVE_INDEXED && view->array->colour != 0) {
            return true;
        }
    }
    return false;
}
