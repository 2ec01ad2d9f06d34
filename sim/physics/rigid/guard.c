/* The last word on how far a body moves. Contacts are found from the velocities at the start of a
 * frame, so a body that is struck, or crushed, may be heading through something that it has none
 * with. So a sphere within each of its pieces is swept against the solids, and that of its thickest
 * piece against the other movers. */
#include "physics/actors/actors.h"
#include "physics/rigid/joints.h"
#include "physics/rigid/pairs.h"
#include "physics/rigid/solver.h"
#include "platform/bits.h"

enum { SLIDES = 4, PAIR_PASSES = 12 };

/* Of a piece's inner radius: the sphere that never enters a solid. */
#define CORE 0.5

/* A body that falls less far than it was going to must not keep the speed of the whole fall. */
static void set_shift(const rigid_solver *solver, rigid_stepped *stepped, varve_vec3 shift) {
    double unearned =
        2 * varve_dot(solver->physics->context->gravity, varve_sub(stepped->shift, shift));
    varve_vec3 *velocity = &stepped->mover->velocity;
    if (unearned > 0) {
        *velocity = physics_limit_length(
            *velocity, sqrt(varve_max(varve_dot(*velocity, *velocity) - unearned, 0)));
    }
    stepped->shift = shift;
}

static void shorten(const rigid_solver *solver, rigid_stepped *stepped, double share) {
    quaternion start = stepped->mover->rigid->orientation;
    set_shift(solver, stepped, varve_scale(stepped->shift, share));
    /* The pieces of a compound would leave the lines that were swept if it turned only partly. */
    stepped->turn =
        varve_scale(stepped->turn, stepped->mover->rigid->collider->piece_count > 1 ? 0 : share);
    stepped->orientation =
        quaternion_normalize(quaternion_mul(quaternion_exp(stepped->turn), start));
}

/* The way of a piece's centre, which starts at `offset` from the centre of mass. False if it is too
 * short to take the piece's core into a solid. */
static bool find_chord(const rigid_stepped *stepped, const rigid_piece *piece, varve_vec3 *offset,
                       varve_vec3 *chord) {
    const physics_mover *mover = stepped->mover;
    *offset = varve_v3(0, 0, 0);
    *chord = stepped->shift;
    if (mover->rigid->collider->piece_count > 1) {
        *offset = varve_rotate(&mover->shape.axes, piece->centre);
        *chord = varve_add(
            *chord, varve_sub(quaternion_rotate(stepped->orientation, piece->centre), *offset));
    }
    return varve_length(*chord) > (1 - CORE) * piece->inner_radius + stepped->depth;
}

/* Finds a piece that would go into a solid, and the way by which the body must give way for it. */
static bool find_trespass(rigid_solver *solver, const rigid_stepped *stepped,
                          varve_vec3 *correction) {
    const physics_mover *mover = stepped->mover;
    const rigid_collider *collider = mover->rigid->collider;
    for (const rigid_piece *piece = collider->pieces;
         piece < collider->pieces + collider->piece_count; piece++) {
        varve_vec3 offset, chord;
        double inner = piece->inner_radius;
        rigid_cast_hit hit;
        if (find_chord(stepped, piece, &offset, &chord) &&
            rigid_trace_sphere(solver, mover, offset,
                               varve_max(0.9 * inner + stepped->depth, CORE * inner), chord,
                               &hit)) {
            *correction = varve_scale(hit.normal, -varve_dot(chord, hit.normal) -
                                                      varve_max(hit.distance - mover->slop, 0) +
                                                      1e-6 * mover->slop);
            return true;
        }
    }
    return false;
}

/* False if the body had to halt. */
static bool slide_along_solids(rigid_solver *solver, rigid_stepped *stepped) {
    varve_vec3 correction;
    for (int slide = 0; find_trespass(solver, stepped, &correction); slide++) {
        if (slide == SLIDES) {
            shorten(solver, stepped, 0);
            return false;
        }
        set_shift(solver, stepped, varve_add(stepped->shift, correction));
    }
    return true;
}

static void keep_in_world(rigid_solver *solver, rigid_stepped *stepped) {
    physics_mover *mover = stepped->mover;
    double share = physics_share_in_world(mover->rigid->centre, stepped->shift);
    if (share < 1) {
        shorten(solver, stepped, share);
        mover->velocity = mover->rigid->angular_velocity = stepped->own_spin = varve_v3(0, 0, 0);
        stepped->supported = true;
    }
}

static bool is_fast(const rigid_stepped *stepped) {
    double safe = CORE * stepped->mover->rigid->collider->thickest->inner_radius;
    return varve_dot(stepped->shift, stepped->shift) > safe * safe;
}

static bool meets_mover(const rigid_solver *solver, const rigid_stepped *stepped,
                        const varve_convex *core, const physics_mover *other, rigid_cast_hit *hit) {
    const physics_mover *mover = stepped->mover;
    if (other == mover || physics_ignore_each_other(mover, other) ||
        rigid_joint_bars_contact(solver->physics, mover, other) ||
        (other->actor != NULL && other->actor->support == mover->id)) {
        return false;
    }
    varve_vec3 along = stepped->shift;
    if (other->rank != PHYSICS_NONE) {
        along = varve_sub(along, solver->stepped.items[other->rank].shift);
    }
    rigid_convex sphere = {.radius = core->radius};
    rigid_pose pose = {core->axes, varve_sub(core->centre, other->rigid ? other->rigid->centre
                                                                        : other->shape.centre)};
    double deep = core->radius / 2;
    if (other->rigid != NULL) {
        return rigid_cast_at_body(&sphere, &pose, along, other, mover->slop, deep, hit);
    }
    return rigid_cast_at_convex(&sphere, &pose, along,
                                &(rigid_convex){NULL, other->shape.radius, other->shape.half.y},
                                &(rigid_pose){.axes = other->shape.axes}, mover->slop, deep, hit);
}

