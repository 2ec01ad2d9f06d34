/* Golden files: what a scenario did, frame by frame, as small text. docs/ci.md has the format. */
#ifndef HARNESS_GOLDEN_H
#define HARNESS_GOLDEN_H

#include <varve/memory.h>

#include <stdio.h>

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

typedef struct golden {
    int32_t frames;
    uint64_t scenario; /* its fingerprint */
    uint64_t hash;     /* the world's, in the last frame */
    VARVE_LIST(golden_track) tracks;
    VARVE_LIST(golden_total) totals;
} golden;

/* Notes a frame's digest, unless it is the last one again. False if memory has run out. */
bool golden_mark_frame(varve_memory *memory, golden_track *track, int32_t frame, uint32_t digest);

void golden_write(FILE *stream, const golden *record);

/* What `record` points to is from `memory`. An error gives the line; the caller adds the file. */
varve_status golden_parse(varve_memory *memory, const uint8_t *bytes, size_t size, golden *record,
                          varve_error *error);

#endif
