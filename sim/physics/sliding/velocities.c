/* Velocities: impacts, and the impulses that carry weight and resist sliding. */
#include "physics/actors/actors.h"
#include "physics/sliding/sliding.h"

enum { IMPACT_PASSES = 8, SOLVER_PASSES = 8, JAM_FRAMES = 12 };

/* The solver stops early once no pass changes a velocity by more than this, in m/s. */
#define SETTLED 1e-6

static varve_vec3 relative_velocity(const sliding_pair *pair) {
    return varve_sub(pair->a->velocity, pair->b->velocity);
}

static varve_vec3 tangential(varve_vec3 v, varve_vec3 normal) {
    return varve_advance(v, normal, -varve_dot(v, normal));
}

static void apply_impulse(const sliding_pair *pair, varve_vec3 impulse, double inverse_mass_b) {
    pair->a->velocity = varve_advance(pair->a->velocity, impulse, pair->a->inverse_mass);
    pair->b->velocity = varve_advance(pair->b->velocity, impulse, -inverse_mass_b);
}

static bool is_loose(const physics_mover *mover) {
    return mover->actor == NULL &&
           (mover->status == PHYSICS_AWAKE || mover->status == PHYSICS_ASLEEP);
}

/* Newton's law of restitution: the pair parts at e times the speed at which it closed. */
static void resolve_impact(sliding_solver *solver, sliding_contact *contact, double closing) {
    const varve_context *context = solver->physics->context;
    const sliding_pair *pair = &contact->pair;
    double speed = sqrt(varve_max(closing * closing - contact->overshoot, 0));
    contact->overshoot = 0;
    if (contact->impact_speed == 0) {
        contact->impact_speed = speed;
    }
    /* A hop that would be over in a frame or two is not made, so bouncing comes to an end. */
    double rebound = varve_min(pair->a->mover->restitution, pair->b->mover->restitution) * speed;
    if (rebound < fabs(varve_dot(context->gravity, pair->normal)) * context->dt) {
        rebound = 0;
    }
    double inverse_mass_b = is_loose(pair->b->mover) ? 1 / pair->b->mover->mass : 0;
    solver->bounced |= rebound > 0;
    solver->lost +=
        (speed * speed - rebound * rebound) / (2 * (pair->a->inverse_mass + inverse_mass_b));
    if (pair->b->mover->status == PHYSICS_ASLEEP) {
        physics_wake(solver->physics, pair->b->mover);
    }
    varve_vec3 change =
        varve_sub(varve_scale(pair->normal, closing + rebound),
                  physics_limit_length(tangential(relative_velocity(pair), pair->normal),
                                       contact->friction * (closing + rebound)));
    apply_impulse(pair, varve_scale(change, 1 / (pair->a->inverse_mass + inverse_mass_b)),
                  inverse_mass_b);
}

/* Impacts are taken two bodies at a time. Each keeps momentum and gains no energy, and a blow
 * passes along a row of balls as it does in Newton's cradle. */
void sliding_solve_impacts(sliding_solver *solver) {
    bool struck = true;
    for (int pass = 0; pass < IMPACT_PASSES && struck; pass++) {
        struck = false;
        for (size_t i = 0; i < solver->contacts.count; i++) {
            sliding_contact *contact = &solver->contacts.items[i];
            const sliding_pair *pair = &contact->pair;
            double closing = -varve_dot(relative_velocity(pair), pair->normal);
            if (closing > PHYSICS_GENTLE &&
                sliding_final_distance(pair) <= PHYSICS_TOUCHING * sliding_pair_slop(pair)) {
                resolve_impact(solver, contact, closing);
                struck = true;
            }
        }
    }
}

/* A body that others have held up has gained the speed of a whole frame's fall, and not fallen. A
 * bounce would turn that into height. So where an island has lost less than half of the energy that
 * it should have, with no actor to give it any, its speeds are scaled to what its impacts should
 * have left. */
void sliding_limit_energy(sliding_solver *solver) {
    double kinetic = 0, gain = 0;
    for (size_t i = 0; i < solver->contacts.count; i++) {
        if (solver->contacts.items[i].pair.b->mover->actor != NULL) {
            return;
        }
    }
    for (size_t rank = 0; rank < solver->bodies.count; rank++) {
        const sliding_body *body = &solver->bodies.items[rank];
        const physics_mover *mover =
            body->mover; /* it still has the velocity of the frame's start */
        double squared = varve_dot(body->velocity, body->velocity);
        kinetic += mover->mass * squared / 2;
        gain += mover->mass * ((squared - varve_dot(mover->velocity, mover->velocity)) / 2 -
                               varve_dot(solver->physics->context->gravity, body->shift));
    }
    if (gain + solver->lost / 2 > 1e-9 * kinetic && kinetic > 0) {
        double share = sqrt(varve_max(1 - (gain + solver->lost) / kinetic, 0));
        for (size_t rank = 0; rank < solver->bodies.count; rank++) {
            solver->bodies.items[rank].velocity =
                varve_scale(solver->bodies.items[rank].velocity, share);
        }
    }
}

/* A heavy body that presses a far lighter one into a corner is stopped in its place long before the
 * impulses have caught up. It must not go on gathering speed meanwhile. */
void sliding_release_jams(sliding_solver *solver) {
    for (size_t i = 0; i < solver->contacts.count; i++) {
        const sliding_pair *pair = &solver->contacts.items[i].pair;
        if (pair->b->inverse_mass > 0 &&
            -varve_dot(relative_velocity(pair), pair->normal) > PHYSICS_GENTLE) {
            pair->a->pressing = pair->b->pressing = true;
        }
    }
    for (size_t rank = 0; rank < solver->island_count; rank++) {
        sliding_body *body = &solver->bodies.items[rank];
        varve_vec3 real = varve_scale(body->shift, solver->physics->context->tick_rate);
        bool jammed =
            body->pressing && 4 * varve_dot(real, real) < varve_dot(body->velocity, body->velocity);
        body->mover->jammed = jammed ? body->mover->jammed + 1 : 0;
        body->pressing = false;
        if (body->mover->jammed == JAM_FRAMES) {
            body->velocity = real;
            body->mover->jammed = 0;
        }
    }
}

