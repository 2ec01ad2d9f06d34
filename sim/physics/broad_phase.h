/* The broad phase: each awake body's neighbours, and the islands that they make. */
#ifndef PHYSICS_BROAD_PHASE_H
#define PHYSICS_BROAD_PHASE_H

#include "geometry/bvh.h"
#include "physics/movers.h"
#include "platform/compiler.h"

/* A body's node in the frame's graph of neighbours. */
typedef struct physics_graph_node {
    bool awake;     /* and still to be stepped */
    bool woken;     /* in this frame, by a neighbour */
    bool listed;    /* its neighbours are */
    uint32_t next;  /* of its island */
    uint32_t count; /* of its neighbours: the movers whose reach touches its own */
    uint32_t seen;  /* of those, while the island is put in order */
    size_t first;
    uint64_t height; /* against gravity, as a sort key */
} physics_graph_node;

/* A body, and how many neighbours a search has listed for it. */
typedef struct physics_listed {
    uint32_t body, count;
} physics_listed;

/* One worker's, for one search of the tree at a time. */
typedef struct physics_search_scratch {
    VARVE_LIST(uint32_t) branches; /* the first child of each that touches the search's box */
    VARVE_LIST(uint32_t) found;    /* the leaves that do */
    VARVE_LIST(uint32_t) sieved;   /* those near a few bodies, and then those near one */
    VARVE_LIST(sort_item) order;
    char apart[CACHE_LINE];
} physics_search_scratch;

/* What one task finds for the bodies on a range of the subtrees. */
typedef struct physics_search {
    size_t first, end;
    VARVE_LIST(physics_listed) bodies;
    VARVE_LIST(uint32_t) neighbours; /* of each in turn */
    bool all_awake;                  /* of those */
} physics_search;

typedef struct physics_broad_phase {
    VARVE_LIST(sort_item) subtrees; /* their roots */
    VARVE_LIST(physics_search_scratch) scratch;
    VARVE_LIST(physics_search) searches;  /* it never shrinks */
    VARVE_LIST(physics_graph_node) nodes; /* one for each mover */
    VARVE_LIST(uint32_t) parents;         /* the same, for union-find */
    VARVE_LIST(uint32_t) awake, neighbours;
    VARVE_LIST(sort_item) found, members;
} physics_broad_phase;

bool physics_resize_broad_phase(physics_broad_phase *broad, varve_memory *memory, size_t movers);
varve_status physics_find_islands(physics_state *physics);

/* Lists as `island` the one that a mover is the first of, if there is one. */
bool physics_take_island(physics_state *physics, uint32_t first);

/* Lists all the awake bodies as `island`, in the order of the movers. */
void physics_take_all_awake(physics_state *physics);

#endif
