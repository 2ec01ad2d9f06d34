/* The rocks' state. */
#ifndef ROCKS_STATE_H
#define ROCKS_STATE_H

#include "containers/hash_map.h"
#include "rocks/cut.h"
#include "rocks/params.h"

#include <varve/bodies.h>

/* Lumps whose vertices and triangles are numbered straight through. Both have count + 1 items. */
typedef struct rocks_lump_table {
    rocks_lump *lumps;
    size_t count;
    uint32_t *first_vertex, *first_triangle;
} rocks_lump_table;

/* What is fixed about a shard besides its lump. A formation has one more, to end the ranges. */
typedef struct rocks_shard {
    uint32_t site; /* as it was given */
    uint32_t first_piece, first_spawn, first_neighbour, first_facet, first_hull;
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

/* One end of a link, as the other sees it. */
typedef struct rocks_adjacency {
    uint32_t shard, link;
} rocks_adjacency;

/* A falling shard blocks nothing and bursts where it lands. A loose one is part of a rigid body. */
enum { ROCKS_STANDING, ROCKS_FALLING, ROCKS_GONE, ROCKS_LOOSE };

/* Loose shards that are linked, kept under the lowest of them. */
typedef struct rocks_group {
    varve_id body;
    struct rocks_formation *formation;
    varve_vec3 pivot; /* the point of the formation that is the body's origin */
    double mass;
    uint64_t stamp; /* of when it was last seen awake */
} rocks_group;

typedef struct rocks_debris {
    uint32_t piece, end_frame;
} rocks_debris;

/* A small shift and turn of a shard, or a force and a moment on it. */
typedef struct rocks_twist {
    varve_vec3 linear, angular;
} rocks_twist;

typedef struct rocks_block {
    rocks_twist rows[6];
} rocks_block;

/* A link as stress.c sees it. There is one more, to end the range of corners. */
typedef struct rocks_spring {
    varve_vec3 arms[2]; /* to its centroid from each shard's centre */
    double stiffness;   /* A / h */
    varve_axes bending; /* J / h */
    varve_vec3 normal;  /* towards the second shard */
    uint32_t first_corner;
} rocks_spring;

enum { ROCKS_SOLVED, ROCKS_UNSOLVED, ROCKS_ITERATING };

/* All zeros in a formation that has no strength. */
typedef struct rocks_stress {
    rocks_spring *springs;
    rocks_points corners; /* from their links' centroids */

    /* Authoritative, since conjugate gradients go on from frame to frame. */
    uint8_t phase;
    uint8_t cracking; /* links have snapped since the last converged solution that broke none */
    uint32_t iterations;
    double residual2;
    double *of_link;
    rocks_twist *x, *r, *p; /* by shard: the solution, the residual and the direction */

    /* Derived. */
    uint32_t *bearing; /* the links that carry weight */
    size_t bearing_count;
    rocks_block *inverses;
    uint32_t *degrees; /* how many links each inverse was made of */
    double load2;
    rocks_twist *product; /* scratch */
} rocks_stress;

/* Its geometry is measured from `origin`, the middle of its bounds. */
typedef struct rocks_formation {
    varve_memory *memory; /* holds this and all below, but for `debris` */
    const rocks_formation_def *def;
    uint32_t declared; /* its index in the parameters, or ROCKS_NONE if a command added it */
    double ground;     /* the height that on_ground found */

    /* Fixed by those. */
    varve_vec3 origin;
    varve_axes axes;
    varve_vec3 middle; /* of the scaled and turned mesh, which is moved to the origin */
    bool box;          /* it fills its bounds, and has no looks to keep */
    varve_bounds bounds;
    double scale; /* its diagonal */
    double volume;
    rocks_lump_table shards, pieces, hulls;
    rocks_shard *info;
    uint32_t *piece_shard;
    bvh tree;             /* of the shards */
    uint32_t *leaf_ranks; /* with rubble: each shard's place in that */
    VARVE_LIST(rocks_link) links;
    rocks_adjacency *neighbours;
    uint32_t *cover; /* for each facet of each shard: the shard that hides it all, or ROCKS_NONE */
    VARVE_LIST(rocks_spawn) spawns;
    uint64_t cut_stamp;

    /* Authoritative, and one for each shard. */
    uint8_t *status, *anchored;
    double *damage;
    varve_vec3 *struck; /* where it was first hit */
    uint32_t *group;    /* the lowest shard of those that it falls or lies with */
    double *speed, *drop;

    /* Authoritative too. */
    uint8_t *broken;         /* by link */
    uint8_t unsettled;       /* support has not been traced since a shard, link or anchor went */
    uint8_t anchors_unknown; /* every shard is yet to be felt for contact */
    VARVE_LIST(rocks_debris) debris;
    rocks_stress stress;

    /* Derived. */
    uint32_t index; /* among the world's formations */
    bool stale, busy, hulls_held;
    bool loaded;        /* from a snapshot, and nothing has been derived since */
    sort_item *falling; /* shards, by group */
    size_t falling_count, loose_count;
    rocks_group *groups;    /* by lowest shard */
    uint32_t *next_member;  /* of a loose shard's group, or ROCKS_NONE */
    uint32_t *first_shown;  /* each shard's first row of the `mesh` array */
    uint64_t *shown_stamps; /* for each VARVE_BLOCK rows of that, unless it comes in parts */
    uint64_t struck_hash;   /* so that a quiet frame hashes nothing of `struck` */
    uint64_t stamp, moved_stamp, *shard_stamps;

    /* Scratch. */
    uint32_t *queue;
    sort_item *members, *former;
    bool *reached;
} rocks_formation;

/* A resource that has been revealed. All are doubles so that a list of them can be saved whole. */
typedef struct rocks_resource {
    varve_bounds box; /* where it appeared */
    double kind, damage;
} rocks_resource;

typedef struct rocks_state {
    varve_context *context;
    const rocks_params *params;
    varve_vec3 down; /* gravity's direction, or zero */

    /* Authoritative. */
    VARVE_LIST(rocks_formation *) formations;
    VARVE_LIST(rocks_resource) resources;
    rocks_indices resource_bodies; /* for each resource, which of `bodies_made` it is, or 0 */
    uint32_t bodies_made;

    /* Derived. */
    bvh tree; /* of the formations */
    hash_map by_id;
    hash_map by_body; /* each loose group */
    rocks_keys busy;  /* the indices of the formations that have work to do */
    size_t debris_count, falling_resources;
    uint64_t resource_stamp;
    bool any_by_contact;   /* these three cover every formation that there has been */
    double deepest_anchor; /* the farthest from a shard that a solid can hold it */
    double worst_fit;      /* the farthest that a loose shard can stick out of its body */

    /* Scratch. */
    VARVE_LIST(varve_piece) pieces; /* of the next body */
    rocks_points points;            /* of their hulls */
    rocks_keys order;
    rocks_indices leaders;
    rocks_keys found; /* groups: the index of the formation, and the lowest shard */
} rocks_state;

#endif
