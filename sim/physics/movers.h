/* A mover is a body or an actor. This is what the two have in common, and all that the broad phase,
 * the contact cache, sleep and holding need to know of either. */
#ifndef PHYSICS_MOVERS_H
#define PHYSICS_MOVERS_H

#include "physics/keys.h"
#include "physics/outputs.h"

#define PHYSICS_NONE UINT32_MAX

/* Distances, in a mover's `slop`. Within the first it touches; a contact ends beyond the second. */
enum { PHYSICS_TOUCHING = 5, PHYSICS_PARTED = 40 };

typedef struct physics_state physics_state;

typedef enum physics_status {
    PHYSICS_AWAKE,
    PHYSICS_ASLEEP,
    PHYSICS_HELD,
    PHYSICS_STUCK, /* inside a solid, with no way out */
} physics_status;

/* What only a body has, and no step reads. */
typedef struct physics_body {
    physics_body_def def;
    varve_id owner; /* the subsystem that made it, or 0 for the scenario */
    bool debris, ignores_debris, hidden;
    bool regrown; /* sediment has grown around it in this frame */
} physics_body;

typedef struct physics_mover {
    varve_id id;
    struct physics_actor *actor; /* NULL for a body */
    VARVE_LIST(struct physics_cached_contact) contacts;
    int32_t status;
    uint32_t rank; /* its place among the solver's bodies, or PHYSICS_NONE between islands */
    double margin; /* how far around it looks */
    double slop;   /* how far it may sink into a solid, which lets it cross seams */
    varve_bounds box;
    varve_convex shape;

    struct rigid_body *rigid; /* NULL unless it is a body under the rigid solver */
    physics_filter filter;
    varve_vec3 velocity; /* to a solver an actor stands still, so this stays zero for one */
    double mass, restitution, friction;

    varve_bounds reach;       /* it stays within this for the frame */
    double rest_time;         /* seconds for which a body has been still, */
    varve_vec3 rest_position; /* and where */
    int32_t jammed; /* frames for which other bodies have kept it from going as fast as it should */
    int32_t teleport_frame;
    bool teleported, silent;
    bool placed;             /* it has not yet been checked against the solids where it is */
    varve_id name;           /* in events: its own id, or its heap's */
    uint64_t def_hash, hash; /* the second is kept only while it is not awake */
    physics_body *body;      /* NULL for an actor */
} physics_mover;

/* A mover's rows of the `movers` and `state` arrays. */
typedef struct physics_mover_row {
    physics_outline outline;
    int32_t state;
    double energy; /* its share of the metric */
} physics_mover_row;

/* A byte for each mover tells what a frame has to do with it, so that the rest are never read. */
enum {
    PHYSICS_TO_EXAMINE = 1, /* it is `placed` */
    PHYSICS_TO_STEP = 2,    /* a body that is awake */
    PHYSICS_TO_WALK = 4,    /* an actor */
    PHYSICS_TO_SHOW = 8,    /* it has changed, or has a teleport to forget */
};

static inline varve_bounds physics_swept(varve_bounds box, varve_vec3 along) {
    return varve_bounds_union(
        box, (varve_bounds){varve_add(box.low, along), varve_add(box.high, along)});
}

static inline varve_vec3 physics_limit_speed(varve_vec3 velocity) {
    varve_vec3 top = {PHYSICS_TOP_SPEED, PHYSICS_TOP_SPEED, PHYSICS_TOP_SPEED};
    return varve_highest(varve_lowest(velocity, top), varve_scale(top, -1));
}

static inline varve_vec3 physics_limit_length(varve_vec3 v, double length) {
    double squared = varve_dot(v, v);
    return squared > length * length ? varve_scale(v, length / sqrt(squared)) : v;
}

static inline bool physics_ignore_each_other(const physics_mover *a, const physics_mover *b) {
    return physics_filters_part(a->filter, b->filter);
}

/* Whether it is a body whose owner has asked for no events. */
static inline bool physics_is_quiet(const physics_mover *mover) {
    return mover->rigid != NULL && mover->name == mover->body->owner;
}

varve_vec3 physics_locate(physics_state *physics, varve_vec3 position, bool on_ground);
physics_mover *physics_find(const physics_state *physics, varve_id id);

/* Sets the number of movers, and makes room for a step to list them all. */
bool physics_resize_movers(physics_state *physics, size_t count);

/* Gives an empty mover its own half, as a body or as an actor. False if memory has run out. */
bool physics_equip_mover(physics_state *physics, physics_mover *mover, bool actor);

/* A new mover, to be given its keys and derived. NULL if memory has run out. */
physics_mover *physics_append_mover(physics_state *physics, varve_id name, varve_vec3 centre,
                                    bool actor);
void physics_remove_mover(physics_state *physics, physics_mover *mover);
void physics_free_mover(physics_state *physics, physics_mover *mover);

/* Works out all that follows from a mover's keys and its centre. */
varve_status physics_derive_mover(physics_state *physics, physics_mover *mover);

/* After a move: its box; then its reach and the tree; then what the rest of the world sees. */
void physics_place(physics_mover *mover, varve_vec3 centre);
void physics_refit(physics_state *physics, physics_mover *mover);
void physics_show(physics_state *physics, physics_mover *mover);

/* Takes away its velocities. */
void physics_stop(physics_mover *mover);

/* Ends a mover's frame, once it is placed. */
void physics_finish_mover(physics_state *physics, physics_mover *mover);

/* The same in three parts, for many bodies. The first returns the wear of the tree, whose sum the
 * last takes. The second sets the metrics. Those two may be done on any thread, since every metric
 * was first set when its body was derived. */
size_t physics_finish_apart(physics_state *physics, physics_mover *mover);
void physics_measure(const physics_state *physics, const uint32_t *items, size_t count);
void physics_finish_together(physics_state *physics, const uint32_t *items, size_t count,
                             size_t wear);

void physics_index_movers(physics_state *physics);
void physics_mark(physics_state *physics, const physics_mover *mover, bool changed);

/* bodies.c */
varve_status physics_add_body(physics_state *physics, const physics_body_def *def, varve_id name);
varve_status physics_add_heap(physics_state *physics, const physics_heap_def *heap);
varve_status physics_derive_body(physics_state *physics, physics_mover *mover,
                                 physics_outline *outline);

/* A new body with a copy of some keys, still to be derived. NULL if memory has run out. */
physics_mover *physics_append_body(physics_state *physics, const physics_body_def *def,
                                   varve_id name);

#endif
