/* What scenarios write for bodies, and the limits that solids and actors share with them. */
#ifndef PHYSICS_KEYS_H
#define PHYSICS_KEYS_H

#include <varve/subsystem.h>

#define PHYSICS_TOP_SPEED 1e6
#define PHYSICS_VELOCITY .unit = "m/s", .min = -PHYSICS_TOP_SPEED, .max = PHYSICS_TOP_SPEED

/* A thinner mover would be lost in rounding far from the origin, and a longer one would touch too
 * many blocks of terrain. */
#define PHYSICS_THINNEST 1e-3
#define PHYSICS_LONGEST 100.0

enum { PHYSICS_MOST_SOLIDS = 1000000, PHYSICS_MOST_BODIES = 1000000 };

typedef struct physics_body_def {
    varve_id id;
    varve_shape shape;
    bool on_ground;
    varve_vec3 velocity;
    double mass, bounce, friction;
    bool blocks_light;
} physics_body_def;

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
} physics_params;

extern const varve_table physics_body_table, physics_params_table;

/* The radius of the largest sphere inside a shape. */
double physics_inner_radius(const varve_convex *shape);
bool physics_check_moving_shape(const varve_shape *shape, varve_complaint *complaint);

#endif
