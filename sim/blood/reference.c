/* The plain statement of a move: every leg of every drop, against every segment and the world. */
#include "blood/flight.h"

static void move_drop(blood_state *blood, size_t index, blood_marks *marks) {
    blood_flight flight;
    blood_flight_begin(blood, index, &flight);
    blood_contact contact;
    uint64_t legs = 0;
    do {
        contact = blood_cast_all(&blood->surfaces, blood_flight_line(&flight));
        varve_ray ray = blood_world_ray(blood, &flight);
        varve_hit hit;
        varve_cast(blood->context, VARVE_BLOCKS_MOTION, &ray, &hit, 1);
        blood_world_contact(&flight, &hit, &contact);
        if (blood->params->hits_movers) {
            blood_cast_movers(&blood->carriers, blood->context, &ray, &hit, 1);
            blood_mover_contact(blood, &flight, &hit, &contact);
        }
        legs++;
    } while (blood_flight_travel(blood, &flight, &contact) &&
             blood_flight_react(blood, &flight, &contact, marks));
    varve_count(blood->context, BLOOD_CASTS, legs);
    varve_count(blood->context, BLOOD_RAYS, legs);
    varve_count(blood->context, BLOOD_HITS, flight.hits);
}

void blood_move_reference(blood_state *blood) {
    blood_pool *pool = &blood->pool;
    blood_marks marks;
    marks.count = 0;
    varve_timer_start(blood->context, BLOOD_TIME_MOVE);
    blood_wake(blood, 0, pool->alive);
    for (size_t i = 0; i < pool->alive; i++) {
        if (blood_is_due(pool->tags[i], blood->frame.turn)) {
            blood_marks_make_room(blood, &marks, BLOOD_MAX_HITS);
            move_drop(blood, i, &marks);
        }
        pool->blocks[i / BLOOD_BLOCK].stale = true;
    }
    blood_marks_make_room(blood, &marks, BLOOD_MARKS);
    pool->stamp = blood->context->stamp;
    varve_timer_stop(blood->context, BLOOD_TIME_MOVE);
}
