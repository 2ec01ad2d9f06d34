/* Finds where two traces part. Pairs hold the first trace's side and then the second's. */
#ifndef HARNESS_DIFF_H
#define HARNESS_DIFF_H

#include "check/cells.h"
#include "check/fields.h"
#include "trace/reader.h"

enum { DIFF_NEVER = INT32_MAX };

/* The first metric or event row that differs. */
typedef struct diff_entry {
    int32_t frame; /* DIFF_NEVER if there is none */
    const char *name;
    size_t row; /* of an event's table, with the row's id and the column that differs */
    const char *id;
    const char *column; /* NULL if one side has no such row */
    trace_cell values[2];
    bool present[2];
} diff_entry;

/* What it points to is from the pool that it was made with, or of the readers. */
typedef struct trace_diff {
    int32_t frame;    /* the first in which anything differs; DIFF_NEVER if the traces agree */
    bool length_only; /* they agree for as long as both last */
    VARVE_LIST(const char *) subsystems; /* whose hashes differ in that frame */
    cell_difference cell;
    int32_t cell_frame;       /* later than `frame` if no array could be seen to differ by then */
    field_differences fields; /* sought only if no array differs in `frame` */
    int32_t field_frame;
    diff_entry event, metric;
    const trace_cell *commands[2];      /* the last row up to `frame`, or NULL */
    const trace_cell *cell_commands[2]; /* the same up to `cell_frame`, if a cell was found */
    VARVE_LIST(const char *) notes;
} trace_diff;

/* `options` is for simulating again, where a frame's state was not recorded. */
varve_status diff_traces(varve_memory *memory, trace_reader *const traces[2],
                         const varve_options *options, trace_diff *diff, varve_error *error);

/* ---- diff_series.c: what a trace holds for every frame --------------------------------------- */

/* Sets `frame`, `subsystems`, `event` and `metric`, from the frames up to `last`. */
varve_status diff_series(varve_memory *memory, trace_reader *const traces[2], int32_t last,
                         trace_diff *diff, varve_error *error);

/* Sets *row to the last command up to `frame`, or to NULL. */
varve_status diff_last_command(varve_memory *memory, trace_reader *trace, int32_t frame,
                               const trace_cell **row, varve_error *error);

#endif
