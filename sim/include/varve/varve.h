/* The world: what a host creates, commands, steps and reads.
 *
 * A world is used from one thread at a time; separate worlds share nothing. Every call that
 * computes sets the floating-point mode that it needs, and restores the caller's. */
#ifndef VARVE_VARVE_H
#define VARVE_VARVE_H

#include <varve/subsystem.h>

typedef struct varve_world varve_world;

/* The subsystems that come with the library, in the order of their names; NULL past the last. */
VARVE_API const varve_subsystem *varve_builtin(size_t index);

/* The keys of a world's description besides `seed` and the subsystems' own. */
VARVE_API const varve_table *varve_world_table(void);

/* One for each processor that the process may use, within its container's quota. OMP_NUM_THREADS
 * replaces that, and OMP_THREAD_LIMIT bounds it. */
VARVE_API uint32_t varve_default_threads(void);

/* How a world is run. None of it but `solids` and `store` changes a result. Zero it, set `size`,
 * and then what you need. What it points to must outlive the world. */
typedef struct varve_options {
    uint32_t size;
    uint32_t threads; /* 0: varve_default_threads() */
    varve_kernel kernel;
    void *user; /* passed to every callback here, and as `self` to `solids` */

    const varve_allocator *allocator;
    const varve_solids *solids; /* the host's own; tell of changes with varve_world_changed */
    const varve_subsystem *const *plugins;
    size_t plugin_count;

    /* In place of the world's own threads: runs job(data, index) for each index below `count`,
     * which is at most `threads`, on any threads and in any order, and returns when all are done.
     */
    void (*parallel_for)(void *user, uint32_t count, void (*job)(void *data, uint32_t index),
                         void *data);
    varve_asset_loader *load_asset;
    void (*warn)(void *user, const char *message);
    void (*progress)(void *user, const char *task, size_t done, size_t total);
    /* Turns the timers on. Gives the time, and the processor time used, in nanoseconds. */
    void (*clock)(void *user, uint64_t *wall, uint64_t *cpu);

    const char *store; /* a world file to start from; made if it is writable and missing */
    bool store_writable;

    void *asset_user;  /* unless it is NULL, passed to `load_asset` in place of `user` */
    void *solids_user; /* the same for `solids` */
} varve_options;

/* The built-in subsystems and then the options' plugins; NULL past the last. */
VARVE_API const varve_subsystem *varve_options_subsystem(const varve_options *options,
                                                         size_t index);

/* Checks plugins as a world does, and replaces each that was built against earlier headers with a
 * copy in today's layout, from `memory`. Only a host that reads their tables itself needs this. */
VARVE_API varve_status varve_upgrade_plugins(varve_memory *memory, const varve_subsystem **plugins,
                                             size_t count, varve_error *error);

/* ---- Running -------------------------------------------------------------------------------- */

/* Checks a description, which has the keys `seed`, `tick_rate`, `gravity` and one for each
 * subsystem that is to run, as in a scenario. Nothing is built yet. `options` may be NULL. */
VARVE_API varve_status varve_world_create(const varve_value *description,
                                          const varve_options *options, varve_world **world,
                                          varve_error *error);

/* Builds the world and runs the commands queued so far, which gives frame 0. */
VARVE_API varve_status varve_world_start(varve_world *world, varve_error *error);

/* Computes the next frame. Once a start or a step has failed, so does every later one. */
VARVE_API varve_status varve_world_step(varve_world *world, varve_error *error);

/* The same on another thread. Between the two calls the world must be left alone. */
VARVE_API varve_status varve_world_step_begin(varve_world *world, varve_error *error);
VARVE_API varve_status varve_world_step_end(varve_world *world, varve_error *error);

/* Saves what outlives the run, such as the world file. */
VARVE_API varve_status varve_world_finish(varve_world *world, varve_error *error);
VARVE_API void varve_world_destroy(varve_world *world);

/* ---- Commands ------------------------------------------------------------------------------- */

/* Checks a command such as "sediment.freeze" and queues it for the next frame. `args` may be NULL.
 * One that is refused changes nothing. */
VARVE_API varve_status varve_world_command(varve_world *world, const char *name,
                                           const varve_value *args, varve_error *error);

/* Checks a command without queueing it. The id of an entity that it would add becomes known, with
 * its metrics. */
VARVE_API varve_status varve_world_prepare(varve_world *world, const char *name,
                                           const varve_value *args, varve_error *error);

typedef enum varve_skip_reason {
    VARVE_ALREADY_THERE, /* it would add an entity that is there */
    VARVE_NOT_THERE,     /* its entity has been removed, or not been added yet */
    VARVE_TURNED_DOWN,   /* its subsystem refused it, as things stood then */
} varve_skip_reason;

/* A command that was queued, and then skipped when its turn came. */
typedef struct varve_skip {
    uint32_t size;
    varve_skip_reason reason;
    size_t index; /* among the commands that were queued for the frame */
    const char *subsystem, *command;
    varve_id id;         /* its `id`, or 0 */
    const char *message; /* the cause, in words */
} varve_skip;

