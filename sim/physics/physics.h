/* The state of the physics subsystem, and what its files offer one another. */
#ifndef PHYSICS_PHYSICS_H
#define PHYSICS_PHYSICS_H

#include "physics/tree.h"

#define PHYSICS_TOP_SPEED 1e6
#define PHYSICS_VELOCITY .unit = "m/s", .min = -PHYSICS_TOP_SPEED, .max = PHYSICS_TOP_SPEED

enum { PHYSICS_MOST_SOLIDS = 1000000, PHYSICS_MOST_BODIES = 1000000, PHYSICS_MOST_LIMBS = 64 };

/* Distances, in a mover's `slop`. Within the first it touches; a contact ends beyond the second. */
enum { PHYSICS_TOUCHING = 5, PHYSICS_PARTED = 40 };

/* Slower than this, in m/s, a meeting is no impact: it neither bounces nor raises an event. */
#define PHYSICS_GENTLE 1e-3

enum { PHYSICS_COLLISION_EVENT, PHYSICS_HELD_EVENT, PHYSICS_RELEASED_EVENT };
enum {
    PHYSICS_X_METRIC,
    PHYSICS_Y_METRIC,
    PHYSICS_Z_METRIC,
    PHYSICS_SPEED_METRIC,
    PHYSICS_HELD_METRIC,
    PHYSICS_GROUNDED_METRIC,
    PHYSICS_AWAKE_METRIC,
};
enum { PHYSICS_STEPPED_COUNTER, PHYSICS_PAIRS_COUNTER, PHYSICS_CONTACTS_COUNTER };

/* ---- What scenarios write ------------------------------------------------------------------- */

typedef struct physics_solid_def {
    varve_id id;
    varve_shape shape;
    bool on_ground;
} physics_solid_def;

typedef VARVE_LIST(varve_shape) physics_shapes;

typedef struct physics_body_def {
    varve_id id;
    varve_shape shape;
    bool on_ground;
    varve_vec3 velocity;
    double mass, bounce, friction;
    bool blocks_light;
} physics_body_def;

typedef struct physics_heap_def {
    physics_body_def body;
    varve_ivec3 grid;
    double gap;
} physics_heap_def;

typedef struct physics_actor_def {
    varve_id id;
    varve_vec3 position;
    bool on_ground;
    double radius, height;
    varve_vec3 velocity;
    double mass, step_height;
    physics_shapes limbs;
    double sway, sway_frequency;
} physics_actor_def;

typedef struct physics_params {
    VARVE_LIST(physics_solid_def) solids;
    VARVE_LIST(physics_body_def) bodies;
    VARVE_LIST(physics_actor_def) actors;
    VARVE_LIST(physics_heap_def) heaps;
} physics_params;

typedef struct physics_collision {
    varve_id other;
    varve_vec3 point, normal;
    double speed;
} physics_collision;

extern const varve_table physics_solid_table, physics_body_table, physics_actor_table,
    physics_limb_table, physics_params_table;

/* ---- State ---------------------------------------------------------------------------------- */

/* A row of an array of VARVE_SHAPES. */
typedef struct physics_outline {
    varve_vec3 centre, rotation, half;
    double radius;
} physics_outline;

typedef struct physics_solid {
    varve_convex shape;
    physics_outline outline;
} physics_solid;

/* A contact as it is remembered from frame to frame, by one of its two parties. It is hashed and
 * saved as 64-bit words. */
typedef struct physics_touch {
    varve_id other;
    int64_t frame;      /* when it was last seen */
    varve_vec3 normal;  /* towards the mover that remembers it */
    varve_vec3 impulse; /* on that mover, in that frame: where the next solve starts from */
} physics_touch;

typedef enum physics_status {
    PHYSICS_AWAKE,
    PHYSICS_ASLEEP,
    PHYSICS_HELD,
    PHYSICS_STUCK, /* inside a solid, with no way out */
} physics_status;

