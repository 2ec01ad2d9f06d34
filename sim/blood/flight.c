/* How a drop moves, and what it does when it hits. docs/blood.md has the formulas. */
#include "blood/flight.h"

#include "platform/compiler.h"

#include <assert.h>

#define REST_SPEED 0.005  /* m/s; a drop that friction can hold stops below this */
#define SPLAT_SPEED 0.5   /* m/s; after its first, a drop's gentler hits make no splat */
#define CAPTURE_SPEED 1.0 /* m/s; full grip swallows a rebound up to this */
#define WEDGED 1e-3       /* m; a drop that used all its hits to get no farther is in a crack */

/* `damping` and grip are what a slide loses in a sixtieth of a second. */
#define SLIDES_PER_SECOND 60.0

#define SLIDE_HITS_PER_SECOND 8.0
#define CROWDED_HITS_PER_METRE 150.0 /* where a drop is half way to sliding freely */
#define MOST_SLIP 0.92               /* the share of friction that a crowd can take away */
#define PUSH_SPEED 1.0               /* m/s */

/* The chord of the parabola, (v + a t / 2) t, so that free flight is exact at any tick rate and
 * stride. */
static void aim(blood_flight *flight) {
    varve_vec2 mean = blood_advance(flight->velocity, flight->acceleration, flight->left * 0.5);
    flight->leg = blood_scale(mean, flight->left);
}

void blood_flight_begin(const blood_state *blood, size_t index, blood_flight *flight) {
    const blood_pool *pool = &blood->pool;
    int32_t stride = blood->params->stride;
    int32_t age = stride > 1 ? blood->context->frame - pool->born[index] : 1;
    /* One by one, since gcc clears a struct of this size with a slow string instruction. */
    flight->index = index;
    flight->at = (varve_vec2){pool->x[index], pool->y[index]};
    flight->velocity = (varve_vec2){pool->vx[index], pool->vy[index]};
    flight->acceleration = blood->frame.gravity;
    flight->left = (age < stride ? age : stride) * blood->context->dt;
    flight->tag = pool->tags[index];
    flight->hits = flight->marked = 0;
    flight->slid = false;
    flight->carrier = UNLIKELY(pool->carriers != NULL)
                          ? blood_carrier_number(&blood->carriers, pool->carriers[index])
                          : 0;
    aim(flight);
    if (flight->tag & BLOOD_SLIDING) {
        /* Gravity alone would not find a wall again. */
        double reach = blood->frame.adhesion * flight->left * flight->left * 0.5 + 2 * BLOOD_SKIN;
        flight->leg = blood_advance(flight->leg, blood_tag_normal(flight->tag), -reach);
    }
}

/* A Galilean change of frame, to that of another carrier or of none. */
static void board(const blood_state *blood, blood_flight *flight, uint32_t carrier) {
    if (UNLIKELY(flight->carrier != carrier)) {
        varve_vec2 gained = blood_sub(blood_carrier_velocity(&blood->carriers, flight->carrier),
                                      blood_carrier_velocity(&blood->carriers, carrier));
        flight->velocity = blood_add(flight->velocity, gained);
        flight->carrier = carrier;
    }
}

static NO_INLINE void note_carrier(blood_state *blood, blood_flight *flight) {
    if (!(flight->tag & (BLOOD_SLIDING | BLOOD_RESTING))) {
        board(blood, flight, 0);
    }
    bool rides = flight->carrier != 0 && (flight->tag & BLOOD_SLIDING);
    blood->pool.carriers[flight->index] =
        rides ? blood->carriers.list.items[flight->carrier - 1].id : 0;
}

