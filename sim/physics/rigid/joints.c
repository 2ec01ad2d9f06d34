/* The joints' way into a frame and out of it. */
#include "physics/rigid/joints.h"

/* A link is lent inertia once h^2 k is this share of its own, and then up to so many times h^2 k:
 * k is from the last frame, and a chain that snaps taut bears many times more in the next. */
#define SAFE_STRAIN 0.125
#define LENT_INERTIA 8.0

void rigid_place_joint(const rigid_solver *solver, rigid_active_joint *active) {
    const rigid_joint *joint = active->joint;
    varve_vec3 centres[2];
    for (int side = 0; side < 2; side++) {
        varve_id id = side == 0 ? joint->def.body : joint->def.other;
        const physics_mover *mover = id != 0 ? physics_find(solver->physics, id) : NULL;
        const rigid_joint_side *own = &joint->sides[side];
        varve_axes axes = mover != NULL ? mover->shape.axes : MATRIX_IDENTITY;
        centres[side] = mover != NULL ? mover->rigid->centre : own->anchor;
        active->bodies[side] =
            mover != NULL && mover->rank != PHYSICS_NONE ? mover->rank : rigid_fixed_body(solver);
        active->anchors[side] = varve_rotate(
            &axes,
            varve_sub(own->anchor, mover != NULL ? mover->rigid->collider->centre : own->anchor));
        active->axes[side] = varve_rotate(&axes, own->axis);
        active->marks[side] = varve_rotate(&axes, own->mark);
    }
    active->apart = varve_sub(centres[0], centres[1]);
}

/* Adds to a body's inertia about every axis, and keeps its angular momentum, so that it can only
 * lose energy: both its inverse inertia and its spin are multiplied by (1 + added I^-1)^-1. */
static void add_inertia(rigid_solver_body *body, double added) {
    varve_vec3 x = {body->xx, body->xy, body->xz}, y = {body->xy, body->yy, body->yz},
               z = {body->xz, body->yz, body->zz};
    varve_vec3 u = varve_advance(varve_v3(1, 0, 0), x, added),
               v = varve_advance(varve_v3(0, 1, 0), y, added),
               w = varve_advance(varve_v3(0, 0, 1), z, added);
    varve_axes adjugate = {varve_cross(v, w), varve_cross(w, u), varve_cross(u, v)};
    varve_axes factor = matrix_scale(&adjugate, 1 / varve_dot(u, adjugate.x));
    body->xx = (float)varve_dot(factor.x, x);
    body->xy = (float)varve_dot(factor.x, y);
    body->xz = (float)varve_dot(factor.x, z);
    body->yy = (float)varve_dot(factor.y, y);
    body->yz = (float)varve_dot(factor.y, z);
    body->zz = (float)varve_dot(factor.z, z);
    rigid_narrow(body->velocity.angular,
                 varve_unrotate(&factor, rigid_widen(body->velocity.angular)));
    body->base = body->velocity;
}

/* A force F on an arm r turns a body back into line like a spring of stiffness k = F r: the
 * geometric stiffness (Tournier and others, "Stable Constrained Dynamics", 2015). Substeps of h
 * follow that spring only while the inertia is above about h^2 k, so a link that has less is lent
 * the rest (Andrews, Teichmann and Kry, "Geometric Stiffness for Real-time Constrained Multibody
 * Dynamics", 2017). A body on one joint bears only itself, and needs none. */
void rigid_steady_links(rigid_solver *solver) {
    for (size_t rank = 0; rank < solver->stepped.count && solver->joints.count > 0; rank++) {
        const physics_mover *mover = solver->stepped.items[rank].mover;
        const rigid_body *link = mover->rigid;
        if (link->joints.count < 2 || !link->spins) {
            continue;
        }
        rigid_solver_body *body = &solver->bodies.items[rank];
        double trace = (double)body->xx + body->yy + body->zz;
        double stiffness = 0, strain = 0; /* h^2 k, and that over the inertia across the arms */
        for (size_t i = 0; i < link->joints.count; i++) {
            const rigid_joint *joint = &solver->physics->joints.list.items[link->joints.items[i]];
            varve_vec3 anchor = joint->sides[joint->def.body != mover->id].anchor;
            varve_vec3 arm =
                varve_rotate(&mover->shape.axes, varve_sub(anchor, link->collider->centre));
            varve_vec3 along = varve_normalize(arm);
            double own = solver->h * varve_length(joint->impulse) * varve_length(arm);
            stiffness += own;
            strain += own * (trace - varve_dot(along, rigid_spin_from(body, along))) / 2;
        }
        if (strain > SAFE_STRAIN) {
            add_inertia(body, LENT_INERTIA * stiffness * (1 - SAFE_STRAIN / strain));
        }
    }
}

void rigid_join_by_joints(rigid_solver *solver) {
    uint32_t fixed = rigid_fixed_body(solver);
    for (size_t i = 0; i < solver->joints.count; i++) {
        const uint32_t *bodies = solver->joints.items[i].bodies;
        for (int side = 0; side < 2; side++) {
            if (bodies[side] < fixed) {
                solver->stepped.items[bodies[side]].supported = true;
            }
        }
        if (bodies[0] < fixed && bodies[1] < fixed) {
            physics_join_sleep_groups(solver->physics, bodies[0], bodies[1]);
        }
    }
}

varve_status rigid_finish_joints(rigid_solver *solver) {
    physics_state *physics = solver->physics;
    varve_context *context = physics->context;
    solver->broken.count = 0;
    for (size_t i = 0; i < solver->joints.count; i++) {
        rigid_active_joint *active = &solver->joints.items[i];
        const rigid_joint_def *def = &active->joint->def;
        double force = varve_length(active->impulse) * context->tick_rate;
        rigid_place_joint(solver, active);
        varve_set_metric(context, def->id, PHYSICS_FORCE_METRIC, force);
        if (def->kind == RIGID_HINGE) {
            double middle =
                rigid_has_limits(def) ? (def->limits.x + def->limits.y) * (VARVE_PI / 360) : 0;
            varve_set_metric(context, def->id, PHYSICS_ANGLE_METRIC,
                             rigid_hinge_angle(active->axes[1], active->marks, middle) *
                                 (180 / VARVE_PI));
        }
        if (def->break_force >= 0 && force > def->break_force) {
            varve_physics_break row = {
                varve_add(physics_find(physics, def->body)->rigid->centre, active->anchors[0]),
                force};
            varve_emit(context, PHYSICS_BROKE_EVENT, def->id, &row);
            if (!VARVE_PUSH(context->memory, &solver->broken, def->id)) {
                return VARVE_NO_MEMORY;
            }
        }
    }
    for (size_t i = 0; i < solver->broken.count; i++) {
        rigid_remove_joint(physics, solver->broken.items[i]);
    }
    return VARVE_OK;
}
