/* The contact solver: sequential impulses (projected Gauss-Seidel) on a batch of manifolds that
 * share no body. The file that includes this defines `real`, which is a float or WIDTH lanes of
 * them, the few functions on it, and KERNEL.
 *
 * Directions and arms stay as they were at the start of the frame, so a point's separation is
 * linear in how far its bodies have moved: s = s0 + J moved. Friction acts at one anchor for the
 * whole manifold, and as a twist about the normal. */
#include "physics/rigid/kernel.h"
#include "platform/compiler.h"

typedef struct vec {
    real x, y, z;
} vec;

typedef struct twist {
    vec linear, angular;
} twist;

typedef struct inertia {
    real inverse_mass, xx, yy, zz, xy, xz, yz;
} inertia;

typedef struct point {
    vec arm_a, arm_b;
    real mass, impulse, separation;
} point;

typedef struct batch {
    float *a[WIDTH], *b[WIDTH];
    float *b_target[WIDTH]; /* `sink` where b does not move, since many threads may be reading it */
    uint32_t point_count;
    uint32_t substep; /* counted from the first frame */
    bool rolls;
    inertia inertia_a, inertia_b;
    vec normal;
    point points[RIGID_MOST_POINTS];

    /* `solve` reads none of these. */
    vec tangent, anchor_a, anchor_b;
    real friction, friction_mass, twist_mass, friction_impulse[2], twist_impulse;
    struct {
        real separation;
        real lever; /* of its friction about the anchor */
    } found[RIGID_MOST_POINTS];

    /* Few batches use these. */
    real rolling, rolling_mass;
    vec rolling_impulse;
    rigid_twist sink[3]; /* for lanes with no contact too: a body's twists */
} batch;

#define FLOAT_AT(type, member) (offsetof(type, member) / sizeof(float))

static ALWAYS_INLINE vec add(vec a, vec b) {
    return (vec){a.x + b.x, a.y + b.y, a.z + b.z};
}

static ALWAYS_INLINE vec sub(vec a, vec b) {
    return (vec){a.x - b.x, a.y - b.y, a.z - b.z};
}

static ALWAYS_INLINE vec scale(vec v, real factor) {
    return (vec){v.x * factor, v.y * factor, v.z * factor};
}

