/* One drop's move through one frame: straight legs, with a hit at the end of each but the last.
 * Every kernel moves a drop with these, so they can differ only in how they find the hits. */
#ifndef VARVE_BLOOD_FLIGHT_H
#define VARVE_BLOOD_FLIGHT_H

#include "blood/blood.h"

enum { BLOOD_MAX_HITS = 16 };

typedef struct blood_flight {
    size_t index; /* in the pool, which holds the drop as it was until the flight ends */
    varve_vec2 at, velocity, acceleration;
    varve_vec2 leg; /* the move to try next */
    double left;    /* seconds */
    uint32_t tag;
    uint32_t hits;
    uint32_t carrier; /* that its velocity is relative to: see blood_carrier_number */
    uint32_t marked;  /* how many of its hits an earlier try at this flight has marked already */
    bool slid;        /* its slide has been marked */
    blood_mark mark;  /* of the hit that it has come to */
} blood_flight;

/* Marks on their way to the cells. A flight leaves at most one for each hit. */
enum { BLOOD_MARKS = 2048 };
typedef struct blood_marks {
    size_t count;
    blood_mark items[BLOOD_MARKS];
} blood_marks;

void blood_flight_begin(const blood_state *blood, size_t index, blood_flight *flight);

/* Follows the leg to its contact, and then reacts to it, which gives the next leg. Each is false if
 * the flight has ended instead, and the drop is back in the pool. */
bool blood_flight_travel(blood_state *blood, blood_flight *flight, const blood_contact *contact);
bool blood_flight_react(blood_state *blood, blood_flight *flight, const blood_contact *contact,
                        blood_marks *marks);

/* Hands the marks in, if there is less room left than `wanted`. */
void blood_marks_make_room(blood_state *blood, blood_marks *marks, size_t wanted);

static inline blood_line blood_flight_line(const blood_flight *flight) {
    return (blood_line){flight->at, blood_add(flight->at, flight->leg)};
}

/* A ray overshoots its leg, so that no drop ends up so near a solid that it rounds to inside. */
static inline double blood_overshoot(varve_vec2 leg) {
    return 1 + BLOOD_SKIN / varve_max(blood_max_norm(leg), BLOOD_SKIN);
}

static inline varve_ray blood_world_ray(const blood_state *blood, const blood_flight *flight) {
    varve_vec2 along = blood_scale(flight->leg, blood_overshoot(flight->leg));
    return (varve_ray){{flight->at.x, flight->at.y, blood->params->plane_z}, {along.x, along.y, 0}};
}

/* world.c: that ray's hit replaces the contact if it is nearer. */
void blood_world_contact(const blood_flight *flight, const varve_hit *hit, blood_contact *contact);

/* The same for a hit on a mover. */
void blood_mover_contact(const blood_state *blood, const blood_flight *flight, const varve_hit *hit,
                         blood_contact *contact);

/* A point that is only just inside a solid, as where a body touched it, moved out of it. */
varve_vec2 blood_world_surface(blood_state *blood, varve_vec2 point);

#endif
