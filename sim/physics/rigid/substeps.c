/* Runs a frame's substeps as a list of stages that threads share. */
#include "physics/rigid/joints.h"
#include "physics/rigid/kernel.h"
#include "physics/runs.h"
#include "platform/stages.h"

/* A thread is worth its waiting only with so many contacts, and so many of a colour. */
enum { CONTACTS_PER_SHARE = 256, COLOUR_PER_SHARE = 24 };

typedef struct frame {
    platform_stages stages;
    rigid_solver *solver;
    size_t shared_colours; /* the rest are too small to share */
} frame;

typedef struct worker {
    frame *frame;
    platform_stage_worker place;
} worker;

static size_t share_start(const worker *w, size_t first, size_t end, uint32_t share) {
    return first + (end - first) * share / w->frame->stages.shares;
}

/* Each share of a colour goes to the thread that had it in the last pass, and is in its cache. */
static void run_share(const worker *w, rigid_pass *pass, size_t colour, uint32_t share) {
    const rigid_solver *solver = w->frame->solver;
    size_t first = solver->first_batch[colour], end = solver->first_batch[colour + 1];
    if (colour < w->frame->shared_colours) {
        pass(solver, share_start(w, first, end, share), share_start(w, first, end, share + 1));
        return;
    }
    for (; share == 0 && solver->first_batch[colour] < solver->first_batch[RIGID_COLOURS];
         colour++) {
        pass(solver, solver->first_batch[colour], solver->first_batch[colour + 1]);
    }
}

/* One stage for each colour. */
static void pass_by_colours(worker *w, rigid_pass *pass) {
    const size_t *first_batch = w->frame->solver->first_batch;
    for (size_t colour = 0;
         colour <= w->frame->shared_colours && first_batch[colour] < first_batch[RIGID_COLOURS];
         colour++) {
        for (uint32_t share; platform_next_share(&w->frame->stages, &w->place, &share);) {
            run_share(w, pass, colour, share);
        }
    }
}

static void pass_over_bodies(worker *w, rigid_pass *pass) {
    const rigid_solver *solver = w->frame->solver;
    for (uint32_t share; platform_next_share(&w->frame->stages, &w->place, &share);) {
        pass(solver, share_start(w, 0, solver->bodies.count, share),
             share_start(w, 0, solver->bodies.count, share + 1));
    }
}

static void run_alone(worker *w, void (*job)(rigid_solver *solver, int substep), int substep) {
    for (uint32_t share; platform_next_share(&w->frame->stages, &w->place, &share);) {
        if (share == 0) {
            job(w->frame->solver, substep);
        }
    }
}

/* Joints come after contacts, so a contact gives way where the two cannot both be met. */
static void run_joints(worker *w, void (*job)(rigid_solver *solver, int substep), int substep) {
    if (w->frame->solver->joints.count > 0) {
        run_alone(w, job, substep);
    }
}

/* Adds gravity, and warm-starts the substep. The contacts' directions and masses are fixed for the
 * frame, so to apply their last impulses again is to add what they added to the velocity then. */
static void accelerate(const rigid_solver *solver, size_t first, size_t end) {
    float fall[4] = {0};
    rigid_narrow(fall, varve_scale(solver->physics->context->gravity, solver->h));
    end = end < solver->stepped.count ? end : solver->stepped.count;
    for (size_t rank = first; rank < end; rank++) {
        rigid_solver_body *body = &solver->bodies.items[rank];
        rigid_twist now = body->velocity, before = body->base;
        const rigid_burden *burden = &solver->burdens.items[rank];
        float share = burden->own_mass / burden->mass; /* what is lent has no weight */
        for (int i = 0; i < 4; i++) {
            float fallen = body->base.linear[i] = now.linear[i] + fall[i] * share;
            body->velocity.linear[i] = fallen + (now.linear[i] - before.linear[i]);
            body->base.angular[i] = now.angular[i];
            body->velocity.angular[i] = now.angular[i] + (now.angular[i] - before.angular[i]);
        }
    }
}

/* Semi-implicit Euler. */
static void move(const rigid_solver *solver, size_t first, size_t end) {
    const float h = solver->h;
    for (size_t rank = first; rank < end; rank++) {
        rigid_solver_body *body = &solver->bodies.items[rank];
        const float *now = body->velocity.linear, *base = body->base.linear;
        body->touched +=
            fabsf(now[0] - base[0]) + fabsf(now[1] - base[1]) + fabsf(now[2] - base[2]);
        for (int i = 0; i < 4; i++) {
            body->moved.linear[i] += body->velocity.linear[i] * h;
            body->moved.angular[i] += body->velocity.angular[i] * h;
        }
    }
}

static void prepare(const rigid_solver *solver, size_t first, size_t end) {
    rigid_fill_slots(solver, first, end);
    solver->kernel->prepare(solver, first, end);
}

static void run_frame(void *user, size_t index, uint32_t unused) {
    (void)unused;
    worker w = {user, {.own = (uint32_t)index}};
    const rigid_solver *solver = w.frame->solver;
    const rigid_kernel *kernel = solver->kernel;
    pass_by_colours(&w, prepare);
    for (int substep = 0; substep < solver->substeps; substep++) {
        run_alone(&w, rigid_solve_impacts, substep);
        pass_over_bodies(&w, accelerate);
        run_joints(&w, rigid_warm_start_joints, substep);
        pass_by_colours(&w, kernel->solve);
        run_joints(&w, rigid_solve_joints, substep);
        pass_over_bodies(&w, move);
        pass_by_colours(&w, substep + 1 < solver->substeps ? kernel->relax : kernel->last_relax);
        run_joints(&w, rigid_relax_joints, substep);
    }
}

varve_status rigid_solve(rigid_solver *solver) {
    varve_context *context = solver->physics->context;
    VARVE_TRY(rigid_make_batches(solver));
    VARVE_TRY(rigid_reserve_impacts(solver));
    size_t shares = 1 + solver->contact_count / CONTACTS_PER_SHARE;
    shares = shares < context->workers ? shares : context->workers;
    frame shared = {.solver = solver};
    shared.stages.shares = shares < PLATFORM_MOST_SHARES ? (uint32_t)shares : PLATFORM_MOST_SHARES;
    const size_t *first = solver->first_batch;
    while (shared.shared_colours < RIGID_UNCOLOURED &&
           (first[shared.shared_colours + 1] - first[shared.shared_colours]) *
                   solver->kernel->lanes >=
               COLOUR_PER_SHARE * shares) {
        shared.shared_colours++;
    }
    physics_parallel_runs(context, shared.stages.shares, run_frame, &shared);
    return VARVE_OK;
}
