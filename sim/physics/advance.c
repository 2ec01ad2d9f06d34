/* Positions: how far each body goes in a frame. A body moves in one straight line, which is swept
 * against the solids after every other body has had its say, so nothing can push it through one. */
#include "physics/physics.h"

enum { SPREAD_PASSES = 4, PLANE_PASSES = 8, SLIDES = 4, GUARD_PASSES = 24 };

/* After a hit a body slides on for the rest of the frame, but no farther than this. */
#define LONGEST_SLIDE 0.5

/* The share of `along` by which a box can move and stay within a limit. */
static double share_within(varve_bounds box, varve_vec3 along, varve_bounds limit) {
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
    return share_within((varve_bounds){centre, centre}, along, world);
}

static void shorten(physics_mover *body, double share) {
    body->shift = varve_scale(body->shift, share);
}

/* Makes a contact of a hit that lies ahead. */
static varve_status expect_hit(physics_state *physics, physics_mover *a, physics_mover *b,
                               const physics_hit *hit) {
    physics_pair pair = {a, b, hit->normal, hit->distance};
    varve_vec3 gained = varve_sub(varve_sub(a->velocity, a->first_velocity),
                                  varve_sub(b->velocity, b->first_velocity));
    double acceleration = -varve_dot(gained, pair.normal) / physics->context->dt;
    double overshoot =
        2 * varve_max(acceleration, 0) * varve_max(-physics_final_distance(&pair), 0);
    varve_vec3 point = varve_advance(hit->point, b->shift, hit->t);
    double length = varve_length(varve_sub(a->shift, b->shift));
    if ((1 - hit->t) * length > LONGEST_SLIDE) {
        shorten(a, hit->t);
        shorten(b, hit->t);
    }
    VARVE_TRY(physics_add_contact(physics, pair, hit->id, point));
    physics->contacts.items[physics->contacts.count - 1].overshoot = overshoot;
    return VARVE_OK;
}

/* How much deeper than is wanted a pair would end. Bodies may rest a little in each other, and
 * those that start deep part slowly. */
static double excess_depth(const physics_state *physics, const physics_pair *pair) {
    double wanted = 0;
    if (pair->b != &physics->fixed && pair->distance < 0) {
        double depth = varve_max(-pair->distance - physics_pair_slop(pair) / 2, 0);
        wanted = pair->distance + varve_min(depth / 2, varve_min(pair->a->margin, pair->b->margin));
    }
    return wanted - physics_final_distance(pair);
}

