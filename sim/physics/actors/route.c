/* Routes: an actor heads straight for each point in turn, as seen from above. */
#include "physics/actors/actors.h"
#include "physics/physics.h"

#include <varve/events.h>

/* It has arrived within this distance, which is more than a wall's slop can keep it away. */
#define NEAR_ENOUGH 1e-3

static const varve_field arrival_fields[] = {
    {VARVE_FIELD(varve_physics_arrival, position), .unit = "m", .help = "The actor's centre"},
    {VARVE_FIELD(varve_physics_arrival, waypoint),
     .help = "Which point of its route this is, from 0"},
    {VARVE_FIELD(varve_physics_arrival, last), .help = "Whether the route ends here"},
};

const varve_table physics_arrival_table = {VARVE_TABLE(varve_physics_arrival, arrival_fields)};

static varve_vec3 way_to_waypoint(const physics_mover *mover) {
    const physics_actor *actor = mover->actor;
    varve_vec3 way = varve_sub(actor->def.route.items[actor->waypoint], mover->shape.centre);
    return varve_v3(way.x, 0, way.z);
}

double physics_steer(physics_mover *mover) {
    physics_actor *actor = mover->actor;
    if (!physics_on_route(actor)) {
        return INFINITY;
    }
    varve_vec3 way = way_to_waypoint(mover);
    actor->walk = varve_scale(varve_normalize(way), actor->def.speed);
    return varve_length(way) / actor->def.speed;
}

bool physics_arrive(physics_state *physics, physics_mover *mover) {
    physics_actor *actor = mover->actor;
    if (!physics_on_route(actor) || varve_length(way_to_waypoint(mover)) > NEAR_ENOUGH) {
        return false;
    }
    varve_physics_arrival row = {.position = mover->shape.centre, .waypoint = actor->waypoint++};
    row.last = !physics_on_route(actor);
    varve_emit(physics->context, PHYSICS_ARRIVED_EVENT, mover->id, &row);
    actor->walk = varve_v3(0, 0, 0);
    return true;
}
