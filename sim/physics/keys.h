/* What scenarios write for bodies, and the limits that solids and actors share with them. */
#ifndef PHYSICS_KEYS_H
#define PHYSICS_KEYS_H

#include "physics/layers.h"

#include <varve/subsystem.h>

#define PHYSICS_TOP_SPEED 1e6
#define PHYSICS_VELOCITY .unit = "m/s", .min = -PHYSICS_TOP_SPEED, .max = PHYSICS_TOP_SPEED
#define PHYSICS_SPIN .unit = "deg/s", .min = -1e7, .max = 1e7

/* A thinner mover would be lost in rounding far from the origin, and a longer one would touch too
 * many blocks of terrain. */
#define PHYSICS_THINNEST 1e-3
#define PHYSICS_LONGEST 100.0

enum { PHYSICS_MOST_SOLIDS = 1000000, PHYSICS_MOST_BODIES = 1000000 };

/* Of a body's part or point from its origin, along each axis. */
#define PHYSICS_FARTHEST_PART 1000.0
enum { PHYSICS_MOST_POINTS = 1000000 };

/* The default of a vector that may be left out, which no range admits. */
#define PHYSICS_NOT_GIVEN                                                                          \
    { 1e9, 1e9, 1e9 }

static inline bool physics_is_given(varve_vec3 v) {
    return v.x < 1e9;
}

enum { PHYSICS_SLIDING, PHYSICS_RIGID };

/* A shape; or the hull of some points or of a mesh, which the shape's position and rotation place.
 */
typedef struct physics_part_def {
    varve_shape shape;
    VARVE_LIST(varve_vec3) points;
    const varve_asset *mesh;
    const char *node;
    double scale;
} physics_part_def;

typedef struct physics_body_def {
    varve_id id;
    physics_part_def form; /* if it has parts, only the position and the rotation */
    VARVE_LIST(physics_part_def) parts;
    bool on_ground;
    varve_vec3 velocity, angular_velocity;
    double mass, bounce, friction, rolling_friction;
    bool spin, blocks_light;
    physics_layer_def layers;
} physics_body_def;

static inline bool physics_is_hull(const physics_part_def *part) {
    return part->mesh != NULL || part->points.count > 0;
}

/* Whether a body is one box, sphere or capsule. */
static inline bool physics_is_plain(const physics_body_def *def) {
    return def->parts.count == 0 && !physics_is_hull(&def->form);
}

static inline const varve_vec3 *physics_points_of(const physics_part_def *part, size_t *count) {
    *count = part->mesh != NULL ? part->mesh->vertex_count : part->points.count;
    return part->mesh != NULL ? part->mesh->vertices : part->points.items;
}

/* A block of like bodies: one of the scenario's `heaps`. */
typedef struct physics_heap_def {
    physics_body_def body;
    varve_ivec3 grid;
    double gap;
} physics_heap_def;

typedef struct physics_params {
    VARVE_LIST(struct physics_solid_def) solids;
    VARVE_LIST(physics_body_def) bodies;
    VARVE_LIST(struct physics_actor_def) actors;
    VARVE_LIST(physics_heap_def) heaps;
    int32_t solver;
    double substep_rate;
    bool sleep;
    VARVE_LIST(struct rigid_joint_def) joints;
} physics_params;

extern const varve_table physics_body_table, physics_params_table;

/* The radius of the largest sphere inside a shape. */
double physics_inner_radius(const varve_convex *shape);
bool physics_check_moving_shape(const varve_shape *shape, varve_complaint *complaint);

/* Complains, at `member`, of a key that is given to a solver which does not have it. */
bool physics_require_rigid(const physics_params *params, bool given, const void *member,
                           const char *key, varve_complaint *complaint);

/* These take the subsystem's parameters, and the keys of a body or of a solid. */
bool physics_check_body_solver(const void *params, const void *def, varve_complaint *complaint);
bool physics_check_solid_solver(const void *params, const void *def, varve_complaint *complaint);

#endif
