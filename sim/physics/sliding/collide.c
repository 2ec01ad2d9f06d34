/* The narrow phase: what each body touches at the start of a frame, and which others it could
 * reach. */
#include "physics/sliding/sliding.h"
#include "platform/compiler.h"

varve_status sliding_add_contact(sliding_solver *solver, sliding_pair pair, varve_id other,
                                 varve_vec3 point) {
    assert(pair.a->inverse_mass > 0 && pair.a != pair.b);
    if (pair.b->inverse_mass > 0 && pair.a < pair.b) {
        pair = (sliding_pair){pair.b, pair.a, varve_scale(pair.normal, -1), pair.distance};
        other = pair.b->mover->id;
    }
    double friction = pair.a->mover->friction;
    if (pair.b != solver->fixed && pair.b->mover->actor == NULL) {
        friction = sqrt(friction * pair.b->mover->friction);
    }
    sliding_contact contact = {.pair = pair,
                               .friction = friction,
                               .next = pair.a->first_contact,
                               .other = other,
                               .point = point};
    pair.a->first_contact = (uint32_t)solver->contacts.count;
    return VARVE_PUSH(solver->physics->context->memory, &solver->contacts, contact)
               ? VARVE_OK
               : VARVE_NO_MEMORY;
}

/* A contact that has opened a little, and is not opening further, has not ended. */
static void keep_cached(const varve_context *context, const sliding_pair *pair, varve_id other) {
    double parting = varve_dot(pair->normal, varve_sub(pair->a->velocity, pair->b->velocity));
    double distance = pair->distance + varve_max(parting, 0) * context->dt;
    if (distance <= PHYSICS_PARTED * sliding_pair_slop(pair)) {
        double sign;
        physics_cached_contact *cached =
            physics_find_contact(pair->a->mover, pair->b->mover, other, pair->normal, &sign);
        if (cached != NULL && (sign > 0 || pair->b->mover->status == PHYSICS_AWAKE)) {
            cached->frame = context->frame;
            cached->impulse = varve_v3(0, 0, 0);
        }
    }
}

/* Whether a part lies wholly behind the plane of some other part that the body touches. The body
 * cannot reach it then, and this is what prevents ghost collisions at the seams of a floor. */
static bool is_hidden(const physics_state *physics, const physics_nearby *back, double slop) {
    for (size_t i = 0; i < physics->nearby.count; i++) {
        const physics_nearby *front = &physics->nearby.items[i];
        if (front != back && front->touching &&
            physics_extent(&back->part.shape, front->gap.normal) <=
                physics_extent(&front->part.shape, front->gap.normal) + slop / 4) {
            return true;
        }
    }
    return false;
}

static varve_status collide_with_solids(sliding_solver *solver, sliding_body *body) {
    physics_state *physics = solver->physics;
    VARVE_TRY(physics_gather_nearby(physics, body->mover, body->margin));
    VARVE_TRY(physics_drop_hidden_triangles(physics, body->mover));
    physics_nearby *nearby = physics->nearby.items;
    size_t count = physics->nearby.count;
    for (size_t i = 0; i < count; i++) {
        nearby[i].touching =
            nearby[i].gap.distance <= PHYSICS_TOUCHING * body->slop &&
            !physics_only_graze(
                physics_box_gaps(body->mover->box, varve_convex_bounds(&nearby[i].part.shape)),
                body->slop);
    }
    for (size_t i = 0; i < count; i++) {
        nearby[i].touching = nearby[i].touching && !is_hidden(physics, &nearby[i], body->slop);
    }
    body->clearance = body->margin;
    for (size_t i = 0; i < count; i++) {
        const physics_nearby *solid = &nearby[i];
        sliding_pair pair = {body, solver->fixed, solid->gap.normal, solid->gap.distance};
        if (solid->touching) {
            VARVE_TRY(sliding_add_contact(solver, pair, solid->part.id, solid->gap.point));
        } else if (pair.distance < body->clearance && !is_hidden(physics, solid, body->slop)) {
            body->clearance = pair.distance;
            keep_cached(physics->context, &pair, solid->part.id);
        }
    }
    return VARVE_OK;
}

