/* The memory of contacts, which tells when one begins and gives the solver its first guess. */
#include "physics/physics.h"

/* Normals within 25 degrees are one contact; a floor and a wall of the same terrain are two. */
#define SAME_NORMAL 0.9

/* The smaller of two movers remembers, which keeps every list short. */
static bool first_remembers(const physics_mover *a, const physics_mover *b) {
    return b->def.id == 0 || a->margin < b->margin ||
           (a->margin == b->margin && a->def.id < b->def.id);
}

/* `sign` turns the touch's vectors into those that act on `a`. */
physics_touch *physics_recall(physics_mover *a, physics_mover *b, varve_id other, varve_vec3 normal,
                              double *sign) {
    bool first = first_remembers(a, b);
    physics_mover *keeper = first ? a : b;
    varve_id wanted = first ? other : a->def.id;
    *sign = first ? 1 : -1;
    physics_touch *best = NULL;
    double nearest = b->def.id == 0 ? SAME_NORMAL : -2;
    for (size_t i = 0; i < keeper->touches.count; i++) {
        physics_touch *touch = &keeper->touches.items[i];
        if (touch->other == wanted && *sign * varve_dot(touch->normal, normal) > nearest) {
            nearest = *sign * varve_dot(touch->normal, normal);
            best = touch;
        }
    }
    return best;
}

varve_status physics_remember(physics_state *physics, const physics_contact *contact) {
    varve_context *context = physics->context;
    const physics_pair *pair = &contact->pair;
    double sign;
    physics_touch *touch = physics_recall(pair->a, pair->b, contact->other, pair->normal, &sign);
    if (touch == NULL && contact->impact > PHYSICS_GENTLE) {
        varve_id other = pair->b == &physics->fixed ? contact->other : pair->b->name;
        physics_collision row = {other, contact->point, pair->normal, contact->impact};
        varve_emit(context, PHYSICS_COLLISION_EVENT, pair->a->name, &row);
    }
    double allowed = touch == NULL ? PHYSICS_TOUCHING : PHYSICS_PARTED;
    if (physics_final_distance(pair) > allowed * physics_pair_slop(pair)) {
        return VARVE_OK;
    }
    physics_mover *keeper = sign > 0 ? pair->a : pair->b;
    physics_touch seen = {
        .other = sign > 0 ? contact->other : pair->a->def.id,
        .frame = context->frame,
        .normal = varve_scale(pair->normal, sign),
        .impulse = varve_scale(varve_advance(contact->drag, pair->normal, contact->push), sign)};
    if (touch != NULL) {
        *touch = seen;
    } else if (!VARVE_PUSH(context->memory, &keeper->touches, seen)) {
        return VARVE_NO_MEMORY;
    }
    if (keeper->status != PHYSICS_AWAKE) {
        physics_forget(physics, keeper);
        keeper->hash = physics_hash_mover(keeper);
    }
    return VARVE_OK;
}

varve_status physics_remember_contacts(physics_state *physics) {
    for (size_t i = 0; i < physics->contacts.count; i++) {
        VARVE_TRY(physics_remember(physics, &physics->contacts.items[i]));
    }
    return VARVE_OK;
}

/* Drops the contacts that have ended. */
void physics_forget(const physics_state *physics, physics_mover *mover) {
    size_t kept = 0;
    for (size_t i = 0; i < mover->touches.count; i++) {
        if (mover->touches.items[i].frame == physics->context->frame) {
            mover->touches.items[kept++] = mover->touches.items[i];
        }
    }
    mover->touches.count = kept;
}
