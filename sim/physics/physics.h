/* The state of the physics subsystem. */
#ifndef PHYSICS_PHYSICS_H
#define PHYSICS_PHYSICS_H

#include "physics/broad_phase.h"
#include "physics/movers.h"
#include "physics/obstacles.h"
#include "physics/sleep.h"
#include "physics/solids/solids.h"

#include <assert.h>

struct physics_state {
    varve_context *context;
    physics_solid_set solids;

    /* These four have an item for each mover. */
    VARVE_LIST(physics_mover) movers;
    VARVE_LIST(varve_mover) shown; /* as other subsystems see them */
    VARVE_LIST(physics_mover_row) rows;
    VARVE_LIST(uint8_t) marks;

    bvh mover_tree; /* of their reaches */
    bool mover_tree_stale;
    size_t refits;                  /* since it was built */
    VARVE_LIST(varve_bounds) boxes; /* room to build it from */
    uint64_t mover_stamp;
    physics_mover fixed; /* it stands for every solid in a pair of movers */

    /* Good for one frame. */
    VARVE_LIST(varve_bounds) disturbed; /* by commands */
    physics_broad_phase broad;

    /* Good for one island. */
    VARVE_LIST(uint32_t) island; /* its bodies, each after those below it */
    physics_sleep_groups sleep;
    VARVE_LIST(physics_nearby) nearby;
    struct sliding_solver *sliding;
};

static inline uint32_t physics_index_of(const physics_state *physics, const physics_mover *mover) {
    assert(mover >= physics->movers.items && mover < physics->movers.items + physics->movers.count);
    return (uint32_t)(mover - physics->movers.items);
}

static inline physics_mover *physics_island_body(const physics_state *physics, size_t rank) {
    assert(rank < physics->island.count);
    return &physics->movers.items[physics->island.items[rank]];
}

/* The first mover from an index on that has one of some marks, or PHYSICS_NONE. */
static inline uint32_t physics_next_marked(const physics_state *physics, unsigned marks,
                                           uint32_t from) {
    for (; from < physics->marks.count; from++) {
        if ((physics->marks.items[from] & marks) != 0) {
            return from;
        }
    }
    return PHYSICS_NONE;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): a declared name cannot be parenthesised */
#define PHYSICS_EACH(item, physics, marks)                                                         \
    for (uint32_t item = physics_next_marked(physics, marks, 0); item != PHYSICS_NONE;             \
         item = physics_next_marked(physics, marks, item + 1))
/* NOLINTEND(bugprone-macro-parentheses) */

/* holding.c */
void physics_update_hold(physics_state *physics, physics_mover *mover);
varve_status physics_take_changes(physics_state *physics);

/* state.c */
uint64_t physics_hash_def(const physics_mover *mover);
uint64_t physics_hash_mover(const physics_mover *mover);
void physics_visit(void *state, varve_visitor *visitor);
varve_status physics_check(const void *state);

#endif
