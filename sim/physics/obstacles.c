/* Shape casts and depenetration, against every solid in the world. */
#include "physics/actors/actors.h"
#include "physics/physics.h"
#include "physics/rigid/body.h"

/* A longer way is searched in pieces, or its box would take in far more than the way does. */
#define LONGEST_PIECE 2.0

bool physics_in_contact(const physics_mover *a, const physics_mover *b) {
    double slop = varve_min(a->slop, b->slop);
    return varve_bounds_touch(varve_bounds_grow(a->box, PHYSICS_TOUCHING * slop), b->box) &&
           !physics_only_graze(physics_box_gaps(a->box, b->box), slop) &&
           varve_convex_gap(&a->shape, &b->shape).distance <= PHYSICS_TOUCHING * slop;
}

double physics_share_within(varve_bounds box, varve_vec3 along, varve_bounds limit) {
    varve_vec3 above = varve_sub(limit.high, box.high);
    varve_vec3 below = varve_sub(box.low, limit.low);
    varve_vec3 spare = varve_lowest(varve_sub(above, along), varve_add(below, along));
    if (varve_min(varve_min(spare.x, spare.y), spare.z) >= 0) {
        return 1;
    }
    double share = 1;
    for (int axis = 0; axis < 3; axis++) {
        double step = varve_component(along, axis);
        double room = varve_max(varve_component(step > 0 ? above : below, axis), 0);
        if (fabs(step) > room) {
            share = varve_min(share, room / fabs(step));
        }
    }
    return share;
}

double physics_share_in_world(varve_vec3 centre, varve_vec3 along) {
    varve_bounds world = varve_bounds_grow((varve_bounds){0}, VARVE_WORLD_EXTENT - 1e-6);
    return physics_share_within((varve_bounds){centre, centre}, along, world);
}

double physics_extent(const varve_convex *shape, varve_vec3 direction) {
    if (shape->kind == VARVE_TRIANGLE) {
        return varve_max(varve_dot(shape->corners[0], direction),
                         varve_max(varve_dot(shape->corners[1], direction),
                                   varve_dot(shape->corners[2], direction)));
    }
    varve_vec3 local = varve_mul(varve_unrotate(&shape->axes, direction), shape->half);
    return varve_dot(shape->centre, direction) +
           (fabs(local.x) + fabs(local.y) + fabs(local.z) + shape->radius);
}

static double distance_along(const varve_convex *shape, const varve_convex *other,
                             varve_vec3 normal) {
    return -physics_extent(shape, varve_scale(normal, -1)) - physics_extent(other, normal);
}

static varve_convex shrunk(const varve_convex *shape, double slop) {
    varve_convex core = *shape;
    if (core.kind == VARVE_BOX) {
        core.half = varve_sub(core.half, varve_v3(slop, slop, slop));
    } else {
        core.radius -= slop;
    }
    return core;
}

/* Sweeps a slightly smaller shape, so that what is only grazed, such as the next tile of a floor,
 * is not met. */
bool physics_meet(const varve_convex *shape, double slop, varve_vec3 along,
                  const varve_convex *fixed, physics_hit *hit) {
    varve_convex core = shrunk(shape, slop);
    varve_gap gap;
    if (!varve_convex_sweep(&core, along, fixed, &hit->t, &gap)) {
        return false;
    }
    hit->normal = gap.normal;
    hit->point = gap.point;
    hit->distance = distance_along(shape, fixed, gap.normal);
    return true;
}

static uint32_t mask_of(const physics_mover *mover) {
    return VARVE_BLOCKS_MOTION | (mover->actor != NULL && mover->actor->exact ? VARVE_HOLDS : 0);
}

typedef struct tracer {
    physics_state *physics;
    const physics_mover *mover;
    varve_context *context;
    uint32_t mask;
    const varve_convex *shape;
    varve_bounds box;
    varve_vec3 along;
    double slop;
    bool leaving; /* what the shape is already in does not count */
    physics_hit hit;
    uint64_t parts;
} tracer;

/* What carries an actor has already moved, and is not in its way. */
static bool is_carried(const physics_mover *mover) {
    return mover->actor != NULL && mover->actor->carried;
}

static bool trace_part(void *user, const varve_part *part) {
    tracer *trace = user;
    physics_hit hit = {.id = part->id};
    trace->parts++;
    if (physics_ignores_part(trace->physics, trace->mover, part) ||
        (is_carried(trace->mover) && physics_find_platform(trace->physics, part->id) != NULL)) {
        return true;
    }
    if (physics_meet(trace->shape, trace->slop, trace->along, &part->shape, &hit) &&
        (hit.t < trace->hit.t || (hit.t == trace->hit.t &&
                                  physics_solid_precedes(trace->physics, hit.id, trace->hit.id))) &&
        !(trace->leaving && varve_convex_gap(trace->shape, &part->shape).distance < -trace->slop)) {
        trace->hit = hit;
    }
    return true;
}

