/* Moves drops with the bodies and actors that they ride on, or that run into them. It comes before
 * the drops' own moves, which then meet the movers as if those stood still. */
#include "blood/flight.h"

#include "geometry/bounds.h"

#include <varve/bodies.h>

/* Around a mover's bounds: it holds every drop that lies on it. */
#define MARGIN 1e-3

static const bvh_rule rule = {.leaf_size = 2, .sampled = true};

static blood_box box_of(varve_bounds bounds) {
    return (blood_box){{bounds.low.x, bounds.low.y}, {bounds.high.x, bounds.high.y}};
}

varve_status blood_carriers_index(blood_carriers *carriers, varve_memory *memory) {
    hash_map_clear(&carriers->places);
    for (size_t i = 0; i < carriers->list.count; i++) {
        if (!hash_map_put(memory, &carriers->places, carriers->list.items[i].id, i)) {
            return VARVE_NO_MEMORY;
        }
    }
    return VARVE_OK;
}

static varve_status list_movers(blood_state *blood) {
    varve_context *context = blood->context;
    blood_carriers *carriers = &blood->carriers;
    blood_carrier_list spare = carriers->previous;
    carriers->previous = carriers->list;
    carriers->list = spare;
    carriers->list.count = carriers->shown.count = carriers->shown_bounds.count = 0;
    for (size_t i = 0; i < varve_mover_count(context); i++) {
        const varve_mover *mover = varve_mover_at(context, i);
        blood_carrier carrier = {mover->id,
                                 mover->shape.centre,
                                 mover->shape.axes,
                                 varve_bounds_grow(varve_convex_bounds(&mover->shape), MARGIN),
                                 {mover->velocity.x, mover->velocity.y}};
        double z = blood->params->plane_z;
        if (carrier.bounds.low.z > z || z > carrier.bounds.high.z) {
            continue;
        }
        /* The map is still the last frame's. */
        if (hash_map_find(&carriers->places, mover->id) == HASH_MAP_ABSENT) {
            blood_tiles_forget(&blood->tiles, box_of(carrier.bounds));
        }
        if (!VARVE_PUSH(context->memory, &carriers->list, carrier)) {
            return VARVE_NO_MEMORY;
        }
        varve_body body = {.size = sizeof body};
        if (!varve_body_get(context, carrier.id, &body) &&
            (!VARVE_PUSH(context->memory, &carriers->shown,
                         (blood_shown){carrier.id, mover->shape}) ||
             !VARVE_PUSH(context->memory, &carriers->shown_bounds, carrier.bounds))) {
            return VARVE_NO_MEMORY;
        }
    }
    if (!bvh_reserve(&carriers->shown_tree, context->memory, rule, carriers->shown.count)) {
        return VARVE_NO_MEMORY;
    }
    bvh_rebuild(
        &carriers->shown_tree, rule,
        (bvh_source){.boxes = carriers->shown_bounds.items, .count = carriers->shown.count});
    return blood_carriers_index(carriers, context->memory);
}

void blood_cast_movers(const blood_carriers *carriers, varve_context *context,
                       const varve_ray *rays, varve_hit *hits, size_t count) {
    varve_cast(context, VARVE_BODIES, rays, hits, count);
    blood_cast_shown(carriers, rays, hits, count);
}

void blood_cast_shown(const blood_carriers *carriers, const varve_ray *rays, varve_hit *hits,
                      size_t count) {
    for (size_t i = 0; i < count; i++) {
        /* A body that a drop is inside does not hide the others. */
        hits[i].t = hits[i].t == 0 && varve_dot(hits[i].normal, hits[i].normal) == 0 ? VARVE_MISS
                                                                                     : hits[i].t;
        bvh_search search = bvh_search_ray(&carriers->shown_tree, 0, &rays[i], 0);
        for (uint32_t item; bvh_search_next(&search, &item);) {
            const blood_shown *shown = &carriers->shown.items[item];
            varve_hit hit = {.id = shown->id};
            if (varve_convex_cast(&shown->shape, rays[i].from, rays[i].along, &hit.t,
                                  &hit.normal) &&
                varve_dot(hit.normal, hit.normal) > 0 && hit.t < hits[i].t) {
                hits[i] = hit;
            }
        }
    }
}

bool blood_movers_near(const blood_carriers *carriers, varve_context *context, varve_bounds box) {
    bvh_search search = bvh_search_box(&carriers->shown_tree, 0, box);
    for (uint32_t item; bvh_search_next(&search, &item);) {
        if (varve_bounds_touch(carriers->shown_bounds.items[item], box)) {
            return true;
        }
    }
    return carriers->list.count > 0 && varve_near(context, VARVE_BODIES, box);
}

