/* What a scenario and its commands say about rocks. */
#ifndef ROCKS_PARAMS_H
#define ROCKS_PARAMS_H

#include <varve/subsystem.h>

enum {
    ROCKS_MOST_FORMATIONS = 100000,
    ROCKS_MOST_HULLS = 32, /* of one shard */
    ROCKS_MOST_TRIANGLES = 2000000,
    ROCKS_MOST_SITES = 100000,
    ROCKS_MOST_PIECES = 2000000,
    ROCKS_MOST_KINDS = 16, /* of resource in one formation */
};

enum { ROCKS_BOX, ROCKS_BOULDER };
enum { ROCKS_RANDOM, ROCKS_SQUARE };
enum { ROCKS_LOWEST, ROCKS_CONTACT };
enum { ROCKS_HAMMER, ROCKS_CHISEL };

/* An enum that was left out. */
enum { ROCKS_UNSAID = -1 };

typedef struct rocks_formation_def {
    varve_id id;
    const varve_asset *mesh;
    const char *node;
    int32_t shape;
    varve_vec3 size;
    double scale;
    varve_vec3 rotation, position;
    bool on_ground;
    int32_t pattern;
    int32_t shards;
    varve_ivec3 grid;
    double jitter;
    VARVE_LIST(varve_vec3) sites;
    varve_ivec2 pieces;
    double anchor_depth;
    VARVE_LIST(varve_id) spawns;
    double spawn_spacing;
    double health;
    int32_t tool;
    bool looks, mesh_parts;
    int32_t anchor;
    double strength, density, friction;
    bool rubble;
    double breaking_speed, debris;
    int32_t hulls;
} rocks_formation_def;

typedef struct rocks_resource_def {
    varve_id id;
    varve_vec3 size;
    VARVE_LIST(varve_id) yields;
    double health;
    int32_t tool;
    bool falls;
    double density;
} rocks_resource_def;

typedef struct rocks_params {
    VARVE_LIST(rocks_formation_def) formations;
    VARVE_LIST(rocks_resource_def) resources;
    int32_t max_debris, max_falling;
} rocks_params;

typedef struct rocks_hit_args {
    varve_vec3 origin, direction;
    double damage;
    int32_t tool;
    double range;
    varve_id follow;
    bool on_ground;
} rocks_hit_args;

typedef struct rocks_collect_args {
    varve_vec3 position;
    double radius;
    varve_id resource, follow;
    bool on_ground;
} rocks_collect_args;

typedef struct rocks_blast_args {
    varve_vec3 position;
    double radius, damage, speed;
    varve_id follow;
    bool on_ground;
} rocks_blast_args;

typedef struct rocks_remove_args {
    varve_id id;
    bool forget;
} rocks_remove_args;

static inline size_t rocks_most_hulls(const rocks_formation_def *def) {
    return def->hulls > 0 ? (size_t)def->hulls : def->rubble ? 6 : 0;
}

extern const varve_table rocks_formation_table, rocks_blast_table, rocks_remove_table;
extern const varve_table rocks_params_table, rocks_hit_table, rocks_collect_table;

/* The index of a resource that is known to be declared. */
uint32_t rocks_kind_of(const rocks_params *params, varve_id resource);

#endif
