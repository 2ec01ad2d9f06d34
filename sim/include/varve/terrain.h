/* The terrain, for hosts and plugins: one chunk's views, and layers of generation. */
#ifndef VARVE_TERRAIN_H
#define VARVE_TERRAIN_H

#include <varve/varve.h>

enum { VARVE_CHUNK = 32 };

/* ---- One chunk ------------------------------------------------------------------------------ */

/* A chunk's view of "mesh", "mesh_type" or "chunk", in constant time. Its coordinates are those of
 * the event terrain.shown. A mesh that is not shown is empty; "chunk" has the blocks of any chunk
 * of the face, edited or not. Set view->size first. */
VARVE_API varve_status varve_world_chunk_view(const varve_world *world, const char *array,
                                              varve_ivec3 chunk, varve_view *view,
                                              varve_error *error);

/* For the terrain's `publish`: whether the views of only one chunk are wanted, and of which. */
VARVE_API bool varve_wanted_chunk(const varve_publisher *publisher, varve_ivec3 *chunk);

/* ---- Layers --------------------------------------------------------------------------------- */

typedef struct varve_layer_call {
    uint32_t size;
    void *user;           /* the layer's */
    uint64_t stream;      /* for varve_random: it depends on the seed and the layer's name alone */
    const double *values; /* from the scenario */
    size_t value_count;

    /* All but `reach` have these. The generator's columns there are from `lowest` to `highest`
     * blocks high. */
    varve_ivec3 corner; /* the chunk's lowest block */
    int32_t lowest, highest;

    /* Only `generate` has these: the height of each of the generator's columns, as [z][x]. */
    const int32_t (*heights)[VARVE_CHUNK];
} varve_layer_call;

/* A row of a descriptor's `layers`. The callbacks must be pure functions of the call. They run on
 * any thread, several at once, and for one chunk any number of times. */
typedef struct varve_layer {
    uint32_t size;
    const char *name; /* it has a hyphen, and otherwise letters, digits and _; at most 48 bytes */
    uint32_t version; /* from 1; raise it if any block changes, so that older worlds are refused */
    void *user;

    /* Optional. Narrows a box, which starts as the whole face, to the first and last blocks that
     * the layer may change. False refuses the scenario's values. */
    bool (*reach)(const varve_layer_call *call, varve_ivec3 *first, varve_ivec3 *last);

    /* Optional. A quick test that is false only for a chunk which the layer leaves as it is. */
    bool (*touches)(const varve_layer_call *call);

    /* Changes a chunk's block types, as [z][x][y], from what the generator and earlier layers made.
     * Changes outside the reach are dropped. */
    void (*generate)(const varve_layer_call *call,
                     uint16_t blocks[VARVE_CHUNK][VARVE_CHUNK][VARVE_CHUNK]);
} varve_layer;

#define VARVE_LAYER(key, of_version)                                                               \
    .size = sizeof(varve_layer), .name = (key), .version = (of_version)
#define VARVE_LAYERS(rows) .layers = (rows), .layer_count = VARVE_COUNT(rows)

/* The layer of that name among the world's plugins, or NULL. */
VARVE_API const varve_layer *varve_find_layer(const varve_context *context, const char *name);

#endif
