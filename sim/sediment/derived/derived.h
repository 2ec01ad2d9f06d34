/* What is derived from a chunk's fill. Each part is a pure function of the fill, and is brought up
 * to date from the blocks that a frame touched. */
#ifndef SEDIMENT_DERIVED_DERIVED_H
#define SEDIMENT_DERIVED_DERIVED_H

#include "sediment/derived/occupancy.h"
#include "sediment/sediment.h"

/* ---- Where the work is (regions.c) ----------------------------------------------------------- */

/* A block whose shape changed in this frame. */
typedef struct sediment_touch {
    uint32_t block;
    ibox box;       /* around the voxels that changed */
    int32_t gained; /* filled voxels, less those lost */
    bool grew;
    uint16_t flips[VARVE_BLOCK][VARVE_BLOCK]; /* [z][y]: a bit for each that filled or emptied */
} sediment_touch;

/* Voxels to be worked out again, as one box in each of some blocks. */
typedef struct sediment_patch {
    uint32_t block;
    ibox box;
} sediment_patch;

typedef void sediment_patch_job(sediment_chunk *chunk, const sediment_patch *patch);

varve_status sediment_find_touches(sediment_chunk *chunk);

/* Lists as patches all that is within `reach` of the touches, or of the whole surface. */
varve_status sediment_patch_touches(sediment_chunk *chunk, varve_ivec3 reach);
varve_status sediment_patch_surface(sediment_chunk *chunk, varve_ivec3 reach);

/* Or of any voxel whose fill changed. */
varve_status sediment_patch_changes(sediment_chunk *chunk, varve_ivec3 reach);

/* Runs a job, which may allocate, for every patch, on all threads. */
varve_status sediment_run_patches(varve_context *context, sediment_chunk *chunk,
                                  sediment_patch_job *job);

/* ---- The distance field (sdf.c) -------------------------------------------------------------- */

/* The band is at most 16 of the longest voxel edges, which is fewer than 24 of the shortest. */
enum { SEDIMENT_MAX_REACH = 24 };

/* A profile's last entry before the face. */
enum { SEDIMENT_PROFILE_FACE = VARVE_BLOCK + SEDIMENT_MAX_REACH };

/* Squared distances in small integers. The sign is the voxel's own bit. */
typedef struct sediment_sdf {
    varve_ivec3 reach; /* of the band, in voxels */
    int16_t clamped;   /* the square at which the field is clamped */
    float unit;        /* metres at a square of 1 */
    /* For each axis, the square of the way from a centre to the near face of the nth voxel on. */
    int16_t steps[3][SEDIMENT_MAX_REACH + 1];
    int16_t profile[4 * SEDIMENT_MAX_REACH]; /* the steps along x, on both sides of a face */
    int16_t **blocks; /* rows of VARVE_BLOCK, [z][y]; NULL where all is far */
    uint64_t stamp, *stamps;
} sediment_sdf;

varve_status sediment_sdf_build(varve_context *context, sediment_chunk *chunk);
varve_status sediment_sdf_update(varve_context *context, sediment_chunk *chunk);
void sediment_sdf_publish(const sediment_chunk *chunk, varve_publisher *publisher);

/* The edge that the band is counted in. */
double sediment_band_voxel(const sediment_chunk *chunk);

/* The distances to the filled voxels, in metres, of the row of a block that starts at a voxel. */
void sediment_sdf_row(const sediment_chunk *chunk, varve_ivec3 at, float metres[VARVE_BLOCK]);

/* ---- The smooth surface (../smooth) ---------------------------------------------------------- */

/* After the distance field and the render shape, whose stamps these set too. */
varve_status sediment_smooth_build(varve_context *context, sediment_chunk *chunk);
varve_status sediment_smooth_update(varve_context *context, sediment_chunk *chunk);
void sediment_smooth_publish(const sediment_chunk *chunk, varve_publisher *publisher);
bool sediment_smooth_read_field(const varve_view *view, const size_t low[], const size_t high[],
                                void *out);

/* Moves a voxel's corner to the surface, if that is near. */
void sediment_smooth_corner(const sediment_chunk *chunk, varve_ivec3 corner, float position[3]);

/* ---- The render shape (instances.c) ---------------------------------------------------------- */

typedef struct sediment_instances {
    struct sediment_instance_block *blocks;
    size_t count;
    uint64_t hash, stamp;
} sediment_instances;

varve_status sediment_instances_build(varve_context *context, sediment_chunk *chunk);
varve_status sediment_instances_update(varve_context *context, sediment_chunk *chunk);
void sediment_instances_publish(const sediment_chunk *chunk, varve_publisher *publisher);

/* ---- The octree (octree.c) ------------------------------------------------------------------- */

/* A node of level n is a cube of 2^n voxels a side, known by the box around its filled ones. */
typedef struct sediment_node {
    uint16_t low[3], high[3];
    uint32_t filled;
    uint32_t cost; /* the most volume that any one merge adds on the way up to this one box */
} sediment_node;

