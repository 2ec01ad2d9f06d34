/* What a subsystem is, built in or a plugin, and the services that it may use.
 *
 * Services are for the thread that steps the world. The tasks of varve_parallel may use memory,
 * maths, shapes, varve_count, varve_fail and varve_try_cast; and varve_set_metric, for an entity
 * that no other task sets and that has had a metric set before. They may use nothing else. */
#ifndef VARVE_SUBSYSTEM_H
#define VARVE_SUBSYSTEM_H

#include <varve/solids.h>
#include <varve/view.h>

/* ---- The descriptor ------------------------------------------------------------------------- */

/* A frame runs its commands and then the stages, each in the order of the subsystems' names. */
typedef enum varve_stage { VARVE_STREAM, VARVE_SHAPE, VARVE_MOVE, VARVE_REACT } varve_stage;

/* A subsystem's handle on its world, valid for as long as its state and kept current by the core.
 */
typedef struct varve_context {
    uint32_t size;
    varve_memory *memory; /* the subsystem's own pool, destroyed with the world */
    uint64_t seed;
    double tick_rate;
    double dt; /* 1 / tick_rate */
    varve_vec3 gravity;
    int32_t frame;       /* the one being computed, or last computed */
    double time;         /* frame / tick_rate */
    uint64_t stamp;      /* for views; it grows with every step, restore and rebuild */
    varve_kernel kernel; /* never AUTO */
    uint32_t workers;    /* how many tasks of varve_parallel may run at once */
    const char *store;   /* the host's world file, or NULL */
    bool store_writable; /* if not, changes must go elsewhere and end with the world */
} varve_context;

typedef struct varve_visitor varve_visitor;
typedef struct varve_publisher varve_publisher;

/* A command's checked arguments, which last only for the call. */
typedef struct varve_call {
    uint32_t size;
    const void *args;
    uint64_t given; /* bit n: the table's field n was given */
} varve_call;

/* A command whose table declares an id adds that entity. The core skips, with a warning, a command
 * that adds an entity which is there, or whose `id` refers to one which is not. */
typedef struct varve_command_type {
    uint32_t size;
    const char *name; /* without the subsystem's */
    const char *help;
    const varve_table *table; /* NULL if it takes nothing */
    bool patches; /* the table is an entity's own: `id` picks it, and all else is optional */
    bool removes; /* the entity `id` is gone afterwards */
    /* Optional: rules that involve the subsystem's parameters, applied before the run starts. */
    bool (*check)(const void *params, const void *args, varve_complaint *complaint);
    /* To turn a command down, change nothing and return varve_refuse: the run goes on. */
    varve_status (*apply)(void *state, const varve_call *call);
} varve_command_type;

/* A row holds only flags, numbers, vectors, enums and ids. Its `point` or `position`, if it has
 * one, is where the event happened. */
typedef struct varve_event_type {
    uint32_t size;
    const char *name;
    const char *help;
    const varve_table *table; /* NULL if a row is only its id */
    bool on_request;          /* output only: kept if an observer asks, and never hashed */
} varve_event_type;

/* A metric, a timer or a counter. */
typedef struct varve_quantity {
    uint32_t size;
    const char *name;
    const char *help;
    const char *unit;
    const char *of; /* the kinds of entity that have this metric, or NULL for the subsystem */
    bool cache; /* the metric describes a cache: it is not hashed, and nothing may react to it */
} varve_quantity;

/* The row for the `bool forget` of a command that `removes`. The core acts on it. */
#define VARVE_FORGET_HELP "Whether to free the id and its metrics too"
#define VARVE_FORGET(record) VARVE_FIELD(record, forget), .help = VARVE_FORGET_HELP

#define VARVE_COMMAND(key) .size = sizeof(varve_command_type), .name = (key)
#define VARVE_EVENT(key) .size = sizeof(varve_event_type), .name = (key)
#define VARVE_QUANTITY(key) .size = sizeof(varve_quantity), .name = (key)

