/* Joints: balls, hinges and ropes between two bodies, or a body and the world. */
#ifndef PHYSICS_RIGID_JOINTS_H
#define PHYSICS_RIGID_JOINTS_H

#include "physics/rigid/joint_set.h"
#include "physics/rigid/solver.h"

/* Three rows hold the anchors together, two a hinge's axis, and the last is a limit or a rope. A
 * body's velocities, or the impulses on it, are three linear numbers and three angular. */
enum { RIGID_JOINT_ROWS = 6, RIGID_FREEDOMS = 6 };

/* One equation: its Jacobian times the two bodies' velocities undoes `error`. */
typedef struct rigid_joint_row {
    double jacobian[2][RIGID_FREEDOMS];
    double error;
    double impulse; /* so far in this substep */

    /* The solver's: the change of that, and how much less it is for an impulse on the parent. */
    double change, relief[RIGID_FREEDOMS];
} rigid_joint_row;

/* A joint with an awake body, for one frame. Side 0 is its `body`, and side 1 the `other`. */
typedef struct rigid_active_joint {
    rigid_joint *joint;
    uint32_t bodies[2];    /* solver bodies */
    varve_vec3 apart;      /* from side 1's centre of mass to side 0's */
    varve_vec3 anchors[2]; /* from those; like the next two, at the start of the frame */
    varve_vec3 axes[2], marks[2];
    varve_vec3 impulse; /* the sum over the substeps */

    /* Joints are listed tree by tree, each from its root outwards. */
    uint32_t tree_size; /* for the first of a tree */
    int parent;         /* the side that is nearer to the root */
    double compliance;  /* as a share of its bodies' inverse mass */

    /* For one substep. */
    rigid_joint_row rows[RIGID_JOINT_ROWS];
    int row_count;
    double limit_sign; /* not 0 if the last row only pushes; -1 for a hinge's upper limit */
    bool slack;        /* that row is left out */
} rigid_active_joint;

/* A solver body that has joints. */
typedef struct rigid_link {
    double mobility[RIGID_FREEDOMS][RIGID_FREEDOMS]; /* its inverse mass, with its subtree */
    double velocity[RIGID_FREEDOMS], impulse[RIGID_FREEDOMS];
} rigid_link;

/* joint_trees.c */
varve_status rigid_list_joints(rigid_solver *solver);

/* joints.c */
void rigid_place_joint(const rigid_solver *solver, rigid_active_joint *active);
void rigid_join_by_joints(rigid_solver *solver);

/* Once the solver's bodies are loaded: keeps light links under a heavy load from whipping about. */
void rigid_steady_links(rigid_solver *solver);

/* Sets the metrics, and breaks the joints that bore too much. */
varve_status rigid_finish_joints(rigid_solver *solver);

/* joint_rows.c: a joint's equations as its bodies now stand, and their impulses back into it. */
void rigid_find_rows(const rigid_solver *solver, rigid_active_joint *active);
void rigid_keep_impulses(const rigid_active_joint *active);

/* The right-handed angle about an axis from the second mark to the first, within pi of `about`. */
double rigid_hinge_angle(varve_vec3 axis, const varve_vec3 marks[2], double about);

/* joint_solver.c, in the order of a substep. */
void rigid_warm_start_joints(rigid_solver *solver, int substep);
void rigid_solve_joints(rigid_solver *solver, int substep);
void rigid_relax_joints(rigid_solver *solver, int substep);

#endif
