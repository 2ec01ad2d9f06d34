/* Wakes bodies, times their rest, and puts groups of them to sleep. */
#include "containers/union_find.h"
#include "physics/physics.h"
#include "physics/rigid/body.h"

/* To be still is to stay within a distance for a time, which is several frames at any tick rate. */
#define STILL_DISTANCE 1e-3
#define STILL_FRAMES 4

void physics_wake(physics_state *physics, physics_mover *mover) {
    if (mover->status == PHYSICS_ASLEEP) {
        mover->status = PHYSICS_AWAKE;
    }
    mover->rest_time = 0;
    if (mover->rigid != NULL) {
        mover->rigid->sway.time = mover->rigid->dwell.time = 0;
    }
    physics_mark(physics, mover, true);
}

void physics_begin_sleep_groups(physics_state *physics) {
    for (uint32_t rank = 0; rank < physics->island.count; rank++) {
        physics->sleep.parents.items[rank] = rank;
        physics->sleep.restless.items[rank] = !physics->sleep.allowed;
        physics->sleep.grounded.items[rank] = false;
    }
}

void physics_join_sleep_groups(physics_state *physics, uint32_t rank, uint32_t other_rank) {
    assert(rank < physics->island.count && other_rank < physics->island.count);
    union_find_join(physics->sleep.parents.items, rank, other_rank);
}

/* It is judged by where it is and not by its velocity, which may jitter in a pile. A body in
 * flight is not still, however slowly it drifts or starts to fall. */
bool physics_time_rest(physics_state *physics, uint32_t rank, bool supported, double moved,
                       double turned) {
    const varve_context *context = physics->context;
    physics_mover *body = physics_island_body(physics, rank);
    double limit = varve_min(STILL_DISTANCE, varve_length(context->gravity) * PHYSICS_STILL_TIME *
                                                 PHYSICS_STILL_TIME / 100);
    limit = (supported ? limit : 0) + 1e-12;
    /* One that is only being eased out of a tight spot has no velocity, and need not go on. */
    double speed = varve_max(100 * varve_length(body->velocity), moved * context->tick_rate);
    if (varve_length(varve_sub(body->shape.centre, body->rest_position)) + turned <= limit ||
        speed * PHYSICS_STILL_TIME <= limit) {
        body->rest_time += varve_min(context->dt, PHYSICS_STILL_TIME / STILL_FRAMES);
    } else {
        body->rest_time = 0;
        body->rest_position = body->shape.centre;
    }
    if (body->rest_time < PHYSICS_STILL_TIME) {
        physics->sleep.restless.items[rank] = true;
    }
    return body->rest_time > 0;
}

void physics_sleep_still_groups(physics_state *physics) {
    bool *restless = physics->sleep.restless.items;
    for (uint32_t rank = 0; rank < physics->island.count; rank++) {
        restless[union_find_root(physics->sleep.parents.items, rank)] |= restless[rank];
    }
    for (uint32_t rank = 0; rank < physics->island.count; rank++) {
        if (!physics->sleep.restless.items[union_find_root(physics->sleep.parents.items, rank)]) {
            physics_mover *body = physics_island_body(physics, rank);
            body->status = PHYSICS_ASLEEP;
            physics_stop(body);
        }
    }
}
