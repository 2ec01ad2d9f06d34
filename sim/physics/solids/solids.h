/* The scenario's own solids, which never move. */
#ifndef PHYSICS_SOLIDS_SOLIDS_H
#define PHYSICS_SOLIDS_SOLIDS_H

#include "geometry/bvh.h"
#include "physics/movers.h"

typedef struct physics_solid_def {
    varve_id id;
    varve_shape shape;
    bool on_ground;
} physics_solid_def;

typedef struct physics_solid {
    varve_convex shape;
    physics_outline outline;
} physics_solid;

typedef struct physics_solid_set {
    VARVE_LIST(physics_solid_def) defs;
    VARVE_LIST(physics_solid) list; /* derived, in the same order */
    VARVE_LIST(varve_bounds) boxes; /* the same */
    bvh tree;
    bool tree_stale;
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

/* queries.c */
enum { PHYSICS_SOLID_MASK = VARVE_BLOCKS_LIGHT | VARVE_BLOCKS_MOTION };
extern const varve_solids physics_solids;

/* Gives the sink each solid whose bounds a moving box meets, once however long the way is. */
void physics_gather_along(const physics_state *physics, varve_bounds box, varve_vec3 along,
                          varve_part_sink *sink, void *user);

/* Whether a shape is more than `depth` into one of them. */
bool physics_sunk_in_solids(const physics_state *physics, const varve_convex *shape, double depth);

#endif
