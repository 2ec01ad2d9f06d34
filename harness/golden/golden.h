/* Golden files: what a scenario did, frame by frame, as small text. docs/ci.md has the format. */
#ifndef HARNESS_GOLDEN_H
#define HARNESS_GOLDEN_H

#include <varve/golden.h>

enum { GOLDEN_FORMAT = 1, GOLDEN_DIGEST_BITS = 24 };

/* From `frame` until the next mark, a subsystem's hash starts with the bits of `digest`. */
typedef struct golden_mark {
    int32_t frame;
    uint32_t digest;
} golden_mark;

typedef struct golden_track {
    const char *name;
    uint32_t behaviour;
    uint64_t chain; /* of the whole hashes of every frame: digests only find the place */
    VARVE_LIST(golden_mark) marks; /* ascending from frame 0, each unlike the last */
} golden_track;

typedef struct golden_total {
    bool event; /* a count of events, or else a metric's last value */
    const char *name;
    double value;
} golden_total;

struct varve_golden {
    varve_memory *memory;
    int32_t frames;
    uint64_t scenario; /* its fingerprint */
    uint64_t hash;     /* the world's, in the last frame */
    VARVE_LIST(golden_track) tracks;
    VARVE_LIST(golden_total) totals;

    /* While frames are being added. */
    const varve_world *world;
    uint64_t *hashes, *event_counts;
};

/* Notes a frame's digest, unless it is the last one again. False if memory has run out. */
bool golden_mark_frame(varve_memory *memory, golden_track *track, int32_t frame, uint32_t digest);

/* varve_golden_record, which calls `watch` before each frame. */
typedef void golden_watcher(void *user, int32_t frame);
varve_status golden_record(varve_run *run, golden_watcher *watch, void *user, varve_golden **golden,
                           varve_error *error);

#endif
