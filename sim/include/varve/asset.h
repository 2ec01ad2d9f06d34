/* Decoded files. The library reads no files of these kinds: a loader hands it plain arrays. */
#ifndef VARVE_ASSET_H
#define VARVE_ASSET_H

#include <varve/maths.h>

typedef enum varve_asset_kind {
    VARVE_ASSET_MESH = 1,
    VARVE_ASSET_IMAGE,
    VARVE_ASSET_VOXELS,
} varve_asset_kind;

typedef struct varve_voxel {
    int32_t x, y, z; /* y is up */
    int32_t colour;  /* from 1 */
} varve_voxel;

#define VARVE_NO_INDEX UINT32_MAX

/* The layout is frozen. */
typedef struct varve_material {
    const char *name;
    double colour[4]; /* linear red, green, blue and alpha */
} varve_material;

/* Only the members of its kind are read. */
typedef struct varve_asset {
    uint32_t size;
    varve_asset_kind kind;
    const char *name; /* as the scenario or the host wrote it */

    const varve_vec3 *vertices;
    size_t vertex_count;
    const uint32_t *triangles; /* three vertex indices each */
    size_t triangle_count;

    const uint16_t *samples; /* grey, row after row from the top */
    uint32_t width, height;
    uint32_t depth; /* bits a sample */

    const varve_voxel *voxels; /* where two coincide, the later one counts */
    size_t voxel_count;

    /* How a mesh looks, which changes no result. Each of the three may be left out. An index may be
     * VARVE_NO_INDEX, and a normal may be zero, where there is none. */
    const float *uvs; /* u and v each; v runs up the picture, as in OBJ */
    size_t uv_count;
    const uint32_t *uv_indices; /* three for each triangle */
    const float *normals;       /* x, y and z each */
    size_t normal_count;
    const uint32_t *normal_indices;
    const varve_material *materials;
    size_t material_count;
    const uint32_t *triangle_materials;
} varve_asset;

/* Finds the asset of a name. It must stay as it is for as long as the world lives. One node of a
 * mesh file is asked for as "FILE#NODE". */
typedef varve_status varve_asset_loader(void *user, varve_asset_kind kind, const char *name,
                                        const varve_asset **asset, varve_error *error);

#endif
