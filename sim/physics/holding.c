/* What changes in the solids do to movers: they wake them, hold or release them, or push them out.
 */
#include "physics/actors/actors.h"
#include "physics/physics.h"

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
    bool overlapped;
    varve_overlap(context, VARVE_HOLDS, &mover->shape, 3 * mover->slop, &overlapped, 1);
    return overlapped;
}

void physics_update_hold(physics_state *physics, physics_mover *mover) {
    varve_context *context = physics->context;
    bool was_held = mover->status == PHYSICS_HELD;
    bool held = centre_is_covered(context, mover->shape.centre) ||
                ((was_held || mover->body->regrown) && is_overlapped(context, mover));
    mover->body->regrown = false;
    if (held == was_held) {
        return;
    }
    mover->status = held ? PHYSICS_HELD : PHYSICS_AWAKE;
    mover->velocity = varve_v3(0, 0, 0);
    mover->rest_time = 0;
    mover->contacts.count = 0;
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

static varve_status examine(physics_state *physics, physics_mover *mover) {
    /* Colliders that overfill into an actor do not move it, or regrowth would squeeze it out. */
    if (mover->actor != NULL) {
        mover->actor->exact = true;
    } else {
        physics_update_hold(physics, mover);
    }
    if (mover->status != PHYSICS_HELD) {
        VARVE_TRY(physics_escape(physics, mover));
    }
    mover->placed = false;
    physics_refit(physics, mover);
    physics_mark(physics, mover, true);
    return VARVE_OK;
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
