/* The memory of contacts, which tells when one begins and gives the solver its first guess. */
#include "physics/physics.h"

/* Normals within 25 degrees are one contact; a floor and a wall of the same terrain are two. */
#define SAME_NORMAL 0.9

/* Whoever is stepped more surely remembers, or else the smaller, which keeps every list short. */
static int duty_of(const physics_mover *mover) {
    return mover->status == PHYSICS_HELD || mover->status == PHYSICS_STUCK ? 0
           : mover->actor                                                  ? 2
                                                                           : 1;
}

static bool first_remembers(const physics_mover *a, const physics_mover *b) {
    if (duty_of(a) != duty_of(b)) {
        return duty_of(a) > duty_of(b);
    }
    return a->margin < b->margin || (a->margin == b->margin && a->def.id < b->def.id);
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
    /* Actors have yet to move, and one that pushes a body will follow it. */
    if (!pair->b->actor && physics_final_distance(pair) > allowed * physics_pair_slop(pair)) {
        return VARVE_OK;
    }
    physics_mover *keeper = sign > 0 ? pair->a : pair->b;
    if (keeper->status == PHYSICS_ASLEEP) {
        physics_wake(physics, keeper);
    }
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

    return VARVE_OK;
}

varve_status physics_remember_contacts(physics_state *physics) {
    for (size_t i = 0; i < physics->contacts.count; i++) {
        VARVE_TRY(physics_remember(physics, physics_contact_in_turn(physics, i)));
    }
    return VARVE_OK;
}

/* A slow actor takes several frames to sink by its slop, and only then meets a wall again. A
 * sleeper could not notice the end of a contact that bears no load. */
static bool lasts(const varve_context *context, const physics_mover *mover,
                  const physics_touch *touch) {
    if (touch->frame != context->frame) {
        return mover->actor && varve_dot(mover->pace, touch->normal) <= PHYSICS_GENTLE &&
               (double)(context->frame - touch->frame) * context->dt <
                   2 * mover->slop / PHYSICS_GENTLE;
    }
    return mover->status == PHYSICS_AWAKE || varve_length(touch->impulse) > 0;
}

/* Drops the contacts that have ended. */
void physics_forget(const physics_state *physics, physics_mover *mover) {
    size_t kept = 0;
    for (size_t i = 0; i < mover->touches.count; i++) {
        if (lasts(physics->context, mover, &mover->touches.items[i])) {
            mover->touches.items[kept++] = mover->touches.items[i];
        }
    }
    mover->touches.count = kept;
}
