/* Impacts. A contact that is about to close fast is taken at the moment when it does, two bodies at
 * a time, before the substep's other contacts. Each impact keeps momentum and gains no energy, and
 * a blow passes along a row of balls as it does in Newton's cradle. */
#include "physics/actors/actors.h"
#include "physics/contact_cache.h"
#include "physics/rigid/solver.h"

enum { MOST_ROUNDS = 16, POINT_PASSES = 8 };

/* Slower than this, in m/s, a contact that bears a load or cannot bounce is left to the substeps.
 */
#define HARD_IMPACT 1.0

/* In newtons for each kilogram of an actor. A blow in every frame would move tonnes. */
#define STRONGEST_SHOVE 50.0

/* A contact with an actor. */
typedef struct actor_push {
    uint32_t contact;
    double left; /* of the frame's impulse */
} actor_push;

typedef struct rigid_impacts {
    VARVE_LIST(uint32_t) watched; /* the contacts that may close in this frame */
    VARVE_LIST(actor_push) shoved;
    VARVE_LIST(uint8_t) flags; /* by contact */
    VARVE_LIST(sort_item) due; /* in this round, by time */
    VARVE_LIST(uint32_t) next; /* to look at in the next */

    /* Each body's contacts, once there has been an impact. */
    VARVE_LIST(uint32_t) first_of, contacts_of;
    bool indexed;
} rigid_impacts;

enum { WATCHED = 1, QUEUED = 2, SHOVED = 4 };

rigid_impacts *rigid_create_impacts(varve_memory *memory) {
    return varve_alloc(memory, 1, sizeof(rigid_impacts));
}

varve_status rigid_reserve_impacts(rigid_solver *solver) {
    varve_memory *memory = solver->physics->context->memory;
    rigid_impacts *impacts = solver->impacts;
    size_t count = solver->contact_count;
    impacts->watched.count = impacts->shoved.count = impacts->flags.count = 0;
    impacts->indexed = false;
    bool room = VARVE_RESERVE(memory, &impacts->watched, count) &&
                VARVE_RESERVE(memory, &impacts->shoved, count) &&
                VARVE_RESIZE(memory, &impacts->flags, count) &&
                VARVE_RESERVE(memory, &impacts->due, count) &&
                VARVE_RESERVE(memory, &impacts->next, count) &&
                VARVE_RESERVE(memory, &impacts->first_of, solver->bodies.count + 2) &&
                VARVE_RESERVE(memory, &impacts->contacts_of, 2 * count);
    return room ? VARVE_OK : VARVE_NO_MEMORY;
}

static rigid_opening opening_by(const rigid_manifold *manifold, const rigid_twist *a,
                                const rigid_twist *b) {
    return rigid_opening_of(manifold, varve_sub(rigid_widen(a->linear), rigid_widen(b->linear)),
                            rigid_widen(a->angular), rigid_widen(b->angular));
}

/* A hop that would be over in a frame or two is not made, so bouncing comes to an end. */
static double least_rebound(const rigid_solver *solver, const rigid_contact *contact) {
    const varve_context *context = solver->physics->context;
    return fabs(varve_dot(context->gravity, rigid_widen(contact->manifold->normal))) * context->dt;
}

static bool is_impact(const rigid_solver *solver, const rigid_contact *contact, double speed) {
    return speed > HARD_IMPACT || (speed > PHYSICS_GENTLE && contact->load == 0 &&
                                   contact->restitution * speed > least_rebound(solver, contact));
}

/* How a manifold's points are closing. */
typedef struct approach {
    double gaps[RIGID_MOST_POINTS], speeds[RIGID_MOST_POINTS];
    double time, speed; /* of the first to hit, from the substep's start */
} approach;

static bool find_approach(const rigid_solver *solver, const rigid_contact *contact,
                          approach *found) {
    const rigid_solver_body *a = &solver->bodies.items[contact->a],
                            *b = &solver->bodies.items[contact->b];
    const rigid_manifold *manifold = contact->manifold;
    double h = solver->h, fall = varve_length(solver->physics->context->gravity) * h * h;
    rigid_opening rate = opening_by(manifold, &a->velocity, &b->velocity),
                  so_far = opening_by(manifold, &a->moved, &b->moved);
    found->time = INFINITY;
    for (uint32_t i = 0; i < manifold->count; i++) {
        const rigid_manifold_point *point = &manifold->points[i];
        double speed = found->speeds[i] = -rigid_opening_at(&rate, point);
        double gap = found->gaps[i] =
            varve_max(point->separation + rigid_opening_at(&so_far, point), 0);
        if (gap <= 1.001 * speed * h + fall && is_impact(solver, contact, speed) &&
            gap / speed < found->time) {
            found->time = gap / speed;
            found->speed = speed;
        }
    }
    bool hits = found->time < INFINITY;
    found->time = varve_min(found->time, h);
    return hits;
}

