/* The phases of the rigid solver's step, and what it leaves in the bodies and the contact cache. */
#include "physics/contact_cache.h"
#include "physics/rigid/joints.h"
#include "physics/rigid/kernel.h"
#include "physics/runs.h"
#include "platform/compiler.h"

/* The frequency of contacts and joints, as a share of the rate of substeps. */
#define STIFFNESS 0.25
#define CONTACT_DAMPING 10.0
#define JOINT_DAMPING 2.0
enum { FEWEST_SUBSTEPS = 2, MOST_SUBSTEPS = 256 };

/* An implicit spring and damper of a frequency and a damping ratio (Catto, "Soft Constraints"). */
static rigid_softness soften(double hertz, double damping, double h) {
    double omega = 2 * VARVE_PI * hertz, sum = 2 * damping + h * omega, spring = h * omega * sum;
    return (rigid_softness){(float)(omega / sum), (float)(spring / (1 + spring)),
                            (float)(1 / (1 + spring))};
}

static const rigid_kernel *kernel_for(varve_kernel kernel) {
#ifdef __x86_64__
    if (kernel == VARVE_KERNEL_AVX2 || kernel == VARVE_KERNEL_AVX512) {
        return &rigid_kernel_avx2;
    }
#endif
    return kernel == VARVE_KERNEL_REFERENCE ? &rigid_kernel_reference : &rigid_kernel_baseline;
}

rigid_solver *rigid_create(physics_state *physics, double substep_rate) {
    varve_context *context = physics->context;
    rigid_solver *solver = varve_alloc(context->memory, 1, sizeof *solver);
    if (solver == NULL) {
        return NULL;
    }
    solver->physics = physics;
    solver->kernel = kernel_for(context->kernel);
    solver->substeps =
        (int)varve_clamp(ceil(substep_rate / context->tick_rate), FEWEST_SUBSTEPS, MOST_SUBSTEPS);
    double h = context->dt / solver->substeps,
           hertz = STIFFNESS * varve_min(1 / h, 2 * substep_rate);
    solver->h = (float)h;
    solver->contact_softness = soften(hertz, CONTACT_DAMPING, h);
    solver->joint_softness = soften(hertz, JOINT_DAMPING, h);
    solver->scratch = rigid_create_scratch(context);
    solver->impacts = rigid_create_impacts(context->memory);
    return solver->scratch != NULL && solver->impacts != NULL ? solver : NULL;
}

/* All the awake bodies are solved as one island, in the order of the movers. */
static varve_status list_bodies(rigid_solver *solver) {
    physics_state *physics = solver->physics;
    varve_memory *memory = physics->context->memory;
    physics_take_all_awake(physics);
    size_t count = physics->island.count, all = count + 1 + physics->platforms.moving.count;
    solver->chunk_count = (count + RIGID_CHUNK - 1) / RIGID_CHUNK;
    if (!VARVE_RESERVE(memory, &solver->stepped, count) ||
        !VARVE_RESERVE(memory, &solver->profiles, count) ||
        !VARVE_RESERVE(memory, &solver->ranks, physics->movers.count) ||
        !VARVE_RESERVE(memory, &solver->first_obstacle, count + 1) ||
        !VARVE_RESERVE(memory, &solver->bodies, all) ||
        !VARVE_RESERVE(memory, &solver->colours_used, all) ||
        (solver->chunk_count > solver->chunks.count &&
         !VARVE_RESIZE(memory, &solver->chunks, solver->chunk_count))) {
        return VARVE_NO_MEMORY;
    }
    solver->stepped.count = count;
    solver->bodies.count = all;
    memset(&solver->bodies.items[count], 0, (all - count) * sizeof(rigid_solver_body));
    for (size_t i = 0; i < physics->platforms.moving.count; i++) {
        const physics_platform *platform = &physics->platforms.moving.items[i];
        rigid_twist *velocity = &solver->bodies.items[count + 1 + i].velocity;
        rigid_narrow(velocity->linear, varve_scale(platform->shift, physics->context->tick_rate));
        rigid_narrow(velocity->angular, varve_scale(platform->turn, physics->context->tick_rate));
    }
    return VARVE_OK;
}

