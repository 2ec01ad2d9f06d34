/* Looks contacts up, stores them and lets them expire. */
#include "physics/contact_cache.h"

#include "physics/actors/actors.h"
#include "physics/physics.h"

/* Normals within 25 degrees are one contact; a floor and a wall of the same terrain are two. */
#define SAME_NORMAL 0.9

/* Whoever is stepped more surely keeps a contact, or else the smaller, so every list is short. */
static int priority_of(const physics_mover *mover) {
    return mover->status == PHYSICS_HELD || mover->status == PHYSICS_STUCK ? 0
           : mover->actor != NULL                                          ? 2
                                                                           : 1;
}

bool physics_keeps_contact(const physics_mover *a, const physics_mover *b) {
    if (priority_of(a) != priority_of(b)) {
        return priority_of(a) > priority_of(b);
    }
    return physics_is_smaller(a->margin, a->id, b->margin, b->id);
}

static physics_cached_contact *find_kept(const physics_mover *keeper, varve_id other,
                                         varve_vec3 normal, bool with_solid) {
    physics_cached_contact *best = NULL;
    double nearest = with_solid ? SAME_NORMAL : -2;
    for (size_t i = 0; i < keeper->contacts.count; i++) {
        physics_cached_contact *cached = &keeper->contacts.items[i];
        if (cached->other == other && varve_dot(cached->normal, normal) > nearest) {
            nearest = varve_dot(cached->normal, normal);
            best = cached;
        }
    }
    return best;
}

physics_cached_contact *physics_find_contact(physics_mover *a, physics_mover *b, varve_id other,
                                             varve_vec3 normal, double *sign) {
    bool first = physics_keeps_contact(a, b);
    *sign = first ? 1 : -1;
    return find_kept(first ? a : b, first ? other : a->id, varve_scale(normal, *sign), b->id == 0);
}

void physics_raise_collision(physics_state *physics, const physics_contact *contact) {
    if (!(physics_is_quiet(contact->a) &&
          (contact->b == &physics->fixed || physics_is_quiet(contact->b)))) {
        varve_id other = contact->b == &physics->fixed ? contact->other : contact->b->name;
        varve_physics_collision row = {other, contact->point, contact->normal,
                                       contact->impact_speed};
        varve_emit(physics->context, PHYSICS_COLLISION_EVENT, contact->a->name, &row);
    }
}

varve_status physics_cache_contact(physics_state *physics, const physics_contact *contact) {
    varve_context *context = physics->context;
    double sign;
    physics_cached_contact *cached =
        physics_find_contact(contact->a, contact->b, contact->other, contact->normal, &sign);
    if (cached == NULL && contact->impact_speed > PHYSICS_GENTLE) {
        physics_raise_collision(physics, contact);
    }
    double allowed = cached == NULL ? PHYSICS_TOUCHING : PHYSICS_PARTED;
    /* Actors have yet to move, and one that pushes a body will follow it. */
    if (contact->b->actor == NULL &&
        contact->distance > allowed * varve_min(contact->a->slop, contact->b->slop)) {
        return VARVE_OK;
    }
    physics_mover *keeper = sign > 0 ? contact->a : contact->b;
    if (keeper->status == PHYSICS_ASLEEP) {
        physics_wake(physics, keeper);
    }
    physics_cached_contact seen = {.other = sign > 0 ? contact->other : contact->a->id,
                                   .frame = context->frame,
                                   .normal = varve_scale(contact->normal, sign),
                                   .impulse = varve_scale(contact->impulse, sign)};
    if (cached != NULL) {
        *cached = seen;
    } else if (!VARVE_PUSH(context->memory, &keeper->contacts, seen)) {
        return VARVE_NO_MEMORY;
    }
    return VARVE_OK;
}

bool physics_record_contact(const physics_state *physics, const physics_contact *contact,
                            double slop) {
    physics_cached_contact *cached =
        find_kept(contact->a, contact->other, contact->normal, contact->b == &physics->fixed);
    physics_cached_contact seen = {contact->other, physics->context->frame, contact->normal,
                                   contact->impulse};
    if (cached != NULL && contact->distance <= PHYSICS_PARTED * slop) {
        *cached = seen;
    } else if (cached == NULL && contact->distance <= PHYSICS_TOUCHING * slop) {
        (void)VARVE_PUSH(physics->context->memory, &contact->a->contacts, seen);
    }
    return cached == NULL;
}

/* A slow actor takes several frames to sink by its slop, and only then meets a wall again. A
 * sleeper could not notice the end of a contact that bears no load. */
static bool lasts(const varve_context *context, const physics_mover *mover,
                  const physics_cached_contact *cached) {
    if (cached->frame != context->frame) {
        return mover->actor != NULL &&
               varve_dot(mover->actor->pace, cached->normal) <= PHYSICS_GENTLE &&
               (double)(context->frame - cached->frame) * context->dt <
                   2 * mover->slop / PHYSICS_GENTLE;
    }
    return mover->status == PHYSICS_AWAKE || varve_length(cached->impulse) > 0;
}

void physics_expire_contacts(const physics_state *physics, physics_mover *mover) {
    size_t kept = 0;
    for (size_t i = 0; i < mover->contacts.count; i++) {
        if (lasts(physics->context, mover, &mover->contacts.items[i])) {
            mover->contacts.items[kept++] = mover->contacts.items[i];
        }
    }
    mover->contacts.count = kept;
}
