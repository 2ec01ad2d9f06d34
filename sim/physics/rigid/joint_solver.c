/* Solves each tree of joints exactly, so that a light chain holds a heavy load as stiffly as a
 * heavy chain does. It is Gaussian elimination from the leaves to the root, which fills nothing in
 * and so takes linear time (as in Baraff, "Linear-Time Dynamics using Lagrange Multipliers", 1996):
 * each joint that is eliminated leaves its parent less mobile. Limits and ropes are an active set.
 */
#include "physics/rigid/joints.h"

/* A joint that is pulled apart closes no faster than this, in m/s or radians a second. */
#define CLOSING_SPEED 10.0

/* After so many rounds a slack row stays slack, so the active set cannot cycle. */
enum { TIGHTENING_ROUNDS = 4 };

typedef struct tree {
    rigid_solver *solver;
    rigid_active_joint *first, *end;
    bool soft; /* errors are pushed back, and not only kept from growing */
} tree;

static double dot(const double *a, const double *b) {
    return (a[0] * b[0] + a[1] * b[1] + a[2] * b[2]) + (a[3] * b[3] + a[4] * b[4] + a[5] * b[5]);
}

static void advance(double *restrict to, const double *restrict along, double factor) {
    for (int i = 0; i < RIGID_FREEDOMS; i++) {
        to[i] += along[i] * factor;
    }
}

static rigid_link *link_of(const tree *t, const rigid_active_joint *active, int side) {
    return &t->solver->links.items[active->bodies[side]];
}

static const rigid_solver_body *body_of(const tree *t, const rigid_active_joint *active, int side) {
    return &t->solver->bodies.items[active->bodies[side]];
}

static void load_velocity(const rigid_solver_body *body, double *velocity) {
    for (int axis = 0; axis < 3; axis++) {
        velocity[axis] = body->velocity.linear[axis];
        velocity[3 + axis] = body->velocity.angular[axis];
    }
}

static void load_link(const rigid_solver_body *b, rigid_link *link) {
    *link = (rigid_link){.mobility = {{b->inverse_mass},
                                      {0, b->inverse_mass},
                                      {0, 0, b->inverse_mass},
                                      {0, 0, 0, b->xx, b->xy, b->xz},
                                      {0, 0, 0, b->xy, b->yy, b->yz},
                                      {0, 0, 0, b->xz, b->yz, b->zz}}};
    load_velocity(b, link->velocity);
}

/* Each body of a tree is its root, or the child of one joint. */
static void load_links(const tree *t) {
    load_link(body_of(t, t->first, t->first->parent), link_of(t, t->first, t->first->parent));
    for (const rigid_active_joint *active = t->first; active < t->end; active++) {
        load_link(body_of(t, active, 1 - active->parent), link_of(t, active, 1 - active->parent));
    }
}

static bool is_one_way(const rigid_active_joint *active, int row) {
    return active->limit_sign != 0 && row == active->row_count - 1;
}

/* By how much a row's speed falls short. One with a gap may close it in this substep. */
static double shortfall(const tree *t, const rigid_active_joint *active, int index,
                        const double *velocity_a, const double *velocity_b) {
    const rigid_joint_row *row = &active->rows[index];
    double bias = t->soft ? varve_clamp(row->error * t->solver->joint_softness.bias_rate,
                                        -CLOSING_SPEED, CLOSING_SPEED)
                          : 0;
    bias = is_one_way(active, index) && row->error > 0 ? row->error / t->solver->h : bias;
    return -bias - (dot(row->jacobian[0], velocity_a) + dot(row->jacobian[1], velocity_b));
}

/* J M^-1 J' for one row, if its bodies had no other joints. */
static double free_mobility(const tree *t, const rigid_active_joint *active, int index) {
    double sum = 0;
    for (int side = 0; side < 2; side++) {
        const rigid_solver_body *body = body_of(t, active, side);
        const double *j = active->rows[index].jacobian[side];
        varve_vec3 linear = {j[0], j[1], j[2]}, angular = {j[3], j[4], j[5]};
        sum += body->inverse_mass * varve_dot(linear, linear) +
               varve_dot(angular, rigid_spin_from(body, angular));
    }
    return sum;
}

/* K x = change, and the same for each column of `relief`, in place. K is given by its upper half. A
 * row whose pivot is below `least` repeats the others, or no impulse can change it: it is left out.
 */
