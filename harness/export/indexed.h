/* Meshes whose triangles index the rows of another array. */
#ifndef HARNESS_EXPORT_INDEXED_H
#define HARNESS_EXPORT_INDEXED_H

#include "export/geometry.h"

typedef struct export_vertices {
    double *values; /* a position and a normal each, in the world; free with varve_free */
    size_t count;
    bool has_normals;
} export_vertices;

/* Reads the vertices of an indexed view. There are none if its NAME_vertices is missing. */
varve_status export_read_vertices(varve_memory *memory, const trace_state *state,
                                  const varve_view *indices, export_vertices *vertices,
                                  varve_error *error);

/* Sets a piece's corners and normals. False if an index is out of range, or a corner not finite. */
bool export_triangle_of(const export_vertices *vertices, const double indices[3],
                        export_piece *piece);

/* Whether a grid's owner also has an indexed mesh, which is the better picture of it. */
bool export_has_mesh(const trace_state *state, const varve_view *grid);

#endif
