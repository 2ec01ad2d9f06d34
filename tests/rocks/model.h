/* Generated meshes for the tests of rocks, and an audit of what they are cut into that shares no
 * code with the cutting. */
#ifndef TESTS_ROCKS_MODEL_H
#define TESTS_ROCKS_MODEL_H

#include "support.h"

typedef struct facet {
    varve_vec3 p[3];
} facet;

enum { MODEL_MOST = 8192 };

/* Triangles that share no vertices, as in an STL file. */
typedef struct model {
    facet facets[MODEL_MOST];
    size_t count;
} model;

/* The one model that there is, emptied. */
model *model_new(void);

void model_quad(model *m, varve_vec3 a, varve_vec3 b, varve_vec3 c, varve_vec3 d);

/* `sides` has bit 2 * axis for the low face and the next for the high one. */
enum { ALL_SIDES = 63, BASE = 4 };
void model_box(model *m, varve_vec3 low, varve_vec3 high, unsigned sides);

/* About the y axis, with `around` by `across` quads. */
void model_torus(model *m, double major, double minor, int around, int across);

/* These change the triangles from `first` on. */
void model_move(model *m, size_t first, varve_vec3 degrees, varve_vec3 shift);
void model_reverse(model *m, size_t first);

/* By solid angles, so an open mesh gives fractions. */
double winding_at(const facet *facets, size_t count, varve_vec3 point);

/* Frame 0 of a formation "rock" of the model, whose other keys printf makes as for test_run. It may
 * spawn a "slab" and a "cube". Warnings go to model_warnings. */
varve_status model_try(const model *m, uint64_t seed, varve_run **run, const char *format, ...)
    VARVE_PRINTF(4, 5);
extern char model_warnings[1024];

/* A packed copy of one of the rock's arrays, to free. */
void *read_array(const varve_run *run, const char *name, size_t *rows);

/* Fails unless the shards and the pieces are closed, sound and add up, and the spawns fit. If there
 * is a model, the shards must also fill just the space that it does. */
void audit(const varve_run *run, const model *m);

/* The same for stone that touches itself, where a lump may have an edge of four triangles, or two
 * triangles that cancel. Says whether one does. */
bool audit_blemished(const varve_run *run, const model *m);

#endif