static ALWAYS_INLINE real dot(vec a, vec b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static ALWAYS_INLINE vec cross(vec a, vec b) {
    return (vec){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static ALWAYS_INLINE vec spin_from(const inertia *m, vec v) {
    return (vec){m->xx * v.x + m->xy * v.y + m->xz * v.z, m->xy * v.x + m->yy * v.y + m->yz * v.z,
                 m->xz * v.x + m->yz * v.y + m->zz * v.z};
}

/* 1 / x, or 0 for 0. */
static ALWAYS_INLINE real reciprocal(real x) {
    return real_if_less(real_of(1e-30F), x, 1 / real_max(x, real_of(1e-30F)), real_of(0));
}

/* The factor that brings a vector's length, given squared, down to a limit. */
static ALWAYS_INLINE real clamping(real squared, real limit) {
    return real_if_less(limit * limit, squared,
                        limit / real_sqrt(real_max(squared, real_of(1e-37F))), real_of(1));
}

static ALWAYS_INLINE vec load_vec(float *const rows[WIDTH], size_t at, real *fourth) {
    real columns[4];
    real_load_rows(rows, at, columns);
    *fourth = columns[3];
    return (vec){columns[0], columns[1], columns[2]};
}

static ALWAYS_INLINE void store_vec(float *const rows[WIDTH], size_t at, vec v, real fourth) {
    real_store_rows(rows, at, (const real[4]){v.x, v.y, v.z, fourth});
}

static ALWAYS_INLINE twist load_twist(float *const rows[WIDTH], size_t at) {
    real unused;
    vec linear = load_vec(rows, at, &unused);
    return (twist){linear, load_vec(rows, at + 4, &unused)};
}

static ALWAYS_INLINE void store_twists(batch *c, size_t at, const twist *a, const twist *b) {
    store_vec(c->a, at, a->linear, real_of(0));
    store_vec(c->a, at + 4, a->angular, real_of(0));
    store_vec(c->b_target, at, b->linear, real_of(0));
    store_vec(c->b_target, at + 4, b->angular, real_of(0));
}

static ALWAYS_INLINE void apply(const batch *c, twist *a, twist *b, vec impulse, vec moment_a,
                                vec moment_b) {
    a->linear = add(a->linear, scale(impulse, c->inertia_a.inverse_mass));
    a->angular = add(a->angular, spin_from(&c->inertia_a, moment_a));
    b->linear = sub(b->linear, scale(impulse, c->inertia_b.inverse_mass));
    b->angular = sub(b->angular, spin_from(&c->inertia_b, moment_b));
}

/* J times a velocity or a move, given its linear share. */
static ALWAYS_INLINE real along_normal(const point *p, real linear, const twist *a,
                                       const twist *b) {
    return linear + (dot(p->arm_a, a->angular) - dot(p->arm_b, b->angular));
}

/* The batch to ask for while one is worked on. It is asked for a part at a time, since a long run
 * of prefetches would fill the processor's queue and hold up the work. */
static ALWAYS_INLINE const batch *batch_ahead(const batch *c, const batch *end) {
    return end - c > 2 ? c + 2 : c;
}

static ALWAYS_INLINE batch *batch_at(const rigid_solver *solver, size_t index) {
    return (batch *)(void *)solver->batches.items + index;
}

static ALWAYS_INLINE void fetch_head(const batch *c) {
    PREFETCH_BYTES(c, offsetof(batch, points))
}

static ALWAYS_INLINE void fetch_friction(const batch *c) {
    PREFETCH_BYTES(&c->tangent, offsetof(batch, found) - offsetof(batch, tangent))
}

static ALWAYS_INLINE void fetch_point(const batch *c, uint32_t index, bool whole) {
    PREFETCH_BYTES(&c->points[index], sizeof(point))
    if (whole) {
        PREFETCH(&c->found[index].lever);
    }
}

/* ---- Preparing ------------------------------------------------------------------------------- */

static ALWAYS_INLINE inertia load_inertia(float *const rows[WIDTH]) {
    real first[4], second[4];
    real_load_rows(rows, FLOAT_AT(rigid_solver_body, inverse_mass), first);
    real_load_rows(rows, FLOAT_AT(rigid_solver_body, xy), second);
    return (inertia){first[0], first[1], first[2], first[3], second[0], second[1], second[2]};
}

/* The angular share of J M^-1 J', between two rows. */
static ALWAYS_INLINE real coupling(const batch *c, vec a1, vec b1, vec a2, vec b2) {
    return dot(a1, spin_from(&c->inertia_a, a2)) + dot(b1, spin_from(&c->inertia_b, b2));
}

/* Both tangents share one mass, a bound on the larger of theirs, so that the impulse of a sliding
 * contact settles straight against its slip. */
static ALWAYS_INLINE void prepare_friction(batch *c, float *const manifolds[WIDTH]) {
    /* Duff and others, "Building an Orthonormal Basis, Revisited", 2017. */
    vec n = c->normal;
    real sign = real_if_less(n.z, real_of(0), real_of(-1), real_of(1)), k = -1 / (sign + n.z);
    c->tangent = (vec){1 + sign * n.x * n.x * k, sign * n.x * n.y * k, -sign * n.x};
    vec other = cross(n, c->tangent);
    vec a1 = cross(c->anchor_a, c->tangent), b1 = cross(c->anchor_b, c->tangent);
    vec a2 = cross(c->anchor_a, other), b2 = cross(c->anchor_b, other);
    real k11 = coupling(c, a1, b1, a1, b1), k22 = coupling(c, a2, b2, a2, b2),
         k12 = coupling(c, a1, b1, a2, b2);
    real spread = real_sqrt((k11 - k22) * (k11 - k22) + 4 * k12 * k12);
    c->friction_mass = reciprocal(c->inertia_a.inverse_mass + c->inertia_b.inverse_mass +
                                  (k11 + k22 + spread) * 0.5F);
    c->twist_mass = reciprocal(coupling(c, n, n, n, n));

    real row[4];
    real_load_rows(manifolds, FLOAT_AT(rigid_manifold, impulses.twist), row);
    c->twist_impulse = row[0];
    c->friction_impulse[0] = dot((vec){row[1], row[2], row[3]}, c->tangent);
    c->friction_impulse[1] = dot((vec){row[1], row[2], row[3]}, other);
}

/* The three axes share one mass too. A lane that does not resist rolling starts from no impulse,
 * whatever the others of its batch do. */
static ALWAYS_INLINE void prepare_rolling(batch *c, float *const manifolds[WIDTH], real arm) {
    const inertia *a = &c->inertia_a, *b = &c->inertia_b;
    real row[4];
    real_load_rows(manifolds, FLOAT_AT(rigid_manifold, impulses.rolling) - 1, row);
    c->rolling = arm;
    c->rolling_mass = reciprocal(a->xx + a->yy + a->zz + (b->xx + b->yy + b->zz));
    c->rolling_impulse =
        scale((vec){row[1], row[2], row[3]}, real_if_less(real_of(0), arm, real_of(1), real_of(0)));
}

/* Returns the speed of the fastest point that is about to close. */
static ALWAYS_INLINE real prepare_points(const rigid_solver *solver, batch *c, const batch *ahead,
                                         float *const manifolds[WIDTH]) {
    const varve_context *context = solver->physics->context;
    twist a = load_twist(c->a, 0), b = load_twist(c->b, 0);
    real linear = dot(c->normal, sub(a.linear, b.linear)), closing = real_of(0);
    real fall = real_of((float)(varve_length(context->gravity) * context->dt * context->dt));
    vec arm_a = cross(c->anchor_a, c->normal), arm_b = cross(c->anchor_b, c->normal);
    real patch2 = dot(c->anchor_a, c->anchor_a) * (RIGID_PATCH * RIGID_PATCH);
    real impulses[RIGID_MOST_POINTS];
    real_load_rows(manifolds, FLOAT_AT(rigid_manifold, impulses.points), impulses);
    for (uint32_t i = 0; i < c->point_count; i++) {
        point *p = &c->points[i];
        fetch_point(ahead, i, true);
        vec lever = load_vec(manifolds, FLOAT_AT(rigid_manifold, points) + 4 * i, &p->separation);
        p->arm_a = add(arm_a, lever);
        p->arm_b = add(arm_b, lever);
        p->impulse = impulses[i];
        c->found[i].separation = p->separation;
        p->mass = reciprocal(c->inertia_a.inverse_mass + c->inertia_b.inverse_mass +
                             coupling(c, p->arm_a, p->arm_b, p->arm_a, p->arm_b));
        c->found[i].lever = real_sqrt(dot(lever, lever) + patch2);
        real speed = -along_normal(p, linear, &a, &b);
        closing = real_max(
            real_if_less(p->separation - speed * (float)(1.01 * context->dt), fall, speed, closing),
            closing);
    }
    return closing;
}

static ALWAYS_INLINE vec friction_vector(const batch *c, real first, real second) {
    return add(scale(c->tangent, first), scale(cross(c->normal, c->tangent), second));
}

static ALWAYS_INLINE vec rolling_impulse_of(const batch *c) {
    return c->rolls ? c->rolling_impulse : (vec){real_of(0), real_of(0), real_of(0)};
}

/* A substep begins by adding again how far each velocity is from its `base`. So to take the last
 * frame's impulses from that is to apply them then, after the impacts. */
static ALWAYS_INLINE void warm_start(batch *c) {
    const size_t base = FLOAT_AT(rigid_solver_body, base);
    vec impulse = friction_vector(c, c->friction_impulse[0], c->friction_impulse[1]);
    vec couple = add(scale(c->normal, c->twist_impulse), rolling_impulse_of(c));
    vec moment_a = add(cross(c->anchor_a, impulse), couple),
        moment_b = add(cross(c->anchor_b, impulse), couple);
    for (const point *p = c->points; p < c->points + c->point_count; p++) {
        impulse = add(impulse, scale(c->normal, p->impulse));
        moment_a = add(moment_a, scale(p->arm_a, p->impulse));
        moment_b = add(moment_b, scale(p->arm_b, p->impulse));
    }
    twist a = load_twist(c->a, base), b = load_twist(c->b, base);
    real back = real_of(-1);
    apply(c, &a, &b, scale(impulse, back), scale(moment_a, back), scale(moment_b, back));
    store_twists(c, base, &a, &b);
}

/* Lanes with no contact take an empty manifold between the fixed body and itself. */
typedef struct lane_rows {
    float *contacts[WIDTH], *manifolds[WIDTH];
    rigid_contact no_contact;
    rigid_manifold no_manifold;
} lane_rows;

static ALWAYS_INLINE void find_rows(const rigid_solver *solver, size_t index, lane_rows *rows) {
    batch *c = batch_at(solver, index);
    c->point_count = 0;
    c->substep = (uint32_t)solver->physics->context->frame * (uint32_t)solver->substeps;
    c->rolls = false;
    for (size_t lane = 0; lane < WIDTH; lane++) {
        rigid_contact *contact = solver->slots.items[index * WIDTH + lane];
        contact = contact != NULL ? contact : &rows->no_contact;
        contact->slot = (uint32_t)(index * WIDTH + lane);
        rows->contacts[lane] = (float *)(void *)contact;
        rows->manifolds[lane] = (float *)(void *)contact->manifold;
        c->a[lane] = (float *)(void *)&solver->bodies.items[contact->a];
        c->b[lane] = (float *)(void *)&solver->bodies.items[contact->b];
        c->b_target[lane] =
            contact->b < rigid_fixed_body(solver) ? c->b[lane] : (float *)(void *)c->sink;
        c->point_count = contact->count > c->point_count ? contact->count : c->point_count;
        c->rolls |= contact->rolling > 0;
    }
}

/* A batch's contacts lie all over memory, and so do the manifolds and bodies that they lead to. */
static ALWAYS_INLINE void fetch_contacts(const rigid_solver *solver, size_t index, size_t end) {
    for (size_t lane = 0; lane < WIDTH && index < end; lane++) {
        PREFETCH(solver->slots.items[index * WIDTH + lane]);
    }
}

static ALWAYS_INLINE void fetch_manifolds(const rigid_solver *solver, size_t index, size_t end) {
    for (size_t lane = 0; lane < WIDTH && index < end; lane++) {
        const rigid_contact *contact = solver->slots.items[index * WIDTH + lane];
        if (contact != NULL) {
            rigid_fetch(contact->manifold->normal,
                        sizeof(rigid_manifold) - offsetof(rigid_manifold, normal));
        }
    }
}

static ALWAYS_INLINE void fetch_bodies(const rigid_solver *solver, size_t index, size_t end) {
    for (size_t lane = 0; lane < WIDTH && index < end; lane++) {
        const rigid_contact *contact = solver->slots.items[index * WIDTH + lane];
        if (contact != NULL) {
            PREFETCH_BYTES(&solver->bodies.items[contact->a], sizeof(rigid_solver_body))
            PREFETCH_BYTES(&solver->bodies.items[contact->b], sizeof(rigid_solver_body))
        }
    }
}

static void prepare(const rigid_solver *solver, size_t first, size_t end) {
    uint32_t fixed = rigid_fixed_body(solver);
    lane_rows rows = {.no_contact = {.manifold = &rows.no_manifold, .a = fixed, .b = fixed},
                      .no_manifold.normal = {0, 0, 1}};
    for (size_t ahead = 0; ahead < 4; ahead++) {
        fetch_contacts(solver, first + ahead, end);
    }
    fetch_manifolds(solver, first, end);
    fetch_manifolds(solver, first + 1, end);
    for (size_t index = first; index < end; index++) {
        batch *c = batch_at(solver, index);
        const batch *ahead = batch_ahead(c, batch_at(solver, end));
        fetch_contacts(solver, index + 4, end);
        fetch_head(ahead);
        find_rows(solver, index, &rows);
        fetch_bodies(solver, index + 1, end);
        real unused;
        c->inertia_a = load_inertia(c->a);
        c->inertia_b = load_inertia(c->b);
        c->normal = load_vec(rows.manifolds, FLOAT_AT(rigid_manifold, normal), &unused);
        c->anchor_a = load_vec(rows.manifolds, FLOAT_AT(rigid_manifold, anchor_a), &unused);
        c->anchor_b = load_vec(rows.manifolds, FLOAT_AT(rigid_manifold, anchor_b), &unused);
        vec material = load_vec(rows.contacts, 0, &unused);
        c->friction = material.x;
        fetch_manifolds(solver, index + 2, end);
        prepare_friction(c, rows.manifolds);
        fetch_friction(ahead);
        if (c->rolls) {
            prepare_rolling(c, rows.manifolds, material.y);
        }
        store_vec(rows.contacts, 0, material, prepare_points(solver, c, ahead, rows.manifolds));
        for (size_t lane = 0; lane < WIDTH; lane++) {
            const rigid_contact *contact = solver->slots.items[index * WIDTH + lane];
            if (contact != NULL) {
                rigid_watch_contact(solver, contact);
            } else {
                c->a[lane] = (float *)(void *)c->sink;
                memset(c->sink, 0, sizeof c->sink);
            }
        }
        warm_start(c);
    }
}

/* ---- Solving --------------------------------------------------------------------------------- */

/* Asks for the bodies of the next batch, and begins to ask for the one after, which it returns. */
static ALWAYS_INLINE const batch *look_ahead(const batch *c, const batch *end) {
    for (size_t lane = 0; lane < WIDTH && end - c > 1; lane++) {
        PREFETCH(c[1].a[lane]);
        PREFETCH(c[1].b[lane]);
    }
    fetch_head(batch_ahead(c, end));
    return batch_ahead(c, end);
}

/* The load on a manifold, and its moment about the friction anchor. */
typedef struct load {
    real total, moment;
} load;

/* A point with a gap may close it in this substep, and no more. When relaxing, one that bears no
 * load is left alone, so that the next substep's impact has all of its speed.
 *
 * The point that comes first takes more than its share, which would tip a tower that way. So the
 * order is mirrored from one substep to the next. */
static ALWAYS_INLINE load solve_points(const rigid_solver *solver, batch *c, const batch *ahead,
                                       twist *a, twist *b, bool soft) {
    const real zero = real_of(0), one = real_of(1);
    const rigid_softness softness = solver->contact_softness;
    const float rate = 1 / solver->h;
    real inverse_mass = c->inertia_a.inverse_mass + c->inertia_b.inverse_mass;
    real linear = dot(c->normal, sub(a->linear, b->linear)), added = zero;
    load sum = {zero, zero};
    for (uint32_t i = 0; i < RIGID_MOST_POINTS; i++) {
        uint32_t index = (i ^ c->substep) % RIGID_MOST_POINTS;
        if (index >= c->point_count) {
            continue;
        }
        point *p = &c->points[index];
        fetch_point(ahead, index, !soft);
        real s = p->separation, speed = along_normal(p, linear, a, b), change;
        if (soft) {
            real push = real_max(s * (softness.bias_rate * softness.mass_scale),
                                 real_of(-RIGID_PARTING_SPEED));
            real bias = real_if_less(zero, s, s * rate, push);
            real mass_scale = real_if_less(zero, s, one, real_of(softness.mass_scale));
            real impulse_scale = real_if_less(zero, s, zero, real_of(softness.impulse_scale));
            change = -p->mass * (mass_scale * speed + bias) - impulse_scale * p->impulse;
        } else {
            real gap = real_if_less(zero, p->impulse, s * rate, real_of(RIGID_UNUSED));
            change = -p->mass * (speed + real_if_less(zero, s, gap, zero));
        }
        real impulse = real_max(p->impulse + change, zero);
        change = impulse - p->impulse;
        p->impulse = impulse;
        linear += inverse_mass * change;
        added += change;
        a->angular = add(a->angular, scale(spin_from(&c->inertia_a, p->arm_a), change));
        b->angular = sub(b->angular, scale(spin_from(&c->inertia_b, p->arm_b), change));
        sum.total += impulse;
        sum.moment += impulse * c->found[index].lever;
    }
    a->linear = add(a->linear, scale(c->normal, added * c->inertia_a.inverse_mass));
    b->linear = sub(b->linear, scale(c->normal, added * c->inertia_b.inverse_mass));
    return sum;
}

static ALWAYS_INLINE void turn_against(const batch *c, twist *a, twist *b, vec couple) {
    a->angular = add(a->angular, spin_from(&c->inertia_a, couple));
    b->angular = sub(b->angular, spin_from(&c->inertia_b, couple));
}

/* Coulomb's law: the sliding, twisting and rolling impulses are each limited by the load. */
static ALWAYS_INLINE void solve_friction(batch *c, twist *a, twist *b, load on) {
    real most = c->friction * on.moment;
    real twisting = c->twist_impulse - c->twist_mass * dot(c->normal, sub(a->angular, b->angular));
    twisting = real_min(real_max(twisting, -most), most);
    turn_against(c, a, b, scale(c->normal, twisting - c->twist_impulse));
    c->twist_impulse = twisting;
    if (c->rolls) {
        vec rolling = sub(c->rolling_impulse, scale(sub(a->angular, b->angular), c->rolling_mass));
        rolling =
            scale(rolling,
                  real_if_less(real_of(0), c->rolling,
                               clamping(dot(rolling, rolling), c->rolling * on.total), real_of(0)));
        turn_against(c, a, b, sub(rolling, c->rolling_impulse));
        c->rolling_impulse = rolling;
    }
    vec slip = sub(add(a->linear, cross(a->angular, c->anchor_a)),
                   add(b->linear, cross(b->angular, c->anchor_b)));
    real first = c->friction_impulse[0] - c->friction_mass * dot(slip, c->tangent);
    real second =
        c->friction_impulse[1] - c->friction_mass * dot(slip, cross(c->normal, c->tangent));
    real share = clamping(first * first + second * second, c->friction * on.total);
    first *= share;
    second *= share;
    vec impulse =
        friction_vector(c, first - c->friction_impulse[0], second - c->friction_impulse[1]);
    c->friction_impulse[0] = first;
    c->friction_impulse[1] = second;
    apply(c, a, b, impulse, cross(c->anchor_a, impulse), cross(c->anchor_b, impulse));
}

/* Friction is left out: against the push that parts bodies, it would set a stack swaying. */
static void solve(const rigid_solver *solver, size_t first, size_t end) {
    for (batch *c = batch_at(solver, first); c < batch_at(solver, end); c++) {
        const batch *ahead = look_ahead(c, batch_at(solver, end));
        twist a = load_twist(c->a, 0), b = load_twist(c->b, 0);
        solve_points(solver, c, ahead, &a, &b, true);
        store_twists(c, 0, &a, &b);
    }
}

static ALWAYS_INLINE void relax_batch(const rigid_solver *solver, batch *c, const batch *end) {
    const batch *ahead = look_ahead(c, end);
    twist a = load_twist(c->a, FLOAT_AT(rigid_solver_body, moved));
    twist b = load_twist(c->b, FLOAT_AT(rigid_solver_body, moved));
    real linear = dot(c->normal, sub(a.linear, b.linear));
    for (point *p = c->points; p < c->points + c->point_count; p++) {
        p->separation = c->found[p - c->points].separation + along_normal(p, linear, &a, &b);
    }
    fetch_friction(ahead);
    a = load_twist(c->a, 0);
    b = load_twist(c->b, 0);
    solve_friction(c, &a, &b, solve_points(solver, c, ahead, &a, &b, false));
    c->substep++;
    store_twists(c, 0, &a, &b);
}

static void relax(const rigid_solver *solver, size_t first, size_t end) {
    for (batch *c = batch_at(solver, first); c < batch_at(solver, end); c++) {
        relax_batch(solver, c, batch_at(solver, end));
    }
}

/* A lane does work that adds zeros when others of its batch need it, which can change only the sign
 * of a zero. Adding +0 takes that sign away. */
static ALWAYS_INLINE void store_unsigned(float *const rows[WIDTH], size_t at, real first, vec v) {
    real_store_rows(rows, at, (const real[4]){first + 0.0F, v.x + 0.0F, v.y + 0.0F, v.z + 0.0F});
}

static ALWAYS_INLINE void store_impulses(const batch *c, rigid_impulses *out) {
    float *rows[WIDTH];
    for (size_t lane = 0; lane < WIDTH; lane++) {
        rows[lane] = (float *)(void *)&out[lane];
    }
    real points[RIGID_MOST_POINTS];
    for (uint32_t i = 0; i < RIGID_MOST_POINTS; i++) {
        points[i] = i < c->point_count ? c->points[i].impulse : real_of(0);
    }
    vec friction = friction_vector(c, c->friction_impulse[0], c->friction_impulse[1]);
    store_unsigned(rows, 0, points[0], (vec){points[1], points[2], points[3]});
    store_unsigned(rows, FLOAT_AT(rigid_impulses, twist), c->twist_impulse, friction);
    store_unsigned(rows, FLOAT_AT(rigid_impulses, rolling) - 1, friction.z, rolling_impulse_of(c));
}

static void last_relax(const rigid_solver *solver, size_t first, size_t end) {
    for (size_t index = first; index < end; index++) {
        relax_batch(solver, batch_at(solver, index), batch_at(solver, end));
        store_impulses(batch_at(solver, index), &solver->impulses.items[index * WIDTH]);
    }
}

const rigid_kernel KERNEL = {WIDTH, sizeof(batch), prepare, solve, relax, last_relax};
