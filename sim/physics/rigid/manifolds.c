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

/* Adds a contact, and returns the place of its manifold. The contact is given that address later,
 * since the list may yet move. */
static rigid_manifold *add_contact(rigid_scratch *scratch, const rigid_partner *partner,
                                   uint32_t count) {
    const physics_state *physics = scratch->solver->physics;
    rigid_body *body = scratch->stepped->mover->rigid;
    rigid_chunk *chunk = scratch->chunk;
    if (!VARVE_RESERVE(physics->context->memory, &body->manifolds, body->manifolds.count + 1) ||
        !VARVE_RESERVE(physics->context->memory, &chunk->contacts, chunk->contacts.count + 1)) {
        return NULL;
    }
    const rigid_profile *own = &scratch->solver->profiles.items[scratch->rank];
    rigid_profile other = partner->solver_body < rigid_fixed_body(scratch->solver)
                              ? scratch->solver->profiles.items[partner->solver_body]
                              : rigid_profile_of(partner->mover);
    chunk->contacts.items[chunk->contacts.count++] = (rigid_contact){
        .friction = other.is_body ? sqrtf(own->friction * other.friction) : own->friction,
        .rolling = (float)varve_max(own->rolling, other.rolling),
        .restitution = (float)varve_min(own->restitution, other.restitution),
        .other = partner->mover,
        .a = scratch->rank,
        .b = partner->solver_body,
        .time = (float)partner->time,
        .count = (uint8_t)count};
    return &body->manifolds.items[body->manifolds.count++];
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
    manifold->twist_impulse = old->twist_impulse;
    memcpy(manifold->friction_impulse, old->friction_impulse, sizeof old->friction_impulse);
    memcpy(manifold->rolling_impulse, old->rolling_impulse, sizeof old->rolling_impulse);
    for (uint32_t i = 0; i < old->count; i++) {
        const float *arm = old->points[i].arm_a;
        uint32_t nearest = 0;
        float least = INFINITY;
        for (uint32_t j = 0; j < manifold->count; j++) {
            const float *other = manifold->points[j].arm_a;
            float x = arm[0] - other[0], y = arm[1] - other[1], z = arm[2] - other[2];
            float squared = x * x + y * y + z * z;
            nearest = squared < least ? j : nearest;
            least = squared < least ? squared : least;
        }
        manifold->points[nearest].impulse += old->points[i].impulse;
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
    rigid_manifold *manifold = add_contact(scratch, &draft->partner, draft->count);
    if (manifold == NULL) {
        return;
    }
    varve_vec3 anchor = friction_anchor(draft, rigid_tolerance(scratch->stepped->mover));
    varve_vec3 offset_arm = varve_cross(draft->partner.offset, draft->normal);
    *manifold = (rigid_manifold){.count = draft->count, .other = draft->partner.id};
    manifold->drift =
        draft->partner.solver_body < rigid_fixed_body(scratch->solver) ? 0 : RIGID_STALE;
    rigid_narrow(manifold->normal, draft->normal);
    rigid_narrow(manifold->anchor_a, anchor);
    rigid_narrow(manifold->anchor_b, varve_add(anchor, draft->partner.offset));
    for (uint32_t i = 0; i < RIGID_MOST_POINTS; i++) {
        rigid_manifold_point *point = &manifold->points[i];
        point->separation = RIGID_UNUSED;
        if (i < draft->count) {
            varve_vec3 arm = varve_cross(draft->points[i].core, draft->normal);
            rigid_narrow(point->arm_a, arm);
            rigid_narrow(point->arm_b, varve_add(arm, offset_arm));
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

bool rigid_recycle(rigid_scratch *scratch, const rigid_partner *partner) {
    const rigid_profile *profiles = scratch->solver->profiles.items;
    double allowed =
        varve_min(profiles[scratch->rank].margin, profiles[partner->solver_body].margin) / 4;
    bool kept = false;
    for (size_t i = 0; i < scratch->old.count; i++) {
        const rigid_manifold *old = &scratch->old.items[i];
        if (old->other != partner->id) {
            continue;
        }
        /* The manifolds of a pair are found together, and so have drifted alike. */
        if (old->drift > allowed) {
            return kept;
        }
        rigid_manifold *manifold = add_contact(scratch, partner, old->count);
        if (manifold != NULL) {
            *manifold = *old;
        }
        scratch->chunk->recycled++;
        kept = true;
    }
    return kept;
}
