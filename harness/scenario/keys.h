/* The keys of a scenario that are the harness's own, as tables like any subsystem's. */
#ifndef HARNESS_KEYS_H
#define HARNESS_KEYS_H

#include <varve/table.h>

enum { KEYS_VERSION = 1, KEYS_MOST_FRAMES = 1000000000 };

/* Left-out frames and times are negative, and a left-out bound is this. */
#define KEYS_NO_BOUND 1e308

typedef VARVE_LIST(const char *) keys_names;

typedef struct keys_record {
    int32_t every;
    keys_names only, also;
} keys_record;

/* The top level, less the world's keys, `script` and `expect`. */
typedef struct keys_header {
    const char *schema;
    int32_t version;
    keys_names include; /* only for the manual: a run sees the files already merged */
    const char *name, *description;
    int32_t frames;
    double duration;
    keys_record record;
    bool recorded;
    const char *host_solids;
} keys_header;

/* An entry of `expect`, or a test in `when`. */
typedef struct keys_test {
    const char *metric, *event, *id;
    int32_t frame, from, to;
    bool always;
    double equals, tolerance, min, max;
    const char *description;
} keys_test;

typedef struct keys_upon {
    const char *event, *id;
} keys_upon;

/* A script entry, less `when` and its command's own keys. */
typedef struct keys_entry {
    const char *command;
    int32_t frame;
    double at;
    int32_t every, until;
    keys_upon upon;
    double delay;
    const char *description;
} keys_entry;

/* The keys that no table can describe. */
#define KEYS_SEED_HELP "Any 64-bit value, from which every random number comes"
#define KEYS_SCRIPT_HELP "Commands, and when each runs"
#define KEYS_EXPECT_HELP "Tests that the run must pass"
#define KEYS_WHEN_HELP "Runs it once, in the frame after tests as in expect first all hold"

extern const varve_table keys_header_table, keys_test_table, keys_entry_table;

/* NULL if the table has no such key, or is NULL itself. */
const varve_field *keys_field(const varve_table *table, const char *key);

#endif
