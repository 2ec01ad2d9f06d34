/* The rocks' events, metrics, timers and counters, as their tables in rocks.c number them. */
#ifndef ROCKS_OUTPUTS_H
#define ROCKS_OUTPUTS_H

#include <varve/maths.h>

enum {
    ROCKS_CRACKED,
    ROCKS_DEMOLISHED,
    ROCKS_GLANCED,
    ROCKS_DETACHED,
    ROCKS_LANDED,
    ROCKS_SPAWNED,
    ROCKS_CHIPPED,
    ROCKS_BROKEN,
    ROCKS_COLLECTED,
    ROCKS_DEBRIS,
    ROCKS_SNAPPED,
    ROCKS_CRASHED,
};

typedef struct rocks_blow_row {
    int32_t shard;
    varve_vec3 point, normal;
    double damage;
} rocks_blow_row;

typedef struct rocks_fall_row {
    int32_t shard, group;
    varve_vec3 position;
    double speed;
} rocks_fall_row;

typedef struct rocks_resource_row {
    varve_vec3 position;
} rocks_resource_row;

typedef struct rocks_spawned_row {
    varve_vec3 position;
    varve_id other;
} rocks_spawned_row;

typedef struct rocks_link_row {
    int32_t link;
    varve_vec3 position;
    double stress;
} rocks_link_row;

typedef struct rocks_debris_row {
    int32_t piece;
    varve_vec3 position, velocity;
} rocks_debris_row;

enum {
    ROCKS_SHARDS,
    ROCKS_VOLUME,
    ROCKS_PIECES,
    ROCKS_LINKS,
    ROCKS_SPAWN_POINTS,
    ROCKS_FALLING_NOW,
    ROCKS_RESOURCES,
    ROCKS_LOOSE_NOW,
    ROCKS_LOOSE_VOLUME,
    ROCKS_GONE_VOLUME,
    ROCKS_DEBRIS_NOW,
    ROCKS_STRESS,
    ROCKS_METRIC_COUNT
};

enum {
    ROCKS_TIME_MEND,
    ROCKS_TIME_SHARDS,
    ROCKS_TIME_LINKS,
    ROCKS_TIME_PIECES,
    ROCKS_TIME_SPAWNS,
    ROCKS_TIME_SUPPORT,
    ROCKS_TIME_FALL,
    ROCKS_TIME_HULLS,
    ROCKS_TIME_STRESS
};

enum {
    ROCKS_COUNT_PLANES,
    ROCKS_COUNT_TRIANGLES,
    ROCKS_COUNT_SEARCHED,
    ROCKS_COUNT_SWEEPS,
    ROCKS_COUNT_ASKED,
    ROCKS_COUNT_BUSY,
    ROCKS_COUNT_FELT,
    ROCKS_COUNT_STRESSED,
    ROCKS_COUNT_HULLS,
};

#endif