static void for_each_chunk(rigid_solver *solver, varve_task *task) {
    physics_parallel_runs(solver->physics->context, solver->chunk_count, task, solver);
}

static void load_chunk(void *user, size_t index, uint32_t worker) {
    (void)worker;
    rigid_solver *solver = user;
    uint32_t ranging = 0;
    for (size_t rank = index * RIGID_CHUNK; rank < rigid_chunk_end(solver, index); rank++) {
        rigid_fetch_ahead(solver, rank);
        rigid_load_body(solver, rank);
        ranging |= (uint32_t)rigid_is_ranging(&solver->stepped.items[rank]) << rank % RIGID_CHUNK;
    }
    solver->chunks.items[index].ranging = ranging;
}

static varve_status collide(rigid_solver *solver) {
    varve_context *context = solver->physics->context;
    for_each_chunk(solver, rigid_collide_chunk);
    size_t pairs = 0, recycled = 0;
    solver->contact_count = 0;
    for (size_t i = 0; i < solver->chunk_count; i++) {
        solver->contact_count += solver->chunks.items[i].contacts.count;
        pairs += solver->chunks.items[i].pairs;
        recycled += solver->chunks.items[i].recycled;
    }
    varve_count(context, PHYSICS_PAIRS_COUNTER, pairs);
    varve_count(context, PHYSICS_CONTACTS_COUNTER, solver->contact_count);
    varve_count(context, PHYSICS_MANIFOLDS_COUNTER, solver->contact_count - recycled);
    return varve_memory_failed(context->memory) ? VARVE_NO_MEMORY : VARVE_OK;
}

static void end_motions(void *user, size_t index, uint32_t worker) {
    (void)worker;
    rigid_solver *solver = user;
    uint32_t guarded = 0;
    for (size_t rank = index * RIGID_CHUNK; rank < rigid_chunk_end(solver, index); rank++) {
        rigid_fetch_ahead(solver, rank);
        rigid_end_motion(solver, rank);
        guarded |= (uint32_t)rigid_needs_guard(&solver->stepped.items[rank]) << rank % RIGID_CHUNK;
    }
    solver->chunks.items[index].guarded = guarded;
}

/* Adds to a vector, and returns its new length. */
static float accumulate(float sum[3], varve_vec3 more) {
    sum[0] += (float)more.x;
    sum[1] += (float)more.y;
    sum[2] += (float)more.z;
    return sqrtf(sum[0] * sum[0] + sum[1] * sum[1] + sum[2] * sum[2]);
}

/* Brings a manifold's separations up to the end of the frame, and returns the least. */
static double carry_manifold(const rigid_solver *solver, const rigid_contact *contact) {
    rigid_manifold *manifold = contact->manifold;
    const rigid_stepped *a = &solver->stepped.items[contact->a];
    varve_vec3 shift = a->shift, turn_b = {0};
    if (contact->b < rigid_fixed_body(solver)) {
        const rigid_stepped *b = &solver->stepped.items[contact->b];
        shift = varve_sub(shift, b->shift);
        turn_b = b->turn;
        double drift = accumulate(manifold->shift, shift) +
                       accumulate(manifold->turn_a, a->turn) * a->turn_radius +
                       accumulate(manifold->turn_b, b->turn) * b->turn_radius;
        manifold->drift = (float)varve_min(drift, RIGID_STALE);
    } else {
        shift = varve_sub(shift, rigid_widen(solver->bodies.items[contact->b].moved.linear));
        turn_b = rigid_widen(solver->bodies.items[contact->b].moved.angular);
    }
    double linear = varve_dot(rigid_widen(manifold->normal), shift), least = INFINITY;
    for (rigid_manifold_point *point = manifold->points; point < manifold->points + manifold->count;
         point++) {
        double separation = point->separation + linear +
                            varve_dot(rigid_widen(point->arm_a), a->turn) -
                            varve_dot(rigid_widen(point->arm_b), turn_b);
        point->separation = (float)separation;
        least = varve_min(least, separation);
    }
    return least;
}

