/* What a scenario says of the terrain, and the indices of what the terrain reports. */
#ifndef TERRAIN_PARAMS_H
#define TERRAIN_PARAMS_H

#include "terrain/grid.h"

#include <varve/events.h>

enum { TERRAIN_HILLS, TERRAIN_FLAT, TERRAIN_HEIGHTMAP };

enum {
    TERRAIN_MAX_VIEWERS = 64,
    TERRAIN_MAX_RADIUS = 16,
    TERRAIN_MAX_RINGS = 12,
    TERRAIN_MAX_LAYERS = 8,
    TERRAIN_MAX_PROBES = 65536,
    TERRAIN_MAX_SURVEY = 1 << 18, /* the chunks of one probe or one bake */
};

typedef struct terrain_model_def {
    varve_id id;
    const varve_asset *file;
    varve_vec3 position;
    bool on_ground;
} terrain_model_def;

typedef struct terrain_layer_def {
    const char *name;
    VARVE_LIST(double) values;
} terrain_layer_def;

typedef struct terrain_viewer_def {
    varve_id id;
    varve_motion motion;
    int32_t view;
    int32_t radius;     /* -1: as `view` says */
    int32_t lod_levels; /* -1: as the terrain's */
    int32_t budget;     /* 0: none */
} terrain_viewer_def;

typedef struct terrain_probe_def {
    varve_id id;
    varve_ivec3 block;
    varve_ivec3 to; /* out of range if it was not given */
    bool on_ground;
} terrain_probe_def;

typedef struct terrain_params {
    varve_ivec3 size;
    int32_t generator;
    int32_t ground;
    double relief;
    const varve_asset *heightmap;
    int32_t cache_chunks;
    int32_t lod_levels;
    bool lod_builds;
    VARVE_LIST(terrain_layer_def) layers;
    VARVE_LIST(terrain_model_def) models;
    VARVE_LIST(terrain_viewer_def) viewers;
    VARVE_LIST(terrain_probe_def) probes;
} terrain_params;

/* Coordinates may lie beyond the face, where all is air, by as much as its largest width. */
#define TERRAIN_BLOCK_RANGE .unit = "m", .min = -TERRAIN_MAX_WIDTH, .max = TERRAIN_MAX_WIDTH

extern const char *const terrain_generator_names[];
extern const varve_table terrain_params_table;
extern const varve_table terrain_model_table;
extern const varve_table terrain_viewer_table;
extern const varve_table terrain_probe_table;

int32_t terrain_viewer_radius(const terrain_viewer_def *def);
ibox terrain_probe_box(const terrain_probe_def *def);

enum { TERRAIN_EVENT_EDITED, TERRAIN_EVENT_SHOWN, TERRAIN_EVENT_UNLOADED };

enum {
    TERRAIN_METRIC_TYPE,
    TERRAIN_METRIC_SOLID,
    TERRAIN_METRIC_CHUNKS,
    TERRAIN_METRIC_BLOCKS,
    TERRAIN_METRIC_FACES,
    TERRAIN_METRIC_QUADS,
    TERRAIN_METRIC_LOD_QUADS,
    TERRAIN_METRIC_EDITS,
    TERRAIN_METRIC_SPAWN_X,
    TERRAIN_METRIC_SPAWN_Y,
    TERRAIN_METRIC_SPAWN_Z,
    TERRAIN_METRIC_RESIDENT,
    TERRAIN_METRIC_GENERATED,
};

enum {
    TERRAIN_TIMER_EDIT,
    TERRAIN_TIMER_STREAM,
    TERRAIN_TIMER_MESH,
    TERRAIN_TIMER_PROBE,
    TERRAIN_TIMER_STORE,
};

enum {
    TERRAIN_COUNTER_RAW_BYTES,
    TERRAIN_COUNTER_STORED_BYTES,
    TERRAIN_COUNTER_GENERATED,
    TERRAIN_COUNTER_DECODED,
    TERRAIN_COUNTER_MESHED,
    TERRAIN_COUNTER_MISSES,
    TERRAIN_COUNTER_PREFETCHED,
    TERRAIN_COUNTER_EVICTED,
    TERRAIN_COUNTER_RAYS,
    TERRAIN_COUNTER_PROBES,
    TERRAIN_COUNTER_FILLS,
};

#endif
