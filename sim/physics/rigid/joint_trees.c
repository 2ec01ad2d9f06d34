/* Lists the awake bodies' joints as spanning trees, by breadth-first search. A joint to what is
 * fixed is a leaf. One that closes a loop of bodies is a tree by itself. */
#include "physics/rigid/joints.h"

/* A tree that is fixed in several places may be asked for what it cannot do, such as to stay
 * straight under a load. So those joints give a little and share the load, as do those of loops. */
#define SHARED_COMPLIANCE 1e-3

/* What the search knows of a body. */
enum { UNSEEN, QUEUED, SEARCHED };

static bool add_joint(rigid_solver *solver, rigid_joint *joint, uint32_t parent) {
    if (!VARVE_RESERVE(solver->physics->context->memory, &solver->joints,
                       solver->joints.count + 1)) {
        return false;
    }
    rigid_active_joint *active = &solver->joints.items[solver->joints.count++];
    active->joint = joint;
    rigid_place_joint(solver, active);
    active->impulse = varve_v3(0, 0, 0);
    active->tree_size = 1;
    active->parent = active->bodies[1] == parent;
    active->compliance = SHARED_COMPLIANCE;
    return true;
}

/* Lists a body's joints to what is fixed or unseen, and sets aside those that close a loop. */
static bool search_body(rigid_solver *solver, uint32_t rank) {
    physics_state *physics = solver->physics;
    const physics_mover *mover = solver->stepped.items[rank].mover;
    uint8_t *seen = solver->links_seen.items;
    seen[rank] = SEARCHED;
    for (size_t i = 0; i < mover->rigid->joints.count; i++) {
        const physics_mover *partner = rigid_partner_of(physics, mover, i);
        uint32_t index = mover->rigid->joints.items[i],
                 other = partner != NULL ? partner->rank : PHYSICS_NONE;
        bool room = true;
        if (other == PHYSICS_NONE || seen[other] == UNSEEN) {
            room = add_joint(solver, &physics->joints.list.items[index], rank);
        } else if (seen[other] == QUEUED) {
            room = VARVE_PUSH(physics->context->memory, &solver->loops, index);
        }
        if (!room) {
            return false;
        }
        if (other != PHYSICS_NONE && seen[other] == UNSEEN) {
            seen[other] = QUEUED;
        }
    }
    return true;
}

static uint32_t child_of(const rigid_active_joint *active) {
    return active->bodies[1 - active->parent];
}

/* The list of joints is the search's queue too. */
static bool grow_tree(rigid_solver *solver, uint32_t root) {
    size_t first = solver->joints.count, fixings = 0;
    uint32_t fixed = rigid_fixed_body(solver);
    bool room = search_body(solver, root);
    for (size_t i = first; room && i < solver->joints.count; i++) {
        uint32_t child = child_of(&solver->joints.items[i]);
        fixings += child == fixed;
        room = child == fixed || search_body(solver, child);
    }
    for (size_t i = first; i < solver->joints.count; i++) {
        rigid_active_joint *active = &solver->joints.items[i];
        active->tree_size = (uint32_t)(solver->joints.count - i);
        active->compliance = fixings > 1 && child_of(active) == fixed ? SHARED_COMPLIANCE : 0;
    }
    return room;
}

varve_status rigid_list_joints(rigid_solver *solver) {
    physics_state *physics = solver->physics;
    varve_memory *memory = physics->context->memory;
    uint32_t fixed = rigid_fixed_body(solver);
    solver->joints.count = solver->loops.count = solver->links_seen.count = 0;
    if (physics->joints.list.count == 0) {
        return VARVE_OK;
    }
    bool room = VARVE_RESIZE(memory, &solver->links_seen, fixed) &&
                VARVE_RESERVE(memory, &solver->links, fixed + 1);
    for (uint32_t rank = 0; room && rank < fixed; rank++) {
        room = solver->links_seen.items[rank] != UNSEEN || grow_tree(solver, rank);
    }
    for (size_t i = 0; room && i < solver->loops.count; i++) {
        room = add_joint(solver, &physics->joints.list.items[solver->loops.items[i]], PHYSICS_NONE);
    }
    varve_count(physics->context, PHYSICS_JOINTS_COUNTER, solver->joints.count);
    return room ? VARVE_OK : VARVE_NO_MEMORY;
}
