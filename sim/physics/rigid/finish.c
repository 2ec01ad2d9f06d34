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

static physics_contact report_of(const rigid_solver *solver, const rigid_contact *contact,
                                 double distance) {
    const rigid_manifold *manifold = contact->manifold;
    physics_contact report = {.a = solver->stepped.items[contact->a].mover,
                              .b = contact->other,
                              .other = manifold->other,
                              .normal = rigid_widen(manifold->normal),
                              .distance = distance,
                              .impact_speed = contact->impact_speed};
    double load = rigid_load_of(manifold);
    report.impulse = varve_scale(report.normal, load * solver->substeps + contact->impact_impulse);
    if (report.impact_speed == 0 && load > 0) {
        report.impact_speed = contact->closing;
    }
    return report;
}

/* Puts a contact in its body's cache, if that is where it belongs, and says what is left to do. */
static rigid_news_kind cache_contact(const rigid_solver *solver, const rigid_contact *contact,
                                     double distance) {
    physics_contact report = report_of(solver, contact, distance);
    bool awake = contact->b < rigid_fixed_body(solver);
    bool hits = report.impact_speed > PHYSICS_GENTLE;
    double slop =
        varve_min(report.a->slop, awake ? solver->stepped.items[contact->b].slop : report.b->slop);
    if (!hits && report.distance > PHYSICS_PARTED * slop) {
        return RIGID_NO_NEWS;
    }
    if (!awake && !physics_keeps_contact(report.a, report.b)) {
        return RIGID_KEPT_BY_OTHER;
    }
    bool begins = physics_record_contact(solver->physics, &report, slop);
    if (hits && begins) {
        return RIGID_COLLISION;
    }
    return hits && contact->impact_impulse > 0 ? RIGID_IMPACT : RIGID_NO_NEWS;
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

/* A chunk's contact, or beyond its last one of the next chunk's. */
static ALWAYS_INLINE const rigid_contact *contact_at(const rigid_solver *solver, size_t chunk,
                                                     size_t index) {
    const rigid_chunk *own = &solver->chunks.items[chunk];
    if (index < own->contacts.count) {
        return &own->contacts.items[index];
    }
    index -= own->contacts.count;
    return chunk + 1 < solver->chunk_count && index < own[1].contacts.count
               ? &own[1].contacts.items[index]
               : NULL;
}

static ALWAYS_INLINE void fetch_contacts(const rigid_solver *solver, size_t chunk, size_t index) {
    PREFETCH(contact_at(solver, chunk, index + 16));
    const rigid_contact *contact = contact_at(solver, chunk, index + 8);
    if (contact == NULL) {
        return;
    }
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
    body->lent_mass = solver->burdens.items[rank].mass - solver->burdens.items[rank].own_mass;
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
    (void)worker;
    const rigid_solver *solver = user;
    physics_state *physics = solver->physics;
    rigid_chunk *chunk = &solver->chunks.items[index];
    const rigid_contact *contacts = chunk->contacts.items;
    size_t first = index * RIGID_CHUNK, end = rigid_chunk_end(solver, index), next = 0, wear = 0;
    for (size_t rank = first; rank < end; rank++) {
        fetch_body(solver, rank);
        for (; next < chunk->contacts.count && contacts[next].a == rank; next++) {
            fetch_contacts(solver, index, next);
            rigid_news news = {&contacts[next],
                               .distance = carry_manifold(solver, &contacts[next])};
            news.kind = cache_contact(solver, news.contact, news.distance);
            if (news.kind != RIGID_NO_NEWS) {
                (void)VARVE_PUSH(physics->context->memory, &chunk->news, news);
            }
        }
        wear += finish_body(solver, (uint32_t)rank);
    }
    physics_measure(physics, &physics->island.items[first], end - first);
    chunk->tree_wear = (uint32_t)wear;
}

static void note_impact(rigid_body *body, const physics_contact *report, double sign,
                        varve_id other) {
    if (report->impact_speed > varve_max(body->impact.speed, PHYSICS_GENTLE)) {
        body->impact = (varve_impact){report->impact_speed, report->point,
                                      varve_scale(report->impulse, sign), other};
    }
}

static varve_status report_news(const rigid_solver *solver, const rigid_news *news) {
    const rigid_contact *contact = news->contact;
    physics_contact report = report_of(solver, contact, news->distance);
    const rigid_stepped *a = &solver->stepped.items[contact->a];
    /* It met the other on its way from where it was, along its flight. */
    varve_vec3 start = varve_sub(a->body->centre, a->shift);
    report.point = varve_advance(varve_add(start, rigid_widen(contact->manifold->anchor_a)),
                                 a->flight, contact->time);
    note_impact(a->body, &report, 1, report.other);
    if (contact->b < rigid_fixed_body(solver)) {
        note_impact(solver->stepped.items[contact->b].body, &report, -1, report.a->id);
    }
    if (news->kind == RIGID_COLLISION) {
        physics_raise_collision(solver->physics, &report);
    }
    return news->kind == RIGID_KEPT_BY_OTHER ? physics_cache_contact(solver->physics, &report)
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
            VARVE_TRY(report_news(solver, &chunk->news.items[i]));
        }
    }
    physics_finish_together(physics, physics->island.items, physics->island.count, wear);
    return VARVE_OK;
}