/* An impulse along the normal, with its moments about the two bodies. */
typedef struct blow {
    double size;
    varve_vec3 moment_a, moment_b;
} blow;

/* The speed that one blow gives to the contact where another acts: J M^-1 J'. */
static double response(const rigid_solver_body *a, const rigid_solver_body *b, const blow *by,
                       const blow *at) {
    return by->size * at->size * ((double)a->inverse_mass + b->inverse_mass) +
           varve_dot(at->moment_a, rigid_spin_from(a, by->moment_a)) +
           varve_dot(at->moment_b, rigid_spin_from(b, by->moment_b));
}

static void add_blow(blow *sum, const blow *unit, double size) {
    sum->size += unit->size * size;
    sum->moment_a = varve_advance(sum->moment_a, unit->moment_a, size);
    sum->moment_b = varve_advance(sum->moment_b, unit->moment_b, size);
}

/* Shares a blow of size 1 among the points that hit together, as it would take to stop them all.
 * Returns the speed at which they close where it acts. */
static double aim(const rigid_solver *solver, const rigid_contact *contact, const approach *found,
                  blow *unit) {
    const rigid_solver_body *a = &solver->bodies.items[contact->a],
                            *b = &solver->bodies.items[contact->b];
    double together = solver->profiles.items[contact->a].margin / 8, sizes[RIGID_MOST_POINTS] = {0};
    double speeds[RIGID_MOST_POINTS], masses[RIGID_MOST_POINTS], work = 0;
    blow points[RIGID_MOST_POINTS], sum = {0};
    const rigid_manifold *manifold = contact->manifold;
    varve_vec3 arm_a = varve_cross(rigid_widen(manifold->anchor_a), rigid_widen(manifold->normal)),
               arm_b = varve_cross(rigid_widen(manifold->anchor_b), rigid_widen(manifold->normal));
    uint32_t count = 0;
    for (uint32_t i = 0; i < manifold->count; i++) {
        varve_vec3 lever = rigid_widen(manifold->points[i].lever);
        if (found->gaps[i] - found->speeds[i] * found->time <=
            together + 0.002 * found->gaps[i] + least_rebound(solver, contact) * solver->h) {
            points[count] = (blow){1, varve_add(arm_a, lever), varve_add(arm_b, lever)};
            masses[count] = 1 / response(a, b, &points[count], &points[count]);
            speeds[count++] = found->speeds[i];
        }
    }
    for (int pass = 0; pass < (count > 1 ? POINT_PASSES : 1); pass++) {
        for (uint32_t i = 0; i < count; i++) {
            double change =
                varve_max((speeds[i] - response(a, b, &sum, &points[i])) * masses[i], -sizes[i]);
            sizes[i] += change;
            work += change * speeds[i];
            add_blow(&sum, &points[i], change);
        }
    }
    *unit = (blow){0};
    if (sum.size <= 0) {
        return 0;
    }
    add_blow(unit, &sum, 1 / sum.size);
    return work / sum.size;
}

/* Friction takes away the slip where the blow fell, as far as Coulomb's law lets it. */
static void rub(rigid_solver *solver, const rigid_contact *contact, const blow *unit, double size,
                double time) {
    rigid_solver_body *a = &solver->bodies.items[contact->a],
                      *b = &solver->bodies.items[contact->b];
    const rigid_manifold *manifold = contact->manifold;
    varve_vec3 normal = rigid_widen(manifold->normal);
    varve_vec3 to_a = varve_advance(varve_cross(normal, unit->moment_a), normal,
                                    varve_dot(normal, rigid_widen(manifold->anchor_a)));
    varve_vec3 to_b = varve_advance(varve_cross(normal, unit->moment_b), normal,
                                    varve_dot(normal, rigid_widen(manifold->anchor_b)));
    varve_vec3 slip = varve_sub(varve_add(rigid_widen(a->velocity.linear),
                                          varve_cross(rigid_widen(a->velocity.angular), to_a)),
                                varve_add(rigid_widen(b->velocity.linear),
                                          varve_cross(rigid_widen(b->velocity.angular), to_b)));
    slip = varve_advance(slip, normal, -varve_dot(slip, normal));
    varve_vec3 way = varve_normalize(slip);
    blow across = {1, varve_cross(to_a, way), varve_cross(to_b, way)};
    double drag =
        varve_min(varve_length(slip) / response(a, b, &across, &across), contact->friction * size);
    rigid_kick(a, varve_scale(way, -drag), varve_scale(across.moment_a, -drag), time);
    rigid_kick(b, varve_scale(way, drag), varve_scale(across.moment_b, drag), time);
}

