/* Rocks: formations that are cut into shards once, and then broken up for their resources. */
#ifndef ROCKS_ROCKS_H
#define ROCKS_ROCKS_H

#include "rocks/cut.h"
#include "rocks/mend.h"

enum {
    ROCKS_MOST_TRIANGLES = 2000000,
    ROCKS_MOST_SITES = 100000,
    ROCKS_MOST_PIECES = 2000000,
    ROCKS_MOST_KINDS = 16, /* of resource in one formation */
};

/* ---- Parameters ------------------------------------------------------------------------------ */

enum { ROCKS_BOX, ROCKS_BOULDER };
enum { ROCKS_RANDOM, ROCKS_SQUARE };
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
    bool looks;
} rocks_formation_def;

typedef struct rocks_resource_def {
    varve_id id;
    varve_vec3 size;
    VARVE_LIST(varve_id) yields;
    double health;
    int32_t tool;
} rocks_resource_def;

typedef struct rocks_params {
    VARVE_LIST(rocks_formation_def) formations;
    VARVE_LIST(rocks_resource_def) resources;
} rocks_params;

typedef struct rocks_hit_args {
    varve_vec3 origin, direction;
    double damage;
    int32_t tool;
    double range;
} rocks_hit_args;

typedef struct rocks_collect_args {
    varve_vec3 position;
    double radius;
    varve_id resource;
} rocks_collect_args;

extern const varve_table rocks_params_table, rocks_hit_table, rocks_collect_table;

/* The index of a resource that is known to be declared. */
uint32_t rocks_kind_of(const rocks_params *params, varve_id resource);

/* ---- What it reports ------------------------------------------------------------------------- */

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

typedef struct rocks_loose_row {
    varve_vec3 position;
} rocks_loose_row;

typedef struct rocks_spawned_row {
    varve_vec3 position;
    varve_id other;
} rocks_spawned_row;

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
    ROCKS_RESOURCES
};

enum {
    ROCKS_TIME_MEND,
    ROCKS_TIME_SHARDS,
    ROCKS_TIME_LINKS,
    ROCKS_TIME_PIECES,
    ROCKS_TIME_SPAWNS,
    ROCKS_TIME_SUPPORT,
    ROCKS_TIME_FALL
};

enum { ROCKS_COUNT_PLANES, ROCKS_COUNT_TRIANGLES, ROCKS_COUNT_SEARCHED, ROCKS_COUNT_SWEEPS };

/* ---- State ----------------------------------------------------------------------------------- */

/* Lumps whose vertices and triangles are numbered straight through. Both have count + 1 items. */
typedef struct rocks_lump_table {
    rocks_lump *lumps;
    size_t count;
    uint32_t *first_vertex, *first_triangle;
} rocks_lump_table;

/* What is fixed about a shard besides its lump. A formation has one more, to end the ranges. */
typedef struct rocks_shard {
    uint32_t site; /* as it was given */
    uint32_t first_piece, first_spawn, first_neighbour, first_facet;
    bool anchored;
    bool box;
} rocks_shard;

typedef struct rocks_link {
    uint32_t shards[2];
    double area;
} rocks_link;

typedef struct rocks_spawn {
    varve_bounds box; /* in the world */
    uint32_t kind, shard;
} rocks_spawn;

enum { ROCKS_STANDING, ROCKS_FALLING, ROCKS_GONE };

/* Its geometry is measured from `origin`, the middle of its bounds. */
typedef struct rocks_formation {
    const rocks_formation_def *def;

    /* Fixed by the parameters. */
    varve_vec3 origin;
    varve_axes axes;
    varve_vec3 middle; /* of the scaled and turned mesh, which is moved to the origin */
    bool box;          /* it fills its bounds, and has no looks to keep */
    varve_bounds bounds;
    double scale; /* its diagonal */
    double volume;
    rocks_lump_table shards, pieces;
    rocks_shard *info;
    uint32_t *piece_shard;
    bvh tree; /* of the shards */
    VARVE_LIST(rocks_link) links;
    uint32_t *neighbours;
    uint32_t *cover; /* for each facet of each shard: the shard that hides it all, or ROCKS_NONE */
    VARVE_LIST(rocks_spawn) spawns;
    uint64_t cut_stamp;

    /* Authoritative, and but for the last, one for each shard. */
    uint8_t *status;
    double *damage;
    varve_vec3 *struck; /* where it was first hit */
    uint32_t *group;    /* the lowest shard of those that it falls with */
    double *speed, *drop;
    uint8_t unsettled; /* support has not been traced since a shard last went */

    /* Derived. */
    bool stale;
    sort_item *falling; /* shards, by group */
    size_t falling_count;
    uint32_t *first_shown; /* each shard's first row of the `mesh` array */
    uint64_t struck_hash;  /* so that a quiet frame hashes nothing of `struck` */
    uint64_t stamp, moved_stamp;

    /* Scratch. */
    uint32_t *queue;
    bool *reached;
} rocks_formation;

/* A resource that has been revealed. All are doubles so that a list of them can be saved whole. */
typedef struct rocks_loose {
    varve_bounds box;
    double kind, damage;
} rocks_loose;

