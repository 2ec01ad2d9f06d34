/* Records a run frame by frame, and decides when to commit. */
#include "trace/writer.h"

#include "no_memory.h"
#include "trace/inputs.h"
#include "trace/series.h"
#include "trace/states.h"
#include "trace/tables.h"
#include "trace/verdicts.h"

struct trace_writer {
    varve_run *run;
    trace_file file;
    trace_series series;
    trace_tables tables;
    trace_states states;
    trace_verdicts verdicts;
    int32_t frame;               /* the last that was recorded */
    int32_t committed_frame;     /* the last that is whole on disk */
    uint64_t committed_deflated; /* the arrays' bytes up to then */
};

/* By the work done and never by the clock, or the file's layout would differ between runs. A kill
 * loses at most an eighth of a long run, and many metrics, which make a commit dear, make it rare.
 */
static bool commit_is_due(const trace_writer *writer) {
    enum { FEWEST_FRAMES = 16, MOST_FRAMES = 1024, MOST_BYTES = 32 << 20, MOST_WAITING = 1 << 18 };
    size_t lines = writer->series.lines.count;
    size_t frames = (size_t)(writer->frame - writer->committed_frame);
    return writer->frame == 0 || frames >= MOST_FRAMES ||
           (frames >= FEWEST_FRAMES && 8 * frames >= (size_t)writer->frame &&
            4 * frames >= lines) ||
           frames * lines * sizeof(double) >= MOST_BYTES ||
           writer->states.arrays.bytes_deflated - writer->committed_deflated >= MOST_BYTES ||
           trace_disk_waiting(&writer->file.disk) >= MOST_WAITING + 4096 * lines;
}

static void flush(trace_writer *writer) {
    trace_series_flush(&writer->series);
    trace_tables_flush(&writer->tables);
    trace_file_update(&writer->file, "frames", writer->frame);
}

static void commit(trace_writer *writer) {
    if (trace_file_ok(&writer->file)) {
        flush(writer);
        trace_file_commit(&writer->file);
        writer->committed_frame = writer->frame;
        writer->committed_deflated = writer->states.arrays.bytes_deflated;
    }
}

static void destroy(trace_writer *writer, bool keep_partial) {
    trace_tables_release(&writer->tables);
    trace_states_release(&writer->states);
    trace_file_release(&writer->file, keep_partial);
    varve_memory_destroy(writer->file.memory);
}

varve_status trace_writer_open(const char *path, varve_run *run, const varve_options *options,
                               trace_writer **writer, varve_error *error) {
    *writer = NULL;
    varve_memory *memory = varve_memory_create(options != NULL ? options->allocator : NULL);
    trace_writer *made = memory != NULL ? varve_alloc(memory, 1, sizeof(*made)) : NULL;
    if (made == NULL) {
        varve_memory_destroy(memory);
        return no_memory(error);
    }
    *made = (trace_writer){.run = run, .frame = -1, .committed_frame = -1};
    trace_file *file = &made->file;
    trace_file_open(file, memory, path);
    if (trace_file_ok(file)) {
        trace_inputs_write(file, run, options);
        trace_series_open(&made->series, file, varve_run_world(run),
                          (size_t)varve_run_frames(run) + 1);
        trace_tables_open(&made->tables, file, run);
        trace_states_open(&made->states, file, run);
        commit(made);
    }
    varve_status status = trace_file_status(file, error);
    if (status != VARVE_OK) {
        destroy(made, false);
        return status;
    }
    *writer = made;
    return VARVE_OK;
}

void trace_writer_count_work(trace_writer *writer) {
    trace_series_add_counters(&writer->series, writer->run);
}

void trace_writer_note_failure(trace_writer *writer, int32_t frame, const char *text) {
    if (writer != NULL) {
        trace_verdicts_fail(&writer->verdicts, &writer->file, frame, text);
    }
}

varve_status trace_writer_frame(trace_writer *writer, bool force_state, varve_error *error) {
    trace_file *file = &writer->file;
    int32_t frame = varve_run_frame(writer->run);
    if (frame != writer->frame + 1) {
        trace_file_fail(file, VARVE_BROKEN, "frame %d cannot be recorded after frame %d", frame,
                        writer->frame);
    }
    VARVE_TRY(trace_file_status(file, error));
    trace_series_frame(&writer->series);
    trace_tables_frame(&writer->tables);
    if (force_state || varve_run_records_frame(writer->run, frame)) {
        trace_states_record(&writer->states);
        trace_states_record_fields(&writer->states, force_state);
    }
    writer->frame = frame;
    if (commit_is_due(writer)) {
        commit(writer);
    }
    return trace_file_status(file, error);
}

varve_status trace_writer_close(trace_writer *writer, varve_error *error) {
    if (writer == NULL) {
        return VARVE_OK;
    }
    trace_file *file = &writer->file;
    if (varve_run_frame(writer->run) == writer->frame) {
        trace_states_record(&writer->states);
        trace_states_record_fields(&writer->states, true);
    }
    trace_verdicts_write(&writer->verdicts, file, writer->run);
    if (trace_file_ok(file)) {
        flush(writer);
        trace_file_update(file, "complete", 1);
        trace_states_release(&writer->states);
        trace_file_finish(file);
    }
    varve_status status = trace_file_status(file, error);
    destroy(writer, true);
    return status;
}

void trace_writer_abandon(trace_writer *writer) {
    if (writer != NULL) {
        trace_verdicts_write(&writer->verdicts, &writer->file, writer->run);
        commit(writer);
        destroy(writer, writer->frame >= 0);
    }
}
