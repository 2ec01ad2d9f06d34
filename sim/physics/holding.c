/* What changes in the solids do to movers: they wake them, hold or release them, or push them out.
 */
#include "physics/actors/actors.h"
#include "physics/physics.h"
#include "physics/rigid/body.h"

static bool stop_at_centre(void *user, const varve_part *part) {
    const varve_vec3 *centre = user;
    return !varve_convex_contains(&part->shape, *centre);
}

static bool centre_is_covered(varve_context *context, varve_vec3 centre) {
    return !varve_gather(context, VARVE_HOLDS, (varve_bounds){centre, centre}, stop_at_centre,
                         &centre);
}

/* A body that lies on sediment may have sunk in by its slop, which is not being in it. */
static bool is_overlapped(varve_context *context, const physics_mover *mover) {
    if (mover->rigid != NULL) {
        return rigid_overlaps(context, VARVE_HOLDS, mover, mover->margin / 8);
    }
    bool overlapped;
    varve_overlap(context, VARVE_HOLDS, &mover->shape, 3 * mover->slop, &overlapped, 1);
    return overlapped;
}

void physics_update_hold(physics_state *physics, physics_mover *mover) {
    varve_context *context = physics->context;
    bool was_held = mover->status == PHYSICS_HELD;
    bool held = centre_is_covered(context, mover->rigid != NULL ? rigid_core(mover).centre
                                                                : mover->shape.centre) ||
                ((was_held || mover->body->regrown) && is_overlapped(context, mover));
    mover->body->regrown = false;
    if (held == was_held) {
        return;
    }
    mover->status = held ? PHYSICS_HELD : PHYSICS_AWAKE;
    physics_stop(mover);
    mover->rest_time = 0;
    mover->contacts.count = 0;
    if (physics_is_quiet(mover)) {
        return;
    }
    varve_emit(context, held ? PHYSICS_HELD_EVENT : PHYSICS_RELEASED_EVENT, mover->name,
               &mover->shape.centre);
}

static void disturb(physics_state *physics, varve_change change) {
    uint32_t cursor = 0;
    uint32_t item;
    while ((item = bvh_next(&physics->mover_tree, &change.box, &cursor)) != BVH_NONE) {
        physics_mover *mover = &physics->movers.items[item];
        if (!varve_bounds_touch(varve_bounds_grow(mover->box, PHYSICS_TOUCHING * mover->slop),
                                change.box)) {
            continue;
        }
        mover->placed |= change.mask != 0;
        physics_wake(physics, mover);
        if (mover->body != NULL) {
            mover->body->regrown |= change.grew && (change.mask & VARVE_HOLDS) != 0;
        }
    }
}

/* The rigid solver eases a body out of what it is a little way in. One that is deeper is put out at
 * once; if it is not one plain shape, only as far as frees its thickest piece's inner sphere. */
static varve_status escape_rigid(physics_state *physics, physics_mover *mover) {
    physics_mover stand_in = *mover;
    stand_in.rigid = NULL;
    stand_in.shape = physics_is_plain(&mover->body->def) ? mover->shape : rigid_core(mover);
    stand_in.box = varve_convex_bounds(&stand_in.shape);
    varve_vec3 start = stand_in.shape.centre;
    mover->rigid->displaced = true;
    VARVE_TRY(physics_gather_nearby(physics, &stand_in, 0));
    bool deep = false;
    for (size_t i = 0; i < physics->nearby.count; i++) {
        deep |= physics->nearby.items[i].gap.distance < -physics_inner_radius(&stand_in.shape) / 4;
    }
    mover->status = PHYSICS_AWAKE;
    if (deep) {
        VARVE_TRY(physics_escape(physics, &stand_in));
        mover->status = stand_in.status;
        physics_place(mover,
                      varve_add(mover->shape.centre, varve_sub(stand_in.shape.centre, start)));
    }
    if (mover->status == PHYSICS_STUCK) {
        physics_stop(mover);
    }
    return VARVE_OK;
}

static varve_status examine(physics_state *physics, physics_mover *mover) {
    /* Colliders that overfill into an actor do not move it, or regrowth would squeeze it out. */
    if (mover->actor != NULL) {
        mover->actor->exact = true;
    } else {
        physics_update_hold(physics, mover);
    }
    if (mover->status != PHYSICS_HELD) {
        VARVE_TRY(mover->rigid != NULL ? escape_rigid(physics, mover)
                                       : physics_escape(physics, mover));
    }
    mover->placed = false;
    physics_refit(physics, mover);
    physics_mark(physics, mover, true);
    return VARVE_OK;
}

void physics_take_jump(physics_state *physics, varve_bounds from, varve_bounds to) {
    disturb(physics, (varve_change){from, VARVE_BLOCKS_MOTION, false});
    disturb(physics, (varve_change){to, VARVE_BLOCKS_MOTION, true});
}

varve_status physics_take_changes(physics_state *physics) {
    size_t count;
    const varve_change *changes = varve_changes(physics->context, &count);
    for (size_t i = 0; i < count; i++) {
        if ((changes[i].mask & (VARVE_BLOCKS_MOTION | VARVE_HOLDS)) != 0) {
            disturb(physics, changes[i]);
        }
    }
    for (size_t i = 0; i < physics->disturbed.count; i++) {
        disturb(physics, (varve_change){.box = physics->disturbed.items[i]});
    }
    physics->disturbed.count = 0;
    PHYSICS_EACH(item, physics, PHYSICS_TO_EXAMINE) {
        VARVE_TRY(examine(physics, &physics->movers.items[item]));
    }
    return VARVE_OK;
}