typedef struct physics_mover {
    /* The solver's share. To it an actor stands still, so these stay zero for one. */
    varve_vec3 velocity;
    varve_vec3 shift; /* how far it is to go in this frame */
    double give;      /* 1 / mass while it is being stepped, and otherwise 0 */

    /* Good for one step. */
    uint32_t rank;     /* its place in `stepped`, or PHYSICS_NONE */
    uint32_t contacts; /* the first of those in which it yields */
    uint32_t island;
    bool supported, regrown, pressing;
    bool exact;       /* an actor meets sediment's voxels, and not its colliders */
    double clearance; /* it can go this far and meet no solid that is not behind a contact */
    varve_vec3 first_velocity;
    varve_vec3 traced; /* a shift that is known to meet no solid */

    varve_id name; /* in events: its own id, or its heap's */
    int32_t status;
    bool actor;
    bool placed; /* it has not yet been checked against the solids where it is */
    bool teleported, silent;
    int32_t teleport_frame;
    int32_t jammed; /* frames for which other bodies have kept it from going as fast as it should */
    double rest;    /* seconds for which a body has been still, */
    varve_vec3 anchor; /* and where */
    varve_convex shape;
    VARVE_LIST(physics_touch) touches;
    physics_body_def def; /* an actor's follows from its `figure` */

    /* Derived. */
    double slop;   /* how far it may sink into a solid, which lets it cross seams */
    double margin; /* how far around it looks */
    varve_bounds box;
    varve_bounds reach; /* it stays within this for the frame */
    int32_t look;       /* its row of the `state` array */
    physics_outline outline;
    uint64_t def_hash, hash; /* the second is kept only while it is not awake */

    /* An actor's. */
    varve_vec3 walk;  /* its own velocity, */
    varve_vec3 drift; /* what gravity and pushes add, */
    varve_vec3 pace;  /* and how fast it really went */
    bool grounded;
    physics_actor_def figure;
    VARVE_LIST(varve_convex) limbs;
    VARVE_LIST(physics_outline) limb_outlines;
} physics_mover;

/* Nothing turns and every shape is convex, so two movers that stay on their own sides of a plane
 * for a frame cannot meet in it. */
typedef struct physics_pair {
    physics_mover *a, *b; /* `b` is the world's `fixed` mover for a solid */
    varve_vec3 normal;    /* from b towards a */
    double distance;      /* at the start of the frame */
} physics_pair;

typedef struct physics_contact {
    physics_pair pair; /* `a` is the one that yields: the later to be stepped */
    double friction;
    double push;      /* the impulse along the normal so far, */
    varve_vec3 drag;  /* and across it */
    uint32_t next;    /* of a's contacts */
    double overshoot; /* the squared speed that a fall gains after it should have ended */
    double impact;    /* the speed of its first impact in this frame */
    varve_id other;
    varve_vec3 point;
} physics_contact;

/* A part of a solid beside a mover. */
typedef struct physics_nearby {
    varve_part part;
    varve_gap gap;
    bool touching;
} physics_nearby;

/* A byte for each mover tells what a frame has to do with it, so that the rest are never read. */
enum {
    PHYSICS_TO_EXAMINE = 1, /* it is `placed` */
    PHYSICS_TO_STEP = 2,    /* a body that is awake */
    PHYSICS_TO_WALK = 4,    /* an actor */
    PHYSICS_TO_SHOW = 8,    /* it has changed, or has a teleport to forget */
};

/* A body's place in the frame's clusters. */
typedef struct physics_link {
    bool awake;     /* and still to be stepped */
    bool listed;    /* its neighbours are */
    uint32_t root;  /* on the way to the first of its cluster */
    uint32_t next;  /* of its cluster */
    uint32_t count; /* of its neighbours: the movers whose reach touches its own */
    uint32_t seen;  /* of those, while the cluster is put in order */
    size_t first;
    double height; /* against gravity */
} physics_link;

typedef struct physics_state {
    varve_context *context;

    VARVE_LIST(physics_solid_def) solid_defs;
    VARVE_LIST(physics_solid) solids;
    physics_tree solid_tree;
    bool solid_tree_stale;
    uint64_t solid_stamp;

    VARVE_LIST(physics_mover) movers;
    VARVE_LIST(varve_mover) shown; /* the same, as other subsystems see them */
    physics_tree mover_tree;       /* of their reaches */
    bool mover_tree_stale;
    VARVE_LIST(uint8_t) marks;
    uint64_t mover_stamp;
    physics_mover fixed;

    /* Good for one frame. */
    VARVE_LIST(varve_bounds) disturbed; /* by commands */
    VARVE_LIST(physics_link) links;     /* one for each mover */
    VARVE_LIST(uint32_t) awake, neighbours;

    /* Good for one cluster. */
    VARVE_LIST(physics_ranked) stepped; /* its bodies, each after those below it */
    VARVE_LIST(physics_ranked) found, members;
    VARVE_LIST(physics_nearby) nearby;
    VARVE_LIST(physics_pair) pairs; /* within reach of each other, but not in contact */
    VARVE_LIST(physics_contact) contacts;
} physics_state;

