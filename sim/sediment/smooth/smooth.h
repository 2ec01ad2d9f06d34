/* A chunk's smooth surface: the zero set of a level set, which starts as the sculpt's own signed
 * distance and rises where fill is lost. Dual contouring turns it into a mesh, block by block.
 *
 *     level = clamp(sculpt's distance, -1, 1) + 2 blur(lost fill), in voxels
 *
 * The blur is the binomial filter 1 2 1 along each axis, so a flat face recedes by just what it has
 * lost. Two bounds keep a full voxel inside and an empty one outside. */
#ifndef SEDIMENT_SMOOTH_SMOOTH_H
#define SEDIMENT_SMOOTH_SMOOTH_H

#include "platform/compiler.h"
#include "sediment/derived/derived.h"
#include "sediment/rows.h"

/* A block is worked on in a window with a halo: one voxel for the mesh, and one for the blur. A
 * cell is the cube between eight voxels' centres, and has the index of the lowest. */
enum {
    SMOOTH_HALO = 2,
    SMOOTH_SIDE = VARVE_BLOCK + 2 * SMOOTH_HALO,
    SMOOTH_LAYER = SMOOTH_SIDE * SMOOTH_SIDE,
    SMOOTH_WINDOW = SMOOTH_LAYER * SMOOTH_SIDE,
};

/* Fixed point: one voxel of distance, one of level, a voxel's whole fill, and a feature's 1. */
enum {
    SMOOTH_DISTANCE_ONE = 1024,
    SMOOTH_LEVEL_ONE = 8192,
    SMOOTH_LOSS_ONE = 16383,
    SMOOTH_FEATURE_ONE = 16384,
};

/* A window's index, or a vertex's number, leaves three of 16 bits for a tag. */
enum { SMOOTH_TAG_SHIFT = 13, SMOOTH_UNTAGGED = (1 << SMOOTH_TAG_SHIFT) - 1 };

/* The tag of a cell or a vertex that is on an edge or a corner. */
enum { SMOOTH_SHARP = 1 << SMOOTH_TAG_SHIFT };

/* The block's own voxels in its window. */
#define SMOOTH_OWN ibox_cube(ivec3(SMOOTH_HALO, SMOOTH_HALO, SMOOTH_HALO), VARVE_BLOCK)

/* A set of a window's cells that also numbers them in order: a bit vector with a rank index. */
typedef struct smooth_cells {
    uint32_t rows[SMOOTH_LAYER];   /* [z][y], with a bit for each x */
    uint16_t before[SMOOTH_LAYER]; /* only for the rows that are not empty */
} smooth_cells;

/* A place in voxels from the chunk's low corner, and a unit normal along the chunk's axes. */
typedef struct smooth_vertex {
    float position[3], normal[3];
} smooth_vertex;

/* Where the sculpt's true surface is in a cell: four words, which a vector loads at once. */
typedef struct smooth_feature {
    struct {
        int16_t offset; /* from the cell's plain vertex */
        int16_t normal;
    } axes[3];
    uint32_t tag;
} smooth_feature;

/* The sculpt in the window of a block that is near its surface. It never changes. */
typedef struct smooth_baked {
    int16_t distances[SMOOTH_WINDOW]; /* negative just where a voxel is sculpted */
    /* Where the surface is flat a cell needs no feature, since its plain vertex is right. */
    VARVE_LIST(smooth_feature) features;
    VARVE_LIST(uint16_t) cells; /* of the features, and SMOOTH_SPARE more */
} smooth_baked;

typedef struct smooth_triangle {
    uint32_t corners[3];
} smooth_triangle;

typedef struct smooth_block {
    smooth_baked *baked; /* NULL if the whole window is far inside the sculpt, or far outside */
    uint32_t *seams;     /* rows of cells that are in or beside a seam; NULL if there is none */

    ibox rows;           /* of the window, which hold the voxels that have faces */
    smooth_cells *cells; /* that have the first of the vertices; NULL if it never had any */
    VARVE_LIST(smooth_vertex) vertices;
    VARVE_LIST(smooth_triangle) triangles;
    VARVE_LIST(uint16_t) faces; /* for each two triangles, the face that they are */
    uint64_t stamp;
} smooth_block;

typedef struct sediment_smooth {
    /* The sculpt's space starts at the chunk's centre, and its unit is the band's voxel. */
    varve_vec3 edges;     /* of a voxel */
    varve_convex *shapes; /* one for each of the sculpt's */
    uint16_t *fractures;  /* the shape of each piece after the first */
    double unit;          /* in metres */
    smooth_block *blocks;
} sediment_smooth;

static inline int32_t smooth_index(varve_ivec3 at) {
    return (at.z * SMOOTH_SIDE + at.y) * SMOOTH_SIDE + at.x;
}

static inline varve_ivec3 smooth_coordinates(int32_t index) {
    return ivec3(index % SMOOTH_SIDE, index / SMOOTH_SIDE % SMOOTH_SIDE, index / SMOOTH_LAYER);
}