static varve_status note_shift(blood_state *blood, const blood_carrier *before) {
    blood_carriers *carriers = &blood->carriers;
    blood_shift shift = {.before = *before};
    varve_bounds swept = before->bounds;
    uint32_t number = blood_carrier_number(carriers, before->id);
    if (number != 0) {
        const blood_carrier *after = &carriers->list.items[number - 1];
        bool unturned =
            vec3_equal(before->axes.x, after->axes.x) && vec3_equal(before->axes.y, after->axes.y);
        bool alike = vec3_equal(before->bounds.low, after->bounds.low) &&
                     vec3_equal(before->bounds.high, after->bounds.high);
        if (unturned && alike) {
            return VARVE_OK;
        }
        blood_tiles_forget(&blood->tiles, box_of(after->bounds));
        const varve_mover *mover = varve_mover_find(blood->context, after->id);
        if (mover && !mover->teleported) {
            shift.after = after;
            shift.parallel = unturned && before->centre.z == after->centre.z;
            swept = varve_bounds_union(swept, after->bounds);
        }
    }
    blood_tiles_forget(&blood->tiles, box_of(before->bounds));
    varve_memory *memory = blood->context->memory;
    return VARVE_PUSH(memory, &carriers->shifts, shift) &&
                   VARVE_PUSH(memory, &carriers->swept, swept)
               ? VARVE_OK
               : VARVE_NO_MEMORY;
}

/* Where a point that is fixed to the mover has gone, seen in the plane. */
static varve_vec2 carried(const blood_shift *shift, varve_vec2 point, double z) {
    varve_vec3 local = varve_unrotate(
        &shift->before.axes, varve_sub(varve_v3(point.x, point.y, z), shift->before.centre));
    varve_vec3 moved = varve_add(shift->after->centre, varve_rotate(&shift->after->axes, local));
    return (varve_vec2){moved.x, moved.y};
}

/* Even a carried drop goes only along a leg that was cast. */
static bool way_is_clear(blood_state *blood, varve_vec2 from, varve_vec2 to) {
    blood_flight flight = {.at = from, .leg = blood_sub(to, from)};
    blood_contact contact;
    blood_cast_binned(&blood->surfaces, &(blood_line){from, to}, &contact, 1);
    varve_ray ray = blood_world_ray(blood, &flight);
    varve_hit hit;
    varve_cast(blood->context, VARVE_BLOCKS_MOTION, &ray, &hit, 1);
    varve_count(blood->context, BLOOD_RAYS, 1);
    return contact.t == VARVE_MISS && hit.t == VARVE_MISS;
}

static void put(blood_state *blood, size_t i, varve_vec2 at, varve_vec2 gained) {
    blood_pool *pool = &blood->pool;
    pool->x[i] = at.x;
    pool->y[i] = at.y;
    pool->vx[i] += gained.x;
    pool->vy[i] += gained.y;
    pool->blocks[i / BLOOD_BLOCK].stale = true;
    pool->stamp = blood->context->stamp;
}

/* Puts a drop just outside the shifted mover, where a ray in the plane meets it. */
static bool land(blood_state *blood, size_t i, const blood_shift *shift, varve_vec2 from,
                 varve_vec2 to) {
    blood_pool *pool = &blood->pool;
    blood_flight flight = {.at = from, .leg = blood_sub(to, from)};
    blood_contact contact = {.t = VARVE_MISS};
    varve_ray ray = blood_world_ray(blood, &flight);
    varve_hit hit;
    blood_cast_movers(&blood->carriers, blood->context, &ray, &hit, 1);
    varve_count(blood->context, BLOOD_RAYS, 1);
    blood_mover_contact(blood, &flight, &hit, &contact);
    if (contact.t == VARVE_MISS || hit.id != shift->after->id) {
        return false;
    }
    varve_vec2 at =
        blood_advance(blood_advance(from, flight.leg, contact.t), contact.normal, BLOOD_SKIN);
    if (!way_is_clear(blood, (varve_vec2){pool->x[i], pool->y[i]}, at)) {
        return false;
    }
    uint32_t old = blood_carrier_number(&blood->carriers, pool->carriers[i]);
    put(blood, i, at,
        blood_sub(blood_carrier_velocity(&blood->carriers, old), shift->after->velocity));
    pool->carriers[i] = shift->after->id;
    pool->tags[i] = blood_tag_on_surface(pool->tags[i], contact.normal) & ~(uint32_t)BLOOD_RESTING;
    return true;
}

/* A turn out of the plane changes the mover's outline in it, so the drop looks for that again. A
 * drop that cannot follow is scraped off. */
