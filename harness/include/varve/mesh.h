/* libvarve-scenario: all that a picture of a world shows, in one form that a renderer can upload.
 */
#ifndef VARVE_MESH_H
#define VARVE_MESH_H

#include <varve/varve.h>

/* Frozen. */
typedef struct varve_vertex {
    float position[3]; /* from the mesh's origin */
    float normal[3];   /* a unit vector; zero for points and lines */
    uint8_t colour[4]; /* sRGB, and 255 */
} varve_vertex;

typedef struct varve_mesh {
    uint32_t size;
    uint32_t corners;  /* of each primitive: 1 for points, 2 for lines and 3 for triangles */
    varve_vec3 origin; /* near the mesh, so that floats are precise anywhere in the world */
    const varve_vertex *vertices;
    size_t vertex_count;
    const uint32_t *indices; /* triangles are anticlockwise from outside */
    size_t index_count;
} varve_mesh;

/* `key` is the same for a view in every frame. `mesh` lasts only for the call, and is NULL if the
 * view has not changed. */
typedef void varve_mesh_sink(void *user, uint64_t key, const varve_view *view,
                             const varve_mesh *mesh);

/* Gives the sink every view that is drawn, with its mesh if it may have changed after the world had
 * the stamp `since`; 0 asks for all. A key that does not come has gone. Plants have less detail the
 * farther they are from `eye`. */
VARVE_API varve_status varve_world_meshes(varve_world *world, uint64_t since, varve_vec3 eye,
                                          varve_mesh_sink *sink, void *user, varve_error *error);

#endif