/* What wrapped code may be unable to promise. `varve verify` skips the ways that need it. */
enum {
    VARVE_CANNOT_RESTORE = 1, /* it has caches that no snapshot holds, so a load gives other bits */
    VARVE_CANNOT_REBUILD = 2, /* `rebuild` gives other bits */
};

/* Services name an event, a metric, a timer or a counter by its index in these tables. */
typedef struct varve_subsystem {
    uint32_t size;
    const char *name; /* a plugin's has a hyphen */
    const char *help;
    varve_stage stage;
    uint32_t behaviour; /* from 1; it goes up whenever the same input gives other bits */

    const varve_table *params;
    const varve_command_type *commands;
    size_t command_count;
    const varve_event_type *events;
    size_t event_count;
    const varve_quantity *metrics;
    size_t metric_count;
    const varve_array *arrays;
    size_t array_count;
    const varve_quantity *timers;
    size_t timer_count;
    const varve_quantity *counters;
    size_t counter_count;
    const varve_solids *solids; /* NULL if nothing of it is solid */

    /* Runs in stage order, so earlier stages can be queried. `params` outlives the state. Set
     * *state as soon as `destroy` could deal with it. */
    varve_status (*create)(varve_context *context, const void *params, void **state);
    /* Optional. Finishes frame 0, after its commands: derived data and metrics, with no time
     * passed. */
    varve_status (*start)(void *state);
    varve_status (*step)(void *state);
    /* Names the authoritative state, to hash, save or load it. Only loading may change anything. */
    void (*visit)(void *state, varve_visitor *visitor);
    /* Optional. Forgets all derived data and works it out afresh, raising no events. It runs after
     * a load, and to prove that incremental updates are right. */
    varve_status (*rebuild)(void *state);
    /* Optional. Calls varve_publish for every view, in an order that depends only on the state. */
    void (*publish)(const void *state, varve_publisher *publisher);
    /* Optional. Returns varve_fail with VARVE_BROKEN if an invariant does not hold. */
    varve_status (*check)(const void *state);
    /* Optional. The run has ended well: save what should outlive it. */
    varve_status (*finish)(void *state);
    /* Optional. Releases what is not memory from the pool. */
    void (*destroy)(void *state);
    /* Optional. Runs after a load in place of `rebuild`, to bring derived data up to date with only
     * what the load changed. Views then count as changed only where their stamps say so. */
    varve_status (*restored)(void *state);
    /* NULL unless it moves the bodies of <varve/bodies.h>. */
    const struct varve_body_service *bodies;

    /* Optional. Layers of terrain generation, for a scenario to name: see varve/terrain.h. */
    const struct varve_layer *layers;
    size_t layer_count;

    uint64_t cannot; /* VARVE_CANNOT_ bits */
} varve_subsystem;

#define VARVE_SUBSYSTEM(key) .size = sizeof(varve_subsystem), .name = (key)
#define VARVE_COMMANDS(rows) .commands = (rows), .command_count = VARVE_COUNT(rows)
#define VARVE_EVENTS(rows) .events = (rows), .event_count = VARVE_COUNT(rows)
#define VARVE_METRICS(rows) .metrics = (rows), .metric_count = VARVE_COUNT(rows)
#define VARVE_ARRAYS(rows) .arrays = (rows), .array_count = VARVE_COUNT(rows)
#define VARVE_TIMERS(rows) .timers = (rows), .timer_count = VARVE_COUNT(rows)
#define VARVE_COUNTERS(rows) .counters = (rows), .counter_count = VARVE_COUNT(rows)

/* A plugin's one entry point: write VARVE_PLUGIN(descriptor) once, at file level. */
enum { VARVE_PLUGIN_VERSION = 1 };
#define VARVE_PLUGIN(descriptor)                                                                   \
    VARVE_API const varve_subsystem *varve_plugin(uint32_t *version);                              \
    const varve_subsystem *varve_plugin(uint32_t *version) {                                       \
        *version = VARVE_PLUGIN_VERSION;                                                           \
        return &(descriptor);                                                                      \
    }

