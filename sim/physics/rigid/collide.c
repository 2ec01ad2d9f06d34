/* The narrow phase. Each pair is taken up by one of its bodies, which keeps the manifolds, so
 * bodies can be taken in any order and on any thread. */
#include "physics/actors/actors.h"
#include "physics/contact_cache.h"
#include "physics/rigid/joints.h"
#include "physics/rigid/manifolds.h"
#include "physics/rigid/pairs.h"

rigid_scratch *rigid_create_scratch(varve_context *context) {
    return varve_alloc(context->memory, context->workers, sizeof(rigid_scratch));
}

/* A body and another mover, measured from the body's centre of mass. */
typedef struct pairing {
    rigid_scratch *scratch;
    rigid_partner partner;
    varve_vec3 centre; /* the other's */
    varve_vec3 along;  /* the body's flight, less the other's */
    double margin;
} pairing;

static void collide_shapes(pairing *pair, const rigid_convex *own, const rigid_pose *own_pose,
                           const rigid_convex *other, const rigid_pose *other_pose) {
    rigid_patch patch;
    if (rigid_collide(own, other, rigid_relative(own_pose, other_pose),
                      varve_unrotate(&own_pose->axes, pair->along),
                      rigid_tolerance(pair->scratch->stepped->mover), pair->margin, &patch)) {
        double depth = rigid_place_patch(&patch, own_pose);
        pair->partner.offset = varve_sub(varve_scale(pair->along, patch.time), pair->centre);
        pair->partner.time = patch.time;
        rigid_draft_patch(pair->scratch, &pair->partner, &patch, depth);
    }
}

/* The body's pieces against one shape. */
static void collide_with_shape(pairing *pair, const rigid_convex *shape, const rigid_pose *pose) {
    varve_bounds box =
        physics_swept(rigid_convex_bounds(shape, pose), varve_scale(pair->along, -1));
    rigid_near_pieces walk;
    rigid_find_pieces(&walk, pair->scratch->stepped->mover, varve_bounds_grow(box, pair->margin));
    while (rigid_next_piece(&walk)) {
        collide_shapes(pair, &walk.piece->shape, &walk.pose, shape, pose);
    }
}

static void collide_bodies(pairing *pair, const physics_mover *mover, const physics_mover *other) {
    const rigid_collider *own = mover->rigid->collider, *theirs = other->rigid->collider;
    double reach =
        own->outer_radius + theirs->outer_radius + pair->margin + varve_length(pair->along);
    if (varve_dot(pair->centre, pair->centre) > reach * reach) {
        return;
    }
    if (own->piece_count == 1 && theirs->piece_count == 1) {
        rigid_pose a = rigid_piece_pose(&(rigid_pose){.axes = mover->shape.axes}, own->pieces);
        rigid_pose b =
            rigid_piece_pose(&(rigid_pose){other->shape.axes, pair->centre}, theirs->pieces);
        collide_shapes(pair, &own->pieces->shape, &a, &theirs->pieces->shape, &b);
        return;
    }
    varve_bounds box = bounds_shift(mover->box, varve_scale(other->rigid->centre, -1));
    rigid_near_pieces walk;
    rigid_find_pieces(&walk, other,
                      varve_bounds_grow(physics_swept(box, pair->along), pair->margin));
    while (rigid_next_piece(&walk)) {
        walk.pose.origin = varve_add(walk.pose.origin, pair->centre);
        collide_with_shape(pair, &walk.piece->shape, &walk.pose);
    }
}

static void collide_with_mover(rigid_scratch *scratch, physics_mover *other) {
    const rigid_solver *solver = scratch->solver;
    const physics_mover *mover = scratch->stepped->mover;
    const rigid_body *body = mover->rigid;
    bool awake = other->rank != PHYSICS_NONE;
    pairing pair = {
        scratch,
        {other->id, other, .solver_body = awake ? other->rank : rigid_fixed_body(solver)},
        .along = scratch->stepped->flight,
        .margin = body->lookout - mover->margin + varve_min(mover->margin, other->margin)};
    if (awake) {
        pair.along = varve_sub(pair.along, solver->stepped.items[other->rank].flight);
        pair.margin += other->rigid->lookout - other->margin;
    }
    if (other->actor != NULL) {
        if (other->actor->support == mover->id) {
            return; /* it goes where the body takes it */
        }
        rigid_pose pose = {other->shape.axes, varve_sub(other->shape.centre, body->centre)};
        pair.centre = pose.origin;
        collide_with_shape(&pair, &(rigid_convex){NULL, other->shape.radius, other->shape.half.y},
                           &pose);
    } else if (body->joints.count == 0 || !rigid_joint_parts(solver->physics, mover, other)) {
        pair.centre = varve_sub(other->rigid->centre, body->centre);
        collide_bodies(&pair, mover, other);
    }
    scratch->chunk->pairs += scratch->drafts.count == 0;
    rigid_finish_drafts(scratch);
}

