/* The scenario's own solids: convex shapes, and instances of triangle meshes. */
#ifndef PHYSICS_SOLIDS_SOLIDS_H
#define PHYSICS_SOLIDS_SOLIDS_H

#include "containers/hash_map.h"
#include "geometry/bvh.h"
#include "geometry/bvh_ranks.h"
#include "physics/movers.h"
#include "physics/solids/meshes.h"
#include "physics/solids/platforms.h"

/* Around a solid's bounds, for the rounding of a test against them. */
#define PHYSICS_SOLID_PADDING 1e-7

typedef struct physics_solid_def {
    varve_id id;
    varve_shape shape; /* of a mesh, only its position and rotation */
    bool on_ground;
    const varve_asset *mesh;
    const char *node; /* by which the core has picked `mesh`; a placed solid does not keep it */
    double scale;
    VARVE_LIST(physics_path_key) path;
    physics_layer_def layers;
} physics_solid_def;

typedef struct physics_solid {
    varve_convex shape; /* of a mesh, only `centre`, which is its origin, and `axes` */
    physics_outline outline;
    physics_mesh *mesh; /* NULL for a convex shape */
    double scale;
    physics_filter filter;
} physics_solid;

typedef struct physics_solid_set {
    VARVE_LIST(physics_solid_def) defs;

    /* All the rest is derived. These two are in the same order. */
    VARVE_LIST(physics_solid) list;
    VARVE_LIST(varve_bounds) boxes;
    hash_map index_of_id;
    physics_mesh_set meshes;

    bvh tree;
    bool tree_built;             /* until then, edits pass it by */
    bool tree_edited;            /* since it was built */
    bvh_ranks ranks;             /* which then stand in for the order of its leaves */
    bool by_id;                  /* see physics_solid_rank */
    VARVE_LIST(sort_item) found; /* a stack, since a query's sink may make another query */
    uint64_t stamp;
} physics_solid_set;

/* keys.c */
extern const varve_table physics_solid_table;

/* solids.c */
varve_status physics_add_solid(physics_state *physics, const physics_solid_def *def);
varve_status physics_apply_add_solid(void *state, const varve_call *call);
void physics_remove_solid(physics_state *physics, varve_id id);
varve_status physics_derive_solids(physics_state *physics);
void physics_index_solids(physics_state *physics);

/* Moves a solid, and says that it has changed. */
void physics_place_solid(physics_state *physics, uint32_t item, varve_vec3 position,
                         varve_vec3 rotation);

/* NULL if the id is not a solid's. */
physics_solid *physics_find_solid(const physics_state *physics, varve_id id);

/* Where a solid comes among those that a query finds, which settles ties and the order of contacts.
 * With a mesh in the world, or `by_id`, that is its id. Otherwise it is its place in a tree that is
 * built afresh, on which the results of released scenarios rest. After an edit that takes time and
 * memory, so ask only when there are two solids to put in order. */
uint64_t physics_solid_rank(physics_state *physics, uint32_t item);

/* queries.c */
enum { PHYSICS_SOLID_MASK = VARVE_BLOCKS_LIGHT | VARVE_BLOCKS_MOTION };
extern const varve_solids physics_solids;

/* Gives the sink each part whose bounds a moving box meets, once however long the way is. Unless
 * `by_id`, solids come in no set order: settle a tie between two with physics_solid_precedes. */
void physics_gather_along(physics_state *physics, varve_bounds box, varve_vec3 along,
                          varve_part_sink *sink, void *user);

/* Gives the sink the parts in a box, in the order of the solids' ids. It writes only to `found`, so
 * any thread may ask. False if the sink was, or if memory has run out. */
typedef VARVE_LIST(sort_item) physics_found;
bool physics_gather_by_id(const physics_state *physics, varve_bounds box, physics_found *found,
                          varve_part_sink *sink, void *user);

/* False unless both ids are those of solids. */
bool physics_solid_precedes(physics_state *physics, varve_id a, varve_id b);

/* Whether a shape is more than `depth` into one of them. */
bool physics_sunk_in_solids(const physics_state *physics, const varve_convex *shape, double depth);

/* instances.c: the same queries against one solid that is a mesh. */
varve_bounds physics_instance_bounds(const physics_solid *solid);
bool physics_cast_instance(const physics_solid *solid, const varve_ray *ray, varve_hit *hit);
bool physics_gather_instance(const physics_solid *solid, varve_id id, varve_bounds box,
                             varve_vec3 along, varve_part_sink *sink, void *user);

/* seams.c */

/* Takes out of `nearby` the triangles of meshes that a mover could only catch on: those behind the
 * plane of a nearer part that it touches. */
varve_status physics_drop_hidden_triangles(physics_state *physics, const physics_mover *mover);

/* Where a `nearby` triangle of a mesh cuts a mover in half, makes the way out the upward one. */
void physics_settle_sheet_ties(physics_state *physics, const physics_mover *mover);

#endif
