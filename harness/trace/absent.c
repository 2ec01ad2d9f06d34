/* In place of this folder in a build without HDF5. No trace opens, so the rest has nothing to act
 * on. */
#include "trace/reader.h"
#include "trace/writer.h"

static varve_status refuse(varve_error *error) {
    return varve_error_set(error, VARVE_BAD_INPUT,
                           "this varve was built without HDF5, which traces need");
}

varve_status trace_reader_open(const char *path, trace_reader **reader, varve_error *error) {
    (void)path;
    *reader = NULL;
    return refuse(error);
}

void trace_reader_close(trace_reader *reader) {
    (void)reader;
}

const trace_summary *trace_reader_summary(const trace_reader *reader) {
    (void)reader;
    return NULL;
}

varve_status trace_reader_asset(trace_reader *reader, size_t index, varve_memory *memory,
                                void **bytes, size_t *size, varve_error *error) {
    (void)reader, (void)index, (void)memory, (void)bytes, (void)size;
    return refuse(error);
}

varve_status trace_reader_world_file(trace_reader *reader, FILE *stream, varve_error *error) {
    (void)reader, (void)stream;
    return refuse(error);
}

varve_status trace_reader_hashes(trace_reader *reader, const char *name, size_t first, size_t count,
                                 uint64_t *hashes, varve_error *error) {
    (void)reader, (void)name, (void)first, (void)count, (void)hashes;
    return refuse(error);
}

varve_status trace_reader_metric(trace_reader *reader, const char *name, size_t first, size_t count,
                                 double *values, varve_error *error) {
    (void)reader, (void)name, (void)first, (void)count, (void)values;
    return refuse(error);
}

varve_status trace_reader_series(trace_reader *reader, const trace_metric *metric, size_t first,
                                 size_t count, double *values, varve_error *error) {
    (void)reader, (void)metric, (void)first, (void)count, (void)values;
    return refuse(error);
}

varve_status trace_reader_rows(trace_reader *reader, const trace_table *table, size_t first,
                               size_t count, varve_memory *memory, trace_cell **cells,
                               varve_error *error) {
    (void)reader, (void)table, (void)first, (void)count, (void)memory, (void)cells;
    return refuse(error);
}

varve_status trace_reader_each_row(trace_reader *reader, const trace_table *table,
                                   trace_row_sink *sink, void *user, varve_error *error) {
    (void)reader, (void)table, (void)sink, (void)user;
    return refuse(error);
}

varve_status trace_state_open(trace_reader *reader, int32_t frame, trace_state **state,
                              varve_error *error) {
    (void)reader, (void)frame, (void)state;
    return refuse(error);
}

void trace_state_close(trace_state *state) {
    (void)state;
}

varve_status trace_reader_fields(trace_reader *reader, int32_t frame, varve_memory *memory,
                                 trace_fields *fields, varve_error *error) {
    (void)reader, (void)frame, (void)memory, (void)fields;
    return refuse(error);
}

varve_status trace_view_read(const varve_view *view, const size_t low[], const size_t high[],
                             void *out, varve_error *error) {
    (void)view, (void)low, (void)high, (void)out;
    return refuse(error);
}

uint64_t trace_view_stored_size(const varve_view *view) {
    (void)view;
    return 0;
}

varve_status trace_writer_open(const char *path, varve_run *run, const varve_options *options,
                               trace_writer **writer, varve_error *error) {
    (void)path, (void)run, (void)options;
    *writer = NULL;
    return refuse(error);
}

void trace_writer_count_work(trace_writer *writer) {
    (void)writer;
}

void trace_writer_note_failure(trace_writer *writer, int32_t frame, const char *text) {
    (void)writer, (void)frame, (void)text;
}

varve_status trace_writer_frame(trace_writer *writer, bool force_state, varve_error *error) {
    (void)writer, (void)force_state;
    return refuse(error);
}

varve_status trace_writer_close(trace_writer *writer, varve_error *error) {
    (void)writer, (void)error;
    return VARVE_OK;
}

void trace_writer_abandon(trace_writer *writer) {
    (void)writer;
}
