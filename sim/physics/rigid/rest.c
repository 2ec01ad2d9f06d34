/* Tells sleep which rigid bodies rest on each other, and how much each has moved. */
#include "physics/rigid/joints.h"

/* A heavy body on light ones may sway on their soft contacts for ever. It is as good as still once
 * it has stayed within this distance for this time: the same mean speed as for any other. */
#define SWAY_DISTANCE 8e-3
#define SWAY_TIME 2.0

static bool only_sways(const varve_context *context, const rigid_stepped *stepped) {
    rigid_body *body = stepped->mover->rigid;
    body->sway_shift = varve_add(body->sway_shift, stepped->shift);
    body->sway_turn = varve_add(body->sway_turn, stepped->turn);
    body->sway_time += context->dt;
    double limit = varve_min(varve_min(SWAY_DISTANCE, stepped->mover->margin),
                             varve_length(context->gravity) * SWAY_TIME * SWAY_TIME / 1000);
    if (!stepped->supported || stepped->carried ||
        varve_length(body->sway_shift) +
                varve_length(body->sway_turn) * body->collider->outer_radius >
            limit) {
        body->sway_shift = body->sway_turn = varve_v3(0, 0, 0);
        body->sway_time = 0;
    }
    return body->sway_time >= SWAY_TIME;
}

void rigid_update_sleep(rigid_solver *solver) {
    physics_state *physics = solver->physics;
    rigid_stepped *stepped = solver->stepped.items;
    uint32_t fixed = rigid_fixed_body(solver);
    physics_begin_sleep_groups(physics);
    rigid_join_by_joints(solver);
    for (size_t chunk = 0; chunk < solver->chunk_count; chunk++) {
        const rigid_contact *contact = solver->chunks.items[chunk].contacts.items;
        for (size_t left = solver->chunks.items[chunk].contacts.count; left > 0;
             left--, contact++) {
            stepped[contact->a].supported = true;
            stepped[contact->a].carried |= contact->b > fixed;
            if (contact->b < fixed) {
                stepped[contact->b].supported = true;
                physics_join_sleep_groups(physics, contact->a, contact->b);
            }
        }
    }
    for (uint32_t rank = 0; rank < fixed; rank++) {
        rigid_fetch_ahead(solver, rank);
        if (only_sways(physics->context, &stepped[rank])) {
            continue;
        }
        rigid_body *body = stepped[rank].mover->rigid;
        double turned = varve_length(body->rest_turn) * body->collider->outer_radius;
        double moved = varve_length(stepped[rank].shift) +
                       varve_length(stepped[rank].turn) * body->collider->outer_radius;
        if (!physics_time_rest(physics, rank, stepped[rank].supported && !stepped[rank].carried,
                               moved, turned)) {
            body->rest_turn = varve_v3(0, 0, 0);
        }
    }
    physics_sleep_still_groups(physics);
}
