/* HDF5 keeps texts of any length in global heaps, its only structure with no checksum to be had.
 * Each object there has four reserved bytes, which HDF5 carries along and never reads: a trace has
 * the object's checksum in them. An object that another program adds has zeros, and is trusted. */
#ifndef HARNESS_TRACE_HEAPS_H
#define HARNESS_TRACE_HEAPS_H

#include <varve/base.h>

/* The size of the heap that these bytes are the start of, or 0. */
uint64_t trace_heap_size(const uint8_t *bytes, size_t size);

void trace_heap_seal(uint8_t *heap, size_t size);

/* HDF5 loops for ever or crashes on a heap whose structure is damaged, so that is checked too. */
bool trace_heap_is_sound(const uint8_t *heap, size_t size);

#endif