/* ---- Reporting ------------------------------------------------------------------------------ */

/* Fails the current call on the world, even from a callback that returns nothing. The first
 * failure is the one reported. A failed allocation needs no message: return VARVE_NO_MEMORY. */
VARVE_API varve_status varve_fail(varve_context *context, varve_status status, const char *format,
                                  ...) VARVE_PRINTF(3, 4);

/* Refuses input. `member` points at the parameter to blame, within `params`, or is NULL. */
VARVE_API varve_status varve_refuse(varve_context *context, const void *member, const char *format,
                                    ...) VARVE_PRINTF(3, 4);

VARVE_API void varve_warn(varve_context *context, const char *format, ...) VARVE_PRINTF(2, 3);

/* For set-up that takes long enough to want a progress bar. */
VARVE_API void varve_progress(varve_context *context, const char *task, size_t done, size_t total);

/* An entity's or a subsystem's name, or "" for an id that is neither. */
VARVE_API const char *varve_name(const varve_context *context, varve_id id);

/* A metric starts at 0 and keeps its value, through snapshots too, until it is set again. `id` is 0
 * for the subsystem's own. */
VARVE_API void varve_set_metric(varve_context *context, varve_id id, size_t metric, double value);

/* Adds to a counter. Counters start each frame at 0, and must not depend on the thread count. */
VARVE_API void varve_count(varve_context *context, size_t counter, uint64_t amount);

/* A timer adds up the spans of one frame. */
VARVE_API void varve_timer_start(varve_context *context, size_t timer);
VARVE_API void varve_timer_stop(varve_context *context, size_t timer);

/* Raises an event of an entity, or of the subsystem if `id` is 0. If memory has run out the step
 * fails once it returns. After varve_reserve_events, that many a frame allocate nothing. */
VARVE_API void varve_emit(varve_context *context, size_t event, varve_id id, const void *row);
VARVE_API varve_status varve_reserve_events(varve_context *context, size_t event, size_t count);
VARVE_API bool varve_event_wanted(const varve_context *context, size_t event);

/* One frame's events of one type, in the order that they were raised. */
typedef struct varve_events {
    uint32_t size;
    const varve_event_type *type;
    size_t count;
    const varve_id *ids; /* varve_id_of the subsystem's name for its own */
    const void *rows;    /* records of the type's table */
} varve_events;

/* The last frame's events of a name such as "physics.collision". NULL if there is no such type. */
VARVE_API const varve_events *varve_last_events(const varve_context *context, const char *name);

VARVE_API void varve_publish(varve_publisher *publisher, const varve_view *view);

/* ---- State ---------------------------------------------------------------------------------- */

/* The hash covers what `visit` names, the published arrays, the events and the metrics. Values
 * that are all zeros, and fields at their defaults, leave it unchanged. State that is also
 * published need not be hashed twice: skip it when hashing. */
typedef enum varve_visit { VARVE_HASHING, VARVE_SAVING, VARVE_LOADING } varve_visit;
VARVE_API varve_visit varve_visiting(const varve_visitor *visitor);

/* The behaviour version that saved what is being loaded, and otherwise the subsystem's own. One
 * whose state has changed its form since then reads the old form here, and converts it. */
VARVE_API uint32_t varve_visit_behaviour(const varve_visitor *visitor);

/* Whose values follow: an id, or any other number that tells apart values of one name. */
VARVE_API void varve_visit_scope(varve_visitor *visitor, uint64_t scope);

VARVE_API void varve_visit_values(varve_visitor *visitor, const char *name, varve_element element,
                                  void *values, size_t count);
VARVE_API void varve_visit_record(varve_visitor *visitor, const char *name,
                                  const varve_table *table, void *record);

