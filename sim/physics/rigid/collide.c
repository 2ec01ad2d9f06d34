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
    } else if (body->joints.count == 0 ||
               !rigid_joint_bars_contact(solver->physics, mover, other)) {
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

/* False if the pair has no manifolds that hold. They are found together, and so hold alike. */
static bool plan_to_keep(const rigid_profile *a, const rigid_profile *b, uint32_t rank_b,
                         rigid_plan *plan) {
    bool holds = false;
    for (size_t i = 0; i < plan->partners.count; i++) {
        const rigid_manifold *manifold = &a->body->manifolds.items[i];
        if (manifold->other == b->id) {
            if (!holds && !(are_calm(a, b) && rigid_manifold_holds(manifold, a, b))) {
                return false;
            }
            plan->partners.items[i] = rank_b;
            holds = true;
        }
    }
    return holds;
}

static const uint32_t *neighbours_of(const rigid_solver *solver, size_t rank, uint32_t *count) {
    const physics_state *physics = solver->physics;
    const physics_graph_node *node = &physics->broad.nodes.items[physics->island.items[rank]];
    *count = node->count;
    return node->count > 0 ? &physics->broad.neighbours.items[node->first] : NULL;
}

/* Copies the neighbours whose pairs a body takes up, and counts them. Among equals that goes by
 * the ids, which no branch could predict. */
static uint32_t take_up(const rigid_solver *solver, const rigid_profile *own,
                        const uint32_t *neighbours, uint32_t count, uint32_t *taken) {
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        uint32_t rank = rigid_rank_of(solver, neighbours[i]);
        const rigid_profile *other = rank != PHYSICS_NONE ? &solver->profiles.items[rank] : NULL;
        taken[kept] = neighbours[i];
        kept += other == NULL || physics_is_smaller(own->margin, own->id, other->margin, other->id);
    }
    return kept;
}

/* A body whose manifolds all hold is hardly read. */
static ALWAYS_INLINE void fetch_if_needed(const rigid_solver *solver, size_t rank,
                                          const rigid_plan *plan) {
    bool all_hold = plan->fresh.count == 0;
    for (size_t i = 0; i < plan->partners.count; i++) {
        all_hold &= plan->partners.items[i] != PHYSICS_NONE;
    }
    if (!all_hold) {
        const rigid_stepped *stepped = &solver->stepped.items[rank];
        rigid_fetch(&stepped->mover->box, sizeof(varve_bounds));
        rigid_fetch_body(stepped->mover, stepped->body);
    }
}

/* Settles which manifolds hold, and with which neighbours the points must be found afresh. */
static void plan_body(const rigid_solver *solver, size_t rank, rigid_plan *plan) {
    const physics_state *physics = solver->physics;
    const rigid_profile *own = &solver->profiles.items[rank];
    uint32_t count;
    const uint32_t *neighbours = neighbours_of(solver, rank, &count);
    plan->partners.count = plan->fresh.count = 0;
    if (!VARVE_RESERVE(physics->context->memory, &plan->partners, own->body->manifolds.count) ||
        !VARVE_RESERVE(physics->context->memory, &plan->fresh, count)) {
        return;
    }
    while (plan->partners.count < own->body->manifolds.count) {
        plan->partners.items[plan->partners.count++] = PHYSICS_NONE;
    }
    uint32_t *taken = plan->fresh.items;
    for (uint32_t i = 0, end = take_up(solver, own, neighbours, count, taken); i < end; i++) {
        uint32_t other_rank = rigid_rank_of(solver, taken[i]);
        if (other_rank != PHYSICS_NONE) {
            const rigid_profile *other = &solver->profiles.items[other_rank];
            if (plan_to_keep(own, other, other_rank, plan)) {
                continue;
            }
            rigid_fetch_body(&physics->movers.items[taken[i]], other->body);
            rigid_fetch(&solver->stepped.items[other_rank].flight, sizeof(varve_vec3));
        }
        plan->fresh.items[plan->fresh.count++] = taken[i];
    }
    fetch_if_needed(solver, rank, plan);
}

