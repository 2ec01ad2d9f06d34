/* Platforms: the solids that follow a path, such as doors and lifts. Nothing can stop one. */
#ifndef PHYSICS_SOLIDS_PLATFORMS_H
#define PHYSICS_SOLIDS_PLATFORMS_H

#include "containers/hash_map.h"
#include "containers/sort.h"
#include "geometry/quaternion.h"
#include "physics/movers.h"

typedef struct physics_path_key {
    double at;
    varve_vec3 position, rotation;
} physics_path_key;

/* A platform that moves in this frame. */
typedef struct physics_platform {
    varve_id id;
    varve_vec3 origin;             /* at the start */
    varve_vec3 shift, turn;        /* of that, and about it */
    varve_vec3 position, rotation; /* at the end, as its keys will be */
    double travel;                 /* no point of it goes farther */
} physics_platform;

typedef struct physics_platform_set {
    bool any; /* some solid has had a path */
    /* Those that have yet to reach their last key, as the solid's id and its item. */
    VARVE_LIST(sort_item) under_way;
    bool unsorted; /* solids have come or gone since they were put in the order of their items */
    VARVE_LIST(physics_platform) moving; /* empty between steps, as is the next */
    hash_map index_of_id;
} physics_platform_set;

/* How far the point of a platform that is at a place goes in this frame. */
static inline varve_vec3 physics_platform_shift(const physics_platform *platform,
                                                varve_vec3 point) {
    varve_vec3 arm = varve_sub(point, platform->origin);
    return varve_add(platform->shift,
                     varve_sub(quaternion_rotate(quaternion_exp(platform->turn), arm), arm));
}

struct physics_solid_def;

/* Fills in what a new solid's keys leave out, and puts it where its path has it. */
void physics_settle_path(physics_state *physics, struct physics_solid_def *def);

/* Before the bodies move: finds where the platforms are going, and wakes what is in their way. */
varve_status physics_plan_platforms(physics_state *physics);

/* After the bodies have moved. */
void physics_move_platforms(physics_state *physics);

/* After the actors have. */
void physics_end_platforms(physics_state *physics);

#endif
