/* The equations of each kind of joint. Unlike a contact's, its arms turn with every substep. */
#include "physics/rigid/joints.h"

double rigid_hinge_angle(varve_vec3 axis, const varve_vec3 marks[2], double about) {
    double angle = varve_atan2(varve_dot(varve_cross(marks[1], marks[0]), axis),
                               varve_dot(marks[0], marks[1]));
    return angle - 2 * VARVE_PI * rint((angle - about) / (2 * VARVE_PI));
}

/* linear . (va - vb) + angular_a . wa - angular_b . wb */
static void add_row(rigid_active_joint *active, varve_vec3 linear, varve_vec3 angular_a,
                    varve_vec3 angular_b, double error, double impulse) {
    rigid_joint_row *row = &active->rows[active->row_count++];
    for (int axis = 0; axis < 3; axis++) {
        row->jacobian[0][axis] = varve_component(linear, axis);
        row->jacobian[0][3 + axis] = varve_component(angular_a, axis);
        row->jacobian[1][axis] = -varve_component(linear, axis);
        row->jacobian[1][3 + axis] = -varve_component(angular_b, axis);
    }
    row->error = error;
    row->impulse = impulse;
}

static void add_linear_row(rigid_active_joint *active, varve_vec3 way, const varve_vec3 arms[2],
                           double error, double impulse) {
    add_row(active, way, varve_cross(arms[0], way), varve_cross(arms[1], way), error, impulse);
}

static void add_angular_row(rigid_active_joint *active, varve_vec3 way, double error,
                            double impulse) {
    add_row(active, varve_v3(0, 0, 0), way, way, error, impulse);
}

/* `turning` is how far one side is about to turn on the other, in a substep. */
static void add_hinge_rows(rigid_active_joint *active, const quaternion turns[2],
                           varve_vec3 turning) {
    const rigid_joint *joint = active->joint;
    varve_vec3 axis = quaternion_rotate(turns[1], active->axes[1]);
    varve_vec3 marks[] = {quaternion_rotate(turns[0], active->marks[0]),
                          quaternion_rotate(turns[1], active->marks[1])};
    varve_vec3 askew = varve_cross(axis, quaternion_rotate(turns[0], active->axes[0]));
    varve_vec3 across[] = {marks[1], varve_cross(axis, marks[1])};
    for (int i = 0; i < 2; i++) {
        add_angular_row(active, across[i], varve_dot(askew, across[i]),
                        varve_dot(joint->moment, across[i]));
    }
    if (rigid_has_limits(&joint->def)) {
        double low = joint->def.limits.x * (VARVE_PI / 180),
               high = joint->def.limits.y * (VARVE_PI / 180);
        double angle = rigid_hinge_angle(axis, marks, (low + high) / 2);
        /* The limit that it would be nearer to after this substep. */
        double sign = angle + varve_dot(axis, turning) < (low + high) / 2 ? 1 : -1;
        add_angular_row(active, varve_scale(axis, sign), sign > 0 ? angle - low : high - angle,
                        varve_max(joint->limit_impulse * sign, 0));
        active->limit_sign = sign;
    }
}

void rigid_find_rows(const rigid_solver *solver, rigid_active_joint *active) {
    const rigid_joint *joint = active->joint;
    const rigid_solver_body *a = &solver->bodies.items[active->bodies[0]],
                            *b = &solver->bodies.items[active->bodies[1]];
    active->row_count = 0;
    active->limit_sign = 0;
    quaternion turns[] = {quaternion_exp(rigid_widen(a->moved.angular)),
                          quaternion_exp(rigid_widen(b->moved.angular))};
    varve_vec3 arms[] = {quaternion_rotate(turns[0], active->anchors[0]),
                         quaternion_rotate(turns[1], active->anchors[1])};
    varve_vec3 gap =
        varve_add(varve_add(active->apart, varve_sub(arms[0], arms[1])),
                  varve_sub(rigid_widen(a->moved.linear), rigid_widen(b->moved.linear)));
    if (joint->def.kind == RIGID_ROPE) {
        add_linear_row(active, varve_scale(varve_normalize(gap), -1), arms,
                       joint->def.length - varve_length(gap), varve_max(joint->limit_impulse, 0));
        active->limit_sign = 1;
        return;
    }
    for (int axis = 0; axis < 3; axis++) {
        add_linear_row(active, varve_v3(axis == 0, axis == 1, axis == 2), arms,
                       varve_component(gap, axis), varve_component(joint->impulse, axis));
    }
    if (joint->def.kind == RIGID_HINGE) {
        varve_vec3 spin =
            varve_sub(rigid_widen(a->velocity.angular), rigid_widen(b->velocity.angular));
        add_hinge_rows(active, turns, varve_scale(spin, solver->h));
    }
}

void rigid_keep_impulses(const rigid_active_joint *active) {
    rigid_joint *joint = active->joint;
    int equalities = active->row_count - (active->limit_sign != 0);
    joint->impulse = joint->moment = varve_v3(0, 0, 0);
    for (int i = 0; i < active->row_count; i++) {
        const double *on_body = active->rows[i].jacobian[0];
        double impulse = active->rows[i].impulse;
        joint->impulse =
            varve_advance(joint->impulse, varve_v3(on_body[0], on_body[1], on_body[2]), impulse);
        if (i >= 3 && i < equalities) {
            joint->moment =
                varve_advance(joint->moment, varve_v3(on_body[3], on_body[4], on_body[5]), impulse);
        }
    }
    joint->limit_impulse = active->limit_sign * active->rows[active->row_count - 1].impulse + 0.0;
}