/* Loading resizes these lists, from the subsystem's pool. The first is a VARVE_LIST whose items
 * are `width` elements each, with no padding. The second is one of records: loading zeroes the
 * members that the table does not name. */
VARVE_API void varve_visit_list(varve_visitor *visitor, const char *name, varve_element element,
                                size_t width, void *list);
VARVE_API void varve_visit_records(varve_visitor *visitor, const char *name,
                                   const varve_table *table, void *list);

/* A count that sizes what follows. Loading refuses one above `most`. False once loading has failed,
 * after which every visit leaves its values alone. */
VARVE_API bool varve_visit_count(varve_visitor *visitor, const char *name, size_t *count,
                                 size_t most);

/* Marks a section of the state, so that a restore can pass over it. `key` is any number that no
 * other section has. If loading would leave the section exactly as it is, this returns false: go on
 * after it. Otherwise visit it, and then end it. Sections may nest, and add nothing to a snapshot.
 */
VARVE_API bool varve_visit_begin(varve_visitor *visitor, uint64_t key);
VARVE_API void varve_visit_end(varve_visitor *visitor, uint64_t key);

/* Adds a hash that the subsystem keeps up to date itself. It is not saved: `rebuild` remakes it. */
VARVE_API void varve_visit_hash(varve_visitor *visitor, const char *name, uint64_t hash);

/* Applies the given keys of a `patches` command to an entity's record, which must own its lists.
 * If the result fails the table's check, the record is unchanged and the command is refused. */
VARVE_API varve_status varve_patch(varve_context *context, const varve_table *table, void *record,
                                   const varve_call *call);

/* Whether a command was given the key of a name. */
VARVE_API bool varve_given(const varve_call *call, const varve_table *table, const char *name);

/* ---- Randomness and threads ----------------------------------------------------------------- */

/* A stream for varve_random, which depends on the seed, the subsystem, `id` and `purpose` alone. */
VARVE_API uint64_t varve_stream(const varve_context *context, varve_id id, const char *purpose);

/* Runs task(user, index, worker) for each index below `count`, in no set order. `worker`, below
 * context->workers, picks scratch space and must not affect a result. Waking threads costs
 * microseconds, so small work should be one task. A task must not start another loop. */
typedef void varve_task(void *user, size_t index, uint32_t worker);
VARVE_API void varve_parallel(varve_context *context, size_t count, varve_task *task, void *user);

/* ---- Solids --------------------------------------------------------------------------------- */

/* Add this to a query's mask to leave out the asking subsystem's own solids. Queries allocate
 * nothing in the core. */
enum { VARVE_OTHERS = 256 };

/* The nearest hit of each ray. Ties go to the subsystem whose name comes first. */
VARVE_API void varve_cast(varve_context *context, uint32_t mask, const varve_ray *rays,
                          varve_hit *hits, size_t count);

/* The same within a task of varve_parallel, but that some rays may be left VARVE_UNANSWERED. False
 * if all must be, because one of the solids has no `try_cast`; a count of 0 asks only that. */
VARVE_API bool varve_try_cast(varve_context *context, uint32_t mask, const varve_ray *rays,
                              varve_hit *hits, size_t count);

/* Where each shape, moved along its vector, first meets a solid. */
VARVE_API void varve_sweep(varve_context *context, uint32_t mask, const varve_convex *shapes,
                           const varve_vec3 *alongs, varve_hit *hits, size_t count);

/* Whether each shape is more than `depth` into a part of a solid. */
VARVE_API void varve_overlap(varve_context *context, uint32_t mask, const varve_convex *shapes,
                             double depth, bool *overlaps, size_t count);

/* As the callbacks of varve_solids, over every solid in the order of the subsystems' names. */
VARVE_API bool varve_gather(varve_context *context, uint32_t mask, varve_bounds box,
                            varve_part_sink *sink, void *user);
VARVE_API bool varve_near(varve_context *context, uint32_t mask, varve_bounds box);

