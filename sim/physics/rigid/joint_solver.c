/* Solves each joint's rows together, as one small linear system, so that a light door on a hinge is
 * held as stiffly as a heavy one. Unlike a contact's, a joint's arms turn with every substep. */
#include "physics/rigid/joints.h"

/* A joint that is pulled apart closes no faster than this, in m/s or radians a second. */
#define CLOSING_SPEED 10.0

/* One equation: linear . (va - vb) + angular[0] . wa - angular[1] . wb undoes `error`. */
typedef struct row {
    varve_vec3 linear, angular[2];
    double error;
    double impulse; /* so far in this substep */
} row;

typedef struct equations {
    row rows[RIGID_JOINT_ROWS];
    int count;
    double limit_sign; /* not 0 if the last row only pushes; -1 for a hinge's upper limit */
    rigid_solver_body *a, *b;
} equations;

double rigid_hinge_angle(varve_vec3 axis, const varve_vec3 marks[2], double about) {
    double angle = varve_atan2(varve_dot(varve_cross(marks[1], marks[0]), axis),
                               varve_dot(marks[0], marks[1]));
    return angle - 2 * VARVE_PI * rint((angle - about) / (2 * VARVE_PI));
}

static row linear_row(varve_vec3 way, const varve_vec3 arms[2], double error, double impulse) {
    return (row){way, {varve_cross(arms[0], way), varve_cross(arms[1], way)}, error, impulse};
}

static void add_hinge_rows(equations *e, double h, const rigid_active_joint *active,
                           const quaternion turns[2]) {
    const rigid_joint *joint = active->joint;
    varve_vec3 axis = quaternion_rotate(turns[1], active->axes[1]);
    varve_vec3 marks[] = {quaternion_rotate(turns[0], active->marks[0]),
                          quaternion_rotate(turns[1], active->marks[1])};
    varve_vec3 askew = varve_cross(axis, quaternion_rotate(turns[0], active->axes[0]));
    varve_vec3 across[] = {marks[1], varve_cross(axis, marks[1])};
    for (int i = 0; i < 2; i++) {
        e->rows[e->count++] = (row){.angular = {across[i], across[i]},
                                    .error = varve_dot(askew, across[i]),
                                    .impulse = varve_dot(joint->moment, across[i])};
    }
    if (rigid_has_limits(&joint->def)) {
        double low = joint->def.limits.x * (VARVE_PI / 180),
               high = joint->def.limits.y * (VARVE_PI / 180);
        double angle = rigid_hinge_angle(axis, marks, (low + high) / 2);
        /* The limit that it would be nearer to after this substep. */
        double spin = varve_dot(axis, varve_sub(rigid_widen(e->a->velocity.angular),
                                                rigid_widen(e->b->velocity.angular)));
        e->limit_sign = angle + spin * h < (low + high) / 2 ? 1 : -1;
        varve_vec3 way = varve_scale(axis, e->limit_sign);
        e->rows[e->count++] = (row){.angular = {way, way},
                                    .error = e->limit_sign > 0 ? angle - low : high - angle,
                                    .impulse = varve_max(joint->limit_impulse * e->limit_sign, 0)};
    }
}

static void set_up(const rigid_solver *solver, const rigid_active_joint *active, equations *e) {
    const rigid_joint *joint = active->joint;
    e->a = &solver->bodies.items[active->bodies[0]];
    e->b = &solver->bodies.items[active->bodies[1]];
    e->count = 0;
    e->limit_sign = 0;
    quaternion turns[] = {quaternion_exp(rigid_widen(e->a->moved.angular)),
                          quaternion_exp(rigid_widen(e->b->moved.angular))};
    varve_vec3 arms[] = {quaternion_rotate(turns[0], active->anchors[0]),
                         quaternion_rotate(turns[1], active->anchors[1])};
    varve_vec3 gap =
        varve_add(varve_add(active->apart, varve_sub(arms[0], arms[1])),
                  varve_sub(rigid_widen(e->a->moved.linear), rigid_widen(e->b->moved.linear)));
    if (joint->def.kind == RIGID_ROPE) {
        e->rows[e->count++] =
            linear_row(varve_scale(varve_normalize(gap), -1), arms,
                       joint->def.length - varve_length(gap), varve_max(joint->limit_impulse, 0));
        e->limit_sign = 1;
        return;
    }
    for (int axis = 0; axis < 3; axis++) {
        e->rows[e->count++] =
            linear_row(varve_v3(axis == 0, axis == 1, axis == 2), arms, varve_component(gap, axis),
                       varve_component(joint->impulse, axis));
    }
    if (joint->def.kind == RIGID_HINGE) {
        add_hinge_rows(e, solver->h, active, turns);
    }
}

/* How many times the top speed or spin an impulse would give a body. */
static double excess(const rigid_solver_body *body, varve_vec3 linear, varve_vec3 angular) {
    return varve_max(varve_length(linear) * body->inverse_mass / PHYSICS_TOP_SPEED,
                     varve_length(rigid_spin_from(body, angular)) / RIGID_TOP_SPIN);
}

/* Impulses are cut down to the top speeds, so that a joint which cannot be met stays finite. */
static void apply(const equations *e, double *impulses) {
    varve_vec3 linear = {0}, angular[2] = {{0}};
    for (int i = 0; i < e->count; i++) {
        linear = varve_advance(linear, e->rows[i].linear, impulses[i]);
        angular[0] = varve_advance(angular[0], e->rows[i].angular[0], impulses[i]);
        angular[1] = varve_advance(angular[1], e->rows[i].angular[1], -impulses[i]);
    }
    double share =
        1 /
        varve_max(varve_max(excess(e->a, linear, angular[0]), excess(e->b, linear, angular[1])), 1);
    for (int i = 0; i < e->count; i++) {
        impulses[i] *= share;
    }
    rigid_kick(e->a, varve_scale(linear, share), varve_scale(angular[0], share), 0);
    rigid_kick(e->b, varve_scale(linear, -share), varve_scale(angular[1], share), 0);
}

