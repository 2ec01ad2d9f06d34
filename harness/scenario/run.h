/* The inside of a run, shared by the script, the expectations and the checkpoints. */
#ifndef HARNESS_RUN_H
#define HARNESS_RUN_H

#include "scenario/answers.h"
#include "scenario/keys.h"
#include "scenario/scenario.h"
#include "scenario/watch.h"

/* A test with its names looked up and its frames worked out. */
typedef struct run_test {
    keys_test keys;
    size_t index; /* of the metric or the event */
    varve_id id;
    int32_t first, last;
    watch_source *source;
    int64_t base;   /* the source's count before the first frame */
    uint64_t count; /* of its events so far; only on the way to or from a snapshot */
} run_test;

typedef struct run_expect {
    run_test test;
    bool each_frame;
    varve_expectation shown;
} run_expect;

typedef struct run_entry {
    keys_entry keys;
    varve_value *args;
    VARVE_LIST(run_test) when;
    size_t open_tests; /* those of `when` whose first frame has come */
    bool fired;        /* its `when` has held */
    size_t event;      /* of its `upon` */
    varve_id event_id;
    int32_t delay;            /* in frames */
    uint32_t position_length; /* of the position that it takes from an event; 0 if it does not */
} run_entry;

/* A time that an entry is to run. Checkpoints hold these as they are, so there is no padding. */
typedef struct run_due {
    int64_t frame;
    uint64_t entry;
    uint64_t serial; /* orders those of one entry and frame */
    uint64_t placed; /* whether it has a position */
    varve_vec3 position;
} run_due;

struct varve_run {
    varve_memory *memory;
    varve_scenario *scenario;
    varve_options options;
    varve_value *working; /* a copy of the document, which reading takes apart */
    varve_value *resolved;
    varve_world *world;
    keys_header header;
    int32_t written_frames; /* as the scenario has them */
    int32_t frames, frame;
    size_t skipped; /* entries that lie past the end */

    VARVE_LIST(run_entry) script;
    VARVE_LIST(size_t) triggered; /* the entries with `when` or `upon` */
    VARVE_LIST(run_due) agenda;   /* a binary heap, soonest first */
    uint64_t serial;
    size_t last_set_off, most_waiting, surges; /* to tell a chain reaction, and whom to blame */
    varve_value *commands;                     /* this frame's */
    VARVE_LIST(const varve_value *) ran;

    VARVE_LIST(run_expect) expect;
    watch watch;
    answers *host_answers; /* NULL without `host_solids` */
    uint64_t script_hash;  /* for snapshots; 0 until the first */
    uint64_t *event_totals;
};

/* ---- create.c -------------------------------------------------------------------------------- */

/* Reads the keys of `value` that a table has into a record, and takes them out of `value`. */
varve_status run_take_keys(varve_run *run, const varve_table *table, varve_value *value,
                           void *record, varve_error *error);

/* Refuses a key that neither the tables nor the list of names has. */
varve_status run_check_keys(const varve_value *value, const varve_table *const tables[2],
                            const char *const *names, size_t name_count, varve_error *error);

/* Looks up the name at `key` of `value`, and blames that key if it is unknown. */
varve_status run_find(const varve_run *run, varve_catalogue catalogue, const varve_value *value,
                      const char *key, size_t *index, varve_error *error);

int32_t run_frame_at(const varve_run *run, double seconds);

/* ---- expect.c -------------------------------------------------------------------------------- */

varve_status run_read_test(varve_run *run, const varve_value *value, run_test *test,
                           varve_error *error);

/* The id at the key "id" of `value`, which must be an entity's or a subsystem's; 0 if none. */
varve_status run_read_id(const varve_run *run, const varve_value *value, varve_id *id,
                         varve_error *error);

/* The values for which a test holds, inclusive. */
void run_test_bounds(const keys_test *test, double *least, double *most);
bool run_test_holds(const keys_test *test, double value);

varve_status run_read_expect(varve_run *run, const varve_value *list, varve_error *error);

/* ---- script.c -------------------------------------------------------------------------------- */

varve_status run_read_script(varve_run *run, varve_value *list, varve_error *error);

/* ---- agenda.c -------------------------------------------------------------------------------- */

bool run_schedule(varve_run *run, run_due due);
varve_status run_queue_commands(varve_run *run, int32_t frame, varve_error *error);

/* Schedules an entry that this frame has set off, by one of `events` or, if that is NULL, by its
 * conditions. False if memory has run out. */
bool run_set_off(varve_run *run, size_t entry, const varve_events *events, size_t row);

/* Refuses a script that has set off more commands than can be run. */
varve_status run_check_agenda(varve_run *run, varve_error *error);

/* ---- recording.c ----------------------------------------------------------------------------- */

varve_status run_read_record(varve_run *run, varve_error *error);

#endif
