/* Asks the solids what lies in each body's way. Only the thread that steps the world may. */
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
    rigid_solver *solver;
    const physics_mover *mover;
    bool full;
} collector;

static bool collect(void *user, const varve_part *part) {
    collector *query = user;
    rigid_solver *solver = query->solver;
    const physics_state *physics = solver->physics;
    if (physics_ignores_part(physics, query->mover, part)) {
        return true;
    }
    const physics_platform *platform = physics_find_platform(physics, part->id);
    rigid_obstacle obstacle = {*part, varve_convex_bounds(&part->shape), rigid_fixed_body(solver)};
    if (platform != NULL) {
        obstacle.solver_body += 1 + (uint32_t)(platform - physics->platforms.moving.items);
    }
    query->full |= !VARVE_PUSH(physics->context->memory, &solver->obstacles, obstacle);
    return !query->full;
}

static void gather_for(collector *query, rigid_stepped *stepped) {
    rigid_solver *solver = query->solver;
    const physics_mover *mover = query->mover = stepped->mover;
    const rigid_body *body = mover->rigid;
    stepped->flight = varve_scale(mover->velocity, solver->physics->context->dt);
    if (varve_dot(stepped->flight, stepped->flight) <= LONG_FLIGHT * LONG_FLIGHT) {
        varve_gather(solver->physics->context, VARVE_BLOCKS_MOTION,
                     varve_bounds_grow(mover->reach, body->platform_travel), collect, query);
        return;
    }
    varve_convex core = rigid_core(mover);
    rigid_cast_hit hit;
    if (rigid_trace_sphere(solver, mover, varve_sub(core.centre, body->centre), core.radius / 2,
                           stepped->flight, &hit)) {
        stepped->flight = varve_scale(stepped->flight, hit.time);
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
    collector query = {.solver = solver};
    solver->obstacles.count = 0;
    for (size_t rank = 0; rank < solver->stepped.count && !query.full; rank++) {
        rigid_stepped *stepped = &solver->stepped.items[rank];
        rigid_fetch_ahead(solver, rank);
        stepped->first_part = (uint32_t)solver->obstacles.count;
        gather_for(&query, stepped);
        stepped->part_count = (uint32_t)solver->obstacles.count - stepped->first_part;
    }
    return query.full ? VARVE_NO_MEMORY : VARVE_OK;
}
