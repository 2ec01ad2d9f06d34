/* Records a frame's arrays under /state, as links to the last recorded frame's where they can be.
 */
#ifndef HARNESS_TRACE_STATES_H
#define HARNESS_TRACE_STATES_H

#include "trace/arrays.h"

#include <varve/scenario.h>

typedef struct trace_node trace_node;

/* The groups and datasets of one recorded frame. */
typedef struct trace_tree {
    varve_memory *memory;
    hid_t group;
    uint64_t stamp;
    VARVE_LIST(trace_node) nodes; /* a parent comes before its children */
    VARVE_LIST(size_t) slots;     /* a hash table of paths: a node's index and 1, or 0 */
} trace_tree;

typedef struct trace_states {
    trace_file *file;
    varve_run *run;
    trace_arrays arrays;
    trace_tree last;
    int32_t last_frame;   /* -1 until one is recorded */
    bool has_fields;      /* `record.only` leaves them out */
    int32_t fields_frame; /* the last that has them, or -1 */
    size_t fields_size;
    uint64_t fields_hash;
} trace_states;

void trace_states_open(trace_states *states, trace_file *file, varve_run *run);

/* Records the run's current frame, unless that is done. */
void trace_states_record(trace_states *states);

/* Takes one that is all zeros. */
/* Records the visited state of a frame whose arrays have just been. Once it has been large, that is
 * done only for a frame that is `wanted`. */
void trace_states_record_fields(trace_states *states, bool wanted);

void trace_states_release(trace_states *states);

#endif
