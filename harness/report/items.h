/* An item is one array of one state, in the form that the page draws. A mark is an item that holds
 * only what another run's array lacks. */
#ifndef HARNESS_REPORT_ITEMS_H
#define HARNESS_REPORT_ITEMS_H

#include "report/page.h"
#include "scene/geometry.h"
#include "trace/reader.h"

/* As the page reads it: 17 doubles. */
typedef struct item_shape {
    varve_vec3 centre;
    varve_axes axes;
    varve_vec3 half;
    double radius, colour;
} item_shape;

typedef struct item {
    varve_bounds box;
    VARVE_LIST(item_shape) shapes; /* if that is its role */
    size_t weight;                 /* about how many faces it takes to draw; 0 if it is empty */
    size_t step;     /* it keeps one row in this many, or merges as many cells a side */
    size_t read;     /* numbers that were read to make it */
    bool is_scenery; /* a part of what belongs to no entity, such as a chunk of terrain */
} item;

typedef struct item_source {
    const trace_state *state;
    const varve_view *view; /* NULL for an array that the other run lacks */
} item_source;

/* The entities' names, by their ids. */
typedef struct item_names {
    page_index index;
    VARVE_LIST(const char *) texts;
} item_names;

typedef struct item_job {
    page_pack *pack;
    varve_memory *scratch;
    const item_names *names;
    item_source own;
    const item_source *other; /* NULL unless it is a mark */
    item *made;
    varve_value *out; /* an Item */
} item_job;

varve_status item_pack_voxels(const item_job *job, varve_error *error);
varve_status item_pack_shapes(const item_job *job, varve_error *error);
varve_status item_pack_pieces(const item_job *job, varve_error *error);

varve_bounds item_shape_box(const item_shape *shape);

#endif