/* Newton's law of restitution: the two part at e times the speed at which they closed.
 *
 * The substep moves a body at its new velocity throughout, so the kick sets it back to where that
 * line would have begun. Against something fixed, that changes its height: the rebound makes up for
 * it, and for what gravity adds before the hit. */
static bool strike(rigid_solver *solver, rigid_contact *contact, const approach *found) {
    rigid_solver_body *a = &solver->bodies.items[contact->a],
                      *b = &solver->bodies.items[contact->b];
    varve_vec3 normal = rigid_widen(contact->manifold->normal);
    blow unit;
    double closing = aim(solver, contact, found, &unit), e = contact->restitution;
    if (closing <= 0) {
        return false;
    }
    double mass = 1 / response(a, b, &unit, &unit);
    double pull = b->inverse_mass > 0 ? 0 : -varve_dot(solver->physics->context->gravity, normal);
    double gained = 2 * pull * closing * found->time;
    double rebound = e * closing < least_rebound(solver, contact)
                         ? 0
                         : sqrt(varve_max(e * e * closing * closing + e * (1 + e) * gained, 0));
    double size = (closing + rebound) * mass;
    if (contact->impact_speed == 0) {
        contact->impact_speed = (float)sqrt(varve_max(found->speed * found->speed + gained, 0));
    }
    contact->impact_impulse += (float)size;
    rigid_kick(a, varve_scale(normal, size), varve_scale(unit.moment_a, size), found->time);
    rigid_kick(b, varve_scale(normal, -size), varve_scale(unit.moment_b, -size), found->time);
    rub(solver, contact, &unit, size, found->time);
    return true;
}

/* An actor throws its mass against what it walks into, and makes up for friction. Its strength
 * is shared among the substeps, or it would nudge what friction can hold. It throws itself only
 * once a frame, or it would press a crate into a wall. */
static void shove(rigid_solver *solver, actor_push *effort) {
    rigid_contact *contact = solver->edges.items[effort->contact].contact;
    const varve_context *context = solver->physics->context;
    const physics_actor *actor = contact->other->actor;
    const physics_mover *mover = solver->stepped.items[contact->a].mover;
    rigid_solver_body *body = &solver->bodies.items[contact->a];
    varve_vec3 normal = rigid_widen(contact->manifold->normal);
    varve_vec3 way = varve_normalize(varve_v3(normal.x, 0, normal.z));
    double speed = varve_dot(varve_add(actor->walk, actor->drift), way), gap = INFINITY;
    for (uint32_t i = 0; i < contact->manifold->count; i++) {
        gap = varve_min(gap, contact->manifold->points[i].separation);
    }
    if (fabs(normal.y) > 0.9 || speed <= 0 || gap > PHYSICS_PARTED * mover->slop) {
        return;
    }
    /* It leans in no higher than the centre of mass, so a crate slides and does not trip. */
    varve_vec3 anchor = rigid_widen(contact->manifold->anchor_a);
    anchor.y = varve_min(anchor.y, 0);
    blow push = {1, .moment_a = varve_cross(anchor, way)};
    double has = varve_dot(way, rigid_widen(body->velocity.linear)) +
                 varve_dot(push.moment_a, rigid_widen(body->velocity.angular));
    contact->impact_speed = (float)varve_max(speed - has, contact->impact_speed);
    double slowing = mover->friction * fabs(context->gravity.y);
    double mass = 1 / (response(body, &solver->bodies.items[contact->b], &push, &push) +
                       1 / contact->other->mass);
    effort->left =
        varve_min(effort->left, mass * varve_max(speed - has + slowing * context->dt, 0));
    double size = varve_min(mass * varve_max(speed - has + slowing * solver->h, 0), effort->left);
    size = varve_min(size, contact->other->mass * STRONGEST_SHOVE * solver->h);
    effort->left -= size;
    rigid_kick(body, varve_scale(way, size), varve_scale(push.moment_a, size), 0);
}

/* A counting sort of the contacts by body. */
static void index_contacts(const rigid_solver *solver, rigid_impacts *impacts) {
    uint32_t *first = impacts->first_of.items;
    memset(first, 0, (solver->bodies.count + 2) * sizeof *first);
    for (size_t i = 0; i < solver->contact_count; i++) {
        first[solver->edges.items[i].a + 2]++;
        first[solver->edges.items[i].b + 2]++;
    }
    for (size_t i = 2; i < solver->bodies.count + 2; i++) {
        first[i] += first[i - 1];
    }
    for (uint32_t i = 0; i < solver->contact_count; i++) {
        impacts->contacts_of.items[first[solver->edges.items[i].a + 1]++] = i;
        impacts->contacts_of.items[first[solver->edges.items[i].b + 1]++] = i;
    }
    impacts->indexed = true;
}

