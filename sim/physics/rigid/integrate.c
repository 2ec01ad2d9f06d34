/* A body's way into the substeps and out of them, and its flight when nothing touched it. */
#include "physics/rigid/solver.h"

/* Tumbling is followed in steps of at most so many radians, and a body that would need more of them
 * is slowed. */
#define TUMBLE_STEP 0.25
enum { MOST_TUMBLE_STEPS = 64, MIDPOINT_PASSES = 12 };

rigid_profile rigid_profile_of(const physics_mover *mover) {
    rigid_profile profile = {mover->id, mover->margin, mover->rigid,
                             .restitution = (float)mover->restitution};
    if (mover->rigid != NULL) {
        profile.friction = (float)mover->friction;
        profile.rolling = (float)mover->rigid->rolling;
        profile.turn_radius = mover->rigid->collider->turn_radius;
        profile.displaced = mover->rigid->displaced;
    }
    return profile;
}

void rigid_load_body(rigid_solver *solver, size_t rank) {
    physics_mover *mover = physics_island_body(solver->physics, rank);
    mover->rank = (uint32_t)rank;
    solver->ranks.items[solver->physics->island.items[rank]] = mover->rank;
    rigid_stepped *stepped = &solver->stepped.items[rank];
    stepped->mover = mover;
    stepped->body = mover->rigid;
    stepped->slop = mover->slop;
    stepped->flight = varve_scale(mover->velocity, solver->physics->context->dt);
    stepped->depth = 0;
    stepped->supported = stepped->carried = false;
    solver->profiles.items[rank] = rigid_profile_of(mover);
    rigid_narrow(solver->profiles.items[rank].flight, stepped->flight);
    solver->burdens.items[rank] = rigid_burden_of(mover);

    varve_axes inverse = rigid_inverse_inertia(mover);
    rigid_solver_body *body = &solver->bodies.items[rank];
    *body = (rigid_solver_body){.inverse_mass = (float)(1 / mover->mass),
                                .xx = (float)inverse.x.x,
                                .yy = (float)inverse.y.y,
                                .zz = (float)inverse.z.z,
                                .xy = (float)inverse.x.y,
                                .xz = (float)inverse.x.z,
                                .yz = (float)inverse.y.z};
    rigid_narrow(body->velocity.linear, mover->velocity);
    rigid_narrow(body->velocity.angular, mover->rigid->angular_velocity);
    body->base = body->velocity;
}

/* One step of Euler's equations, I w' = I w x w, by the implicit midpoint rule. It keeps the
 * energy, and the Cayley map of the mean spin is the turn that keeps the angular momentum (Simo and
 * Wong, 1991). The step is stretched by tan(x) / x, which makes that turn's angle right. */
static quaternion tumble_once(const rigid_collider *collider, varve_vec3 *spin, double h) {
    double x2 = varve_dot(*spin, *spin) * h * h / 4;
    double half = h / 2 * (1 + x2 * (1.0 / 3 + x2 * (2.0 / 15)));
    varve_vec3 mean = *spin;
    for (int pass = 0; pass < MIDPOINT_PASSES; pass++) {
        varve_vec3 torque = varve_cross(varve_rotate(&collider->inertia, mean), mean);
        varve_vec3 next =
            varve_advance(*spin, varve_rotate(&collider->inverse_inertia, torque), half);
        varve_vec3 change = varve_sub(next, mean);
        mean = next;
        if (varve_dot(change, change) <= 1e-20 * varve_dot(mean, mean)) {
            break;
        }
    }
    *spin = varve_sub(varve_scale(mean, 2), *spin);
    return quaternion_normalize((quaternion){varve_scale(mean, half), 1});
}

/* Advances a spin about a body's own axes, with no torque. Returns the turn, in the same frame. */
static quaternion tumble(const rigid_collider *collider, varve_vec3 *spin, double dt) {
    *spin = physics_limit_length(*spin, MOST_TUMBLE_STEPS * TUMBLE_STEP / dt);
    int steps = 1 + (int)(varve_length(*spin) * dt / TUMBLE_STEP);
    quaternion turn = tumble_once(collider, spin, dt / steps);
    for (int i = 1; i < steps; i++) {
        turn = quaternion_mul(turn, tumble_once(collider, spin, dt / steps));
    }
    return turn;
}

/* Adding zero takes the sign from a zero, on which kernels may differ. */
static varve_vec3 result_of(const float v[3]) {
    return varve_add(rigid_widen(v), varve_v3(0, 0, 0));
}

/* A body that nothing touched flies its exact parabola, in doubles. */
void rigid_end_motion(rigid_solver *solver, size_t rank) {
    const varve_context *context = solver->physics->context;
    const rigid_solver_body *solved = &solver->bodies.items[rank];
    rigid_stepped *stepped = &solver->stepped.items[rank];
    physics_mover *mover = stepped->mover;
    rigid_body *body = mover->rigid;
    const float *now = solved->velocity.linear, *base = solved->base.linear;
    bool flies =
        solved->touched == 0 && now[0] == base[0] && now[1] == base[1] && now[2] == base[2];
    if (flies) {
        stepped->shift = varve_scale(
            varve_advance(mover->velocity, context->gravity, context->dt / 2), context->dt);
        stepped->turn = varve_scale(body->angular_velocity, context->dt);
        mover->velocity = varve_advance(mover->velocity, context->gravity, context->dt);
    } else {
        stepped->shift = result_of(solved->moved.linear);
        stepped->turn = result_of(solved->moved.angular);
        mover->velocity = result_of(solved->velocity.linear);
        body->angular_velocity =
            physics_limit_length(result_of(solved->velocity.angular), RIGID_TOP_SPIN);
    }
    assert(isfinite(varve_length(stepped->shift) + varve_length(stepped->turn) +
                    varve_length(mover->velocity)));
    stepped->orientation = quaternion_mul(quaternion_exp(stepped->turn), body->orientation);
    if (!body->collider->isotropic) {
        stepped->own_spin = varve_unrotate(&mover->shape.axes, body->angular_velocity);
        quaternion turn = tumble(body->collider, &stepped->own_spin, context->dt);
        stepped->orientation =
            flies ? quaternion_mul(body->orientation, turn) : stepped->orientation;
    }
    stepped->orientation = quaternion_normalize(stepped->orientation);
}