static void solve_rows(double k[][RIGID_JOINT_ROWS], const double *least, int count,
                       rigid_joint_row *rows) {
    double inverse[RIGID_JOINT_ROWS];
    for (int i = 0; i < count; i++) {
        inverse[i] = k[i][i] > least[i] ? 1 / k[i][i] : 0;
        for (int j = i + 1; j < count; j++) {
            double factor = k[i][j] * inverse[i];
            for (int column = j; column < count; column++) {
                k[j][column] -= factor * k[i][column];
            }
            rows[j].change -= factor * rows[i].change;
            advance(rows[j].relief, rows[i].relief, -factor);
        }
    }
    for (int i = count - 1; i >= 0; i--) {
        for (int j = i + 1; j < count; j++) {
            rows[i].change -= k[i][j] * rows[j].change;
            advance(rows[i].relief, rows[j].relief, -k[i][j]);
        }
        rows[i].change *= inverse[i];
        for (int column = 0; column < RIGID_FREEDOMS; column++) {
            rows[i].relief[column] *= inverse[i];
        }
    }
}

/* Solves a joint as if nothing else acted on its parent, and folds it into that. */
static void eliminate(const tree *t, rigid_active_joint *active) {
    int up = active->parent, down = 1 - up, count = active->row_count - active->slack;
    rigid_link *parent = link_of(t, active, up);
    const rigid_link *child = link_of(t, active, down);
    rigid_joint_row *rows = active->rows;
    double k[RIGID_JOINT_ROWS][RIGID_JOINT_ROWS], least[RIGID_JOINT_ROWS];
    double on_parent[RIGID_JOINT_ROWS][RIGID_FREEDOMS], on_child[RIGID_FREEDOMS];
    for (int i = 0; i < count; i++) {
        for (int j = 0; j < RIGID_FREEDOMS; j++) {
            on_parent[i][j] = rows[i].relief[j] = dot(parent->mobility[j], rows[i].jacobian[up]);
            on_child[j] = dot(child->mobility[j], rows[i].jacobian[down]);
        }
        for (int j = i; j < count; j++) {
            k[i][j] =
                dot(on_parent[i], rows[j].jacobian[up]) + dot(on_child, rows[j].jacobian[down]);
        }
        double alone = free_mobility(t, active, i);
        k[i][i] += active->compliance * alone;
        least[i] = varve_max(1e-9 * alone, 1e-30);
        rows[i].change = shortfall(t, active, i, link_of(t, active, 0)->velocity,
                                   link_of(t, active, 1)->velocity);
    }
    solve_rows(k, least, count, rows);
    for (int i = 0; i < count; i++) {
        advance(parent->velocity, on_parent[i], rows[i].change);
        for (int j = 0; j < RIGID_FREEDOMS; j++) {
            advance(parent->mobility[j], rows[i].relief, -on_parent[i][j]);
        }
    }
}

static void add_to_links(const tree *t, const rigid_active_joint *active) {
    for (const rigid_joint_row *row = active->rows; row < active->rows + active->row_count; row++) {
        advance(link_of(t, active, 0)->impulse, row->jacobian[0], row->change);
        advance(link_of(t, active, 1)->impulse, row->jacobian[1], row->change);
    }
}

/* Back substitution: the parent's impulse so far is from the joints that were eliminated later. */
static void substitute(const tree *t, rigid_active_joint *active) {
    const rigid_link *parent = link_of(t, active, active->parent);
    for (int i = 0; i < active->row_count; i++) {
        rigid_joint_row *row = &active->rows[i];
        row->change = active->slack && is_one_way(active, i)
                          ? 0
                          : row->change - dot(row->relief, parent->impulse);
    }
    add_to_links(t, active);
}

/* How many times the top speed or spin its impulse would give a body. */
static double excess(const tree *t, const rigid_active_joint *active, int side) {
    const rigid_solver_body *body = body_of(t, active, side);
    const double *p = link_of(t, active, side)->impulse;
    return varve_max(
        varve_length(varve_v3(p[0], p[1], p[2])) * body->inverse_mass / PHYSICS_TOP_SPEED,
        varve_length(rigid_spin_from(body, varve_v3(p[3], p[4], p[5]))) / RIGID_TOP_SPIN);
}

static void kick(const tree *t, const rigid_active_joint *active, int side, double share) {
    double *p = link_of(t, active, side)->impulse;
    rigid_kick(&t->solver->bodies.items[active->bodies[side]],
               varve_scale(varve_v3(p[0], p[1], p[2]), share),
               varve_scale(varve_v3(p[3], p[4], p[5]), share), 0);
    memset(p, 0, RIGID_FREEDOMS * sizeof *p);
}