/* The height of the terrain's surface, or 0 in a world that has none. */
VARVE_API double varve_ground(varve_context *context, double x, double z);

/* A region in which solids changed. Frozen. */
typedef struct varve_change {
    varve_bounds box;
    uint32_t mask; /* what the solids there do or did */
    bool grew;     /* some of the change added to them */
} varve_change;

/* Whoever changes a solid says so, alike with every kernel, to wake what sleeps there. */
VARVE_API void varve_changed(varve_context *context, varve_change change);

/* The changes since the asking subsystem last finished a step; valid until the next varve_changed.
 */
VARVE_API const varve_change *varve_changes(const varve_context *context, size_t *count);

/* ---- Movers --------------------------------------------------------------------------------- */

/* A body or an actor. Subsystems of a stage before VARVE_MOVE see it as the last frame and this
 * frame's commands left it. */
typedef struct varve_mover {
    uint32_t size;
    varve_id id;
    varve_convex shape;
    varve_vec3 velocity;
    const varve_convex *limbs; /* an actor's, in the world */
    size_t limb_count;
    bool actor;
    bool blocks_light;
    bool teleported; /* in this frame */
    bool silent;     /* that teleport loses its trigger exits */
} varve_mover;

/* Shows the subsystem's movers to the others. The array stays its own, to keep current. */
VARVE_API void varve_set_movers(varve_context *context, const varve_mover *movers, size_t count);

VARVE_API size_t varve_mover_count(const varve_context *context);
VARVE_API const varve_mover *varve_mover_at(const varve_context *context, size_t index);
VARVE_API const varve_mover *varve_mover_find(const varve_context *context, varve_id id);

/* ---- Motion --------------------------------------------------------------------------------- */

typedef struct varve_path_key {
    double at;
    varve_vec3 position;
    varve_vec3 direction; /* zero if the key has none */
} varve_path_key;

/* How a light, a viewer or an emitter moves. Frozen, as is a key. */
typedef struct varve_motion {
    varve_vec3 position;
    VARVE_LIST(varve_path_key) path;
    varve_id follow;
    bool on_ground;
} varve_motion;

VARVE_API const varve_table varve_path_key_table;
VARVE_API const varve_table varve_planar_key_table;

#define VARVE_MOVER_KINDS "physics.body physics.actor proxies.mover"
#define VARVE_ON_GROUND .help = "Whether y is measured from the terrain's surface"

/* The rows for a varve_motion called `member`; with `flat`, positions are [x, y]. The table's check
 * must call varve_motion_check. */
/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): a member's name cannot be parenthesised */
#define VARVE_MOTION_FIELDS(record, member, flat)                                                  \
    {VARVE_FIELD_AS("position", record, member.position),                                          \
     .help = "Where it is, or its offset from what it follows", VARVE_POSITION, .planar = (flat)}, \
    {VARVE_LIST_FIELD_AS("path", record, member.path),                                             \
     .help = "Keys to move between in straight lines, in place of position",                       \
     .max_count = 1000000, .table = (flat) ? &varve_planar_key_table : &varve_path_key_table},     \
    {VARVE_FIELD_AS("follow", record, member.follow),                                              \
     .help = "A body, an actor or a proxy to move with; null for none",                            \
     .refers = VARVE_MOVER_KINDS},                                                                 \
    {VARVE_FIELD_AS("on_ground", record, member.on_ground), VARVE_ON_GROUND}
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

VARVE_API bool varve_motion_check(const varve_motion *motion, varve_complaint *complaint);

/* Where it is in this frame. `direction`, which may be NULL, is set only by a path that has
 * directions. False, with nothing set, while what it follows is not there: it should stay put.
 * A path is expected to change only by commands and loads. */
VARVE_API bool varve_locate(varve_context *context, const varve_motion *motion,
                            varve_vec3 *position, varve_vec3 *direction);

#endif
