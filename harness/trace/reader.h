/* Reads traces, whole or partial. Nothing past a trace's last whole frame is ever shown. A missing,
 * foreign, truncated or damaged file is VARVE_BAD_INPUT, with the file named in the error. */
#ifndef HARNESS_TRACE_READER_H
#define HARNESS_TRACE_READER_H

#include "scene/views.h"

#include "trace/fields.h"

#include <varve/memory.h>
#include <varve/view.h>

#include <stdio.h>

typedef struct trace_reader trace_reader;

typedef struct trace_subsystem {
    const char *name;
    uint32_t behaviour;
} trace_subsystem;

typedef struct trace_metric {
    const char *name, *unit, *help;
    bool cache;   /* it describes a cache, and is no part of any hash */
    bool counter; /* it is a work counter, and no metric */
} trace_metric;

typedef VARVE_LIST(trace_metric) trace_metrics;

typedef struct trace_column {
    const char *name, *unit;
    bool text; /* if not, numbers */
} trace_column;

/* The events of one type, the commands, or the verdicts. Rows are in the order that they happened.
 * Column 0 is `frame`. An event's column 1 is `id`; the others' columns are in the enums below. */
typedef struct trace_table {
    const char *name, *help;
    const trace_column *columns;
    size_t column_count;
    size_t rows;
} trace_table;

/* `arguments` is a JSON object, with the defaults filled in. */
enum { TRACE_COMMAND_FRAME, TRACE_COMMAND_NAME, TRACE_COMMAND_ID, TRACE_COMMAND_ARGUMENTS };

/* The verdicts are in no order of frames. A failure that is not an expectation's has no subject. */
enum {
    TRACE_VERDICT_FRAME,
    TRACE_VERDICT_SUBJECT,
    TRACE_VERDICT_TEST,
    TRACE_VERDICT_VERDICT,
    TRACE_VERDICT_FOUND,
    TRACE_VERDICT_MIN,
    TRACE_VERDICT_MAX,
    TRACE_VERDICT_LINE,
    TRACE_VERDICT_COLUMNS
};

/* What a trace holds. It lasts as long as the reader. */
typedef struct trace_summary {
    const char *path;
    uint64_t file_size;
    int32_t format_version;
    const char *name;
    uint64_t seed;
    double tick_rate;
    int32_t frames; /* the last whole frame; -1 if the run ended before frame 0 */
    bool complete;
    const char *scenario; /* JSON, with defaults and overrides resolved */
    bool has_world_file;

    VARVE_LIST(const char *) plugins;
    VARVE_LIST(const char *) assets;        /* as the scenario names them */
    VARVE_LIST(trace_subsystem) subsystems; /* in the order that they step */
    trace_metrics metrics, counters;        /* by name */
    VARVE_LIST(trace_table) events;         /* by name */
    trace_table commands;
    trace_table verdicts;       /* it has no columns if the run was killed, or was of release 1 */
    VARVE_LIST(int32_t) states; /* the frames whose arrays are recorded, ascending */
} trace_summary;

varve_status trace_reader_open(const char *path, trace_reader **reader, varve_error *error);
void trace_reader_close(trace_reader *reader); /* takes NULL */

const trace_summary *trace_reader_summary(const trace_reader *reader);

/* The bytes of summary->assets.items[index], in one block from `memory`. */
varve_status trace_reader_asset(trace_reader *reader, size_t index, varve_memory *memory,
                                void **bytes, size_t *size, varve_error *error);

/* Writes out the world file that the run started from. Check `stream` for errors afterwards. */
varve_status trace_reader_world_file(trace_reader *reader, FILE *stream, varve_error *error);

/* The values of `count` frames from `first`. `name` is "world" or a subsystem's. */
varve_status trace_reader_hashes(trace_reader *reader, const char *name, size_t first, size_t count,
                                 uint64_t *hashes, varve_error *error);
varve_status trace_reader_metric(trace_reader *reader, const char *name, size_t first, size_t count,
                                 double *values, varve_error *error);

/* The same for one of the summary's metrics or counters. */
varve_status trace_reader_series(trace_reader *reader, const trace_metric *metric, size_t first,
                                 size_t count, double *values, varve_error *error);

typedef struct trace_cell {
    double number;
    const char *text; /* NULL in a column of numbers */
} trace_cell;

/* Reads `count` rows from `first` of one of the summary's tables. Row r's column c is at
 * (*cells)[r * column_count + c]. The cells and their texts are one block from `memory`. */
varve_status trace_reader_rows(trace_reader *reader, const trace_table *table, size_t first,
                               size_t count, varve_memory *memory, trace_cell **cells,
                               varve_error *error);

/* Gives `sink` every row in turn, in bounded memory, until it returns false. */
typedef bool trace_row_sink(void *user, const trace_cell *row);
varve_status trace_reader_each_row(trace_reader *reader, const trace_table *table,
                                   trace_row_sink *sink, void *user, varve_error *error);

/* ---- Recorded states ------------------------------------------------------------------------ */

/* One frame's arrays, as the views that the world gave, with their descriptors, in the order of
 * owner, array and part. No numbers are loaded: varve_view_read fetches any region. Two views of
 * one reader that have the same `source_key` are the same stored copy. */
typedef scene_views trace_state;

/* `frame` is one of summary->states. Close every state before its reader. */
varve_status trace_state_open(trace_reader *reader, int32_t frame, trace_state **state,
                              varve_error *error);
void trace_state_close(trace_state *state); /* takes NULL */

/* The visited state of such a frame. It is empty in a trace that has none. */
varve_status trace_reader_fields(trace_reader *reader, int32_t frame, varve_memory *memory,
                                 trace_fields *fields, varve_error *error);

/* varve_view_read for a state's view, with an error that names the file and the array. */
varve_status trace_view_read(const varve_view *view, const size_t low[], const size_t high[],
                             void *out, varve_error *error);

/* The bytes that a state's view takes in the file. */
uint64_t trace_view_stored_size(const varve_view *view);

#endif
