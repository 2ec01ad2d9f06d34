/* What is hashed and saved of a rigid body, beyond what every mover has. */
#include "physics/physics.h"
#include "physics/rigid/body.h"

_Static_assert(sizeof(rigid_manifold) == 192 && sizeof(varve_impact) == 64, "no padding is hashed");

uint64_t rigid_hash_body(const rigid_body *body, uint64_t seed) {
    const varve_vec3 motion[] = {body->orientation.v,
                                 {body->orientation.w, body->moved_frame, body->sway.time},
                                 body->angular_velocity,
                                 body->rest_turn,
                                 body->sway.shift,
                                 body->sway.turn,
                                 body->dwell.shift,
                                 body->dwell.turn,
                                 {.x = body->dwell.time, .y = body->lent_mass}};
    uint64_t hash = varve_hash(motion, sizeof motion, seed);
    hash = body->impact.speed == 0 ? hash : varve_hash(&body->impact, sizeof body->impact, hash);
    size_t bytes = body->manifolds.count * sizeof(rigid_manifold);
    return bytes == 0 ? hash : varve_hash(body->manifolds.items, bytes, hash);
}

#define WITHIN(most) .min = -(most), .max = (most)

static const varve_field body_fields[] = {
    {VARVE_FIELD_AS("axis", rigid_body, orientation.v), WITHIN(2), .help = "Of its quaternion"},
    {VARVE_FIELD_AS("cosine", rigid_body, orientation.w), WITHIN(2), .help = "Of its quaternion"},
    {VARVE_FIELD(rigid_body, angular_velocity), WITHIN(2 * RIGID_TOP_SPIN), .help = "In radians"},
    {VARVE_FIELD(rigid_body, rest_turn), WITHIN(1e30), .help = "How far it has turned while still"},
    {VARVE_FIELD_AS("sway_shift", rigid_body, sway.shift), WITHIN(1e30),
     .help = "How far it has swayed"},
    {VARVE_FIELD_AS("sway_turn", rigid_body, sway.turn), WITHIN(1e30),
     .help = "How far it has turned meanwhile"},
    {VARVE_FIELD_AS("sway_time", rigid_body, sway.time), .help = "For how long it has only swayed"},
    {VARVE_FIELD_AS("dwell_shift", rigid_body, dwell.shift), WITHIN(1e30), .help = "As sway_shift"},
    {VARVE_FIELD_AS("dwell_turn", rigid_body, dwell.turn), WITHIN(1e30), .help = "As sway_turn"},
    {VARVE_FIELD_AS("dwell_time", rigid_body, dwell.time), WITHIN(1e30), .help = "As sway_time"},
    {VARVE_FIELD(rigid_body, lent_mass), .min = 0, .max = 1e12, .help = "For its load"},
    {VARVE_FIELD(rigid_body, moved_frame), .help = "When it was last stepped"},
    {VARVE_FIELD_AS("impact_speed", rigid_body, impact.speed), .help = "Of its hardest hit"},
    {VARVE_FIELD_AS("impact_point", rigid_body, impact.point), .help = "Of its hardest hit"},
    {VARVE_FIELD_AS("impact_impulse", rigid_body, impact.impulse), .help = "Of its hardest hit"},
    {VARVE_FIELD_AS("impact_other", rigid_body, impact.other), .help = "Of its hardest hit"},
};

static const varve_field ownership_fields[] = {
    {VARVE_FIELD(physics_body, owner), .help = "The subsystem that made it"},
    {VARVE_FIELD(physics_body, debris), .help = "Whether actors and debris pass through it"},
    {VARVE_FIELD(physics_body, ignores_debris), .help = "Whether debris passes through it"},
    {VARVE_FIELD(physics_body, hidden), .help = "Whether its owner draws it"},
};

static const varve_table body_table = {VARVE_TABLE(rigid_body, body_fields)};
static const varve_table ownership_table = {VARVE_TABLE(physics_body, ownership_fields)};

static bool is_within(const float *values, size_t count, double limit) {
    for (size_t i = 0; i < count; i++) {
        if (!(fabsf(values[i]) <= limit)) {
            return false;
        }
    }
    return true;
}

/* Manifolds are saved as words, so the core cannot judge their numbers. */
static bool is_possible(const rigid_manifold *m) {
    double length = sqrt((double)m->normal[0] * m->normal[0] + (double)m->normal[1] * m->normal[1] +
                         (double)m->normal[2] * m->normal[2]);
    const rigid_impulses *impulses = &m->impulses;
    bool possible = m->count >= 1 && m->count <= RIGID_MOST_POINTS && fabs(length - 1) < 0.01 &&
                    is_within(m->anchor_a, 3, 1e8) && is_within(m->anchor_b, 3, 1e8) &&
                    is_within(m->drift.shift, 3, 1e12) && is_within(m->drift.turn_a, 3, 1e12) &&
                    is_within(m->drift.turn_b, 3, 1e12) &&
                    is_within(impulses->points, RIGID_MOST_POINTS, 1e18) &&
                    is_within(&impulses->twist, 1, 1e22) &&
                    is_within(impulses->friction, 3, 1e18) && is_within(impulses->rolling, 3, 1e22);
    for (uint32_t i = 0; i < RIGID_MOST_POINTS; i++) {
        const rigid_manifold_point *p = &m->points[i];
        possible &= is_within(p->lever, 3, 1e8) &&
                    (i < m->count ? is_within(&p->separation, 1, 1e12)
                                  : p->separation == RIGID_UNUSED && impulses->points[i] == 0);
    }
    return possible;
}

void rigid_visit_body(physics_state *physics, varve_visitor *visitor, physics_mover *mover) {
    rigid_body *body = mover->rigid;
    varve_visit_record(visitor, "rigid", &body_table, body);
    varve_visit_record(visitor, "ownership", &ownership_table, mover->body);
    varve_visit_list(visitor, "manifolds", VARVE_U64, sizeof(rigid_manifold) / sizeof(uint64_t),
                     &body->manifolds);
    size_t end = 0;
    if (!varve_visit_count(visitor, "end", &end, 0) || varve_visiting(visitor) != VARVE_LOADING) {
        return;
    }
    quaternion q = body->orientation;
    bool possible = fabs(varve_dot(q.v, q.v) + q.w * q.w - 1) < 1e-6;
    for (size_t i = 0; i < body->manifolds.count; i++) {
        possible &= is_possible(&body->manifolds.items[i]);
    }
    if (!possible) {
        varve_fail(physics->context, VARVE_BROKEN,
                   "mover %u has an impossible orientation or contact",
                   physics_index_of(physics, mover));
    } else if (physics_derive_mover(physics, mover) != VARVE_OK) {
        /* It is derived at once, since its owner may ask for it before physics is rebuilt. */
        varve_fail(physics->context, VARVE_NO_MEMORY, "out of memory for a body");
    }
}
