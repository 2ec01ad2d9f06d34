/* The HDF5 file of a trace being written. A failure sticks, and HDF5 refuses the identifier of a
 * call that failed, so a run of calls needs one check, at its end. */
#ifndef HARNESS_TRACE_FILE_H
#define HARNESS_TRACE_FILE_H

#include "trace/disk.h"
#include "trace/format.h"

typedef struct trace_file {
    varve_memory *memory;
    trace_disk disk;
    const char *path, *partial;
    const char *on_disk; /* the name that the file has now; NULL before it is made */
    hid_t id;
    hid_t text;   /* the type of texts of any length */
    hid_t groups; /* creation lists */
    hid_t compact;
    varve_error error;
} trace_file;

/* Whether it succeeds or not, trace_file_release must follow. */
void trace_file_open(trace_file *file, varve_memory *memory, const char *path);

/* Makes all that was written so far safe from a kill, as PATH.partial. */
void trace_file_commit(trace_file *file);

/* Commits, closes the file and moves it to `path`. */
void trace_file_finish(trace_file *file);

/* Drops what was not committed. */
void trace_file_release(trace_file *file, bool keep_partial);

/* Notes the failure of an HDF5 call, and returns its result. */
hid_t trace_file_check(trace_file *file, hid_t result);
void trace_file_fail(trace_file *file, varve_status status, const char *format, ...)
    VARVE_PRINTF(3, 4);
bool trace_file_ok(trace_file *file);
varve_status trace_file_status(trace_file *file, varve_error *error);

void trace_file_close(trace_file *file, hid_t id);

hid_t trace_file_group(trace_file *file, hid_t parent, const char *name);

/* A dataset creation list: of deflated chunks if `deflate`, or of plain ones. */
hid_t trace_file_chunked(trace_file *file, int rank, const hsize_t chunk[], bool deflate);

/* Closes `space`, and gives the dataset its `unit` and `description`. */
hid_t trace_file_dataset(trace_file *file, hid_t parent, const char *name, hid_t type, hid_t space,
                         hid_t creation, const char *unit, const char *description);

/* An empty dataset of one dimension that can grow. `fill`, unless NULL, stands for missing rows. */
hid_t trace_file_column(trace_file *file, const char *path, hid_t type, size_t chunk, bool deflate,
                        const void *fill, const char *unit, const char *description);

/* Writes rows of such a dataset, which then ends with them. */
void trace_file_append(trace_file *file, const char *path, hid_t type, size_t first, size_t count,
                       const void *rows);

/* Attributes. TRACE_SCALAR as the count makes one value that is not in a list. */
#define TRACE_SCALAR SIZE_MAX
void trace_file_attribute(trace_file *file, hid_t object, const char *name, hid_t type,
                          size_t count, const void *values);
void trace_file_text(trace_file *file, hid_t object, const char *name, const char *text);
void trace_file_integer(trace_file *file, hid_t object, const char *name, int32_t number);

/* Changes an attribute of the root that trace_file_integer made. */
void trace_file_update(trace_file *file, const char *name, int32_t number);

#endif
