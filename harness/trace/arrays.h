/* Stores one view as a dataset, unless it is what was stored the last time. */
#ifndef HARNESS_TRACE_ARRAYS_H
#define HARNESS_TRACE_ARRAYS_H

#include "trace/file.h"

typedef struct trace_chunk {
    uint64_t hash;
    size_t stored_size; /* 0 for a chunk of zeros, which is not stored */
} trace_chunk;

/* All that is remembered of a stored view. */
typedef struct trace_copy {
    uint32_t rank;
    size_t shape[VARVE_MAX_RANK];
    double placement[9]; /* origin, spacing and rotation */
    trace_chunk *chunks;
} trace_copy;

typedef struct trace_arrays {
    trace_file *file;
    struct libdeflate_compressor *compressor;
    uint8_t *packed, *padded, *deflated; /* one chunk, on its way to the file */
    size_t deflated_capacity;
    uint64_t bytes_deflated; /* so far, before compression */
} trace_arrays;

/* Where a view goes, and where it went at the last recorded frame. */
typedef struct trace_target {
    const char *path;
    hid_t group, last_group;
    const trace_copy *last; /* NULL if it was not there */
    uint64_t last_stamp;
    varve_memory *memory; /* for the new copy */
    /* Optional. Called before the dataset is made, to make the groups on its path. */
    void (*prepare)(void *user);
    void *user;
} trace_target;

void trace_arrays_open(trace_arrays *arrays, trace_file *file);
void trace_arrays_release(trace_arrays *arrays);

/* Fills `copy`. False if the view is unchanged, and so nothing was written. */
bool trace_arrays_store(trace_arrays *arrays, const varve_view *view, const trace_target *target,
                        trace_copy *copy);

/* The attributes that all the parts of an array share. */
void trace_arrays_describe(trace_file *file, hid_t object, const varve_view *view);

#endif
