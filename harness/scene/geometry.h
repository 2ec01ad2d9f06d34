/* Reads any array that has a place as points, lines, faces and cells in the world. */
#ifndef HARNESS_SCENE_GEOMETRY_H
#define HARNESS_SCENE_GEOMETRY_H

#include "scene/views.h"

/* A point, a segment, a triangle, a quad or a hexahedron, by its count of 1, 2, 3, 4 or 8 corners.
 * All the pieces of one view have the same count, and no corner is NaN or infinite. */
typedef struct scene_piece {
    size_t count;
    varve_vec3 corners[8];
    size_t row;   /* of the array; 0 for voxels */
    int64_t tint; /* 0 if the array has none */
    uint32_t colour;
    bool closed; /* it is part of a solid's surface, so its back is never seen */
    bool smooth; /* it is a triangle with a normal at each corner */
    varve_vec3 normals[3];
} scene_piece;

typedef void scene_piece_sink(void *user, const scene_piece *piece);

/* The corners of each of a view's pieces; 0 if its role or its shape gives it none. */
size_t scene_corner_count(const varve_view *view);

/* In bounded memory, however large the view. */
varve_status scene_pieces(varve_memory *memory, const scene_views *state, const varve_view *view,
                          scene_piece_sink *sink, void *user, varve_error *error);

/* Passes on a hexahedron as its six faces, and any other piece as it is. */
void scene_faces(const scene_piece *piece, scene_piece_sink *sink, void *user);

/* The view that has a tint for each of its rows or voxels, or NULL. */
const varve_view *scene_tints(const scene_views *state, const varve_view *view);

uint32_t scene_colour(const varve_array *array, int64_t tint);

/* The box round nothing: its union with any other is that one. */
#define SCENE_NO_BOX                                                                               \
    ((varve_bounds){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

/* 0 for a box that is empty. */
static inline double scene_diagonal(varve_bounds box) {
    return box.low.x <= box.high.x && box.low.y <= box.high.y && box.low.z <= box.high.z
               ? varve_length(varve_sub(box.high, box.low))
               : 0;
}

/* varve_view_place, with the rotation worked out once. */
typedef struct scene_placement {
    varve_vec3 origin;
    varve_axes axes; /* scaled by the spacing */
} scene_placement;

scene_placement scene_placement_of(const varve_view *view);

static inline varve_vec3 scene_place(const scene_placement *placement, varve_vec3 point) {
    return varve_add(placement->origin, varve_rotate(&placement->axes, point));
}

/* `count` rows from `first` as doubles, `width` to a row; `raw` is room for as many. */
varve_status scene_read_rows(const varve_view *view, size_t first, size_t count, double *values,
                             void *raw, varve_error *error);
size_t scene_row_width(const varve_view *view);

/* voxels.c: the faces between a grid's solid and empty cells. */
varve_status scene_voxel_faces(varve_memory *memory, const varve_view *view,
                               const varve_view *tints, scene_piece_sink *sink, void *user,
                               varve_error *error);

#endif
