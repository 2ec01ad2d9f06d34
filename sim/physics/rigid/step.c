/* The phases of the rigid solver's step. */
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
        !VARVE_RESERVE(memory, &solver->burdens, all) ||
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
        if (rank + 16 < solver->stepped.count) {
            const physics_mover *later = physics_island_body(solver->physics, rank + 8);
            PREFETCH(&physics_island_body(solver->physics, rank + 16)->rigid);
            rigid_fetch_body(later, later->rigid);
        }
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
        solver->chunks.items[i].first_edge = (uint32_t)solver->contact_count;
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

/* A body that falls asleep has been stopped since it was finished. */
static void let_sleep(rigid_solver *solver) {
    physics_sleep_still_groups(solver->physics);
    for (size_t rank = 0; rank < solver->stepped.count; rank++) {
        if (solver->stepped.items[rank].mover->status != PHYSICS_AWAKE) {
            physics_finish_mover(solver->physics, solver->stepped.items[rank].mover);
        }
    }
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
    rigid_lend_mass(solver);
    rigid_steady_links(solver);
    VARVE_TRY(rigid_solve(solver));
    for_each_chunk(solver, end_motions);
    VARVE_TRY(rigid_guard(solver));
    if (physics->sleep.allowed) {
        rigid_group_bodies(solver);
    }
    for_each_chunk(solver, rigid_finish_chunk);
    VARVE_TRY(rigid_finish_chunks(solver));
    if (physics->sleep.allowed) {
        let_sleep(solver);
    }
    return rigid_finish_joints(solver);
}
