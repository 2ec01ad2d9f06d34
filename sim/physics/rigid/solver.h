/* The rigid solver's step, and what its phases hand one another.
 *
 * It follows Box2D's "soft step" (Catto, "Solver2D", 2024): contacts are found once a frame and
 * solved in substeps, as soft constraints with warm starts. Positions are doubles, and all that is
 * relative to a body is floats. Contacts are coloured so that no two of a colour share a body: any
 * number of lanes or threads can then take a colour, and give the same bits. */
#ifndef PHYSICS_RIGID_SOLVER_H
#define PHYSICS_RIGID_SOLVER_H

#include "physics/physics.h"
#include "physics/rigid/body.h"
#include "platform/compiler.h"

/* Bodies are handed to threads in chunks. A word has a bit for each of a chunk, and one for each
 * colour; contacts that find none share the last. */
enum { RIGID_CHUNK = 32, RIGID_UNCOLOURED = 32, RIGID_COLOURS };

/* An awake body, for one frame. */
typedef struct rigid_stepped {
    varve_vec3 shift, turn; /* of its centre of mass, and about that */
    double slop;            /* the mover's, beside the rest that its partners read at the end */
    physics_mover *mover;
    rigid_body *body;
    varve_vec3 flight;       /* where its velocity takes it, up to the first solid */
    double depth;            /* by which it starts in the solids, as a distance of 0 or less */
    quaternion orientation;  /* at the end */
    varve_vec3 own_spin;     /* at the end, about its own axes */
    bool supported, carried; /* it has a contact or a joint; with a platform that moves */
} rigid_stepped;

/* All that others read of a mover while their manifolds with it hold, in one cache line. */
typedef struct rigid_profile {
    varve_id id;
    double margin;
    const rigid_body *body; /* NULL for an actor or a solid */
    double turn_radius;
    float flight[3];
    float friction, rolling, restitution;
    bool displaced;
} rigid_profile;

/* Linear and angular, as two rows of four floats. */
typedef struct rigid_twist {
    float linear[4], angular[4];
} rigid_twist;

/* What the substeps know of a body. */
typedef struct rigid_solver_body {
    rigid_twist velocity;
    rigid_twist moved;                          /* in this frame so far */
    rigid_twist base;                           /* the velocity without this substep's contacts */
    float inverse_mass, xx, yy, zz, xy, xz, yz; /* and the inverse inertia */
    float touched;                              /* not 0 once an impulse has acted on it */
} rigid_solver_body;

/* A manifold, for one frame. The first four floats are a row for the kernels. */
typedef struct rigid_contact {
    float friction, rolling, restitution;
    float closing; /* the speed at which it is about to close, or 0 */
    rigid_manifold *manifold;
    physics_mover *other; /* the world's `fixed` mover for a solid */
    uint32_t a, b;        /* solver bodies */
    float impact_speed, impact_impulse;
    float time; /* the share of the frame after which its points were found */
    float load; /* its impulse along the normal, in the last frame's last substep */
    uint32_t slot;
    uint8_t count;
} rigid_contact;

/* A body's mass in the substeps, and what decides it. */
typedef struct rigid_burden {
    float mass, own_mass;
    float offer;   /* the mass that it would lend to another */
    float impulse; /* the sum of its contacts' loads */
} rigid_burden;

/* What the end of a frame has to tell of a contact. */
typedef enum rigid_news_kind {
    RIGID_NO_NEWS,
    RIGID_IMPACT,        /* it goes on, and took a blow */
    RIGID_COLLISION,     /* it began with one */
    RIGID_KEPT_BY_OTHER, /* an actor or a sleeper, whose cache no task may change */
} rigid_news_kind;

typedef struct rigid_news {
    const rigid_contact *contact;
    rigid_news_kind kind;
    double distance; /* at the end of the frame */
} rigid_news;

/* A contact in the graph that is coloured. */
typedef struct rigid_edge {
    rigid_contact *contact;
    uint32_t a, b;
    uint8_t colour, count;
} rigid_edge;

/* A part of a solid near a body. */
typedef struct rigid_obstacle {
    varve_part part;
    varve_bounds box;
    uint32_t solver_body;
} rigid_obstacle;

typedef VARVE_LIST(rigid_obstacle) rigid_obstacles;

/* What a task leaves of one chunk of bodies. */
typedef struct rigid_chunk {
    VARVE_LIST(rigid_contact) contacts; /* that they keep */
    VARVE_LIST(rigid_news) news;
    uint32_t first_edge;
    uint32_t pairs, recycled, tree_wear;
    uint32_t ranging; /* a bit for each that may meet solids beyond its reach */
    uint32_t guarded; /* and for each that may need the guard */
} rigid_chunk;

/* A soft constraint's coefficients, from its frequency and damping ratio. */
typedef struct rigid_softness {
    float bias_rate, mass_scale, impulse_scale;
} rigid_softness;

