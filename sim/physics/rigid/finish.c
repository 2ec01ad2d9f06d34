/* What a step leaves in the manifolds, the contact cache and the bodies. A task does all of that
 * for a chunk in one pass, and lists as news the few contacts that matter beyond it. */
#include "physics/contact_cache.h"
#include "physics/rigid/solver.h"

static void accumulate(float sum[3], varve_vec3 more) {
    sum[0] += (float)more.x;
    sum[1] += (float)more.y;
    sum[2] += (float)more.z;
}

/* Brings a manifold up to the end of the frame, and returns its least separation. */
static double carry_manifold(const rigid_solver *solver, const rigid_contact *contact) {
    rigid_manifold *manifold = contact->manifold;
    const rigid_stepped *a = &solver->stepped.items[contact->a];
    varve_vec3 shift, turn_b;
    if (contact->b < rigid_fixed_body(solver)) {
        shift = varve_sub(a->shift, solver->stepped.items[contact->b].shift);
        turn_b = solver->stepped.items[contact->b].turn;
        accumulate(manifold->drift.shift, shift);
        accumulate(manifold->drift.turn_a, a->turn);
        accumulate(manifold->drift.turn_b, turn_b);
    } else {
        shift = varve_sub(a->shift, rigid_widen(solver->bodies.items[contact->b].moved.linear));
        turn_b = rigid_widen(solver->bodies.items[contact->b].moved.angular);
    }
    manifold->impulses = solver->impulses.items[contact->slot];
    rigid_opening opening = rigid_opening_of(manifold, shift, a->turn, turn_b);
    double least = INFINITY;
    for (rigid_manifold_point *point = manifold->points; point < manifold->points + manifold->count;
         point++) {
        double separation = point->separation + rigid_opening_at(&opening, point);
        point->separation = (float)separation;
        least = varve_min(least, separation);
    }
    return least;
}

static physics_contact report_of(const rigid_solver *solver, const rigid_contact *contact) {
    const rigid_manifold *manifold = contact->manifold;
    physics_contact report = {.a = solver->stepped.items[contact->a].mover,
                              .b = contact->other,
                              .other = manifold->other,
                              .normal = rigid_widen(manifold->normal),
                              .distance = contact->distance,
                              .impact_speed = contact->impact_speed};
    double load = rigid_load_of(manifold);
    report.impulse = varve_scale(report.normal, load * solver->substeps + contact->impact_impulse);
    if (report.impact_speed == 0 && load > 0) {
        report.impact_speed = contact->closing;
    }
    return report;
}

/* Puts a contact in its body's cache, if that is where it belongs, and says what is left to do. */
static rigid_news cache_contact(const rigid_solver *solver, const rigid_contact *contact) {
    physics_contact report = report_of(solver, contact);
    bool awake = contact->b<rigid_fixed_body(solver), hits = report.impact_speed> PHYSICS_GENTLE;
    double slop =
        varve_min(report.a->slop, awake ? solver->stepped.items[contact->b].slop : report.b->slop);
    if (!hits && report.distance > PHYSICS_PARTED * slop) {
        return RIGID_NO_NEWS;
    }
    if (!awake && !physics_keeps_contact(report.a, report.b)) {
        return RIGID_KEPT_BY_OTHER;
    }
    bool begins = physics_keep_contact(solver->physics, &report, slop);
    return !hits                         ? RIGID_NO_NEWS
           : begins                      ? RIGID_COLLISION
           : contact->impact_impulse > 0 ? RIGID_IMPACT
                                         : RIGID_NO_NEWS;
}

static ALWAYS_INLINE void fetch_body(const rigid_solver *solver, size_t rank) {
    const physics_state *physics = solver->physics;
    if (rank + 4 < solver->stepped.count) {
        uint32_t item = physics->island.items[rank + 4];
        rigid_fetch(&solver->stepped.items[rank + 4], sizeof(rigid_stepped));
        PREFETCH(&physics->reaches.items[item].high.z);
        rigid_fetch(&physics->movers.items[item], sizeof(physics_mover));
    }
    if (rank + 8 < solver->stepped.count) {
        PREFETCH(&solver->stepped.items[rank + 8].body);
    }
    /* Beyond the chunk, another thread may be changing the list. */
    if (rank + 2 < rigid_chunk_end(solver, rank / RIGID_CHUNK)) {
        const physics_mover *mover = solver->stepped.items[rank + 2].mover;
        rigid_fetch(mover->contacts.items, mover->contacts.count * sizeof *mover->contacts.items);
        PREFETCH(&mover->body->owner);
    }
}

static ALWAYS_INLINE void fetch_outputs(const rigid_solver *solver, size_t rank) {
    if (rank + 2 < solver->stepped.count) {
        uint32_t item = solver->physics->island.items[rank + 2];
        rigid_fetch(&solver->physics->shown.items[item], sizeof(varve_mover));
        rigid_fetch(&solver->physics->rows.items[item], sizeof(physics_mover_row));
    }
}

