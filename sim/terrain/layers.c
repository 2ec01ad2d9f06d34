/* Finding a scenario's layers, and running them over the generator's chunks. */
#include "terrain/layers.h"

#include "terrain/chunk.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static uint64_t hash_values(const varve_layer_call *call) {
    return call->value_count ? varve_hash(call->values, call->value_count * sizeof(double), 0) : 0;
}

static varve_status add_layer(terrain_layers *layers, varve_context *context,
                              const terrain_layer_def *def) {
    const varve_layer *code = varve_find_layer(context, def->name);
    if (code == NULL) {
        return varve_refuse(context, &def->name, "no plugin that is loaded has a layer \"%s\"",
                            def->name);
    }
    terrain_layer *layer = &layers->items[layers->count++];
    layer->code = code;
    layer->call =
        (varve_layer_call){.size = sizeof(varve_layer_call),
                           .user = code->user,
                           .stream = varve_stream(context, varve_id_of(code->name), "layer"),
                           .values = def->values.items,
                           .value_count = def->values.count};
    ibox face = layers->generator->face;
    varve_ivec3 first = face.low, last = ibox_last(face);
    if (code->reach != NULL && !code->reach(&layer->call, &first, &last)) {
        return varve_refuse(context, &def->values, "the layer \"%s\" does not take these values",
                            def->name);
    }
    layer->reach = ibox_inclusive(ivec3_max(first, face.low), ivec3_min(last, ibox_last(face)));
    if (!ibox_empty(layer->reach)) {
        layers->reach =
            ibox_empty(layers->reach) ? layer->reach : ibox_union(layers->reach, layer->reach);
    }
    uint64_t name = varve_mix(varve_id_of(code->name), code->version);
    layers->hash = varve_mix(varve_mix(layers->hash, name), hash_values(&layer->call));
    return VARVE_OK;
}

varve_status terrain_layers_init(terrain_layers *layers, varve_context *context,
                                 const terrain_generator *generator) {
    layers->generator = generator;
    for (size_t i = 0; i < generator->params->layers.count; i++) {
        VARVE_TRY(add_layer(layers, context, &generator->params->layers.items[i]));
    }
    return VARVE_OK;
}

void terrain_layers_describe(const terrain_layers *layers, char *text, size_t capacity) {
    for (size_t i = 0; i < layers->count; i++) {
        const terrain_layer *layer = &layers->items[i];
        size_t length = strlen(text);
        snprintf(text + length, capacity - length,
                 "layer %s version %" PRIu32 ", seed and values %016" PRIx64 "\n",
                 layer->code->name, layer->code->version,
                 varve_mix(layer->call.stream, hash_values(&layer->call)));
    }
}

/* Whether a layer has a say in a chunk, and the call to ask it with. */
static bool takes_part(const terrain_layer *layer, varve_ivec3 chunk, terrain_span span,
                       varve_layer_call *call) {
    *call = layer->call;
    call->corner = terrain_corner_of(chunk);
    call->lowest = span.low;
    call->highest = span.high;
    return ibox_overlaps(layer->reach, terrain_blocks_of(chunk)) &&
           (layer->code->touches == NULL || layer->code->touches(call));
}

bool terrain_layers_touch(const terrain_layers *layers, varve_ivec3 chunk) {
    if (layers->count == 0 || !ibox_overlaps(layers->reach, terrain_blocks_of(chunk))) {
        return false;
    }
    terrain_span span = terrain_chunk_span(layers->generator, chunk);
    varve_layer_call call;
    for (size_t i = 0; i < layers->count; i++) {
        if (takes_part(&layers->items[i], chunk, span, &call)) {
            return true;
        }
    }
    return false;
}

/* A layer that reaches only a part of a chunk works on a copy. */
static void run_layer(const terrain_layer *layer, const varve_layer_call *call, varve_ivec3 chunk,
                      terrain_chunk *out) {
    if (ibox_covers(layer->reach, terrain_blocks_of(chunk))) {
        layer->code->generate(call, (uint16_t(*)[TERRAIN_SIDE][TERRAIN_SIDE])out->blocks);
        return;
    }
    uint16_t copy[TERRAIN_SIDE][TERRAIN_SIDE][TERRAIN_SIDE];
    layer->code->generate(call, memcpy(copy, out->blocks, sizeof copy));
    ibox part = terrain_part_of(layer->reach, chunk);
    for (int32_t z = part.low.z; z < part.high.z; z++) {
        for (int32_t x = part.low.x; x < part.high.x; x++) {
            memcpy(&out->blocks[terrain_column_of(x, z)][part.low.y], &copy[z][x][part.low.y],
                   (size_t)ibox_size(part).y * sizeof copy[0][0][0]);
        }
    }
}

void terrain_layers_generate(const terrain_layers *layers, varve_ivec3 chunk, terrain_chunk *out) {
    terrain_generate(layers->generator, chunk, out);
    if (!terrain_layers_touch(layers, chunk)) {
        return;
    }
    int32_t heights[TERRAIN_SIDE][TERRAIN_SIDE];
    varve_ivec3 corner = terrain_corner_of(chunk);
    terrain_square square = {0};
    for (int32_t i = 0; i < TERRAIN_COLUMNS; i++) {
        heights[i >> 5][i & 31] = terrain_height_after(layers->generator, &square,
                                                       corner.x + (i & 31), corner.z + (i >> 5));
    }
    terrain_span span = terrain_chunk_span(layers->generator, chunk);
    for (size_t i = 0; i < layers->count; i++) {
        varve_layer_call call;
        if (takes_part(&layers->items[i], chunk, span, &call)) {
            call.heights = (const int32_t(*)[TERRAIN_SIDE])heights;
            run_layer(&layers->items[i], &call, chunk, out);
        }
    }
    for (size_t i = 0; i < TERRAIN_COLUMNS; i++) {
        out->solid[i] = lanes_nonzero_u16x32(out->blocks[i]);
    }
}