static void watch(rigid_impacts *impacts, uint32_t index) {
    if ((impacts->flags.items[index] & WATCHED) == 0) {
        impacts->flags.items[index] |= WATCHED;
        impacts->watched.items[impacts->watched.count++] = index;
    }
}

/* A body that has been struck may now hit whatever else is near it. */
static void alert(const rigid_solver *solver, rigid_impacts *impacts, uint32_t body) {
    if (body >= rigid_fixed_body(solver)) {
        return;
    }
    if (!impacts->indexed) {
        index_contacts(solver, impacts);
    }
    for (uint32_t i = impacts->first_of.items[body]; i < impacts->first_of.items[body + 1]; i++) {
        uint32_t index = impacts->contacts_of.items[i];
        watch(impacts, index);
        if ((impacts->flags.items[index] & QUEUED) == 0) {
            impacts->flags.items[index] |= QUEUED;
            impacts->next.items[impacts->next.count++] = index;
        }
    }
}

void rigid_watch_contact(const rigid_solver *solver, const rigid_contact *contact) {
    bool shoved = contact->b == rigid_fixed_body(solver) && contact->other->actor != NULL;
    unsigned flags =
        (is_impact(solver, contact, contact->closing) ? WATCHED : 0) | (shoved ? SHOVED : 0);
    if (flags != 0) {
        const rigid_chunk *chunk = &solver->chunks.items[contact->a / RIGID_CHUNK];
        solver->impacts->flags
            .items[chunk->first_edge + (size_t)(contact - chunk->contacts.items)] = (uint8_t)flags;
    }
}

static void begin_frame(rigid_solver *solver, rigid_impacts *impacts) {
    for (uint32_t index = 0; index < solver->contact_count; index++) {
        uint8_t flags = impacts->flags.items[index];
        if ((flags & WATCHED) != 0) {
            impacts->watched.items[impacts->watched.count++] = index;
        }
        if ((flags & SHOVED) != 0) {
            impacts->shoved.items[impacts->shoved.count++] = (actor_push){index, INFINITY};
        }
    }
}

/* Asks for a later contact of the queue, and for the manifold and the bodies of a nearer one. */
static ALWAYS_INLINE void fetch_contacts(const rigid_solver *solver, const rigid_impacts *impacts,
                                         size_t place) {
    if (place + 18 < impacts->next.count) {
        PREFETCH(&solver->edges.items[impacts->next.items[place + 18]]);
    }
    if (place + 12 < impacts->next.count) {
        const rigid_contact *soon = solver->edges.items[impacts->next.items[place + 6]].contact;
        rigid_fetch(solver->edges.items[impacts->next.items[place + 12]].contact,
                    sizeof(rigid_contact));
        rigid_fetch(soon->manifold, sizeof(rigid_manifold));
        PREFETCH(&solver->bodies.items[soon->a]);
        PREFETCH(&solver->bodies.items[soon->b]);
    }
}

void rigid_solve_impacts(rigid_solver *solver, int substep) {
    rigid_impacts *impacts = solver->impacts;
    if (substep == 0) {
        begin_frame(solver, impacts);
    }
    for (size_t i = 0; i < impacts->shoved.count; i++) {
        shove(solver, &impacts->shoved.items[i]);
    }
    for (impacts->next.count = 0; impacts->next.count < impacts->watched.count;
         impacts->next.count++) {
        impacts->next.items[impacts->next.count] = impacts->watched.items[impacts->next.count];
    }
    for (int round = 0; impacts->next.count > 0; round++) {
        approach found;
        impacts->due.count = 0;
        for (size_t i = 0; i < impacts->next.count; i++) {
            fetch_contacts(solver, impacts, i);
            uint32_t index = impacts->next.items[i];
            impacts->flags.items[index] &= WATCHED;
            if (round < MOST_ROUNDS &&
                find_approach(solver, solver->edges.items[index].contact, &found)) {
                impacts->due.items[impacts->due.count++] =
                    (sort_item){sort_key_of(found.time), index};
            }
        }
        impacts->next.count = 0;
        sort_items(impacts->due.items, impacts->due.count);
        for (size_t i = 0; i < impacts->due.count; i++) {
            rigid_contact *contact = solver->edges.items[impacts->due.items[i].value].contact;
            if (find_approach(solver, contact, &found) && strike(solver, contact, &found)) {
                alert(solver, impacts, contact->a);
                alert(solver, impacts, contact->b);
            }
        }
    }
}
