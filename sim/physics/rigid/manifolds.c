/* Merges patches into manifolds, and carries impulses over from the last frame's. */
#include "physics/rigid/manifolds.h"

/* With one partner. A body in a fine mesh keeps the deepest. */
enum { MOST_MANIFOLDS = 16 };

/* Normals within 25 degrees are of the same contact in two frames. */
#define LASTING_NORMAL 0.9

double rigid_place_patch(rigid_patch *patch, const rigid_pose *piece) {
    double depth = INFINITY;
    patch->normal = varve_rotate(&piece->axes, patch->normal);
    for (uint32_t i = 0; i < patch->count; i++) {
        patch->points[i].core = rigid_to_outer(piece, patch->points[i].core);
        depth = varve_min(patch->points[i].separation, depth);
    }
    return depth;
}

static void merge(rigid_draft *draft, const rigid_patch *patch, double depth, double tolerance) {
    for (uint32_t i = 0; i < patch->count; i++) {
        draft->points[draft->count++] = patch->points[i];
    }
    if (depth < draft->depth) {
        draft->depth = depth;
        draft->normal = patch->normal;
    }
    if (draft->count > patch->count) {
        draft->count = rigid_reduce(draft->points, draft->count, draft->normal, tolerance);
    }
}

/* Tiles in one plane share a manifold, or a flat landing across a seam would be two impacts, one
 * after the other, and set the body tumbling. */
static bool are_tiles(const rigid_scratch *scratch, const rigid_partner *partner, varve_id other) {
    const physics_state *physics = scratch->solver->physics;
    return partner->solver_body == rigid_fixed_body(scratch->solver) &&
           physics_find_solid(physics, partner->id) != NULL &&
           physics_find_solid(physics, other) != NULL;
}

void rigid_draft_patch(rigid_scratch *scratch, const rigid_partner *partner,
                       const rigid_patch *patch, double depth) {
    double tolerance = rigid_tolerance(scratch->stepped->mover);
    rigid_draft *farthest = NULL;
    size_t count = 0;
    for (size_t i = 0; i < scratch->drafts.count; i++) {
        rigid_draft *draft = &scratch->drafts.items[i];
        bool same = draft->partner.id == partner->id;
        if ((same || (draft->partner.solver_body == partner->solver_body &&
                      are_tiles(scratch, partner, draft->partner.id))) &&
            varve_dot(draft->normal, patch->normal) > RIGID_SAME_NORMAL) {
            merge(draft, patch, depth, tolerance);
            return;
        }
        if (same) {
            farthest = count++ == 0 || draft->depth > farthest->depth ? draft : farthest;
        }
    }
    rigid_draft *draft = count == MOST_MANIFOLDS && depth < farthest->depth ? farthest : NULL;
    if (count < MOST_MANIFOLDS && VARVE_RESERVE(scratch->solver->physics->context->memory,
                                                &scratch->drafts, scratch->drafts.count + 1)) {
        draft = &scratch->drafts.items[scratch->drafts.count++];
    }
    if (draft != NULL) {
        draft->partner = *partner;
        draft->normal = patch->normal;
        draft->depth = depth;
        draft->count = 0;
        merge(draft, patch, depth, tolerance);
    }
}

/* The contact is given its manifold's address later, since the list may yet move. */
static bool add_contact(rigid_scratch *scratch, const rigid_partner *partner, uint32_t count) {
    const rigid_solver *solver = scratch->solver;
    const rigid_profile *own = &solver->profiles.items[scratch->rank];
    rigid_profile other = partner->solver_body < rigid_fixed_body(solver)
                              ? solver->profiles.items[partner->solver_body]
                              : rigid_profile_of(partner->mover);
    rigid_contact contact = {.friction = other.body != NULL ? sqrtf(own->friction * other.friction)
                                                            : own->friction,
                             .rolling = (float)varve_max(own->rolling, other.rolling),
                             .restitution = (float)varve_min(own->restitution, other.restitution),
                             .other = partner->mover,
                             .a = scratch->rank,
                             .b = partner->solver_body,
                             .time = (float)partner->time,
                             .count = (uint8_t)count};
    rigid_chunk *chunk = scratch->chunk;
    if (chunk->contacts.count + 8 < chunk->contacts.capacity) {
        PREFETCH(&chunk->contacts.items[chunk->contacts.count + 8]);
    }
    return VARVE_PUSH(solver->physics->context->memory, &chunk->contacts, contact);
}

/* Friction acts at the middle of the points that are nearest to touching. */
static varve_vec3 friction_anchor(const rigid_draft *draft, double tolerance) {
    varve_vec3 sum = {0};
    double total = 0;
    for (uint32_t i = 0; i < draft->count; i++) {
        const rigid_point *point = &draft->points[i];
        double above = varve_max(point->separation - varve_max(draft->depth, 0), 0);
        double weight = 1 / (tolerance * tolerance + 16 * above * above);
        sum = varve_advance(sum, varve_advance(point->core, draft->normal, -point->radius), weight);
        total += weight;
    }
    return varve_scale(sum, 1 / total);
}

