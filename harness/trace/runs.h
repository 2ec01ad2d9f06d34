/* A shortcut for chunks that are almost all long runs of one byte, as voxels mostly are. A general
 * compressor hashes every byte of a run; this steps over it. */
#ifndef HARNESS_TRACE_RUNS_H
#define HARNESS_TRACE_RUNS_H

#include <varve/base.h>

/* Writes a zlib stream and returns its size, or 0 if it would not fit in `room`. */
size_t trace_deflate_runs(const uint8_t *bytes, size_t size, uint8_t *out, size_t room);

#endif
