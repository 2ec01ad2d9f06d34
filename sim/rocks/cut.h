/* Cutting stone into the Voronoi cells of some sites: a rock into shards, a shard into pieces. */
#ifndef ROCKS_CUT_H
#define ROCKS_CUT_H

#include "rocks/solid.h"

/* One flat polygon of a lump. */
typedef struct rocks_facet {
    uint32_t end; /* its triangles run from the last facet's end to here */
    int32_t tag;
    double area;
} rocks_facet;

/* A shard or a piece: closed, and fixed once it is cut. */
typedef struct rocks_lump {
    rocks_mesh mesh;
    const rocks_facet *facets;
    uint32_t facet_count;
    uint32_t site;   /* in a hull, its shard */
    bool whole_cell; /* nothing but planes shaped it, so it is convex */
    double volume;
    varve_vec3 centre;
    varve_bounds bounds;
} rocks_lump;

static inline uint32_t rocks_facet_start(const rocks_lump *lump, size_t facet) {
    return facet ? lump->facets[facet - 1].end : 0;
}

/* Lumps that have been cut but have no arrays of their own yet. Theirs follow one another here. */
typedef struct rocks_batch {
    VARVE_LIST(rocks_lump) lumps;
    rocks_points vertices;
    rocks_triangles triangles;
    VARVE_LIST(rocks_facet) facets;
} rocks_batch;

typedef struct rocks_lumps {
    rocks_lump *items;
    size_t count;
} rocks_lumps;

/* ---- cell.c ---------------------------------------------------------------------------------- */

/* Three edges leave each vertex of a cell. Edge k of vertex v is called 4 * v + k. */
typedef struct rocks_cell_vertex {
    varve_vec3 point;
    double reach2;    /* the square of its distance from the site */
    uint32_t twin[3]; /* the same edges, coming back */
    int32_t tag[3];   /* of the faces to their left */
    uint32_t marks;
} rocks_cell_vertex;

/* A convex polyhedron, which is much quicker to cut than a solid. */
typedef struct rocks_cell {
    VARVE_LIST(rocks_cell_vertex) vertices;
    varve_vec3 site;
    double reach2; /* of the farthest vertex */
    VARVE_LIST(double) heights;
    rocks_indices beyond;
} rocks_cell;

bool rocks_cell_of_box(varve_memory *memory, rocks_cell *cell, varve_bounds box);
bool rocks_cell_start(varve_memory *memory, rocks_cell *cell, const rocks_cell *from,
                      varve_vec3 site);
bool rocks_cell_clip(varve_memory *memory, rocks_cell *cell, const rocks_plane *plane);
bool rocks_cell_to_solid(varve_memory *memory, rocks_cell *cell, rocks_solid *solid);

/* Whether it has an edge as short as `length`. */
bool rocks_cell_pinched(const rocks_cell *cell, double length);

/* ---- voronoi.c ------------------------------------------------------------------------------- */

typedef struct rocks_cloud {
    rocks_points sites;
    rocks_indices given_as; /* each one's index before repeated sites were merged */
    bvh tree;
    rocks_points in_order; /* as the tree has them */
    double scale;          /* the formation's diagonal, which tolerances are fractions of */
    rocks_keys order;      /* scratch */
} rocks_cloud;

typedef struct rocks_neighbour {
    varve_vec3 point;
    uint32_t site;
} rocks_neighbour;

typedef struct rocks_ranked {
    double distance2;
    uint32_t neighbour;
    uint32_t band;
} rocks_ranked;

/* The sites within `reach` of one leaf of a cloud's tree. */
typedef struct rocks_neighbourhood {
    double reach;
    VARVE_LIST(rocks_neighbour) sites;
    VARVE_LIST(rocks_ranked) unsorted, ranked;
    size_t asked, found; /* since the last leaf, to tune the reach by */
    uint64_t planes;     /* how many have been tried */
} rocks_neighbourhood;

/* Merges the repeated ones among cloud->sites, and builds the rest. */
bool rocks_cloud_prepare(varve_memory *memory, rocks_cloud *cloud, double scale);

/* Halfway to another site, and tagged with it. */
rocks_plane rocks_bisector(const rocks_cloud *cloud, uint32_t site, uint32_t other);

/* Readies a neighbourhood for the leaves below a node, and then for each leaf in turn. */
void rocks_neighbourhood_reset(rocks_neighbourhood *around, const rocks_cloud *cloud,
                               const bvh_node *node);
bool rocks_neighbourhood_gather(varve_memory *memory, rocks_neighbourhood *around,
                                const rocks_cloud *cloud, const bvh_node *leaf);

/* Cuts `cell` down to what is nearer to a site of that leaf than to any other. */
bool rocks_voronoi(varve_memory *memory, rocks_neighbourhood *around, const rocks_cloud *cloud,
                   uint32_t site, rocks_cell *cell);

/* ---- parts.c --------------------------------------------------------------------------------- */

typedef struct rocks_part {
    varve_bounds bounds;
    uint32_t owner; /* the part whose lump it goes into, or ROCKS_NONE */
    double volume, area;
    varve_vec3 point; /* the middle of its largest triangle */
    double largest;
} rocks_part;

/* Scratch space. */
typedef struct rocks_separator {
    rocks_solid welded;
    rocks_triangulator triangulator;
    rocks_indices sets, places, part_of, renamed;
    VARVE_LIST(rocks_part) parts;
    VARVE_LIST(int) windings;
    rocks_keys order;
} rocks_separator;

/* Adds a solid to a batch: as one lump if `together`, or else one for each separate part. Edges and
 * parts no larger than `nothing` are left out. */
bool rocks_solid_to_lumps(varve_memory *memory, rocks_separator *separator,
                          const rocks_solid *solid, uint32_t site, double nothing, bool together,
                          rocks_batch *batch);

/* The same, but quicker, for the solid of a cell that is not pinched. */
bool rocks_convex_to_lump(varve_memory *memory, const rocks_solid *solid, uint32_t site,
                          double nothing, rocks_batch *batch);

size_t rocks_facet_of(const rocks_lump *lump, uint32_t triangle);

void rocks_batch_clear(rocks_batch *batch);

/* Moves a batch's lumps into arrays from `lasting`. The list of them is from `listing`. */
bool rocks_batch_keep(rocks_batch *batch, varve_memory *lasting, varve_memory *listing,
                      rocks_lumps *lumps);

/* ---- shatter.c ------------------------------------------------------------------------------- */

/* What is to be cut: the cell itself, or if there is a solid, that solid, which the cell holds. */
typedef struct rocks_stock {
    const rocks_cell *cell;
    const rocks_solid *solid;
    bool together; /* separate parts of one cell stay one lump */
} rocks_stock;

enum { ROCKS_DEPTH = 24 };

/* One thread's scratch space. */
typedef struct rocks_cutter {
    varve_memory *memory;
    rocks_batch batch;
    rocks_cell cell;
    rocks_neighbourhood around;
    rocks_clipper clipper;
    rocks_separator separator;
    rocks_solid spares[ROCKS_DEPTH][2];
    rocks_boxes cell_bounds;
    rocks_indices walls, wall_ends; /* the sites beyond each cell's faces */
    rocks_indices seen;
} rocks_cutter;

/* Adds the lumps of the sites below a node of the cloud's tree to the cutter's batch. Those of one
 * site follow one another. */
bool rocks_shatter(rocks_cutter *cutter, const rocks_stock *stock, const rocks_cloud *cloud,
                   uint32_t node);

#endif