static void ride(blood_state *blood, size_t i, const blood_shift *shift) {
    blood_pool *pool = &blood->pool;
    varve_vec2 from = {pool->x[i], pool->y[i]};
    if (shift->after) {
        varve_vec2 to = carried(shift, from, blood->params->plane_z);
        if (shift->parallel && way_is_clear(blood, from, to)) {
            put(blood, i, to, (varve_vec2){0, 0});
            return;
        }
        double turn = varve_length(varve_sub(shift->after->axes.z, shift->before.axes.z));
        double doubt = MARGIN + 2 * (fabs(shift->after->centre.z - shift->before.centre.z) +
                                     turn * varve_length(bounds_extent(shift->before.bounds)));
        varve_vec2 out = blood_scale(blood_tag_normal(pool->tags[i]), doubt);
        if (!shift->parallel && land(blood, i, shift, blood_add(to, out), blood_sub(to, out))) {
            return;
        }
    }
    put(blood, i, from, shift->before.velocity);
    pool->carriers[i] = 0;
    pool->tags[i] = blood_tag_in_air(pool->tags[i]) & ~(uint32_t)BLOOD_RESTING;
}

/* Its own carrier comes first, and then the first that has run into it: as the mover sees
 * it, the drop went from where it would have been carried to where it is. */
static void shift_drop(blood_state *blood, size_t i) {
    const blood_carriers *carriers = &blood->carriers;
    blood_pool *pool = &blood->pool;
    double z = blood->params->plane_z;
    varve_vec3 point = {pool->x[i], pool->y[i], z};
    uint32_t near_ones[16], count = 0;
    bvh_search search = bvh_search_box(&carriers->tree, 0, (varve_bounds){point, point});
    for (uint32_t item; bvh_search_next(&search, &item);) {
        const blood_shift *shift = &carriers->shifts.items[item];
        if (shift->before.id == pool->carriers[i]) {
            ride(blood, i, shift);
        } else if (shift->after && count < VARVE_COUNT(near_ones) &&
                   varve_bounds_touch(carriers->swept.items[item], search.box)) {
            near_ones[count++] = item;
        }
    }
    for (uint32_t k = 0; k < count; k++) {
        const blood_shift *shift = &carriers->shifts.items[near_ones[k]];
        varve_vec2 at = {pool->x[i], pool->y[i]};
        if (land(blood, i, shift, carried(shift, at, z), at)) {
            return;
        }
    }
}

static bool is_near_a_shift(const blood_state *blood, const blood_block *block) {
    double z = blood->params->plane_z;
    varve_bounds box = {{block->bounds.low.x, block->bounds.low.y, z},
                        {block->bounds.high.x, block->bounds.high.y, z}};
    bvh_search search = bvh_search_box(&blood->carriers.tree, 0, box);
    uint32_t item;
    return block->stale || bvh_search_next(&search, &item);
}

varve_status blood_carry(blood_state *blood) {
    blood_carriers *carriers = &blood->carriers;
    VARVE_TRY(list_movers(blood));
    carriers->shifts.count = carriers->swept.count = 0;
    for (size_t i = 0; i < carriers->previous.count; i++) {
        VARVE_TRY(note_shift(blood, &carriers->previous.items[i]));
    }
    if (carriers->shifts.count == 0 || blood->pool.alive == 0) {
        return VARVE_OK;
    }
    if (!bvh_reserve(&carriers->tree, blood->context->memory, rule, carriers->swept.count)) {
        return VARVE_NO_MEMORY;
    }
    bvh_rebuild(&carriers->tree, rule,
                (bvh_source){.boxes = carriers->swept.items, .count = carriers->swept.count});
    for (size_t block = 0; block < blood_block_count(&blood->pool); block++) {
        size_t count = is_near_a_shift(blood, &blood->pool.blocks[block])
                           ? blood_block_size(&blood->pool, block)
                           : 0;
        for (size_t i = 0; i < count; i++) {
            shift_drop(blood, block * BLOOD_BLOCK + i);
        }
    }
    return VARVE_OK;
}

/* They are saved as words, so the core cannot judge their numbers. */
bool blood_carriers_are_possible(const blood_carriers *carriers) {
    for (size_t i = 0; i < carriers->list.count; i++) {
        const blood_carrier *c = &carriers->list.items[i];
        double size = varve_length(c->centre) + varve_length(c->bounds.low) +
                      varve_length(c->bounds.high) + varve_length(c->axes.x) +
                      varve_length(c->axes.y) + varve_length(c->axes.z) + fabs(c->velocity.x) +
                      fabs(c->velocity.y);
        if (!(size < 1e6 * VARVE_WORLD_EXTENT)) {
            return false;
        }
    }
    return true;
}