/* Puts the drop back in the pool, and returns false for there being no more legs. */
static bool end(blood_state *blood, blood_flight *flight) {
    blood_pool *pool = &blood->pool;
    if (UNLIKELY(pool->carriers != NULL)) {
        note_carrier(blood, flight);
    }
    pool->x[flight->index] = flight->at.x;
    pool->y[flight->index] = flight->at.y;
    pool->vx[flight->index] = flight->velocity.x;
    pool->vy[flight->index] = flight->velocity.y;
    pool->tags[flight->index] = flight->tag;
    return false;
}

static void rest(blood_flight *flight) {
    flight->velocity = (varve_vec2){0, 0};
    flight->tag |= BLOOD_RESTING;
}

/* d / (d + d_half): from 0 for a drop on its own towards 1 in a crowd. */
static double crowding(const blood_state *blood, uint32_t cell) {
    double hits = cell != BLOOD_NO_CELL ? blood->cells.crowds[cell].count : 0;
    double density = blood->params->spill * varve_max(hits - BLOOD_FEW_HITS, 0);
    return density / (density + CROWDED_HITS_PER_METRE * blood->cells.size);
}

/* A hit, in the frame of the surface. */
typedef struct impact {
    varve_vec2 normal, tangent;
    double speed; /* along the tangent, after the hit has slowed it */
    double ease;  /* the crowding, as far as it has an effect on this surface */
} impact;

/* The share of its speed along the surface that a drop keeps. */
static double kept_speed(const blood_state *blood, const blood_flight *flight, double grip,
                         double ease) {
    double kept = (1 - blood->params->damping * (1 - MOST_SLIP * ease)) * (1 - grip);
    if ((flight->tag & BLOOD_SLIDING) && kept > 0) {
        return kept / (kept + SLIDES_PER_SECOND * flight->left * (1 - kept));
    }
    return kept;
}

/* Coulomb friction: the drop rests if `hold` can cancel both its slope and its speed. */
static void slide(const blood_state *blood, blood_flight *flight, impact hit) {
    if (flight->tag & BLOOD_JOSTLED) {
        double push = varve_random_between(blood->frame.pushes, flight->index, -1, 1);
        hit.speed += push * PUSH_SPEED * hit.ease;
    }
    flight->tag = blood_tag_on_surface(flight->tag, hit.normal) & ~(uint32_t)BLOOD_JOSTLED;

    double slope = blood_dot(blood->frame.gravity, hit.tangent);
    double hold = blood->frame.hold * (1 - MOST_SLIP * hit.ease);
    double unheld = hit.speed + slope * flight->left;
    if (fabs(slope) <= hold && fabs(unheld) <= hold * flight->left + REST_SPEED) {
        rest(flight);
        return;
    }
    flight->velocity = blood_scale(hit.tangent, hit.speed);
    flight->acceleration = blood_scale(hit.tangent, slope - copysign(hold, unheld));
}

/* Only blood that arrives from the air splats and jostles, or a pool would keep itself moving. */
static void splat(blood_flight *flight, double approach, double up) {
    bool first = !(flight->tag & BLOOD_TOUCHED);
    if (first || (!(flight->tag & BLOOD_SLIDING) && approach > SPLAT_SPEED)) {
        flight->mark.weight = BLOOD_HIT_WEIGHT;
        flight->mark.speed = (float)approach;
        flight->tag |= BLOOD_TOUCHED | (first || up > 0.5 ? BLOOD_JOSTLED : 0);
    }
}

