/* Under the rigid solver, an actor goes with the platform or the body that it stands on, and gives
 * way to a platform that comes at it. */
#include "physics/actors/actors.h"
#include "physics/contact_cache.h"
#include "physics/physics.h"
#include "physics/rigid/body.h"

static varve_vec3 feet_of(const physics_mover *mover) {
    return varve_v3(mover->shape.centre.x, mover->box.low.y, mover->shape.centre.z);
}

/* What bore it most squarely in the last frame, or 0. */
static varve_id find_support(const varve_context *context, const physics_mover *mover) {
    varve_id support = 0;
    double squarest = 0;
    for (size_t i = 0; i < mover->contacts.count && mover->actor->grounded; i++) {
        const physics_cached_contact *contact = &mover->contacts.items[i];
        if (contact->frame == context->frame - 1 && contact->normal.y > squarest) {
            squarest = contact->normal.y;
            support = contact->other;
        }
    }
    return support;
}

typedef struct push_query {
    physics_state *physics;
    const physics_mover *mover;
} push_query;

/* Seen from the platform, the actor comes at it, and is turned aside by as much as it would enter.
 */
static bool give_way(void *user, const varve_part *part) {
    const push_query *query = user;
    const physics_mover *mover = query->mover;
    const physics_platform *platform = physics_find_platform(query->physics, part->id);
    if (platform == NULL || physics_ignores_part(query->physics, mover, part)) {
        return true;
    }
    varve_vec3 nearest = varve_convex_gap(&mover->shape, &part->shape).point;
    varve_vec3 along = varve_sub(mover->actor->carry, physics_platform_shift(platform, nearest));
    physics_hit hit;
    if (varve_length(along) > 0 &&
        physics_meet(&mover->shape, mover->slop, along, &part->shape, &hit)) {
        double depth = -varve_dot(along, hit.normal) - hit.distance;
        mover->actor->carry = varve_advance(mover->actor->carry, hit.normal, varve_max(depth, 0));
    }
    return true;
}

void physics_plan_carries(physics_state *physics) {
    PHYSICS_EACH(item, physics, PHYSICS_TO_WALK) {
        const physics_mover *mover = &physics->movers.items[item];
        physics_actor *actor = mover->actor;
        actor->carry = varve_v3(0, 0, 0);
        actor->support = find_support(physics->context, mover);
        const physics_platform *platform = physics_find_platform(physics, actor->support);
        const physics_mover *body = physics_find(physics, actor->support);
        if (platform != NULL) {
            actor->carry = physics_platform_shift(platform, feet_of(mover));
        } else if (body != NULL && body->rigid != NULL) {
            rigid_pose pose = rigid_pose_of(body);
            actor->foothold = rigid_to_inner(&pose, feet_of(mover));
        }
        if (actor->platform_travel > 0) {
            varve_bounds box =
                varve_bounds_grow(mover->box, 2 * actor->platform_travel + mover->margin);
            physics_solids.gather(physics, VARVE_BLOCKS_MOTION, box, give_way,
                                  &(push_query){physics, mover});
        }
        actor->platform_travel = 0;
    }
}

varve_vec3 physics_carry_of(const physics_state *physics, const physics_mover *mover) {
    const physics_actor *actor = mover->actor;
    const physics_mover *body = actor->support != 0 ? physics_find(physics, actor->support) : NULL;
    if (body == NULL || body->rigid == NULL ||
        body->rigid->moved_frame != physics->context->frame) {
        return actor->carry;
    }
    rigid_pose pose = rigid_pose_of(body);
    return varve_add(actor->carry,
                     varve_sub(rigid_to_outer(&pose, actor->foothold), feet_of(mover)));
}
