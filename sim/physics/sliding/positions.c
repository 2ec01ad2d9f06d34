/* Positions: how far each body goes in a frame. A body moves in one straight line, which is swept
 * against the solids after every other body has had its say, so nothing can push it through one. */
#include "physics/sliding/sliding.h"

enum { PROJECTION_PASSES = 4, PLANE_PASSES = 8, SLIDES = 4, GUARD_PASSES = 24 };

/* After a hit a body slides on for the rest of the frame, but no farther than this. */
#define LONGEST_SLIDE 0.5

static void shorten(sliding_body *body, double share) {
    body->shift = varve_scale(body->shift, share);
}

/* Makes a speculative contact of a hit that lies ahead. */
static varve_status add_speculative_contact(sliding_solver *solver, sliding_body *a,
                                            sliding_body *b, const physics_hit *hit) {
    sliding_pair pair = {a, b, hit->normal, hit->distance};
    varve_vec3 gained = varve_sub(varve_sub(a->velocity, a->start_velocity),
                                  varve_sub(b->velocity, b->start_velocity));
    double acceleration = -varve_dot(gained, pair.normal) / solver->physics->context->dt;
    double overshoot =
        2 * varve_max(acceleration, 0) * varve_max(-sliding_final_distance(&pair), 0);
    varve_vec3 point = varve_advance(hit->point, b->shift, hit->t);
    double length = varve_length(varve_sub(a->shift, b->shift));
    if ((1 - hit->t) * length > LONGEST_SLIDE) {
        shorten(a, hit->t);
        shorten(b, hit->t);
    }
    VARVE_TRY(sliding_add_contact(solver, pair, hit->id, point));
    solver->contacts.items[solver->contacts.count - 1].overshoot = overshoot;
    return VARVE_OK;
}

/* How much deeper than is wanted a pair would end. Bodies may rest a little in each other, and
 * those that start deep part slowly. */
static double excess_depth(const sliding_solver *solver, const sliding_pair *pair) {
    double wanted = 0;
    if (pair->b != solver->fixed && pair->distance < 0) {
        double depth = varve_max(-pair->distance - sliding_pair_slop(pair) / 2, 0);
        wanted = pair->distance + varve_min(depth / 2, varve_min(pair->a->margin, pair->b->margin));
    }
    return wanted - sliding_final_distance(pair);
}

/* Turns a body's shift aside from its contacts. Returns how deep the last pass still found it. */
static double yield(const sliding_solver *solver, sliding_body *body, bool solids_only) {
    double worst = 0;
    for (int pass = 0; pass < PLANE_PASSES; pass++) {
        worst = 0;
        for (uint32_t i = body->first_contact; i != PHYSICS_NONE;
             i = solver->contacts.items[i].next) {
            const sliding_pair *pair = &solver->contacts.items[i].pair;
            double depth = solids_only && pair->b != solver->fixed ? 0 : excess_depth(solver, pair);
            if (depth > 0) {
                body->shift = varve_advance(body->shift, pair->normal, depth);
                worst = varve_max(worst, depth);
            }
        }
        if (worst < body->slop / 100) {
            break;
        }
    }
    return worst;
}

/* Leaves the body with a shift that meets no solid. */
static varve_status avoid_solids(sliding_solver *solver, sliding_body *body) {
    for (int slide = 0;; slide++) {
        bool outside = yield(solver, body, true) < body->slop / 100;
        varve_vec3 change = varve_sub(body->shift, body->traced);
        physics_hit hit;
        if (varve_dot(change, change) == 0 ||
            (outside && varve_length(body->shift) < body->clearance) ||
            !physics_trace(solver->physics, body->mover, &body->mover->shape, body->shift, &hit)) {
            break;
        }
        VARVE_TRY(add_speculative_contact(solver, body, solver->fixed, &hit));
        if (slide == SLIDES) {
            double closing = -varve_dot(body->shift, hit.normal);
            shorten(body, varve_clamp(hit.distance / closing, 0, 1));
            break;
        }
    }
    body->traced = body->shift;
    return VARVE_OK;
}

static bool pair_meets(const sliding_pair *pair, physics_hit *hit) {
    double slop = sliding_pair_slop(pair);
    hit->id = pair->b->mover->id;
    return sliding_final_distance(pair) < -slop &&
           physics_meet(&pair->a->mover->shape, slop, varve_sub(pair->a->shift, pair->b->shift),
                        &pair->b->mover->shape, hit);
}