/* From a cell's index to that of a corner, whose bits 0, 1 and 2 are x, y and z. */
static inline int32_t smooth_corner(int corner) {
    return smooth_index(ivec3(corner & 1, corner >> 1 & 1, corner >> 2));
}

/* A window's lowest voxel. */
static inline varve_ivec3 smooth_origin(const sediment_chunk *chunk, uint32_t block) {
    return ivec3_offset(sediment_block_corner(chunk, block), -SMOOTH_HALO);
}

/* A cell's number in a set, or -1. */
static inline int32_t smooth_rank(const smooth_cells *cells, uint32_t index) {
    uint32_t row = index / SMOOTH_SIDE, up_to = cells->rows[row] << (31 - index % SMOOTH_SIDE);
    return (cells->before[row] + bits_count32(up_to)) * (int32_t)(up_to >> 31) - 1;
}

static inline int16_t smooth_level_of(int16_t distance) {
    int16_t low = distance > -SMOOTH_DISTANCE_ONE ? distance : -SMOOTH_DISTANCE_ONE;
    int16_t clamped = low < SMOOTH_DISTANCE_ONE ? low : SMOOTH_DISTANCE_ONE;
    return (int16_t)(clamped * (SMOOTH_LEVEL_ONE / SMOOTH_DISTANCE_ONE));
}

/* ---- The sculpt's true shape (csg.c, bake.c) ------------------------------------------------- */

/* The shapes that matter within a ball, after what the earlier ones leave there. */
typedef struct smooth_csg {
    const sediment_chunk *chunk;
    varve_convex box; /* the chunk's own */
    double start;
    size_t count;
    uint16_t shapes[SEDIMENT_MAX_SHAPES];
} smooth_csg;

varve_vec3 smooth_to_sculpt(const sediment_chunk *chunk, varve_vec3 grid);
void smooth_csg_near(const sediment_chunk *chunk, varve_vec3 centre, double radius,
                     smooth_csg *csg);

/* Signed distances. `normal` may be NULL. */
double smooth_csg_distance(const smooth_csg *csg, varve_vec3 point, varve_vec3 *normal);
double smooth_shape_distance(const varve_convex *shape, varve_vec3 point, varve_vec3 *normal);

/* Makes the chunk's `smooth`, with no mesh yet. */
varve_status smooth_bake(varve_context *context, sediment_chunk *chunk);

/* ---- Seams (seams.c) ------------------------------------------------------------------------- */

/* Sets a block's `seams`. */
void smooth_find_seams(const sediment_chunk *chunk, uint32_t block);

/* Moves the vertex of such a cell to the bottom of the groove, or unless it is on an edge of the
 * sculpt to its lip. Returns whether it did.
 */
bool smooth_cut_seam(const sediment_chunk *chunk, varve_ivec3 cell, bool on_edge,
                     smooth_vertex *vertex);

/* ---- The level set (level_lanes.h) ----------------------------------------------------------- */

/* Only what is within one voxel of the block, and of the rows that were sampled, is meaningful. */
typedef struct smooth_window {
    _Alignas(CACHE_LINE) int16_t level[SMOOTH_WINDOW]; /* negative inside */
    uint16_t blurred[SMOOTH_WINDOW];                   /* the lost fill */
} smooth_window;

/* The sculpt's distance at a voxel of a block's window. */
int16_t smooth_baked_distance(const sediment_chunk *chunk, uint32_t block, int32_t index);

/* ---- Surface nets (net_lanes.h) -------------------------------------------------------------- */

/* The most that a block can have: in all, and across one axis. */
enum {
    SMOOTH_MAX_CELLS = (VARVE_BLOCK + 1) * (VARVE_BLOCK + 1) * (VARVE_BLOCK + 1),
    SMOOTH_MAX_FACES = (VARVE_BLOCK + 1) * VARVE_BLOCK * VARVE_BLOCK,
};

/* Lists are written by whole vectors, and so need room for this many more items. */
enum { SMOOTH_SPARE = 8 };

/* A face parts one of the block's own voxels that is inside from a neighbour that is outside. It is
 * the lower one's index, tagged with the inner one's side. The net's cells are those at the faces'
 * corners. */
typedef struct smooth_net {
    smooth_cells set;
    ibox rows; /* hold the faces' voxels */
    size_t cell_count, face_counts[3];
    uint16_t cells[SMOOTH_MAX_CELLS + SMOOTH_SPARE];
    uint16_t faces[3][SMOOTH_MAX_FACES + SMOOTH_SPARE];
} smooth_net;

/* The index of a face's inner voxel. */
static inline int32_t smooth_face_owner(uint16_t face) {
    int side = face >> SMOOTH_TAG_SHIFT;
    return (face & SMOOTH_UNTAGGED) + (side & 1 ? 0 : smooth_corner(1 << side / 2));
}

#endif
