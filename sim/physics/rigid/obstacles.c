/* Asks the solids what lies in each body's way. Any thread may ask physics' own, but only the one
 * that steps the world may ask the rest. */
#include "physics/rigid/pairs.h"
#include "physics/rigid/solver.h"

/* A longer flight is followed only as far as the first solid. */
#define LONG_FLIGHT 0.5

typedef struct sphere_trace {
    const physics_state *physics;
    const physics_mover *mover;
    rigid_convex sphere;
    rigid_pose pose;
    varve_vec3 along;
    rigid_cast_hit *hit;
} sphere_trace;

static bool trace_part(void *user, const varve_part *part) {
    const sphere_trace *trace = user;
    hull_storage storage;
    rigid_convex shape;
    rigid_pose pose;
    if (!physics_ignores_part(trace->physics, trace->mover, part) &&
        physics_find_platform(trace->physics, part->id) == NULL &&
        rigid_convex_of(&part->shape, trace->mover->rigid->centre, &storage, &shape, &pose)) {
        rigid_cast_at_convex(&trace->sphere, &trace->pose, trace->along, &shape, &pose,
                             trace->mover->slop, INFINITY, trace->hit);
    }
    return true;
}

bool rigid_trace_sphere(rigid_solver *solver, const physics_mover *mover, varve_vec3 offset,
                        double radius, varve_vec3 along, rigid_cast_hit *hit) {
    *hit = (rigid_cast_hit){.time = VARVE_MISS};
    sphere_trace trace = {solver->physics,           mover, {.radius = radius},
                          {MATRIX_IDENTITY, offset}, along, hit};
    varve_vec3 centre = varve_add(mover->rigid->centre, offset);
    physics_way way = {VARVE_BLOCKS_MOTION,
                       varve_bounds_grow((varve_bounds){centre, centre}, radius),
                       along,
                       &hit->time,
                       trace_part,
                       &trace};
    physics_gather_way(solver->physics, &way);
    return hit->time <= 1;
}

typedef struct collector {
    const rigid_solver *solver;
    const physics_mover *mover;
    rigid_obstacles *obstacles;
    bool full;
} collector;

static bool collect(void *user, const varve_part *part) {
    collector *query = user;
    const rigid_solver *solver = query->solver;
    const physics_state *physics = solver->physics;
    if (physics_ignores_part(physics, query->mover, part)) {
        return true;
    }
    const physics_platform *platform = physics_find_platform(physics, part->id);
    rigid_obstacle obstacle = {*part, varve_convex_bounds(&part->shape), rigid_fixed_body(solver)};
    if (platform != NULL) {
        obstacle.solver_body += 1 + (uint32_t)(platform - physics->platforms.moving.items);
    }
    query->full |= !VARVE_PUSH(physics->context->memory, query->obstacles, obstacle);
    return !query->full;
}

static bool flies_far(const rigid_stepped *stepped) {
    return varve_dot(stepped->flight, stepped->flight) > LONG_FLIGHT * LONG_FLIGHT;
}

bool rigid_is_ranging(const rigid_stepped *stepped) {
    return flies_far(stepped) || stepped->mover->rigid->platform_travel > 0;
}

static bool was_ranging(const rigid_solver *solver, size_t rank) {
    return (solver->chunks.items[rank / RIGID_CHUNK].ranging >> rank % RIGID_CHUNK & 1) != 0;
}

static void gather_for_ranging(rigid_solver *solver, collector *query, size_t rank) {
    rigid_stepped *stepped = &solver->stepped.items[rank];
    const physics_mover *mover = stepped->mover;
    const rigid_body *body = mover->rigid;
    if (!flies_far(stepped)) {
        varve_gather(solver->physics->context, VARVE_BLOCKS_MOTION,
                     varve_bounds_grow(mover->reach, body->platform_travel), collect, query);
        return;
    }
    varve_convex core = rigid_core(mover);
    rigid_cast_hit hit;
    if (rigid_trace_sphere(solver, mover, varve_sub(core.centre, body->centre), core.radius / 2,
                           stepped->flight, &hit)) {
        stepped->flight = varve_scale(stepped->flight, hit.time);
        rigid_narrow(solver->profiles.items[rank].flight, stepped->flight);
    }
    physics_way way = {VARVE_BLOCKS_MOTION,
                       varve_bounds_grow(mover->box, body->lookout + body->platform_travel),
                       stepped->flight,
                       &(double){1},
                       collect,
                       query};
    physics_gather_way(solver->physics, &way);
}

varve_status rigid_gather_obstacles(rigid_solver *solver) {
    physics_state *physics = solver->physics;
    collector query = {solver, .obstacles = &solver->obstacles};
    solver->obstacles.count = solver->first_obstacle.items[0] = 0;
    for (size_t rank = 0; rank < solver->stepped.count && !query.full; rank++) {
        query.mover = physics_island_body(physics, rank);
        if (was_ranging(solver, rank)) {
            gather_for_ranging(solver, &query, rank);
        } else {
            varve_gather(physics->context, VARVE_BLOCKS_MOTION | VARVE_OTHERS,
                         physics->reaches.items[physics->island.items[rank]], collect, &query);
        }
        solver->first_obstacle.items[rank + 1] = (uint32_t)solver->obstacles.count;
    }
    return query.full ? VARVE_NO_MEMORY : VARVE_OK;
}

void rigid_list_obstacles(const rigid_solver *solver, size_t rank, physics_found *found,
                          rigid_obstacles *obstacles) {
    const physics_state *physics = solver->physics;
    collector query = {solver, physics_island_body(physics, rank), .obstacles = obstacles};
    obstacles->count = 0;
    if (!was_ranging(solver, rank)) {
        physics_gather_by_id(physics, physics->reaches.items[physics->island.items[rank]], found,
                             collect, &query);
    }
    const uint32_t *first = &solver->first_obstacle.items[rank];
    size_t count = first[1] - first[0];
    if (count > 0 && VARVE_RESERVE(physics->context->memory, obstacles, obstacles->count + count)) {
        memcpy(&obstacles->items[obstacles->count], &solver->obstacles.items[first[0]],
               count * sizeof(rigid_obstacle));
        obstacles->count += count;
    }
}