static varve_status look_ahead(sliding_solver *solver) {
    size_t kept = 0;
    for (size_t i = 0; i < solver->pairs.count; i++) {
        sliding_pair pair = solver->pairs.items[i];
        physics_hit hit;
        if (pair_meets(&pair, &hit)) {
            VARVE_TRY(add_speculative_contact(solver, pair.a, pair.b, &hit));
        } else {
            solver->pairs.items[kept++] = pair;
        }
    }
    solver->pairs.count = kept;
    return VARVE_OK;
}

/* Position projection: the corrections that keep bodies apart are shared out by inverse mass. */
static void project_contacts(sliding_solver *solver) {
    bool corrected = true;
    for (int pass = 0; pass < PROJECTION_PASSES && corrected; pass++) {
        corrected = false;
        for (size_t i = 0; i < solver->contacts.count; i++) {
            const sliding_pair *pair = &solver->contacts.items[i].pair;
            double depth = excess_depth(solver, pair);
            if (depth > 1e-9) {
                double amount = depth / (pair->a->inverse_mass + pair->b->inverse_mass);
                pair->a->shift =
                    varve_advance(pair->a->shift, pair->normal, amount * pair->a->inverse_mass);
                pair->b->shift =
                    varve_advance(pair->b->shift, pair->normal, -amount * pair->b->inverse_mass);
                corrected = true;
            }
        }
    }
}

/* Cuts short whichever of a pair is closing, if they would end too deep. A pair that was placed
 * deep in each other is left to work its way apart. */
static bool restrain(const sliding_pair *pair, bool halt) {
    double deepest = varve_min(pair->a->margin, pair->b->margin) / 2;
    double final = sliding_final_distance(pair);
    if (final >= varve_min(-deepest, pair->distance) - 1e-9 || pair->distance < -2 * deepest) {
        return false;
    }
    double from_a = -varve_dot(pair->a->shift, pair->normal);
    double from_b = varve_dot(pair->b->shift, pair->normal);
    double room = varve_max(pair->distance, 0) - varve_min(from_a, 0) - varve_min(from_b, 0);
    double closing = varve_max(from_a, 0) + varve_max(from_b, 0);
    double share = halt ? 0 : room / closing;
    shorten(pair->a, from_a > 0 ? share : 1);
    shorten(pair->b, from_b > 0 ? share : 1);
    return true;
}

/* A shorter move is still clear of the solids, but may now be in another body's way. If a few
 * passes do not settle that, offenders halt, which must end. */
static varve_status guard_pairs(sliding_solver *solver) {
    bool changed = true;
    for (int pass = 0; changed; pass++) {
        size_t known = solver->contacts.count;
        VARVE_TRY(look_ahead(solver));
        changed = solver->contacts.count > known;
        for (size_t i = 0; i < solver->contacts.count; i++) {
            const sliding_pair *pair = &solver->contacts.items[i].pair;
            changed |= pair->b != solver->fixed && restrain(pair, pass >= GUARD_PASSES);
        }
    }
    return VARVE_OK;
}

/* Other bodies have only looked for this one within its reach. */
static void keep_in_bounds(sliding_body *body) {
    shorten(body, physics_share_within(body->mover->box, body->shift, body->mover->reach));
    double share = physics_share_in_world(body->mover->shape.centre, body->shift);
    if (share < 1) {
        shorten(body, share);
        body->velocity = varve_v3(0, 0, 0);
        body->supported = true;
    }
}

varve_status sliding_solve_positions(sliding_solver *solver) {
    for (size_t rank = 0; rank < solver->island_count; rank++) {
        sliding_body *body = sliding_body_in_turn(solver, rank);
        /* The trapezoidal rule, (v0 + v1) dt / 2, makes a fall and a slide to a halt exact. */
        body->velocity = physics_limit_speed(body->velocity);
        body->shift = varve_scale(varve_add(body->start_velocity, body->velocity),
                                  solver->physics->context->dt / 2);
        keep_in_bounds(body);
        VARVE_TRY(avoid_solids(solver, body));
    }
    VARVE_TRY(look_ahead(solver));
    project_contacts(solver);
    /* From the bottom up, each body takes what is left of the corrections upon itself. */
    for (size_t rank = 0; rank < solver->island_count; rank++) {
        sliding_body *body = sliding_body_in_turn(solver, rank);
        yield(solver, body, false);
        keep_in_bounds(body);
        VARVE_TRY(avoid_solids(solver, body));
        keep_in_bounds(body);
    }
    VARVE_TRY(guard_pairs(solver));
    for (size_t rank = 0; rank < solver->island_count; rank++) {
        sliding_body *body = sliding_body_in_turn(solver, rank);
        physics_place(body->mover, varve_add(body->mover->shape.centre, body->shift));
    }
    return VARVE_OK;
}
