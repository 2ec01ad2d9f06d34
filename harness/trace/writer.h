/* Records a run to an HDF5 trace. Use traces from one thread at a time, as HDF5 requires. */
#ifndef HARNESS_TRACE_WRITER_H
#define HARNESS_TRACE_WRITER_H

#include <varve/scenario.h>

#define TRACE_PARTIAL_SUFFIX ".partial"

typedef struct trace_writer trace_writer;

/* Call it before frame 0. `options`, which may be NULL, gives the plugins' names and the world file
 * that the run starts from. The folder must exist. Frames go to PATH.partial, and a file at `path`
 * is left alone until a clean end. */
varve_status trace_writer_open(const char *path, varve_run *run, const varve_options *options,
                               trace_writer **writer, varve_error *error);

/* Records the work counters too. Call it before frame 0. */
void trace_writer_count_work(trace_writer *writer);

/* Adds to the verdicts a failure that is not an expectation's, such as a golden's. Takes NULL. */
void trace_writer_note_failure(trace_writer *writer, int32_t frame, const char *text);

/* Call it after each varve_run_step. `force_state` records the arrays even if `record` would not.
 * After a failure, abandon the writer. */
varve_status trace_writer_frame(trace_writer *writer, bool force_state, varve_error *error);

/* A clean end, early or not: records the last frame's state and the verdicts, and moves the
 * trace into place. The world must still be at the last frame given. Frees the writer, even on
 * failure. Takes NULL. */
varve_status trace_writer_close(trace_writer *writer, varve_error *error);

/* Frees the writer, and leaves in PATH.partial the frames that are whole. Takes NULL. */
void trace_writer_abandon(trace_writer *writer);

#endif