/* Turns a body's shift aside from its contacts. Returns how deep the last pass still found it. */
static double yield(const physics_state *physics, physics_mover *body, bool solids_only) {
    double worst = 0;
    for (int pass = 0; pass < PLANE_PASSES; pass++) {
        worst = 0;
        for (uint32_t i = body->contacts; i != PHYSICS_NONE; i = physics->contacts.items[i].next) {
            const physics_pair *pair = &physics->contacts.items[i].pair;
            double depth =
                solids_only && pair->b != &physics->fixed ? 0 : excess_depth(physics, pair);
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
static varve_status avoid_solids(physics_state *physics, physics_mover *body) {
    for (int slide = 0;; slide++) {
        bool outside = yield(physics, body, true) < body->slop / 100;
        varve_vec3 change = varve_sub(body->shift, body->traced);
        physics_hit hit;
        if (varve_dot(change, change) == 0 ||
            (outside && varve_length(body->shift) < body->clearance) ||
            !physics_trace(physics, body, &body->shape, body->shift, &hit)) {
            break;
        }
        VARVE_TRY(expect_hit(physics, body, &physics->fixed, &hit));
        if (slide == SLIDES) {
            double closing = -varve_dot(body->shift, hit.normal);
            shorten(body, varve_clamp(hit.distance / closing, 0, 1));
            break;
        }
    }
    body->traced = body->shift;
    return VARVE_OK;
}

static bool pair_meets(const physics_pair *pair, physics_hit *hit) {
    double slop = physics_pair_slop(pair);
    hit->id = pair->b->def.id;
    return physics_final_distance(pair) < -slop &&
           physics_meet(&pair->a->shape, slop, varve_sub(pair->a->shift, pair->b->shift),
                        &pair->b->shape, hit);
}

static varve_status look_ahead(physics_state *physics) {
    size_t kept = 0;
    for (size_t i = 0; i < physics->pairs.count; i++) {
        physics_pair pair = physics->pairs.items[i];
        physics_hit hit;
        if (pair_meets(&pair, &hit)) {
            VARVE_TRY(expect_hit(physics, pair.a, pair.b, &hit));
        } else {
            physics->pairs.items[kept++] = pair;
        }
    }
    physics->pairs.count = kept;
    return VARVE_OK;
}

/* Shares out by mass the corrections that keep bodies apart. */
static void spread(physics_state *physics) {
    bool corrected = true;
    for (int pass = 0; pass < SPREAD_PASSES && corrected; pass++) {
        corrected = false;
        for (size_t i = 0; i < physics->contacts.count; i++) {
            const physics_pair *pair = &physics->contacts.items[i].pair;
            double depth = excess_depth(physics, pair);
            if (depth > 1e-9) {
                double amount = depth / (pair->a->give + pair->b->give);
                pair->a->shift =
                    varve_advance(pair->a->shift, pair->normal, amount * pair->a->give);
                pair->b->shift =
                    varve_advance(pair->b->shift, pair->normal, -amount * pair->b->give);
                corrected = true;
            }
        }
    }
}

/* Cuts short whichever of a pair is closing, if they would end too deep. A pair that was placed
 * deep in each other is left to work its way apart. */
static bool restrain(const physics_pair *pair, bool halt) {
    double deepest = varve_min(pair->a->margin, pair->b->margin) / 2;
    double final = physics_final_distance(pair);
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
static varve_status guard_pairs(physics_state *physics) {
    bool changed = true;
    for (int pass = 0; changed; pass++) {
        size_t known = physics->contacts.count;
        VARVE_TRY(look_ahead(physics));
        changed = physics->contacts.count > known;
        for (size_t i = 0; i < physics->contacts.count; i++) {
            const physics_pair *pair = &physics->contacts.items[i].pair;
            changed |= pair->b != &physics->fixed && restrain(pair, pass >= GUARD_PASSES);
        }
    }
    return VARVE_OK;
}

/* Other bodies have only looked for this one within its reach. */
static void keep_in_bounds(physics_mover *body) {
    shorten(body, share_within(body->box, body->shift, body->reach));
    double share = physics_share_in_world(body->shape.centre, body->shift);
    if (share < 1) {
        shorten(body, share);
        body->velocity = varve_v3(0, 0, 0);
        body->supported = true;
    }
}

varve_status physics_advance(physics_state *physics) {
    for (size_t rank = 0; rank < physics->stepped.count; rank++) {
        physics_mover *body = physics_in_turn(physics, rank);
        /* The mean of the two velocities makes a free fall, and a slide to a halt, exact. */
        body->velocity = physics_limit_speed(body->velocity);
        body->shift =
            varve_scale(varve_add(body->first_velocity, body->velocity), physics->context->dt / 2);
        keep_in_bounds(body);
        VARVE_TRY(avoid_solids(physics, body));
    }
    VARVE_TRY(look_ahead(physics));
    spread(physics);
    /* From the bottom up, each body takes what is left of the corrections upon itself. */
    for (size_t rank = 0; rank < physics->stepped.count; rank++) {
        physics_mover *body = physics_in_turn(physics, rank);
        yield(physics, body, false);
        keep_in_bounds(body);
        VARVE_TRY(avoid_solids(physics, body));
        keep_in_bounds(body);
    }
    VARVE_TRY(guard_pairs(physics));
    for (size_t rank = 0; rank < physics->stepped.count; rank++) {
        physics_mover *body = physics_in_turn(physics, rank);
        physics_place(body, varve_add(body->shape.centre, body->shift));
    }
    return VARVE_OK;
}
