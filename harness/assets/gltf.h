/* The inside of the glTF 2.0 reader. Its errors name the place in the file's JSON. */
#ifndef HARNESS_GLTF_H
#define HARNESS_GLTF_H

#include "assets/mesh.h"

#include <varve/value.h>

#define GLTF_NONE SIZE_MAX

/* One of the file's top-level arrays. */
typedef struct gltf_list {
    const char *name;
    const varve_value **items;
    size_t count;
} gltf_list;

typedef struct gltf_bytes {
    const uint8_t *bytes;
    size_t size;
} gltf_bytes;

typedef struct gltf {
    const asset_file *file;
    varve_memory *scratch;
    varve_error *error;
    varve_value *root;
    gltf_list scenes, nodes, meshes, materials, accessors, views, buffers;
    gltf_bytes binary;  /* a GLB's own buffer */
    gltf_bytes *loaded; /* by buffer; each is read when it is first needed */
} gltf;

/* An accessor's elements, one after another. A float holds any index below MESH_MOST exactly. */
typedef VARVE_LIST(float) gltf_floats;

/* An affine map. The axes need not be of unit length, nor square to each other. */
typedef struct gltf_transform {
    varve_axes axes;
    varve_vec3 origin;
} gltf_transform;

/* ---- gltf_data.c ----------------------------------------------------------------------------- */

/* Parses a .gltf or a .glb, and checks its version, its required extensions and its buffers' URIs.
 */
varve_status gltf_open(gltf *g);

/* The index into a list that `value` holds, or GLTF_NONE if `value` is NULL. */
varve_status gltf_index(const gltf *g, const varve_value *value, const gltf_list *list,
                        size_t *index);

/* A key's `count` numbers. They are left alone if the key is not there. */
varve_status gltf_numbers(const gltf *g, const varve_value *object, const char *key,
                          double *numbers, size_t count);

/* How many elements the accessor that `value` refers to has; and those, of `width` numbers each. */
varve_status gltf_count(const gltf *g, const varve_value *value, size_t *count);
varve_status gltf_read(gltf *g, const varve_value *value, size_t width, gltf_floats *floats);

/* ---- gltf_mesh.c ----------------------------------------------------------------------------- */

/* One use of a mesh. */
typedef struct gltf_placement {
    size_t mesh;
    const varve_value *weights; /* of its morph targets, or NULL */
    gltf_transform transform;
} gltf_placement;

varve_status gltf_build(gltf *g, const gltf_placement *placements, size_t count,
                        mesh_builder *mesh);

#endif