typedef struct rigid_solver {
    physics_state *physics;
    const struct rigid_kernel *kernel;
    int substeps;
    float h; /* the length of one */
    rigid_softness contact_softness, joint_softness;
    struct rigid_scratch *scratch; /* for each worker */
    struct rigid_impacts *impacts;

    VARVE_LIST(rigid_stepped) stepped;    /* by rank */
    VARVE_LIST(rigid_solver_body) bodies; /* the same, then one that is fixed, then the platforms */
    VARVE_LIST(rigid_burden) burdens;     /* by solver body */
    VARVE_LIST(rigid_profile) profiles;   /* by rank */
    VARVE_LIST(uint32_t) ranks;           /* by mover; see rigid_rank_of */
    rigid_obstacles obstacles;            /* those that no task could ask for */
    VARVE_LIST(uint32_t) first_obstacle;  /* by rank, and one more */
    VARVE_LIST(rigid_chunk) chunks;       /* it never shrinks */
    size_t chunk_count, contact_count;
    VARVE_LIST(struct rigid_active_joint) joints;
    VARVE_LIST(struct rigid_link) links; /* by solver body, if there are joints */
    VARVE_LIST(uint8_t) links_seen;      /* by rank, in listing them */
    VARVE_LIST(uint32_t) loops;          /* the joints that no tree has */
    VARVE_LIST(varve_id) broken;
    VARVE_LIST(uint32_t) fast; /* the ranks of the bodies that could pass through another */

    VARVE_LIST(rigid_edge) edges;      /* for all the chunks' contacts, in their order */
    VARVE_LIST(uint32_t) colours_used; /* by rank, a bit for each */

    /* In batches of the kernel's lanes, colour by colour. */
    VARVE_LIST(uint32_t) by_colour;      /* edges, padded with PHYSICS_NONE */
    VARVE_LIST(rigid_contact *) slots;   /* the same as the kernel takes them, padded with NULL */
    VARVE_LIST(rigid_impulses) impulses; /* that it leaves for each */
    size_t first_batch[RIGID_COLOURS + 1];
    VARVE_LIST(char) batches;
} rigid_solver;

static inline uint32_t rigid_fixed_body(const rigid_solver *solver) {
    return (uint32_t)solver->stepped.count;
}

/* A mover's rank, or PHYSICS_NONE, without a read of the mover. It is a sparse set (Briggs and
 * Torczon, 1993), so stale entries do no harm. */
static inline uint32_t rigid_rank_of(const rigid_solver *solver, uint32_t item) {
    uint32_t rank = solver->ranks.items[item];
    return rank < solver->stepped.count && solver->physics->island.items[rank] == item
               ? rank
               : PHYSICS_NONE;
}

static inline size_t rigid_chunk_end(const rigid_solver *solver, size_t chunk) {
    size_t end = (chunk + 1) * RIGID_CHUNK;
    return end < solver->stepped.count ? end : solver->stepped.count;
}

/* A large pile is not in the cache, so each pass asks in good time for what it will read. This asks
 * for all of an object that need not start on a cache line. */
static ALWAYS_INLINE void rigid_fetch(const void *object, size_t size) {
    PREFETCH_BYTES(object, size)
    if (size > 0) {
        PREFETCH((const char *)object + size - 1);
    }
}

/* The part of a body that every pass reads. */
static ALWAYS_INLINE void rigid_fetch_body(const physics_mover *mover, const rigid_body *body) {
    rigid_fetch(mover, offsetof(physics_mover, box));
    rigid_fetch(&mover->shape.axes,
                offsetof(physics_mover, reach) - offsetof(physics_mover, shape.axes));
    rigid_fetch(body, offsetof(rigid_body, moved_frame));
}

static ALWAYS_INLINE void rigid_fetch_ahead(const rigid_solver *solver, size_t rank) {
    if (rank + 8 < solver->stepped.count) {
        rigid_fetch_body(solver->stepped.items[rank + 8].mover,
                         solver->stepped.items[rank + 8].body);
    }
}

static inline varve_vec3 rigid_widen(const float v[3]) {
    return varve_v3(v[0], v[1], v[2]);
}

static inline void rigid_narrow(float to[3], varve_vec3 v) {
    to[0] = (float)v.x;
    to[1] = (float)v.y;
    to[2] = (float)v.z;
}

/* How fast, or how far, a manifold's two bodies part along its normal: J times their motion. */
typedef struct rigid_opening {
    double at_anchor;
    varve_vec3 turn;
} rigid_opening;

