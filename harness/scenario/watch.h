/* Finds the tests and the script entries that a frame concerns, so that the others cost nothing. */
#ifndef HARNESS_WATCH_H
#define HARNESS_WATCH_H

#include <varve/scenario.h>

/* A waiting entry, to be looked at again once a source has reached `level`. */
typedef struct watch_threshold {
    double level;
    size_t entry;
} watch_threshold;

typedef VARVE_LIST(watch_threshold) watch_heap;

/* What tests read: a metric, or the count of an event for an id, or for all if that is 0. */
typedef struct watch_source {
    bool is_event;
    size_t index;
    varve_id id;
    int64_t total, in_frame;    /* counts, from any starting point */
    watch_heap rising, falling; /* the latter by the negated value */
    bool polled;
    VARVE_LIST(size_t) upon; /* the entries that each event sets off */
} watch_source;

/* A frame at which a test's range starts, or at which an expectation's ends. */
typedef struct watch_moment {
    int32_t frame;
    enum { WATCH_CONDITION_OPENS, WATCH_EXPECTATION_OPENS, WATCH_EXPECTATION_ENDS } what;
    size_t owner; /* the entry or the expectation */
    struct run_test *test;
} watch_moment;

typedef struct watch {
    VARVE_LIST(watch_source) sources; /* in order */
    VARVE_LIST(watch_moment) moments; /* in order */
    size_t next_moment;
    VARVE_LIST(size_t) polled;  /* the metrics for which an entry waits */
    VARVE_LIST(size_t) counted; /* the event sources of this frame's events */
    VARVE_LIST(size_t) woken;   /* the entries whose conditions may now hold */
    VARVE_LIST(size_t) active;  /* the expectations that are tested in each frame */
    uint64_t work;
} watch;

/* Call it once the script and the expectations have been read. */
varve_status watch_create(varve_run *run, varve_error *error);

/* After a frame: judges expectations, and schedules the entries that it has set off. */
varve_status watch_frame(varve_run *run, varve_error *error);

/* A snapshot holds each test's `count`: these bring it up to date, and go on from it. */
void watch_store_counts(varve_run *run);
void watch_resume(varve_run *run);

#endif
