/* The contacts that last from frame to frame. They tell when a collision begins, and warm-start
 * the solver. */
#ifndef PHYSICS_CONTACT_CACHE_H
#define PHYSICS_CONTACT_CACHE_H

#include "physics/movers.h"

/* Slower than this, in m/s, a meeting is no impact: it neither bounces nor raises an event. */
#define PHYSICS_GENTLE 1e-3

/* One of a contact's two movers keeps it. It is hashed and saved as 64-bit words, so its layout is
 * frozen. */
typedef struct physics_cached_contact {
    varve_id other;
    int64_t frame;      /* when it was last seen */
    varve_vec3 normal;  /* towards the mover that keeps it */
    varve_vec3 impulse; /* on that mover, in that frame */
} physics_cached_contact;

/* A contact as a solver or an actor leaves it at the end of a frame. */
typedef struct physics_contact {
    physics_mover *a, *b; /* `b` is the world's `fixed` mover for a solid */
    varve_id other;       /* b's id, or the solid's */
    varve_vec3 point;
    varve_vec3 normal; /* from b towards a */
    double distance;
    double impact_speed; /* of its first impact in this frame */
    varve_vec3 impulse;  /* on a */
} physics_contact;

/* Whether the first of two movers keeps their contacts. Of two awake bodies, the smaller does. */
static inline bool physics_is_smaller(double margin, varve_id id, double other_margin,
                                      varve_id other) {
    return (margin < other_margin) | ((margin == other_margin) & (id < other));
}

bool physics_keeps_contact(const physics_mover *a, const physics_mover *b);

/* NULL if the contact is new. `sign` turns the cached vectors into those that act on `a`. */
physics_cached_contact *physics_find_contact(physics_mover *a, physics_mover *b, varve_id other,
                                             varve_vec3 normal, double *sign);

/* Raises a collision if the contact is new, and keeps it for the next frame if it is closed. */
varve_status physics_cache_contact(physics_state *physics, const physics_contact *contact);

/* The same in two halves, for a contact that `a` keeps. The first may be done on any thread, and
 * returns whether the contact is new. It does not read `b`, and so is told the smaller slop of the
 * two. If memory runs out, the pool says so. */
bool physics_record_contact(const physics_state *physics, const physics_contact *contact,
                            double slop);
void physics_raise_collision(physics_state *physics, const physics_contact *contact);

/* Drops the contacts that have ended. */
void physics_expire_contacts(const physics_state *physics, physics_mover *mover);

#endif
