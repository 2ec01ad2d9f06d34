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
} varve_asset;

/* Finds the asset of a name. It must stay as it is for as long as the world lives. */
typedef varve_status varve_asset_loader(void *user, varve_asset_kind kind, const char *name,
                                        const varve_asset **asset, varve_error *error);

#endif