/* Gives the bodies their links' impulses, and the rows their changes. All are cut down to the top
 * speeds, so that joints which cannot be met stay finite. */
static void apply(const tree *t) {
    double most = varve_max(excess(t, t->first, t->first->parent), 1);
    for (const rigid_active_joint *active = t->first; active < t->end; active++) {
        most = varve_max(most, excess(t, active, 1 - active->parent));
    }
    double share = 1 / most;
    kick(t, t->first, t->first->parent, share);
    for (rigid_active_joint *active = t->first; active < t->end; active++) {
        kick(t, active, 1 - active->parent, share);
        for (int i = 0; i < active->row_count; i++) {
            active->rows[i].impulse += active->rows[i].change * share;
        }
    }
}

static bool is_overrun(const tree *t, const rigid_active_joint *active) {
    double velocities[2][RIGID_FREEDOMS];
    load_velocity(body_of(t, active, 0), velocities[0]);
    load_velocity(body_of(t, active, 1), velocities[1]);
    return shortfall(t, active, active->row_count - 1, velocities[0], velocities[1]) > 1e-5;
}

/* Lets go of the one-way rows that pull, and takes in those that are overrun. False if there are
 * none. */
static bool revise_active_set(const tree *t, bool tighten) {
    bool revised = false;
    for (rigid_active_joint *active = t->first; active < t->end; active++) {
        rigid_joint_row *last = &active->rows[active->row_count - 1];
        for (int i = 0; i < active->row_count; i++) {
            active->rows[i].change = 0;
        }
        if (active->slack && tighten && is_overrun(t, active)) {
            active->slack = false;
            revised = true;
        } else if (active->limit_sign != 0 && !active->slack && last->impulse < 0) {
            last->change = -last->impulse;
            add_to_links(t, active);
            active->slack = revised = true;
        }
    }
    if (revised) {
        apply(t);
    }
    return revised;
}

static void solve_tree(const tree *t) {
    for (rigid_active_joint *active = t->first; active < t->end; active++) {
        active->slack = active->limit_sign != 0 &&
                        active->rows[active->row_count - 1].impulse <= 0 && !is_overrun(t, active);
    }
    int round = 0;
    do {
        load_links(t);
        for (rigid_active_joint *active = t->end; active > t->first;) {
            eliminate(t, --active);
        }
        for (rigid_active_joint *active = t->first; active < t->end; active++) {
            substitute(t, active);
        }
        apply(t);
    } while (revise_active_set(t, round++ < TIGHTENING_ROUNDS));
}

/* A compliant joint's last impulses are scaled down, so that those which pull against each other
 * stay finite. */
static void warm_start_tree(const tree *t) {
    load_links(t);
    for (rigid_active_joint *active = t->first; active < t->end; active++) {
        double kept = active->compliance > 0 ? t->solver->joint_softness.mass_scale : 1;
        for (rigid_joint_row *row = active->rows; row < active->rows + active->row_count; row++) {
            row->change = row->impulse * kept;
            row->impulse = 0;
        }
        add_to_links(t, active);
    }
    apply(t);
}

static void for_each_tree(rigid_solver *solver, void (*job)(const tree *t), bool soft) {
    for (size_t i = 0; i < solver->joints.count; i += solver->joints.items[i].tree_size) {
        rigid_active_joint *first = &solver->joints.items[i];
        job(&(tree){solver, first, first + first->tree_size, soft});
    }
}

void rigid_warm_start_joints(rigid_solver *solver, int substep) {
    (void)substep;
    for (size_t i = 0; i < solver->joints.count; i++) {
        rigid_find_rows(solver, &solver->joints.items[i]);
    }
    for_each_tree(solver, warm_start_tree, true);
}

void rigid_solve_joints(rigid_solver *solver, int substep) {
    (void)substep;
    for_each_tree(solver, solve_tree, true);
}

void rigid_relax_joints(rigid_solver *solver, int substep) {
    (void)substep;
    for (size_t i = 0; i < solver->joints.count; i++) {
        rigid_keep_impulses(&solver->joints.items[i]);
        rigid_find_rows(solver, &solver->joints.items[i]);
    }
    for_each_tree(solver, solve_tree, false);
    for (size_t i = 0; i < solver->joints.count; i++) {
        rigid_active_joint *active = &solver->joints.items[i];
        rigid_keep_impulses(active);
        active->impulse = varve_add(active->impulse, active->joint->impulse);
    }
}
