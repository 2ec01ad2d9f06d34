/* A rigid body's derived values, and what can be done to one outside a step. */
#include "physics/rigid/body.h"

#include "physics/physics.h"

/* Contacts are found this far ahead, or a quarter of a small body's radius. */
#define SPECULATIVE_DISTANCE 0.02

varve_status rigid_derive_body(physics_state *physics, physics_mover *mover) {
    rigid_body *body = mover->rigid;
    const physics_body_def *def = &mover->body->def;
    if (body->collider == NULL) {
        body->collider = rigid_take_collider(&physics->colliders, physics->context->memory, def);
    }
    const rigid_collider *collider = body->collider;
    if (collider == NULL) {
        return VARVE_NO_MEMORY;
    }
    if (!physics_is_plain(def)) {
        varve_bounds box = bounds_shift(collider->box, collider->centre);
        mover->shape = (varve_convex){.kind = VARVE_BOX,
                                      .half = varve_highest(box.high, varve_scale(box.low, -1))};
    }
    body->spins = def->spin;
    body->rolling = def->rolling_friction * collider->thickest->inner_radius;
    mover->slop = varve_min(collider->thickest->inner_radius / 500, 1e-4);
    mover->margin = varve_min(collider->outer_radius / 4, SPECULATIVE_DISTANCE);
    return VARVE_OK;
}

void rigid_free_body(physics_state *physics, rigid_body *body) {
    rigid_release_collider(&physics->colliders, body->collider);
    varve_list_free(&body->manifolds);
    varve_list_free(&body->joints);
    varve_free(body);
}

void rigid_place(physics_mover *mover) {
    rigid_body *body = mover->rigid;
    const rigid_collider *collider = body->collider;
    mover->shape.axes = quaternion_axes(body->orientation);
    body->centre =
        varve_add(mover->shape.centre, varve_rotate(&mover->shape.axes, collider->centre));
    body->degrees = matrix_degrees(&mover->shape.axes);
    varve_vec3 up = mover->shape.axes.y;
    body->tilt = varve_atan2(sqrt(up.x * up.x + up.z * up.z), up.y) * (180 / VARVE_PI);
    rigid_pose pose = rigid_pose_of(mover);
    mover->box = bounds_empty();
    for (uint32_t i = 0; i < collider->piece_count; i++) {
        const rigid_piece *piece = &collider->pieces[i];
        rigid_pose placed = rigid_piece_pose(&pose, piece);
        bool by_box = piece->is_box ? piece->centred : piece->shape.hull && collider->tree;
        mover->box =
            varve_bounds_union(mover->box, by_box ? rigid_place_box(&pose, piece->box)
                                                  : rigid_convex_bounds(&piece->shape, &placed));
    }
}

void rigid_refit(const varve_context *context, physics_mover *mover) {
    rigid_body *body = mover->rigid;
    const rigid_collider *collider = body->collider;
    double turn = varve_length(body->angular_velocity) * context->dt * collider->turn_radius;
    double fall = varve_length(context->gravity) * context->dt * context->dt;
    body->lookout = mover->margin + varve_min(turn, collider->turn_reach) + 0.6 * fall;
    mover->reach = varve_bounds_grow(
        physics_swept(mover->box, varve_scale(mover->velocity, context->dt)), body->lookout);

    varve_vec3 spin = varve_unrotate(&mover->shape.axes, body->angular_velocity);
    double twice_kinetic = varve_dot(mover->velocity, mover->velocity) +
                           varve_dot(spin, varve_rotate(&collider->inertia, spin));
    body->energy = mover->mass * (twice_kinetic / 2 - varve_dot(context->gravity, body->centre));
}

void rigid_stop(physics_mover *mover) {
    rigid_body *body = mover->rigid;
    body->angular_velocity = body->rest_turn = varve_v3(0, 0, 0);
    body->sway = body->dwell = (rigid_stay){0};
    body->impact = (varve_impact){0};
    for (size_t i = 0; i < body->manifolds.count; i++) {
        body->manifolds.items[i].drift.shift[0] = RIGID_STALE;
    }
}

varve_axes rigid_inverse_inertia(const physics_mover *mover) {
    const rigid_collider *collider = mover->rigid->collider;
    varve_axes own =
        matrix_scale(&collider->inverse_inertia, mover->rigid->spins ? 1 / mover->mass : 0);
    return collider->isotropic ? own : matrix_turn_tensor(&mover->shape.axes, &own);
}

void rigid_apply_impulse(physics_mover *mover, varve_vec3 impulse, varve_vec3 point) {
    rigid_body *body = mover->rigid;
    varve_axes inverse = rigid_inverse_inertia(mover);
    varve_vec3 moment = varve_cross(varve_sub(point, body->centre), impulse);
    mover->velocity = physics_limit_speed(varve_advance(mover->velocity, impulse, 1 / mover->mass));
    body->angular_velocity = physics_limit_length(
        varve_add(body->angular_velocity, varve_rotate(&inverse, moment)), RIGID_TOP_SPIN);
}

varve_vec3 rigid_velocity_at(const physics_mover *mover, varve_vec3 point) {
    const rigid_body *body = mover->rigid;
    return varve_add(mover->velocity,
                     varve_cross(body->angular_velocity, varve_sub(point, body->centre)));
}

varve_convex rigid_core(const physics_mover *mover) {
    const rigid_piece *piece = mover->rigid->collider->thickest;
    rigid_pose pose = rigid_pose_of(mover);
    return (varve_convex){.kind = VARVE_SPHERE,
                          .centre = rigid_to_outer(&pose, piece->centre),
                          .radius = piece->inner_radius,
                          .axes = MATRIX_IDENTITY};
}
