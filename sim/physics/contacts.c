/* Finds what each mover touches at the start of a frame, and which others it could reach. */
#include "physics/physics.h"

varve_status physics_add_contact(physics_state *physics, physics_pair pair, varve_id other,
                                 varve_vec3 point) {
    if (pair.b->rank != PHYSICS_NONE &&
        (pair.a->rank == PHYSICS_NONE || pair.a->rank < pair.b->rank)) {
        pair = (physics_pair){pair.b, pair.a, varve_scale(pair.normal, -1), pair.distance};
        other = pair.b->def.id;
    }
    double friction = pair.a->def.friction;
    if (pair.b != &physics->fixed && !pair.b->actor) {
        friction = sqrt(friction * pair.b->def.friction);
    }
    physics_contact contact = {.pair = pair,
                               .friction = friction,
                               .next = pair.a->contacts,
                               .other = other,
                               .point = point};
    pair.a->contacts = (uint32_t)physics->contacts.count;
    return VARVE_PUSH(physics->context->memory, &physics->contacts, contact) ? VARVE_OK
                                                                             : VARVE_NO_MEMORY;
}

/* By how much two boxes are apart on each axis; negative where they overlap. */
static varve_vec3 box_gaps(varve_bounds a, varve_bounds b) {
    return varve_highest(varve_sub(a.low, b.high), varve_sub(b.low, a.high));
}

/* Shapes that meet only edge to edge can pass each other, whichever normal their gap has. */
static bool only_graze(varve_vec3 gaps, double slop) {
    return (gaps.x > -slop) + (gaps.y > -slop) + (gaps.z > -slop) >= 2;
}

/* A contact that has opened a little, and is not opening further, has not ended. */
static void keep_in_touch(const physics_state *physics, const physics_pair *pair, varve_id other) {
    double parting = varve_dot(pair->normal, varve_sub(pair->a->velocity, pair->b->velocity));
    double distance = pair->distance + varve_max(parting, 0) * physics->context->dt;
    if (distance <= PHYSICS_PARTED * physics_pair_slop(pair)) {
        double sign;
        physics_touch *touch = physics_recall(pair->a, pair->b, other, pair->normal, &sign);
        if (touch != NULL && (sign > 0 || pair->b->status == PHYSICS_AWAKE)) {
            touch->frame = physics->context->frame;
            touch->impulse = varve_v3(0, 0, 0);
        }
    }
}

/* Whether a part lies wholly behind the plane of some other part that the body touches. The body
 * cannot reach it then, and this is what keeps it from catching on the seams of a floor. */
static bool is_hidden(const physics_state *physics, const physics_nearby *near, double slop) {
    for (size_t i = 0; i < physics->nearby.count; i++) {
        const physics_nearby *front = &physics->nearby.items[i];
        if (front != near && front->touching &&
            physics_extent(&near->part.shape, front->gap.normal) <=
                physics_extent(&front->part.shape, front->gap.normal) + slop / 4) {
            return true;
        }
    }
    return false;
}

static varve_status touch_solids(physics_state *physics, physics_mover *body) {
    VARVE_TRY(physics_gather_nearby(physics, body, body->margin));
    physics_nearby *nearby = physics->nearby.items;
    size_t count = physics->nearby.count;
    for (size_t i = 0; i < count; i++) {
        nearby[i].touching =
            nearby[i].gap.distance <= PHYSICS_TOUCHING * body->slop &&
            !only_graze(box_gaps(body->box, varve_convex_bounds(&nearby[i].part.shape)),
                        body->slop);
    }
    for (size_t i = 0; i < count; i++) {
        nearby[i].touching = nearby[i].touching && !is_hidden(physics, &nearby[i], body->slop);
    }
    body->clearance = body->margin;
    for (size_t i = 0; i < count; i++) {
        const physics_nearby *near = &nearby[i];
        physics_pair pair = {body, &physics->fixed, near->gap.normal, near->gap.distance};
        if (near->touching) {
            VARVE_TRY(physics_add_contact(physics, pair, near->part.id, near->gap.point));
        } else if (pair.distance < body->clearance && !is_hidden(physics, near, body->slop)) {
            body->clearance = pair.distance;
            keep_in_touch(physics, &pair, near->part.id);
        }
    }
    return VARVE_OK;
}