static void collide_body(rigid_scratch *scratch, size_t rank, const rigid_plan *plan) {
    const rigid_solver *solver = scratch->solver;
    size_t first = scratch->chunk->contacts.count;
    scratch->rank = (uint32_t)rank;
    scratch->stepped = &solver->stepped.items[rank];
    rigid_recycle(scratch, plan);
    rigid_list_obstacles(solver, rank, &scratch->solids, &scratch->obstacles);
    if (scratch->obstacles.count > 0) {
        rigid_collide_with_solids(scratch);
        rigid_finish_drafts(scratch);
    }
    for (size_t i = 0; i < plan->fresh.count; i++) {
        collide_with_mover(scratch, &solver->physics->movers.items[plan->fresh.items[i]]);
    }
    const rigid_body *body = scratch->stepped->body;
    for (size_t i = 0; i < body->manifolds.count; i++) {
        rigid_contact *contact = &scratch->chunk->contacts.items[first + i];
        contact->manifold = &body->manifolds.items[i];
        contact->load = rigid_load_of(contact->manifold);
    }
}

/* Asks for what leads to a body's manifolds and neighbours. */
static ALWAYS_INLINE void fetch_lists(const rigid_solver *solver, size_t rank) {
    const physics_state *physics = solver->physics;
    if (rank + 4 < solver->stepped.count) {
        rigid_fetch(&solver->stepped.items[rank + 4].mover, 2 * sizeof(void *));
        PREFETCH(&physics->broad.nodes.items[physics->island.items[rank + 4]]);
    }
    if (rank < solver->stepped.count) {
        uint32_t count;
        const uint32_t *neighbours = neighbours_of(solver, rank, &count);
        rigid_fetch(neighbours, count * sizeof *neighbours);
        PREFETCH(&physics->reaches.items[physics->island.items[rank]].high.z);
        rigid_fetch(&solver->stepped.items[rank].body->manifolds, 2 * sizeof(void *));
    }
}

/* Asks for those. The body must be of this task's chunk, or its manifolds may be changing. */
static ALWAYS_INLINE void fetch_for_plan(const rigid_solver *solver, size_t rank) {
    const rigid_body *body = solver->stepped.items[rank].body;
    rigid_fetch(body->manifolds.items, body->manifolds.count * sizeof(rigid_manifold));
    uint32_t count;
    const uint32_t *neighbours = neighbours_of(solver, rank, &count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = solver->ranks.items[neighbours[i]];
        PREFETCH(&solver->profiles.items[other < solver->stepped.count ? other : rank]);
    }
}

/* A pipeline: a body is asked for, two bodies later it is planned, and after two more collided. */
void rigid_collide_chunk(void *user, size_t index, uint32_t worker) {
    rigid_solver *solver = user;
    rigid_scratch *scratch = &solver->scratch[worker];
    rigid_chunk chunk = solver->chunks.items[index]; /* a copy shares no cache line with others */
    chunk.contacts.count = chunk.news.count = 0;
    chunk.pairs = chunk.recycled = 0;
    scratch->solver = solver;
    scratch->chunk = &chunk;
    size_t first = index * RIGID_CHUNK, end = rigid_chunk_end(solver, index);
    for (size_t lead = first; lead < end + 4; lead++) {
        if (lead < end) {
            fetch_lists(solver, lead + 4);
            fetch_for_plan(solver, lead);
        }
        if (lead >= first + 2 && lead < end + 2) {
            plan_body(solver, lead - 2, &scratch->plans[(lead - 2) % RIGID_PLANS]);
        }
        if (lead >= first + 4) {
            collide_body(scratch, lead - 4, &scratch->plans[(lead - 4) % RIGID_PLANS]);
        }
    }
    scratch->chunk = NULL;
    solver->chunks.items[index] = chunk;
}