/* What two shifts have in common: the shortest that lies between them. For equal ones the
 * share is NaN, which the clamp takes to 0. */
static varve_vec3 common_shift(varve_vec3 a, varve_vec3 b) {
    varve_vec3 between = varve_sub(b, a);
    return varve_advance(a, between,
                         varve_clamp(-varve_dot(a, between) / varve_dot(between, between), 0, 1));
}

/* Stops a body at the solids. If it is still fast, lets others find it anywhere on its way. */
static bool clear_way(rigid_solver *solver, rigid_stepped *stepped) {
    if (!slide_along_solids(solver, stepped)) {
        return false;
    }
    keep_in_world(solver, stepped);
    if (is_fast(stepped)) {
        bvh_refit(&solver->physics->mover_tree, solver->physics->island.items[stepped->mover->rank],
                  physics_swept(stepped->mover->box, stepped->shift));
    }
    return is_fast(stepped);
}

/* Leaves a body a share of its shift beyond `common`. It keeps its turn, by which its contacts may
 * mean to part it from the other: without that the two would be locked together. */
static void hold_back(rigid_solver *solver, rigid_stepped *stepped, double share,
                      varve_vec3 common) {
    set_shift(solver, stepped,
              varve_advance(varve_scale(stepped->shift, share), common, 1 - share));
    clear_way(solver, stepped);
}

/* Cuts short the moves of a body and of the first mover that its core would enter. They keep what
 * they have in common, so two that fall together do not stop in the air. */
static bool stop_at_movers(rigid_solver *solver, rigid_stepped *stepped, bool halt) {
    const physics_state *physics = solver->physics;
    varve_convex core = rigid_core(stepped->mover);
    core.radius *= CORE;
    varve_bounds box = physics_swept(varve_convex_bounds(&core), stepped->shift);
    double first = VARVE_MISS;
    uint32_t cursor = 0, item, met = PHYSICS_NONE;
    while ((item = bvh_next(&physics->mover_tree, &box, &cursor)) != BVH_NONE) {
        rigid_cast_hit hit = {.time = VARVE_MISS};
        if (meets_mover(solver, stepped, &core, &physics->movers.items[item], &hit) &&
            (hit.time < first || (hit.time == first && item < met))) {
            first = hit.time;
            met = item;
        }
    }
    if (met == PHYSICS_NONE) {
        return false;
    }
    uint32_t rank = physics->movers.items[met].rank;
    rigid_stepped *other = rank != PHYSICS_NONE ? &solver->stepped.items[rank] : NULL;
    varve_vec3 common = other ? common_shift(stepped->shift, other->shift) : varve_v3(0, 0, 0);
    for (int side = 0; side < (other ? 2 : 1); side++) {
        if (halt) {
            shorten(solver, side ? other : stepped, 0);
        } else {
            hold_back(solver, side ? other : stepped, 0.999 * first, common);
        }
    }
    return true;
}

bool rigid_needs_guard(const rigid_stepped *stepped) {
    const rigid_body *body = stepped->mover->rigid;
    varve_vec3 offset, chord;
    for (uint32_t i = 0; i < body->collider->piece_count; i++) {
        if (find_chord(stepped, &body->collider->pieces[i], &offset, &chord)) {
            return true;
        }
    }
    return is_fast(stepped) || physics_share_in_world(body->centre, stepped->shift) < 1;
}

/* Lists a body that is still fast once the solids have stopped it. */
static varve_status guard_from_solids(rigid_solver *solver, uint32_t rank) {
    rigid_stepped *stepped = &solver->stepped.items[rank];
    keep_in_world(solver, stepped);
    if (!clear_way(solver, stepped)) {
        return VARVE_OK;
    }
    return VARVE_PUSH(solver->physics->context->memory, &solver->fast, rank) ? VARVE_OK
                                                                             : VARVE_NO_MEMORY;
}

varve_status rigid_guard(rigid_solver *solver) {
    solver->fast.count = 0;
    for (uint32_t chunk = 0; chunk < solver->chunk_count; chunk++) {
        for (uint32_t left = solver->chunks.items[chunk].guarded; left != 0; left &= left - 1) {
            VARVE_TRY(
                guard_from_solids(solver, chunk * RIGID_CHUNK + (uint32_t)bits_lowest32(left)));
        }
    }
    /* A shorter move may be in another's way. If a few passes do not settle that, offenders halt.
     */
    bool changed = true;
    for (int pass = 0; changed; pass++) {
        changed = false;
        for (size_t i = 0; i < solver->fast.count; i++) {
            rigid_stepped *stepped = &solver->stepped.items[solver->fast.items[i]];
            changed |= is_fast(stepped) && stop_at_movers(solver, stepped, pass >= PAIR_PASSES);
        }
    }
    return VARVE_OK;
}
