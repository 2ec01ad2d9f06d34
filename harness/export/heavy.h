/* The HDF5 file that holds an XDMF export's numbers. */
#ifndef HARNESS_EXPORT_HEAVY_H
#define HARNESS_EXPORT_HEAVY_H

#include "scene/geometry.h"
#include "trace/arrays.h"
#include "trace/reader.h"

typedef struct export_heavy {
    trace_file file;
    trace_arrays arrays;
} export_heavy;

/* A dataset is named for a key that stands for its content, so frames share what is unchanged. */
enum { EXPORT_HEAVY_NAME_SIZE = 20 };
const char *export_heavy_name(uint64_t key, char name[EXPORT_HEAVY_NAME_SIZE]);

/* The length of a dataset's first axis; negative if it has not been written. */
int64_t export_heavy_rows(export_heavy *heavy, uint64_t key);

/* Each of these does nothing if its dataset is there. Failures stick to the file. */
void export_heavy_grid(export_heavy *heavy, uint64_t key, const varve_view *view);

/* The corners of a grid's cells in the world, x fastest. */
void export_heavy_lattice(export_heavy *heavy, uint64_t key, const varve_view *view);

/* 0, 1, 2... in rows of `width`: the topology of pieces that share no corners. */
void export_heavy_sequence(export_heavy *heavy, uint64_t key, size_t rows, size_t width);

/* The corners of the pieces of an array's parts, in XDMF's order. */
void export_heavy_corners(export_heavy *heavy, uint64_t key, const trace_state *state,
                          const varve_view *parts, size_t count);

/* For each such piece, its row of the array `name` of the same owner, padded to `width`. */
void export_heavy_values(export_heavy *heavy, uint64_t key, const trace_state *state,
                         const varve_view *parts, size_t count, const char *name, size_t width);

#endif
