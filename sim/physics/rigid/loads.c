/* Lends mass to light bodies that are pressed under heavy ones.
 *
 * A contact can be no stiffer than about m / h^2, for the mass m of its lighter body, so a heavy
 * load would sink in and sway. But a body that is pressed by many times its weight moves only as
 * its load lets it, and its own inertia hardly counts. So the substeps give it a share of the heavy
 * one's mass, and only its own weight: the mass scaling of quasi-static finite elements.
 *
 * That share goes by masses. If it followed the load it would feed every swing of that.
 *
 * A load is the normal impulse on a contact, and an offer is the mass that a body would lend. */
#include "physics/rigid/solver.h"

/* A body offers this share of its own mass to those that it presses on, or this of what it has been
 * lent. So an offer passes down a stack by a body a frame, and fades once its source has gone. */
#define OWN_SHARE (1.0 / 16)
#define LENT_SHARE 0.8

/* A body takes no more mass than its load could give this acceleration, in m/s^2, nor more than
 * that could stop in about this many metres. */
#define LEAST_ACCELERATION 12.5
#define STOPPING_DISTANCE 0.05

/* Nor more than so many times its own: a chip must give way under a cliff, as if crushed. */
#define MOST_MASS_RATIO 16.0

/* In m/s. Slower approaches do not count, or a heap that trembles would keep changing its masses.
 */
#define LEAST_BLOW_SPEED 1.0

rigid_burden rigid_burden_of(const physics_mover *mover) {
    double offer = varve_max(OWN_SHARE * mover->mass, LENT_SHARE * mover->rigid->lent_mass);
    return (rigid_burden){(float)mover->mass, (float)mover->mass, .offer = (float)offer};
}

static bool are_masses_alike(const rigid_solver *solver) {
    double lightest = INFINITY, best_offer = 0;
    for (size_t rank = 0; rank < solver->stepped.count; rank++) {
        lightest = varve_min(solver->burdens.items[rank].own_mass, lightest);
        best_offer = varve_max(solver->burdens.items[rank].offer, best_offer);
    }
    return best_offer <= lightest;
}

static void for_each_contact(rigid_solver *solver,
                             void (*job)(rigid_solver *solver, const rigid_contact *contact)) {
    for (size_t index = 0; index < solver->chunk_count; index++) {
        const rigid_chunk *chunk = &solver->chunks.items[index];
        for (size_t i = 0; i < chunk->contacts.count; i++) {
            job(solver, &chunk->contacts.items[i]);
        }
    }
}

static void press(rigid_solver *solver, const rigid_contact *contact) {
    rigid_burden *a = &solver->burdens.items[contact->a], *b = &solver->burdens.items[contact->b];
    if (contact->load > 0) {
        a->impulse += contact->load;
        b->impulse += contact->load;
        a->mass = (float)varve_max(a->mass, b->offer);
        b->mass = (float)varve_max(b->mass, a->offer);
    }
}

/* A body that is about to be struck by one of its like meets that with its own mass. */
static void withdraw_before_blow(rigid_solver *solver, const rigid_contact *contact) {
    rigid_burden *a = &solver->burdens.items[contact->a], *b = &solver->burdens.items[contact->b];
    if (contact->load > 0 || contact->b >= rigid_fixed_body(solver) ||
        (a->mass == a->own_mass && b->mass == b->own_mass)) {
        return;
    }
    varve_vec3 velocity = varve_sub(rigid_widen(solver->bodies.items[contact->a].velocity.linear),
                                    rigid_widen(solver->bodies.items[contact->b].velocity.linear));
    if (-varve_dot(velocity, rigid_widen(contact->manifold->normal)) > LEAST_BLOW_SPEED) {
        a->mass = b->offer > a->own_mass ? a->mass : a->own_mass;
        b->mass = a->offer > b->own_mass ? b->mass : b->own_mass;
    }
}

static void scale_mobility(rigid_solver_body *body, float factor) {
    body->inverse_mass *= factor;
    body->xx *= factor;
    body->yy *= factor;
    body->zz *= factor;
    body->xy *= factor;
    body->xz *= factor;
    body->yz *= factor;
}

static void take_offer(rigid_solver *solver, size_t rank) {
    rigid_burden *burden = &solver->burdens.items[rank];
    rigid_solver_body *body = &solver->bodies.items[rank];
    varve_vec3 velocity = rigid_widen(body->velocity.linear);
    /* A load counts twice: where it presses on the body, and where the body passes it on. */
    double load = burden->impulse / (2 * solver->h);
    double most =
        load / (LEAST_ACCELERATION + varve_dot(velocity, velocity) / (2 * STOPPING_DISTANCE));
    most = varve_min(most, MOST_MASS_RATIO * burden->own_mass);
    burden->mass = (float)varve_clamp(most, burden->own_mass, burden->mass);
    scale_mobility(body, burden->own_mass / burden->mass);
}

void rigid_lend_mass(rigid_solver *solver) {
    if (are_masses_alike(solver)) {
        return;
    }
    size_t fixed = rigid_fixed_body(solver);
    memset(&solver->burdens.items[fixed], 0, (solver->bodies.count - fixed) * sizeof(rigid_burden));
    for_each_contact(solver, press);
    for_each_contact(solver, withdraw_before_blow);
    for (size_t rank = 0; rank < fixed; rank++) {
        if (solver->burdens.items[rank].mass > solver->burdens.items[rank].own_mass) {
            take_offer(solver, rank);
        }
    }
}