/* `linear` is a's less b's. */
static inline rigid_opening rigid_opening_of(const rigid_manifold *manifold, varve_vec3 linear,
                                             varve_vec3 turn_a, varve_vec3 turn_b) {
    varve_vec3 swing = varve_sub(varve_cross(turn_a, rigid_widen(manifold->anchor_a)),
                                 varve_cross(turn_b, rigid_widen(manifold->anchor_b)));
    return (rigid_opening){varve_dot(rigid_widen(manifold->normal), varve_add(linear, swing)),
                           varve_sub(turn_a, turn_b)};
}

static inline double rigid_opening_at(const rigid_opening *opening,
                                      const rigid_manifold_point *point) {
    return opening->at_anchor + varve_dot(rigid_widen(point->lever), opening->turn);
}

/* The change of angular velocity that an angular impulse makes. */
static inline varve_vec3 rigid_spin_from(const rigid_solver_body *b, varve_vec3 v) {
    return varve_v3(b->xx * v.x + b->xy * v.y + b->xz * v.z,
                    b->xy * v.x + b->yy * v.y + b->yz * v.z,
                    b->xz * v.x + b->yz * v.y + b->zz * v.z);
}

static inline void rigid_add_twist(rigid_twist *to, varve_vec3 linear, varve_vec3 angular) {
    rigid_narrow(to->linear, varve_add(rigid_widen(to->linear), linear));
    rigid_narrow(to->angular, varve_add(rigid_widen(to->angular), angular));
}

/* An impulse that is not a contact's, so the next substep's warm start must not repeat it. It acts
 * `delay` seconds after the substep's start. */
static inline void rigid_kick(rigid_solver_body *body, varve_vec3 impulse, varve_vec3 moment,
                              double delay) {
    if (body->inverse_mass > 0) {
        varve_vec3 linear = varve_scale(impulse, body->inverse_mass),
                   angular = rigid_spin_from(body, moment);
        rigid_add_twist(&body->velocity, linear, angular);
        rigid_add_twist(&body->base, linear, angular);
        rigid_add_twist(&body->moved, varve_scale(linear, -delay), varve_scale(angular, -delay));
        body->touched = 1;
    }
}

/* obstacles.c */

/* Whether a body may meet solids beyond its reach: its flight is long, or a platform comes near. */
bool rigid_is_ranging(const rigid_stepped *stepped);

/* Lists the parts of solids that only the stepping thread may ask for: other subsystems', and all
 * those of a ranging body. */
varve_status rigid_gather_obstacles(rigid_solver *solver);

/* On any thread, after that: lists all the parts that one body may meet. */
void rigid_list_obstacles(const rigid_solver *solver, size_t rank, physics_found *found,
                          rigid_obstacles *obstacles);

/* The first solid that stands still and that a sphere meets on its way, from a body's centre of
 * mass. */
struct rigid_cast_hit;
bool rigid_trace_sphere(rigid_solver *solver, const physics_mover *mover, varve_vec3 offset,
                        double radius, varve_vec3 along, struct rigid_cast_hit *hit);

/* collide.c: a task, which finds the manifolds of one chunk of bodies. */
struct rigid_scratch *rigid_create_scratch(varve_context *context);
void rigid_collide_chunk(void *user, size_t index, uint32_t worker);

/* loads.c: the first is for any thread, and the second needs the contacts. */
rigid_burden rigid_burden_of(const physics_mover *mover);
void rigid_lend_mass(rigid_solver *solver);

/* batches.c: the second is for any thread, and for some batches of one colour. */
varve_status rigid_make_batches(rigid_solver *solver);
void rigid_fill_slots(const rigid_solver *solver, size_t first, size_t end);

/* substeps.c: finds how far each solver body moves. */
varve_status rigid_solve(rigid_solver *solver);

/* impacts.c: at the start of each substep. */
struct rigid_impacts *rigid_create_impacts(varve_memory *memory);
varve_status rigid_reserve_impacts(rigid_solver *solver);
void rigid_solve_impacts(rigid_solver *solver, int substep);

/* On any thread, before the first substep: takes note of a contact if it may need an impact. */
void rigid_watch_contact(const rigid_solver *solver, const rigid_contact *contact);

/* integrate.c */
rigid_profile rigid_profile_of(const physics_mover *mover);
void rigid_load_body(rigid_solver *solver, size_t rank);
void rigid_end_motion(rigid_solver *solver, size_t rank);

/* guard.c: shortens the moves that would pass through something. */
bool rigid_needs_guard(const rigid_stepped *stepped);
varve_status rigid_guard(rigid_solver *solver);

/* rest.c, only if sleep is allowed. The second is for any thread, once the body has moved, and
 * writes only to that body. */
void rigid_group_bodies(rigid_solver *solver);
void rigid_time_rest(physics_state *physics, const rigid_stepped *stepped, uint32_t rank);

/* finish.c: a task, which ends the frame of one chunk of bodies; and what follows all of those. */
void rigid_finish_chunk(void *user, size_t index, uint32_t worker);
varve_status rigid_finish_chunks(rigid_solver *solver);

#endif