static ALWAYS_INLINE void fetch_contact(const rigid_solver *solver, const rigid_contact *contact) {
    rigid_fetch(contact->manifold, sizeof(rigid_manifold));
    rigid_fetch(&solver->impulses.items[contact->slot], sizeof(rigid_impulses));
    if (contact->b < rigid_fixed_body(solver)) {
        rigid_fetch(&solver->stepped.items[contact->b], offsetof(rigid_stepped, mover));
    }
}

/* Returns the wear of the tree. */
static size_t finish_body(const rigid_solver *solver, uint32_t rank) {
    const rigid_stepped *stepped = &solver->stepped.items[rank];
    physics_mover *mover = stepped->mover;
    rigid_body *body = mover->rigid;
    body->orientation = stepped->orientation;
    if (!body->collider->isotropic) {
        body->angular_velocity = quaternion_rotate(body->orientation, stepped->own_spin);
    }
    varve_vec3 to_origin = quaternion_rotate(body->orientation, body->collider->centre);
    mover->shape.centre = varve_sub(varve_add(body->centre, stepped->shift), to_origin);
    if (rank + 2 < solver->stepped.count) {
        rigid_fetch(stepped[2].body, sizeof(rigid_body));
    }
    rigid_place(mover);
    fetch_outputs(solver, rank);
    body->rest_turn = varve_add(body->rest_turn, stepped->turn);
    body->impact = (varve_impact){0};
    body->moved_frame = solver->physics->context->frame;
    body->displaced = false;
    body->platform_travel = 0;
    mover->rank = PHYSICS_NONE;
    if (solver->physics->sleep.allowed) {
        rigid_time_rest(solver->physics, stepped, rank);
    }
    return physics_finish_apart(solver->physics, mover);
}

void rigid_finish_chunk(void *user, size_t index, uint32_t worker) {
    enum { AHEAD = 8 };
    (void)worker;
    const rigid_solver *solver = user;
    rigid_chunk chunk = solver->chunks.items[index];
    rigid_contact *contacts = chunk.contacts.items;
    rigid_fetch(contacts, chunk.contacts.count * sizeof *contacts);
    for (size_t i = 0; i < AHEAD && i < chunk.contacts.count; i++) {
        fetch_contact(solver, &contacts[i]);
    }
    uint32_t next = 0;
    chunk.tree_wear = 0;
    for (size_t rank = index * RIGID_CHUNK; rank < rigid_chunk_end(solver, index); rank++) {
        fetch_body(solver, rank);
        for (; next < chunk.contacts.count && contacts[next].a == rank; next++) {
            if (next + AHEAD < chunk.contacts.count) {
                fetch_contact(solver, &contacts[next + AHEAD]);
            }
            contacts[next].distance = (float)carry_manifold(solver, &contacts[next]);
            contacts[next].news = (uint8_t)cache_contact(solver, &contacts[next]);
            if (contacts[next].news != RIGID_NO_NEWS &&
                !VARVE_PUSH(solver->physics->context->memory, &chunk.news, next)) {
                break;
            }
        }
        chunk.tree_wear += (uint32_t)finish_body(solver, (uint32_t)rank);
    }
    physics_measure(solver->physics, &solver->physics->island.items[index * RIGID_CHUNK],
                    rigid_chunk_end(solver, index) - index * RIGID_CHUNK);
    solver->chunks.items[index] = chunk;
}

static void note_impact(rigid_body *body, const physics_contact *report, double sign,
                        varve_id other) {
    if (report->impact_speed > varve_max(body->impact.speed, PHYSICS_GENTLE)) {
        body->impact = (varve_impact){report->impact_speed, report->point,
                                      varve_scale(report->impulse, sign), other};
    }
}

static varve_status report_news(const rigid_solver *solver, const rigid_contact *contact) {
    physics_contact report = report_of(solver, contact);
    const rigid_stepped *a = &solver->stepped.items[contact->a];
    /* It met the other on its way from where it was, along its flight. */
    varve_vec3 start = varve_sub(a->body->centre, a->shift);
    report.point = varve_advance(varve_add(start, rigid_widen(contact->manifold->anchor_a)),
                                 a->flight, contact->time);
    note_impact(a->body, &report, 1, report.other);
    if (contact->b < rigid_fixed_body(solver)) {
        note_impact(solver->stepped.items[contact->b].body, &report, -1, report.a->id);
    }
    if (contact->news == RIGID_COLLISION) {
        physics_raise_collision(solver->physics, &report);
    }
    return contact->news == RIGID_KEPT_BY_OTHER ? physics_cache_contact(solver->physics, &report)
                                                : VARVE_OK;
}

varve_status rigid_finish_chunks(rigid_solver *solver) {
    physics_state *physics = solver->physics;
    if (varve_memory_failed(physics->context->memory)) {
        return VARVE_NO_MEMORY;
    }
    size_t wear = 0;
    for (size_t index = 0; index < solver->chunk_count; index++) {
        const rigid_chunk *chunk = &solver->chunks.items[index];
        wear += chunk->tree_wear;
        for (size_t i = 0; i < chunk->news.count; i++) {
            VARVE_TRY(report_news(solver, &chunk->contacts.items[chunk->news.items[i]]));
        }
    }
    physics_finish_together(physics, physics->island.items, physics->island.count, wear);
    return VARVE_OK;
}
