/* The state of the physics subsystem. */
#ifndef PHYSICS_PHYSICS_H
#define PHYSICS_PHYSICS_H

#include "physics/broad_phase.h"
#include "physics/movers.h"
#include "physics/obstacles.h"
#include "physics/rigid/collider.h"
#include "physics/rigid/joint_set.h"
#include "physics/sleep.h"
#include "physics/solids/platforms.h"
#include "physics/solids/solids.h"

#include <assert.h>

struct physics_state {
    varve_context *context;
    physics_solid_set solids;
    physics_platform_set platforms;
    rigid_joint_set joints;
    rigid_colliders colliders;

    /* These five have an item for each mover. */
    VARVE_LIST(physics_mover) movers;
    VARVE_LIST(varve_mover) shown; /* as other subsystems see them */
    VARVE_LIST(physics_mover_row) rows;
    VARVE_LIST(uint8_t) marks;
    VARVE_LIST(varve_bounds) reaches; /* packed, for the tree */

    hash_map index_of_id;
    bool has_layers; /* something has had a filter, so pairs must be checked */
    bvh mover_tree;  /* of their reaches */
    bool mover_tree_stale;
    size_t tree_wear; /* by refits, since it was built */
    uint64_t mover_stamp;
    bool solids_loaded, movers_loaded; /* from a snapshot, since they were last derived */
    physics_mover fixed;               /* it stands for every solid in a pair of movers */

    /* Good for one frame. */
    VARVE_LIST(varve_bounds) disturbed; /* by commands */
    physics_broad_phase broad;

    /* Good for one island. */
    VARVE_LIST(uint32_t) island; /* its bodies, each after those below it */
    physics_sleep_groups sleep;
    VARVE_LIST(physics_nearby) nearby;

    /* One of these is NULL. */
    struct sliding_solver *sliding;
    struct rigid_solver *rigid;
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

/* NULL unless a solid is a platform that moves in this frame. */
static inline const physics_platform *physics_find_platform(const physics_state *physics,
                                                            varve_id id) {
    size_t index = hash_map_find(&physics->platforms.index_of_id, id);
    return index == HASH_MAP_ABSENT ? NULL : &physics->platforms.moving.items[index];
}

static inline bool physics_ignores_part(const physics_state *physics, const physics_mover *mover,
                                        const varve_part *part) {
    if (!physics->has_layers) {
        return false;
    }
    const physics_solid *solid = physics_find_solid(physics, part->id);
    return physics_filters_part(mover->filter,
                                solid != NULL ? solid->filter : (physics_filter){.groups = 1});
}

/* queries.c */
extern const varve_solids physics_queries;

/* holding.c */
void physics_update_hold(physics_state *physics, physics_mover *mover);
varve_status physics_take_changes(physics_state *physics);

/* Takes note that a solid has gone from one box to another, by no way between. */
void physics_take_jump(physics_state *physics, varve_bounds from, varve_bounds to);

/* state.c */
uint64_t physics_hash_def(const physics_mover *mover);
uint64_t physics_hash_mover(const physics_mover *mover);
void physics_visit(void *state, varve_visitor *visitor);
varve_status physics_check(const void *state);

#endif