typedef struct rocks_state {
    varve_context *context;
    const rocks_params *params;
    rocks_formation *formations;
    size_t formation_count;
    varve_vec3 down; /* gravity's direction, or zero */
    VARVE_LIST(rocks_loose) loose;
    uint64_t loose_stamp;
} rocks_state;

/* ---- Set-up ---------------------------------------------------------------------------------- */

/* One formation while it is being cut. What does not last comes from `scratch`. */
typedef struct rocks_quarry {
    varve_context *context;
    const rocks_params *params;
    rocks_formation *formation;
    varve_memory *scratch;
    rocks_mesh mesh;
    rocks_solid solid;
    rocks_cloud cloud;
    const uint32_t *first_shard; /* of each site, and one more */
    rocks_cutter **cutters;      /* one for each worker */
} rocks_quarry;

/* formation.c */
varve_status rocks_formation_create(rocks_state *rocks, rocks_formation *formation);
void rocks_formation_refresh(const rocks_state *rocks, rocks_formation *formation);
bool rocks_number_lumps(varve_memory *memory, rocks_lump_table *table);

/* varve_parallel in rounds, with progress between them. False if memory ran out in a task. */
bool rocks_parallel(rocks_quarry *quarry, const char *what, size_t count, varve_task *task,
                    void *user);

/* stone.c */
varve_status rocks_shape_stone(rocks_quarry *quarry);

/* A point in the mesh's coordinates, in the formation's. */
varve_vec3 rocks_place(const rocks_formation *f, varve_vec3 point);

/* looks.c */
enum { ROCKS_NO_MATERIAL = -1, ROCKS_CUT_MATERIAL = -2 };

/* How one corner of a triangle is drawn. */
typedef struct rocks_look {
    varve_vec3 uv, normal;
    int32_t material;
    bool has_uv; /* from the file */
} rocks_look;

bool rocks_tag_surface(const rocks_quarry *quarry, rocks_tagging *tagging);
void rocks_looks_of(const rocks_formation *f, const rocks_lump *lump, uint32_t triangle,
                    rocks_look looks[3]);

/* sites.c */
varve_status rocks_place_sites(rocks_quarry *quarry);
bool rocks_scatter(varve_memory *memory, const rocks_mesh *mesh, varve_bounds bounds,
                   uint64_t stream, size_t count, rocks_points *sites);

/* shards.c, links.c, pieces.c and spawns.c */
varve_status rocks_cut_shards(rocks_quarry *quarry);
varve_status rocks_link_shards(rocks_quarry *quarry);
varve_status rocks_cut_pieces(rocks_quarry *quarry);
varve_status rocks_find_spawns(rocks_quarry *quarry);

/* Whether something of this volume is the whole of its bounding box, but for rounding. */
static inline bool rocks_fills_bounds(double volume, varve_bounds bounds) {
    varve_vec3 extent = bounds_extent(bounds);
    return volume >= extent.x * extent.y * extent.z * (1 - 1e-13);
}

/* The edges round one facet, added to a list. */
bool rocks_facet_outline(varve_memory *memory, const rocks_lump *lump, size_t facet,
                         rocks_edges *edges, rocks_keys *scratch);

/* ---- Running --------------------------------------------------------------------------------- */

static inline varve_vec3 rocks_shard_origin(const rocks_state *rocks, const rocks_formation *f,
                                            uint32_t shard) {
    return varve_advance(f->origin, rocks->down, f->drop[shard]);
}

/* solids.c */
extern const varve_solids rocks_solids;

/* Lowers a hit to the nearest standing shard, and returns its formation or NULL. */
rocks_formation *rocks_cast(const rocks_state *rocks, const varve_ray *ray, varve_hit *hit);
varve_convex rocks_triangle_shape(const varve_vec3 corners[3]);

/* harvest.c */
varve_status rocks_hit(void *state, const varve_call *call);
varve_status rocks_collect(void *state, const varve_call *call);

/* Takes a shard from among those that stand. */
void rocks_unseat(rocks_state *rocks, rocks_formation *f, uint32_t shard, uint8_t status);

/* Throws out a shard's pieces and reveals its resources, where it now is. */
varve_status rocks_burst(rocks_state *rocks, rocks_formation *f, uint32_t shard);

/* collapse.c */
void rocks_detach_unsupported(rocks_state *rocks, rocks_formation *f);
varve_status rocks_fall(rocks_state *rocks, rocks_formation *f);

/* views.c */
enum { ROCKS_ARRAY_COUNT = 35 };
extern const varve_array rocks_arrays[ROCKS_ARRAY_COUNT];
void rocks_publish(const void *state, varve_publisher *publisher);

/* Whether a shard is drawn as its pieces. */
static inline bool rocks_shows_cracks(const rocks_formation *f, size_t shard) {
    return f->damage[shard] > 0 && f->info[shard + 1].first_piece > f->info[shard].first_piece;
}

/* check.c */
varve_status rocks_check(const void *state);

/* What must hold of loaded state before anything reads through it. */
varve_status rocks_check_indices(const rocks_state *rocks);

#endif