typedef struct sediment_octree {
    int root;   /* its level */
    int finest; /* the level below which colliders do not go */
    varve_ivec3 counts[SEDIMENT_MAX_DEPTH + 1];
    sediment_node *levels[SEDIMENT_MAX_DEPTH + 1]; /* the lowest two are read off the bits */
} sediment_octree;

static inline ibox sediment_node_box(const sediment_node *node) {
    return (ibox){{node->low[0], node->low[1], node->low[2]},
                  {node->high[0], node->high[1], node->high[2]}};
}

varve_status sediment_octree_build(sediment_chunk *chunk);
void sediment_octree_update(sediment_chunk *chunk);
sediment_node sediment_octree_root(const sediment_chunk *chunk);

/* The children that are not empty, x fastest. Returns how many. */
int sediment_octree_children(const sediment_chunk *chunk, const sediment_node *node, int level,
                             sediment_node children[8]);

/* ---- Colliders (colliders.c, wake.c) --------------------------------------------------------- */

/* The top of the octree, down to the nodes that are colliders. The root comes first. */
typedef struct sediment_branch {
    sediment_node node;
    uint32_t first; /* of its children, which follow one another */
    uint8_t level, children;
    uint8_t buried; /* as a varve_part's; worked out when it is first asked for */
    bool buried_known;
} sediment_branch;

typedef VARVE_LIST(sediment_branch) sediment_cut;

typedef struct sediment_colliders {
    sediment_cut cut, last_cut;
    VARVE_LIST(uint64_t) queue;
    VARVE_LIST(ibox) boxes;
    VARVE_LIST(varve_change) changes;
    uint64_t volume; /* in voxels */
    uint64_t stamp;
} sediment_colliders;

/* Chooses the colliders from the octree. The choice before is left in `last_cut`. */
varve_status sediment_colliders_choose(varve_context *context, sediment_chunk *chunk);
void sediment_colliders_publish(const sediment_chunk *chunk, varve_publisher *publisher);
varve_status sediment_colliders_check(varve_context *context, const sediment_chunk *chunk);

/* Gives the sink each collider that meets a box. Returns false if the sink did. */
bool sediment_colliders_gather(sediment_chunk *chunk, ibox box, varve_part_sink *sink, void *user);
bool sediment_colliders_near(const sediment_chunk *chunk, ibox box);

/* Lists as `changes` the space that `cut` takes up and `last_cut` does not, and the reverse. */
varve_status sediment_colliders_compare(sediment_chunk *chunk);

/* Tells the world where the voxels, and the colliders, changed. */
void sediment_wake_world(varve_context *context, const sediment_chunk *chunk);

/* ---- Rays (rays.c) --------------------------------------------------------------------------- */

/* Replaces the hit if the ray meets one of the chunk's voxels sooner. */
void sediment_cast_ray(const sediment_chunk *chunk, const varve_ray *ray, varve_hit *hit);

/* ---- Queries (queries.c) --------------------------------------------------------------------- */

typedef struct sediment_query {
    sediment_query_def def;
    double ground; /* under it, when it was placed */

    varve_convex shape;
    varve_bounds bounds;
    int64_t filled;
    bool counted; /* at least once, so that there is a count to change */
    bool moved;   /* in this frame */
} sediment_query;

varve_status sediment_queries_add(sediment_state *state, const sediment_query_def *def);
void sediment_queries_update(sediment_state *state);
void sediment_queries_catch_up(sediment_state *state);
void sediment_queries_rebuild(sediment_state *state);
void sediment_queries_visit(sediment_state *state, varve_visitor *visitor);
varve_status sediment_queries_check(const sediment_state *state);

/* ---- Effects (effects.c) --------------------------------------------------------------------- */

enum { SEDIMENT_BY_MELTING, SEDIMENT_BY_FREEZING };

/* Fill, and its sums with each coordinate. In integers, their order cannot matter. */
typedef struct sediment_mass {
    uint64_t fill, x, y, z;
} sediment_mass;

/* Adds up the frame's melting in `melted`. Any thread may do this. */
void sediment_effects_weigh(sediment_chunk *chunk);

/* Then this raises the chunk's particles and sounds, and returns the cubic metres that it melted.
 */
double sediment_effects_emit(varve_context *context, sediment_chunk *chunk);

/* ---- The whole (derived.c) ------------------------------------------------------------------- */

typedef struct sediment_derived {
    varve_memory *memory;
    const struct sediment_derived_kernel *kernel;
    VARVE_LIST(sediment_touch) touches;
    VARVE_LIST(sediment_patch) patches;
    uint32_t *slots; /* for each block, 1 + its place in the list that is being made, or 0 */
    sediment_sdf sdf;
    sediment_instances instances;
    sediment_octree octree;
    sediment_colliders colliders;
    sediment_mass melted[8];        /* in each octant around the middle of the melting */
    struct sediment_smooth *smooth; /* NULL if its surface is the voxels */
} sediment_derived;

typedef struct sediment_outputs {
    VARVE_LIST(sediment_query) queries;
    VARVE_LIST(sediment_chunk *) touched; /* the chunks that have touches */
    varve_bounds remade; /* around the chunks that were made or removed in this frame */
    bool changed;        /* some voxel's fill did, in this frame */
} sediment_outputs;

#endif
