/* Moves the actors, after the bodies: each is carried, walks, and then falls or keeps its footing.
 */
#include "physics/actors/stride.h"
#include "physics/contact_cache.h"

/* The friction that takes a push away from an actor on the ground. */
#define SKID 1.0

static varve_status note_hit(const stride *move, const physics_hit *hit, varve_vec3 velocity) {
    physics_mover *other = hit->mover != NULL ? hit->mover : &move->physics->fixed;
    physics_contact contact = {.a = move->mover,
                               .b = other,
                               .other = hit->id,
                               .point = hit->point,
                               .normal = hit->normal,
                               .impact_speed =
                                   -varve_dot(varve_sub(velocity, other->velocity), hit->normal)};
    return physics_cache_contact(move->physics, &contact);
}

/* Keeps an actor on the ground as that falls away by up to `drop`. */
static bool keep_footing(stride *move, double drop, physics_hit *hit) {
    varve_vec3 before = move->shape.centre;
    /* On the very edge of a step it takes a long way down to sink by the slop, and so to find it.
     */
    double probe = drop + move->mover->slop / BAREST;
    if (stride_travel(move, varve_v3(0, -probe, 0), hit) * probe <= drop &&
        stride_gives_footing(move, hit)) {
        return true;
    }
    move->shape.centre = before;
    return false;
}

/* What it rose by counts too, or the top of a ramp would launch it. */
static double greatest_drop(const stride *move, double walked) {
    const physics_mover *mover = move->mover;
    return 4 * mover->slop + varve_min(walked * STEEPEST, mover->actor->def.step_height) +
           varve_max(move->shape.centre.y - mover->shape.centre.y, 0);
}

static varve_status fall(stride *move, double walked) {
    physics_actor *actor = move->mover->actor;
    const varve_context *context = move->physics->context;
    double speed = actor->drift.y + context->gravity.y * context->dt;
    varve_vec3 along = {0, (actor->drift.y + speed) / 2 * context->dt, 0};
    physics_hit hit;
    if (along.y <= 0 && actor->grounded && keep_footing(move, greatest_drop(move, walked), &hit)) {
        actor->drift.y = 0;
        return note_hit(move, &hit, varve_v3(0, 0, 0));
    }
    actor->grounded = false;
    actor->drift.y = speed;
    varve_vec3 last = {0};
    for (int i = 0; i < MOST_SLIDES; i++) {
        along = varve_scale(along, 1 - stride_travel(move, along, &hit));
        if (hit.t > 1) {
            return VARVE_OK;
        }
        VARVE_TRY(note_hit(move, &hit, varve_v3(0, speed, 0)));
        if (stride_gives_footing(move, &hit) || hit.normal.y <= -WALKABLE) {
            break;
        }
        along = varve_advance(along, hit.normal, -varve_dot(along, hit.normal));
        if (varve_dot(along, last) < 0) {
            varve_vec3 crease = varve_normalize(varve_cross(hit.normal, last));
            along = varve_scale(crease, varve_dot(along, crease));
        }
        if (along.y * speed <= 1e-12) {
            break;
        }
        last = hit.normal;
    }
    actor->grounded = speed < 0;
    actor->drift.y = 0;
    return VARVE_OK;
}

static void skid(const varve_context *context, physics_actor *actor) {
    double speed = varve_length(level(actor->drift));
    double lost = SKID * fabs(context->gravity.y) * context->dt;
    double share = speed > lost ? 1 - lost / speed : 0;
    actor->drift = varve_mul(actor->drift, varve_v3(share, 1, share));
}

/* The level part of a move, for some seconds of the frame. `walked` is how far it meant to go. */
static varve_status advance(stride *move, double seconds, double *walked) {
    const physics_actor *actor = move->mover->actor;
    varve_vec3 velocity = level(varve_add(actor->walk, actor->drift));
    varve_vec3 wanted = varve_scale(velocity, seconds);
    stride_slide(move, wanted);
    if (move->wall_count > 0 && actor->grounded && !is_pushable(&move->walls[0])) {
        stride_climb(move, wanted);
    }
    for (size_t i = 0; i < move->wall_count; i++) {
        VARVE_TRY(note_hit(move, &move->walls[i], velocity));
    }
    *walked = varve_length(wanted);
    return VARVE_OK;
}

/* A frame has a leg for each waypoint that is reached in it, so that corners cost no time. */
static varve_status walk_legs(stride *move, double *walked) {
    physics_mover *mover = move->mover;
    double left = move->physics->context->dt;
    for (;;) {
        double needed = physics_steer(mover);
        VARVE_TRY(advance(move, varve_min(needed, left), walked));
        if (needed >= left) {
            return VARVE_OK;
        }
        physics_hit ground;
        if (mover->actor->grounded && mover->actor->drift.y <= 0) {
            keep_footing(move, greatest_drop(move, *walked), &ground);
        }
        physics_place(mover, move->shape.centre);
        *move = (stride){move->physics, mover, mover->shape, .wall_count = 0};
        left -= needed;
        if (!physics_arrive(move->physics, mover)) {
            return VARVE_OK;
        }
    }
}

static bool is_in_something(const physics_state *physics, const physics_mover *mover) {
    bool inside;
    varve_overlap(physics->context, VARVE_BLOCKS_MOTION | VARVE_OTHERS, &mover->shape,
                  3 * mover->slop, &inside, 1);
    return inside || physics_sunk_in_solids(physics, &mover->shape, 3 * mover->slop);
}

/* Goes with what carries or pushes it, sliding along all else. */
static void go_along(stride *move, varve_vec3 along) {
    move->mover->actor->carried = true;
    for (int i = 0; i < MOST_SLIDES; i++) {
        physics_hit hit;
        along = varve_scale(along, 1 - stride_travel(move, along, &hit));
        if (hit.t > 1) {
            break;
        }
        along = varve_advance(along, hit.normal, -varve_dot(along, hit.normal));
    }
    move->mover->actor->carried = false;
    physics_place(move->mover, move->shape.centre);
}

static varve_status move_actor(physics_state *physics, physics_mover *mover) {
    physics_actor *actor = mover->actor;
    const varve_context *context = physics->context;
    varve_vec3 start = mover->shape.centre;
    stride move = {physics, mover, mover->shape, .wall_count = 0};
    physics_hit ground;
    double walked;
    if (physics->rigid != NULL) {
        go_along(&move, physics_carry_of(physics, mover));
    }
    actor->exact = is_in_something(physics, mover);
    if (!actor->grounded && actor->drift.y == 0) {
        actor->grounded = keep_footing(&move, 4 * mover->slop, &ground);
    }
    VARVE_TRY(walk_legs(&move, &walked));
    VARVE_TRY(fall(&move, walked));
    if (actor->grounded) {
        skid(context, actor);
    }
    actor->drift = physics_limit_speed(actor->drift);
    actor->pace = varve_scale(varve_sub(move.shape.centre, start), context->tick_rate);
    physics_place(mover, move.shape.centre);
    physics_arrive(physics, mover);
    physics_steer(mover); /* for the bodies that it will push */
    physics_refit(physics, mover);
    return VARVE_OK;
}

varve_status physics_move_actors(physics_state *physics) {
    PHYSICS_EACH(i, physics, PHYSICS_TO_WALK) {
        physics_mover *mover = &physics->movers.items[i];
        if (mover->status == PHYSICS_AWAKE) {
            VARVE_TRY(move_actor(physics, mover));
        }
    }
    return VARVE_OK;
}
