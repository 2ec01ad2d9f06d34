/* The inside of a world, shared by the files of the core. */
#ifndef CORE_WORLD_H
#define CORE_WORLD_H

#include "containers/hash_map.h"
#include "core/record.h"
#include "platform/threads.h"

#include <stdatomic.h>

typedef struct core_instance core_instance;

/* A kind of entity, and where its metrics lie among an entity's. */
typedef struct core_kind {
    const char *name; /* NULL for a subsystem itself */
    core_instance *instance;
    size_t metric_count;
    size_t *slots; /* by the subsystem's metric; CORE_ABSENT for those that it lacks */
    size_t first_vacant, last_vacant; /* a queue of entities, some of which may be in use again */
} core_kind;

/* Every known id. The subsystems come first, as the owners of their own metrics. */
typedef struct core_entity {
    varve_id id;
    const char *name;
    core_kind *kind;
    const void *record; /* in the parameters, if that is where it was declared */
    void *patched;      /* a copy of that, with the patches that have been checked */
    const varve_table *table;
    size_t first_metric;
    size_t mover;    /* where among its owner's movers it was last found; only a hint */
    size_t namesake; /* the next of its id, which is of another kind */
    size_t listed;   /* where among its instance's `remembered`, or CORE_ABSENT */
    size_t next_vacant;
    uint64_t vacated; /* the world's stamp then */
    bool present;
    bool pinned; /* it was described or prepared, and so is never vacant */
    bool forgotten, vacant;
    bool in_vacant_queue;
} core_entity;

typedef struct core_metric {
    const char *name;
    const varve_quantity *quantity;
    size_t owner; /* the entity */
    double value;
} core_metric;

typedef struct core_event_rows {
    varve_events shown;
    VARVE_LIST(varve_id) ids;
    core_list rows; /* counted in records */
} core_event_rows;

typedef struct core_event {
    const char *name;
    core_instance *instance;
    const varve_event_type *type;
    bool wanted;
    core_event_rows now, last;
} core_event;

typedef struct core_counter {
    const char *name;
    const varve_quantity *quantity;
    _Atomic uint64_t value;
} core_counter;

typedef struct core_timer {
    const char *name;
    const varve_quantity *quantity;
    uint64_t wall, cpu; /* less the starting time while it runs */
} core_timer;

enum { CORE_SETUP_TIMER, CORE_FRAME_TIMER };

/* Keys of a path, from `low` up to but excluding `high` of `count`, that have no direction. */
typedef struct core_key_gap {
    size_t low, high, count;
} core_key_gap;

/* A subsystem at work in a world; or, with no descriptor, the host. */
struct core_instance {
    varve_context context; /* first, so that a service can find the rest */
    varve_world *world;
    const varve_subsystem *descriptor;
    varve_id id;
    void *params, *state;
    bool created;
    size_t first_event, first_counter;
    size_t timer; /* its own; those of its phases follow */
    size_t seen_changes;
    uint64_t reset_stamp; /* of the last rebuild */
    /* The entities that are state: those that have been added and not forgotten. */
    VARVE_LIST(size_t) remembered;
    size_t slot_count;
    VARVE_LIST(core_key_gap) gaps;
    hash_map gap_of_path; /* by the address of its keys */
    const varve_mover *movers;
    size_t mover_count;
    size_t mover_search_steps;           /* since the entities' hints were last renewed */
    VARVE_LIST(varve_mover) wide_movers; /* copies, if its own lack members */
};

typedef struct core_command {
    core_instance *instance;
    const varve_command_type *type;
    void *args;
    uint64_t given;
} core_command;

typedef struct core_asset {
    varve_asset asset;
    uint64_t hash;
} core_asset;

typedef struct core_span {
    size_t start, end;
} core_span;

/* A saved state, and where in it each section lies. */
typedef struct core_sections {
    const uint8_t *bytes;
    VARVE_LIST(core_span) spans;
    hash_map span_of_key;
} core_sections;

typedef struct core_settings {
    double tick_rate;
    varve_vec3 gravity;
} core_settings;

struct varve_world {
    core_instance host;
    varve_memory *memory;
    varve_options options;
    core_settings settings;
    uint64_t layout; /* of the description, for snapshots */

    VARVE_LIST(core_instance) instances; /* in the order that they step */
    core_instance **by_name;             /* and the host last */

    VARVE_LIST(core_kind *) kinds;
    VARVE_LIST(core_entity) entities;
    hash_map entity_of_id;
    size_t shown_entities; /* up to the last that is not vacant */
    bool reuses_slots;
    VARVE_LIST(core_metric) metrics;
    VARVE_LIST(core_event) events;
    VARVE_LIST(core_counter) counters;
    VARVE_LIST(core_timer) timers;
    VARVE_LIST(core_asset *) assets;

    VARVE_LIST(core_command) queue;
    VARVE_LIST(varve_skip) skipped;   /* each owns its message */
    VARVE_LIST(varve_change) changes; /* those that some subsystem has yet to see */
    bool started;