/* Points that were found at rest may not be all that a fast move needs. */
static bool are_calm(const rigid_profile *a, const rigid_profile *b) {
    varve_vec3 along = varve_sub(rigid_widen(a->flight), rigid_widen(b->flight));
    double most = varve_max(a->margin, b->margin) - a->margin / 2;
    return !a->displaced && !b->displaced && varve_dot(along, along) < most * most;
}

static void collide_with_neighbour(rigid_scratch *scratch, uint32_t item) {
    const rigid_solver *solver = scratch->solver;
    physics_mover *other = &solver->physics->movers.items[item];
    uint32_t rank = rigid_rank_of(solver, item);
    if (rank != PHYSICS_NONE) {
        const rigid_profile *a = &solver->profiles.items[scratch->rank],
                            *b = &solver->profiles.items[rank];
        if (!physics_is_smaller(a->margin, a->id, b->margin, b->id) ||
            (are_calm(a, b) &&
             rigid_recycle(scratch, &(rigid_partner){b->id, other, .solver_body = rank}))) {
            return;
        }
    }
    collide_with_mover(scratch, other);
}

static void collide_body(rigid_scratch *scratch, size_t rank) {
    const physics_state *physics = scratch->solver->physics;
    scratch->rank = (uint32_t)rank;
    scratch->stepped = &scratch->solver->stepped.items[rank];
    rigid_body *body = scratch->stepped->mover->rigid;
    if (!VARVE_RESERVE(physics->context->memory, &scratch->old, body->manifolds.count)) {
        return;
    }
    for (size_t i = 0; i < body->manifolds.count; i++) {
        scratch->old.items[i] = body->manifolds.items[i];
    }
    scratch->old.count = body->manifolds.count;
    body->manifolds.count = 0;

    rigid_list_obstacles(scratch->solver, rank, &scratch->solids, &scratch->obstacles);
    rigid_collide_with_solids(scratch);
    rigid_finish_drafts(scratch);
    const physics_graph_node *node = &physics->broad.nodes.items[physics->island.items[rank]];
    for (uint32_t i = 0; i < node->count; i++) {
        collide_with_neighbour(scratch, physics->broad.neighbours.items[node->first + i]);
    }
    for (size_t i = 0; i < body->manifolds.count; i++) {
        rigid_contact *contact =
            &scratch->chunk->contacts
                 .items[scratch->chunk->contacts.count - body->manifolds.count + i];
        const rigid_manifold_point *points = body->manifolds.items[i].points;
        contact->manifold = &body->manifolds.items[i];
        contact->loaded =
            points[0].impulse + points[1].impulse + points[2].impulse + points[3].impulse > 0;
    }
}

/* Asks for the old manifolds of the next body, and for what it will read of its neighbours. */
static ALWAYS_INLINE void fetch_neighbours(const rigid_solver *solver, size_t rank) {
    /* The next chunk may be another thread's, which is changing its bodies' manifolds. */
    if (rank + 2 >= rigid_chunk_end(solver, rank / RIGID_CHUNK)) {
        return;
    }
    const rigid_body *next = solver->stepped.items[rank + 1].mover->rigid;
    PREFETCH_BYTES(next->manifolds.items, next->manifolds.count * sizeof(rigid_manifold))
}

void rigid_collide_chunk(void *user, size_t index, uint32_t worker) {
    rigid_solver *solver = user;
    rigid_scratch *scratch = &solver->scratch[worker];
    rigid_chunk chunk = solver->chunks.items[index]; /* a copy shares no cache line with others */
    chunk.contacts.count = chunk.news.count = 0;
    chunk.pairs = chunk.recycled = 0;
    scratch->solver = solver;
    scratch->chunk = &chunk;
    for (size_t rank = index * RIGID_CHUNK; rank < rigid_chunk_end(solver, index); rank++) {
        rigid_fetch_ahead(solver, rank);
        fetch_neighbours(solver, rank);
        collide_body(scratch, rank);
    }
    scratch->chunk = NULL;
    solver->chunks.items[index] = chunk;
}
