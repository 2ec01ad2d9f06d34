/* The triangle meshes that solids are instances of. Solids whose files hold the same triangles
 * share one, which lives for as long as any of them does. */
#ifndef PHYSICS_SOLIDS_MESHES_H
#define PHYSICS_SOLIDS_MESHES_H

#include "containers/hash_map.h"
#include "geometry/triangle_tree.h"
#include "physics/movers.h"

typedef struct physics_mesh {
    uint64_t hash; /* of its vertices and triangles */
    const varve_asset *asset;
    triangle_tree tree;
    VARVE_LIST(uint32_t) instances; /* indices of solids, in rising order */
    uint64_t made_stamp, instances_stamp;
} physics_mesh;

typedef struct physics_mesh_set {
    VARVE_LIST(physics_mesh *) list; /* in the order of their hashes */
    hash_map hash_of_asset;          /* from an asset's address to an index of `hashes` */
    VARVE_LIST(uint64_t) hashes;
} physics_mesh_set;

struct physics_solid_def;

/* Finds or builds the mesh of a solid, with room for one more instance. Refuses one that is empty,
 * or too large at the solid's scale. */
varve_status physics_require_mesh(physics_state *physics, const struct physics_solid_def *def,
                                  physics_mesh **mesh);

void physics_link_instance(physics_state *physics, physics_mesh *mesh, uint32_t item);
void physics_unlink_instance(physics_state *physics, physics_mesh *mesh, uint32_t item);

/* Frees the mesh if it has no instance. */
void physics_release_mesh(physics_state *physics, physics_mesh *mesh);

/* Two views of each mesh: its triangles, once, and where its instances stand. */
void physics_publish_meshes(const physics_state *physics, const varve_array *instances,
                            const varve_array *triangles, varve_publisher *publisher);

#endif