static double load_of(const rigid_manifold *manifold) {
    const rigid_manifold_point *points = manifold->points;
    return points[0].impulse + points[1].impulse + points[2].impulse + points[3].impulse;
}

static physics_contact report_of(const rigid_solver *solver, const rigid_contact *contact) {
    const rigid_manifold *manifold = contact->manifold;
    physics_contact report = {.a = solver->stepped.items[contact->a].mover,
                              .b = contact->other,
                              .other = manifold->other,
                              .normal = rigid_widen(manifold->normal),
                              .distance = contact->distance,
                              .impact_speed = contact->impact_speed};
    double load = load_of(manifold);
    report.impulse = varve_scale(report.normal, load * solver->substeps + contact->impact_impulse);
    if (report.impact_speed == 0 && load > 0) {
        report.impact_speed = contact->closing;
    }
    return report;
}

/* A contact that goes on is renewed here, in the cache of the body that keeps it. */
static bool renew(const rigid_solver *solver, const rigid_contact *contact) {
    physics_contact report = report_of(solver, contact);
    bool awake = contact->b < rigid_fixed_body(solver);
    double slop =
        varve_min(report.a->slop, awake ? solver->profiles.items[contact->b].slop : report.b->slop);
    return contact->impact_impulse == 0 && (awake || physics_keeps_contact(report.a, report.b)) &&
           physics_renew_contact(solver->physics, &report, slop);
}

static void carry_contacts(const rigid_solver *solver, rigid_chunk *chunk) {
    for (uint32_t i = 0; i < chunk->contacts.count; i++) {
        rigid_contact *contact = &chunk->contacts.items[i];
        if (i + 6 < chunk->contacts.count) {
            const rigid_contact *later = contact + 6;
            const physics_mover *keeper = solver->stepped.items[contact[3].a].mover;
            PREFETCH_BYTES(later->manifold, sizeof(rigid_manifold))
            PREFETCH(solver->stepped.items[later->a].mover);
            PREFETCH_BYTES(keeper->contacts.items,
                           keeper->contacts.count * sizeof(physics_cached_contact))
        }
        contact->distance = (float)carry_manifold(solver, contact);
        if (!renew(solver, contact)) {
            chunk->news.items[chunk->news.count++] = i;
        }
    }
}

static void move_body(const rigid_solver *solver, const rigid_stepped *stepped) {
    physics_mover *mover = stepped->mover;
    rigid_body *body = mover->rigid;
    body->orientation = stepped->orientation;
    if (!body->collider->isotropic) {
        body->angular_velocity = quaternion_rotate(body->orientation, stepped->own_spin);
    }
    varve_vec3 to_origin = quaternion_rotate(body->orientation, body->collider->centre);
    mover->shape.centre = varve_sub(varve_add(body->centre, stepped->shift), to_origin);
    rigid_place(mover);
    body->rest_turn = varve_add(body->rest_turn, stepped->turn);
    body->impact = (varve_impact){0};
    body->moved_frame = solver->physics->context->frame;
    body->displaced = false;
    body->platform_travel = 0;
}

static void move_chunk(void *user, size_t index, uint32_t worker) {
    (void)worker;
    const rigid_solver *solver = user;
    rigid_chunk chunk = solver->chunks.items[index];
    if (VARVE_RESERVE(solver->physics->context->memory, &chunk.news, chunk.contacts.count)) {
        carry_contacts(solver, &chunk);
    }
    solver->chunks.items[index] = chunk;
    for (size_t rank = index * RIGID_CHUNK; rank < rigid_chunk_end(solver, index); rank++) {
        rigid_fetch_ahead(solver, rank);
        move_body(solver, &solver->stepped.items[rank]);
    }
}

