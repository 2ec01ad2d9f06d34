/* Sleep. Bodies that touch make an island, which sleeps once all of it has been still for a while.
 */
#include "physics/physics.h"

#define STILL_SPEED 5e-3
#define STILL_TIME 0.25

void physics_wake(physics_mover *mover) {
    if (mover->status == PHYSICS_ASLEEP) {
        mover->status = PHYSICS_AWAKE;
    }
    mover->rest = 0;
}

/* Adds a body to those that are stepped in this frame. */
void physics_enlist(physics_state *physics, physics_mover *body) {
    body->rank = (uint32_t)physics->stepped.count++;
    physics->stepped.items[body->rank].item = (uint32_t)(body - physics->movers.items);
    body->give = 1 / body->def.mass;
    body->contacts = PHYSICS_NONE;
    body->island = body->rank;
    body->supported = false;
    body->traced = varve_v3(0, 0, 0);
}

static physics_mover *island_of(const physics_state *physics, physics_mover *body) {
    while (body->island != body->rank) {
        body->island = physics_stepped(physics, body->island)->island;
        body = physics_stepped(physics, body->island);
    }
    return body;
}

/* A body in flight is not still, however slowly it drifts or starts to fall. */
static bool is_still(const varve_context *context, const physics_mover *body) {
    double speed =
        varve_max(varve_length(body->velocity), varve_length(body->shift) * context->tick_rate);
    bool borne = body->contacts != PHYSICS_NONE || body->supported;
    double limit = varve_min(STILL_SPEED, varve_length(context->gravity) * STILL_TIME / 100);
    return speed <= (borne ? limit : 0) + 1e-12;
}

/* Ends the frame for the bodies that were stepped. */
void physics_sleep(physics_state *physics) {
    const varve_context *context = physics->context;
    physics_ranked *stepped = physics->stepped.items;
    for (size_t i = 0; i < physics->contacts.count; i++) {
        const physics_pair *pair = &physics->contacts.items[i].pair;
        if (pair->b->rank != PHYSICS_NONE) {
            uint32_t island = island_of(physics, pair->b)->rank;
            island_of(physics, pair->a)->island = island;
        }
    }
    /* An island's key is the shortest rest in it. */
    for (size_t rank = 0; rank < physics->stepped.count; rank++) {
        stepped[rank].key = STILL_TIME;
    }
    for (size_t rank = 0; rank < physics->stepped.count; rank++) {
        physics_mover *body = physics_stepped(physics, rank);
        body->rest = is_still(context, body) ? body->rest + context->dt : 0;
        physics_ranked *island = &stepped[island_of(physics, body)->rank];
        island->key = varve_min(island->key, body->rest);
    }
    for (size_t rank = 0; rank < physics->stepped.count; rank++) {
        physics_mover *body = physics_stepped(physics, rank);
        if (stepped[island_of(physics, body)->rank].key >= STILL_TIME) {
            body->status = PHYSICS_ASLEEP;
            body->velocity = varve_v3(0, 0, 0);
            physics_refit(physics, body);
        }
    }
    for (size_t rank = 0; rank < physics->stepped.count; rank++) {
        physics_mover *body = physics_stepped(physics, rank);
        body->rank = PHYSICS_NONE;
        body->give = 0;
        body->shift = body->first_velocity = varve_v3(0, 0, 0);
    }
}
