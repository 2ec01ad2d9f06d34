/* Velocities: impacts, and the impulses that carry weight and resist sliding. */
#include "physics/physics.h"

enum { IMPACT_PASSES = 8, SOLVER_PASSES = 8, JAM_FRAMES = 12 };

/* The solver stops early once no pass changes a velocity by more than this, in m/s. */
#define SETTLED 1e-6

static varve_vec3 relative_velocity(const physics_pair *pair) {
    return varve_sub(pair->a->velocity, pair->b->velocity);
}

static varve_vec3 across(varve_vec3 v, varve_vec3 normal) {
    return varve_advance(v, normal, -varve_dot(v, normal));
}

static varve_vec3 at_most(varve_vec3 v, double length) {
    double squared = varve_dot(v, v);
    return squared > length * length ? varve_scale(v, length / sqrt(squared)) : v;
}

static void exchange(const physics_pair *pair, varve_vec3 impulse, double give_b) {
    pair->a->velocity = varve_advance(pair->a->velocity, impulse, pair->a->give);
    pair->b->velocity = varve_advance(pair->b->velocity, impulse, -give_b);
}

static bool is_loose(const physics_mover *mover) {
    return !mover->actor && (mover->status == PHYSICS_AWAKE || mover->status == PHYSICS_ASLEEP);
}

static void strike(physics_state *physics, physics_contact *contact, double closing) {
    const varve_context *context = physics->context;
    const physics_pair *pair = &contact->pair;
    double speed = sqrt(varve_max(closing * closing - contact->overshoot, 0));
    contact->overshoot = 0;
    if (contact->impact == 0) {
        contact->impact = speed;
    }
    /* A hop that would be over in a frame or two is not made, so bouncing comes to an end. */
    double rebound = varve_min(pair->a->def.bounce, pair->b->def.bounce) * speed;
    if (rebound < fabs(varve_dot(context->gravity, pair->normal)) * context->dt) {
        rebound = 0;
    }
    double give_b = is_loose(pair->b) ? 1 / pair->b->def.mass : 0;
    if (pair->b->status == PHYSICS_ASLEEP) {
        physics_wake(physics, pair->b);
    }
    varve_vec3 change = varve_sub(varve_scale(pair->normal, closing + rebound),
                                  at_most(across(relative_velocity(pair), pair->normal),
                                          contact->friction * (closing + rebound)));
    exchange(pair, varve_scale(change, 1 / (pair->a->give + give_b)), give_b);
}

/* Impacts are taken two bodies at a time. Each keeps momentum and gains no energy, and a blow
 * passes along a row of balls as it does in Newton's cradle. */
void physics_solve_impacts(physics_state *physics) {
    bool struck = true;
    for (int pass = 0; pass < IMPACT_PASSES && struck; pass++) {
        struck = false;
        for (size_t i = 0; i < physics->contacts.count; i++) {
            physics_contact *contact = &physics->contacts.items[i];
            const physics_pair *pair = &contact->pair;
            double closing = -varve_dot(relative_velocity(pair), pair->normal);
            if (closing > PHYSICS_GENTLE &&
                physics_final_distance(pair) <= PHYSICS_TOUCHING * physics_pair_slop(pair)) {
                strike(physics, contact, closing);
                struck = true;
            }
        }
    }
}

/* A heavy body that presses a far lighter one into a corner is stopped in its place long before the
 * impulses have caught up. It must not go on gathering speed meanwhile. */
void physics_release_jams(physics_state *physics) {
    for (size_t i = 0; i < physics->contacts.count; i++) {
        const physics_pair *pair = &physics->contacts.items[i].pair;
        if (pair->b->give > 0 &&
            -varve_dot(relative_velocity(pair), pair->normal) > PHYSICS_GENTLE) {
            pair->a->pressing = pair->b->pressing = true;
        }
    }
    for (size_t rank = 0; rank < physics->stepped.count; rank++) {
        physics_mover *body = physics_stepped(physics, rank);
        varve_vec3 real = varve_scale(body->shift, physics->context->tick_rate);
        bool jammed =
            body->pressing && 4 * varve_dot(real, real) < varve_dot(body->velocity, body->velocity);
        body->jammed = jammed ? body->jammed + 1 : 0;
        body->pressing = false;
        if (body->jammed == JAM_FRAMES) {
            body->velocity = real;
            body->jammed = 0;
        }
    }
}