/* Other subsystems are asked about one stretch of the way at a time, the nearest first. */
static void gather_stretch(varve_context *context, const physics_way *way, double from, double to) {
    if (*way->limit <= from) {
        return;
    }
    varve_vec3 piece = varve_scale(way->along, to - from);
    varve_bounds box = physics_swept(bounds_shift(way->box, varve_scale(way->along, from)), piece);
    if (varve_length(piece) <= LONGEST_PIECE + varve_length(bounds_extent(way->box))) {
        varve_gather(context, way->mask | VARVE_OTHERS, box, way->sink, way->user);
    } else if (varve_near(context, way->mask | VARVE_OTHERS, box)) {
        gather_stretch(context, way, from, (from + to) / 2);
        gather_stretch(context, way, (from + to) / 2, to);
    }
}

void physics_gather_way(physics_state *physics, const physics_way *way) {
    physics_gather_along(physics, way->box, way->along, way->sink, way->user);
    gather_stretch(physics->context, way, 0, 1);
}

static void trace_solids(tracer *trace, physics_state *physics) {
    physics_gather_way(physics, &(physics_way){trace->mask, trace->box, trace->along, &trace->hit.t,
                                               trace_part, trace});
    if (trace->parts > 0) {
        varve_count(trace->context, PHYSICS_PARTS_COUNTER, trace->parts);
    }
}

static void trace_movers(tracer *trace, const physics_state *physics, const physics_mover *self) {
    varve_bounds box = physics_swept(trace->box, trace->along);
    uint32_t cursor = 0;
    uint32_t item;
    while ((item = bvh_next(&physics->mover_tree, &box, &cursor)) != BVH_NONE) {
        physics_mover *other = &physics->movers.items[item];
        physics_hit hit = {.id = other->id, .mover = other};
        if (other == self || !varve_bounds_touch(box, other->box) ||
            physics_ignore_each_other(self, other) ||
            (is_carried(self) && other->id == self->actor->support)) {
            continue;
        }
        bool met = other->rigid != NULL
                       ? rigid_meet(trace->shape, trace->slop, trace->along, other, &hit)
                       : physics_meet(trace->shape, trace->slop, trace->along, &other->shape, &hit);
        if (met && (hit.t < trace->hit.t || (hit.t == trace->hit.t && trace->hit.mover != NULL &&
                                             other < trace->hit.mover))) {
            trace->hit = hit;
        }
    }
}

static tracer tracer_of(physics_state *physics, const physics_mover *mover,
                        const varve_convex *shape, varve_vec3 along) {
    return (tracer){.physics = physics,
                    .mover = mover,
                    .context = physics->context,
                    .mask = mask_of(mover),
                    .shape = shape,
                    .box = varve_bounds_grow(varve_convex_bounds(shape), -mover->slop / 2),
                    .along = along,
                    .slop = mover->slop,
                    .hit.t = VARVE_MISS};
}

bool physics_trace(physics_state *physics, const physics_mover *mover, const varve_convex *shape,
                   varve_vec3 along, physics_hit *hit) {
    tracer trace = tracer_of(physics, mover, shape, along);
    trace_solids(&trace, physics);
    if (mover->actor != NULL) {
        trace_movers(&trace, physics, mover);
    }
    *hit = trace.hit;
    return hit->t <= 1;
}

static bool collect_part(void *user, const varve_part *part) {
    physics_state *physics = user;
    return VARVE_PUSH(physics->context->memory, &physics->nearby, (physics_nearby){.part = *part});
}

static void drop_ignored(physics_state *physics, const physics_mover *mover) {
    size_t kept = 0;
    for (size_t i = 0; i < physics->nearby.count; i++) {
        if (!physics_ignores_part(physics, mover, &physics->nearby.items[i].part)) {
            physics->nearby.items[kept++] = physics->nearby.items[i];
        }
    }
    physics->nearby.count = kept;
}

varve_status physics_gather_nearby(physics_state *physics, const physics_mover *mover,
                                   double margin) {
    physics->nearby.count = 0;
    if (!varve_gather(physics->context, mask_of(mover), varve_bounds_grow(mover->box, margin),
                      collect_part, physics)) {
        return VARVE_NO_MEMORY;
    }
    if (physics->nearby.count > 0) {
        varve_count(physics->context, PHYSICS_PARTS_COUNTER, physics->nearby.count);
    }
    if (physics->has_layers) {
        drop_ignored(physics, mover);
    }
    for (size_t i = 0; i < physics->nearby.count; i++) {
        physics_nearby *solid = &physics->nearby.items[i];
        solid->gap = varve_convex_gap(&mover->shape, &solid->part.shape);
    }
    return VARVE_OK;
}

