/* The rows of the built-in subsystems' events; docs/reference.md says what each member means. A row
 * may grow at its end, so take it with varve_event_row and never by indexing. */
#ifndef VARVE_EVENTS_H
#define VARVE_EVENTS_H

#include <varve/subsystem.h>

/* NULL for a type that has no rows. */
static inline const void *varve_event_row(const varve_events *events, size_t index) {
    const varve_table *table = events->type->table;
    return table ? (const char *)events->rows + index * table->record_size : NULL;
}

/* ---- Blood ---------------------------------------------------------------------------------- */

typedef struct varve_blood_splat {
    varve_vec3 point;
    int64_t count;
    double speed;
} varve_blood_splat;

/* ---- Physics -------------------------------------------------------------------------------- */

typedef struct varve_physics_collision {
    varve_id other;
    varve_vec3 point, normal;
    double speed;
} varve_physics_collision;

/* held, released */
typedef struct varve_physics_hold {
    varve_vec3 position;
} varve_physics_hold;

typedef struct varve_physics_arrival {
    varve_vec3 position;
    int32_t waypoint;
    bool last;
} varve_physics_arrival;

/* broke */
typedef struct varve_physics_break {
    varve_vec3 position;
    double force;
} varve_physics_break;

/* ---- Rocks ---------------------------------------------------------------------------------- */

/* cracked, demolished, glanced, chipped, broken */
typedef struct varve_rocks_blow {
    int32_t shard;
    varve_vec3 point, normal;
    double damage;
} varve_rocks_blow;

/* detached, landed, crashed */
typedef struct varve_rocks_fall {
    int32_t shard, group;
    varve_vec3 position;
    double speed;
} varve_rocks_fall;

typedef struct varve_rocks_spawned {
    varve_vec3 position;
    varve_id other;
} varve_rocks_spawned;

typedef struct varve_rocks_collected {
    varve_vec3 position;
} varve_rocks_collected;

typedef struct varve_rocks_debris {
    int32_t piece;
    varve_vec3 position, velocity;
} varve_rocks_debris;

typedef struct varve_rocks_snapped {
    int32_t link;
    varve_vec3 position;
    double stress;
} varve_rocks_snapped;

/* ---- Sediment ------------------------------------------------------------------------------- */

typedef struct varve_sediment_fill_changed {
    varve_ivec3 voxel;
    int32_t before, after;
} varve_sediment_fill_changed;

typedef struct varve_sediment_froze {
    varve_vec3 position;
    double radius;
    int32_t voxels;
} varve_sediment_froze;

typedef struct varve_sediment_query_changed {
    varve_vec3 position;
    int64_t before, filled;
} varve_sediment_query_changed;

typedef struct varve_sediment_particle {
    varve_vec3 position;
    int32_t cause;
    int64_t count;
} varve_sediment_particle;

typedef struct varve_sediment_audio {
    varve_vec3 position;
    double weight, total;
} varve_sediment_audio;

/* ---- Terrain -------------------------------------------------------------------------------- */

typedef struct varve_terrain_edited {
    varve_vec3 position;
    varve_ivec3 min, max;
    int32_t type;
    int64_t blocks;
} varve_terrain_edited;

/* shown, unloaded */
typedef struct varve_terrain_chunk {
    varve_vec3 position;
    varve_ivec3 chunk;
} varve_terrain_chunk;

/* ---- Vegetation ----------------------------------------------------------------------------- */

/* woke, slept, lost_exit */
typedef struct varve_vegetation_notice {
    int32_t index;
    varve_vec3 position;
    varve_id actor;
} varve_vegetation_notice;

#endif