/* An actor throws its mass against what it walks into, and makes up for the frame's friction. If
 * its last stride ended just short of the body, this is their first impact. */
static void shove(const physics_state *physics, physics_contact *contact) {
    const physics_mover *actor = contact->pair.b;
    physics_mover *body = contact->pair.a;
    varve_vec3 normal = contact->pair.normal;
    varve_vec3 way = varve_normalize(varve_v3(normal.x, 0, normal.z));
    double speed = varve_dot(varve_add(actor->walk, actor->drift), way);
    if (fabs(normal.y) > 0.9 || speed <= 0) {
        return;
    }
    varve_vec3 closing = varve_sub(varve_scale(way, speed), body->first_velocity);
    contact->impact = varve_max(contact->impact, varve_dot(closing, normal));
    speed += body->def.friction * fabs(physics->context->gravity.y) * physics->context->dt;
    double share = actor->def.mass / (actor->def.mass + body->def.mass);
    double lacking = varve_max(speed - varve_dot(body->velocity, way), 0);
    body->velocity = varve_advance(body->velocity, way, lacking * share);
}

static void start_from_last_frame(physics_contact *contact) {
    const physics_pair *pair = &contact->pair;
    double sign;
    physics_touch *touch = physics_recall(pair->a, pair->b, contact->other, pair->normal, &sign);
    if (touch != NULL) {
        varve_vec3 impulse = varve_scale(touch->impulse, sign);
        contact->push = varve_max(varve_dot(impulse, pair->normal), 0);
        contact->drag = across(impulse, pair->normal);
        exchange(pair, varve_advance(contact->drag, pair->normal, contact->push), pair->b->give);
        touch->impulse = varve_v3(0, 0, 0);
    }
}

/* Returns the square of the change in relative velocity. */
static inline double resolve(physics_contact *contact, double give_b) {
    const physics_pair *pair = &contact->pair;
    double give = pair->a->give + give_b;
    varve_vec3 stopping = varve_scale(relative_velocity(pair), -1 / give);
    double push = varve_max(contact->push + varve_dot(stopping, pair->normal), 0);
    varve_vec3 drag =
        at_most(varve_add(contact->drag, across(stopping, pair->normal)), contact->friction * push);
    varve_vec3 impulse =
        varve_advance(varve_sub(drag, contact->drag), pair->normal, push - contact->push);
    contact->push = push;
    contact->drag = drag;
    exchange(pair, impulse, give_b);
    return varve_dot(impulse, impulse) * give * give;
}

/* A few passes cannot carry a tall stack, or a heavy body on a light one. So a last pass goes up
 * from the ground and lets nothing that is supported give way. Its impulses are not remembered,
 * and the true ones go on converging in later frames. */
static void carry_upwards(physics_state *physics) {
    varve_vec3 up = varve_normalize(varve_scale(physics->context->gravity, -1));
    for (size_t rank = 0; rank < physics->stepped.count; rank++) {
        physics_mover *body = physics_stepped(physics, rank);
        for (uint32_t i = body->contacts; i != PHYSICS_NONE; i = physics->contacts.items[i].next) {
            physics_contact contact = physics->contacts.items[i];
            const physics_mover *below = contact.pair.b;
            bool bears = varve_dot(contact.pair.normal, up) > 0.5;
            if (below->give == 0 || (bears && below->supported)) {
                resolve(&contact, 0);
                body->supported |= bears;
            }
        }
    }
}

void physics_solve_velocities(physics_state *physics) {
    const varve_context *context = physics->context;
    physics_contact *contacts = physics->contacts.items;
    for (size_t rank = 0; rank < physics->stepped.count; rank++) {
        physics_mover *body = physics_stepped(physics, rank);
        body->first_velocity = body->velocity;
        body->velocity = varve_advance(body->velocity, context->gravity, context->dt);
    }
    for (size_t i = 0; i < physics->contacts.count; i++) {
        if (contacts[i].pair.b->actor) {
            shove(physics, &contacts[i]);
        }
    }
    for (size_t i = 0; i < physics->contacts.count; i++) {
        start_from_last_frame(physics_contact_in_turn(physics, i));
    }
    for (int pass = 0; pass < SOLVER_PASSES; pass++) {
        double largest = 0;
        for (size_t i = 0; i < physics->contacts.count; i++) {
            largest = varve_max(largest, resolve(&contacts[i], contacts[i].pair.b->give));
        }
        if (largest < SETTLED * SETTLED) {
            break;
        }
    }
    carry_upwards(physics);
}
