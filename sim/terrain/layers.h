/* The layers that hosts and plugins add to the generator. */
#ifndef TERRAIN_LAYERS_H
#define TERRAIN_LAYERS_H

#include "terrain/generator.h"

#include <varve/terrain.h>

typedef struct terrain_layer {
    const varve_layer *code;
    varve_layer_call call;
    ibox reach;
} terrain_layer;

typedef struct terrain_layers {
    const terrain_generator *generator;
    terrain_layer items[TERRAIN_MAX_LAYERS];
    size_t count;
    ibox reach;    /* around them all */
    uint64_t hash; /* of their names, versions and values; 0 if there are none */
} terrain_layers;

varve_status terrain_layers_init(terrain_layers *layers, varve_context *context,
                                 const terrain_generator *generator);

/* Appends a line for each to the settings of a world. */
void terrain_layers_describe(const terrain_layers *layers, char *text, size_t capacity);

/* These two are for any thread. */
bool terrain_layers_touch(const terrain_layers *layers, varve_ivec3 chunk);

/* A chunk as the generator and then the layers make it. */
void terrain_layers_generate(const terrain_layers *layers, varve_ivec3 chunk, terrain_chunk *out);

#endif
