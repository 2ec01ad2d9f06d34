/* Sleep. Bodies that touch make an island, which sleeps once all of it has been still for a while.
 */
#include "physics/physics.h"

/* To be still is to stay within a distance for a time, which is several frames at any tick rate. */
#define STILL_DISTANCE 1e-3
#define STILL_FRAMES 4
#define STILL_TIME 0.25

void physics_wake(physics_state *physics, physics_mover *mover) {
    if (mover->status == PHYSICS_ASLEEP) {
        mover->status = PHYSICS_AWAKE;
    }
    mover->rest = 0;
    physics_mark(physics, mover, true);
}

static physics_mover *island_of(const physics_state *physics, physics_mover *body) {
    while (body->island != body->rank) {
        body->island = physics_stepped(physics, body->island)->island;
        body = physics_stepped(physics, body->island);
    }
    return body;
}

/* It is judged by where it is and not by its velocity, which may jitter in a pile. A body in
 * flight is not still, however slowly it drifts or starts to fall. */
static void time_rest(const varve_context *context, physics_mover *body) {
    bool borne = body->contacts != PHYSICS_NONE || body->supported;
    double limit =
        varve_min(STILL_DISTANCE, varve_length(context->gravity) * STILL_TIME * STILL_TIME / 100);
    limit = (borne ? limit : 0) + 1e-12;
    /* One that is only being eased out of a tight spot has no velocity, and need not go on. */
    double speed = varve_max(100 * varve_length(body->velocity),
                             varve_length(body->shift) * context->tick_rate);
    if (varve_length(varve_sub(body->shape.centre, body->anchor)) <= limit ||
        speed * STILL_TIME <= limit) {
        body->rest += varve_min(context->dt, STILL_TIME / STILL_FRAMES);
    } else {
        body->rest = 0;
        body->anchor = body->shape.centre;
    }
}

/* Ends the frame for the bodies that were stepped. */
void physics_sleep(physics_state *physics) {
    const varve_context *context = physics->context;
    physics_ranked *stepped = physics->stepped.items;
    for (size_t i = 0; i < physics->contacts.count; i++) {
        const physics_pair *pair = &physics->contacts.items[i].pair;
        if (pair->b->rank != PHYSICS_NONE) {
            pair->b->supported = true;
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
        time_rest(context, body);
        physics_ranked *island = &stepped[island_of(physics, body)->rank];
        island->key = varve_min(island->key, body->rest);
    }
    for (size_t rank = 0; rank < physics->stepped.count; rank++) {
        physics_mover *body = physics_stepped(physics, rank);
        if (stepped[island_of(physics, body)->rank].key >= STILL_TIME) {
            body->status = PHYSICS_ASLEEP;
            body->velocity = varve_v3(0, 0, 0);
        }
    }
    for (size_t rank = 0; rank < physics->stepped.count; rank++) {
        physics_mover *body = physics_stepped(physics, rank);
        body->rank = PHYSICS_NONE;
        body->give = 0;
        body->shift = body->first_velocity = varve_v3(0, 0, 0);
    }
}
