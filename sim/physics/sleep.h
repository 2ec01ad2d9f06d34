/* Sleep. The bodies of an island that touch make a group, which sleeps once all of it has been
 * still for a while. A solver calls the last four in their order, when it has moved an island. */
#ifndef PHYSICS_SLEEP_H
#define PHYSICS_SLEEP_H

#include "physics/movers.h"

/* In seconds. */
#define PHYSICS_STILL_TIME 0.25

/* By rank in the island. */
typedef struct physics_sleep_groups {
    bool allowed;
    VARVE_LIST(uint32_t) parents; /* for union-find */
    VARVE_LIST(bool) restless;    /* it has not been still for long; later, its group has not */
    VARVE_LIST(bool) grounded;    /* it lies on something fixed, or in a heap that does */
} physics_sleep_groups;

void physics_wake(physics_state *physics, physics_mover *mover);

void physics_begin_sleep_groups(physics_state *physics);
void physics_join_sleep_groups(physics_state *physics, uint32_t rank, uint32_t other_rank);

/* `supported` is whether it has a contact, `moved` is how far it went in this frame, and `turned`
 * how far its turning has taken its surface while it has been still. Returns whether it still is.
 */
bool physics_time_rest(physics_state *physics, uint32_t rank, bool supported, double moved,
                       double turned);
void physics_sleep_still_groups(physics_state *physics);

#endif
