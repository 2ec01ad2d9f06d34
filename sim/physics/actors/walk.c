/* Moves the actors, after the bodies, by collide and slide. Every part of a move is swept against
 * solids and movers alike, so an actor never clips. */
#include "physics/actors/actors.h"
#include "physics/contact_cache.h"
#include "physics/physics.h"

enum { MOST_SLIDES = 6 };

/* The cosine and the tangent of the steepest slope that can be walked, which is 50 degrees. */
#define WALKABLE 0.64
#define STEEPEST 1.2

/* The least y of a normal with which the capsule can stand on an edge. */
#define BAREST 0.01

/* The friction that takes a push away from an actor on the ground. */
#define SKID 1.0

/* A move that is being tried. */
typedef struct stride {
    physics_state *physics;
    physics_mover *mover;
    varve_convex shape;
    physics_hit walls[MOST_SLIDES];
    size_t wall_count;
    physics_hit met[MOST_SLIDES]; /* the walls and the ramps */
    size_t met_count;
    double climbed; /* how far above its feet it has walked on a ramp */
} stride;

static varve_vec3 level(varve_vec3 v) {
    return varve_v3(v.x, 0, v.z);
}

static bool is_pushable(const physics_hit *hit) {
    return hit->mover != NULL && hit->mover->status != PHYSICS_HELD;
}

/* Goes along a vector until the capsule touches something. Returns the share that it went. */
static double travel(stride *move, varve_vec3 along, physics_hit *hit) {
    double share = 1;
    hit->t = VARVE_MISS;
    along = varve_scale(along, physics_share_in_world(move->shape.centre, along));
    if (varve_dot(along, along) > 0 &&
        physics_trace(move->physics, move->mover, &move->shape, along, hit)) {
        share = varve_clamp(hit->distance / -varve_dot(along, hit->normal), 0, hit->t);
        /* Undoes what the slop let it sink by, so that it does not add up. */
        varve_vec3 out = varve_scale(hit->normal, varve_min(-hit->distance, move->mover->slop));
        physics_hit behind;
        if (hit->distance < -1e-9 && hit->mover == NULL &&
            !physics_trace(move->physics, move->mover, &move->shape, out, &behind)) {
            move->shape.centre = varve_add(move->shape.centre, out);
        }
    }
    move->shape.centre = varve_advance(move->shape.centre, along, share);
    return share;
}

/* Walks up ramps at full speed and slides along all else as if it were upright. */
static void slide(stride *move, varve_vec3 wanted) {
    varve_vec3 along = wanted;
    varve_vec3 last_wall = {0};
    for (int i = 0; i < MOST_SLIDES; i++) {
        physics_hit hit;
        along = varve_scale(level(along), 1 - travel(move, along, &hit));
        if (hit.t > 1) {
            return;
        }
        move->met[move->met_count++] = hit;
        if (hit.normal.y >= WALKABLE && !is_pushable(&hit)) {
            along.y = -varve_dot(along, hit.normal) / hit.normal.y;
            move->climbed = varve_max(move->climbed, hit.point.y - move->mover->box.low.y);
            continue;
        }
        assert(move->wall_count < MOST_SLIDES);
        move->walls[move->wall_count++] = hit;
        varve_vec3 wall = varve_normalize(level(hit.normal));
        along = varve_advance(along, wall, -varve_dot(along, wall));
        if (varve_dot(along, wanted) <= 0 || varve_dot(along, last_wall) < -1e-12) {
            return;
        }
        last_wall = wall;
    }
}

/* Feels for a surface to stand on, with a small sphere that goes down from a point. */
static bool feel_for_ground(const stride *move, varve_vec3 from, double depth,
                            physics_hit *ground) {
    varve_convex toe = move->shape;
    toe.centre = from;
    toe.half.y = 0;
    toe.radius = 10 * move->mover->slop;
    return physics_trace(move->physics, move->mover, &toe, varve_v3(0, -depth, 0), ground) &&
           ground->t > 0 && ground->normal.y >= WALKABLE;
}

static varve_vec3 beyond(const physics_hit *hit, double distance) {
    return varve_advance(hit->point, varve_normalize(level(hit->normal)), -distance);
}

/* On the edge of a step the capsule's own normal is steep, so the surface just beyond the edge is
 * what decides. */
static bool gives_footing(const stride *move, const physics_hit *hit) {
    if (hit->t > 1 || hit->normal.y < BAREST) {
        return false;
    }
    if (hit->normal.y >= WALKABLE || is_pushable(hit)) {
        return hit->normal.y >= WALKABLE;
    }
    double unit = 10 * move->mover->slop;
    varve_vec3 above = varve_add(beyond(hit, 3 * unit), varve_v3(0, 10 * unit, 0));
    physics_hit ground;
    return feel_for_ground(move, above, 20 * unit, &ground);
}