/* The first mover from an index on that has one of some marks, or PHYSICS_NONE. */
static inline uint32_t physics_next_marked(const physics_state *physics, unsigned marks,
                                           uint32_t from) {
    for (; from < physics->marks.count; from++) {
        if ((physics->marks.items[from] & marks) != 0) {
            return from;
        }
    }
    return PHYSICS_NONE;
}

/* NOLINTBEGIN(bugprone-macro-parentheses): a declared name cannot be parenthesised */
#define PHYSICS_EACH(item, physics, marks)                                                         \
    for (uint32_t item = physics_next_marked(physics, marks, 0); item != PHYSICS_NONE;             \
         item = physics_next_marked(physics, marks, item + 1))
/* NOLINTEND(bugprone-macro-parentheses) */

static inline physics_mover *physics_stepped(const physics_state *physics, size_t rank) {
    return &physics->movers.items[physics->stepped.items[rank].item];
}

/* The same for a pass over all of them. A large cluster does not fit the cache, so this fetches a
 * later body ahead of its turn. */
static inline physics_mover *physics_in_turn(const physics_state *physics, size_t rank) {
    enum { AHEAD = 6, LINE = 64 };
    if (rank + AHEAD < physics->stepped.count) {
        const char *later = (const char *)physics_stepped(physics, rank + AHEAD);
        for (size_t offset = 0; offset < offsetof(physics_mover, outline.half); offset += LINE) {
            __builtin_prefetch(later + offset, 1);
        }
    }
    return physics_stepped(physics, rank);
}

static inline void physics_fetch_touches(const physics_mover *mover) {
    for (size_t i = 0; i < mover->touches.count; i++) {
        __builtin_prefetch(&mover->touches.items[i], 1);
    }
}

/* What physics_recall reads of a mover, on the way to its touches. */
static inline void physics_fetch_keeper(const physics_mover *mover) {
    __builtin_prefetch(&mover->velocity);
    __builtin_prefetch(&mover->status);
    __builtin_prefetch(&mover->touches);
    __builtin_prefetch(&mover->def.id);
    __builtin_prefetch(&mover->margin);
}

/* A contact, for a pass that recalls each in turn. */
static inline physics_contact *physics_contact_in_turn(const physics_state *physics, size_t index) {
    enum { AHEAD = 6 };
    physics_contact *contact = &physics->contacts.items[index];
    if (index + 2 * AHEAD < physics->contacts.count) {
        physics_fetch_keeper(contact[2 * AHEAD].pair.a);
        physics_fetch_keeper(contact[2 * AHEAD].pair.b);
        __builtin_prefetch(contact[AHEAD].pair.a->touches.items, 1);
        __builtin_prefetch(contact[AHEAD].pair.b->touches.items, 1);
    }
    return contact;
}

/* The distance between a pair's planes once both have moved. */
static inline double physics_final_distance(const physics_pair *pair) {
    return pair->distance + varve_dot(pair->normal, varve_sub(pair->a->shift, pair->b->shift));
}

static inline double physics_pair_slop(const physics_pair *pair) {
    return varve_min(pair->a->slop, pair->b->slop);
}

static inline varve_bounds physics_swept(varve_bounds box, varve_vec3 along) {
    return varve_bounds_union(
        box, (varve_bounds){varve_add(box.low, along), varve_add(box.high, along)});
}

static inline varve_vec3 physics_limit_speed(varve_vec3 velocity) {
    varve_vec3 top = {PHYSICS_TOP_SPEED, PHYSICS_TOP_SPEED, PHYSICS_TOP_SPEED};
    return varve_highest(varve_lowest(velocity, top), varve_scale(top, -1));
}

/* keys.c */
double physics_inner_radius(const varve_convex *shape);

/* commands.c */
enum { PHYSICS_COMMAND_COUNT = 8 };
extern const varve_command_type physics_commands[PHYSICS_COMMAND_COUNT];