static void note_impact(const physics_mover *mover, const physics_contact *report, double sign,
                        varve_id other) {
    if (mover->rank != PHYSICS_NONE &&
        report->impact_speed > varve_max(mover->rigid->impact.speed, PHYSICS_GENTLE)) {
        mover->rigid->impact = (varve_impact){report->impact_speed, report->point,
                                              varve_scale(report->impulse, sign), other};
    }
}

static varve_status report_news(rigid_solver *solver) {
    for (size_t index = 0; index < solver->chunk_count; index++) {
        const rigid_chunk *chunk = &solver->chunks.items[index];
        for (size_t i = 0; i < chunk->news.count; i++) {
            const rigid_contact *contact = &chunk->contacts.items[chunk->news.items[i]];
            physics_contact report = report_of(solver, contact);
            const rigid_stepped *a = &solver->stepped.items[contact->a];
            /* It met the other on its way from where it was, along its flight. */
            varve_vec3 start = varve_sub(a->mover->rigid->centre, a->shift);
            report.point = varve_advance(varve_add(start, rigid_widen(contact->manifold->anchor_a)),
                                         a->flight, contact->time);
            note_impact(report.a, &report, 1, report.other);
            note_impact(report.b, &report, -1, report.a->id);
            VARVE_TRY(physics_cache_contact(solver->physics, &report));
        }
    }
    return VARVE_OK;
}

static void finish_chunk(void *user, size_t index, uint32_t worker) {
    (void)worker;
    const rigid_solver *solver = user;
    size_t wear = 0, end = rigid_chunk_end(solver, index);
    for (size_t rank = index * RIGID_CHUNK; rank < end; rank++) {
        rigid_fetch_ahead(solver, rank);
        if (rank + 2 < end) {
            const physics_mover *later = solver->stepped.items[rank + 2].mover;
            PREFETCH_BYTES(later->contacts.items,
                           later->contacts.count * sizeof(physics_cached_contact))
            PREFETCH(&later->body->owner);
        }
        solver->stepped.items[rank].mover->rank = PHYSICS_NONE;
        wear += physics_finish_apart(solver->physics, solver->stepped.items[rank].mover);
    }
    solver->chunks.items[index].tree_wear = (uint32_t)wear;
}

static void finish_bodies(rigid_solver *solver) {
    physics_state *physics = solver->physics;
    for_each_chunk(solver, finish_chunk);
    size_t wear = 0;
    for (size_t i = 0; i < solver->chunk_count; i++) {
        wear += solver->chunks.items[i].tree_wear;
    }
    physics_finish_together(physics, physics->island.items, physics->island.count, wear);
}

varve_status rigid_step(physics_state *physics) {
    rigid_solver *solver = physics->rigid;
    VARVE_TRY(list_bodies(solver));
    if (solver->stepped.count == 0) {
        return VARVE_OK;
    }
    for_each_chunk(solver, load_chunk);
    VARVE_TRY(rigid_list_joints(solver));
    VARVE_TRY(rigid_gather_obstacles(solver));
    VARVE_TRY(collide(solver));
    rigid_steady_links(solver);
    VARVE_TRY(rigid_solve(solver));
    for_each_chunk(solver, end_motions);
    VARVE_TRY(rigid_guard(solver));
    for_each_chunk(solver, move_chunk);
    VARVE_TRY(report_news(solver));
    if (physics->sleep.allowed) {
        rigid_group_bodies(solver);
        for (uint32_t rank = 0; rank < solver->stepped.count; rank++) {
            rigid_time_rest(physics, &solver->stepped.items[rank], rank);
        }
        physics_sleep_still_groups(physics);
    }
    finish_bodies(solver);
    return rigid_finish_joints(solver);
}
