/* Tells sleep which rigid bodies rest on each other and how much each has moved, and damps those
 * that would rock for ever. */
#include "containers/union_find.h"
#include "physics/rigid/joints.h"

/* A heavy body on light ones may sway on their soft contacts for ever. It is as good as still once
 * it has stayed within this distance for this time: the same mean speed as for any other. */
#define SWAY_DISTANCE 8e-3
#define SWAY_TIME 2.0

/* Bodies that are caught in each other tremble whatever the damping. So after this many seconds of
 * dwelling the distance grows with the time, up to so many times. */
#define PATIENCE 4.0
#define WIDEST_SWAY 4.0

/* Damping sets in after this many seconds of dwelling. Its rate, in 1/s, then grows each second,
 * up to a limit: more would turn a slow swing into a creep that takes minutes. */
#define DAMPING_DELAY 1.0
#define DAMPING_GROWTH 4.0
#define MOST_DAMPING 8.0

/* How far a shift and a turn can take a point of a body. */
static double extent_of(const rigid_body *body, varve_vec3 shift, varve_vec3 turn) {
    return varve_length(shift) + varve_length(turn) * body->collider->outer_radius;
}

static void time_stay(const rigid_stepped *stepped, double dt, double limit, rigid_stay *stay) {
    stay->shift = varve_add(stay->shift, stepped->shift);
    stay->turn = varve_add(stay->turn, stepped->turn);
    stay->time += dt;
    if (!stepped->supported || stepped->carried ||
        extent_of(stepped->mover->rigid, stay->shift, stay->turn) > limit) {
        *stay = (rigid_stay){0};
    }
}

static bool only_sways(const varve_context *context, const rigid_stepped *stepped) {
    rigid_body *body = stepped->mover->rigid;
    double limit = varve_min(varve_min(SWAY_DISTANCE, stepped->mover->margin),
                             varve_length(context->gravity) * SWAY_TIME * SWAY_TIME / 1000);
    bool slow = body->sway.time > SWAY_TIME / 8;
    time_stay(stepped, context->dt,
              limit * varve_clamp(body->dwell.time / PATIENCE, 1, WIDEST_SWAY), &body->sway);
    /* So slow a move is no stroke of a rocking, and damping would draw it out for ever. It counts
     * as a move away from here. */
    if (slow && body->sway.time == 0) {
        body->dwell = (rigid_stay){.time = body->dwell.time};
    }
    return body->sway.time >= SWAY_TIME;
}

/* Nothing takes energy from a body that rocks on a corner or two, and arms that lag by a frame give
 * it some. So one that dwells near a place without coming to rest is slowed while it moves back
 * towards that place, or has a velocity that its contacts keep it from using. What topples, slides
 * or rolls moves away, and is left alone. */
static void damp_rocking(const varve_context *context, const rigid_stepped *stepped, double moved) {
    physics_mover *mover = stepped->mover;
    rigid_body *body = mover->rigid;
    double radius = body->collider->outer_radius;
    time_stay(stepped, mover->rest_time < PHYSICS_STILL_TIME ? context->dt : 0, radius,
              &body->dwell);
    double rate = varve_min(DAMPING_GROWTH * (body->dwell.time - DAMPING_DELAY), MOST_DAMPING);
    if (rate <= 0) {
        return;
    }
    double onward = varve_dot(mover->velocity, body->dwell.shift) +
                    varve_dot(body->angular_velocity, body->dwell.turn) * radius * radius;
    if (onward < 0 ||
        extent_of(body, mover->velocity, body->angular_velocity) * context->dt > 2 * moved) {
        double kept = 1 / (1 + rate * context->dt);
        mover->velocity = varve_scale(mover->velocity, kept);
        body->angular_velocity = varve_scale(body->angular_velocity, kept);
    }
}

static void join_by_contacts(rigid_solver *solver) {
    rigid_stepped *stepped = solver->stepped.items;
    uint32_t fixed = rigid_fixed_body(solver);
    for (size_t chunk = 0; chunk < solver->chunk_count; chunk++) {
        const rigid_contact *contact = solver->chunks.items[chunk].contacts.items;
        for (size_t left = solver->chunks.items[chunk].contacts.count; left > 0;
             left--, contact++) {
            stepped[contact->a].supported = true;
            stepped[contact->a].carried |= contact->b > fixed;
            solver->physics->sleep.grounded.items[contact->a] |=
                contact->b == fixed && contact->load > 0;
            if (contact->b < fixed) {
                stepped[contact->b].supported = true;
                physics_join_sleep_groups(solver->physics, contact->a, contact->b);
            }
        }
    }
}

/* Finds what lies in a heap on something fixed. Joints do not count, so a swing swings on. */
static void find_grounded(physics_sleep_groups *groups, uint32_t count) {
    bool *grounded = groups->grounded.items;
    for (uint32_t rank = 0; rank < count; rank++) {
        grounded[union_find_root(groups->parents.items, rank)] |= grounded[rank];
    }
    for (uint32_t rank = 0; rank < count; rank++) {
        grounded[rank] = grounded[union_find_root(groups->parents.items, rank)];
    }
}

void rigid_time_rest(physics_state *physics, const rigid_stepped *stepped, uint32_t rank) {
    rigid_body *body = stepped->mover->rigid;
    double moved = extent_of(body, stepped->shift, stepped->turn);
    if (physics->sleep.grounded.items[rank]) {
        damp_rocking(physics->context, stepped, moved);
    } else {
        body->dwell = (rigid_stay){0};
    }
    if (!only_sways(physics->context, stepped) &&
        !physics_time_rest(physics, rank, stepped->supported && !stepped->carried, moved,
                           varve_length(body->rest_turn) * body->collider->outer_radius)) {
        body->rest_turn = varve_v3(0, 0, 0);
    }
}

void rigid_group_bodies(rigid_solver *solver) {
    physics_state *physics = solver->physics;
    physics_begin_sleep_groups(physics);
    join_by_contacts(solver);
    find_grounded(&physics->sleep, rigid_fixed_body(solver));
    rigid_join_by_joints(solver);
}
