/* Meshes whose triangles index the rows of another array. */
#ifndef HARNESS_SCENE_INDEXED_H
#define HARNESS_SCENE_INDEXED_H

#include "scene/geometry.h"

typedef struct scene_vertices {
    double *values; /* a position and a normal each, in the world; free with varve_free */
    size_t count;
    bool has_normals;
} scene_vertices;

/* NULL if the view has no NAME_vertices. */
const varve_view *scene_vertices_of(const scene_views *state, const varve_view *indices);

/* Reads the vertices of an indexed view. There are none if its NAME_vertices is missing. */
varve_status scene_read_vertices(varve_memory *memory, const scene_views *state,
                                 const varve_view *indices, scene_vertices *vertices,
                                 varve_error *error);

/* Sets a piece's corners and normals. False if an index is out of range, or a corner not finite. */
bool scene_triangle_of(const scene_vertices *vertices, const double indices[3], scene_piece *piece);

/* Whether a grid's owner also has an indexed mesh, which is the better picture of it. */
bool scene_has_mesh(const scene_views *state, const varve_view *grid);

#endif