/* solids.c */
extern const varve_solids physics_solids;
varve_status physics_add_solid(physics_state *physics, const physics_solid_def *def);
void physics_remove_solid(physics_state *physics, varve_id id);
varve_status physics_derive_solids(physics_state *physics);
void physics_index_solids(physics_state *physics);
void physics_gather_along(const physics_state *physics, varve_bounds box, varve_vec3 along,
                          varve_part_sink *sink, void *user);

/* movers.c */
varve_vec3 physics_locate(physics_state *physics, varve_vec3 position, bool on_ground);
bool physics_resize_movers(physics_state *physics, size_t count);
varve_status physics_add_body(physics_state *physics, const physics_body_def *def, varve_id name);
varve_status physics_add_actor(physics_state *physics, const physics_actor_def *def);
varve_status physics_add_heap(physics_state *physics, const physics_heap_def *heap);
void physics_remove_mover(physics_state *physics, physics_mover *mover);
void physics_free_mover(physics_mover *mover);
physics_mover *physics_find(const physics_state *physics, varve_id id);
varve_status physics_derive_mover(physics_state *physics, physics_mover *mover);
void physics_place(physics_mover *mover, varve_vec3 centre);
void physics_refit(physics_state *physics, physics_mover *mover);
void physics_index_movers(physics_state *physics);
void physics_mark(physics_state *physics, const physics_mover *mover, bool changed);
void physics_show(physics_state *physics, physics_mover *mover);

/* limbs.c */
varve_status physics_make_limbs(physics_state *physics, physics_mover *actor);
void physics_place_limbs(const physics_state *physics, physics_mover *actor);

/* obstacles.c */
typedef struct physics_hit {
    double t;        /* when the shape has sunk in by its slop */
    double distance; /* at the start, along the normal */
    varve_vec3 normal, point;
    varve_id id;
    physics_mover *mover; /* NULL for a solid */
} physics_hit;

double physics_extent(const varve_convex *shape, varve_vec3 direction);
bool physics_meet(const varve_convex *shape, double slop, varve_vec3 along,
                  const varve_convex *fixed, physics_hit *hit);
bool physics_trace(physics_state *physics, const physics_mover *mover, const varve_convex *shape,
                   varve_vec3 along, physics_hit *hit);
varve_status physics_gather_nearby(physics_state *physics, const physics_mover *mover,
                                   double margin);
varve_status physics_escape(physics_state *physics, physics_mover *mover);

/* holding.c */
void physics_update_hold(physics_state *physics, physics_mover *body);
varve_status physics_take_changes(physics_state *physics);

/* clusters.c */
varve_status physics_find_clusters(physics_state *physics);
bool physics_take_cluster(physics_state *physics, uint32_t first);

/* contacts.c */
bool physics_in_touch(const physics_mover *a, const physics_mover *b);
varve_status physics_find_contacts(physics_state *physics);
varve_status physics_add_contact(physics_state *physics, physics_pair pair, varve_id other,
                                 varve_vec3 point);

/* touches.c */
physics_touch *physics_recall(physics_mover *a, physics_mover *b, varve_id other, varve_vec3 normal,
                              double *sign);
varve_status physics_remember(physics_state *physics, const physics_contact *contact);
varve_status physics_remember_contacts(physics_state *physics);
void physics_forget(const physics_state *physics, physics_mover *mover);

/* solver.c */
void physics_solve_impacts(physics_state *physics);
void physics_release_jams(physics_state *physics);
void physics_solve_velocities(physics_state *physics);

/* advance.c */
double physics_share_in_world(varve_vec3 centre, varve_vec3 along);
varve_status physics_advance(physics_state *physics);

/* actors.c */
varve_status physics_move_actors(physics_state *physics);

/* sleep.c */
void physics_wake(physics_state *physics, physics_mover *mover);
void physics_sleep(physics_state *physics);

/* state.c */
enum { PHYSICS_ARRAY_COUNT = 7 };
extern const varve_array physics_arrays[PHYSICS_ARRAY_COUNT];
uint64_t physics_hash_def(const physics_mover *mover);
uint64_t physics_hash_mover(const physics_mover *mover);
void physics_visit(void *state, varve_visitor *visitor);
void physics_publish(const void *state, varve_publisher *publisher);
varve_status physics_check(const void *state);

#endif