    platform_mutex failure_lock;
    varve_error failure; /* sticks, unless the call that it ends changed nothing */

    core_sections sections; /* only during a restore; kept for its memory */
    struct core_hash_cache *hash_cache;
    struct core_background *background;
    struct team *team;
};

#define CORE_EACH_INSTANCE(instance, world)                                                        \
    for (core_instance *instance = (world)->instances.items; /* NOLINT(bugprone-macro-*) */        \
         (size_t)((instance) - (world)->instances.items) < (world)->instances.count; (instance)++)

static inline core_instance *core_instance_of(const varve_context *context) {
    return (core_instance *)context;
}

static inline varve_status core_no_memory(varve_error *error) {
    varve_error_set(error, VARVE_NO_MEMORY, "out of memory");
    return VARVE_NO_MEMORY;
}

/* ---- assets.c -------------------------------------------------------------------------------- */

varve_status core_load_asset(varve_world *world, varve_asset_kind kind, const char *name,
                             const varve_asset **asset, varve_error *error);

/* ---- entities.c ------------------------------------------------------------------------------ */

/* The current entity of an id, and those of other kinds behind it. Neither gives a vacant one. */
core_entity *core_entity_find(const varve_world *world, varve_id id);
core_entity *core_entity_namesake(const varve_world *world, const core_entity *entity);

/* The entity of an id and a kind, even if it is vacant; or NULL. */
core_entity *core_entity_slot(const core_instance *instance, varve_id id, const char *kind);

/* The same, which is made known if it is not. `kind` is NULL for the subsystem's own name. */
core_entity *core_entity_add(core_instance *instance, const char *name, const char *kind);

/* By the quantity's name; NULL if the entity has none such, or is NULL. */
core_metric *core_entity_metric(const varve_world *world, const core_entity *entity,
                                const char *name);

static inline bool core_is_remembered(const core_entity *entity) {
    return entity->listed != CORE_ABSENT;
}

void core_remember(core_entity *entity);

/* Remembers it, and makes it the one that its id stands for. */
void core_make_current(core_entity *entity);

/* Takes it out of the state, with its metrics, and vacates its slot unless that is pinned. */
void core_forget(core_entity *entity);

/* ---- ids.c ----------------------------------------------------------------------------------- */

bool core_is_id(const char *name);

/* Checks an id that is to be declared: its form, and that it is not reserved. */
varve_status core_check_new_id(const varve_world *world, const core_id_use *use,
                               varve_error *error);
varve_status core_refuse_taken_id(const core_id_use *use, const core_entity *holder,
                                  varve_error *error);
varve_status core_check_reference(const varve_world *world, const core_id_use *use,
                                  const char *kinds, varve_error *error);

/* ---- catalogue.c ----------------------------------------------------------------------------- */

/* Lists the instances' events, counters and timers, and their names as entities. */
bool core_fill_catalogues(varve_world *world);

/* "owner.name", from the world's pool. */
const char *core_join_name(varve_world *world, const char *owner, const char *name);

/* ---- report.c -------------------------------------------------------------------------------- */

/* What a callback's status comes to, given what it reported and any allocation that failed. */
varve_status core_outcome(core_instance *instance, varve_status returned);

/* Hands on the world's failure, if it has one. */
varve_status core_failure(const varve_world *world, varve_error *error);

/* Refuses a world that has not started or has failed. */
varve_status core_require_running(const varve_world *world, varve_error *error);

void core_timer_start(varve_world *world, size_t timer);
void core_timer_stop(varve_world *world, size_t timer);

/* ---- events.c -------------------------------------------------------------------------------- */

/* This frame's events become the last frame's. */
void core_turn_events(varve_world *world);

/* Makes `shown` agree with the lists. */
void core_show_events(core_event_rows *rows, const varve_event_type *type);

/* ---- commands.c ------------------------------------------------------------------------------ */

varve_status core_run_commands(varve_world *world);
void core_drop_commands(varve_world *world);
void core_forget_skips(varve_world *world);

/* ---- frame.c --------------------------------------------------------------------------------- */

/* Moves every context to a frame, with a new stamp. */
void core_set_frame(varve_world *world, int32_t frame);
varve_status core_rebuild(varve_world *world);

/* After a load: as core_rebuild, but by `restored` for the subsystems that have it. */
varve_status core_catch_up(varve_world *world);

/* ---- solids.c -------------------------------------------------------------------------------- */

void core_forget_seen_changes(varve_world *world);

/* ---- motion.c -------------------------------------------------------------------------------- */

/* Call it when the subsystem may have been given a new path, which could lie where an old one did.
 */
void core_forget_paths(core_instance *instance);

/* ---- view.c ---------------------------------------------------------------------------------- */

bool core_publish(const core_instance *instance, varve_view_sink *sink, void *user);

/* ---- background.c ---------------------------------------------------------------------------- */

void core_stop_background(varve_world *world);

#endif
