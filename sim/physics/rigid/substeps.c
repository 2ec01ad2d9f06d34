/* Colours the contacts, and runs a frame's substeps as a list of stages that threads share. */
#include "physics/rigid/joints.h"
#include "physics/rigid/kernel.h"
#include "platform/bits.h"
#include "platform/stages.h"

/* A thread is worth its waiting only with so many contacts, and so many of a colour. */
enum { CONTACTS_PER_SHARE = 256, COLOUR_PER_SHARE = 24 };

/* The contacts of a colour are sorted by their number of points, so batches do no idle work. */
enum { UNCOLOURED = RIGID_COLOURS - 1, BUCKETS = RIGID_COLOURS * RIGID_MOST_POINTS };

static size_t bucket_of(const rigid_contact *contact) {
    return (size_t)contact->colour * RIGID_MOST_POINTS + RIGID_MOST_POINTS - contact->count;
}

/* Greedy edge colouring: a contact takes the first colour that neither of its bodies has. */
static void colour_contacts(rigid_solver *solver, size_t counts[BUCKETS]) {
    uint32_t *used = solver->colours_used.items, fixed = rigid_fixed_body(solver);
    memset(used, 0, solver->bodies.count * sizeof *used);
    for (size_t chunk = 0; chunk < solver->chunk_count; chunk++) {
        rigid_contact *contact = solver->chunks.items[chunk].contacts.items;
        for (size_t left = solver->chunks.items[chunk].contacts.count; left > 0;
             left--, contact++) {
            uint32_t unused = ~(used[contact->a] | used[contact->b]), bit = unused & (0 - unused);
            contact->colour = unused != 0 ? (uint8_t)bits_lowest32(unused) : UNCOLOURED;
            used[contact->a] |= bit;
            used[contact->b] |= contact->b < fixed ? bit : 0;
            counts[bucket_of(contact)]++;
        }
    }
}

/* A counting sort. A contact with no colour has a batch to itself. */
static varve_status make_batches(rigid_solver *solver) {
    varve_memory *memory = solver->physics->context->memory;
    size_t places[BUCKETS] = {0}, lanes = solver->kernel->lanes, slot = 0;
    colour_contacts(solver, places);
    for (size_t colour = 0; colour < RIGID_COLOURS; colour++) {
        solver->first_batch[colour] = slot / lanes;
        for (size_t *place = &places[colour * RIGID_MOST_POINTS];
             place < &places[(colour + 1) * RIGID_MOST_POINTS]; place++) {
            size_t count = *place;
            *place = slot;
            slot += colour == UNCOLOURED ? count * lanes : count;
        }
        slot = (slot + lanes - 1) / lanes * lanes;
    }
    solver->first_batch[RIGID_COLOURS] = slot / lanes;
    solver->slots.count = 0;
    /* A block of 4 KiB is aligned for any lanes. */
    size_t bytes = 4096 + slot / lanes * solver->kernel->batch_size;
    if (!VARVE_RESIZE(memory, &solver->slots, slot) ||
        !VARVE_RESERVE(memory, &solver->batches, bytes)) {
        return VARVE_NO_MEMORY;
    }
    for (size_t chunk = 0; chunk < solver->chunk_count; chunk++) {
        rigid_contact *contact = solver->chunks.items[chunk].contacts.items;
        for (size_t left = solver->chunks.items[chunk].contacts.count; left > 0;
             left--, contact++) {
            size_t *place = &places[bucket_of(contact)];
            solver->slots.items[*place] = contact;
            *place += contact->colour == UNCOLOURED ? lanes : 1;
        }
    }
    return VARVE_OK;
}

/* ---- Stages ---------------------------------------------------------------------------------- */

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
    } else if (share == 0) {
        pass(solver, first, solver->first_batch[RIGID_COLOURS]);
    }
}

/* For a pass that changes the bodies: one stage for each colour. */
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

static void pass_at_once(worker *w, rigid_pass *pass) {
    for (uint32_t share; platform_next_share(&w->frame->stages, &w->place, &share);) {
        for (size_t colour = 0; colour <= w->frame->shared_colours; colour++) {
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

/* Adds gravity, and warm-starts the substep. The contacts' directions and masses are fixed for the
 * frame, so to apply their last impulses again is to add what they added to the velocity then. */
static void accelerate(const rigid_solver *solver, size_t first, size_t end) {
    float fall[4] = {0};
    rigid_narrow(fall, varve_scale(solver->physics->context->gravity, solver->h));
    end = end < solver->stepped.count ? end : solver->stepped.count;
    for (size_t rank = first; rank < end; rank++) {
        rigid_solver_body *body = &solver->bodies.items[rank];
        rigid_twist now = body->velocity, before = body->base;
        for (int i = 0; i < 4; i++) {
            body->base.linear[i] = now.linear[i] + fall[i];
            body->velocity.linear[i] =
                (now.linear[i] + fall[i]) + (now.linear[i] - before.linear[i]);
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

static void run_frame(void *user, size_t index, uint32_t unused) {
    (void)unused;
    worker w = {user, {.own = (uint32_t)index}};
    const rigid_solver *solver = w.frame->solver;
    const rigid_kernel *kernel = solver->kernel;
    pass_at_once(&w, kernel->prepare);
    for (int substep = 0; substep < solver->substeps; substep++) {
        run_alone(&w, rigid_solve_impacts, substep);
        pass_over_bodies(&w, accelerate);
        if (substep == 0) {
            pass_by_colours(&w, kernel->warm_start);
        }
        if (solver->joints.count > 0) {
            run_alone(&w, rigid_solve_joints, substep);
        }
        pass_by_colours(&w, kernel->solve);
        pass_over_bodies(&w, move);
        if (solver->joints.count > 0) {
            run_alone(&w, rigid_relax_joints, substep);
        }
        pass_by_colours(&w, kernel->relax);
    }
    pass_at_once(&w, kernel->store);
}

varve_status rigid_solve(rigid_solver *solver) {
    varve_context *context = solver->physics->context;
    VARVE_TRY(make_batches(solver));
    VARVE_TRY(rigid_reserve_impacts(solver));
    size_t shares = 1 + solver->contact_count / CONTACTS_PER_SHARE;
    shares = shares < context->workers ? shares : context->workers;
    frame shared = {.solver = solver};
    shared.stages.shares = shares < PLATFORM_MOST_SHARES ? (uint32_t)shares : PLATFORM_MOST_SHARES;
    const size_t *first = solver->first_batch;
    while (shared.shared_colours < UNCOLOURED &&
           (first[shared.shared_colours + 1] - first[shared.shared_colours]) *
                   solver->kernel->lanes >=
               COLOUR_PER_SHARE * shares) {
        shared.shared_colours++;
    }
    varve_parallel(context, shared.stages.shares, run_frame, &shared);
    return VARVE_OK;
}
