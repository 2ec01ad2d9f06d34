/* With `hits_movers`: the bodies and actors in the plane, and the drops that ride on them. A
 * rider's velocity is relative to its carrier. */
#ifndef VARVE_BLOOD_CARRIERS_H
#define VARVE_BLOOD_CARRIERS_H

#include "blood/plane.h"
#include "containers/hash_map.h"
#include "geometry/bvh.h"

/* A mover as a frame left it. It is visited as raw 64-bit words. */
typedef struct blood_carrier {
    varve_id id;
    varve_vec3 centre;
    varve_axes axes;
    varve_bounds bounds;
    varve_vec2 velocity;
} blood_carrier;

/* One that is not where it was. */
typedef struct blood_shift {
    blood_carrier before;
    const blood_carrier *after; /* NULL if it has left the plane, or was teleported */
    bool parallel;              /* it only moved within the plane, without turning */
} blood_shift;

/* A mover that is no body of physics, such as a host's own, is met by the shape that it shows. */
typedef struct blood_shown {
    varve_id id;
    varve_convex shape;
} blood_shown;

typedef VARVE_LIST(blood_carrier) blood_carrier_list;

typedef struct blood_carriers {
    blood_carrier_list list;
    hash_map places; /* by id */

    /* Only within a step. */
    blood_carrier_list previous;
    VARVE_LIST(blood_shift) shifts;
    VARVE_LIST(varve_bounds) swept; /* by each of those */
    bvh tree;
    VARVE_LIST(blood_shown) shown;
    VARVE_LIST(varve_bounds) shown_bounds;
    bvh shown_tree;
} blood_carriers;

/* As varve_cast and varve_near, of the movers in the plane. A ray that starts inside one, as at a
 * wound, passes out of it. */
void blood_cast_movers(const blood_carriers *carriers, varve_context *context,
                       const varve_ray *rays, varve_hit *hits, size_t count);
bool blood_movers_near(const blood_carriers *carriers, varve_context *context, varve_bounds box);

/* The second half of blood_cast_movers, once the world has been asked for its bodies. */
void blood_cast_shown(const blood_carriers *carriers, const varve_ray *rays, varve_hit *hits,
                      size_t count);

/* Flights know a carrier by its place in the list plus 1, and none by 0. */
static inline uint32_t blood_carrier_number(const blood_carriers *carriers, varve_id id) {
    return id ? (uint32_t)(hash_map_find(&carriers->places, id) + 1) : 0;
}

static inline varve_vec2 blood_carrier_velocity(const blood_carriers *carriers, uint32_t number) {
    return number ? carriers->list.items[number - 1].velocity : (varve_vec2){0, 0};
}

#endif