static void respond(const blood_state *blood, blood_flight *flight, varve_vec2 normal) {
    const blood_params *params = blood->params;
    double up = varve_clamp(normal.y, -1, 1);
    double grip = params->stickiness * (1 - varve_max(up, 0));
    double approach = varve_max(-blood_dot(flight->velocity, normal), 0);
    double rebound = approach * params->bounce * (1 - params->stickiness) *
                     (1 - params->stickiness * (1 - up) * 0.5);
    splat(flight, approach, up);

    impact hit = {.normal = normal, .tangent = {normal.y, -normal.x}};
    hit.ease = crowding(blood, flight->mark.cell) * (1 - grip);
    hit.speed =
        blood_dot(flight->velocity, hit.tangent) * kept_speed(blood, flight, grip, hit.ease);

    /* A hop that would be over within one update is no hop. */
    double press = -blood_dot(blood->frame.gravity, normal);
    double hop = varve_max(press, 0) * params->stride * blood->context->dt * 0.5;
    if (rebound <= hop + grip * CAPTURE_SPEED && press + blood->frame.adhesion >= 0) {
        slide(blood, flight, hit);
        if (!flight->slid && !(flight->tag & BLOOD_RESTING)) {
            flight->mark.weight +=
                (uint32_t)(flight->left * SLIDE_HITS_PER_SECOND * BLOOD_HIT_WEIGHT);
            flight->slid = true;
        }
    } else {
        flight->tag = blood_tag_in_air(flight->tag);
        flight->velocity = blood_advance(blood_scale(hit.tangent, hit.speed), normal, rebound);
        flight->acceleration = blood->frame.gravity;
    }
}

static void stop(const blood_pool *pool, blood_flight *flight) {
    varve_vec2 start = {pool->x[flight->index], pool->y[flight->index]};
    flight->velocity = (varve_vec2){0, 0};
    if ((flight->tag & BLOOD_SLIDING) && blood_max_norm(blood_sub(flight->at, start)) < WEDGED) {
        rest(flight);
    }
}

bool blood_flight_travel(blood_state *blood, blood_flight *flight, const blood_contact *contact) {
    if (contact->t == VARVE_MISS) {
        flight->at = blood_flight_line(flight).to;
        flight->velocity = blood_advance(flight->velocity, flight->acceleration, flight->left);
        flight->tag = flight->hits > 0 ? flight->tag : blood_tag_in_air(flight->tag);
        return end(blood, flight);
    }
    if (contact->normal.x == 0 && contact->normal.y == 0) {
        flight->tag = blood_tag_in_air(flight->tag);
        rest(flight); /* buried, until the solid goes */
        return end(blood, flight);
    }

    /* The drop only ever goes along legs that were cast, so it is never placed past anything. */
    if (contact->gap > 1.25 * BLOOD_SKIN) {
        double t = varve_min((contact->gap - BLOOD_SKIN) / contact->closing, 1);
        flight->at = blood_advance(flight->at, flight->leg, t);
        flight->velocity = blood_advance(flight->velocity, flight->acceleration, flight->left * t);
        flight->left *= 1 - t;
    }
    flight->mark = blood_mark_at(&blood->cells, flight->at);
    if (flight->mark.cell != BLOOD_NO_CELL) {
        PREFETCH(&blood->cells.crowds[flight->mark.cell]);
    }
    return true;
}

bool blood_flight_react(blood_state *blood, blood_flight *flight, const blood_contact *contact,
                        blood_marks *marks) {
    board(blood, flight, contact->carrier);
    respond(blood, flight, contact->normal);
    if (flight->mark.weight > 0 && flight->hits >= flight->marked) {
        marks->items[marks->count++] = flight->mark;
    }
    if (++flight->hits == BLOOD_MAX_HITS) {
        stop(&blood->pool, flight);
    }
    if (flight->hits == BLOOD_MAX_HITS || (flight->tag & BLOOD_RESTING)) {
        return end(blood, flight);
    }
    aim(flight);
    if (contact->gap < 0.75 * BLOOD_SKIN) {
        flight->leg = blood_advance(flight->leg, contact->normal, BLOOD_SKIN - contact->gap);
    }
    return true;
}

void blood_marks_make_room(blood_state *blood, blood_marks *marks, size_t wanted) {
    assert(marks->count <= BLOOD_MARKS && wanted <= BLOOD_MARKS);
    if (marks->count + wanted > BLOOD_MARKS) {
        blood_cells_add(&blood->cells, marks->items, marks->count);
        marks->count = 0;
    }
}
