/* What the writer and the reader agree on: names, types and the way that HDF5 is set up. */
#ifndef HARNESS_TRACE_FORMAT_H
#define HARNESS_TRACE_FORMAT_H

#include <varve/view.h>

#include <hdf5.h>

enum { TRACE_FORMAT_VERSION = 1 };

/* Silences HDF5, whose errors are reported by their callers. Call it before anything else of it. */
void trace_format_start(void);

/* A file access list with a small cache of a fixed size, so that memory does not grow. */
hid_t trace_format_access(void);

hid_t trace_format_element(varve_element element);

/* UTF-8 of `width` bytes, or of any length for H5T_VARIABLE. Close it afterwards. */
hid_t trace_format_text(size_t width);

/* NULL past the last role. */
const char *trace_format_role(varve_role role);

/* Where a frame's arrays are, and its visited state. They return `path`. */
enum { TRACE_STATE_PATH_SIZE = 24 };
const char *trace_format_state(int32_t frame, char path[TRACE_STATE_PATH_SIZE]);
const char *trace_format_fields(int32_t frame, char path[TRACE_STATE_PATH_SIZE]);

/* Closes an identifier of any kind, and ignores one that is not valid. */
herr_t trace_format_close(hid_t id);

#endif