/* Tries the same walk from `rise` higher, and takes it if it gets farther by more than `margin` and
 * ends on its feet. Returns whether it was taken with nothing in its way. */
static bool step_up(stride *move, const stride *flat, varve_vec3 wanted, double rise,
                    double margin) {
    const physics_mover *mover = move->mover;
    stride over = {move->physics, move->mover, mover->shape, .wall_count = 0};
    physics_hit hit;
    double highest = mover->actor->def.step_height + 2 * mover->slop;
    travel(&over, varve_v3(0, rise, 0), &hit);
    /* The first stride onto a step has to get well beyond the slop to find a hold on its edge. */
    double least = flat->walls[0].normal.y < 0.1 ? 10 * mover->slop : 0;
    slide(&over, varve_scale(wanted, varve_max(least / varve_length(wanted), 1)));
    travel(&over, varve_v3(0, mover->shape.centre.y - over.shape.centre.y, 0), &hit);
    double gain =
        varve_dot(varve_sub(over.shape.centre, move->shape.centre), varve_normalize(wanted));
    bool passed_over = hit.t > 1;
    bool stands = gives_footing(&over, &hit) && !is_pushable(&hit) &&
                  hit.point.y - mover->box.low.y <= highest;
    if (gain > margin && over.climbed <= highest && (passed_over || stands)) {
        *move = over;
        return over.wall_count == 0;
    }
    return false;
}

/* Whether the capsule, from where it has got to and with its feet at some height, can bring its
 * middle over the edge that it has met. If not, what lies there is a niche and no way through. */
static bool fits_over(const stride *flat, const physics_hit *edge, double height) {
    stride over = {flat->physics, flat->mover, flat->shape, .wall_count = 0};
    over.shape.centre.y = height + (flat->mover->shape.centre.y - flat->mover->box.low.y);
    varve_vec3 inward = varve_scale(varve_normalize(level(edge->normal)), -1);
    double way = varve_max(varve_dot(varve_sub(edge->point, over.shape.centre), inward), 0);
    slide(&over, varve_scale(inward, way + over.shape.radius));
    return varve_dot(varve_sub(over.shape.centre, edge->point), inward) >= 0;
}

/* Steps up by just the height of each floor that is found some way past an edge. The probes are
 * half the actor's height apart, so one starts in every opening that it fits. */
static bool step_into_opening(stride *move, const stride *flat, varve_vec3 wanted,
                              const physics_hit *edge, double past) {
    const physics_actor_def *def = &move->mover->actor->def;
    double feet = move->mover->box.low.y, slop = move->mover->slop, span = def->height / 2;
    varve_vec3 spot = beyond(edge, past);
    for (int probe = 0; probe * span <= def->step_height; probe++) {
        spot.y = feet + varve_min((probe + 1) * span, def->step_height) + 20 * slop;
        physics_hit floor;
        if (feel_for_ground(move, spot, spot.y - feet - probe * span, &floor) &&
            floor.point.y > feet && fits_over(flat, edge, floor.point.y) &&
            step_up(move, flat, wanted, floor.point.y - feet, slop / 100)) {
            return true;
        }
    }
    return false;
}

/* A whole step up clears most things. Under a lintel that is too high, so then it looks for the top
 * of what it has met: just past the edge, and farther in, in case the edge is bevelled. */
static void climb(stride *move, varve_vec3 wanted) {
    const physics_mover *mover = move->mover;
    const stride flat = *move;
    bool through = step_up(move, &flat, wanted, mover->actor->def.step_height, 1e-9);
    for (size_t i = 0; i < flat.met_count && !through; i++) {
        const physics_hit *edge = &flat.met[i];
        through = edge->normal.y > -BAREST && !is_pushable(edge) &&
                  (step_into_opening(move, &flat, wanted, edge, 30 * mover->slop) ||
                   step_into_opening(move, &flat, wanted, edge, mover->shape.radius));
    }
}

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
    if (travel(move, varve_v3(0, -probe, 0), hit) * probe <= drop && gives_footing(move, hit)) {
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
        along = varve_scale(along, 1 - travel(move, along, &hit));
        if (hit.t > 1) {
            return VARVE_OK;
        }
        VARVE_TRY(note_hit(move, &hit, varve_v3(0, speed, 0)));
        if (gives_footing(move, &hit) || hit.normal.y <= -WALKABLE) {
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
    slide(move, wanted);
    if (move->wall_count > 0 && actor->grounded && !is_pushable(&move->walls[0])) {
        climb(move, wanted);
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
        along = varve_scale(along, 1 - travel(move, along, &hit));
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