/* The commands that the last start or step skipped; NULL past the last. Each also gave a warning.
 */
VARVE_API const varve_skip *varve_world_skipped(const varve_world *world, size_t index);

/* NULL if the world has no such command. */
VARVE_API const varve_command_type *varve_world_command_type(const varve_world *world,
                                                             const char *name);

/* Tells the world that the host's solids have changed within a box. */
VARVE_API varve_status varve_world_changed(varve_world *world, varve_change change,
                                           varve_error *error);

/* ---- Reading -------------------------------------------------------------------------------- */

/* The world's settings, frame and stamp, and its `memory`, of which every other pool is a child.
 * Once the world has started, a host may also pass it to varve_name, to the queries on solids and
 * to those on movers. */
VARVE_API varve_context *varve_world_context(varve_world *world);

/* Sets the keys of the description in `value`, with every default filled in. */
VARVE_API void varve_world_describe(const varve_world *world, varve_value *value);

/* Lists of named things, which grow as ids become known. An index stays valid. That of an entity
 * which a restore has undone reads as "" and 0 until it is added again, and is not counted if it
 * is at the end. So does that of one which has been forgotten; and from the first `forget` on, or
 * after a thousand steps, such indices may pass to other ids. The ids of the description and of
 * varve_world_prepare never go. */
typedef enum varve_catalogue {
    VARVE_ALL_SUBSYSTEMS, /* those that run, in the order that they step */
    VARVE_ALL_ENTITIES,   /* value: 1 while it is in the world */
    VARVE_ALL_METRICS,
    VARVE_ALL_EVENTS,     /* value: how many in this frame */
    VARVE_ALL_COUNTERS,   /* value: in this frame */
    VARVE_ALL_TIMERS,     /* "setup", "frame", then subsystems and phases; value: ms this frame */
    VARVE_ALL_CPU_TIMERS, /* the same in processor time */
} varve_catalogue;

VARVE_API size_t varve_world_count(const varve_world *world, varve_catalogue catalogue);
VARVE_API const char *varve_world_name(const varve_world *world, varve_catalogue catalogue,
                                       size_t index);
VARVE_API double varve_world_value(const varve_world *world, varve_catalogue catalogue,
                                   size_t index);

/* The error for an unknown name suggests the nearest known one. */
VARVE_API varve_status varve_world_find(const varve_world *world, varve_catalogue catalogue,
                                        const char *name, size_t *index, varve_error *error);

/* A metric's, a counter's or a timer's description. */
VARVE_API const varve_quantity *varve_world_quantity(const varve_world *world,
                                                     varve_catalogue catalogue, size_t index);
VARVE_API const varve_subsystem *varve_world_subsystem(const varve_world *world, size_t index);
VARVE_API const char *varve_world_entity_kind(const varve_world *world, size_t index);

/* This frame's events of one type. Those that are `on_request` are kept only once asked for. */
VARVE_API const varve_events *varve_world_events(const varve_world *world, size_t index);
VARVE_API void varve_world_request_events(varve_world *world, size_t index);

/* Gives `sink` every view, until it returns false. Returns false if it did. */
typedef bool varve_view_sink(void *user, const varve_view *view);
VARVE_API bool varve_world_views(const varve_world *world, varve_view_sink *sink, void *user);

/* The first view of an array, of an entity or a subsystem. Set view->size first. */
VARVE_API varve_status varve_world_view(const varve_world *world, const char *owner,
                                        const char *array, varve_view *view, varve_error *error);

/* ---- Proof ---------------------------------------------------------------------------------- */

/* The world's hash and, if `subsystems` is not NULL, that of each. Arrays are hashed again only
 * where their stamps say that they changed. */
VARVE_API varve_status varve_world_hash(varve_world *world, uint64_t *hash, uint64_t *subsystems,
                                        varve_error *error);

/* The terms that a subsystem's hash is the sum of, worked out from scratch, to find which differs.
 * `sort` is "state", "array", "event" or "metric". `owner` may be "". */
typedef void varve_term_sink(void *user, size_t subsystem, const char *sort, const char *owner,
                             const char *name, uint64_t hash);
VARVE_API varve_status varve_world_hash_terms(varve_world *world, varve_term_sink *sink, void *user,
                                              varve_error *error);

/* VARVE_BROKEN if an invariant does not hold. */
VARVE_API varve_status varve_world_check(varve_world *world, varve_error *error);

/* Works out all derived data afresh. If the subsystems are right, no hash changes. */
VARVE_API varve_status varve_world_rebuild(varve_world *world, varve_error *error);

/* Saves the frame into one block from `memory`. No commands may be queued. */
VARVE_API varve_status varve_world_snapshot(varve_world *world, varve_memory *memory, void **bytes,
                                            size_t *size, varve_error *error);

/* Takes a started world to a snapshot's frame, and drops its queued commands. A snapshot that is
 * damaged, or of another description or layout, is refused and changes nothing. */
VARVE_API varve_status varve_world_restore(varve_world *world, const void *bytes, size_t size,
                                           varve_error *error);

#endif