/* The shortest way out of each part in turn. False if the parts push against each other. */
static bool way_by_normals(const physics_state *physics, double slop, varve_vec3 *way) {
    *way = varve_v3(0, 0, 0);
    for (int pass = 0; pass < 32; pass++) {
        double worst = 0;
        for (size_t i = 0; i < physics->nearby.count; i++) {
            const varve_gap *gap = &physics->nearby.items[i].gap;
            double depth = -gap->distance - varve_dot(gap->normal, *way);
            if (gap->distance < -slop && depth > 0) {
                *way = varve_advance(*way, gap->normal, depth);
                worst = varve_max(worst, depth);
            }
        }
        if (worst < slop / 2) {
            return true;
        }
    }
    return false;
}

/* Whether a direction leads on through a wall that the mover is only partly in. */
static bool leads_through(const physics_state *physics, const physics_mover *mover,
                          varve_vec3 direction) {
    for (size_t i = 0; i < physics->nearby.count; i++) {
        const physics_nearby *solid = &physics->nearby.items[i];
        if (solid->gap.distance < -mover->slop && solid->part.buried == 0 &&
            varve_dot(solid->gap.normal, direction) < -0.1) {
            return true;
        }
    }
    return false;
}

static bool way_by_axis(const physics_state *physics, const physics_mover *mover, varve_vec3 axis,
                        varve_vec3 *way) {
    double length = 0;
    for (size_t i = 0; i < physics->nearby.count; i++) {
        const physics_nearby *solid = &physics->nearby.items[i];
        if (solid->gap.distance < -mover->slop) {
            length = varve_max(length, -distance_along(&mover->shape, &solid->part.shape, axis));
        }
    }
    *way = varve_scale(axis, length);
    return !leads_through(physics, mover, axis) &&
           length <= 1 + varve_length(varve_sub(mover->box.high, mover->box.low));
}

static bool is_open(physics_state *physics, const physics_mover *mover, varve_vec3 way) {
    /* Terrain cuts its parts to the query, so the far side of one need not be in the open. */
    varve_convex there = mover->shape;
    there.centre = varve_add(there.centre, way);
    bool buried;
    varve_overlap(physics->context, mask_of(mover), &there, 3 * mover->slop, &buried, 1);
    if (buried || physics_share_in_world(mover->shape.centre, way) < 1) {
        return false;
    }
    tracer trace = tracer_of(physics, mover, &mover->shape, way);
    trace.leaving = true;
    trace_solids(&trace, physics);
    return trace.hit.t > 1;
}

/* The last resort. In a corner of terrain no one axis leads out, and the parts, which are cut to
 * the query, have no normals to trust. So this tries steps towards each edge and corner of a cube,
 * as far as the mover is wide. */
static bool way_by_search(physics_state *physics, const physics_mover *mover, varve_vec3 *way) {
    enum { STEPS = 16 };
    double step = 2 * physics_inner_radius(&mover->shape) / STEPS;
    for (int steps = 1; steps <= STEPS; steps++) {
        for (int i = 0; i < 27; i++) {
            /* Level ways come first, and then those that rise. */
            varve_ivec3 signs = {i % 3 - 1, (i / 9 + 1) % 3 - 1, i / 3 % 3 - 1};
            varve_vec3 direction = varve_v3(signs.x, signs.y, signs.z);
            *way = varve_scale(direction, steps * step);
            if (!leads_through(physics, mover, varve_normalize(direction)) &&
                is_open(physics, mover, *way)) {
                return true;
            }
        }
    }
    return false;
}

varve_status physics_escape(physics_state *physics, physics_mover *mover) {
    static const varve_vec3 axes[] = {{0, 1, 0}, {1, 0, 0},  {-1, 0, 0},
                                      {0, 0, 1}, {0, 0, -1}, {0, -1, 0}};
    VARVE_TRY(physics_gather_nearby(physics, mover, 0));
    physics_settle_sheet_ties(physics, mover);
    varve_vec3 best;
    bool found = way_by_normals(physics, 2 * mover->slop, &best) &&
                 (varve_length(best) == 0 || is_open(physics, mover, best));
    for (size_t i = 0; i < VARVE_COUNT(axes) && !(found && varve_length(best) == 0); i++) {
        varve_vec3 way;
        if (way_by_axis(physics, mover, axes[i], &way) &&
            (!found || varve_length(way) < varve_length(best)) && is_open(physics, mover, way)) {
            best = way;
            found = true;
        }
    }
    found = found || way_by_search(physics, mover, &best);
    mover->status = found ? PHYSICS_AWAKE : PHYSICS_STUCK;
    if (found) {
        physics_place(mover, varve_add(mover->shape.centre, best));
        return VARVE_OK;
    }
    physics_stop(mover);
    return VARVE_OK;
}