/* The plane across the axis on which two movers' boxes are farthest apart. */
static sliding_pair pair_by_boxes(sliding_body *a, sliding_body *b, varve_vec3 gaps) {
    varve_vec3 apart = varve_sub(a->mover->shape.centre, b->mover->shape.centre);
    if (gaps.x >= gaps.y && gaps.x >= gaps.z) {
        return (sliding_pair){a, b, {apart.x < 0 ? -1 : 1, 0, 0}, gaps.x};
    }
    if (gaps.y >= gaps.z) {
        return (sliding_pair){a, b, {0, apart.y < 0 ? -1 : 1, 0}, gaps.y};
    }
    return (sliding_pair){a, b, {0, 0, apart.z < 0 ? -1 : 1}, gaps.z};
}

static varve_status collide_pair(sliding_solver *solver, sliding_body *a, sliding_body *b) {
    const varve_context *context = solver->physics->context;
    varve_vec3 gaps = physics_box_gaps(a->mover->box, b->mover->box);
    sliding_pair pair = pair_by_boxes(a, b, gaps);
    double slop = sliding_pair_slop(&pair);
    if (pair.distance <= PHYSICS_PARTED * slop && !physics_only_graze(gaps, slop)) {
        varve_gap gap = varve_convex_gap(&a->mover->shape, &b->mover->shape);
        pair.normal = gap.normal;
        pair.distance = gap.distance;
        if (gap.distance <= PHYSICS_TOUCHING * slop) {
            return sliding_add_contact(solver, pair, b->mover->id, gap.point);
        }
        keep_cached(context, &pair, b->mover->id);
    }
    return VARVE_PUSH(context->memory, &solver->pairs, pair) ? VARVE_OK : VARVE_NO_MEMORY;
}

/* A pair is taken up by the one of the two that is first in the island. */
static varve_status collide_with_movers(sliding_solver *solver, uint32_t rank) {
    const physics_state *physics = solver->physics;
    const physics_graph_node *node = &physics->broad.nodes.items[physics->island.items[rank]];
    for (size_t i = node->first; i < node->first + node->count; i++) {
        physics_mover *other = &physics->movers.items[physics->broad.neighbours.items[i]];
        if (other->rank > rank) {
            sliding_body *b = other->rank == PHYSICS_NONE ? sliding_add_body(solver, other, 0)
                                                          : &solver->bodies.items[other->rank];
            VARVE_TRY(collide_pair(solver, &solver->bodies.items[rank], b));
        }
    }
    return VARVE_OK;
}

/* A node leads to a list, and that to other movers, so each is fetched a turn before the next. */
static void prefetch_neighbours(const physics_state *physics, size_t rank) {
    if (rank + 3 >= physics->island.count) {
        return;
    }
    const uint32_t *turns = &physics->island.items[rank];
    const uint32_t *neighbours = physics->broad.neighbours.items;
    const physics_graph_node *nodes = physics->broad.nodes.items, *next = &nodes[turns[1]];
    PREFETCH(&nodes[turns[3]]);
    PREFETCH(neighbours + nodes[turns[2]].first);
    const physics_mover *later = &physics->movers.items[turns[2]];
    for (size_t i = 0; i < later->contacts.count; i++) {
        PREFETCH_TO_WRITE(&later->contacts.items[i]);
    }
    for (size_t i = next->first; i < next->first + next->count; i++) {
        const physics_mover *other = &physics->movers.items[neighbours[i]];
        PREFETCH(&other->rank);
        PREFETCH(&other->box.high);
        PREFETCH(&other->shape.centre.z);
    }
}

varve_status sliding_collide(sliding_solver *solver) {
    for (uint32_t rank = 0; rank < solver->island_count; rank++) {
        prefetch_neighbours(solver->physics, rank);
        VARVE_TRY(collide_with_solids(solver, sliding_body_in_turn(solver, rank)));
        VARVE_TRY(collide_with_movers(solver, rank));
    }
    return VARVE_OK;
}
