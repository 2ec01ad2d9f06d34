/* Joints: balls, hinges and ropes between two bodies, or a body and the world. */
#ifndef PHYSICS_RIGID_JOINTS_H
#define PHYSICS_RIGID_JOINTS_H

#include "physics/rigid/joint_set.h"
#include "physics/rigid/solver.h"

/* Three hold the anchors together, two a hinge's axis, and the last is a limit or a rope. */
enum { RIGID_JOINT_ROWS = 6 };

/* A joint with an awake body, for one frame. Side 0 is its `body`, and side 1 the `other`. */
typedef struct rigid_active_joint {
    rigid_joint *joint;
    uint32_t bodies[2];    /* solver bodies */
    varve_vec3 apart;      /* from side 1's centre of mass to side 0's */
    varve_vec3 anchors[2]; /* from those; like the next two, at the start of the frame */
    varve_vec3 axes[2], marks[2];
    varve_vec3 impulse; /* the sum over the substeps */
} rigid_active_joint;

/* joints.c */
varve_status rigid_list_joints(rigid_solver *solver);
void rigid_join_by_joints(rigid_solver *solver);

/* Once the solver's bodies are loaded: keeps light links under a heavy load from whipping about. */
void rigid_steady_links(rigid_solver *solver);

/* Sets the metrics, and breaks the joints that bore too much. */
varve_status rigid_finish_joints(rigid_solver *solver);

/* joint_solver.c */
void rigid_solve_joints(rigid_solver *solver, int substep);
void rigid_relax_joints(rigid_solver *solver, int substep);

/* The right-handed angle about an axis from the second mark to the first, within pi of `about`. */
double rigid_hinge_angle(varve_vec3 axis, const varve_vec3 marks[2], double about);

#endif