static double speed_of(const equations *e, const row *r) {
    return varve_dot(r->linear, varve_sub(rigid_widen(e->a->velocity.linear),
                                          rigid_widen(e->b->velocity.linear))) +
           varve_dot(r->angular[0], rigid_widen(e->a->velocity.angular)) -
           varve_dot(r->angular[1], rigid_widen(e->b->velocity.angular));
}

/* Gaussian elimination of K x = right, with K = J M^-1 J'. A row that repeats the others, or that
 * no impulse can change, is left out. The last row's unknown is found first, so it can be clamped.
 */
static void solve_rows(const equations *e, double *right, double least_last, double *x) {
    double k[RIGID_JOINT_ROWS][RIGID_JOINT_ROWS], inverse[RIGID_JOINT_ROWS];
    for (int i = 0; i < e->count; i++) {
        const row *r = &e->rows[i];
        varve_vec3 spin_a = rigid_spin_from(e->a, r->angular[0]),
                   spin_b = rigid_spin_from(e->b, r->angular[1]);
        for (int j = i; j < e->count; j++) {
            k[i][j] = varve_dot(r->linear, e->rows[j].linear) *
                          ((double)e->a->inverse_mass + e->b->inverse_mass) +
                      varve_dot(spin_a, e->rows[j].angular[0]) +
                      varve_dot(spin_b, e->rows[j].angular[1]);
        }
        inverse[i] = 1e-9 * k[i][i];
    }
    for (int i = 0; i < e->count; i++) {
        inverse[i] = k[i][i] > varve_max(inverse[i], 1e-30) ? 1 / k[i][i] : 0;
        for (int j = i + 1; j < e->count; j++) {
            double factor = k[i][j] * inverse[i];
            for (int column = j; column < e->count; column++) {
                k[j][column] -= factor * k[i][column];
            }
            right[j] -= factor * right[i];
        }
    }
    for (int i = e->count - 1; i >= 0; i--) {
        for (int j = i + 1; j < e->count; j++) {
            right[i] -= k[i][j] * x[j];
        }
        x[i] = varve_max(right[i] * inverse[i], i == e->count - 1 ? least_last : -INFINITY);
    }
}

/* The softness is applied to the speeds, and the warm start has been scaled to match. */
static void solve_joint(const rigid_solver *solver, equations *e, bool soft) {
    double right[RIGID_JOINT_ROWS], change[RIGID_JOINT_ROWS] = {0};
    assert(e->count > 0);
    for (int i = 0; i < e->count; i++) {
        const row *r = &e->rows[i];
        double bias = soft ? varve_clamp(r->error * solver->joint_softness.bias_rate,
                                         -CLOSING_SPEED, CLOSING_SPEED)
                           : 0;
        bool slack = e->limit_sign != 0 && i == e->count - 1 && r->error > 0;
        right[i] = -speed_of(e, r) - (slack ? r->error / solver->h : bias);
    }
    solve_rows(e, right, e->limit_sign != 0 ? -e->rows[e->count - 1].impulse : -INFINITY, change);
    apply(e, change);
    for (int i = 0; i < e->count; i++) {
        e->rows[i].impulse += change[i];
    }
}

static void keep_impulses(const equations *e, rigid_joint *joint) {
    int equalities = e->count - (e->limit_sign != 0);
    joint->impulse = joint->moment = varve_v3(0, 0, 0);
    for (int i = 0; i < e->count; i++) {
        joint->impulse = varve_advance(joint->impulse, e->rows[i].linear, e->rows[i].impulse);
        if (i >= 3 && i < equalities) {
            joint->moment = varve_advance(joint->moment, e->rows[i].angular[0], e->rows[i].impulse);
        }
    }
    joint->limit_impulse = e->limit_sign * e->rows[e->count - 1].impulse + 0.0;
}

void rigid_solve_joints(rigid_solver *solver, int substep) {
    (void)substep;
    equations e;
    for (size_t i = 0; i < solver->joints.count; i++) {
        double impulses[RIGID_JOINT_ROWS];
        set_up(solver, &solver->joints.items[i], &e);
        for (int j = 0; j < e.count; j++) {
            impulses[j] = e.rows[j].impulse * solver->joint_softness.mass_scale;
        }
        apply(&e, impulses);
        for (int j = 0; j < e.count; j++) {
            e.rows[j].impulse = impulses[j];
        }
        keep_impulses(&e, solver->joints.items[i].joint);
    }
    for (size_t i = 0; i < solver->joints.count; i++) {
        set_up(solver, &solver->joints.items[i], &e);
        solve_joint(solver, &e, true);
        keep_impulses(&e, solver->joints.items[i].joint);
    }
}

void rigid_relax_joints(rigid_solver *solver, int substep) {
    (void)substep;
    equations e;
    for (size_t i = solver->joints.count; i-- > 0;) {
        rigid_active_joint *active = &solver->joints.items[i];
        set_up(solver, active, &e);
        solve_joint(solver, &e, false);
        keep_impulses(&e, active->joint);
        active->impulse = varve_add(active->impulse, active->joint->impulse);
    }
}
