/* Steps the islands in turn, each through the solver's own copies of its bodies. */
#include "physics/sliding/sliding.h"
#include "platform/compiler.h"

enum { PREFETCH_AHEAD = 6 };

sliding_body *sliding_add_body(sliding_solver *solver, physics_mover *mover, double inverse_mass) {
    assert(mover->rank == PHYSICS_NONE && solver->bodies.count < solver->bodies.capacity);
    mover->rank = (uint32_t)solver->bodies.count++;
    sliding_body *body = &solver->bodies.items[mover->rank];
    *body = (sliding_body){.velocity = mover->velocity,
                           .inverse_mass = inverse_mass,
                           .slop = mover->slop,
                           .margin = mover->margin,
                           .mover = mover,
                           .first_contact = PHYSICS_NONE};
    return body;
}

static void prefetch_mover(const physics_mover *mover) {
    for (size_t offset = 0; offset < sizeof *mover; offset += CACHE_LINE) {
        PREFETCH_TO_WRITE((const char *)mover + offset);
    }
}

sliding_body *sliding_body_in_turn(const sliding_solver *solver, size_t rank) {
    if (rank + PREFETCH_AHEAD < solver->island_count) {
        prefetch_mover(solver->bodies.items[rank + PREFETCH_AHEAD].mover);
    }
    return &solver->bodies.items[rank];
}

sliding_contact *sliding_contact_in_turn(const sliding_solver *solver, size_t index) {
    sliding_contact *contact = &solver->contacts.items[index];
    if (index + 2 * PREFETCH_AHEAD < solver->contacts.count) {
        PREFETCH(contact[2 * PREFETCH_AHEAD].pair.a->mover);
        PREFETCH(contact[2 * PREFETCH_AHEAD].pair.b->mover);
        PREFETCH_TO_WRITE(contact[PREFETCH_AHEAD].pair.a->mover->contacts.items);
        PREFETCH_TO_WRITE(contact[PREFETCH_AHEAD].pair.b->mover->contacts.items);
    }
    return contact;
}

static void load_island(sliding_solver *solver) {
    physics_state *physics = solver->physics;
    solver->bodies.count = solver->pairs.count = solver->contacts.count = 0;
    solver->bounced = false;
    solver->lost = 0;
    solver->island_count = physics->island.count;
    for (size_t rank = 0; rank < solver->island_count; rank++) {
        physics_mover *mover = physics_island_body(physics, rank);
        assert(mover->actor == NULL && mover->status == PHYSICS_AWAKE);
        sliding_add_body(solver, mover, 1 / mover->mass);
    }
    solver->fixed = sliding_add_body(solver, &physics->fixed, 0);
}

/* A sleeper that was struck has a new velocity too. */
static void store_velocities(const sliding_solver *solver) {
    for (size_t i = 0; i < solver->bodies.count; i++) {
        const sliding_body *body = &solver->bodies.items[i];
        body->mover->velocity = body->velocity;
        body->mover->rank = PHYSICS_NONE;
    }
}

static varve_status cache_contacts(const sliding_solver *solver) {
    for (size_t i = 0; i < solver->contacts.count; i++) {
        const sliding_contact *solved = sliding_contact_in_turn(solver, i);
        const sliding_pair *pair = &solved->pair;
        physics_contact contact = {.a = pair->a->mover,
                                   .b = pair->b->mover,
                                   .other = solved->other,
                                   .point = solved->point,
                                   .normal = pair->normal,
                                   .distance = sliding_final_distance(pair),
                                   .impact_speed = solved->impact_speed,
                                   .impulse = varve_advance(solved->friction_impulse, pair->normal,
                                                            solved->normal_impulse)};
        VARVE_TRY(physics_cache_contact(solver->physics, &contact));
    }
    return VARVE_OK;
}

static void update_sleep(const sliding_solver *solver) {
    physics_state *physics = solver->physics;
    const sliding_body *bodies = solver->bodies.items;
    physics_begin_sleep_groups(physics);
    for (size_t i = 0; i < solver->contacts.count; i++) {
        const sliding_pair *pair = &solver->contacts.items[i].pair;
        if (pair->b->inverse_mass > 0) {
            pair->b->supported = true;
            physics_join_sleep_groups(physics, (uint32_t)(pair->a - bodies),
                                      (uint32_t)(pair->b - bodies));
        }
    }
    for (uint32_t rank = 0; rank < solver->island_count; rank++) {
        const sliding_body *body = &bodies[rank];
        physics_time_rest(physics, rank, body->first_contact != PHYSICS_NONE || body->supported,
                          varve_length(body->shift), 0);
    }
    physics_sleep_still_groups(physics);
}

static varve_status step_island(sliding_solver *solver) {
    load_island(solver);
    VARVE_TRY(sliding_collide(solver));
    sliding_solve_impacts(solver);
    sliding_solve_velocities(solver);
    VARVE_TRY(sliding_solve_positions(solver));
    sliding_solve_impacts(solver);
    sliding_release_jams(solver);
    if (solver->bounced && solver->bodies.count > 2) {
        sliding_limit_energy(solver);
    }
    store_velocities(solver);
    VARVE_TRY(cache_contacts(solver));
    update_sleep(solver);
    for (size_t rank = 0; rank < solver->island_count; rank++) {
        physics_finish_mover(solver->physics, sliding_body_in_turn(solver, rank)->mover);
    }
    return VARVE_OK;
}

sliding_solver *sliding_create(physics_state *physics) {
    sliding_solver *solver = varve_alloc(physics->context->memory, 1, sizeof *solver);
    if (solver != NULL) {
        solver->physics = physics;
    }
    return solver;
}

varve_status sliding_step(physics_state *physics) {
    sliding_solver *solver = physics->sliding;
    if (!VARVE_RESERVE(physics->context->memory, &solver->bodies, physics->movers.count + 1)) {
        return VARVE_NO_MEMORY;
    }
    size_t pairs = 0, contacts = 0;
    PHYSICS_EACH(item, physics, PHYSICS_TO_STEP) {
        if (physics_take_island(physics, item)) {
            VARVE_TRY(step_island(solver));
            pairs += solver->pairs.count;
            contacts += solver->contacts.count;
        }
    }
    varve_count(physics->context, PHYSICS_PAIRS_COUNTER, pairs);
    varve_count(physics->context, PHYSICS_CONTACTS_COUNTER, contacts);
    return VARVE_OK;
}