/* An actor throws its mass against what it walks into, and makes up for the frame's friction. If
 * its last stride ended just short of the body, this is their first impact. */
static void shove(const sliding_solver *solver, sliding_contact *contact) {
    const physics_mover *walker = contact->pair.b->mover;
    sliding_body *body = contact->pair.a;
    varve_vec3 normal = contact->pair.normal;
    varve_vec3 way = varve_normalize(varve_v3(normal.x, 0, normal.z));
    double speed = varve_dot(varve_add(walker->actor->walk, walker->actor->drift), way);
    if (fabs(normal.y) > 0.9 || speed <= 0) {
        return;
    }
    varve_vec3 closing = varve_sub(varve_scale(way, speed), body->start_velocity);
    contact->impact_speed = varve_max(contact->impact_speed, varve_dot(closing, normal));
    speed += body->mover->friction * fabs(solver->physics->context->gravity.y) *
             solver->physics->context->dt;
    double share = walker->mass / (walker->mass + body->mover->mass);
    double lacking = varve_max(speed - varve_dot(body->velocity, way), 0);
    body->velocity = varve_advance(body->velocity, way, lacking * share);
}

static void warm_start(sliding_contact *contact) {
    const sliding_pair *pair = &contact->pair;
    double sign;
    physics_cached_contact *cached =
        physics_find_contact(pair->a->mover, pair->b->mover, contact->other, pair->normal, &sign);
    if (cached != NULL) {
        varve_vec3 impulse = varve_scale(cached->impulse, sign);
        contact->normal_impulse = varve_max(varve_dot(impulse, pair->normal), 0);
        contact->friction_impulse = tangential(impulse, pair->normal);
        apply_impulse(
            pair, varve_advance(contact->friction_impulse, pair->normal, contact->normal_impulse),
            pair->b->inverse_mass);
        cached->impulse = varve_v3(0, 0, 0);
    }
}

/* One Gauss-Seidel step. The impulse that would stop the pair is -v / (1/ma + 1/mb); the sum so far
 * is then clamped to Coulomb's cone, normal >= 0 and |friction| <= mu normal. Returns the square of
 * the change in relative velocity. */
static inline double solve_contact(sliding_contact *contact, double inverse_mass_b) {
    const sliding_pair *pair = &contact->pair;
    double inverse_mass = pair->a->inverse_mass + inverse_mass_b;
    varve_vec3 stopping = varve_scale(relative_velocity(pair), -1 / inverse_mass);
    double normal_impulse =
        varve_max(contact->normal_impulse + varve_dot(stopping, pair->normal), 0);
    varve_vec3 friction_impulse = physics_limit_length(
        varve_add(contact->friction_impulse, tangential(stopping, pair->normal)),
        contact->friction * normal_impulse);
    varve_vec3 impulse = varve_advance(varve_sub(friction_impulse, contact->friction_impulse),
                                       pair->normal, normal_impulse - contact->normal_impulse);
    contact->normal_impulse = normal_impulse;
    contact->friction_impulse = friction_impulse;
    apply_impulse(pair, impulse, inverse_mass_b);
    return varve_dot(impulse, impulse) * inverse_mass * inverse_mass;
}

/* A few passes cannot carry a tall stack, or a heavy body on a light one. So a last pass (shock
 * propagation: Guendelman, Bridson and Fedkiw, 2003) goes up
 * from the ground and lets nothing that is supported yield. Its impulses are not remembered,
 * and the true ones go on converging in later frames. */
static void propagate_shock(sliding_solver *solver) {
    varve_vec3 up = varve_normalize(varve_scale(solver->physics->context->gravity, -1));
    for (size_t rank = 0; rank < solver->island_count; rank++) {
        sliding_body *body = &solver->bodies.items[rank];
        for (uint32_t i = body->first_contact; i != PHYSICS_NONE;
             i = solver->contacts.items[i].next) {
            sliding_contact contact = solver->contacts.items[i];
            const sliding_body *below = contact.pair.b;
            bool bears = varve_dot(contact.pair.normal, up) > 0.5;
            if (below->inverse_mass == 0 || (bears && below->supported)) {
                solve_contact(&contact, 0);
                body->supported |= bears;
            }
        }
    }
}

void sliding_solve_velocities(sliding_solver *solver) {
    const varve_context *context = solver->physics->context;
    sliding_contact *contacts = solver->contacts.items;
    for (size_t rank = 0; rank < solver->island_count; rank++) {
        sliding_body *body = &solver->bodies.items[rank];
        body->start_velocity = body->velocity;
        body->velocity = varve_advance(body->velocity, context->gravity, context->dt);
    }
    for (size_t i = 0; i < solver->contacts.count; i++) {
        if (contacts[i].pair.b->mover->actor != NULL) {
            shove(solver, &contacts[i]);
        }
    }
    for (size_t i = 0; i < solver->contacts.count; i++) {
        warm_start(sliding_contact_in_turn(solver, i));
    }
    for (int pass = 0; pass < SOLVER_PASSES; pass++) {
        double largest = 0;
        for (size_t i = 0; i < solver->contacts.count; i++) {
            largest =
                varve_max(largest, solve_contact(&contacts[i], contacts[i].pair.b->inverse_mass));
        }
        if (largest < SETTLED * SETTLED) {
            break;
        }
    }
    propagate_shock(solver);
}
