/* The events, metrics, counters and arrays of the physics subsystem. */
#ifndef PHYSICS_OUTPUTS_H
#define PHYSICS_OUTPUTS_H

#include <varve/events.h>
#include <varve/subsystem.h>

enum {
    PHYSICS_COLLISION_EVENT,
    PHYSICS_HELD_EVENT,
    PHYSICS_RELEASED_EVENT,
    PHYSICS_ARRIVED_EVENT,
    PHYSICS_BROKE_EVENT
};
enum {
    PHYSICS_X_METRIC,
    PHYSICS_Y_METRIC,
    PHYSICS_Z_METRIC,
    PHYSICS_SPEED_METRIC,
    PHYSICS_HELD_METRIC,
    PHYSICS_GROUNDED_METRIC,
    PHYSICS_AWAKE_METRIC,
    PHYSICS_TILT_METRIC,
    PHYSICS_SPIN_METRIC,
    PHYSICS_ENERGY_METRIC,
    PHYSICS_FORCE_METRIC,
    PHYSICS_ANGLE_METRIC,
};
enum {
    PHYSICS_STEPPED_COUNTER,
    PHYSICS_PAIRS_COUNTER,
    PHYSICS_CONTACTS_COUNTER,
    PHYSICS_PARTS_COUNTER,
    PHYSICS_INDEXED_COUNTER,
    PHYSICS_MANIFOLDS_COUNTER,
    PHYSICS_JOINTS_COUNTER,
    PHYSICS_PLATFORMS_COUNTER,
};

/* A row of an array of VARVE_SHAPES. */
typedef struct physics_outline {
    varve_vec3 centre, rotation, half;
    double radius;
} physics_outline;

enum { PHYSICS_ARRAY_COUNT = 13 };
extern const varve_array physics_arrays[PHYSICS_ARRAY_COUNT];
void physics_publish(const void *state, varve_publisher *publisher);

#endif
