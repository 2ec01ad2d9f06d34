/* The meshes of the chunks that are shown, and of some that may be soon. */
#ifndef TERRAIN_MESHES_H
#define TERRAIN_MESHES_H

#include "containers/sort.h"
#include "terrain/mesher.h"

typedef struct terrain_mesh {
    varve_ivec3 chunk;
    uint32_t key;
    uint32_t viewers; /* how many show it */
    bool built;       /* if not, it is in the queue */
    uint64_t stamp;
    terrain_geometry geometry;
} terrain_mesh;

typedef struct terrain_meshes {
    terrain_blocks *blocks;
    hash_map by_key;
    VARVE_LIST(sort_item) queue; /* the keys of those to build */
    VARVE_LIST(terrain_neighbourhood) batch;
    /* Of those that are shown and built. `drawn` has the ones with any quads, in key order. */
    VARVE_LIST(terrain_mesh *) drawn;
    uint64_t faces, quads, hash;
    size_t hidden;          /* in `drawn`, until terrain_meshes_end_hiding */
    size_t hand, untrimmed; /* the next slot to trim, and how many are left */
} terrain_meshes;

/* These take chunks of the face. The first only asks for a mesh to be ready. */
varve_status terrain_meshes_prepare(terrain_meshes *meshes, varve_ivec3 chunk);
varve_status terrain_meshes_show(terrain_meshes *meshes, varve_ivec3 chunk);

/* Hide any number, and then call the second before anything else. */
void terrain_meshes_hide(terrain_meshes *meshes, varve_ivec3 chunk);
void terrain_meshes_end_hiding(terrain_meshes *meshes);

/* Notes that a box of blocks has been edited. */
varve_status terrain_meshes_outdate(terrain_meshes *meshes, ibox box);

/* Builds every mesh in the queue. */
varve_status terrain_meshes_build(terrain_meshes *meshes);

/* Frees the built meshes that nobody shows, but for those within some boxes of chunks. After a
 * teleport that takes several calls. */
void terrain_meshes_trim(terrain_meshes *meshes, const ibox *kept, size_t count);

void terrain_meshes_clear(terrain_meshes *meshes);

#endif