/* The plane across the axis on which two movers' boxes are farthest apart. */
static physics_pair pair_by_boxes(physics_mover *a, physics_mover *b, varve_vec3 gaps) {
    varve_vec3 apart = varve_sub(a->shape.centre, b->shape.centre);
    if (gaps.x >= gaps.y && gaps.x >= gaps.z) {
        return (physics_pair){a, b, {apart.x < 0 ? -1 : 1, 0, 0}, gaps.x};
    }
    if (gaps.y >= gaps.z) {
        return (physics_pair){a, b, {0, apart.y < 0 ? -1 : 1, 0}, gaps.y};
    }
    return (physics_pair){a, b, {0, 0, apart.z < 0 ? -1 : 1}, gaps.z};
}

bool physics_in_touch(const physics_mover *a, const physics_mover *b) {
    double slop = varve_min(a->slop, b->slop);
    return varve_bounds_touch(varve_bounds_grow(a->box, PHYSICS_TOUCHING * slop), b->box) &&
           !only_graze(box_gaps(a->box, b->box), slop) &&
           varve_convex_gap(&a->shape, &b->shape).distance <= PHYSICS_TOUCHING * slop;
}

static varve_status touch_mover(physics_state *physics, physics_mover *a, physics_mover *b) {
    varve_vec3 gaps = box_gaps(a->box, b->box);
    physics_pair pair = pair_by_boxes(a, b, gaps);
    double slop = physics_pair_slop(&pair);
    if (pair.distance <= PHYSICS_PARTED * slop && !only_graze(gaps, slop)) {
        varve_gap gap = varve_convex_gap(&a->shape, &b->shape);
        pair.normal = gap.normal;
        pair.distance = gap.distance;
        if (gap.distance <= PHYSICS_TOUCHING * slop) {

            return physics_add_contact(physics, pair, b->def.id, gap.point);
        }
        keep_in_touch(physics, &pair, b->def.id);
    }
    return VARVE_PUSH(physics->context->memory, &physics->pairs, pair) ? VARVE_OK : VARVE_NO_MEMORY;
}

/* A pair is taken up by the one of the two that is stepped first. */
static varve_status touch_movers(physics_state *physics, physics_mover *body) {
    const physics_link *link = &physics->links.items[body - physics->movers.items];
    for (size_t i = link->first; i < link->first + link->count; i++) {
        physics_mover *other = &physics->movers.items[physics->neighbours.items[i]];
        if (other->rank > body->rank) {
            VARVE_TRY(touch_mover(physics, body, other));
        }
    }
    return VARVE_OK;
}

/* A link leads to a list, and that to other movers, so each is fetched a turn before the next. */
static void fetch_neighbours(const physics_state *physics, size_t rank) {
    if (rank + 3 >= physics->stepped.count) {
        return;
    }
    const physics_ranked *turns = &physics->stepped.items[rank];
    const physics_link *links = physics->links.items, *next = &links[turns[1].item];
    __builtin_prefetch(&links[turns[3].item]);
    __builtin_prefetch(physics->neighbours.items + links[turns[2].item].first);
    physics_fetch_touches(physics_stepped(physics, rank + 2));
    for (size_t i = next->first; i < next->first + next->count; i++) {
        const physics_mover *other = &physics->movers.items[physics->neighbours.items[i]];
        __builtin_prefetch(&other->rank);
        __builtin_prefetch(&other->shape.centre);
        __builtin_prefetch(&other->slop);
        __builtin_prefetch(&other->box.high.z);
    }
}

varve_status physics_find_contacts(physics_state *physics) {
    for (size_t rank = 0; rank < physics->stepped.count; rank++) {
        fetch_neighbours(physics, rank);
        VARVE_TRY(touch_solids(physics, physics_in_turn(physics, rank)));
        VARVE_TRY(touch_movers(physics, physics_stepped(physics, rank)));
    }
    return VARVE_OK;
}