/* Each old point hands its impulse to the nearest new one, so the load is kept whole. */
static void warm_start(rigid_manifold *manifold, const rigid_manifold *old) {
    manifold->impulses = old->impulses;
    memset(manifold->impulses.points, 0, sizeof manifold->impulses.points);
    varve_vec3 between =
        varve_sub(varve_cross(rigid_widen(old->anchor_a), rigid_widen(old->normal)),
                  varve_cross(rigid_widen(manifold->anchor_a), rigid_widen(manifold->normal)));
    for (uint32_t i = 0; i < old->count; i++) {
        float lever[3];
        rigid_narrow(lever, varve_add(rigid_widen(old->points[i].lever), between));
        uint32_t nearest = 0;
        float least = INFINITY;
        for (uint32_t j = 0; j < manifold->count; j++) {
            const float *other = manifold->points[j].lever;
            float x = lever[0] - other[0], y = lever[1] - other[1], z = lever[2] - other[2];
            float squared = x * x + y * y + z * z;
            nearest = squared < least ? j : nearest;
            least = squared < least ? squared : least;
        }
        manifold->impulses.points[nearest] += old->impulses.points[i];
    }
}

static rigid_manifold *find_old(const rigid_scratch *scratch, const rigid_draft *draft) {
    rigid_manifold *best = NULL;
    double nearest = LASTING_NORMAL;
    for (size_t i = 0; i < scratch->old.count; i++) {
        rigid_manifold *old = &scratch->old.items[i];
        if (old->count > 0 &&
            (old->other == draft->partner.id || are_tiles(scratch, &draft->partner, old->other)) &&
            varve_dot(rigid_widen(old->normal), draft->normal) > nearest) {
            nearest = varve_dot(rigid_widen(old->normal), draft->normal);
            best = old;
        }
    }
    return best;
}

static void finish_draft(rigid_scratch *scratch, const rigid_draft *draft) {
    rigid_body *body = scratch->stepped->body;
    if (!VARVE_RESERVE(scratch->solver->physics->context->memory, &body->manifolds,
                       body->manifolds.count + 1) ||
        !add_contact(scratch, &draft->partner, draft->count)) {
        return;
    }
    rigid_manifold *manifold = &body->manifolds.items[body->manifolds.count++];
    varve_vec3 anchor = friction_anchor(draft, rigid_tolerance(scratch->stepped->mover));
    *manifold = (rigid_manifold){.count = draft->count, .other = draft->partner.id};
    manifold->drift.shift[0] =
        draft->partner.solver_body < rigid_fixed_body(scratch->solver) ? 0 : RIGID_STALE;
    rigid_narrow(manifold->normal, draft->normal);
    rigid_narrow(manifold->anchor_a, anchor);
    rigid_narrow(manifold->anchor_b, varve_add(anchor, draft->partner.offset));
    for (uint32_t i = 0; i < RIGID_MOST_POINTS; i++) {
        rigid_manifold_point *point = &manifold->points[i];
        point->separation = RIGID_UNUSED;
        if (i < draft->count) {
            rigid_narrow(point->lever,
                         varve_cross(varve_sub(draft->points[i].core, anchor), draft->normal));
            point->separation = (float)draft->points[i].separation;
        }
    }
    rigid_manifold *old = find_old(scratch, draft);
    if (old != NULL) {
        warm_start(manifold, old);
        old->count = 0;
    }
}

void rigid_finish_drafts(rigid_scratch *scratch) {
    for (size_t i = 0; i < scratch->drafts.count; i++) {
        finish_draft(scratch, &scratch->drafts.items[i]);
    }
    scratch->drafts.count = 0;
}

static float length_of(const float v[3]) {
    return sqrtf(v[0] * v[0] + v[1] * v[1] + v[2] * v[2]);
}

bool rigid_manifold_holds(const rigid_manifold *manifold, const rigid_profile *a,
                          const rigid_profile *b) {
    const rigid_drift *drift = &manifold->drift;
    return length_of(drift->shift) + length_of(drift->turn_a) * a->turn_radius +
               length_of(drift->turn_b) * b->turn_radius <=
           varve_min(a->margin, b->margin) / 4;
}

void rigid_recycle(rigid_scratch *scratch, const rigid_plan *plan) {
    const physics_state *physics = scratch->solver->physics;
    rigid_body *body = scratch->stepped->body;
    size_t kept = scratch->old.count = 0;
    for (size_t i = 0; i < plan->partners.count; i++) {
        const rigid_manifold *manifold = &body->manifolds.items[i];
        uint32_t rank = plan->partners.items[i];
        if (rank == PHYSICS_NONE) {
            (void)VARVE_PUSH(physics->context->memory, &scratch->old, *manifold);
            continue;
        }
        rigid_partner partner = {manifold->other, physics_island_body(physics, rank),
                                 .solver_body = rank};
        if (add_contact(scratch, &partner, manifold->count) && kept++ != i) {
            body->manifolds.items[kept - 1] = *manifold;
        }
    }
    body->manifolds.count = kept;
    scratch->chunk->recycled += (uint32_t)kept;
}
